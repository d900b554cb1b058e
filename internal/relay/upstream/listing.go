package upstream

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

const (
	// firstWait is how long, from its start, a server without a cached listing is waited for.
	firstWait = 10 * time.Second
	// refreshWait is how long a search waits for tools that have just changed.
	refreshWait = 500 * time.Millisecond
	// refreshPause keeps a flood of list_changed from becoming a flood of lists.
	refreshPause = 50 * time.Millisecond
	// maxPages and maxListBytes stop a list that never ends.
	maxPages     = 10_000
	maxListBytes = 2 * rpc.MaxMessage

	// A cached listing is fetched again after maxCacheAge, but not within
	// refreshDelay of mcpack's own start, which has better things to do.
	maxCacheAge  = 24 * time.Hour
	refreshDelay = 2 * time.Second
)

// A listKind is one of the things that a server lists.
type listKind struct{ method, field, capability string }

func listKinds() []listKind {
	return []listKind{
		{rpc.ListTools, "tools", "tools"}, {rpc.ListPrompts, "prompts", "prompts"},
		{rpc.ListResources, "resources", "resources"}, {rpc.ListTemplates, "resourceTemplates", "resources"},
	}
}

func kindOf(method string) listKind {
	kinds := listKinds()
	return kinds[slices.IndexFunc(kinds, func(k listKind) bool { return k.method == method })]
}

// ListField returns the key under which a list method's result has its entries.
func ListField(method string) string { return kindOf(method).field }

// A Listing is what a server offers. It does not change, and a list that did
// not change stays the same slice in the next Listing.
type Listing struct {
	Instructions string
	Capabilities rawjson.Object
	// Lists holds the entries by list method, as the server wrote them.
	Lists map[string][]json.RawMessage
}

// A wait lets readers of the listing hold on briefly for work under way.
type wait struct {
	done   context.Context
	cancel context.CancelFunc
}

func newWait(limit time.Duration) *wait {
	w := &wait{}
	w.done, w.cancel = context.WithTimeout(context.Background(), limit)
	return w
}

func (w *wait) finish() {
	if w != nil {
		w.cancel()
	}
}

// Prepare starts the server in the background if its tools are not known, or if
// it needed a login that may have happened since.
func (s *Server) Prepare() {
	s.mu.Lock()
	defer s.mu.Unlock()
	unauthorized := s.failure != nil && s.failure.unauthorized
	if s.listing != nil && !unauthorized || s.conn != nil || s.starting != nil || time.Now().Before(s.retryAt) {
		return
	}
	if s.begin(); s.starting != nil && s.failure == nil {
		s.pending = newWait(firstWait)
	} else if s.starting != nil && unauthorized {
		s.pending = newWait(refreshWait)
	}
}

// Await waits a bounded time for tools that are being listed.
func (s *Server) Await(ctx context.Context) {
	s.mu.Lock()
	pending := s.pending
	s.mu.Unlock()
	if pending != nil {
		select {
		case <-pending.done.Done():
		case <-ctx.Done():
		}
	}
}

// listFirst lists a new connection's tools. The other lists follow in the
// background, so that a slow one does not hold up a call.
func (s *Server) listFirst(ctx context.Context, c *conn) error {
	if c.modern() {
		c.followChanges(ctx)
	}
	err := s.relist(ctx, c, rpc.ListTools)
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("its tools could not be listed: %w", err)
	}
	c.settle(ctx)
	return err
}

// Refresh fetches one list again if the server is running, and starts nothing.
// Resources in particular come and go without notice.
func (s *Server) Refresh(ctx context.Context, method string) {
	if c := s.running(); c != nil {
		if err := s.relist(ctx, c, method); err != nil && c.alive() {
			s.log.Warn("a list could not be refreshed, so the last one stays", "method", method, "error", s.masker.Mask(err.Error()))
		}
	}
}

func (s *Server) relist(ctx context.Context, c *conn, method string) error {
	entries, err := c.list(ctx, kindOf(method), s.opts.capabilities())
	if err != nil {
		return err
	}
	for i, entry := range entries {
		entries[i] = s.masker.MaskJSON(rawjson.Compact(entry))
	}
	instructions := rawjson.String(s.masker.MaskJSON(rawjson.Quote(c.hello.instructions)))

	s.cache.mu.Lock() // saves happen in the order of the changes
	defer s.cache.mu.Unlock()
	s.mu.Lock()
	old := s.listing
	next := &Listing{Instructions: instructions, Capabilities: c.hello.capabilities, Lists: map[string][]json.RawMessage{}}
	if old != nil {
		maps.Copy(next.Lists, old.Lists)
	}
	changed := old == nil || !slices.EqualFunc(entries, old.Lists[method], func(a, b json.RawMessage) bool { return bytes.Equal(a, b) })
	if changed {
		next.Lists[method] = entries
	}
	s.listing, s.dialect = next, c.hello.dialect
	if method == rpc.ListTools {
		s.renewAging()
	}
	s.mu.Unlock()

	if changed || method == rpc.ListTools {
		if err := s.cache.save(next, c.hello.dialect); err != nil {
			s.log.Warn("the catalogue could not be cached, so the server will be started to list it", "error", err)
		}
		s.changed()
	}
	return nil
}

