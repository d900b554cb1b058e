package upstream

import (
	"context"
	"slices"
	"sync"

	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// maxQueued is where an outbox starts to shed what nobody waits for. Only a
// server that has stopped reading lets it get that long.
const maxQueued = 1024

type outgoing struct {
	message *rpc.Message
	call    *call
}

// An outbox sends messages in order from one goroutine, so that a server that
// does not read blocks no caller beyond its timeout.
type outbox struct {
	wake  chan struct{}
	mu    sync.Mutex
	queue []outgoing
}

func newOutbox() *outbox { return &outbox{wake: make(chan struct{}, 1)} }

func (o *outbox) add(m *rpc.Message, c *call) {
	o.mu.Lock()
	if n := len(o.queue); n > 0 && n%maxQueued == 0 {
		o.queue = slices.DeleteFunc(o.queue, func(out outgoing) bool { return out.call == nil || out.call.ctx.Err() != nil })
	}
	o.queue = append(o.queue, outgoing{m, c})
	o.mu.Unlock()
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

// run writes until ctx ends. It skips calls that were given up while they waited.
func (o *outbox) run(ctx context.Context, write func(*rpc.Message, *call)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-o.wake:
		}
		o.mu.Lock()
		batch := o.queue
		o.queue = nil
		o.mu.Unlock()
		for _, out := range batch {
			if ctx.Err() == nil && (out.call == nil || out.call.sent.CompareAndSwap(false, true)) {
				write(out.message, out.call)
			}
		}
	}
}
