package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// A mode is a kind of client.
type mode struct {
	modern, http bool
	// capabilities is what the client declares; empty for none.
	capabilities string
	token        string
}

const everyCapability = `{"elicitation":{},"sampling":{},"roots":{"listChanged":true}}`

// eachMode runs a test with clients of both generations, on both transports.
func eachMode(t *testing.T, test func(*testing.T, mode)) {
	t.Parallel()
	for name, m := range map[string]mode{"legacy-stdio": {}, "modern-stdio": {modern: true}, "legacy-http": {http: true}, "modern-http": {modern: true, http: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m.capabilities = everyCapability
			test(t, m)
		})
	}
}

// eachPairing is eachMode with an upstream of each generation, whose flags it passes.
func eachPairing(t *testing.T, test func(t *testing.T, m mode, flags []string)) {
	t.Parallel()
	for name, flags := range map[string][]string{"legacy-server": nil, "modern-server": {"-modern"}} {
		t.Run(name, func(t *testing.T) { eachMode(t, func(t *testing.T, m mode) { test(t, m, flags) }) })
	}
}

// A client speaks raw JSON-RPC, so that tests see the exact bytes.
type client struct {
	mode
	t       testing.TB
	process *process
	write   func(*rpc.Message)
	// hangUp cancels a request in the way of the transport, or closes standard input if id is nil.
	hangUp func(id json.RawMessage)
	hello  rawjson.Object

	mu        sync.Mutex
	answer    string // the result for every question
	lastID    int
	pending   map[string]chan *rpc.Message
	notes     []*rpc.Message
	questions []string
}

// connect starts mcpack serve, or mcpack with args, and opens a client on it.
func (h *home) connect(m mode, args ...string) *client {
	h.t.Helper()
	if args == nil {
		args = []string{"serve"}
	}
	if m.http {
		return h.listen(args...).connect(m)
	}
	return h.attach(m, h.command(h.binary, args...))
}

// attach starts any MCP server on stdio, and opens a client on it.
func (h *home) attach(m mode, p *process) *client {
	h.t.Helper()
	stdin, _ := p.StdinPipe()
	stdout, _ := p.StdoutPipe()
	p.start(h.t)
	c := &client{mode: m, t: h.t, process: p, pending: map[string]chan *rpc.Message{}}
	var writing sync.Mutex
	c.write = func(m *rpc.Message) {
		writing.Lock()
		defer writing.Unlock()
		_, _ = stdin.Write(m.Line())
	}
	c.hangUp = func(id json.RawMessage) {
		if id == nil {
			stdin.Close()
		} else {
			c.write(&rpc.Message{Method: rpc.Cancelled, Params: fmt.Appendf(nil, `{"requestId":%s}`, id)})
		}
	}
	go func() {
		for lines := rpc.NewLineReader(stdout, 2*rpc.MaxMessage); ; {
			line, err := lines.Next()
			if err != nil {
				return
			}
			c.receive(line)
		}
	}()
	c.open()
	return c
}

func (c *client) open() {
	c.t.Helper()
	if c.modern {
		c.hello = c.result(rpc.Discover, nil)
		return
	}
	c.hello = c.result(rpc.Initialize, obj{"protocolVersion": rpc.LatestLegacy, "capabilities": c.declared(), "clientInfo": obj{"name": "test", "version": "1"}})
	c.write(&rpc.Message{Method: rpc.Initialized})
}

func (c *client) declared() json.RawMessage { return rawjson.ObjectOf([]byte(c.capabilities)).JSON() }

func (c *client) receive(data []byte) {
	m, err := rpc.Parse(data)
	if err != nil {
		panic(fmt.Sprintf("mcpack wrote something that is not a message: %.200s", data))
	}
	if m.IsRequest() {
		go c.write(&rpc.Message{ID: m.ID, Result: c.reply(m.Method, m.Params)})
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if m.Method != "" {
		c.notes = append(c.notes, m)
	} else if waiting := c.pending[string(m.ID)]; waiting != nil {
		delete(c.pending, string(m.ID))
		waiting <- m
	}
}

func (c *client) reply(method string, params json.RawMessage) json.RawMessage {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.questions = append(c.questions, method+" "+string(params))
	return rawjson.ObjectOf([]byte(c.answer)).JSON()
}

func (c *client) answerWith(result string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answer = result
}

func (c *client) asked() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.Join(c.questions, "\n")
}

// heard returns the params of the notifications of one method so far.
func (c *client) heard(method string) (params []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, m := range c.notes {
		if m.Method == method {
			params = append(params, string(m.Params))
		}
	}
	return params
}

