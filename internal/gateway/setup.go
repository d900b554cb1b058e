package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
	"github.com/mcpack-dev/mcpack/internal/gateway/packtools"
	"github.com/mcpack-dev/mcpack/internal/relay/compress"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/relay/oauth"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/results"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// A setup is all that follows from one version of the config. A request uses
// one setup from start to end.
type setup struct {
	cfg      *config.Config
	engine   *discovery.Engine
	roles    policy.Roles
	confirm  policy.Set
	backends []*backend // by name
	pack     *packtools.Tools
	builtins []*catalog.Tool
	semantic *semanticIndex
	// listNeedsTools says that tools/list cannot be answered from the config alone.
	listNeedsTools bool

	changes *atomic.Int64 // the gateway's
	mu      sync.Mutex
	current *discovery.Catalog
	asOf    int64 // the count of changes that current reflects
}

// Reload puts cfg in force. Servers whose definition is the same keep running,
// and the others stop when their calls are over. On an error nothing changes.
func (g *Gateway) Reload(cfg *config.Config) error {
	g.reloading.Lock()
	defer g.reloading.Unlock()
	select {
	case <-g.closing:
		return errors.New("the gateway is closed")
	default:
	}
	old := cmp.Or(g.setup.Load(), &setup{})
	s, err := g.newSetup(cfg, old)
	if err != nil {
		return err
	}
	g.setup.Store(s)
	for _, b := range old.backends {
		if kept := s.backend(b.Name); kept == nil || kept.Server != b.Server {
			g.retire(b.Server)
		}
	}
	if old.semantic != s.semantic {
		g.retiring.Go(old.semantic.close)
	}
	if old.cfg != nil && g.serving() {
		s.prepare()
		g.changed()
	}
	return nil
}

func (g *Gateway) retire(s *upstream.Server) {
	s.Retire()
	g.retiring.Go(func() {
		select {
		case <-s.Closed():
		case <-g.closing:
		}
		s.Close()
	})
}

func (g *Gateway) newSetup(cfg *config.Config, old *setup) (*setup, error) {
	roles, rolesErr := policy.NewRoles(cfg.Roles)
	pinned, pinnedErr := policy.NewSet(cfg.Pinned)
	confirm, confirmErr := policy.NewSet(cfg.Confirm)
	if err := cmp.Or(rolesErr, pinnedErr, confirmErr, roles.Check(cfg.DefaultRole)); err != nil {
		return nil, err
	}
	s := &setup{cfg: cfg, roles: roles, confirm: confirm, changes: &g.changes}
	if err := g.addBuiltins(s); err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(cfg.MCPServers))
	s.backends = make([]*backend, len(names))
	var loading sync.WaitGroup // of cached listings
	for i, name := range names {
		loading.Go(func() { s.backends[i] = g.newBackend(name, cfg.MCPServers[name], old.backend(name)) })
	}
	loading.Wait()
	engine := discovery.Config{
		Expose: discovery.Expose(cfg.Expose), Roles: roles, Pinned: pinned, MaxResults: cfg.Search.MaxResults, FullDetail: cfg.Search.Detail == "full",
		Sessions: g.opts.Store, SessionTTL: cfg.Session.TTL, RecordQueries: cfg.Usage.RecordQueries, Log: g.log,
		Shrinks: func(t *catalog.Tool) bool { return s.budget(t) > 0 },
	}
	if cfg.Usage.Enabled {
		engine.Usage = g.usage
	}
	if len(s.backends) == 0 {
		engine.Expose = discovery.All // a search would cost more than the few tools that it hides
	} else {
		if s.storesResults() {
			engine.ReadResult = results.Definition()
		}
		if s.semantic = g.newSemanticIndex(cfg.Search, old.semantic); s.semantic != nil {
			engine.Semantic, engine.SemanticRequired = s.semantic.Index, cfg.Search.Semantic == "on"
			if s.semantic.local != nil && !g.opts.Shared {
				engine.SemanticWait = modelWait
			}
		}
	}
	s.engine = discovery.New(engine)
	s.listNeedsTools = engine.Expose == discovery.All || roles.Configured() || engine.Expose == discovery.Lazy &&
		slices.ContainsFunc(s.backends, func(b *backend) bool { return b.mayHavePinned(pinned) })
	return s, nil
}

func (g *Gateway) addBuiltins(s *setup) error {
	cfg := s.cfg
	if g.opts.Wrap || !cfg.Pack.Enabled {
		return nil
	}
	if g.opts.Shared && cfg.Pack.Engine != packtools.EngineBuiltin {
		return fmt.Errorf("the %s engine fetches for itself, so it is not offered over HTTP; use the built-in engine", cfg.Pack.Engine)
	}
	s.pack = packtools.New(packtools.Config{
		Engine: cfg.Pack.Engine, AllowDirs: cfg.Pack.AllowDirs, OverHTTP: g.opts.Shared, AllowPrivate: cfg.Pack.AllowPrivate,
		MaxTokens: cfg.Results.MaxTokens, CacheDir: g.opts.Dirs.Cache, Logger: g.log,
		History: History{Store: g.opts.Store, RecordQueries: cfg.Usage.RecordQueries, flush: g.usage.Flush},
	})
	for _, def := range s.pack.Definitions() {
		t, err := catalog.Parse(rawjson.Compact(def))
		if err != nil {
			return err
		}
		t.Builtin = true
		s.builtins = append(s.builtins, t)
	}
	return nil
}