// list fetches every page of a list. Servers do not always declare their tools,
// so those are asked for regardless.
func (c *conn) list(ctx context.Context, kind listKind, capabilities rawjson.Object) (entries []json.RawMessage, err error) {
	declared := c.hello.capabilities.Has(kind.capability)
	if !declared && kind.method != rpc.ListTools {
		return nil, nil
	}
	var params rawjson.Object
	seen, size := map[string]bool{}, 0
	for range maxPages {
		raw, err := c.do(ctx, &Request{Method: kind.method, Params: params, Capabilities: capabilities}, 0)
		if coded := (*rpc.Error)(nil); errors.As(err, &coded) && (!declared || coded.Code == rpc.CodeMethodNotFound) {
			return entries, nil
		} else if err != nil {
			return nil, err
		}
		page := rawjson.ObjectOf(raw)
		cursor := page.Text("nextCursor")
		if entries = append(entries, page.Array(kind.field)...); cursor == "" || seen[cursor] {
			return entries, nil
		}
		if size += len(raw); size > maxListBytes {
			break
		}
		seen[cursor], params = true, rawjson.Object{{Key: "cursor", Value: page.Get("nextCursor")}}
	}
	return nil, errors.New("its list does not end")
}

// event handles a notification about the server as a whole. It must not block.
func (s *Server) event(m *rpc.Message) {
	if m.Method == rpc.ResourceUpdated {
		s.subscriptions.deliver(m.Params)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch m.Method {
	case rpc.ToolsChanged:
		if s.pending == nil {
			s.pending = newWait(refreshWait)
		}
		s.markStale(rpc.ListTools)
	case rpc.PromptsChanged:
		s.markStale(rpc.ListPrompts)
	case rpc.ResourcesChanged:
		s.markStale(rpc.ListResources, rpc.ListTemplates)
	}
}

// markStale has lists fetched again, each by one goroutine however many changes come.
func (s *Server) markStale(methods ...string) {
	if s.stale == nil {
		s.stale = map[string]bool{}
	}
	for _, method := range methods {
		_, underWay := s.stale[method]
		if s.stale[method] = true; !underWay && s.ctx.Err() == nil {
			s.tasks.Go(func() { s.refreshStale(method) })
		}
	}
}

func (s *Server) refreshStale(method string) {
	for again := true; again; {
		s.mu.Lock()
		s.stale[method] = false
		starting, limit := s.starting, s.def.StartTimeout
		s.mu.Unlock()
		if starting != nil {
			<-starting
		}
		ctx, cancel := context.WithTimeout(s.ctx, limit)
		s.Refresh(ctx, method)
		cancel()

		s.mu.Lock()
		if again = s.stale[method] && s.ctx.Err() == nil; !again {
			if delete(s.stale, method); method == rpc.ListTools && s.starting == nil {
				s.pending.finish()
				s.pending = nil
			}
		}
		s.mu.Unlock()
		if again {
			sleep(s.ctx, refreshPause)
		}
	}
}

func (s *Server) renewAging() {
	if s.aging != nil {
		s.aging.Stop()
	}
	if s.ctx.Err() == nil {
		s.aging = time.AfterFunc(maxCacheAge, s.refreshOld)
	}
}

// refreshOld brings an old listing up to date, and leaves the server stopped if it was.
func (s *Server) refreshOld() {
	if s.opts.Background != nil {
		s.opts.Background.Lock()
		defer s.opts.Background.Unlock()
	}
	wasRunning := s.running() != nil
	if s.Start(s.ctx) != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.renewAging()
		return
	}
	s.RefreshAll(s.ctx, wasRunning)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.used {
		s.stopIfIdle()
	}
}

// RefreshAll fetches a running server's prompts and resources, and its tools too if asked.
func (s *Server) RefreshAll(ctx context.Context, tools bool) {
	ctx, cancel := context.WithTimeout(ctx, firstWait)
	defer cancel()
	var lists sync.WaitGroup
	for _, kind := range listKinds() {
		if tools || kind.method != rpc.ListTools {
			lists.Go(func() { s.Refresh(ctx, kind.method) })
		}
	}
	lists.Wait()
}
