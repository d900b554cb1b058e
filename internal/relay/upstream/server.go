// Package upstream is mcpack's client for the servers behind it. A [Server]
// starts on first need, starts again when it has died, and relays requests as
// raw JSON over stdio, Streamable HTTP or SSE, in both protocol generations.
//
// A supervisor keeps one connection alive. A pair of them covers the two
// generations, and a Server has one pair, or one for each caller. Its lists hold
// what it offers, whichever connection said so.
package upstream

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/config/secrets"
	"github.com/mcpack-dev/mcpack/internal/relay/process"
)

// Options are a server's ties to the gateway. Only Log is required.
type Options struct {
	// CacheDir is where listings are kept; empty for nowhere.
	CacheDir string
	// Key tells the server from all others that share CacheDir, whatever its definition.
	Key string
	// LoginName is what mcpack login knows the server by.
	LoginName string
	// Version is mcpack's own.
	Version string
	Log     *slog.Logger
	// WorkDir is the folder of a program that names none.
	WorkDir string
	// Launch starts a server's program. The default starts a process.
	Launch func(process.Command) (Program, error)
	// Transport carries a remote server's requests.
	Transport http.RoundTripper
	// Capabilities returns what to declare to a legacy server, which is told once for all calls.
	Capabilities func() rawjson.Object
	// AnyListing takes a cached listing that was made for other capabilities.
	AnyListing bool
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
	// HealthChanged is called when its [Server.Health] may have. It must not block, nor use the server.
	HealthChanged func()
}

func (o Options) capabilities() rawjson.Object {
	if o.Capabilities == nil {
		return nil
	}
	return o.Capabilities()
}

// Settings are what a reload may change.
type Settings struct {
	config.Server
	// StopIdle stops a program that has been idle this long, if it has only been read from.
	StopIdle time.Duration
}

// A target is what the parts of one server share.
type target struct {
	Name string

	settings atomic.Pointer[Settings]
	opts     Options
	log      *slog.Logger
	masker   *secrets.Masker

	ctx     context.Context // ends at Close
	cancel  context.CancelFunc
	tasksMu sync.Mutex
	tasks   sync.WaitGroup // starts and stops that Close must wait for
}

// background runs work that Close waits for. Once that has begun it runs none, and reports false.
func (t *target) background(work func()) bool {
	t.tasksMu.Lock()
	defer t.tasksMu.Unlock()
	if t.ctx.Err() != nil {
		return false
	}
	t.tasks.Go(work)
	return true
}

func (t *target) changed() {
	if t.opts.Changed != nil {
		t.opts.Changed()
	}
	t.healthChanged()
}

func (t *target) healthChanged() {
	if t.opts.HealthChanged != nil {
		t.opts.HealthChanged()
	}
}

// A Server is one upstream. It is safe for concurrent use.
type Server struct {
	*target
	lists *lists
	// shared serves everyone or, if callers are isolated, only lists what the server offers.
	shared *pair

	mu       sync.Mutex
	isolated map[callerKey]*pair
	holds    int // requests, subscriptions and tasks
	retired  bool
}

// New returns a server that has not been started, with its cached listing if there is one.
func New(name string, settings Settings, opts Options) *Server {
	t := &target{Name: name, opts: opts, log: opts.Log.With("server", name), masker: secrets.Of(settings.Server)}
	t.settings.Store(&settings)
	t.ctx, t.cancel = context.WithCancel(context.Background())
	s := &Server{target: t, isolated: map[callerKey]*pair{}}
	s.lists = &lists{target: t, cache: newCache(opts.CacheDir, settings.Server, opts.WorkDir, t.masker), onOld: s.refreshOld}
	s.shared = newPair(s.lists, false)
	if settings.Problem == "" {
		s.lists.load()
	}
	return s
}

// Reconfigure takes on settings that start the same server, and reports whether they do.
func (s *Server) Reconfigure(next Settings) bool {
	old := s.settings.Load()
	if identity(next.Server, next.Cwd) != identity(old.Server, old.Cwd) ||
		next.Problem != old.Problem || next.Encoding != old.Encoding || next.Protocol != old.Protocol || next.Isolate != old.Isolate {
		return false
	}
	s.settings.Store(&next)
	for _, sup := range s.supervisors() {
		sup.reconsiderIdle()
	}
	return true
}

func (s *Server) supervisors() []*supervisor {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := s.shared.members()
	for _, p := range s.isolated {
		all = append(all, p.members()...)
	}
	return all
}

// Status returns the server's status now. One caller's own process does not count.
func (s *Server) Status() Status {
	status := s.shared.status()
	status.Listing = s.lists.current()
	return status
}

// Do relays a request, starting the server if need be. An error is the server's
// own [*rpc.Error], a [*Failure], or ctx's. A request that may have run is never sent again.
func (s *Server) Do(ctx context.Context, req *Request) (json.RawMessage, error) {
	lease, err := s.Hold(ctx, req.Caller)
	if err != nil {
		return nil, err
	}
	defer lease.Release()
	return lease.Do(ctx, req)
}

// Notify passes a client's notification on, if the server is running and keeps a session.
func (s *Server) Notify(method string, params json.RawMessage) {
	for _, sup := range s.supervisors() {
		if c := sup.running(); c != nil && !c.modern() {
			c.notify(method, params)
		}
	}
}

// SetLogLevel tells a running server at once of a level that a client has set.
func (s *Server) SetLogLevel(ctx context.Context, who Caller) {
	if c := s.connectionOf(who); c != nil {
		c.lowerLogLevel(ctx, who.LogLevel)
	}
}

// Retire closes the server once its running calls and open tasks are over.
func (s *Server) Retire() {
	for _, sup := range s.supervisors() {
		sup.subscriptions.clear()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.retired = true
	s.closeIfUnused()
}

// closeIfUnused ends a retired server. The caller holds the lock.
func (s *Server) closeIfUnused() {
	if s.retired && s.holds == 0 {
		go s.Close()
	}
}

// Closed is closed when the server has been told to close.
func (s *Server) Closed() <-chan struct{} { return s.ctx.Done() }

// Close stops the server, and returns when its processes are gone.
func (s *Server) Close() {
	s.tasksMu.Lock()
	s.cancel()
	s.tasksMu.Unlock()
	s.lists.stopAging()
	s.tasks.Wait()
	var stopping sync.WaitGroup
	for _, sup := range s.supervisors() {
		stopping.Go(sup.close)
	}
	stopping.Wait()
	(&http.Client{Transport: s.opts.Transport}).CloseIdleConnections()
}
