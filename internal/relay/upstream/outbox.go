package upstream

import (
	"context"
	"slices"
	"sync"
)

// maxQueued is where an outbox starts to shed what nobody waits for. Only a
// server that has stopped reading lets it get that long.
const maxQueued = 1024

type outgoing struct {
	line []byte
	call *call
	// begun marks the rest of a line, which must follow whatever has become of its call.
	begun bool
}

// claim marks the message as sent, unless its call was given up first.
func (o outgoing) claim() bool { return o.call == nil || o.call.sent.CompareAndSwap(false, true) }

// An outbox sends messages in order from one goroutine, so that a server that
// does not read blocks no caller beyond its timeout.
type outbox struct {
	wake    chan struct{}
	mu      sync.Mutex
	queue   []outgoing
	writing bool
}

func newOutbox() *outbox { return &outbox{wake: make(chan struct{}, 1)} }

// add queues a line. If nothing is ahead of it and try is not nil, try gets to
// send it at once, without waiting, and returns what it could not.
func (o *outbox) add(line []byte, c *call, try func([]byte, *call) (rest []byte)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	out := outgoing{line: line, call: c}
	if try != nil && !o.writing && len(o.queue) == 0 && out.claim() {
		rest := try(line, c)
		if len(rest) == 0 {
			return
		}
		if len(rest) < len(line) {
			out = outgoing{line: rest, begun: true}
		} else if c != nil {
			c.sent.Store(false)
		}
	}
	if n := len(o.queue); n > 0 && n%maxQueued == 0 {
		o.queue = slices.DeleteFunc(o.queue, func(out outgoing) bool { return !out.begun && (out.call == nil || out.call.ctx.Err() != nil) })
	}
	o.queue = append(o.queue, out)
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

// run writes until ctx ends. It skips calls that were given up while they waited.
func (o *outbox) run(ctx context.Context, write func([]byte, *call)) {
	for ctx.Err() == nil {
		o.mu.Lock()
		batch := o.queue
		o.queue, o.writing = nil, len(batch) > 0
		o.mu.Unlock()
		for _, out := range batch {
			if ctx.Err() == nil && out.claim() {
				write(out.line, out.call)
			}
		}
		if len(batch) == 0 {
			select {
			case <-ctx.Done():
			case <-o.wake:
			}
		}
	}
}
