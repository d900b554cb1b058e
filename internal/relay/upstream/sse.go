package upstream

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// orderGrace is how long a message holds up the next while its POST is accepted.
// That keeps their order, yet a server that answers a POST only when the call
// is over does not run calls one at a time.
const orderGrace = 50 * time.Millisecond

var errOtherOrigin = errors.New("it names an endpoint at another origin, where its headers must not go; use that origin in its url")

// sseTransport is the HTTP+SSE transport of 2024: one stream down, and POSTs up
// to an endpoint that the stream names.
type sseTransport struct {
	remote
	endpoint string
	outbox   *outbox
}

func dialSSE(ctx context.Context, r remote) error {
	c := r.conn
	defer context.AfterFunc(ctx, func() { c.end(context.Cause(ctx)) })()
	req, err := r.request(c.ctx, http.MethodGet, r.url, nil)
	if err != nil {
		return err
	}
	resp, err := r.roundTrip(req)
	if err != nil {
		return err
	}
	context.AfterFunc(c.ctx, func() { resp.Body.Close() })
	events := rpc.NewEventReader(resp.Body)
	name, data, err := events.Next()
	if err != nil || name != "endpoint" {
		return errors.New("it does not speak MCP at that url; check the path")
	}
	endpoint, err := resp.Request.URL.Parse(string(data))
	if err != nil || !sameOrigin(endpoint, req.URL) {
		return errOtherOrigin
	}
	t := &sseTransport{remote: r, endpoint: endpoint.String(), outbox: newOutbox()}
	c.transport = t
	go t.outbox.run(c.ctx, t.write)
	go func() {
		t.readEvents(events, nil)
		c.end(errors.New("it closed the connection"))
	}()
	return nil
}

func (t *sseTransport) send(m *rpc.Message, c *call) { t.outbox.add(m.Line(), c, nil) }

func (t *sseTransport) write(line []byte, c *call) {
	accepted, done := context.WithCancel(t.conn.ctx)
	go func() {
		defer done()
		if err := t.post(line, c); err != nil && c != nil {
			c.fail(err)
		}
	}()
	sleep(accepted, orderGrace)
}

func (t *sseTransport) post(line []byte, c *call) error {
	ctx, cancel := context.WithCancel(t.conn.ctx)
	defer cancel()
	if c != nil {
		defer context.AfterFunc(c.ctx, func() { time.AfterFunc(streamGrace, cancel) })()
	}
	req, err := t.request(ctx, http.MethodPost, t.endpoint, line)
	if err != nil {
		return err
	}
	resp, err := t.roundTrip(req)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

// close has nothing to do: the stream ends with the connection's context.
func (t *sseTransport) close() {}
