package upstream

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/relay/process"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/testkit/fake"
)

var want = fake.Want

// bubble runs a test under a fake clock, and lets what it started come to an end.
func bubble(t *testing.T, test func(*testing.T)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		t.Cleanup(func() { time.Sleep(time.Minute) })
		test(t)
	})
}

// pass lets time go by, and then whatever it set off finish.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func settingsOf(t *testing.T, def config.Server) Settings {
	t.Helper()
	if def.URL == "" {
		def.Command = cmp.Or(def.Command, "server")
	}
	if err := def.Normalize(); err != nil {
		t.Fatal(err)
	}
	return Settings{Server: def}
}

func open(t *testing.T, program *fake.Server, def config.Server, opts Options) *Server {
	t.Helper()
	opts.Log = slog.New(slog.DiscardHandler)
	opts.Launch = func(process.Command) (Program, error) { return program.Launch() }
	s := New("s", settingsOf(t, def), opts)
	t.Cleanup(s.Close)
	return s
}

func callOf(tool string) *Request {
	return &Request{Method: rpc.CallTool, Params: rawjson.Object{{Key: "name", Value: rawjson.Quote(tool)}}, Client: &client{}}
}

// do returns a request's result, or its error's text.
func do(t *testing.T, s *Server, req *Request) string {
	result, err := s.Do(t.Context(), req)
	if err != nil {
		return "error: " + err.Error()
	}
	return string(result)
}

func run(t *testing.T, s *Server, tool string) string { return do(t, s, callOf(tool)) }

func callAs(t *testing.T, s *Server, who Caller, tool string) (result string, heard *client) {
	req := callOf(tool)
	req.Caller = who
	return do(t, s, req), req.Client.(*client)
}

// tools returns what a search would go by.
func tools(t *testing.T, s *Server) string {
	s.Freshen()
	s.Await(t.Context())
	return string(rawjson.Array(cmp.Or(s.Status().Listing, &Listing{}).Lists[rpc.ListTools]))
}

// A client accepts every question, and keeps all that it hears.
type client struct {
	mu    sync.Mutex
	heard []string
}

func (c *client) Notify(method string, params json.RawMessage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.heard = append(c.heard, method+" "+string(params))
}

func (c *client) Ask(_ context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	c.Notify(method, params)
	return json.RawMessage(`{"action":"accept"}`), nil
}

func (c *client) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.Join(c.heard, "\n")
}

func sleeps(d time.Duration) fake.Handler {
	return func(p *fake.Peer, _ rawjson.Object) (string, *rpc.Error) {
		p.Sleep(d)
		return "", nil
	}
}
