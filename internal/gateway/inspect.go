package gateway

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/gateway/trust"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/store/health"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// A ServerInfo is a server as an operator sees it, whatever the roles.
type ServerInfo struct {
	Name string
	upstream.Status
	// Known is its condition by its last start in any process. See [health.Judge].
	Known health.Condition
	Tools []*catalog.Tool
	// Tokens is what its definitions would cost in a list, as characters/4.
	Tokens int
	// Problems are faults in its definitions that were worked around.
	Problems []string
}

// Servers returns every server, by name. It starts none.
func (g *Gateway) Servers() []ServerInfo {
	s := g.setup.Load()
	s.catalog()
	s.mu.Lock()
	defer s.mu.Unlock()
	infos := make([]ServerInfo, len(s.backends))
	for i, b := range s.backends {
		chars := 0
		for _, t := range b.tools {
			chars += t.Chars() + len(",")
		}
		problems := slices.Clip(b.problems)
		if verdict := b.verdict(); verdict.Unread != nil {
			problems = append(problems, verdict.Unread.Error())
		} else if verdict.Held > 0 {
			problems = append(problems, fmt.Sprintf("changes to %d of its definitions are held; see them with: mcpack changes", verdict.Held))
		}
		infos[i] = ServerInfo{Name: b.Name, Status: b.Status(), Known: b.known(), Tools: b.tools, Tokens: chars / usage.CharsPerToken, Problems: problems}
	}
	return infos
}

// A Stamp changes when a process caches a server's tools, or records a change in them.
type Stamp [2]int64

// StampOf tells one who watches when a gateway that is opened anew would know more.
func StampOf(dirs config.Dirs) (stamp Stamp) {
	for i, dir := range []string{upstream.ListingsIn(dirs.Cache), trust.Files{Dir: dirs.Data}.Folder()} {
		if info, err := os.Stat(dir); err == nil {
			stamp[i] = info.ModTime().UnixNano()
		}
	}
	return stamp
}

// Tools returns every known tool, whatever the roles. It starts no server.
func (g *Gateway) Tools() *catalog.Snapshot { return g.setup.Load().catalog().Tools }

// View returns the local user's view. It starts no server.
func (g *Gateway) View() *discovery.View { return g.setup.Load().viewFor(downstream.Identity{}, nil) }

// Analytics sums up counters against the known tools.
func (g *Gateway) Analytics(counters usage.Counters) usage.Analytics {
	return g.setup.Load().engine.Analytics(counters, g.Tools())
}

// AnalyticsByRole is [Gateway.Analytics] for each role.
func (g *Gateway) AnalyticsByRole(counters usage.Counters) map[string]usage.Analytics {
	return g.setup.Load().engine.AnalyticsByRole(counters, g.Tools())
}

// Load waits until every server has listed its tools or failed to. With fresh,
// it also starts the servers whose tools are cached.
func (g *Gateway) Load(ctx context.Context, fresh bool) {
	var all sync.WaitGroup
	for _, b := range g.setup.Load().backends {
		if fresh || b.Status().Listing == nil {
			all.Go(func() { _ = b.Load(ctx) }) // a failure shows in its status
		}
	}
	all.Wait()
}

// AwaitSemantic waits until the local user's searches can rank by meaning, if they ever will.
func (g *Gateway) AwaitSemantic(ctx context.Context) {
	if index := g.setup.Load().semantic; index != nil {
		_ = index.Wait(ctx, g.View().Tools) // the index has logged why, and searches go by keyword
	}
}
