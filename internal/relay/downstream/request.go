package downstream

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"runtime/debug"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// A Request is one request of a client, in either generation.
type Request struct {
	ID     json.RawMessage
	Method string
	// Params lack the _meta keys that describe this hop; the fields below have them.
	Params rawjson.Object

	Client *Client
	Identity
	Modern       bool
	Capabilities rawjson.Object
	LogLevel     string
	// Info is the name and version that the client gives itself.
	Info json.RawMessage
	// Header is nil on stdio.
	Header http.Header

	// refusal, if set, is the answer to a request that there is no room for.
	refusal *rpc.Error
	// broken is closed when the request's stream is; nil on stdio.
	broken <-chan struct{}
	// send writes on the request's own stream, in order and before its response.
	send func(*rpc.Message) error
}

// Notify sends a notification that belongs to the request.
func (r *Request) Notify(method string, params json.RawMessage) {
	if r.Modern && (method == rpc.ElicitationDone || method == rpc.Log && (r.LogLevel == "" || !loudEnough(params, r.LogLevel))) {
		return
	}
	if r.Modern || r.Client.wants(method, params) {
		_ = r.send(&rpc.Message{Method: method, Params: params}) // a broken stream fails the response too
	}
}

// Ask sends a legacy client a request that belongs to this one, and waits for the answer.
func (r *Request) Ask(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	if err := CanAsk(r.Capabilities, method, params); err != nil {
		return nil, err
	}
	if r.Modern {
		return nil, rpc.Errorf(rpc.CodeMethodNotFound, "the client cannot be asked for %s during %s", method, r.Method)
	}
	return r.Client.ask(ctx, method, params, r.broken, func(m *rpc.Message) error {
		if r.send(m) != nil { // the request is over
			return r.Client.post(m)
		}
		return nil
	})
}

// A job is an accepted request. Running it gives the response, or nil if the client cancelled.
type job func() *rpc.Message

func refusal(id json.RawMessage, err *rpc.Error) job {
	return func() *rpc.Message { return &rpc.Message{ID: id, Error: err} }
}

// accept does what must happen in the order of arrival, and returns the rest as
// a job, or nil if there is no response to give. r has what the transport knows.
func (c *Client) accept(m *rpc.Message, r Request) job {
	if !m.IsRequest() {
		c.take(m)
		return nil
	}
	r.ID, r.Method, r.Params, r.Client = m.ID, m.Method, rawjson.ObjectOf(m.Params), c
	if err := cmp.Or(r.refusal, r.readMeta()); err != nil {
		return refusal(m.ID, err)
	}
	key := rpc.Key(m.ID)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.identity = r.Identity; !r.Modern {
		if err := c.legacyStep(&r); err != nil {
			return refusal(m.ID, err)
		}
	}
	if c.running[key] != nil {
		return refusal(m.ID, rpc.Errorf(rpc.CodeInvalidRequest, "a request with this id is still running"))
	}
	ctx, cancel := context.WithCancelCause(c.ctx)
	c.running[key] = cancel
	return func() *rpc.Message {
		response := c.server.respond(ctx, &r)
		c.mu.Lock()
		delete(c.running, key)
		c.mu.Unlock()
		if cancel(nil); errors.Is(context.Cause(ctx), errCancelled) {
			return nil
		}
		return response
	}
}

// readMeta tells the request's generation, and takes a modern one's envelope off.
func (r *Request) readMeta() *rpc.Error {
	meta := r.Params.Object("_meta")
	version := meta.Text(rpc.MetaVersion)
	if r.Modern = version != "" && !rpc.IsLegacy(version); !r.Modern {
		return nil
	}
	if version != rpc.Modern {
		return unsupported(version)
	}
	if !rawjson.IsObject(meta.Get(rpc.MetaCapabilities)) {
		return rpc.Errorf(rpc.CodeInvalidParams, "_meta needs the object %q", rpc.MetaCapabilities)
	}
	switch r.Method {
	case rpc.Initialize, rpc.Ping, rpc.SetLevel, rpc.Subscribe, rpc.Unsubscribe:
		return rpc.Errorf(rpc.CodeMethodNotFound, "%s is not part of protocol %s", r.Method, rpc.Modern)
	}
	r.Capabilities, r.LogLevel, r.Info = meta.Object(rpc.MetaCapabilities), meta.Text(rpc.MetaLogLevel), meta.Get(rpc.MetaClientInfo)
	r.Params = rpc.WithMeta(r.Params, meta.Without(rpc.MetaVersion, rpc.MetaCapabilities, rpc.MetaClientInfo, rpc.MetaLogLevel))
	return nil
}

