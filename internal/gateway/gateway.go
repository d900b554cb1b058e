// Package gateway wires the parts together: it puts the configured servers and
// the built-in tools behind the discovery engine, and relays everything else
// between them and clients.
package gateway

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/relay/compress"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/results"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/session"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// Options are what stays the same when the config is reloaded.
type Options struct {
	Dirs    config.Dirs
	Version string
	Log     *slog.Logger
	// Store belongs to the caller, who closes it after the gateway.
	Store store.Store

	// Wrap fronts one server: its names are kept, and there are no built-in tools.
	Wrap bool
	// Shared says that several clients connect, over HTTP.
	Shared bool
	// Unrecorded keeps searches and calls out of the usage figures.
	Unrecorded bool
	// Observe, if set, is told of each search, call and denial.
	Observe func(Event)
}

// An Event is one line of the audit trail. It holds no arguments and no results.
type Event struct {
	Caller  downstream.Identity
	Tool    string
	Outcome Outcome
	Took    time.Duration
}

// An Outcome is how a call ended.
type Outcome string

// The outcomes of a call.
const (
	OK        Outcome = "ok"
	Failed    Outcome = "error"
	Denied    Outcome = "denied"
	Unknown   Outcome = "unknown"
	Cancelled Outcome = "cancelled"
	// Asking is a round that ended in a question. The next round gets a line of its own.
	Asking Outcome = "asking"
)

// A Gateway is a [downstream.Handler]. It is safe for concurrent use.
type Gateway struct {
	opts     Options
	log      *slog.Logger
	usage    *usage.Recorder
	shrinker *results.Shrinker

	setup      atomic.Pointer[setup]
	changes    atomic.Int64 // counts changes of any server's status
	reloading  sync.Mutex
	background sync.Mutex // see upstream.Options
	retiring   sync.WaitGroup
	closing    chan struct{}

	// opener is the first request of the only client, on stdio.
	opener atomic.Pointer[downstream.Request]

	audience audience
	parked   parkingLot
	rounds   session.Memory // this replica's copy, for when the store is away
}

// New returns a gateway. It starts no server.
func New(cfg *config.Config, opts Options) (*Gateway, error) {
	g := &Gateway{opts: opts, log: opts.Log, shrinker: results.New(opts.Store, opts.Log), closing: make(chan struct{})}
	if !opts.Unrecorded {
		g.usage = usage.NewRecorder(opts.Store, opts.Log)
	}
	if err := g.Reload(cfg); err != nil {
		return nil, err
	}
	return g, nil
}

// Server returns the gateway as clients connect to it.
func (g *Gateway) Server() *downstream.Server {
	return &downstream.Server{Handler: g, Log: g.log, Info: rawjson.Must(map[string]string{"name": "mcpack", "version": g.opts.Version})}
}

// Config returns the config in force.
func (g *Gateway) Config() *config.Config { return g.setup.Load().cfg }

// Close stops every server, and returns when their processes are gone.
func (g *Gateway) Close() {
	g.reloading.Lock()
	defer g.reloading.Unlock()
	close(g.closing)
	s := g.setup.Load()
	for _, b := range s.backends {
		g.retiring.Go(b.Close)
	}
	g.retiring.Go(s.semantic.close)
	g.retiring.Go(g.usage.Close)
	g.retiring.Wait()
}

// Hello implements [downstream.Handler]. The capabilities are what the gateway
// can relay, whichever servers it has.
func (g *Gateway) Hello(r *downstream.Request) downstream.Hello {
	g.meet(r)
	capabilities := rawjson.ObjectOf([]byte(`{"tools":{"listChanged":true},"prompts":{"listChanged":true},` +
		`"resources":{"subscribe":true,"listChanged":true},"completions":{},"logging":{}}`))
	if g.opts.Shared {
		capabilities = capabilities.With("extensions", encodingExtension().JSON())
	}
	return downstream.Hello{Capabilities: capabilities.JSON(), Instructions: g.setup.Load().instructions(r.Identity)}
}

func encodingExtension() rawjson.Object {
	return rawjson.Object{{Key: compress.Extension, Value: compress.Settings()}}
}

// meet notes the only client, and then starts the servers whose tools are not
// cached. They wait for it so that they can be told what it supports.
func (g *Gateway) meet(r *downstream.Request) {
	if g.opts.Shared || g.opener.Load() != nil && r.Method != rpc.Initialize {
		return
	}
	g.opener.Store(&downstream.Request{Client: r.Client, Modern: r.Modern, Capabilities: r.Capabilities})
	g.Prepare()
}

// serving reports whether there is a client, or may be one at any moment.
func (g *Gateway) serving() bool { return g.opts.Shared || g.opener.Load() != nil }

// Prepare starts, in the background, the servers whose tools are not known.
// A shared gateway also readies its semantic index.
func (g *Gateway) Prepare() {
	g.setup.Load().prepare()
	g.review(g.opts.Shared)
}

// relayedCapabilities is what a legacy server is told that its client supports.
// A shared one is not told of roots, which would let one caller redraw, for
// all, the folders that it serves.
func (g *Gateway) relayedCapabilities() rawjson.Object {
	if g.opts.Shared {
		return rawjson.ObjectOf([]byte(`{"elicitation":{"form":{},"url":{}},"sampling":{}}`))
	}
	if opener := g.opener.Load(); opener != nil {
		return opener.Capabilities.Without("tasks")
	}
	return nil
}

// soleIsLegacy takes a command on the terminal for a legacy client, as most servers are.
func (g *Gateway) soleIsLegacy() bool {
	opener := g.opener.Load()
	return opener == nil || !opener.Modern
}

func (g *Gateway) soleClient() upstream.Client {
	if opener := g.opener.Load(); opener != nil && !opener.Modern {
		return opener.Client
	}
	return nil
}

// Handle implements [downstream.Handler].
func (g *Gateway) Handle(ctx context.Context, r *downstream.Request) (json.RawMessage, error) {
	g.meet(r)
	x := &exchange{Gateway: g, setup: g.setup.Load(), req: r, peer: g.audience.peer(r.Client)}
	switch r.Method {
	case rpc.CallTool:
		return x.callTool(ctx)
	case rpc.ListTools, rpc.ListPrompts, rpc.ListResources, rpc.ListTemplates:
		return x.list(ctx)
	case rpc.GetPrompt:
		return x.getPrompt(ctx)
	case rpc.ReadResource:
		return x.readResource(ctx)
	case rpc.Complete:
		return x.complete(ctx)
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

// Notified implements [downstream.Handler].
func (g *Gateway) Notified(_ *downstream.Client, method string, params json.RawMessage) {
	if method != rpc.RootsChanged || g.opts.Shared {
		return
	}
	for _, b := range g.setup.Load().backends {
		b.Notify(method, params)
	}
}
