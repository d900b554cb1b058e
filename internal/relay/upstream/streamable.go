package upstream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpack-dev/mcpack/internal/rpc"
)

const (
	// streamGrace lets a finished call's stream end by itself, so that its connection can be reused.
	streamGrace = 100 * time.Millisecond
	// A broken stream is resumed until maxResumes tries in a row bring nothing.
	maxResumes  = 3
	resumeDelay = 250 * time.Millisecond
	// noteTimeout bounds the sending of a notification or an answer, and goodbyeTimeout the end of a session.
	noteTimeout    = 30 * time.Second
	goodbyeTimeout = time.Second
)

// streamableTransport is Streamable HTTP, in both generations.
type streamableTransport struct {
	remote
	session atomic.Pointer[string]
	// ready is closed once the server has taken notifications/initialized, which
	// later requests must not overtake.
	ready atomic.Pointer[chan struct{}]
	// unheard counts the requests that have no HTTP status yet. lost stops further ones.
	unheard atomic.Int32
	lost    atomic.Bool
}

func (t *streamableTransport) send(m *rpc.Message, c *call) {
	switch {
	case c != nil:
		go t.post(m, c)
	case m.Method == rpc.Initialized:
		ready := make(chan struct{})
		t.ready.Store(&ready)
		go func() {
			t.note(m)
			t.listen(ready)
		}()
	case !t.conn.modern(): // a modern request is cancelled by closing its stream
		go t.note(m)
	}
}

func (t *streamableTransport) do(ctx context.Context, method string, line []byte, prepare func(http.Header)) (*http.Response, error) {
	req, err := t.request(ctx, method, t.url, line)
	if err != nil {
		return nil, err
	}
	if version := t.conn.version.Load(); version != nil {
		req.Header.Set(rpc.HeaderVersion, *version)
	}
	if session := t.session.Load(); session != nil {
		req.Header.Set(rpc.HeaderSession, *session)
	}
	if prepare != nil {
		prepare(req.Header)
	}
	return t.roundTrip(req)
}

func (t *streamableTransport) note(m *rpc.Message) {
	ctx, cancel := context.WithTimeout(t.conn.ctx, noteTimeout)
	defer cancel()
	if resp, err := t.do(ctx, http.MethodPost, m.Line(), nil); err == nil {
		resp.Body.Close()
	} else if t.conn.alive() {
		t.conn.log.Debug("a message was not delivered", "method", m.Method, "error", t.conn.mask(err.Error()))
	}
}

func (t *streamableTransport) post(m *rpc.Message, c *call) {
	if ready := t.ready.Load(); ready != nil {
		select {
		case <-*ready:
		case <-c.ctx.Done():
		}
	}
	t.unheard.Add(1)
	heard := sync.OnceFunc(func() { t.unheard.Add(-1) })
	defer heard()
	if t.lost.Load() || !t.conn.alive() || !c.sent.CompareAndSwap(false, true) {
		return
	}
	ctx, cancel := context.WithCancel(t.conn.ctx)
	defer cancel()
	defer context.AfterFunc(c.ctx, func() { time.AfterFunc(streamGrace, cancel) })()

	resp, err := t.do(ctx, http.MethodPost, m.Line(), func(h http.Header) {
		if t.conn.modern() {
			for _, mirror := range append(rpc.Mirrors(c.Method, c.Params), rpc.ArgumentMirrors(c.Schema, c.Params.Get("arguments"))...) {
				mirror.Set(h)
			}
		}
	})
	if err != nil {
		if cause := t.refused(ctx, c, err); cause != nil {
			heard()
			t.lose(cause)
		}
		return
	}
	heard()
	defer resp.Body.Close()
	if session := resp.Header.Get(rpc.HeaderSession); session != "" && c.Method == rpc.Initialize {
		t.session.Store(&session)
	}
	if isEventStream(resp) {
		t.follow(ctx, resp.Body, c)
	} else if err := t.readJSON(resp.Body, c); err != nil {
		c.fail(err)
	}
	// This comes too late to matter if the reply did arrive.
	c.fail(errors.New("its response ended without a result"))
}

func (t *streamableTransport) readJSON(body io.Reader, c *call) error {
	data, err := io.ReadAll(io.LimitReader(body, rpc.MaxMessage+2))
	if err == nil && len(bytes.TrimSpace(data)) > rpc.MaxMessage {
		err = &rpc.TooLargeError{}
	}
	if err != nil {
		return fmt.Errorf("its reply was dropped: %w", err)
	}
	t.conn.receive(data, c)
	return nil
}

// follow reads a call's stream, and resumes it if the server breaks it off with an event id.
func (t *streamableTransport) follow(ctx context.Context, body io.Reader, c *call) {
	events := rpc.NewEventReader(body)
	t.readEvents(events, c)
	lastID, delay := events.LastID, cmp.Or(events.Retry, resumeDelay)
	for tries := 0; lastID != "" && tries < maxResumes && sleep(c.ctx, delay); tries++ {
		if next, _ := t.reopen(ctx, lastID, c, nil); next != "" && next != lastID {
			lastID, tries = next, -1
		}
	}
}

// reopen reads a GET stream to its end, and returns the id to go on from.
func (t *streamableTransport) reopen(ctx context.Context, lastID string, c *call, opened func()) (string, error) {
	resp, err := t.do(ctx, http.MethodGet, nil, func(h http.Header) {
		if lastID != "" {
			h.Set("Last-Event-ID", lastID)
		}
	})
	if opened != nil {
		opened()
	}
	if err != nil {
		return lastID, err
	}
	defer resp.Body.Close()
	if !isEventStream(resp) {
		return "", &statusError{status: http.StatusMethodNotAllowed, mask: t.conn.mask}
	}
	events := rpc.NewEventReader(resp.Body)
	t.readEvents(events, c)
	return cmp.Or(events.LastID, lastID), nil
}

// listen keeps a legacy server's own stream open. Requests wait a moment for it,
// because some servers ask their questions there.
func (t *streamableTransport) listen(ready chan struct{}) {
	timer := time.AfterFunc(streamGrace, func() { close(ready) })
	opened := func() {
		if timer.Stop() {
			close(ready)
		}
	}
	lastID := ""
	for failures := 0; ; failures++ {
		start := time.Now()
		var err error
		if lastID, err = t.reopen(t.conn.ctx, lastID, nil, opened); statusOf(err)/100 == 4 {
			return // it has no such stream, or the session is gone and the next call will find out
		}
		if time.Since(start) > maxBackoff {
			failures = 0
		}
		if !sleep(t.conn.ctx, backoff(failures+2)) {
			return
		}
	}
}

func (t *streamableTransport) close() {
	if t.session.Load() == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), goodbyeTimeout)
	defer cancel()
	if resp, err := t.do(ctx, http.MethodDelete, nil, nil); err == nil {
		resp.Body.Close()
	}
}