func unsupported(version string) *rpc.Error {
	err := rpc.Errorf(rpc.CodeUnsupportedVersion, "unsupported protocol version")
	err.Data = rawjson.Object{{Key: "supported", Value: rawjson.Must(rpc.Versions())}, {Key: "requested", Value: rawjson.Quote(version)}}.JSON()
	return err
}

// legacyStep applies a legacy request to the session, and the session to the request.
func (c *Client) legacyStep(r *Request) *rpc.Error {
	switch {
	case r.Method == rpc.Discover || r.Method == rpc.Listen:
		return rpc.Errorf(rpc.CodeMethodNotFound, "%s needs protocol %s in its _meta", r.Method, rpc.Modern)
	case r.Method == rpc.Initialize && c.initialized:
		return rpc.Errorf(rpc.CodeInvalidRequest, "the session is initialized already")
	case r.Method == rpc.Initialize:
		c.initialized, c.capabilities, c.info = true, r.Params.Object("capabilities"), r.Params.Get("clientInfo")
	case !c.initialized && r.Method != rpc.Ping:
		return rpc.Errorf(rpc.CodeInvalidRequest, "send initialize first, or protocol %s in _meta", rpc.Modern)
	case r.Method == rpc.SetLevel && rpc.Severity(r.Params.Text("level")) == 0:
		return rpc.Errorf(rpc.CodeInvalidParams, "the level must be one of syslog's, from debug to emergency")
	case r.Method == rpc.SetLevel:
		c.logLevel = r.Params.Text("level")
	}
	r.Capabilities, r.LogLevel, r.Info = c.capabilities, c.logLevel, c.info
	return nil
}

// respond runs a request. A panic costs that request alone.
func (s *Server) respond(ctx context.Context, r *Request) (response *rpc.Message) {
	response = &rpc.Message{ID: r.ID}
	defer func() {
		if value := recover(); value != nil {
			s.Log.Error("a request panicked", "method", r.Method, "panic", value, "stack", string(debug.Stack()))
			response.Error = rpc.Errorf(rpc.CodeInternal, "mcpack failed on this request; its log has the details")
		}
	}()
	var err error
	switch r.Method {
	case rpc.Ping:
		response.Result = json.RawMessage("{}")
	case rpc.Initialize, rpc.Discover:
		response.Result = s.greet(r)
	default:
		response.Result, err = s.Handler.Handle(ctx, r)
	}
	if err != nil && !errors.As(err, &response.Error) {
		response.Error = rpc.Errorf(rpc.CodeInternal, "%v", err)
	}
	if err == nil && r.Modern {
		response.Result = s.modernize(r.Method, response.Result)
	}
	return response
}

func (s *Server) greet(r *Request) json.RawMessage {
	result := rawjson.Object{{Key: "supportedVersions", Value: rawjson.Must(rpc.Versions())}}
	if !r.Modern {
		version := r.Params.Text("protocolVersion")
		if !rpc.IsLegacy(version) {
			version = rpc.LatestLegacy
		}
		result = rawjson.Object{{Key: "protocolVersion", Value: rawjson.Quote(version)}, {Key: "serverInfo", Value: s.Info}}
	}
	hello := s.Handler.Hello(r)
	if result = result.With("capabilities", hello.Capabilities); hello.Instructions != "" {
		result = result.With("instructions", rawjson.Quote(hello.Instructions))
	}
	return result.JSON()
}

// modernize adds what the modern generation requires of a result. What a caller
// gets depends on its role, so nothing may be cached for others.
func (s *Server) modernize(method string, raw json.RawMessage) json.RawMessage {
	result := rawjson.ObjectOf(raw)
	if !result.Has("resultType") {
		result = result.With("resultType", rawjson.Quote("complete"))
	}
	switch method {
	case rpc.Discover, rpc.ListTools, rpc.ListPrompts, rpc.ListResources, rpc.ListTemplates, rpc.ReadResource:
		if !result.Has("ttlMs") {
			result = result.With("ttlMs", json.RawMessage("0"))
		}
		result = result.With("cacheScope", rawjson.Quote("private"))
	}
	return rpc.WithMeta(result, result.Object("_meta").With(rpc.MetaServerInfo, s.Info)).JSON()
}
