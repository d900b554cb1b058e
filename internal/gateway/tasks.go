package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/store/activity"
)

const (
	// maxOpenTasks bounds one owner's tasks that hold a server. Further ones are relayed, and hold none.
	maxOpenTasks = 1000
	// A task holds its server until it ends, or has not been asked about for its own ttl, or for maxTaskHold.
	maxTaskHold = 24 * time.Hour
	// cancelGrace lets a server wind up a cancelled task, which its client may never ask about again.
	cancelGrace = time.Minute
	// taskTTL is how long it is known whose task an id is.
	taskTTL = 7 * 24 * time.Hour
)

// A task is a call that its server answered with a handle. It is a record of
// its owner, under the id that the client has.
type task struct {
	Server string `json:"server"`
	Tool   string `json:"tool"`
	// ID is the server's own, which the client gets too unless another server has used it.
	ID string `json:"id"`
	// Link is the process or session that gave the id. Another may give the same to another caller.
	Link string `json:"link,omitempty"`

	// The rest is known only to the process that has it open.
	backend *backend
	tool    *catalog.Tool
	call    discovery.Call
	lease   upstream.Lease
	hold    time.Duration
	expiry  *time.Timer
}

func taskKey(id string) string { return "task:" + catalog.Digest([]byte(id)) }

// takesTask reports whether the client can follow a task, if the server makes one of this call.
func (v *visit) takesTask(tool *catalog.Tool, call Call) bool {
	if v.caller.Modern {
		return tool.TaskSupport != "required" && v.caller.Capabilities.Object("extensions").Has(rpc.TasksExtension)
	}
	return tool.TaskSupport != "" && call.Params.Has("task")
}

func withoutExtensions(capabilities rawjson.Object, names ...string) rawjson.Object {
	if extensions := capabilities.Object("extensions"); slices.ContainsFunc(names, extensions.Has) {
		return capabilities.With("extensions", extensions.Without(names...).JSON())
	}
	return capabilities
}

// forwardAsTask forwards a call, and keeps its server for the task that may come of it.
func (v *visit) forwardAsTask(ctx context.Context, b *backend, tool *catalog.Tool, call Call, req *upstream.Request) (Result, error) {
	lease, err := b.Hold(ctx, req.Caller)
	if err != nil {
		return Result{}, err
	}
	kept := false
	defer func() {
		if !kept {
			lease.Release()
		}
	}()
	if v.caller.Modern {
		req.Params = req.Params.Without("task")
	}
	raw, err := call.dialogue.relay(ctx, route{b.Name, b.Do}, req)
	result := rawjson.ObjectOf(raw)
	state := result.Object("task")
	if result.Text("resultType") == "task" {
		state = result
	}
	if err != nil || state.Text("taskId") == "" {
		return Result{raw, tool}, err
	}
	link, err := lease.Connect(ctx)
	if err != nil {
		return Result{}, err
	}
	t := &task{Server: b.Name, Tool: tool.Name, ID: state.Text("taskId"), Link: link.ID, backend: b, tool: tool, call: call.Call, lease: lease, hold: holdOf(state)}
	v.trail.end(activity.Done, "it goes on as a task")
	id := t.ID
	if other := v.findTask(ctx, id); other != nil && other.Server != t.Server {
		id += "-" + rand.Text()
	}
	kept = v.tasks.open(v.caller.Owner, id, t)
	if err := v.opts.Store.PutRecord(ctx, v.caller.Owner, taskKey(id), rawjson.Must(t), taskTTL); err != nil {
		v.log.Warn("a task could not be recorded, so only this process knows it, and only until it ends", "error", err)
	}
	if result.Has("taskId") {
		return Result{JSON: withTaskID(result, id).JSON()}, nil
	}
	return Result{JSON: withTaskID(result.With("task", withTaskID(state, id).JSON()), id).JSON()}, nil
}

func holdOf(state rawjson.Object) time.Duration {
	ms, _ := strconv.ParseFloat(cmp.Or(string(state.Get("ttlMs")), string(state.Get("ttl"))), 64) // null is no limit
	return cmp.Or(time.Duration(min(max(ms, 0), float64(maxTaskHold.Milliseconds())))*time.Millisecond, maxTaskHold)
}

// withTaskID puts id wherever a message names its task.
func withTaskID(o rawjson.Object, id string) rawjson.Object {
	const related = "io.modelcontextprotocol/related-task"
	if o.Has("taskId") {
		o = o.With("taskId", rawjson.Quote(id))
	}
	if meta := o.Object("_meta"); meta.Has(related) {
		o = rpc.WithMeta(o, meta.With(related, withTaskID(meta.Object(related), id).JSON()))
	}
	return o
}

