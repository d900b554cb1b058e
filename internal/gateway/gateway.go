// Package gateway wires the parts together: it puts the configured servers and
// the built-in tools behind the discovery engine, and relays everything else
// between them and clients.
package gateway

import (
	"log/slog"
	"os"
	"sync"
	"sync/atomic"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/gateway/script"
	"github.com/mcpack-dev/mcpack/internal/gateway/trust"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/relay/process"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/results"
	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/activity"
	"github.com/mcpack-dev/mcpack/internal/store/health"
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
	// VerbatimNames lists tools under their own names, however odd. With Wrap and
	// expose: all, the server is as it would be without us, but for read_result.
	VerbatimNames bool
	// Client names the client that the servers are set up for, if there is one.
	Client string
	// Recognize, if set, returns the client that gives itself some name, or "".
	Recognize func(greeting string) string
	// ManyClients says that several clients connect, over HTTP.
	ManyClients bool
	// Strangers says that callers are not the machine's user, and get nothing of its files and network.
	Strangers bool
	// WorkDir is the folder that the client works in. The default is the process's.
	WorkDir string
	// Launch starts a server's program. The default starts a process.
	Launch func(process.Command) (upstream.Program, error)
	// Unrecorded is for a command in a terminal. It keeps searches and calls out of
	// the usage figures, reports no health, and goes by any client's cached lists.
	Unrecorded bool
	// Observe, if set, is told of each search, call and denial.
	Observe func(Event)
}

// A Gateway is a [downstream.Handler]. It is safe for concurrent use.
type Gateway struct {
	opts     Options
	log      *slog.Logger
	usage    *usage.Recorder
	shrinker *results.Shrinker
	scripts  *script.Runner
	keeper   trust.Keeper
	activity *activity.Recorder
	byClient activity.Counter
	spool    activity.Spool
	beacon   *health.Beacon
	greeted  atomic.Pointer[greeted]
	// unrecorded is why calls cannot be recorded, if they cannot.
	unrecorded atomic.Pointer[string]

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
	rounds   localRounds
	tasks    taskTable
	roots    roots
	// watching is set while a timer looks out for approvals.
	watching atomic.Bool
}

// New returns a gateway. It starts no server.
func New(cfg *config.Config, opts Options) (*Gateway, error) {
	if opts.WorkDir == "" {
		opts.WorkDir, _ = os.Getwd() // without one, relative paths fail alike
	}
	g := &Gateway{opts: opts, log: opts.Log, shrinker: results.New(opts.Store, opts.Log), scripts: script.NewRunner(), keeper: Keeper(cfg, opts.Dirs, opts.Store), closing: make(chan struct{})}
	if !opts.Unrecorded {
		g.usage = usage.NewRecorder(opts.Store, opts.Log)
		board, _ := opts.Store.(health.Board)
		g.beacon = health.NewBeacon(health.FolderIn(opts.Dirs.Data), board, opts.Log, g.report)
	}
	g.activity, g.spool = activity.NewRecorder(opts.Store, g.noteUnrecorded), SpoolOf(cfg, opts.Dirs)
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
	g.retiring.Go(s.browser.Close)
	g.retiring.Go(g.usage.Close)
	g.retiring.Go(g.closeActivity)
	g.retiring.Go(g.beacon.Close)
	g.retiring.Wait()
}

// Prepare starts, in the background, the servers whose tools are not known.
// A shared gateway also readies its semantic index.
func (g *Gateway) Prepare() {
	g.setup.Load().prepare()
	g.review(g.opts.ManyClients)
	g.healthChanged()
}
