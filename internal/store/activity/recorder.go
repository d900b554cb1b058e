package activity

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// flushDelay trades how soon a call can be seen against writes to the store. While
	// calls keep coming it is longer, since a write costs as much as dozens of them.
	flushDelay, busyDelay = 400 * time.Millisecond, 900 * time.Millisecond
	// retryDelay is the pause after a write that failed.
	retryDelay = 2 * time.Second
	// flushTimeout bounds a write. The last one has less, since clients kill a server that is slow to end.
	flushTimeout, lastTimeout = 3 * time.Second, time.Second
	// batchSize trades the cost of a row against how much is decoded to show a few calls.
	batchSize = 250
	// maxWaiting bounds memory while the store is away. The oldest calls make room.
	maxWaiting = 5 * Kept
)

// A Recorder writes calls to a store in the background, so recording never
// slows or fails one. A nil Recorder records nothing.
type Recorder struct {
	store  Store
	report func(trouble string)
	life   context.Context // ends at Close
	end    context.CancelFunc

	flushing sync.Mutex // one write at a time; it guards the next four
	spare    []Call     // the last flush's room, while calls keep coming
	waiting  []Batch
	dropped  int
	trouble  string

	mu    sync.Mutex
	calls []Call
	timer *time.Timer
}

// NewRecorder returns a recorder that calls report with why calls cannot be
// written whenever that changes, and with "" once they can again.
func NewRecorder(store Store, report func(trouble string)) *Recorder {
	life, end := context.WithCancel(context.Background())
	return &Recorder{store: store, report: report, life: life, end: end}
}

// Add records a call. It does not block.
func (r *Recorder) Add(c Call) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls = append(r.calls, c)
	r.schedule(flushDelay)
}

func (r *Recorder) schedule(delay time.Duration) {
	if r.timer == nil && r.life.Err() == nil {
		r.timer = time.AfterFunc(delay, r.Flush)
	}
}

// Flush writes now. What cannot be written is kept for the next try.
func (r *Recorder) Flush() {
	if r == nil {
		return
	}
	ctx, cancel := context.WithTimeout(r.life, flushTimeout)
	defer cancel()
	r.flush(ctx)
}

func (r *Recorder) flush(ctx context.Context) {
	r.flushing.Lock()
	defer r.flushing.Unlock()
	r.mu.Lock()
	calls := r.calls
	r.calls, r.spare = r.spare, calls[:0]
	r.mu.Unlock()
	r.seal(calls)
	r.write(ctx)

	// The timer stands until now, so that a slow store does not get flushes queueing up.
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.timer != nil {
		r.timer.Stop()
	}
	switch r.timer = nil; {
	case len(r.waiting) > 0:
		r.schedule(retryDelay)
	case len(r.calls) > 0 || len(calls) >= batchSize:
		r.schedule(busyDelay)
	default:
		r.calls, r.spare = nil, nil
	}
}

// seal puts calls into batches. A batch never changes, so that a store can tell one that it has seen.
func (r *Recorder) seal(calls []Call) {
	byOwner := map[string][]Call{}
	if len(calls) > 0 && !slices.ContainsFunc(calls, func(c Call) bool { return c.Owner != calls[0].Owner }) {
		byOwner[calls[0].Owner], calls = calls, nil // as it nearly always is, with no copy
	}
	for _, c := range calls {
		byOwner[c.Owner] = append(byOwner[c.Owner], c)
	}
	for _, owner := range slices.Sorted(maps.Keys(byOwner)) {
		for some := range slices.Chunk(byOwner[owner], batchSize) {
			r.waiting = append(r.waiting, NewBatch(some...))
		}
	}
}

func (r *Recorder) write(ctx context.Context) {
	if len(r.waiting) == 0 {
		return
	}
	trouble := ""
	if err := r.store.AddCalls(ctx, r.waiting); err == nil {
		r.waiting, r.dropped = nil, 0
	} else if r.makeRoom(); r.dropped > 0 {
		trouble = fmt.Sprintf("calls cannot be recorded, and only the newest %d wait in memory: %v", maxWaiting, err)
	} else {
		trouble = fmt.Sprintf("calls cannot be recorded for now, and wait in memory: %v", err)
	}
	if trouble != r.trouble && r.life.Err() == nil {
		r.trouble = trouble
		r.report(trouble)
	}
}

func (r *Recorder) makeRoom() {
	count := 0
	for _, b := range r.waiting {
		count += b.Count
	}
	for count > maxWaiting {
		count -= r.waiting[0].Count
		r.dropped += r.waiting[0].Count
		r.waiting = r.waiting[1:]
	}
}

// Close writes what is pending, and returns what could not be.
func (r *Recorder) Close() (unwritten []Batch) {
	if r == nil {
		return nil
	}
	r.end()
	ctx, cancel := context.WithTimeout(context.Background(), lastTimeout)
	defer cancel()
	r.flush(ctx)
	r.flushing.Lock()
	defer r.flushing.Unlock()
	unwritten, r.waiting = r.waiting, nil
	return unwritten
}
