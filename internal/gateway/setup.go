package gateway

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/pack"
)

// A setup is all that follows from one version of the config. A request uses
// one setup from start to end.
type setup struct {
	cfg    *config.Config
	engine *discovery.Engine
	rules
	backends []*backend // by name
	builtins map[string]builtin
	script   *catalog.Tool // nil if scripts are off
	semantic *semanticIndex
	browser  *pack.Browser // nil if rendering is off
	// transparent says that the one server is listed whole under its own names.
	transparent bool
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
	err := g.reload(cfg)
	if err == nil && g.roots.asking.Load() == nil {
		g.askForRoots()
	}
	return err
}

// reload takes nil for the config that is in force.
func (g *Gateway) reload(cfg *config.Config) error {
	g.reloading.Lock()
	defer g.reloading.Unlock()
	select {
	case <-g.closing:
		return errors.New("the gateway is closed")
	default:
	}
	old := cmp.Or(g.setup.Load(), &setup{})
	s, err := g.newSetup(cmp.Or(cfg, old.cfg), old)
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
	if old.browser != s.browser {
		g.retiring.Go(old.browser.Close)
	}
	if old.cfg != nil && g.serving() {
		s.prepare()
		g.changed()
		g.healthChanged()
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
	s := &setup{cfg: cfg, changes: &g.changes, browser: g.browserFor(cfg.Pack, old)}
	s.transparent = g.opts.Wrap && g.opts.VerbatimNames && cfg.Expose == string(discovery.All)
	var builtinsErr, rulesErr error
	s.builtins, builtinsErr = g.builtinsOf(s)
	s.rules, rulesErr = newRules(cfg, s.builtins)
	if err := cmp.Or(rulesErr, builtinsErr, s.roles.Check(cfg.DefaultRole)); err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(cfg.MCPServers)), func(name string) bool { return !g.offers(cfg.MCPServers[name]) })
	s.backends = make([]*backend, len(names))
	var loading sync.WaitGroup // of cached listings
	for i, name := range names {
		loading.Go(func() { s.backends[i] = g.newBackend(s, name, old.backend(name)) })
	}
	loading.Wait()
	s.script = g.scriptTool(cfg, len(names))
	engine := discovery.Config{
		Expose: discovery.Expose(cfg.Expose), Roles: s.roles, Pinned: s.pinned, MaxResults: cfg.Search.MaxResults, FullDetail: cfg.Search.Detail == "full",
		Sessions: g.opts.Store, SessionTTL: cfg.Session.TTL, RecordQueries: cfg.Usage.RecordQueries, Log: g.log, VerbatimNames: g.opts.VerbatimNames,
		Own: s.ownDefinitions, Shrinks: func(t *catalog.Tool) bool { return s.budget(t) > 0 },
	}
	if cfg.Usage.Enabled {
		engine.Usage = g.usage
	}
	if cfg.Search.Learn && cfg.Usage.Enabled && cfg.Usage.RecordQueries {
		engine.Learner = &discovery.Learner{Records: g.opts.Store, Retention: cfg.Usage.Retention, ReadOnly: g.opts.Unrecorded, Log: g.log}
	}
	s.semantic = g.newSemanticIndex(cfg.Search, old.semantic)
	if len(s.backends) == 0 {
		engine.Expose = discovery.All // a search would cost more than the few tools that it hides
	} else if s.semantic != nil {
		engine.Semantic, engine.SemanticRequired = s.semantic.Index, cfg.Search.Semantic == "on"
		if s.semantic.local != nil && !g.opts.ManyClients {
			engine.SemanticWait = modelWait
		}
	}
	s.engine = discovery.New(engine)
	s.listNeedsTools = engine.Expose == discovery.All || s.roles.Configured() || engine.Expose == discovery.Lazy &&
		slices.ContainsFunc(s.backends, func(b *backend) bool { return b.mayHavePinned(s.pinned) })
	return s, nil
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
	for _, b := range s.backends {
		b.Freshen()
	}
	for _, b := range s.backends {
		b.Await(ctx)
	}
}

// viewFor is the view, outside any request, of a caller whose client has these capabilities.
func (s *setup) viewFor(who downstream.Identity, capabilities rawjson.Object) *discovery.View {
	return s.engine.View(s.catalog(), discovery.Caller{Owner: who.Owner, Role: cmp.Or(who.Role, s.cfg.DefaultRole), Capabilities: capabilities})
}

// instructions is our guidance or, when every tool is listed and there is no
// search to carry them, the servers' own as far as they are known.
func (s *setup) instructions(who downstream.Identity) string {
	if own := s.engine.Instructions(); own != "" {
		return own
	}
	var parts []string
	view := s.viewFor(who, nil)
	for _, b := range s.usable(view) {
		if text := b.verdict().Instructions; text != "" && b.prefix == "" {
			parts = append(parts, text)
		} else if text != "" {
			parts = append(parts, "## "+b.Name+"\n"+text)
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
