package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// A Caller is who makes a call, and what their client can do. The zero value is
// the local user, who cannot be asked.
type Caller struct {
	upstream.Caller
	// Role is empty for the config's default.
	Role string
	// Info is the name and version that the client gives itself.
	Info json.RawMessage
	// Client gets the call's notifications and questions. It may be nil.
	Client upstream.Client

	connection *discovery.Connection
	ledger     *ledger
}

// A Call is one call of a tool.
type Call struct {
	discovery.Call
	// Params go to the server along with the name and the arguments, as _meta does.
	Params rawjson.Object

	dialogue dialogue
	// mirrors are the headers that must agree with the arguments, if there are any.
	mirrors http.Header
}

// A Result is a call's result, whole.
type Result struct {
	JSON json.RawMessage
	// Tool is what gave it. It is nil for a refusal, a question, a task, a search, a read and a script.
	Tool *catalog.Tool
}

// A visit is one caller's business with one version of the config.
type visit struct {
	*Gateway
	setup  *setup
	caller Caller
	meta   rawjson.Object
	trail  trail
}

func (v *visit) role() string { return cmp.Or(v.caller.Role, v.setup.cfg.DefaultRole) }

func (v *visit) view() *discovery.View {
	return v.setup.engine.View(v.setup.catalog(), discovery.Caller{
		Owner: v.caller.Owner, Role: v.role(), Connection: v.caller.connection, Legacy: !v.caller.Modern, Capabilities: v.caller.Capabilities, Meta: v.meta,
	})
}

// Invoke is the one pipeline: it resolves a call, has it confirmed, forwards it
// and records it. What the model can act on is a tool error in the result, and
// an error is the protocol's. Questions go to the caller's Client in mid-call.
func (g *Gateway) Invoke(ctx context.Context, caller Caller, call Call) (Result, error) {
	call.dialogue = midCall{caller.Client}
	v := &visit{Gateway: g, setup: g.settled(ctx), caller: caller, meta: call.Params.Object("_meta"), trail: trail{start: time.Now(), call: call.Call}}
	result, err := v.invoke(ctx, call)
	v.record(ctx, &v.trail, result.JSON, err)
	return result, err
}

func (v *visit) invoke(ctx context.Context, call Call) (Result, error) {
	if own, ok := v.setup.builtins[call.Name]; ok && own.tool == nil && !v.view().Shadows(call.Name) {
		return own.run(ctx, v, call)
	}
	if v.meansScript(ctx, call.Name) {
		return v.runScript(ctx, call)
	}
	start := time.Now()
	view, tool, refusal := v.resolve(ctx, call.Call)
	if refusal != nil {
		return v.refuse(tool, refusal, start), nil
	}
	v.trail.tool = tool
	if err := v.checkMirrors(tool, call); err != nil {
		return Result{}, err
	}
	if err := call.dialogue.begin(ctx, tool.Name); err != nil {
		return Result{}, err
	}
	question, why := v.confirm(ctx, tool, call)
	if why != "" {
		return v.refuse(tool, view.Deny(tool, why), start), nil
	}
	if question != nil {
		return Result{JSON: question}, nil
	}

	forwarded := time.Now() // a tool's latency leaves out its server's start, and the user's time to confirm
	result, err := v.forward(ctx, tool, call)
	v.trail.fail(err)
	result.JSON, err = explain(tool, call, result.JSON, err)
	if rpc.NeedsInput(result.JSON) {
		v.observe(tool.Name, Asking, start)
		return Result{JSON: result.JSON}, nil // it counts when its last round does
	}
	outcome := OK
	if ctx.Err() != nil {
		outcome = Cancelled
	} else if err != nil || isError(result.JSON) {
		outcome = Failed
	}
	view.Tally.Call(tool.Name, time.Since(forwarded), outcome == Failed)
	if outcome == OK && result.Tool != nil {
		noteShape(view, tool, result.JSON)
		view.NoteSuccess(tool)
	}
	v.noteFarResult(ctx, tool, result.JSON)
	v.observe(tool.Name, outcome, start)
	return result, err
}

func toolError(message string) (json.RawMessage, error) { return rpc.ToolResult(message, true), nil }

func isError(result json.RawMessage) bool { return string(rawjson.Field(result, "isError")) == "true" }

func (v *visit) refuse(tool *catalog.Tool, r *discovery.Refusal, start time.Time) Result {
	switch v.noteRefusal(tool, r); {
	case r.Denied != nil:
		v.observe(r.Denied.Name, Denied, start)
	case tool != nil:
		v.observe(tool.Name, Failed, start)
	default:
		v.observe("", Unknown, start) // the name is the model's own text
	}
	return Result{JSON: rpc.ToolResult(r.Message, true)}
}

// checkMirrors holds a listed tool's mirrored arguments to the body. A client
// knows to mirror only what it has seen in tools/list.
func (v *visit) checkMirrors(tool *catalog.Tool, call Call) *rpc.Error {
	if call.mirrors == nil || call.Via != "" || !v.setup.engine.Lists(tool) {
		return nil
	}
	return rpc.CheckMirrors(call.mirrors, rpc.ArgumentMirrors(tool.InputSchema(), call.Arguments))
}

func (v *visit) forward(ctx context.Context, tool *catalog.Tool, call Call) (Result, error) {
	if tool.Builtin {
		return v.setup.builtins[strings.TrimPrefix(tool.Name, ownPrefix)].run(ctx, v, call)
	}
	b := v.setup.backend(tool.Server)
	req := v.request(rpc.CallTool, call.Params.With("name", rawjson.Quote(tool.Original)).With("arguments", call.Arguments))
	req.Params = v.withOwnTasks(ctx, b, req.Params)
	req.Schema, req.ReadOnly = tool.InputSchema(), tool.ReadOnly
	if v.takesTask(tool, call) {
		return v.forwardAsTask(ctx, b, tool, call, req)
	}
	to := route{b.Name, b.Do}
	if tool.TaskSupport == "required" {
		to.send = b.runTask
	}
	req.Params, req.Capabilities = req.Params.Without("task"), withoutExtensions(req.Capabilities, rpc.TasksExtension)
	raw, err := call.dialogue.relay(ctx, to, req)
	return Result{raw, tool}, err
}

func (v *visit) request(method string, params rawjson.Object) *upstream.Request {
	params = withoutLookalikes(params, "name", "arguments", "uri", "ref", "_meta", "requestState", "inputResponses", "task", "taskId")
	return &upstream.Request{Method: method, Params: params, Client: v.caller.Client, Caller: v.caller.Caller}
}

// withoutLookalikes drops the keys that differ from the given ones only in
// letter case. Go's decoder would let "Name" overrule the name that was checked.
func withoutLookalikes(o rawjson.Object, keys ...string) rawjson.Object {
	for _, m := range o {
		if slices.ContainsFunc(keys, func(key string) bool { return m.Key != key && strings.EqualFold(m.Key, key) }) {
			o = o.Without(m.Key)
		}
	}
	return o
}

// explain puts a failure where the model can read it: a server's silence becomes
// a tool error, and a rejection of the arguments gains the schema. Any other
// error of the server's own stays as it is.
func explain(tool *catalog.Tool, call Call, raw json.RawMessage, err error) (json.RawMessage, error) {
	var failure *upstream.Failure
	var coded *rpc.Error
	switch {
	case errors.As(err, &failure):
		return toolError(failure.Error())
	case errors.As(err, &coded) && coded.Code == rpc.CodeInvalidParams && call.dialogue.first():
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
	return rpc.WithText(result, discovery.SchemaNote(tool)).JSON(), nil
}
