// Package upstream is mcpack's client for the servers behind it. A [Server]
// starts on first need, starts again when it has died, and relays requests as
// raw JSON over stdio, Streamable HTTP or SSE, in both protocol generations.
package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/config/secrets"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// Options are a server's ties to the gateway. Only Log is required.
type Options struct {
	// CacheDir is where listings are kept; empty for nowhere.
	CacheDir string
	// LoginName is what mcpack login knows the server by.
	LoginName string
	// Version is mcpack's own.
	Version string
	Log     *slog.Logger
	// Transport carries a remote server's requests.
	Transport http.RoundTripper
	// Capabilities returns what to declare to a legacy server, which is told once for all calls.
	Capabilities func() rawjson.Object
	// Extensions are those that mcpack itself offers the server.
	Extensions rawjson.Object
	// Legacy reports whether the gateway's only client is a legacy one. It is nil if there may be several.
	Legacy func() bool
	// Sole returns the gateway's client, if there is only ever one. Its Notify must not block.
	Sole func() Client
	// Background is held while a server runs only to refresh an old listing, so that they take turns.
	Background sync.Locker
	// Changed is called when the server's [Status] may have.
	Changed func()
}

func (o Options) capabilities() rawjson.Object {
	if o.Capabilities == nil {
		return nil
	}
	return o.Capabilities()
}

// A State is where a server is in its life.
type State string

// The states of a server.
const (
	Stopped    State = "stopped"
	Starting   State = "starting"
	Running    State = "running"
	Down       State = "down"
	NeedsLogin State = "needs login"
)

// Status is a server at one moment.
type Status struct {
	State State
	// Listing is nil until the server has listed its tools, in this run or an earlier one.
	Listing *Listing
	// Failure is why the server is down or needs a login.
	Failure *Failure
}

// A Failure is a request that the server did not answer. Its text is free of secrets.
type Failure struct {
	Server string
	Cause  string
	// Stderr is the end of what the server's program wrote there.
	Stderr string

	unauthorized bool
}

func (f *Failure) Error() string {
	text := "server " + f.Server + ": " + f.Cause
	if f.Stderr != "" {
		text += "\nThe end of its stderr:\n" + f.Stderr
	}
	return text
}

// A Server is one upstream. It is safe for concurrent use.
type Server struct {
	Name string

	opts   Options
	log    *slog.Logger
	masker *secrets.Masker
	cache  cache
	http   *http.Client

	ctx    context.Context // ends at Close
	cancel context.CancelFunc
	tasks  sync.WaitGroup // starts and stops that Close must wait for

	subscriptions subscriptions

	mu       sync.Mutex
	def      config.Server
	conn     *conn
	starting chan struct{} // closed when the start under way is over
	dialect  dialect
	want     dialect // the generation to use, if it speaks both
	twin     *Server // the same server in the other one
	listing  *Listing
	failure  *Failure // of the latest start
	failures int      // starts and deaths since the last answer
	retryAt  time.Time

	busy    int  // requests and subscriptions
	used    bool // whether conn has served a client, and so may hold state
	retired bool
	idle    *time.Timer
	aging   *time.Timer

	stale   map[string]bool // list methods to fetch again
	pending *wait           // for the first listing, or a refresh of the tools
}

// New returns a server that has not been started, with its cached listing if there is one.
func New(name string, def config.Server, opts Options) *Server {
	s := &Server{Name: name, def: def, opts: opts, log: opts.Log.With("server", name), masker: secrets.Of(def), http: newHTTPClient(opts.Transport)}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.cache = newCache(opts.CacheDir, def, s.masker)
	if def.Problem != "" {
		s.failure = &Failure{Server: name, Cause: def.Problem}
		return s
	}
	var age time.Duration
	if s.listing, s.dialect, age = s.cache.load(); s.listing != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.aging = time.AfterFunc(max(maxCacheAge-age, refreshDelay), s.refreshOld)
	}
	return s
}

// Reconfigure takes on def if it starts the same server, and reports whether it did.
func (s *Server) Reconfigure(def config.Server) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if identity(def) != identity(s.def) || def.Problem != s.def.Problem || def.Encoding != s.def.Encoding || def.Protocol != s.def.Protocol {
		return false
	}
	if s.def = def; s.twin != nil {
		s.twin.Reconfigure(def)
	}
	s.watchIdle()
	return true
}

// Status returns the server's status now.
func (s *Server) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := Status{State: Stopped, Listing: s.listing, Failure: s.failure}
	switch {
	case s.failure != nil && s.failure.unauthorized:
		status.State = NeedsLogin
	case s.failure != nil:
		status.State = Down
	case s.starting != nil:
		status.State = Starting
	case s.conn != nil && s.conn.alive():
		status.State = Running
	}
	return status
}

// Do relays a request, starting the server if need be. An error is the server's
// own [*rpc.Error], a [*Failure], or ctx's. A request that may have run is never sent again.
func (s *Server) Do(ctx context.Context, req *Request) (json.RawMessage, error) {
	s, timeout, err := s.holdFor(ctx, req.Modern, req.Capabilities)
	if err != nil {
		return nil, err
	}
	defer s.release()
	for retried := false; ; retried = true {
		c, err := s.connection(ctx)
		if err != nil {
			return nil, err
		}
		c.lowerLogLevel(ctx, req.LogLevel)
		result, err := c.do(ctx, req, timeout)
		var coded *rpc.Error
		switch {
		case err == nil:
			s.answered()
			return result, nil
		case errors.As(err, &coded):
			s.answered()
			return nil, s.maskError(coded)
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case !errors.As(err, new(unsentError)):
			if !c.alive() {
				err = fmt.Errorf("%w during the call, which may have taken effect; the next call starts it again", err)
			}
			return nil, s.explain(c, err)
		case retried:
			return nil, s.explain(c, err)
		}
		c.end(err)
	}
}

func (s *Server) maskError(e *rpc.Error) *rpc.Error {
	return &rpc.Error{Code: e.Code, Message: rawjson.String(s.masker.MaskJSON(rawjson.Quote(e.Message))), Data: s.masker.MaskJSON(e.Data)}
}

// explain makes a Failure. c is the connection that it happened on, or nil.
func (s *Server) explain(c *conn, err error) *Failure {
	f := &Failure{Server: s.Name, Cause: s.masker.Mask(err.Error()), unauthorized: statusOf(err) == http.StatusUnauthorized}
	if f.unauthorized {
		f.Cause = "it answered HTTP 401; run: mcpack login " + s.opts.LoginName + " (or correct the token in its headers)"
	}
	if c != nil {
		if t, ok := c.transport.(*stdioTransport); ok {
			f.Stderr = t.stderr.String()
		}
	}
	return f
}

// Notify passes a client's notification on, if the server is running and keeps a session.
func (s *Server) Notify(method string, params json.RawMessage) {
	if c := s.running(); c != nil && !c.modern() {
		c.notify(method, params)
	}
}

func (s *Server) running() *conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn != nil && s.conn.alive() {
		return s.conn
	}
	return nil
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

// SetLogLevel tells a running server at once of a level that a client has set.
func (s *Server) SetLogLevel(ctx context.Context, level string) {
	if c := s.running(); c != nil {
		c.lowerLogLevel(ctx, level)
	}
}