func (g *Gateway) newBackend(name string, def config.Server, old *backend) *backend {
	b := &backend{def: def, prefix: name + "__", log: g.log.With("server", name)}
	if b.readOnly, _ = policy.NewSet(def.ReadOnly); g.opts.Wrap { // the config has checked the patterns
		b.prefix = ""
	}
	if old != nil && old.Reconfigure(def) {
		b.Server = old.Server
		return b
	}
	opts := upstream.Options{
		LoginName: b.loginName(), CacheDir: g.opts.Dirs.Cache, Version: g.opts.Version, Log: g.log, Transport: g.transport(def),
		Capabilities: g.relayedCapabilities, Sole: g.soleClient, Background: &g.background, Changed: g.changed,
	}
	if def.URL != "" && def.Encoding != "json" {
		opts.Extensions = encodingExtension()
	}
	if !g.opts.Shared {
		opts.Legacy = g.soleIsLegacy
	}
	b.Server = upstream.New(name, def, opts)
	return b
}

// idleConnections is how many connections to one remote server are kept for reuse.
const idleConnections = 256

func (g *Gateway) transport(def config.Server) http.RoundTripper {
	if def.URL == "" {
		return nil
	}
	base := http.DefaultTransport.(*http.Transport).Clone()
	base.MaxIdleConns, base.MaxIdleConnsPerHost = idleConnections, idleConnections
	var transport http.RoundTripper = base
	if def.Encoding != "json" {
		transport = compress.Transport(transport, 2*rpc.MaxMessage) // the relay's own limit comes first, with a better error
	}
	return oauth.Transport(transport, g.opts.Dirs.Data, def.URL)
}

func (s *setup) backend(name string) *backend {
	i, found := slices.BinarySearchFunc(s.backends, name, func(b *backend, name string) int { return strings.Compare(b.Name, name) })
	if !found {
		return nil
	}
	return s.backends[i]
}

func (s *setup) prepare() {
	for _, b := range s.backends {
		b.Prepare()
	}
}

// await gives the servers whose tools are not known a bounded time to list them.
func (s *setup) await(ctx context.Context) {
	s.prepare()
	for _, b := range s.backends {
		b.Await(ctx)
	}
}

// budget returns the most tokens that a result of t may hold; 0 for any number.
func (s *setup) budget(t *catalog.Tool) int {
	b := s.backend(t.Server)
	if b == nil {
		return 0 // the built-in tools page for themselves
	}
	budget, best := s.cfg.Results.MaxTokens, ""
	if own := b.def.Results.MaxTokens; own != nil {
		budget = *own
	}
	for pattern, tokens := range s.cfg.Results.Tools {
		if cmp.Or(len(pattern)-len(best), strings.Compare(pattern, best)) > 0 && policy.Glob(pattern, t.Name) {
			budget, best = tokens, pattern
		}
	}
	return budget
}

func (s *setup) storesResults() bool {
	return s.cfg.Results.MaxTokens > 0 || slices.ContainsFunc(slices.Collect(maps.Values(s.cfg.Results.Tools)), func(n int) bool { return n > 0 }) ||
		slices.ContainsFunc(s.backends, func(b *backend) bool { return b.def.Results.MaxTokens != nil && *b.def.Results.MaxTokens > 0 })
}

// roleOf applies the default role.
func (s *setup) roleOf(who downstream.Identity) string { return cmp.Or(who.Role, s.cfg.DefaultRole) }

// viewFor is a caller's view outside any request.
func (s *setup) viewFor(who downstream.Identity) *discovery.View {
	return s.engine.View(s.catalog(), discovery.Caller{Owner: who.Owner, Role: s.roleOf(who)})
}

// instructions is our guidance or, when every tool is listed and there is no
// search to carry them, the servers' own as far as they are known.
func (s *setup) instructions(who downstream.Identity) string {
	if own := s.engine.Instructions(); own != "" {
		return own
	}
	var parts []string
	view := s.viewFor(who)
	for _, b := range s.usable(view) {
		if listing := b.Status().Listing; listing != nil && listing.Instructions != "" && b.prefix == "" {
			parts = append(parts, listing.Instructions)
		} else if listing != nil && listing.Instructions != "" {
			parts = append(parts, "## "+b.Name+"\n"+listing.Instructions)
		}
	}
	return strings.Join(parts, "\n\n")
}

// usable returns the servers whose resources and prompts a caller may have.
func (s *setup) usable(view *discovery.View) []*backend {
	return slices.DeleteFunc(slices.Clone(s.backends), func(b *backend) bool {
		return !view.MayUse(b.identity())
	})
}
