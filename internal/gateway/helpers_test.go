package gateway

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/relay/process"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/sqlite"
	"github.com/mcpack-dev/mcpack/internal/testkit/fake"
)

var want = fake.Want

// A rig is a gateway's folders and servers. A server's command is its key in programs.
type rig struct {
	*testing.T
	dirs     config.Dirs
	programs map[string]*fake.Server
}

// bubble runs a test under a fake clock, with the servers a and b.
func bubble(t *testing.T, test func(r *rig, a, b *fake.Server)) {
	t.Helper()
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		t.Cleanup(func() { time.Sleep(time.Minute) })
		a, b := new(fake.Server).List(fake.Tool("echo", fake.ReadOnly), fake.Tool("wipe")), new(fake.Server).List(fake.Tool("other"))
		test(&rig{t, config.Dirs{Config: dir, Data: dir, Cache: filepath.Join(dir, "cache")}, map[string]*fake.Server{"a": a, "b": b}}, a, b)
	})
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// config has the given keys, and both servers unless it names its own.
func (r *rig) config(keys string) *config.Config {
	r.Helper()
	o := rawjson.ObjectOf([]byte("{"+keys+"}")).With("search", json.RawMessage(`{"semantic":"off"}`))
	if !o.Has("mcpServers") {
		o = o.With("mcpServers", json.RawMessage(`{"a":{"command":"a"},"b":{"command":"b"}}`))
	}
	cfg, err := config.Parse(filepath.Join(r.dirs.Config, "config.json"), o.JSON())
	if err != nil {
		r.Fatal(err)
	}
	return cfg
}

func (r *rig) open(keys string, opts Options) *Gateway {
	r.Helper()
	opts.Dirs, opts.Log = r.dirs, slog.New(slog.DiscardHandler)
	opts.Launch = func(c process.Command) (upstream.Program, error) { return r.programs[c.Name].Launch() }
	if opts.Store == nil {
		opts.Store = r.store()
	}
	g, err := New(r.config(keys), opts)
	if err != nil {
		r.Fatal(err)
	}
	r.Cleanup(g.Close)
	return g
}

func (r *rig) store() store.Store {
	s := sqlite.New(r.dirs.Data, store.Options{})
	r.Cleanup(func() { s.Close() })
	return s
}

// A client is a legacy one on stdio.
type client struct {
	*fake.Peer
	hello string
}

const accept, decline = `{"action":"accept"}`, `{"action":"decline"}`

func (r *rig) connect(g *Gateway, capabilities, answer string) client {
	p := fake.Client(r.T, g.Server().ServeStdio, answer)
	return client{p, p.Initialize(capabilities)}
}

func callOf(name, arguments string) string {
	return `{"name":"` + name + `","arguments":` + cmp.Or(arguments, "{}") + "}"
}

func (c client) call(name, arguments string) string {
	return c.Ask(rpc.CallTool, callOf(name, arguments))
}

func (c client) search(query string) string {
	return c.call(discovery.SearchTool, `{"query":"`+query+`"}`)
}

type openGate struct{}

func (openGate) Admit(http.ResponseWriter, *http.Request, downstream.Identity, int) func() {
	return func() {}
}

func (openGate) Still(*http.Request, downstream.Identity) bool { return true }

// A visitor is a modern client over HTTP.
type visitor struct {
	g            *Gateway
	who          downstream.Identity
	capabilities string
}

func (v visitor) ask(method, params string) string {
	params = fake.Modern(params, cmp.Or(v.capabilities, "{}"))
	body := (&rpc.Message{ID: json.RawMessage("1"), Method: method, Params: json.RawMessage(params)}).Line()
	req, w := httptest.NewRequest(http.MethodPost, "/mcp", bytes.NewReader(body)), httptest.NewRecorder()
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set(rpc.HeaderVersion, rpc.Modern)
	for _, mirror := range rpc.Mirrors(method, rawjson.ObjectOf([]byte(params))) {
		mirror.Set(req.Header)
	}
	v.g.Server().Endpoint(req.Context(), req.Context(), openGate{}).Serve(w, req, v.who)
	return w.Body.String()
}

// reply is the request for the next round.
func reply(params, question, key, answer string) string {
	state := rawjson.ObjectOf([]byte(question)).Object("result").Text("requestState")
	return string(withRound(rawjson.ObjectOf([]byte(params)), json.RawMessage(`{"`+key+`":`+answer+"}"), state).JSON())
}

// rows is a list that is far over the budget.
func rows() string {
	var all []json.RawMessage
	for i := range 3000 {
		all = append(all, fmt.Appendf(nil, `{"id":%d,"sku":"item-%d"}`, i, i*7919))
	}
	return string(rawjson.Array(all))
}

// middleRow is in the whole of rows, and previewMark in a preview.
const middleRow, previewMark = "item-11878500", "mcpack/result"
