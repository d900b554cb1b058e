package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/gateway/script"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/store/activity"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

const (
	// afterRefusal holds back a script's next question after a no, which most often ends the script.
	afterRefusal     = 100 * time.Millisecond
	maxProgressChars = 200
	scriptIDChars    = 8
)

// A scriptHost makes one script's calls, and is the client of each. It is a
// [script.Host] and an [upstream.Client].
type scriptHost struct {
	g      *Gateway
	caller Caller
	client upstream.Client // the script's own; it may be nil
	clock  *script.Clock
	via    string
	meta   rawjson.Object
	// id names the script in the activity.
	id string
	// received is the bytes of the results that the model was spared, and direct
	// the bytes that the same calls would have put before it, made one by one.
	received, direct atomic.Int64
	ways             usage.Client

	mu    sync.Mutex
	steps int
}

func (v *visit) newScriptHost(call Call, client upstream.Client) *scriptHost {
	h := &scriptHost{g: v.Gateway, caller: v.caller, client: client, clock: script.NewClock(), via: discovery.CallTool, ways: v.ways(), id: strings.ToLower(rand.Text()[:scriptIDChars])}
	if call.Via == discovery.CallReadOnlyTool {
		h.via = call.Via
	}
	h.meta = v.meta.With(wholeKey, json.RawMessage("true"))
	// A script draws no app's view, polls no task, and has no share in its model's search session.
	h.caller.Capabilities, h.caller.connection = withoutExtensions(v.caller.Capabilities, rpc.TasksExtension, rpc.AppsExtension), nil
	if client != nil {
		h.caller.Client = h
	}
	return h
}

// visit goes by the config that is in force, and not the one that the script began under.
func (h *scriptHost) visit(ctx context.Context) *visit {
	return &visit{Gateway: h.g, setup: h.g.settled(ctx), caller: h.caller, trail: trail{start: time.Now(), parent: h.id}}
}

// Call implements [script.Host].
func (h *scriptHost) Call(ctx context.Context, name string, arguments json.RawMessage) script.Answer {
	v := h.visit(ctx)
	call, err := h.admit(ctx, v, name, arguments)
	if v.trail.call = call; err != nil {
		v.trail.end(activity.Failed, "bad arguments")
		v.record(ctx, &v.trail, nil, err)
		return script.Answer{Err: err}
	}
	h.progress("Calling " + call.Name)
	result, err := v.invoke(ctx, Call{Call: call, Params: rpc.WithMeta(nil, h.meta), dialogue: midCall{h.caller.Client}})
	v.record(ctx, &v.trail, result.JSON, err)
	fields := rawjson.ObjectOf(result.JSON)
	answer := script.Answer{Ran: true, ReadOnly: result.Tool != nil && result.Tool.ReadOnly}
	if coded, ok := errors.AsType[*rpc.Error](err); ok {
		err = errors.New(strings.TrimSpace(coded.Message + " " + string(coded.Data)))
	}
	switch {
	case err != nil:
		answer.Err = err
	case fields.Bool("isError"):
		answer.Err, answer.Ran = errors.New(cmp.Or(rpc.ResultText(fields), script.ValueOf(fields).Text, "it failed")), result.Tool != nil
	case result.Tool != nil && farID(result.JSON) != "" && !strings.HasSuffix(result.Tool.Original, discovery.ReadResultTool):
		answer.Err = fmt.Errorf("%s ran, but its server sent only a preview: %s", call.Name, rpc.ResultText(fields))
	default:
		answer.Value = script.ValueOf(fields)
		size := len(answer.Value.Text)
		h.received.Add(int64(size))
		h.direct.Add(int64(usage.CallChars + h.ways.Result(size)))
		if result.Tool != nil && !result.Tool.Builtin {
			v.countUse(v.view().Tally, h.ways, result.Tool)
		}
	}
	return answer
}

// admit reads a script's call as call_tool would, and counts it as one of its caller's requests.
func (h *scriptHost) admit(ctx context.Context, v *visit, name string, arguments json.RawMessage) (discovery.Call, error) {
	call, refusal := discovery.ParseCall(name, arguments)
	if refusal != nil {
		return call, errors.New(refusal.Message)
	}
	if call.Via != discovery.CallReadOnlyTool {
		call.Via = h.via
	}
	call.Name = v.spelled(ctx, call.Name)
	if v.meansScript(ctx, call.Name) {
		v.trail.end(activity.Denied, "a script cannot run another")
		return call, errors.New("a script cannot run another script; put that code in a function")
	}
	limit := v.setup.cfg.Limits.RequestsPerMinute
	if !v.opts.ManyClients || limit == 0 {
		return call, nil
	}
	// As at the door, calls keep working without the store.
	if wait, _ := v.opts.Store.Allow(ctx, v.caller.Owner, limit); wait > 0 {
		v.trail.end(activity.Denied, "over the rate limit")
		v.observe("", Denied, time.Now())
		return call, fmt.Errorf("you are over the limit of %d requests a minute (limits.requestsPerMinute); try again in %.0f s", limit, math.Ceil(wait.Seconds()))
	}
	return call, nil
}

// spelled returns the name of the one tool that a script means by writing _ for
// what an identifier cannot hold. Any other name stays as it is.
func (v *visit) spelled(ctx context.Context, name string) string {
	if v.view().Lookup(name) != nil {
		return name
	}
	identifier := strings.NewReplacer("-", "_", ".", "_", " ", "_", "/", "_").Replace
	wanted := identifier(name)
	for _, b := range v.setup.backends {
		if strings.HasPrefix(wanted, identifier(b.prefix)) {
			_, _ = v.viewWith(ctx, b.prefix) // the call will report a server that cannot start
		}
	}
	var found []string
	for _, t := range v.view().Tools.Tools {
		if identifier(t.Name) == wanted || identifier(t.Original) == wanted {
			found = append(found, t.Name)
		}
	}
	if len(found) != 1 {
		return name
	}
	return found[0]
}

// Stored implements [script.Host]. As in a call's result, structured content comes first.
func (h *scriptHost) Stored(ctx context.Context, id string) (string, error) {
	permitted := h.visit(ctx).mayRead(ctx)
	if text, err := h.g.shrinker.Whole(ctx, h.caller.Owner, strings.TrimSpace(id)+".json", permitted); err == nil {
		return text, nil
	}
	return h.g.shrinker.Whole(ctx, h.caller.Owner, id, permitted)
}

// Ask implements [upstream.Client]. The script's time stands still meanwhile.
func (h *scriptHost) Ask(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	resume, err := h.clock.Pause(ctx)
	if err != nil {
		return nil, err
	}
	answer, err := h.client.Ask(ctx, method, params)
	if method == rpc.Elicit && !accepts(answer) {
		time.AfterFunc(afterRefusal, resume)
	} else {
		resume()
	}
	return answer, err
}

// Notify implements [upstream.Client].
func (h *scriptHost) Notify(method string, params json.RawMessage) {
	if method == rpc.Progress {
		h.progress(rawjson.ObjectOf(params).Text("message"))
		return
	}
	h.client.Notify(method, params)
}

// progress counts steps, since the calls' own figures would go up and down.
func (h *scriptHost) progress(message string) {
	token := h.meta.Get("progressToken")
	if token == nil || h.client == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.steps++
	h.client.Notify(rpc.Progress, rawjson.Object{
		{Key: "progressToken", Value: token},
		{Key: "progress", Value: json.RawMessage(strconv.Itoa(h.steps))},
		{Key: "message", Value: rawjson.Quote(str.ClipChars(message, maxProgressChars))},
	}.JSON())
}
