package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

const (
	// maxBacklog bounds the notifications that wait for a slow client, in bytes.
	// Beyond it they are dropped; the result never is.
	maxBacklog = 8 << 20
	// After maxSilences timeouts with no sign of life, a server counts as hung.
	// One is not enough: a busy single-threaded server may hold state worth keeping.
	maxSilences = 3
)

var (
	errStopped  = errors.New("it was stopped")
	errTimedOut = errors.New("the call timed out")
)

// A Client is where a call's notifications and questions go.
type Client interface {
	Notify(method string, params json.RawMessage)
	// Ask relays a request and returns the client's result, or its [*rpc.Error].
	Ask(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error)
}

// A Request is one request to relay.
type Request struct {
	Method string
	// Params are the client's, less the _meta keys that describe its own hop.
	Params rawjson.Object
	// Schema is the input schema of the tool that is called.
	Schema json.RawMessage

	// ReadOnly says that the tool is marked so.
	ReadOnly bool

	// Client may be nil.
	Client Client
	Caller
}

// An unsentError means that the server cannot have acted on the request, so it is safe to send again.
type unsentError struct{ error }

func (e unsentError) Unwrap() error { return e.error }

// An event is a message for a call, or the transport's failure to carry it.
type event struct {
	message *rpc.Message
	err     error
}

// A call is a request in flight. Its events queue up in the order they came, so
// that progress always precedes the result.
type call struct {
	*Request
	id   int64
	ctx  context.Context // ends when the caller stops waiting
	sent atomic.Bool
	// asking counts its open questions, during which it cannot time out.
	asking atomic.Int32
	// shared is set, under the connection's lock, if it ran beside another client's call.
	shared bool
	// gaveUp is closed if it ends without an answer.
	gaveUp chan struct{}

	wake    chan struct{}
	mu      sync.Mutex
	queue   []event
	backlog int
}

// forClient tells a client's call from the requests that mcpack makes for itself.
func (c *call) forClient() bool { return c.Client != nil && c.Method != rpc.Listen }

func (c *call) push(e event) {
	c.mu.Lock()
	if m := e.message; m == nil || m.Method == "" {
		c.queue = append(c.queue, e)
	} else if c.backlog < maxBacklog {
		c.queue, c.backlog = append(c.queue, e), c.backlog+len(m.Method)+len(m.Params)
	}
	c.mu.Unlock()
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *call) fail(err error) { c.push(event{err: err}) }

func (c *call) take() []event {
	c.mu.Lock()
	defer c.mu.Unlock()
	events := c.queue
	c.queue, c.backlog = nil, 0
	return events
}

// do sends a request and waits for its result. Progress restarts the timeout;
// zero means none. The error is an [*rpc.Error] if the server answered with one.
func (c *conn) do(ctx context.Context, req *Request, timeout time.Duration) (json.RawMessage, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	call := &call{Request: req, ctx: ctx, wake: make(chan struct{}, 1), gaveUp: make(chan struct{})}
	c.mu.Lock()
	c.lastID++
	call.id = c.lastID
	c.calls[call.id] = call
	c.mu.Unlock()

	id := strconv.AppendInt(nil, call.id, 10)
	c.transport.send(&rpc.Message{ID: id, Method: req.Method, Params: c.params(req, id)}, call)
	reply, err := c.await(call, timeout)

	// Claiming the call stops the transport from sending it late.
	unsent := call.sent.CompareAndSwap(false, true)
	abandoned := err != nil && !unsent && !errors.As(err, new(unsentError))
	c.mu.Lock()
	delete(c.calls, call.id)
	if call.forClient() {
		c.noteEnd(call)
	}
	c.mu.Unlock()

	switch {
	case err == nil && reply.Error != nil:
		return nil, reply.Error
	case err == nil:
		return reply.Result, nil
	case unsent && !c.alive():
		return nil, unsentError{err}
	case abandoned && c.alive() && req.Method != rpc.Initialize && req.Method != rpc.Discover:
		c.notify(rpc.Cancelled, rawjson.Object{{Key: "requestId", Value: id}, {Key: "reason", Value: rawjson.Quote(err.Error())}}.JSON())
	}
	close(call.gaveUp)
	return nil, err
}

// params puts a request's params into the server's generation. The progress
// token becomes the call's id, since two clients may have chosen the same one.
func (c *conn) params(req *Request, id json.RawMessage) json.RawMessage {
	params, meta := req.Params, req.Params.Object("_meta")
	if meta.Has("progressToken") {
		meta = meta.With("progressToken", id)
	}
	if c.modern() {
		meta = meta.With(rpc.MetaVersion, rawjson.Quote(rpc.Modern)).With(rpc.MetaClientInfo, c.clientInfo).
			With(rpc.MetaCapabilities, c.declare(req.Capabilities))
		if req.LogLevel != "" {
			meta = meta.With(rpc.MetaLogLevel, rawjson.Quote(req.LogLevel))
		}
	}
	if len(meta) > 0 {
		params = rpc.WithMeta(params, meta)
	}
	return params.JSON()
}

func (c *conn) await(call *call, timeout time.Duration) (*rpc.Message, error) {
	if timeout == 0 {
		timeout = math.MaxInt64
	}
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	for {
		var stop error
		select {
		case <-call.wake:
		case <-c.ctx.Done():
			stop = context.Cause(c.ctx) // a reply may have come just before
		case <-call.ctx.Done():
			return nil, context.Cause(call.ctx)
		case <-timer.C:
			if call.asking.Load() == 0 {
				return nil, c.timedOut(call, timeout)
			}
			timer.Reset(timeout)
		}
		for _, e := range call.take() {
			switch m := e.message; {
			case e.err != nil:
				return nil, e.err
			case m.Method == "":
				return m, nil
			case m.Method == rpc.Progress || m.Method == answered:
				timer.Reset(timeout)
			}
			call.relay(e.message)
		}
		if stop != nil {
			return nil, stop
		}
	}
}

func (c *conn) timedOut(call *call, after time.Duration) error {
	if call.forClient() && c.silences.Add(1) >= maxSilences && c.alone(call) {
		c.end(errors.New("it stopped answering"))
	}
	return fmt.Errorf(`%w after %s without a result or progress, and was cancelled; raise the server's "timeout" if it needs longer`, errTimedOut, after)
}

// alone reports whether no other client's call would be lost with the connection.
func (c *conn) alone(call *call) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, other := range c.calls {
		if other != call && other.forClient() {
			return false
		}
	}
	return true
}

func (c *call) relay(m *rpc.Message) {
	switch token := c.Params.Object("_meta").Get("progressToken"); {
	case c.Client == nil || m.Method == answered:
	case m.Method != rpc.Progress:
		c.Client.Notify(m.Method, m.Params)
	case token != nil:
		c.Client.Notify(m.Method, rawjson.ObjectOf(m.Params).With("progressToken", token).JSON())
	}
}

// lowerLogLevel makes a legacy server say at least as much as a client wants.
// It has one level for everyone, so each client filters for itself.
func (c *conn) lowerLogLevel(ctx context.Context, level string) {
	const patience = 2 * time.Second
	want, have := int32(rpc.Severity(level)), c.severity.Load()
	if want == 0 || have != 0 && have <= want || c.modern() || !c.hello.capabilities.Has("logging") {
		return
	}
	c.severity.Store(want)
	// A server that refuses just logs as it would have.
	_, _ = c.do(ctx, &Request{Method: rpc.SetLevel, Params: rawjson.Object{{Key: "level", Value: rawjson.Quote(level)}}}, patience)
}
