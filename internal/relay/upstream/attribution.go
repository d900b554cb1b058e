package upstream

import (
	"time"

	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// afterglow is how long a server may go on with a call that is over for us.
const afterglow = 30 * time.Second

// A pipe does not say which call caused a question or a log line. Either is
// relayed only when no other client can be the cause.

// endings holds when an owner's calls last ended.
type endings struct{ finished, abandoned time.Time }

func sameClient(a, b *call) bool { return a.Peer != "" && a.Peer == b.Peer }

// noteEnd records the end of a client's call. The caller holds the lock.
func (c *conn) noteEnd(ended *call, abandoned bool) {
	e := c.ended[ended.Owner]
	if e.finished = time.Now(); abandoned {
		e.abandoned = e.finished
	}
	c.ended[ended.Owner] = e
	for _, running := range c.calls {
		running.shared = running.shared || !sameClient(running, ended)
	}
}

// cause returns a running call of the client that a message must be meant for,
// or nil. A server asks only while it works on a call, as it may on one that was
// cancelled; but it may log about any call that has just ended.
func (c *conn) cause(method string) *call {
	c.mu.Lock()
	defer c.mu.Unlock()
	var found *call
	for _, call := range c.calls {
		switch {
		case !call.forClient():
		case found != nil && !sameClient(call, found) || method == rpc.Log && call.shared:
			return nil
		case found == nil || likelier(call, found):
			found = call
		}
	}
	for owner, e := range c.ended {
		switch {
		case time.Since(e.finished) > afterglow:
			delete(c.ended, owner)
		case found != nil && owner != found.Owner && (method == rpc.Log || time.Since(e.abandoned) <= afterglow):
			return nil
		}
	}
	return found
}

// likelier prefers a call that is not waiting for an answer already, then the newer.
func likelier(a, b *call) bool {
	if x, y := a.asking.Load(), b.asking.Load(); x != y {
		return x < y
	}
	return a.id > b.id
}
