package downstream

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/mcpack-dev/mcpack/internal/rpc"
)

const (
	// Past these, a client on stdio is not read from until some of its requests are answered.
	maxRunning = 1024
	maxHeld    = 2 * rpc.MaxMessage // bytes of running requests and of unwritten responses
	// After loadPatience with none answered, the next request is refused instead: the
	// running ones may be waiting for an answer or a cancellation that is behind it.
	loadPatience = 5 * time.Second
)

// A load is what one client has the process hold.
type load struct {
	running, held atomic.Int64
	eased         chan struct{}
	// stuck says that nothing has been answered since the reader last waited in vain.
	stuck atomic.Bool
}

func newLoad() *load { return &load{eased: make(chan struct{}, 1)} }

func (l *load) add(requests, size int) {
	l.running.Add(int64(requests))
	l.held.Add(int64(size))
}

func (l *load) remove(requests, size int) {
	l.add(-requests, -size)
	if requests == 0 {
		return
	}
	l.stuck.Store(false)
	select {
	case l.eased <- struct{}{}:
	default:
	}
}

func (l *load) full() bool { return l.running.Load() >= maxRunning || l.held.Load() >= maxHeld }

// await reports whether there is room for another request, after waiting for it if that may help.
func (l *load) await(ctx context.Context) bool {
	for l.full() {
		if l.stuck.Load() {
			return false
		}
		select {
		case <-l.eased:
		case <-time.After(loadPatience):
			l.stuck.Store(true)
		case <-ctx.Done():
			return false
		}
	}
	return true
}