// withOwnTasks drops from a request's _meta the tasks that are not the caller's on that server.
func (v *visit) withOwnTasks(ctx context.Context, b *backend, params rawjson.Object) rawjson.Object {
	const related, most = "io.modelcontextprotocol/relatedTaskIds", 32
	if !v.meta.Has(related) {
		return params
	}
	var own []json.RawMessage
	ids := v.meta.Array(related)
	for _, id := range ids[:min(len(ids), most)] {
		if t := v.findTask(ctx, rawjson.String(id)); t != nil && t.Server == b.Name {
			own = append(own, rawjson.Quote(t.ID))
		}
	}
	return rpc.WithMeta(params, v.meta.With(related, rawjson.Array(own)))
}

func (v *visit) findTask(ctx context.Context, id string) *task {
	if t := v.tasks.find(v.caller.Owner, id); t != nil {
		return t
	}
	var t task
	if value, err := v.opts.Store.GetRecord(ctx, v.caller.Owner, taskKey(id)); err != nil || json.Unmarshal(value, &t) != nil {
		return nil
	}
	if view, err := v.viewWith(ctx, t.Tool); err == nil {
		t.backend, t.tool, t.call = v.setup.backend(t.Server), view.Lookup(t.Tool), discovery.Call{Name: t.Tool}
	}
	return &t
}

// task relays a request about a task to its server, if it is the caller's and the role still permits its tool.
func (x *exchange) task(ctx context.Context) (json.RawMessage, error) {
	id, method := x.req.Params.Text("taskId"), x.req.Method
	t := x.findTask(ctx, id)
	if t == nil || t.backend == nil || t.tool == nil || x.setup.roles.Configured() && !x.setup.roles.Set(x.role()).Has(t.tool) {
		return nil, rpc.Errorf(rpc.CodeInvalidParams, "the task is unknown or has expired")
	}
	raw, err := x.askAboutTask(ctx, t)
	result := rawjson.ObjectOf(raw)
	status := result.Text("status")
	coded, refused := errors.AsType[*rpc.Error](err)
	switch {
	case refused && coded.Code == rpc.CodeInvalidParams && method == rpc.GetTask, method == rpc.TaskResult && (err == nil || refused),
		status == "cancelled", x.req.Modern && (status == "completed" || status == "failed"):
		x.tasks.close(x.caller.Owner, id, t)
	case method == rpc.CancelTask && err == nil:
		x.tasks.renew(t, cancelGrace)
	default:
		x.tasks.renew(t, t.hold)
	}
	switch {
	case err != nil:
		return nil, err
	case method == rpc.TaskResult:
		result = rawjson.ObjectOf(x.shrink(ctx, t.tool, t.call, raw))
	case rawjson.IsObject(result.Get("result")):
		result = result.With("result", x.shrink(ctx, t.tool, t.call, result.Get("result")))
	}
	return withTaskID(result, id).JSON(), nil
}

func (x *exchange) askAboutTask(ctx context.Context, t *task) (json.RawMessage, error) {
	lease, err := t.backend.Hold(ctx, x.caller.Caller)
	if err != nil {
		return nil, err
	}
	defer lease.Release()
	link, err := lease.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if x.opts.ManyClients && link.ID != t.Link {
		return nil, rpc.Errorf(rpc.CodeInvalidParams, "the task is lost: its server has been restarted, or runs on another replica")
	}
	return lease.Do(ctx, x.request(x.req.Method, x.req.Params.With("taskId", rawjson.Quote(t.ID))))
}

// runTask calls a tool that runs only as a task, for a client that just wants its result.
func (b *backend) runTask(ctx context.Context, req *upstream.Request) (json.RawMessage, error) {
	lease, err := b.Hold(ctx, req.Caller)
	if err != nil {
		return nil, err
	}
	defer lease.Release()
	send := func(ctx context.Context, method string, params rawjson.Object) (json.RawMessage, error) {
		next := *req
		next.Method, next.Params = method, params
		return lease.Do(ctx, &next)
	}
	raw, err := send(ctx, req.Method, req.Params.With("task", json.RawMessage("{}")))
	id := rawjson.ObjectOf(raw).Object("task").Get("taskId")
	if err != nil || id == nil {
		return raw, err
	}
	handle := rawjson.Object{{Key: "taskId", Value: id}}
	raw, err = send(ctx, rpc.TaskResult, handle)
	if ctx.Err() != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordPatience)
		defer cancel()
		_, _ = send(ctx, rpc.CancelTask, handle) // nobody is waiting to hear how it went
	}
	return raw, err
}
