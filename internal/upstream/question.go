package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/mcpack-dev/mcpack/internal/rpc"
)

const (
	// A cancelled call may still be running, and asking, for about this long.
	abandonedGrace = 30 * time.Second
	// maxQuestions bounds a server's open requests, each of which holds a goroutine.
	maxQuestions = 256
	// answered is a call's note to itself that a question is over. It is not a protocol method.
	answered = "\x00answered"
)

// cause returns a call of the client that an unlabelled message from the server
// must be meant for, or nil if that is not certain. A pipe does not say which
// call caused a message, so it is certain only while one client has calls running.
func (c *conn) cause() *call {
	c.mu.Lock()
	defer c.mu.Unlock()
	var found *call
	for _, call := range c.calls {
		switch {
		case !call.forClient():
		case found != nil && (call.Peer == "" || call.Peer != found.Peer):
			return nil
		case found == nil || likelier(call, found):
			found = call
		}
	}
	for owner, when := range c.abandoned {
		if time.Since(when) > abandonedGrace {
			delete(c.abandoned, owner)
		} else if found != nil && owner != found.Owner {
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

// question relays a request from the server, and sends back the answer.
func (c *conn) question(m *rpc.Message, origin *call) {
	reply := func(result json.RawMessage, err *rpc.Error) {
		c.transport.send(&rpc.Message{ID: m.ID, Result: result, Error: err}, nil)
	}
	if m.Method == rpc.Ping {
		reply(json.RawMessage("{}"), nil)
		return
	}
	if origin == nil || !origin.forClient() {
		origin = c.cause()
	}
	client := c.sole()
	if origin != nil {
		client = origin.Client
	}
	key := rpc.Key(m.ID)
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case client == nil:
		reply(nil, rpc.Errorf(rpc.CodeInternal, "mcpack cannot tell which client %s is for; try again when no other caller is using this server", m.Method))
		return
	case len(c.questions) >= maxQuestions || c.questions[key] != nil:
		reply(nil, rpc.Errorf(rpc.CodeInternal, "too many requests are waiting for the client"))
		return
	}
	ctx, cancel := context.WithCancel(c.ctx)
	c.questions[key], c.asked = cancel, true
	if origin != nil {
		origin.asking.Add(1)
		go origin.cancelOnGivingUp(ctx, cancel)
	}
	go func() {
		result, err := client.Ask(ctx, m.Method, m.Params)
		cancel()
		c.mu.Lock()
		delete(c.questions, key)
		c.mu.Unlock()
		if origin != nil {
			origin.push(event{message: &rpc.Message{Method: answered}})
			origin.asking.Add(-1)
		}
		var coded *rpc.Error
		if err != nil && !errors.As(err, &coded) {
			coded = rpc.Errorf(rpc.CodeInternal, "%v", err)
		}
		reply(result, coded)
	}()
}

// settle gives a new server a moment to get and apply the answers to its opening
// questions. The call that started it would otherwise arrive before its roots do.
func (c *conn) settle(ctx context.Context) {
	const step, steps = 25 * time.Millisecond, 40
	for range steps {
		c.mu.Lock()
		open, asked := len(c.questions), c.asked
		c.mu.Unlock()
		if !asked || !sleep(ctx, step) || open == 0 {
			return
		}
	}
}

// cancelOnGivingUp withdraws a question whose call was given up. A question may
// outlive a call that ended well: it may have been about the session, as roots are.
func (c *call) cancelOnGivingUp(question context.Context, cancel context.CancelFunc) {
	select {
	case <-c.gaveUp:
		cancel()
	case <-question.Done():
	}
}
