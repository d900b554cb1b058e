package gateway

import (
	"context"
	"encoding/json"
	"time"

	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/store/activity"
)

// An exchange is a visit that came as a client's request.
type exchange struct {
	visit
	req  *downstream.Request
	peer *peer
}

// Handle implements [downstream.Handler].
func (g *Gateway) Handle(ctx context.Context, r *downstream.Request) (json.RawMessage, error) {
	g.meet(r)
	p := g.audience.peer(r.Client, g.forget)
	caller := Caller{
		Caller: upstream.Caller{Owner: r.Owner, Peer: r.Client.ID, Modern: r.Modern, Capabilities: r.Capabilities, LogLevel: r.LogLevel},
		Role:   r.Role, Info: r.Info, Client: r, connection: p.connection, ledger: p.ledger,
	}
	x := &exchange{visit{Gateway: g, setup: g.settled(ctx), caller: caller, meta: r.Params.Object("_meta")}, r, p}
	switch r.Method {
	case rpc.CallTool:
		x.trail.start = time.Now()
		reply, err := x.callTool(ctx)
		x.record(ctx, &x.trail, reply, err)
		return reply, err
	case rpc.ListTools, rpc.ListPrompts, rpc.ListResources, rpc.ListTemplates:
		return x.list(ctx)
	case rpc.GetPrompt:
		return x.getPrompt(ctx)
	case rpc.ReadResource:
		return x.readResource(ctx)
	case rpc.Complete:
		return x.complete(ctx)
	case rpc.GetTask, rpc.UpdateTask, rpc.CancelTask, rpc.TaskResult:
		return x.task(ctx)
	case rpc.Subscribe:
		return empty(x.subscribe(ctx))
	case rpc.Unsubscribe:
		x.peer.setSubscription(r.Params.Text("uri"), nil)
		return empty(nil)
	case rpc.Listen:
		return x.listen(ctx)
	case rpc.SetLevel:
		return empty(x.setLevel(ctx))
	}
	return nil, rpc.Errorf(rpc.CodeMethodNotFound, "method not found")
}

func empty(err error) (json.RawMessage, error) { return json.RawMessage("{}"), err }

// forget stops what a client that is gone had to itself.
func (g *Gateway) forget(c *downstream.Client) {
	for _, b := range g.setup.Load().backends {
		b.Forget(c.ID)
	}
}

// callTool wraps the pipeline in the protocol's rounds, and shrinks what comes out.
func (x *exchange) callTool(ctx context.Context) (json.RawMessage, error) {
	name, parse := x.req.Params.Text("name"), discovery.ParseCall
	if name == "" {
		return nil, rpc.Errorf(rpc.CodeInvalidParams, "tools/call needs the name of a tool")
	}
	if x.setup.transparent {
		parse = discovery.DirectCall
	}
	parsed, refusal := parse(name, x.req.Params.Get("arguments"))
	if x.trail.call = parsed; refusal != nil {
		x.trail.call.Name = name
		x.trail.end(activity.Failed, "bad arguments")
		return x.refuse(nil, refusal, time.Now()).JSON, nil
	}
	call := Call{Call: parsed, Params: x.req.Params, dialogue: x.dialogue()}
	if x.req.Modern {
		call.mirrors = x.req.Header
	}
	result, err := x.invoke(ctx, call)
	x.countCall(name, parsed, result)
	if err != nil || result.Tool == nil {
		return result.JSON, err
	}
	return x.shrink(ctx, result.Tool, parsed, result.JSON), nil
}

// dialogue returns the way in which this request's client is asked.
func (x *exchange) dialogue() dialogue {
	if !x.req.Modern {
		return midCall{x.req}
	}
	return &rounds{Gateway: x.Gateway, req: x.req}
}
