// Package dense owns search by meaning: it embeds a catalogue in the background, and tells
// how like a query each tool is. It runs no model itself.
package dense

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
	"weak"

	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
)

// An Embedder turns text into vectors of one length. It must be safe for concurrent use.
type Embedder interface {
	EmbedQuery(ctx context.Context, text string) ([]float32, error)
	EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error)
}

// A wordEmbedder is cheap enough to be given every word of a catalogue, which lets ranking
// match word to word.
type wordEmbedder interface {
	// IsWord tells a word that the catalogue lacks from a typo.
	IsWord(word string) bool
	// EmbedWords is EmbedDocuments for a query's words, which must not be stored.
	EmbedWords(ctx context.Context, words []string) ([][]float32, error)
}

// State says how a search was ranked.
type State int

// Only Ready means that meaning took part.
const (
	Ready State = iota
	Building
	Failed
)

const (
	// batchSize is the number of texts in a call of the embedder. A smaller batch turns to a
	// newer catalogue sooner and loses less to a failure; a larger one makes fewer requests.
	batchSize = 64
	// queryTimeout lets a server load its model, and keeps a dead one from holding up a search.
	queryTimeout = 10 * time.Second
	// After a failure the embedder rests, twice as long each time, between these bounds.
	firstRest, longestRest = 5 * time.Second, 5 * time.Minute
)

// ErrClosed is returned by [Index.Wait] after [Index.Close].
var ErrClosed = errors.New("the semantic index is closed")

// An Index holds the vectors of all the snapshots that are in use. It forgets a snapshot
// when the garbage collector does.
type Index struct {
	embedder Embedder
	words    wordEmbedder // nil if embedder is not one
	log      *slog.Logger
	ctx      context.Context
	cancel   context.CancelFunc
	worker   sync.WaitGroup

	mu       sync.Mutex
	store    *store
	entries  map[snapshotKey]*entry
	queue    []*entry // waiting for vectors; the last is served first
	working  bool
	changed  chan struct{} // closed and replaced when a build ends
	failure  error         // the latest, until the embedder answers a query again
	failures int
	retryAt  time.Time
}

type snapshotKey = weak.Pointer[catalog.Snapshot]

// An entry is what the index knows of one snapshot.
type entry struct {
	key   snapshotKey
	once  sync.Once
	plan  *plan  // set once, outside the lock, since a large catalogue takes a while to read
	table *table // nil until every text of the plan has a vector
}

// New returns an empty index. It does not call e until it is given a snapshot.
func New(e Embedder, log *slog.Logger) *Index {
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	x := &Index{embedder: e, log: log, store: newStore(), entries: map[snapshotKey]*entry{}, changed: make(chan struct{})}
	x.words, _ = e.(wordEmbedder)
	x.ctx, x.cancel = context.WithCancel(context.Background())
	return x
}

// Compare returns how like a query the tools of snap are; other snapshots have no bearing on
// that. related are tools' words for what the query says. It never waits for indexing, and returns
// nil unless the state is Ready. It also does for a query that the embedder cannot read.
func (x *Index) Compare(ctx context.Context, snap *catalog.Snapshot, query string, related []string) (*Likeness, State) {
	if len(snap.Tools) == 0 {
		return nil, Ready
	}
	t, state := x.table(snap)
	if t == nil {
		return nil, state
	}
	q := x.parse(t, query)
	if !t.scale.understands(q) {
		return nil, Ready
	}
	text := strings.TrimPrefix(q.text, frame)
	if len(related) > 0 {
		q.text += " (" + strings.Join(related, ", ") + ")"
	}
	vectors, err := x.embedQuery(ctx, t, q)
	if ctx.Err() == nil { // a caller who gives up says nothing about the embedder
		x.report(err)
	}
	if err != nil {
		return nil, Failed
	}
	return &Likeness{Text: text, Words: q.words[:len(vectors)-1], table: t, cosines: t.cosines(vectors)}, Ready
}

func (x *Index) parse(t *table, text string) query {
	return parseQuery(text, func(word string) string {
		if x.words == nil || x.words.IsWord(word) {
			return word
		}
		return t.vocabulary.nearest(word)
	})
}

