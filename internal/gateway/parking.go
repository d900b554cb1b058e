package gateway

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

const (
	// questionKey names the one question of a parked call's round.
	questionKey = "question"
	// maxParked bounds one owner's waiting calls, which no request limit counts.
	maxParked     = 256
	tooManyParked = "too many of your calls are waiting for answers, so this one was cancelled"
)

// A parkedCall lets a legacy server, which asks in the middle of a call, talk to
// a modern client, which must be answered before it can be asked. The call runs
// on while the client's requests come and go.
type parkedCall struct {
	capabilities rawjson.Object
	current      atomic.Pointer[downstream.Request] // nil between rounds
	questions    chan *question
	open         *question // put to the client and not answered yet

	cancel context.CancelFunc
	done   chan struct{}
	result json.RawMessage
	err    error

	expiry *time.Timer
}

type question struct {
	method string
	params json.RawMessage
	answer chan json.RawMessage
}

// Notify implements [upstream.Client]. Each round may have a progress token of its own.
func (p *parkedCall) Notify(method string, params json.RawMessage) {
	r := p.current.Load()
	if r == nil {
		return
	}
	if method == rpc.Progress {
		token := r.Params.Object("_meta").Get("progressToken")
		if token == nil {
			return
		}
		params = rawjson.ObjectOf(params).With("progressToken", token).JSON()
	}
	r.Notify(method, params)
}

// Ask implements [upstream.Client].
func (p *parkedCall) Ask(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	if err := downstream.CanAsk(p.capabilities, method, params); err != nil {
		return nil, err
	}
	if rpc.CapabilityFor(method) == "" {
		return nil, rpc.Errorf(rpc.CodeMethodNotFound, "the client does not support %s", method)
	}
	q := &question{method, params, make(chan json.RawMessage, 1)}
	for questions := p.questions; ; questions = nil {
		select {
		case questions <- q:
		case answer := <-q.answer:
			return answer, nil
		case <-p.done:
			return nil, rpc.Errorf(rpc.CodeInternal, "the call ended before the client answered")
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// parkOrSend runs a modern client's request up to its result or its next question.
// For a question it returns the id under which the call is parked.
func (d *rounds) parkOrSend(ctx context.Context, to route, req *upstream.Request) (result json.RawMessage, parked string, err error) {
	var p *parkedCall
	switch caps := req.Capabilities; {
	case d.Parked != "":
		if p = d.parked.take(d.req.Owner, d.Parked); p == nil {
			return nil, "", to.failure("the call that asked the question is no longer waiting here, and may have taken partial effect; make it again")
		}
		if answer := rawjson.ObjectOf(d.answers).Get(questionKey); answer != nil {
			p.open.answer <- answer
			p.open = nil
		}
	case !caps.Has("elicitation") && !caps.Has("sampling") && !caps.Has("roots"):
		result, err = to.send(ctx, req)
		return result, "", err
	default:
		p = d.startParkable(ctx, to, req)
	}
	p.current.Store(d.req)
	defer p.current.Store(nil)
	if p.open == nil {
		select {
		case <-p.done:
			return p.result, "", p.err
		case <-ctx.Done():
			p.cancel()
			return nil, "", ctx.Err()
		case p.open = <-p.questions:
		}
	}
	result = inputRequired(nil, questionKey, p.open.method, p.open.params).JSON()
	if parked = d.parked.put(d.req.Owner, p); parked == "" {
		p.cancel()
		return nil, "", to.failure(tooManyParked)
	}
	return result, parked, nil
}

func (d *rounds) startParkable(ctx context.Context, to route, req *upstream.Request) *parkedCall {
	p := &parkedCall{capabilities: req.Capabilities, questions: make(chan *question), done: make(chan struct{})}
	p.current.Store(d.req)
	ctx, p.cancel = context.WithCancel(context.WithoutCancel(ctx))
	req.Client = p
	go func() {
		defer p.cancel()
		p.result, p.err = to.send(ctx, req)
		close(p.done)
	}()
	return p
}

// A parkingLot holds the calls that wait for answers, by owner and id.
type parkingLot struct {
	mu    sync.Mutex
	calls map[string]map[string]*parkedCall
}

// put returns the call's id, or "" if the owner has too many.
func (l *parkingLot) put(owner string, p *parkedCall) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.calls[owner]) >= maxParked {
		return ""
	}
	if l.calls == nil {
		l.calls = map[string]map[string]*parkedCall{}
	}
	if l.calls[owner] == nil {
		l.calls[owner] = map[string]*parkedCall{}
	}
	id := rand.Text()
	l.calls[owner][id] = p
	p.expiry = time.AfterFunc(roundTTL, func() {
		if l.take(owner, id) != nil {
			p.cancel()
		}
	})
	return id
}

func (l *parkingLot) take(owner, id string) *parkedCall {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.calls[owner][id]
	if p != nil {
		p.expiry.Stop()
	}
	if delete(l.calls[owner], id); len(l.calls[owner]) == 0 {
		delete(l.calls, owner)
	}
	return p
}
