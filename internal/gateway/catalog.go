package gateway

import (
	"sync"
	"sync/atomic"

	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
)

// catalog returns what is on offer now. The tools are indexed again only if some changed.
func (s *setup) catalog() *discovery.Catalog {
	s.mu.Lock()
	defer s.mu.Unlock()
	changes := s.changes.Load()
	if s.current != nil && s.asOf == changes {
		return s.current
	}
	next := &discovery.Catalog{}
	next.Servers = make([]discovery.Server, len(s.backends))
	var parsing sync.WaitGroup
	var changed atomic.Bool
	for i, b := range s.backends {
		parsing.Go(func() {
			status, verdict := b.Status(), b.verdict()
			next.Servers[i] = discovery.Server{Name: b.Name, Prefix: b.prefix, Instructions: verdict.Instructions, Known: status.Listing != nil, Trouble: b.trouble(status, verdict)}
			if !upstream.SameList(verdict.Tools, b.parsed) {
				changed.Store(true)
				b.parse(verdict.Tools)
			}
		})
	}
	parsing.Wait()
	if s.current == nil || changed.Load() {
		var tools []*catalog.Tool
		for _, b := range s.backends {
			tools = append(tools, b.tools...)
		}
		theirs := tools
		for _, own := range s.builtins {
			if own.tool != nil {
				tools = append(tools, s.yielding(own.tool, theirs))
			}
		}
		next.Tools = catalog.New(tools)
	} else {
		next.Tools = s.current.Tools
	}
	s.current, s.asOf = next, changes
	return next
}
