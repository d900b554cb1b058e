// Package downstream serves MCP clients over stdio and Streamable HTTP, in both
// protocol generations. It owns handshakes, sessions and cancellation, and hands
// every other request to a [Handler] as raw JSON.
package downstream

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// noticeQueue bounds the messages that wait outside any request for a slow
// client, or for one that has no stream open. Further ones are dropped.
const noticeQueue = 256

// AnswerTime is how long a user has to answer a question.
const AnswerTime = 30 * time.Minute

// A Handler answers what clients ask.
type Handler interface {
	// Hello describes the server to a client that is opening.
	Hello(*Request) Hello
	// Handle answers a request. An error that is not an [*rpc.Error] becomes an internal one.
	Handle(context.Context, *Request) (json.RawMessage, error)
	// Notified takes a client's notification. It must not block.
	Notified(c *Client, method string, params json.RawMessage)
}

// Hello is the handler's part of a handshake.
type Hello struct {
	Capabilities json.RawMessage
	Instructions string
}

// A Server is what clients connect to.
type Server struct {
	Handler Handler
	// Info is the server's name and version, as the protocol wants them.
	Info json.RawMessage
	Log  *slog.Logger
}

// An Identity is who is calling. The zero value is the local user.
type Identity struct {
	Owner string
	Role  string
}

// A Client is one connection: a process on stdio, a legacy HTTP session, or a
// single modern HTTP request.
type Client struct {
	// ID is unguessable. It is empty for a request that stands alone.
	ID string

	server  *Server
	ctx     context.Context
	close   context.CancelFunc
	notices chan *rpc.Message

	mu           sync.Mutex
	identity     Identity // of the latest request
	initialized  bool
	capabilities rawjson.Object
	info         json.RawMessage
	logLevel     string
	running      map[string]context.CancelCauseFunc // its requests, by id
	asked        map[string]chan *rpc.Message       // ours, by id
	lastAsked    int64
}

func (s *Server) newClient(ctx context.Context, lasting bool) *Client {
	c := &Client{server: s, running: map[string]context.CancelCauseFunc{}, asked: map[string]chan *rpc.Message{}}
	if c.ctx, c.close = context.WithCancel(ctx); lasting {
		c.ID, c.notices = rand.Text(), make(chan *rpc.Message, noticeQueue)
	}
	return c
}

// Context ends when the client is gone.
func (c *Client) Context() context.Context { return c.ctx }

// Identity returns who made the client's latest request.
func (c *Client) Identity() Identity {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.identity
}

// Legacy reports whether the client opened with initialize. Only such a client
// can be notified or asked outside a request.
func (c *Client) Legacy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.initialized
}

// Notify sends a notification outside any request. It never blocks.
func (c *Client) Notify(method string, params json.RawMessage) {
	if c.wants(method, params) {
		_ = c.post(&rpc.Message{Method: method, Params: params}) // see noticeQueue
	}
}

// Ask sends a request outside any of the client's own, and waits for the answer.
func (c *Client) Ask(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	return c.ask(ctx, method, params, nil, c.post)
}

var errNotListening = errors.New("the client is not listening")

func (c *Client) post(m *rpc.Message) error {
	select {
	case c.notices <- m:
		return nil
	default:
		return errNotListening
	}
}

// wants filters log lines by a legacy client's level. With none set, all pass.
func (c *Client) wants(method string, params json.RawMessage) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return method != rpc.Log || loudEnough(params, c.logLevel)
}

func loudEnough(params json.RawMessage, level string) bool {
	return rpc.Severity(rawjson.ObjectOf(params).Text("level")) >= rpc.Severity(level)
}

func (c *Client) ask(ctx context.Context, method string, params json.RawMessage, broken <-chan struct{}, send func(*rpc.Message) error) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, AnswerTime, errors.New("the client did not answer in time"))
	defer cancel()
	answer := make(chan *rpc.Message, 1)
	c.mu.Lock()
	c.lastAsked++
	id, capabilities := strconv.FormatInt(c.lastAsked, 10), c.capabilities
	c.asked[id] = answer
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.asked, id)
	}()

	if err := CanAsk(capabilities, method, params); err != nil {
		return nil, err
	}
	if err := send(&rpc.Message{ID: json.RawMessage(id), Method: method, Params: params}); err != nil {
		return nil, err
	}
	select {
	case m := <-answer:
		if m.Error != nil {
			return nil, m.Error
		}
		return m.Result, nil
	case <-ctx.Done():
		_ = send(&rpc.Message{Method: rpc.Cancelled, Params: json.RawMessage(`{"requestId":` + id + `}`)}) // a courtesy
		return nil, context.Cause(ctx)
	case <-broken:
	case <-c.ctx.Done():
	}
	return nil, errors.New("the client went away")
}

// CanAsk returns an error unless a client with these capabilities takes that request.
func CanAsk(capabilities rawjson.Object, method string, params json.RawMessage) error {
	if name := rpc.CapabilityFor(method); name != "" && !capabilities.Has(name) {
		return rpc.Errorf(rpc.CodeMethodNotFound, "the client does not support %s", name)
	}
	// A client that names no mode takes forms.
	modes, mode := capabilities.Object("elicitation"), cmp.Or(rawjson.ObjectOf(params).Text("mode"), "form")
	if method == rpc.Elicit && !modes.Has(mode) && (mode != "form" || modes.Has("url")) {
		return rpc.Errorf(rpc.CodeInvalidParams, "the client does not support elicitation in %s mode", mode)
	}
	return nil
}

// errCancelled is the cause of a request that the client withdrew, and that gets no response.
var errCancelled = errors.New("the client cancelled the request")

// take handles a message that needs no response: an answer or a notification.
func (c *Client) take(m *rpc.Message) {
	if m.Method != "" && m.Method != rpc.Cancelled {
		c.server.Handler.Notified(c, m.Method, m.Params)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if m.Method == rpc.Cancelled {
		if cancel := c.running[rpc.Key(rawjson.ObjectOf(m.Params).Get("requestId"))]; cancel != nil {
			cancel(errCancelled)
		}
	} else if answer := c.asked[string(m.ID)]; answer != nil {
		delete(c.asked, string(m.ID))
		answer <- m
	}
}
