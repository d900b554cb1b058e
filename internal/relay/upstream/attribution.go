package upstream

import "github.com/mcpack-dev/mcpack/internal/rpc"

// A pipe does not say which call caused a question or a log line, and a server
// may send either long after that call has ended. So they are relayed only while
// no other caller can be the cause.

func sameClient(a, b *call) bool { return a.Peer != "" && a.Peer == b.Peer }

// noteOwner records who has used the connection.
func (c *conn) noteOwner(owner string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mixed = c.mixed || c.served && c.owner != owner
	c.owner, c.served = owner, true
}

// noteEnd records the end of a client's call. The caller holds the lock.
func (c *conn) noteEnd(ended *call) {
	for _, running := range c.calls {
		running.shared = running.shared || !sameClient(running, ended)
	}
}

// cause returns a running call of the client that a message must be meant for, or nil.
func (c *conn) cause(method string) *call {
	c.mu.Lock()
	defer c.mu.Unlock()
	var found *call
	for _, call := range c.calls {
		switch {
		case !call.forClient():
		case c.mixed || found != nil && !sameClient(call, found) || method == rpc.Log && call.shared:
			return nil
		case found == nil || likelier(call, found):
			found = call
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
