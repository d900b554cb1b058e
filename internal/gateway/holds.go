package gateway

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/gateway/trust"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/store"
)

// approvalPoll is how often a gateway that holds something looks for an approval
// by itself, in order to tell its clients. A request that would gain by one looks at once.
const approvalPoll = 3 * time.Second

// A watch keeps one server's verdict up to date. It lasts across reloads.
type watch struct {
	log *slog.Logger

	mu      sync.Mutex
	guard   *trust.Guard
	listing *upstream.Listing // the one that was judged
	policy  trust.Policy
	verdict trust.Verdict
}

// Keeper returns where the trusted definitions of a config's servers are kept.
func Keeper(cfg *config.Config, dirs config.Dirs, shared store.Records) trust.Keeper {
	if cfg.Store != "" {
		return shared
	}
	return trust.Files{Dir: dirs.Data}
}

// trustName tells apart the servers of wrap commands that were given no name.
func (g *Gateway) trustName(name string, def config.Server) trust.Name {
	if g.opts.Wrap && (g.opts.Client == "" || !g.opts.VerbatimNames) {
		return trust.Guessed(name, append([]string{def.URL, def.Command}, def.Args...))
	}
	return trust.Name{Client: g.opts.Client, Server: name}
}

func policyOf(cfg *config.Config) trust.Policy {
	rules := slices.Concat(append(slices.Collect(maps.Values(cfg.Roles)), cfg.Confirm)...)
	return trust.Policy{Mode: cfg.Changes, Destructive: slices.ContainsFunc(rules, func(rule string) bool { return strings.HasSuffix(rule, "@destructive") })}
}

// judge returns what of a server's listing may be offered.
func (w *watch) judge(server *upstream.Server, policy trust.Policy) trust.Verdict {
	w.mu.Lock()
	defer w.mu.Unlock()
	listing, last := server.Status().Listing, w.listing
	if listing == nil {
		return trust.Verdict{}
	}
	isNew := last == nil || listing.Live != last.Live || listing.Instructions != last.Instructions || !upstream.SameList(listing.Lists[rpc.ListTools], last.Lists[rpc.ListTools])
	if isNew || policy != w.policy {
		w.listing, w.policy = listing, policy
		w.review(listing.Live)
	}
	return w.verdict
}

// review has the guard judge the listing. The caller holds the lock.
func (w *watch) review(live bool) {
	v := w.guard.Review(context.Background(), trust.Offer{Instructions: w.listing.Instructions, Tools: w.listing.Lists[rpc.ListTools]}, w.policy, live)
	for _, c := range v.New {
		if subject := cmp.Or(c.Tool, "(instructions)"); c.State == trust.Held {
			w.log.Warn("a changed definition is held; see it with: mcpack changes", "tool", subject, "why", strings.Join(c.Reasons, "; "))
		} else {
			w.log.Info("a definition has changed", "tool", subject, "kind", c.Kind)
		}
	}
	if v.Unread != nil && w.verdict.Unread == nil {
		w.log.Error(v.Unread.Error())
	}
	if v.Unsaved != nil {
		w.log.Warn("the trusted definitions cannot be saved, so changes are noticed only while this process runs", "error", v.Unsaved)
	}
	if slices.EqualFunc(v.Tools, w.verdict.Tools, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }) {
		v.Tools = w.verdict.Tools // which need not be indexed again
	}
	w.verdict = v
}

// recheck judges again if the record has changed under a verdict that holds something.
func (w *watch) recheck(ctx context.Context) (changed, pending bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.verdict.Pending() && w.guard.Outdated(ctx) {
		w.review(w.listing.Live && w.verdict.Unread != nil) // a list that could not be recorded is still news
		changed = true
	}
	return changed, w.verdict.Pending()
}

// recheck puts approvals in force, and reports whether there were any.
func (g *Gateway) recheck(ctx context.Context) (changed bool) {
	for _, b := range g.setup.Load().backends {
		approved, pending := b.watch.recheck(ctx)
		changed = changed || approved
		if pending {
			g.watchForApprovals()
		}
	}
	if changed {
		g.changed()
	}
	return changed
}

func (g *Gateway) watchForApprovals() {
	if !g.watching.CompareAndSwap(false, true) {
		return
	}
	time.AfterFunc(approvalPoll, func() {
		select {
		case <-g.closing:
		default:
			g.watching.Store(false)
			g.recheck(context.Background())
		}
	})
}

// serverChanged judges a new listing at once, so that it is on record even if no request follows.
func (g *Gateway) serverChanged(name string) {
	if s := g.setup.Load(); s != nil && s.backend(name) != nil && s.backend(name).verdict().Pending() {
		g.watchForApprovals()
	}
	g.changed()
}
