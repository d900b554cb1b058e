package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// ackWait is how long a modern server gets to acknowledge a subscription before
// it is taken on trust.
const ackWait = 2 * time.Second

// A subscriber is one client's interest in a resource.
type subscriber struct {
	uri     string
	deliver func(params json.RawMessage)
	release func()
}

// subscriptions shares one upstream subscription among a resource's
// subscribers, and renews it when the server restarts.
type subscriptions struct {
	changing sync.Mutex // held across the requests that open and close one
	conn     *conn
	open     map[string]func() // by URI: how to end it on conn

	mu          sync.Mutex
	subscribers map[*subscriber]bool
}

// Subscribe has deliver called with each update of a resource, until the
// returned function is. deliver must not block.
func (s *Server) Subscribe(ctx context.Context, who Caller, uri string, deliver func(params json.RawMessage)) (unsubscribe func(), err error) {
	lease, err := s.Hold(ctx, who)
	if err != nil {
		return nil, err
	}
	return lease.sup.subscribe(ctx, who, &subscriber{uri, deliver, sync.OnceFunc(lease.Release)})
}

func (s *supervisor) subscribe(ctx context.Context, who Caller, sub *subscriber) (unsubscribe func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, s.settings.Load().Timeout)
	defer cancel()
	s.use(&Request{Method: rpc.Subscribe})
	s.subscriptions.mu.Lock()
	if s.subscriptions.subscribers == nil {
		s.subscriptions.subscribers = map[*subscriber]bool{}
	}
	s.subscriptions.subscribers[sub] = true
	s.subscriptions.mu.Unlock()

	c, err := s.connection(ctx)
	if err == nil {
		c.noteOwner(who.Owner)
		err = s.subscriptions.ensure(ctx, c, sub.uri)
		if coded, ok := errors.AsType[*rpc.Error](err); ok {
			err = s.maskError(coded)
		} else if err != nil {
			err = s.explain(c, err)
		}
	}
	if err != nil {
		s.subscriptions.remove(sub)
		return nil, err
	}
	return func() { s.subscriptions.remove(sub) }, nil
}

func (s *subscriptions) snapshot() []*subscriber {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.subscribers))
}

func (s *subscriptions) wanted(uri string) bool {
	return slices.ContainsFunc(s.snapshot(), func(sub *subscriber) bool { return sub.uri == uri })
}

func (s *subscriptions) ensure(ctx context.Context, c *conn, uri string) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	if !c.alive() {
		return context.Cause(c.ctx)
	}
	if s.conn != c {
		s.conn, s.open = c, map[string]func(){}
	}
	if s.open[uri] != nil || !s.wanted(uri) {
		return nil
	}
	end, err := c.subscribe(ctx, uri)
	if err == nil {
		s.open[uri] = end
	}
	return err
}

func (s *subscriptions) remove(sub *subscriber) {
	defer sub.release()
	s.mu.Lock()
	delete(s.subscribers, sub)
	s.mu.Unlock()
	s.changing.Lock()
	defer s.changing.Unlock()
	if end := s.open[sub.uri]; end != nil && !s.wanted(sub.uri) {
		delete(s.open, sub.uri)
		end()
	}
}

func (s *subscriptions) clear() {
	for _, sub := range s.snapshot() {
		go s.remove(sub)
	}
}

func (s *subscriptions) restore(c *conn) {
	for _, sub := range s.snapshot() {
		ctx, cancel := context.WithTimeout(c.ctx, firstWait)
		if err := s.ensure(ctx, c, sub.uri); err != nil && c.alive() {
			c.log.Debug("a subscription could not be renewed", "error", c.mask(err.Error()))
		}
		cancel()
	}
}

// deliver passes an update to the subscribers of that resource, or of one that contains it.
func (s *subscriptions) deliver(raw json.RawMessage) {
	params := rawjson.ObjectOf(raw)
	uri := params.Text("uri")
	raw = rpc.WithMeta(params, params.Object("_meta").Without(rpc.MetaSubscription)).JSON()
	for _, sub := range s.snapshot() {
		if uri == sub.uri || strings.HasPrefix(uri, strings.TrimSuffix(sub.uri, "/")+"/") {
			sub.deliver(raw)
		}
	}
}

// subscribe opens a subscription in the server's generation, and returns how to end it.
func (c *conn) subscribe(ctx context.Context, uri string) (end func(), err error) {
	if c.modern() {
		return c.listen(ctx, rawjson.Must(map[string][]string{"resourceSubscriptions": {uri}}))
	}
	params := rawjson.Object{{Key: "uri", Value: rawjson.Quote(uri)}}
	_, err = c.do(ctx, &Request{Method: rpc.Subscribe, Params: params}, 0)
	return func() {
		// If this fails, updates keep coming and reach no one.
		_, _ = c.do(c.ctx, &Request{Method: rpc.Unsubscribe, Params: params}, ackWait)
	}, err
}

// followChanges asks a modern server for the list_changed notifications that it offers.
func (c *conn) followChanges(ctx context.Context) {
	filter := map[string]bool{}
	for _, kind := range []string{"tools", "prompts", "resources"} {
		if c.hello.capabilities.Object(kind).Bool("listChanged") {
			filter[kind+"ListChanged"] = true
		}
	}
	if len(filter) == 0 {
		return
	}
	if _, err := c.listen(ctx, rawjson.Must(filter)); err != nil && c.alive() {
		c.log.Debug("changes of its lists cannot be followed", "error", c.mask(err.Error()))
	}
}

// listen keeps a subscriptions/listen request open until end is called. It
// returns once the server has acknowledged the first.
func (c *conn) listen(ctx context.Context, filter json.RawMessage) (end func(), err error) {
	listenCtx, end := context.WithCancel(c.ctx)
	first := make(acknowledgement, 1)
	req := &Request{Method: rpc.Listen, Params: rawjson.Object{{Key: "notifications", Value: filter}}, Client: first}
	go func() {
		for tries := 2; ; tries++ {
			_, err := c.do(listenCtx, req, 0)
			if first.settle(err); errors.As(err, new(*rpc.Error)) || !sleep(listenCtx, backoff(tries)) {
				return
			}
		}
	}()
	timer := time.NewTimer(ackWait)
	defer timer.Stop()
	select {
	case err = <-first:
	case <-ctx.Done():
		err = context.Cause(ctx)
	case <-timer.C:
	}
	if err != nil {
		end()
	}
	return end, err
}

// An acknowledgement is the Client of a listen request: it takes the first sign of its fate.
type acknowledgement chan error

func (a acknowledgement) settle(err error) {
	select {
	case a <- err:
	default:
	}
}

func (a acknowledgement) Notify(string, json.RawMessage) { a.settle(nil) }

func (a acknowledgement) Ask(_ context.Context, method string, _ json.RawMessage) (json.RawMessage, error) {
	return nil, rpc.Errorf(rpc.CodeInvalidRequest, "%s cannot be asked on a subscription", method)
}
