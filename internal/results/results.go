// Package results keeps big tool results out of the model's context. It stores a
// result that is over its budget, sends a preview in its place, and answers the
// read_result tool, which searches, filters and pages what was stored.
//
// Results are raw CallToolResult JSON. Whatever is not shrunk survives exactly.
package results

import (
	"context"
	"encoding/json"
	"log/slog"

	"golang.org/x/sync/semaphore"

	"github.com/mcpack-dev/mcpack/internal/base/worker"
	"github.com/mcpack-dev/mcpack/internal/results/jq"
	"github.com/mcpack-dev/mcpack/internal/search/passage"
)

// MinBudget is the smallest budget that has room for a note and some data. A
// smaller one is raised to it.
const MinBudget = 80

// These bound the memory of all reads together, and the share that one caller can hold.
const (
	maxReads, maxOwnReads     = 4, 2
	maxFilters, maxOwnFilters = 2, 1
	// maxIndexedBytes is the text that is indexed at once, which takes about ten
	// times its size. A larger text is indexed alone.
	maxIndexedBytes = 12 << 20
)

// A Store keeps results for their owners, and expires them by age and total size.
type Store interface {
	PutResult(ctx context.Context, owner, id string, body []byte) error
	GetResult(ctx context.Context, owner, id string) (body []byte, found bool, err error)
}

// A Shrinker shrinks results and reads them back. It is safe for concurrent use.
type Shrinker struct {
	store Store
	log   *slog.Logger
	jq    *jq.Runner
	// Reads wait for their turn before they load anything. Filters have a queue of
	// their own, since one can take seconds.
	reads, filters *worker.Queue
	indexing       *semaphore.Weighted
	reader         reader
	model          passage.Embedder // may be nil
}

// New returns a Shrinker that keeps results in store. log may be nil.
func New(store Store, log *slog.Logger) *Shrinker {
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	return &Shrinker{
		store: store, log: log, jq: jq.NewRunner(),
		reads: worker.NewQueue(maxReads, maxOwnReads), filters: worker.NewQueue(maxFilters, maxOwnFilters),
		indexing: semaphore.NewWeighted(maxIndexedBytes),
	}
}

// WithModel returns a Shrinker on the same store whose searches are reordered by model, which may be nil.
func (s *Shrinker) WithModel(model passage.Embedder) *Shrinker {
	with := *s
	with.model = model
	return &with
}

// ServeJQ must be the first call in main, and in the TestMain of tests that use
// jq. Filters run in a child process of the same program; in such a child
// ServeJQ runs the filter and exits, and otherwise it returns at once.
func ServeJQ() { jq.Serve() }

// A Call is the tool call that gave a result.
type Call struct {
	// Owner is the only caller who may read the result.
	Owner string
	// Name is the tool's exposed name, which roles match.
	Name string
	// Tool is the upstream's own name for it. With Description and Arguments it
	// tells a file read from other calls.
	Tool        string
	Description string
	Arguments   json.RawMessage
	// Budget is the most tokens that a reply may hold. 0 turns shrinking off.
	Budget int
	// Script names the tool that runs scripts, if the caller has one. A preview's note points to it.
	Script string
}

// An Outcome is the result to send.
type Outcome struct {
	Result json.RawMessage
	// ID names the stored result. It is empty when a result is untouched, and
	// when a read fails.
	ID string
	// OriginalTokens is the size of what a preview replaces: the larger of the text
	// and the structured content, since a client shows one of them. It is 0 for a
	// read. SentTokens is the size of the preview or of the read's reply. Both are
	// 0 for an untouched result, which is not counted.
	OriginalTokens, SentTokens int
	// Text and Structured are the two, for a result that was replaced.
	Text, Structured string
}

// Shrink returns result itself if it is within the call's budget, or if it
// cannot be stored. Otherwise it stores the result and returns a preview.
func (s *Shrinker) Shrink(ctx context.Context, call Call, result json.RawMessage) Outcome {
	budget := max(call.Budget, MinBudget)
	// No token is shorter than a byte.
	if call.Budget <= 0 || len(result) <= budget {
		return Outcome{Result: result}
	}
	original, ok := parseResult(result)
	if !ok || !original.over(budget) {
		return Outcome{Result: result}
	}
	r, size, ok := s.keep(ctx, call, original)
	if !ok {
		return Outcome{Result: result}
	}
	return Outcome{
		Result: original.replace(r), ID: r.id, OriginalTokens: size, SentTokens: r.count(),
		Text: original.text + original.links, Structured: original.structured,
	}
}

// keep stores a result, and returns its preview and its size in tokens.
func (s *Shrinker) keep(ctx context.Context, call Call, original *result) (r reply, size int, ok bool) {
	p := newPlan(original, call, max(call.Budget, MinBudget))
	id := newID()
	if err := s.store.PutResult(ctx, call.Owner, id, p.record.encode()); err != nil {
		s.log.WarnContext(ctx, "cannot store a large result, so it is sent whole", "tool", call.Name, "error", err)
		return reply{}, 0, false
	}
	return p.preview(id, s.reader), p.record.size(), true
}
