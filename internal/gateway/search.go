package gateway

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
)

// A name that no tool has may be that of one which a server has gained since it was listed.
const (
	// seekWait is how long a search waits for servers to be listed again.
	seekWait = 3 * time.Second
	// seekers is how many servers one search has listed at a time.
	seekers = 4
	// maxGuesses is how many servers are started for names that do not say whose they are. Models make such names up.
	maxGuesses = 4
	// A made-up name must not keep servers busy, so each rests between two such lists:
	// longer if it has to be started for it.
	runningRest, stoppedRest = time.Second, 10 * time.Minute
)

// Search answers the local user's query.
func (g *Gateway) Search(ctx context.Context, q discovery.Query) *discovery.Reply {
	return g.setup.Load().search(ctx, q, g.View)
}

// search answers a query, once the servers that may have a tool that it names have been asked.
func (s *setup) search(ctx context.Context, q discovery.Query, view func() *discovery.View) *discovery.Reply {
	finished := s.seek(ctx, q, view)
	reply := view().Search(ctx, q)
	if !finished {
		reply.Notices = append(reply.Notices, "servers are being asked for new tools; if the name is right, search it again shortly")
	}
	return reply
}

// seek lists servers again until the query's names are all known. It reports false if that is still going on.
func (s *setup) seek(ctx context.Context, q discovery.Query, view func() *discovery.View) bool {
	suspects := s.suspects(q, view())
	if len(suspects) == 0 {
		return true
	}
	found, stop := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer stop()
		var group errgroup.Group
		group.SetLimit(seekers)
		for _, b := range suspects {
			group.Go(func() error {
				if found.Err() == nil && b.relist(context.WithoutCancel(ctx)) && len(view().Unknown(q)) == 0 {
					stop()
				}
				return nil
			})
		}
		_ = group.Wait() // none fails
	}()
	select {
	case <-found.Done():
		return true
	case <-time.After(seekWait):
	case <-ctx.Done():
	}
	return false
}

// suspects returns the servers that may have a name which the view lacks, the likeliest first.
func (s *setup) suspects(q discovery.Query, view *discovery.View) (suspects []*backend) {
	names := view.Unknown(q)
	if len(names) == 0 {
		return nil
	}
	narrowed, _ := view.ServerNamed(q.Server)
	var reachable []*backend
	for _, b := range s.backends {
		if (q.Server == "" || b.Name == narrowed.Name) && s.roles.Set(view.Role()).Reaches(b.prefix) != policy.Never {
			reachable = append(reachable, b)
		}
	}
	likeness := map[string]float64{}
	for _, h := range view.Tools.Search(strings.Join(names, " "), len(view.Tools.Tools)) {
		server := view.Tools.Tools[h.Doc].Server
		likeness[server] = max(likeness[server], h.Score)
	}
	slices.SortStableFunc(reachable, func(a, b *backend) int { return cmp.Compare(likeness[b.Name], likeness[a.Name]) })
	guesses := 0
	for _, name := range names {
		owns := func(b *backend) bool {
			return b.prefix == "" || strings.Contains("_"+catalog.Fold(name), "_"+catalog.Fold(b.Name)+"_")
		}
		anyones := !strings.Contains(name, "__") && !slices.ContainsFunc(reachable, owns)
		for _, b := range reachable {
			switch {
			case slices.Contains(suspects, b):
			case owns(b) || q.Server != "" || anyones && b.Status().State == upstream.Running:
				suspects = append(suspects, b)
			case anyones && guesses < maxGuesses:
				suspects, guesses = append(suspects, b), guesses+1
			}
		}
	}
	return suspects
}

// relisting has those who want a server listed again share one list.
type relisting struct {
	sync.Mutex
	last time.Time
}

// relist has the server list its tools again, unless it has just done so, and reports whether they are up to date.
func (b *backend) relist(ctx context.Context) bool {
	b.relisting.Lock()
	defer b.relisting.Unlock()
	status, rest := b.Status(), stoppedRest
	if status.State == upstream.Running {
		rest = runningRest
	}
	switch {
	case status.Listing == nil || status.State == upstream.Down || status.State == upstream.NeedsLogin:
		return false // it is listed when it comes up
	case !b.relisting.last.IsZero() && time.Since(b.relisting.last) < rest:
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, b.def.StartTimeout+seekWait)
	defer cancel()
	err := b.Load(ctx)
	b.relisting.last = time.Now()
	return err == nil
}
