package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/mcpack-dev/mcpack/internal/rpc"
)

const (
	// maxQuestions bounds a server's open requests, each of which holds a goroutine.
	maxQuestions = 256
	// answered is a call's note to itself that a question is over. It is not a protocol method.
	answered = "\x00answered"
)

// question relays a request from the server, and sends back the answer.
func (c *conn) question(m *rpc.Message, origin *call) {
	reply := func(result json.RawMessage, err *rpc.Error) {
		response := &rpc.Message{ID: m.ID, Result: result, Error: err}
		c.replies.add(response.Line())
		c.transport.send(response, nil)
	}
	switch m.Method {
	case rpc.Ping:
		reply(json.RawMessage("{}"), nil)
		return
	case rpc.Initialize, rpc.Discover, rpc.ListTools, rpc.CallTool, rpc.ListPrompts, rpc.GetPrompt, rpc.ListResources, rpc.ListTemplates,
		rpc.ReadResource, rpc.Subscribe, rpc.Unsubscribe, rpc.Listen, rpc.Complete, rpc.SetLevel:
		c.logJunk([]byte("an echo of our " + m.Method))
		return
	}
	if origin == nil || !origin.forClient() {
		origin = c.cause(m.Method)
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
		const remedy = `set "isolate": true on the server in mcpack's config, so that each caller has a process of its own`
		if c.mixed {
			c.log.Warn("a question was refused, since several callers share the server; " + remedy)
		}
		reply(nil, rpc.Errorf(rpc.CodeInternal, "mcpack cannot tell which client %s is for; %s", m.Method, remedy))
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
