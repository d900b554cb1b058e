package upstream

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// A transport carries a connection's messages. It hands what arrives to
// [conn.receive], and calls [conn.end] when nothing more can.
type transport interface {
	// send queues m and does not wait. c is the call that m opens, or nil. The
	// transport sets c.sent before the server can have seen any of it.
	send(m *rpc.Message, c *call)
	// close releases everything, and returns when that is done.
	close()
}

// A conn is one session with a server, from start to death. Its reader never
// waits for a caller, so a slow client holds up only its own calls.
type conn struct {
	id        string
	transport transport
	log       *slog.Logger
	mask      func(string) string
	// sole is the gateway's only client, if it has just one.
	sole func() Client
	// onEvent gets the notifications that concern the server and no one call.
	onEvent func(*conn, *rpc.Message)
	// adopted is closed once the connection has listed its tools, and may be used.
	adopted chan struct{}
	// stale holds the lists to fetch again, under the lock of the server's lists.
	stale map[string]bool

	ctx    context.Context // ends with the connection; its cause says why
	cancel context.CancelCauseFunc

	// Set by the handshake, and constant after it.
	hello      hello
	version    atomic.Pointer[string]
	clientInfo json.RawMessage
	extensions rawjson.Object

	replies  recentLines // ours, to its questions
	junk     atomic.Int64
	silences atomic.Int32 // timeouts since the server last said anything
	severity atomic.Int32 // the log level that a legacy server was last given

	mu            sync.Mutex
	lastID        int64
	calls         map[int64]*call
	questions     map[string]context.CancelFunc // the server's open requests, by id
	asked         bool                          // whether there has been one
	owner         string                        // of the latest request
	served, mixed bool                          // whether there has been one owner, and more than one
}

func (c *conn) isAdopted() bool {
	select {
	case <-c.adopted:
		return true
	default:
		return false
	}
}

func (c *conn) modern() bool {
	v := c.version.Load()
	return v != nil && *v == rpc.Modern
}

// declare adds mcpack's own extensions to a client's capabilities.
func (c *conn) declare(capabilities rawjson.Object) json.RawMessage {
	for _, m := range c.extensions {
		capabilities = capabilities.With("extensions", capabilities.Object("extensions").With(m.Key, m.Value).JSON())
	}
	return capabilities.JSON()
}

// end marks the connection dead. The first cause stands.
func (c *conn) end(cause error) { c.cancel(cause) }

func (c *conn) alive() bool { return c.ctx.Err() == nil }

func (c *conn) close() {
	c.end(errStopped)
	c.transport.close()
}

func (c *conn) notify(method string, params json.RawMessage) {
	c.transport.send(&rpc.Message{Method: method, Params: params}, nil)
}

// pending returns the call that an id or a progress token belongs to, or nil.
func (c *conn) pending(id json.RawMessage) *call {
	n, err := strconv.ParseInt(string(bytes.Trim(id, `"`)), 10, 64)
	if err != nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.calls[n]
}

// skip handles a read error. It reports whether reading can go on, as it can
// after a message that was too large.
func (c *conn) skip(err error, origin *call) bool {
	var tooLarge *rpc.TooLargeError
	if !errors.As(err, &tooLarge) {
		return false
	}
	switch call := c.pending(tooLarge.ID); {
	case tooLarge.Request && tooLarge.ID != nil:
		c.transport.send(&rpc.Message{ID: tooLarge.ID, Error: rpc.Errorf(rpc.CodeInvalidRequest, "%v", err)}, nil)
	case call != nil:
		call.fail(fmt.Errorf("its reply was dropped: %w", err))
	case origin != nil && !tooLarge.Request:
		origin.fail(fmt.Errorf("its reply was dropped: %w", err))
	default:
		c.log.Warn("skipped a message", "error", err)
	}
	return true
}

func (c *conn) dispatch(m *rpc.Message, origin *call) {
	c.silences.Store(0)
	switch {
	case m.IsRequest():
		c.question(m, origin)
	case m.Method != "":
		c.notification(m, origin)
	default:
		call := c.pending(m.ID)
		if m.ID == nil { // an error that could not name its request
			call = origin
		}
		if call != nil {
			call.push(event{message: m})
		}
	}
}

func (c *conn) notification(m *rpc.Message, origin *call) {
	params := rawjson.ObjectOf(m.Params)
	switch m.Method {
	case rpc.ToolsChanged, rpc.PromptsChanged, rpc.ResourcesChanged, rpc.ResourceUpdated:
		c.onEvent(c, m)
	case rpc.Progress:
		if call := c.pending(params.Get("progressToken")); call != nil {
			call.push(event{message: m})
		}
	case rpc.Acknowledged:
		if call := c.pending(params.Object("_meta").Get(rpc.MetaSubscription)); call != nil {
			call.push(event{message: m})
		}
	case rpc.TaskStatus: // it is optional, and the client polls
	case rpc.Cancelled:
		c.mu.Lock()
		defer c.mu.Unlock()
		if cancel := c.questions[rpc.Key(params.Get("requestId"))]; cancel != nil {
			cancel()
		}
	default:
		// Only a log line is likely enough to be about the call that is running.
		if origin == nil && m.Method == rpc.Log {
			origin = c.cause(m.Method)
		}
		if origin != nil && origin.forClient() {
			origin.push(event{message: m})
		} else if client := c.sole(); client != nil {
			client.Notify(m.Method, m.Params)
		}
	}
}
