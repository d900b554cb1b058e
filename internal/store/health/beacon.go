package health

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const (
	// gatherDelay makes one report of a burst of changes, and keeps the first out of the way of a gateway's start.
	gatherDelay = 150 * time.Millisecond
	// retryDelay is the pause after a report that could not be written.
	retryDelay = 30 * time.Second
)

// A Beacon publishes one gateway's report whenever that changes. It does nothing
// before the first change, nor between two. A nil Beacon publishes nothing.
type Beacon struct {
	folder  Folder
	board   Board
	collect func() Report
	log     *slog.Logger

	mu     sync.Mutex
	timer  *time.Timer
	closed bool

	publishing sync.Mutex // it guards the rest
	id         string
	lock       *flock.Flock
	last       Report
	written    []byte
	warned     bool
	reports    chan []byte
	withdraw   func()
}

// NewBeacon returns a beacon for the reports that collect makes. board may be nil.
func NewBeacon(folder Folder, board Board, log *slog.Logger, collect func() Report) *Beacon {
	return &Beacon{folder: folder, board: board, collect: collect, log: log}
}

// Changed says that the report may be another now. It does not block, and may be called under any lock.
func (b *Beacon) Changed() {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.timer == nil && !b.closed {
		b.timer = time.AfterFunc(gatherDelay, b.publish)
	}
}

func (b *Beacon) publish() {
	b.publishing.Lock()
	defer b.publishing.Unlock()
	b.mu.Lock()
	closed := b.closed
	b.timer = nil
	b.mu.Unlock()
	if closed {
		return
	}
	report := b.next()
	if bytes.Equal(report, b.written) {
		return
	}
	b.announce(report)
	var err error
	if b.lock == nil {
		b.lock, err = b.folder.claim(b.id)
	}
	if err == nil {
		err = b.folder.write(b.id, report)
	}
	if b.written = report; err != nil {
		b.written = nil
		time.AfterFunc(retryDelay, b.Changed)
		if !b.warned {
			b.log.Warn("the servers' health cannot be recorded for now", "error", err)
		}
	}
	b.warned = err != nil
}

// next collects a report, in which a state that goes on keeps its time.
func (b *Beacon) next() []byte {
	if b.id == "" {
		b.id = rand.Text()
	}
	r := b.collect()
	r.Version, r.ID, r.PID = reportVersion, b.id, os.Getpid()
	r.Host, _ = os.Hostname() // it is only a label
	before := map[string]Condition{}
	for _, s := range b.last.Servers {
		before[s.Name] = s.Condition
	}
	for i, s := range r.Servers {
		if old := before[s.Name]; s.Since.IsZero() && old.State == s.State {
			r.Servers[i].Since = old.Since
		} else if s.Since.IsZero() {
			r.Servers[i].Since = time.Now().UTC()
		}
	}
	b.last = r
	encoded, _ := json.Marshal(r) // numbers, times and text cannot fail
	return encoded
}

func (b *Beacon) announce(report []byte) {
	if b.board == nil {
		return
	}
	if b.reports == nil {
		ctx, cancel := context.WithCancel(context.Background())
		var announcing sync.WaitGroup
		b.reports, b.withdraw = make(chan []byte, 1), func() { cancel(); announcing.Wait() }
		announcing.Go(func() { b.board.Announce(ctx, b.id, b.reports) })
	}
	select {
	case <-b.reports: // only the latest counts
	default:
	}
	b.reports <- report
}

// Close withdraws the report.
func (b *Beacon) Close() {
	if b == nil {
		return
	}
	b.mu.Lock()
	b.closed = true
	b.mu.Unlock()
	b.publishing.Lock()
	defer b.publishing.Unlock()
	if b.lock != nil {
		b.lock.Close()
		b.folder.remove(b.id)
	}
	if b.withdraw != nil {
		b.withdraw()
	}
}
