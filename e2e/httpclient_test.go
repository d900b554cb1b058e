package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// An endpoint is a gateway that listens on loopback.
type endpoint struct {
	t       testing.TB
	url     string
	process *process
	client  *http.Client
}

// listen starts mcpack with args on a free port, unless they name one.
func (h *home) listen(args ...string) *endpoint {
	h.t.Helper()
	if !slices.Contains(args, "--http") {
		args = slices.Insert(slices.Clone(args), 1, "--http", "127.0.0.1:0")
	}
	e := newEndpoint(h.t, "")
	e.process = h.command(h.binary, args...)
	e.process.start(h.t)
	listening := regexp.MustCompile(`"msg":"listening","url":"([^"]+)"`)
	eventually(h.t, "mcpack listens", func() bool {
		if match := listening.FindStringSubmatch(e.process.stderr.String()); match != nil {
			e.url = match[1]
		} else if e.process.exitsWithin(0) {
			h.t.Fatalf("mcpack exited: %s", e.process.stderr.String())
		}
		return e.url != ""
	})
	return e
}

func newEndpoint(t testing.TB, url string) *endpoint {
	transport := &http.Transport{MaxIdleConnsPerHost: 256}
	t.Cleanup(transport.CloseIdleConnections)
	return &endpoint{t: t, url: url, client: &http.Client{Transport: transport}}
}

// send makes a plain request for a path. headers are pairs of name and value.
func (e *endpoint) send(method, path, body string, headers ...string) (status int, header http.Header, text string) {
	e.t.Helper()
	req, _ := http.NewRequest(method, strings.TrimSuffix(e.url, "/mcp")+path, strings.NewReader(body))
	req.Header.Set("Content-Type", "application/json")
	for pair := range slices.Chunk(headers, 2) {
		if req.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			req.Host = pair[1]
		}
	}
	resp, err := e.client.Do(req)
	if err != nil {
		e.t.Fatal(err)
	}
	defer resp.Body.Close()
	data, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, resp.Header, string(data)
}

// An httpLink carries one client's messages. An HTTP refusal becomes an error whose code is the status.
type httpLink struct {
	*endpoint
	c       *client
	ctx     context.Context
	mu      sync.Mutex
	session string
	cancels map[string]context.CancelFunc
}

func (e *endpoint) connect(m mode) *client {
	e.t.Helper()
	c, link := e.unopened(m)
	if c.open(); !m.modern {
		go link.exchange(link.ctx, http.MethodGet, &rpc.Message{})
	}
	return c
}

func (e *endpoint) unopened(m mode) (*client, *httpLink) {
	c := &client{mode: m, t: e.t, process: e.process, pending: map[string]chan *rpc.Message{}}
	link := &httpLink{endpoint: e, c: c, ctx: e.t.Context(), cancels: map[string]context.CancelFunc{}}
	c.write = func(m *rpc.Message) {
		if !m.IsRequest() {
			link.exchange(link.ctx, http.MethodPost, m)
			return
		}
		ctx, cancel := context.WithCancel(link.ctx)
		link.mu.Lock()
		link.cancels[string(m.ID)] = cancel
		link.mu.Unlock()
		go func() {
			defer cancel()
			link.exchange(ctx, http.MethodPost, m)
		}()
	}
	c.hangUp = func(id json.RawMessage) {
		if !m.modern {
			c.write(&rpc.Message{Method: rpc.Cancelled, Params: fmt.Appendf(nil, `{"requestId":%s}`, id)})
			return
		}
		link.mu.Lock()
		defer link.mu.Unlock()
		link.cancels[string(id)]()
	}
	return c, link
}

func (l *httpLink) request(ctx context.Context, method string, m *rpc.Message) *http.Request {
	var body io.Reader
	if method == http.MethodPost {
		body = bytes.NewReader(m.Line())
	}
	req, _ := http.NewRequestWithContext(ctx, method, l.url, body)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	if l.c.token != "" {
		req.Header.Set("Authorization", "Bearer "+l.c.token)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.session != "" {
		req.Header.Set(rpc.HeaderSession, l.session)
	}
	if l.c.modern {
		req.Header.Set(rpc.HeaderVersion, rpc.Modern)
		for _, mirror := range rpc.Mirrors(m.Method, rawjson.ObjectOf(m.Params)) {
			mirror.Set(req.Header)
		}
	}
	return req
}

func (l *httpLink) exchange(ctx context.Context, method string, m *rpc.Message) {
	// This reaches the request only if no response did.
	fallback := rpc.Errorf(0, "the response ended without a result")
	defer func() {
		if m.IsRequest() {
			l.c.receive((&rpc.Message{ID: m.ID, Error: fallback}).Line())
		}
	}()
	resp, err := l.client.Do(l.request(ctx, method, m))
	if err != nil {
		fallback.Message = err.Error()
		return
	}
	defer resp.Body.Close()
	if session := resp.Header.Get(rpc.HeaderSession); session != "" {
		l.mu.Lock()
		l.session = session
		l.mu.Unlock()
	}
	if resp.Header.Get("Content-Type") == "text/event-stream" {
		for events := rpc.NewEventReader(resp.Body); ; {
			_, data, err := events.Next()
			if err != nil {
				return
			}
			l.c.receive(data)
		}
	}
	data, _ := io.ReadAll(resp.Body)
	if reply, err := rpc.Parse(bytes.TrimSpace(data)); err == nil && reply.ID != nil {
		l.c.receive(bytes.TrimSpace(data))
	}
	fallback = &rpc.Error{Code: int64(resp.StatusCode), Message: string(data)}
}
