package downstream

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/testkit/fake"
)

// A gate lets everyone in until it is shut.
type gate struct{ shut atomic.Bool }

func (*gate) Admit(http.ResponseWriter, *http.Request, Identity, int) func() { return func() {} }

func (g *gate) Still(*http.Request, Identity) bool { return !g.shut.Load() }

// serve makes a request, with headers in pairs. The result starts with its status.
func serve(t *testing.T, e *Endpoint, method, owner, body string, headers ...string) (string, http.Header) {
	r, w := httptest.NewRequestWithContext(t.Context(), method, "/mcp", strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set("Content-Type", "application/json")
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	e.Serve(w, r, Identity{Owner: owner})
	return fmt.Sprint(w.Code, " ", w.Body), w.Header()
}

func TestModernRequestsOverHTTP(t *testing.T) {
	s, _ := newServer()
	e := s.Endpoint(t.Context(), t.Context(), &gate{})
	task := strings.Replace(request(1, rpc.GetTask), `"params":{`, `"params":{"taskId":"t",`, 1)
	for _, c := range []struct{ method, body, mirror, name, want string }{
		{"POST", request(1, "echo"), "echo", "", `200 {"jsonrpc":"2.0","id":1,"result":{"owner":"ann"`},
		{"POST", request(1, "echo"), "other", "", `400 {"jsonrpc":"2.0","id":1,"error":{"code":-32020`},
		{"POST", task, rpc.GetTask, "t", "200 "},
		{"POST", task, rpc.GetTask, "u", "-32020"},
		{"POST", request(1, rpc.Ping), rpc.Ping, "", "404 "},
		{"POST", "{", "", "", `400 {"jsonrpc":"2.0","id":null,"error":{"code":-32700`},
		{"POST", `{"method":"note"}`, "", "", "202 "},
		{"GET", "", "", "", "405 "},
		{"PUT", "", "", "", "405 "},
	} {
		got, _ := serve(t, e, c.method, "ann", c.body, rpc.HeaderVersion, rpc.Modern, rpc.HeaderMethod, c.mirror, rpc.HeaderName, c.name)
		want(t, got, c.want)
	}
	got, _ := serve(t, e, "POST", "ann", "{}", "Content-Type", "text/plain")
	want(t, got, "415 ")
}

func TestSessions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, h := newServer()
		g := &gate{}
		e := s.Endpoint(t.Context(), t.Context(), g)
		open := func() string {
			_, header := serve(t, e, "POST", "ann", `{"id":0,"method":"initialize","params":{}}`)
			return header.Get(rpc.HeaderSession)
		}
		id := open()
		in := func(method, owner, body string) string {
			got, _ := serve(t, e, method, owner, body, rpc.HeaderSession, id)
			return got
		}
		want(t, in("POST", "bob", `{"id":1,"method":"echo"}`), "404 ")
		want(t, in("POST", "ann", `{"id":1,"method":"log"}`), "200 event: message", "debug", `"owner":"ann"`)
		want(t, in("POST", "ann", `[{"id":1,"method":"announce"},{"method":"note"},7]`), `200 [{"jsonrpc":"2.0","id":1,"result"`, "-32600")
		fake.Equal(t, "notifications", h.notified.Load(), 1)

		time.AfterFunc(time.Minute, func() { in("POST", "ann", `{"method":"notifications/cancelled","params":{"requestId":2}}`) })
		want(t, in("POST", "ann", `{"id":2,"method":"hang"}`), "keep-alive", "!data:")

		// A stream that only listens ends when its token does.
		time.AfterFunc(time.Minute, func() { g.shut.Store(true) })
		want(t, in("GET", "ann", ""), rpc.ToolsChanged)

		time.Sleep(sessionIdle + time.Second)
		want(t, in("POST", "ann", `{"id":3,"method":"echo"}`), "404 ")
		id = open()
		want(t, in("DELETE", "ann", ""), "204 ")
		want(t, in("DELETE", "ann", ""), "404 ")
	})
}
