package upstream

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// Prepare starts the server in the background if its tools are not known for
// this client, or if it needed a login that may have happened since.
func (s *Server) Prepare() {
	if !s.lists.suit() || s.shared.first.status().State == NeedsLogin {
		s.shared.first.prepare()
	}
}

// Freshen is Prepare for one who is about to read the tools: it also has them
// listed again if their ttlMs has run out. A ttlMs of 0, which is many servers'
// default, starts no server, and leaves it to one that announces its changes.
func (s *Server) Freshen() {
	s.Prepare()
	listing := s.lists.current()
	if listing == nil {
		return
	}
	term, limited := listing.terms[rpc.ListTools]
	if !limited || time.Now().Before(term.end) {
		return
	}
	switch c := s.shared.connection(); {
	case c == nil && term.ttl > 0:
		s.shared.first.prepare()
	case c != nil && (term.ttl > 0 || !listing.Capabilities.Object("tools").Bool("listChanged")):
		s.lists.expect(refreshWait)
		s.lists.markStale(c, rpc.ListTools)
	}
}

// Await waits a bounded time for tools that are being listed.
func (s *Server) Await(ctx context.Context) {
	s.lists.mu.Lock()
	pending := s.lists.pending
	s.lists.mu.Unlock()
	if pending != nil {
		select {
		case <-pending.done.Done():
		case <-ctx.Done():
		}
	}
}

// Refresh fetches one list again if the server is running, unless its ttlMs says
// that there is no need. Resources in particular come and go without notice. It
// starts the server only for a list that has outlived its ttlMs.
func (s *Server) Refresh(ctx context.Context, method string) {
	term := cmp.Or(s.lists.current(), &Listing{}).terms[method]
	if time.Now().Before(term.end) || term.ttl > 0 && s.shared.first.start(ctx) != nil {
		return
	}
	if c := s.shared.connection(); c != nil {
		s.lists.refresh(ctx, c, method)
	}
}

// Load starts the server, and returns when it has given all its lists.
func (s *Server) Load(ctx context.Context) error {
	sup := s.shared.first
	wasRunning := sup.running() != nil
	sup.hold()
	defer sup.release()
	c, err := sup.connection(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, firstWait)
	defer cancel()
	var all sync.WaitGroup
	for _, kind := range listKinds() {
		if wasRunning || kind.method != rpc.ListTools {
			all.Go(func() { s.lists.refresh(ctx, c, kind.method) })
		}
	}
	all.Wait()
	return nil
}

// refreshOld brings an old listing up to date, and leaves the server stopped if it was.
func (s *Server) refreshOld() {
	if s.opts.Background != nil {
		s.opts.Background.Lock()
		defer s.opts.Background.Unlock()
	}
	if s.Load(s.ctx) != nil {
		s.lists.postpone()
	}
	s.shared.first.stopIfUnused()
}

// markStale has a connection's lists fetched again, each by one goroutine however many changes come.
func (l *lists) markStale(c *conn, methods ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, method := range methods {
		_, underWay := c.stale[method]
		c.stale[method] = true
		if !underWay {
			l.background(func() { l.refreshStale(c, method) })
		}
	}
}

func (l *lists) refreshStale(c *conn, method string) {
	select {
	case <-c.adopted:
	case <-c.ctx.Done():
		return
	}
	for l.takeStale(c, method) {
		ctx, cancel := context.WithTimeout(l.ctx, l.settings.Load().StartTimeout)
		l.refresh(ctx, c, method)
		cancel()
		l.mu.Lock()
		again := c.stale[method]
		l.mu.Unlock()
		if again {
			sleep(l.ctx, refreshPause)
		}
	}
}

// takeStale reports whether a list is to be fetched once more. If not, those who wait for it go on.
func (l *lists) takeStale(c *conn, method string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if c.stale[method] && c.alive() && l.ctx.Err() == nil {
		c.stale[method] = false
		return true
	}
	delete(c.stale, method)
	if method == rpc.ListTools {
		l.pending.finish()
		l.pending = nil
	}
	return false
}
