package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// An exchange is one request on its way through the gateway.
type exchange struct {
	*Gateway
	setup *setup
	req   *downstream.Request
	peer  *peer
}

func (x *exchange) view() *discovery.View {
	return x.setup.engine.View(x.setup.catalog(), discovery.Caller{
		Owner: x.req.Owner, Role: x.setup.roleOf(x.req.Identity),
		Connection: x.peer.connection, Legacy: !x.req.Modern, Meta: x.req.Params.Object("_meta"),
	})
}

func (x *exchange) observe(tool string, outcome Outcome, start time.Time) {
	if x.opts.Observe != nil {
		x.opts.Observe(Event{downstream.Identity{Owner: x.req.Owner, Role: x.setup.roleOf(x.req.Identity)}, tool, outcome, time.Since(start)})
	}
}

func toolError(message string) (json.RawMessage, error) { return rpc.ToolResult(message, true), nil }

func isError(result json.RawMessage) bool { return string(rawjson.Field(result, "isError")) == "true" }

func (x *exchange) callTool(ctx context.Context) (json.RawMessage, error) {
	start := time.Now()
	if x.req.Params.Text("name") == "" {
		return nil, rpc.Errorf(rpc.CodeInvalidParams, "tools/call needs the name of a tool")
	}
	call, refusal := discovery.ParseCall(x.req.Params.Text("name"), x.req.Params.Get("arguments"))
	switch {
	case refusal != nil:
		return x.refuse(nil, refusal, start)
	case call.Name == discovery.SearchTool:
		return x.search(ctx, call, start)
	case call.Name == discovery.ReadResultTool:
		return x.readResult(ctx, call, start)
	}
	return x.run(ctx, call, start)
}

// run takes a call through its steps: resolve, confirm, forward, explain, shrink and record.
func (x *exchange) run(ctx context.Context, call discovery.Call, start time.Time) (json.RawMessage, error) {
	view, tool, refusal := x.resolve(ctx, call)
	if refusal != nil {
		return x.refuse(tool, refusal, start)
	}
	if err := x.checkArgumentHeaders(tool, call); err != nil {
		return nil, err
	}
	round, err := x.resume(ctx, tool.Name)
	if err != nil {
		return nil, err
	}
	if question, why := x.confirm(ctx, tool, call, round); why != "" {
		return x.refuse(tool, view.Deny(tool, why), start)
	} else if question != nil {
		return question, nil
	}

	forwarded := time.Now() // a tool's latency leaves out its server's start, and the user's time to confirm
	raw, err := x.forwardCall(ctx, tool, call, round)
	raw, err = explain(tool, call, round, raw, err)
	if rpc.NeedsInput(raw) {
		x.observe(tool.Name, Asking, start)
		return raw, nil // it counts when its last round does
	}
	outcome := OK
	if ctx.Err() != nil {
		outcome = Cancelled
	} else if err != nil || isError(raw) {
		outcome = Failed
	}
	view.Tally.Call(tool.Name, time.Since(forwarded), outcome == Failed)
	if err == nil {
		x.noteFarResult(ctx, tool, raw)
		raw = x.shrink(ctx, view, tool, call, raw)
	}
	x.observe(tool.Name, outcome, start)
	return raw, err
}

func (x *exchange) refuse(tool *catalog.Tool, r *discovery.Refusal, start time.Time) (json.RawMessage, error) {
	switch {
	case r.Denied != nil:
		x.observe(r.Denied.Name, Denied, start)
	case tool != nil:
		x.observe(tool.Name, Failed, start)
	default:
		x.observe("", Unknown, start) // the name is the model's own text
	}
	return toolError(r.Message)
}

// checkArgumentHeaders holds a listed tool's mirrored arguments to the body. A
// client knows to mirror only what it has seen in tools/list.
func (x *exchange) checkArgumentHeaders(tool *catalog.Tool, call discovery.Call) error {
	if !x.req.Modern || x.req.Header == nil || call.Via != "" || !x.setup.engine.Lists(tool) {
		return nil
	}
	if err := rpc.CheckMirrors(x.req.Header, rpc.ArgumentMirrors(tool.InputSchema(), call.Arguments)); err != nil {
		return err
	}
	return nil
}

func (x *exchange) forwardCall(ctx context.Context, tool *catalog.Tool, call discovery.Call, round *round) (json.RawMessage, error) {
	b := x.setup.backend(tool.Server)
	if b == nil {
		return x.setup.pack.Call(ctx, x.req.Owner, tool.Name, call.Arguments), nil
	}
	params := x.req.Params.With("name", rawjson.Quote(tool.Original)).With("arguments", call.Arguments)
	return x.forward(ctx, b, params, tool.InputSchema(), round)
}

// explain puts a failure where the model can read it: a server's silence becomes
// a tool error, and a rejection of the arguments gains the schema. Any other
// error of the server's own stays as it is.
func explain(tool *catalog.Tool, call discovery.Call, round *round, raw json.RawMessage, err error) (json.RawMessage, error) {
	var failure *upstream.Failure
	var coded *rpc.Error
	switch {
	case errors.As(err, &failure):
		return toolError(failure.Error())
	case errors.As(err, &coded) && coded.Code == rpc.CodeInvalidParams && round.first():
		if call.Via != "" {
			return toolError(strings.TrimSpace(coded.Message+" "+string(coded.Data)) + "\n" + discovery.SchemaNote(tool))
		}
		return nil, &rpc.Error{Code: coded.Code, Message: coded.Message + "\n" + discovery.SchemaNote(tool), Data: coded.Data}
	case err != nil:
		return nil, err
	}
	if !rawjson.IsObject(raw) {
		return toolError("server " + tool.Server + ": its result is not a JSON object")
	}
	if tool.Builtin || !isError(raw) {
		return raw, nil
	}
	result := rawjson.ObjectOf(raw)
	if !discovery.RejectedArguments(tool, call.Arguments, rpc.ResultText(result)) {
		return raw, nil
	}
	return result.With("content", rawjson.Array(append(result.Array("content"), rpc.TextBlock(discovery.SchemaNote(tool))))).JSON(), nil
}

func (x *exchange) search(ctx context.Context, call discovery.Call, start time.Time) (json.RawMessage, error) {
	query, err := discovery.ParseQuery(call.Arguments)
	if err != nil {
		x.observe(call.Name, Failed, start)
		return toolError(err.Error())
	}
	x.setup.await(ctx)
	defer x.observe(call.Name, OK, start)
	return rpc.ToolResult(x.view().Search(ctx, query).Text(), false), nil
}
