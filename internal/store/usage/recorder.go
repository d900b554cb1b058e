package usage

import (
	"context"
	"log/slog"
	"math"
	"slices"
	"strconv"
	"sync"
	"time"
)

const (
	// flushDelay trades the counts that a crash can lose against writes to the store.
	flushDelay = 2 * time.Second
	// flushTimeout bounds a write, and so how long a stuck store can delay exit.
	flushTimeout = 3 * time.Second
	// maxPending bounds memory while there is no store, or it is away.
	maxPending = 50_000
	// maxPendingQueries bounds the distinct missed queries among them.
	maxPendingQueries = 1_000
)

// latencyBounds are the upper bounds of the latency histogram, in milliseconds.
var latencyBounds = []int64{1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 30_000, 60_000, 300_000, math.MaxInt32}

// A Sink keeps counters beyond the life of the process.
type Sink interface {
	// AddUsage adds all of c to the stored counters, or none of it.
	AddUsage(ctx context.Context, c Counters) error
}

// A Recorder counts in memory and writes to its sink in the background, so
// recording never slows or fails a call. A nil Recorder records nothing.
type Recorder struct {
	sink Sink
	log  *slog.Logger

	flushing sync.Mutex // one write at a time, so that Flush returns only when all is written
	warned   bool

	mu      sync.Mutex
	pending Counters
	queries int
	timer   *time.Timer
	closed  bool
}

// NewRecorder returns a recorder. With a nil sink, counts stay in memory.
func NewRecorder(sink Sink, log *slog.Logger) *Recorder {
	return &Recorder{sink: sink, log: log, pending: Counters{}}
}

// For returns the means to count for one caller.
func (r *Recorder) For(owner, role string) Tally { return Tally{r, owner, role} }

// A Tally counts for one caller.
type Tally struct {
	recorder    *Recorder
	owner, role string
}

// Add adds n to today's counter.
func (t Tally) Add(m Metric, name string, n int) { t.add(count{m, name, n}) }

type count struct {
	metric Metric
	name   string
	n      int
}

func (t Tally) add(counts ...count) {
	r := t.recorder
	if r == nil {
		return
	}
	key := Key{Owner: t.owner, Role: t.role}
	if r.sink != nil { // in memory alone, days would pile up without end
		key.Day = DayOf(time.Now())
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range counts {
		key.Metric, key.Name = c.metric, c.name
		full := len(r.pending) >= maxPending || c.metric == MissedQuery && r.queries >= maxPendingQueries
		if c.n == 0 || full && r.pending[key] == 0 {
			continue
		}
		if c.metric == MissedQuery && r.pending[key] == 0 {
			r.queries++
		}
		r.pending[key] += int64(c.n)
	}
	r.schedule()
}

// Call counts one finished call of a tool.
func (t Tally) Call(tool string, took time.Duration, failed bool) {
	bucket, _ := slices.BinarySearch(latencyBounds[:len(latencyBounds)-1], (took + time.Millisecond - 1).Milliseconds())
	failures := 0
	if failed {
		failures = 1
	}
	t.add(count{Calls, tool, 1}, count{Errors, tool, failures}, count{CallMicros, tool, int(took.Microseconds())},
		count{Latency, strconv.FormatInt(latencyBounds[bucket], 10), 1})
}

func (r *Recorder) schedule() {
	if r.sink != nil && r.timer == nil && !r.closed {
		r.timer = time.AfterFunc(flushDelay, r.Flush)
	}
}

// Pending returns a copy of what the sink does not have yet.
func (r *Recorder) Pending() Counters {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.pending.Where(func(Key) bool { return true })
}

// Flush writes to the sink now. What cannot be written is kept for the next try.
func (r *Recorder) Flush() {
	if r == nil || r.sink == nil {
		return
	}
	r.flushing.Lock()
	defer r.flushing.Unlock()
	r.mu.Lock()
	batch, queries := r.pending, r.queries
	r.pending, r.queries = Counters{}, 0
	r.mu.Unlock()
	err := r.write(batch)

	// The timer stands until now, so that a slow store does not get flushes queueing up.
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.timer != nil {
		r.timer.Stop()
	}
	if r.timer = nil; err != nil {
		r.pending.Add(batch)
		r.queries += queries
	}
	if len(r.pending) > 0 {
		r.schedule()
	}
}

func (r *Recorder) write(batch Counters) error {
	if len(batch) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	err := r.sink.AddUsage(ctx, batch)
	if err != nil && !r.warned {
		r.log.Warn("usage cannot be recorded for now", "error", err)
	}
	r.warned = err != nil
	return err
}

// Close writes what is pending and stops the background work.
func (r *Recorder) Close() {
	if r == nil {
		return
	}
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.Flush()
}