func (c *client) awaitNotes(method string, n int) {
	c.t.Helper()
	eventually(c.t, "the client hears "+method, func() bool { return len(c.heard(method)) >= n })
}

// A pending is a request that has been sent.
type pending struct {
	id       json.RawMessage
	response chan *rpc.Message
}

func (c *client) begin(method string, params obj) pending {
	raw := rawjson.Object{}
	if params != nil {
		raw = rawjson.ObjectOf(rawjson.Must(params))
	}
	if c.modern {
		raw = rpc.WithMeta(raw, raw.Object("_meta").With(rpc.MetaVersion, rawjson.Quote(rpc.Modern)).With(rpc.MetaCapabilities, c.declared()))
	}
	c.mu.Lock()
	c.lastID++
	p := pending{json.RawMessage(strconv.Itoa(c.lastID)), make(chan *rpc.Message, 1)}
	c.pending[string(p.id)] = p.response
	c.mu.Unlock()
	c.write(&rpc.Message{ID: p.id, Method: method, Params: raw.JSON()})
	return p
}

func (p pending) wait() *rpc.Message {
	timer := time.NewTimer(patience)
	defer timer.Stop()
	select {
	case m := <-p.response:
		return m
	case <-timer.C:
		return &rpc.Message{Error: rpc.Errorf(0, "no response")}
	}
}

// request makes a request, and goes through its rounds of questions as a modern client must.
func (c *client) request(method string, params obj) *rpc.Message {
	for {
		response := c.begin(method, params).wait()
		if !c.modern || !rpc.NeedsInput(response.Result) {
			return response
		}
		result, answers := rawjson.ObjectOf(response.Result), obj{}
		for _, m := range result.Object("inputRequests") {
			question := rawjson.ObjectOf(m.Value)
			answers[m.Key] = c.reply(question.Text("method"), question.Get("params"))
		}
		params = with(with(maps.Clone(params), "inputResponses", answers), "requestState", result.Text("requestState"))
	}
}

func (c *client) result(method string, params obj) rawjson.Object {
	c.t.Helper()
	response := c.request(method, params)
	if response.Error != nil {
		c.t.Fatalf("%s: error %d: %v", method, response.Error.Code, response.Error)
	}
	return rawjson.ObjectOf(response.Result)
}

func callOf(name string, arguments any) obj { return obj{"name": name, "arguments": arguments} }

// call returns the text of a call that must succeed.
func (c *client) call(name string, arguments any) string {
	c.t.Helper()
	result := c.result(rpc.CallTool, callOf(name, arguments))
	if result.Bool("isError") {
		c.t.Fatalf("%s failed: %s", name, rpc.ResultText(result))
	}
	return rpc.ResultText(result)
}

// failure returns the text of a call that must be a tool error.
func (c *client) failure(name string, arguments any) string {
	c.t.Helper()
	result := c.result(rpc.CallTool, callOf(name, arguments))
	if !result.Bool("isError") {
		c.t.Fatalf("%s did not fail: %.500s", name, result.JSON())
	}
	return rpc.ResultText(result)
}

func (c *client) searchWith(arguments obj) (reply discovery.Reply) {
	c.t.Helper()
	if err := json.Unmarshal([]byte(c.call("search_tools", arguments)), &reply); err != nil {
		c.t.Fatal(err)
	}
	return reply
}

func (c *client) search(query string) discovery.Reply {
	c.t.Helper()
	return c.searchWith(obj{"query": query})
}

// listed returns one field of each entry of a list, joined by spaces.
func (c *client) listed(method, field, key string) string {
	c.t.Helper()
	var names []string
	for _, entry := range c.result(method, nil).Array(field) {
		names = append(names, rawjson.ObjectOf(entry).Text(key))
	}
	return strings.Join(names, " ")
}

func (c *client) toolNames() string {
	c.t.Helper()
	return c.listed(rpc.ListTools, "tools", "name")
}

// follow asks for list changes, and for updates of some resources, in the client's generation.
func (c *client) follow(uris ...string) {
	c.t.Helper()
	if c.toolNames(); c.modern {
		before := len(c.heard(rpc.Acknowledged))
		c.begin(rpc.Listen, obj{"notifications": obj{"toolsListChanged": true, "resourceSubscriptions": uris}})
		c.awaitNotes(rpc.Acknowledged, before+1)
		return
	}
	for _, uri := range uris {
		c.result(rpc.Subscribe, obj{"uri": uri})
	}
}
