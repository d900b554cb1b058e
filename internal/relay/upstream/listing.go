package upstream

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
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

	// A cached listing is fetched again after maxCacheAge, but not within
	// refreshDelay of mcpack's own start, which has better things to do.
	maxCacheAge  = 24 * time.Hour
	refreshDelay = 2 * time.Second
)

// A Listing is what a server offers. It does not change, and a list that did
// not change stays the same slice in the next Listing.
type Listing struct {
	Instructions string
	Capabilities rawjson.Object
	// Lists holds the entries by list method, as the server wrote them.
	Lists map[string][]json.RawMessage
	// Live says that the tools came from the server in this run, and not from the cache.
	Live bool

	dialect dialect
	// profile is the client capabilities that the tools were listed for.
	profile string
	// terms holds, by list method, how long those lists stay fresh whose server says so.
	terms map[string]term
}

// A term is a list's ttlMs, and when that runs out.
type term struct {
	ttl time.Duration
	end time.Time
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

// lists keeps a server's listing up to date, and cached.
type lists struct {
	*target
	cache cache
	// onOld is called when the tools have not been listed for a day.
	onOld  func()
	saving sync.Mutex // so that saves happen in the order of the changes

	mu      sync.Mutex
	listing *Listing
	dialect dialect
	tried   string // the profile that the cache was last searched for
	aging   *time.Timer
	pending *wait // for the first listing, or a refresh of the tools
}

func (l *lists) load() {
	listing, age := l.cache.latest()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.adopt(listing, age)
}

// adopt takes a cached listing, if there is one. The caller holds the lock.
func (l *lists) adopt(listing *Listing, age time.Duration) {
	if listing != nil {
		l.listing, l.dialect = listing, listing.dialect
		l.ageIn(max(maxCacheAge-age, refreshDelay))
	}
}

func (l *lists) current() *Listing {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.listing
}

// suit reports whether the listing will do for this client, after looking in
// the cache for one that does. Servers list tools by what a client can do.
func (l *lists) suit() bool {
	listing := l.current()
	if listing == nil || listing.Live || l.opts.AnyListing {
		return listing != nil
	}
	profile := profileOf(l.opts.capabilities())
	l.mu.Lock()
	if l.listing != listing || listing.profile == profile || l.tried == profile {
		defer l.mu.Unlock()
		return l.listing.profile == profile
	}
	l.tried = profile
	own, age := l.cache.variant(profile)
	l.adopt(own, age)
	l.mu.Unlock()
	l.changed()
	return own != nil
}

// spoken returns what the server is known to speak.
func (l *lists) spoken() dialect {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.dialect
}

func (l *lists) setSpoken(d dialect) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.dialect = d
}

// expect has readers wait up to limit for tools that are on their way.
func (l *lists) expect(limit time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pending == nil {
		l.pending = newWait(limit)
	}
}

func (l *lists) takePending() *wait {
	l.mu.Lock()
	defer l.mu.Unlock()
	pending := l.pending
	l.pending = nil
	return pending
}

// first lists a new connection's tools. The other lists follow in the
// background, so that a slow one does not hold up a call.
func (l *lists) first(ctx context.Context, c *conn) error {
	if c.modern() {
		c.followChanges(ctx)
	}
	err := l.fetch(ctx, c, rpc.ListTools)
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("its tools could not be listed: %w", err)
	}
	c.settle(ctx)
	return err
}

func (l *lists) refresh(ctx context.Context, c *conn, method string) {
	if err := l.fetch(ctx, c, method); err != nil && c.alive() {
		l.log.Warn("a list could not be refreshed, so the last one stays", "method", method, "error", l.masker.Mask(err.Error()))
	}
}

func (l *lists) fetch(ctx context.Context, c *conn, method string) error {
	capabilities := l.opts.capabilities()
	entries, ttl, err := c.list(ctx, kindOf(method), capabilities)
	if err != nil {
		return err
	}
	for i, entry := range entries {
		entries[i] = l.masker.MaskJSON(rawjson.Compact(entry))
	}

	l.saving.Lock()
	defer l.saving.Unlock()
	l.mu.Lock()
	old := cmp.Or(l.listing, &Listing{})
	next := old.with(method, entries, ttl)
	next.Instructions = rawjson.String(l.masker.MaskJSON(rawjson.Quote(c.hello.instructions)))
	next.Capabilities, next.dialect = c.hello.capabilities, c.hello.dialect
	if method == rpc.ListTools {
		next.Live, next.profile = true, profileOf(capabilities)
		l.ageIn(maxCacheAge)
	}
	l.listing, l.dialect = next, next.dialect
	l.mu.Unlock()

	// A list that is stale at once is fetched for each search, which is too often to save it.
	if !SameList(next.Lists[method], old.Lists[method]) || method == rpc.ListTools && (ttl != 0 || !c.isAdopted()) {
		if err := l.cache.save(next); err != nil {
			l.log.Warn("the catalogue could not be cached, so the server will be started to list it", "error", err)
		}
		l.changed()
	}
	return nil
}

// with returns a copy that has one list renewed.
func (l *Listing) with(method string, entries []json.RawMessage, ttl time.Duration) *Listing {
	next := *l
	next.Lists, next.terms = map[string][]json.RawMessage{}, map[string]term{}
	maps.Copy(next.Lists, l.Lists)
	maps.Copy(next.terms, l.terms)
	if !slices.EqualFunc(entries, l.Lists[method], func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }) {
		next.Lists[method] = entries
	}
	delete(next.terms, method)
	if ttl != noTTL {
		next.terms[method] = term{ttl, time.Now().Add(ttl)}
	}
	return &next
}

// SameList reports whether two lists of one server's listings are the very same.
func SameList(a, b []json.RawMessage) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0])
}

// ageIn sets when the listing counts as old. The caller holds the lock.
func (l *lists) ageIn(d time.Duration) {
	if l.aging != nil {
		l.aging.Stop()
	}
	if l.ctx.Err() == nil {
		l.aging = time.AfterFunc(d, l.onOld)
	}
}

func (l *lists) postpone() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ageIn(maxCacheAge)
}

// stopAging is for a server that is closed, for which no timer is set.
func (l *lists) stopAging() { l.postpone() }