// Warm starts to embed snap, and returns at once.
func (x *Index) Warm(snap *catalog.Snapshot) {
	if len(snap.Tools) == 0 {
		return
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if e := x.entry(snap); e.table == nil && !x.resting() {
		x.enqueue(e)
	}
}

// Wait returns once snap is embedded, or with the reason why it cannot be.
func (x *Index) Wait(ctx context.Context, snap *catalog.Snapshot) error {
	for len(snap.Tools) > 0 {
		x.mu.Lock()
		changed, resting, failure := x.changed, x.resting(), x.failure
		x.mu.Unlock()
		if resting {
			return failure
		}
		if t, _ := x.table(snap); t != nil {
			break
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		case <-x.ctx.Done():
			return ErrClosed
		}
	}
	return nil
}

// Close stops the background work and waits for it. It does not close the embedder.
func (x *Index) Close() {
	x.mu.Lock()
	x.cancel()
	x.mu.Unlock()
	x.worker.Wait()
}

// table returns snap's table, or else sees to it that one is on its way. A snapshot whose
// texts are all known, such as a role's share of the catalogue, gets one at once.
func (x *Index) table(snap *catalog.Snapshot) (*table, State) {
	x.mu.Lock()
	e := x.entry(snap)
	x.mu.Unlock()
	x.prepare(e, snap)

	x.mu.Lock()
	defer x.mu.Unlock()
	if x.resting() || x.ctx.Err() != nil {
		return nil, Failed
	}
	if e.table == nil {
		e.table = x.store.table(e.plan)
	}
	if e.table != nil {
		return e.table, Ready
	}
	x.enqueue(e)
	if x.failure != nil {
		return nil, Failed
	}
	return nil, Building
}

func (x *Index) prepare(e *entry, snap *catalog.Snapshot) {
	e.once.Do(func() {
		p := newPlan(snap, x.words != nil)
		x.mu.Lock()
		defer x.mu.Unlock()
		e.plan = p
	})
}

// entry, enqueue and resting need x.mu held.

func (x *Index) entry(snap *catalog.Snapshot) *entry {
	key := weak.Make(snap)
	e := x.entries[key]
	if e == nil {
		e = &entry{key: key}
		x.entries[key] = e
		// The cleanup must not keep the index alive for as long as the snapshot lives.
		index := weak.Make(x)
		runtime.AddCleanup(snap, func(key snapshotKey) {
			if x := index.Value(); x != nil {
				x.mu.Lock()
				defer x.mu.Unlock()
				delete(x.entries, key)
			}
		}, key)
	}
	return e
}

func (x *Index) enqueue(e *entry) {
	x.dequeue(e)
	x.queue = append(x.queue, e)
	if !x.working && x.ctx.Err() == nil {
		x.working = true
		x.worker.Go(x.work)
	}
}

func (x *Index) dequeue(e *entry) {
	x.queue = slices.DeleteFunc(x.queue, func(queued *entry) bool { return queued == e })
}

func (x *Index) resting() bool { return x.failure != nil && time.Now().Before(x.retryAt) }

// report records how a call of the embedder went. Only the first of a run of failures is logged.
func (x *Index) report(err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if err == nil {
		x.failure, x.failures = nil, 0
		return
	}
	if x.resting() || x.ctx.Err() != nil {
		return
	}
	if x.failure == nil {
		x.log.Warn("semantic search is unavailable, so tools are ranked by keyword", "error", err)
	}
	if errors.Is(err, errLength) { // another model answers now, so the old vectors mean nothing
		x.replaceStore(newStore())
	}
	x.failure, x.queue = err, nil
	x.retryAt = time.Now().Add(min(firstRest<<min(x.failures, 16), longestRest))
	x.failures++
	x.signal()
}

func (x *Index) signal() {
	close(x.changed)
	x.changed = make(chan struct{})
}

// Multilingual reports whether the embedder has been found to read other languages than English.
func (x *Index) Multilingual() bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.store.scale != nil && x.store.scale.multilingual
}
