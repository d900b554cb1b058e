package gateway

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/config/secrets"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
	"github.com/mcpack-dev/mcpack/internal/gateway/trust"
	"github.com/mcpack-dev/mcpack/internal/relay/compress"
	"github.com/mcpack-dev/mcpack/internal/relay/oauth"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// maxNoticeCause bounds the cause in a notice, which every search repeats.
const maxNoticeCause = 160

// A backend is an upstream server as one config sees it.
type backend struct {
	*upstream.Server
	def      config.Server
	prefix   string
	readOnly policy.Set
	log      *slog.Logger
	watch    *watch
	policy   trust.Policy
	// verbatim keeps even a name that is one of ours. shadowsReader says that read_result is such a one.
	verbatim      bool
	shadowsReader atomic.Bool
	relisting     relisting

	// Guarded by the setup's lock.
	parsed   []json.RawMessage
	tools    []*catalog.Tool
	problems []string
}

func (g *Gateway) newBackend(s *setup, name string, old *backend) *backend {
	def := s.cfg.MCPServers[name]
	b := &backend{def: def, prefix: name + "__", log: g.log.With("server", name), policy: policyOf(s.cfg), verbatim: s.transparent}
	b.readOnly, _ = policy.NewSet(def.ReadOnly) // the config has checked the patterns
	if g.opts.Wrap {
		b.prefix = ""
	}
	settings := upstream.Settings{Server: def, StopIdle: s.cfg.StopIdle}
	if old != nil && old.Reconfigure(settings) {
		b.Server, b.watch = old.Server, old.watch
		return b
	}
	known := g.trustName(name, def)
	b.watch = &watch{log: b.log, guard: trust.NewGuard(g.keeper, known)}
	opts := upstream.Options{
		LoginName: b.loginName(), Key: known.Client + "/" + known.Server, CacheDir: g.opts.Dirs.Cache, Version: g.opts.Version, Log: g.log,
		WorkDir: g.opts.WorkDir, Launch: g.opts.Launch, Transport: g.transport(def), Capabilities: g.relayedCapabilities, AnyListing: g.opts.Unrecorded,
		Sole: g.soleClient, Background: &g.background, Changed: func() { g.serverChanged(name) }, HealthChanged: g.healthChanged,
	}
	if def.URL != "" && def.Encoding != "json" {
		opts.Extensions = encodingExtension()
	}
	if !g.opts.ManyClients {
		opts.Legacy = g.soleIsLegacy
	}
	b.Server = upstream.New(name, settings, opts)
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

// loginName is the server's name, or its URL if it is in no config.
func (b *backend) loginName() string {
	if b.prefix == "" {
		return secrets.Of(b.def).Mask(b.def.URL)
	}
	return strings.TrimSuffix(b.prefix, "__")
}

// verdict returns what the server offers, less the changes that are held.
func (b *backend) verdict() trust.Verdict { return b.watch.judge(b.Server, b.policy) }

func (b *backend) trouble(status upstream.Status, verdict trust.Verdict) string {
	switch {
	case status.State == upstream.NeedsLogin:
		return "needs a login; the user must run: mcpack login " + b.loginName()
	case status.State == upstream.Down:
		return "is down: " + str.ClipChars(status.Failure.Cause, maxNoticeCause)
	case status.Listing == nil:
		return "is starting"
	case verdict.Pending():
		return "has changed definitions that are held; the user can review them with: mcpack changes"
	}
	return ""
}

func (b *backend) parse(listed []json.RawMessage) {
	b.parsed, b.tools, b.problems = listed, nil, nil
	seen := map[string]bool{}
	for _, def := range listed {
		t, err := catalog.Parse(def)
		switch {
		case err != nil:
			b.problem("a tool is left out: its " + strings.TrimPrefix(err.Error(), "tool "))
		case seen[t.Original]:
			b.problem("the tool " + t.Original + " is listed twice; the first counts")
		case b.offers(t.Original):
			seen[t.Original] = true
			if t.Fault != "" {
				b.problem("the tool " + t.Original + " takes any arguments, because " + t.Fault)
			}
			if t.Dropped != nil {
				b.problem("the tool " + t.Original + " is listed without its malformed " + strings.Join(t.Dropped, ", "))
			}
			b.tools = append(b.tools, b.adopt(t))
		}
	}
	b.shadowsReader.Store(b.verbatim && seen[discovery.ReadResultTool])
}

func (b *backend) problem(text string) {
	b.problems = append(b.problems, text)
	b.log.Warn(text)
}

func (b *backend) offers(name string) bool {
	return (b.def.IncludeTools == nil || slices.Contains(b.def.IncludeTools, name)) && !slices.Contains(b.def.ExcludeTools, name)
}

// adopt gives a tool its public name and its read-only mark. The patterns sit
// in the server's own entry, so they match with or without the prefix.
func (b *backend) adopt(t *catalog.Tool) *catalog.Tool {
	bare := *t
	t.Server, t.Name = b.Name, discovery.WrappedName(b.prefix+t.Original)
	if b.verbatim {
		t.Name = t.Original
	}
	marked := t.ReadOnly || b.readOnly.Has(t) || b.readOnly.Has(&bare)
	t.ReadOnly = marked && !b.readOnly.Denies(t) && !b.readOnly.Denies(&bare)
	return t
}

// mayHavePinned reports whether tools/list depends on this server's tools.
func (b *backend) mayHavePinned(pinned policy.Set) bool {
	if b.prefix == "" && slices.Equal(pinned.Allowed(), config.Default().Pinned) {
		return false // the default pin is for a built-in tool
	}
	return pinned.Reaches(b.prefix) != policy.Never
}

// identity is as much of the server as a role is judged against.
func (b *backend) identity() discovery.Server {
	return discovery.Server{Name: b.Name, Prefix: b.prefix}
}
