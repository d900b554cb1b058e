package upstream

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/testkit/fake"
)

// A site is a legacy server over HTTP, with no network between.
type site struct {
	fake.Server
	// stale is the answer to a session that it does not know, and before may answer in the server's place.
	stale  func(w http.ResponseWriter, m *rpc.Message)
	before func(w http.ResponseWriter, r *http.Request, m *rpc.Message) bool

	session, runs atomic.Int32
}

func (s *site) RoundTrip(r *http.Request) (*http.Response, error) {
	w, m := httptest.NewRecorder(), &rpc.Message{}
	if r.Body != nil {
		body, _ := io.ReadAll(r.Body)
		m, _ = rpc.Parse(body)
	}
	time.Sleep(time.Millisecond)
	session := r.Header.Get(rpc.HeaderSession)
	switch {
	case s.before != nil && s.before(w, r, m):
	case r.Method != http.MethodPost:
		w.WriteHeader(http.StatusMethodNotAllowed)
	case session != "" && session != fmt.Sprint(s.session.Load()):
		s.stale(w, m)
	case !m.IsRequest():
		w.WriteHeader(http.StatusAccepted)
	default:
		switch m.Method {
		case rpc.Initialize:
			w.Header().Set(rpc.HeaderSession, fmt.Sprint(s.session.Add(1)))
		case rpc.CallTool:
			s.runs.Add(1)
		}
		_, _ = w.Write(s.Respond(&fake.Peer{}, m).Line())
	}
	resp := w.Result()
	resp.Request = r
	return resp, nil
}

func (s *site) open(t *testing.T) *Server {
	return open(t, nil, config.Server{URL: "http://server.test/mcp", Headers: map[string]string{"X-Key": "sk-live-0123456789"}}, Options{Transport: s, LoginName: "s"})
}

func refuses(status int, named bool, message string) func(http.ResponseWriter, *rpc.Message) {
	return func(w http.ResponseWriter, m *rpc.Message) {
		response := &rpc.Message{Error: rpc.Errorf(-32000, "%s", message)}
		if named {
			response.ID = m.ID
		}
		http.Error(w, string(response.Line()), status)
	}
}

func TestALostSessionIsReplaced(t *testing.T) {
	for _, c := range []struct {
		status        int
		named, resent bool
		message       string
	}{
		{404, false, true, "gone"}, {404, true, true, "Session expired"}, {400, true, true, "No valid session ID provided"},
		{400, false, true, "Server not initialized"}, {404, true, false, "no such thing"}, {500, false, false, "Session not found"},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			bubble(t, func(t *testing.T) {
				server := &site{stale: refuses(c.status, c.named, c.message)}
				s := server.open(t)
				run(t, s, "echo")
				server.session.Add(1)
				var together sync.WaitGroup
				for range 5 {
					together.Go(func() { fake.Equal(t, "sent again", strings.Contains(run(t, s, "echo"), "echo ran"), c.resent) })
				}
				together.Wait()
				pass(time.Second)
				want(t, run(t, s, "echo"), "echo ran")
				fake.Equal(t, "runs", server.runs.Load(), map[bool]int32{true: 7, false: 2}[c.resent])
			})
		})
	}
}

func TestAToolsOwnErrorIsNoLostSession(t *testing.T) {
	for _, status := range []int{400, 404, 500} {
		bubble(t, func(t *testing.T) {
			server := &site{}
			server.before = func(w http.ResponseWriter, _ *http.Request, m *rpc.Message) bool {
				if m.Method == rpc.CallTool {
					server.runs.Add(1)
					refuses(status, true, "Session not found")(w, m)
				}
				return m.Method == rpc.CallTool
			}
			want(t, run(t, server.open(t), "close_browser"), "Session not found")
			fake.Equal(t, "runs and sessions", [2]int32{server.runs.Load(), server.session.Load()}, [2]int32{1, 1})
		})
	}
}

func TestALoadBalancersCookieStaysWithItsConnection(t *testing.T) {
	bubble(t, func(t *testing.T) {
		server := &site{before: func(w http.ResponseWriter, r *http.Request, m *rpc.Message) bool {
			_, err := r.Cookie("node")
			switch m.Method {
			case rpc.Initialize:
				fake.Equal(t, "the cookie of a new connection", err, http.ErrNoCookie)
				http.SetCookie(w, &http.Cookie{Name: "node", Value: "7"})
			case rpc.CallTool:
				fake.Equal(t, "the cookie of a call", err, nil)
			}
			return false
		}, stale: refuses(404, false, "")}
		s := server.open(t)
		for range 2 {
			want(t, run(t, s, "echo"), "echo ran")
			server.session.Add(1)
		}
	})
}

func TestABrokenStreamIsResumedFromTheLastWholeEvent(t *testing.T) {
	bubble(t, func(t *testing.T) {
		var id atomic.Pointer[json.RawMessage]
		server := &site{before: func(w http.ResponseWriter, r *http.Request, m *rpc.Message) bool {
			switch {
			case m.Method == rpc.CallTool:
				id.Store(&m.ID)
				w.Header().Set("Content-Type", eventStream)
				fmt.Fprint(w, "id: 1\ndata:\n\nid: 2\ndata: {\"jsonrpc\n")
			case r.Header.Get("Last-Event-ID") == "1":
				w.Header().Set("Content-Type", eventStream)
				_ = rpc.WriteEvent(w, &rpc.Message{ID: *id.Load(), Result: json.RawMessage(fake.Text("resumed"))})
			default:
				return false
			}
			return true
		}}
		want(t, run(t, server.open(t), "echo"), "resumed")
	})
}

func TestRefusalsNameTheCauseAndNoSecret(t *testing.T) {
	for says, answer := range map[string]func(http.ResponseWriter, *http.Request){
		"run: mcpack login s": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"HTTP 403 Forbidden: wrong key": func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "wrong key "+r.Header.Get("X-Key"), http.StatusForbidden)
		},
		"endpoint at another origin": func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				w.WriteHeader(http.StatusMethodNotAllowed)
			}
			fmt.Fprint(w, "event: endpoint\ndata: http://other.test/messages\n\n")
		},
	} {
		bubble(t, func(t *testing.T) {
			server := &site{before: func(w http.ResponseWriter, r *http.Request, _ *rpc.Message) bool { answer(w, r); return true }}
			want(t, run(t, server.open(t), "echo"), says, "!0123456789")
		})
	}
}
