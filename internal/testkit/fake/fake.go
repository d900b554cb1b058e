// Package fake has MCP servers and clients that live in memory, so that the
// relay can be tested under the clock of testing/synctest.
package fake

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// A Handler answers a request. Returning neither a result nor an error leaves it to the default.
type Handler func(p *Peer, params rawjson.Object) (result string, err *rpc.Error)

// A Peer is one end of a connection: a client, or one process of a server.
type Peer struct {
	// Hello is the params of the initialize request that it got.
	Hello rawjson.Object
	// State is for handlers.
	State sync.Map

	answer func(*Peer, *rpc.Message) *rpc.Message
	out    chan []byte
	done   chan struct{}
	end    func()

	mu     sync.Mutex
	lastID int
	asked  map[string]chan *rpc.Message
	heard  []*rpc.Message
}

// newPeer serves one end of a pair of pipes. answer may return nil for no response.
func newPeer(in io.ReadCloser, out io.WriteCloser, answer func(*Peer, *rpc.Message) *rpc.Message) *Peer {
	p := &Peer{answer: answer, out: make(chan []byte), done: make(chan struct{}), asked: map[string]chan *rpc.Message{}}
	p.end = sync.OnceFunc(func() { close(p.done); in.Close(); out.Close() })
	go p.read(in)
	go func() {
		for {
			select {
			case line := <-p.out:
				_, _ = out.Write(line) // the reader notices the end
			case <-p.done:
				return
			}
		}
	}()
	return p
}

func (p *Peer) read(in io.Reader) {
	defer p.end()
	for lines := rpc.NewLineReader(in, rpc.MaxMessage); ; {
		line, err := lines.Next()
		if err != nil {
			return
		}
		m, _ := rpc.Parse(line)
		p.mu.Lock()
		p.heard = append(p.heard, m)
		waiting := p.asked[string(m.ID)]
		p.mu.Unlock()
		if m.IsRequest() {
			go func() {
				if response := p.answer(p, m); response != nil {
					p.Write(string(response.Line()))
				}
			}()
		} else if m.Method == "" && waiting != nil {
			waiting <- m
		}
	}
}

// Write sends text as it is.
func (p *Peer) Write(text string) {
	select {
	case p.out <- []byte(text):
	case <-p.done:
	}
}

// Notify sends a notification.
func (p *Peer) Notify(method, params string) {
	p.Write(string((&rpc.Message{Method: method, Params: json.RawMessage(cmp.Or(params, "{}"))}).Line()))
}

// Ask sends a request, and returns its result or its error as JSON.
func (p *Peer) Ask(method, params string) string {
	answer := make(chan *rpc.Message, 1)
	p.mu.Lock()
	p.lastID++
	id := strconv.Itoa(p.lastID)
	p.asked[id] = answer
	p.mu.Unlock()
	p.Write(string((&rpc.Message{ID: json.RawMessage(id), Method: method, Params: json.RawMessage(cmp.Or(params, "{}"))}).Line()))
	select {
	case m := <-answer:
		return Outcome(m)
	case <-p.done:
		return "the connection ended"
	}
}

// Outcome returns a response's result or its error as JSON.
func Outcome(m *rpc.Message) string {
	if m.Error != nil {
		return string(rawjson.Must(m.Error))
	}
	return string(m.Result)
}

// Heard returns the params of the requests and notifications of one method that have come.
func (p *Peer) Heard(method string) (params []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.heard {
		if m.Method == method {
			params = append(params, string(m.Params))
		}
	}
	return params
}

// Sleep waits for d, or for the end of the connection.
func (p *Peer) Sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-p.done:
	}
}

// Stop ends the connection.
func (p *Peer) Stop() { p.end() }

// Alive reports whether the connection stands.
func (p *Peer) Alive() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// Client connects to serve, and gives answer to every question.
func Client(t *testing.T, serve func(context.Context, io.Reader, io.Writer) error, answer string) *Peer {
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	go func() {
		_ = serve(t.Context(), in, out) // the client sees the end
		out.Close()
	}()
	p := newPeer(fromServer, toServer, func(_ *Peer, m *rpc.Message) *rpc.Message {
		if answer == "" {
			return nil
		}
		return &rpc.Message{ID: m.ID, Result: json.RawMessage(answer)}
	})
	t.Cleanup(p.Stop)
	return p
}

// Initialize opens a legacy session, and returns the server's hello.
func (p *Peer) Initialize(capabilities string) string {
	defer p.Notify(rpc.Initialized, "")
	return p.Ask(rpc.Initialize, `{"protocolVersion":"2025-11-25","capabilities":`+capabilities+`}`)
}

// Modern returns params as a modern client with these capabilities sends them.
func Modern(params, capabilities string) string {
	o := rawjson.ObjectOf([]byte(cmp.Or(params, "{}")))
	return string(rpc.WithMeta(o, o.Object("_meta").With(rpc.MetaVersion, rawjson.Quote(rpc.Modern)).With(rpc.MetaCapabilities, []byte(capabilities))).JSON())
}

// Text is a tool's result of one block.
func Text(text string) string { return string(rpc.ToolResult(text, false)) }

// Want fails the test unless got holds each part, and none that is given after a "!".
func Want(t *testing.T, got any, parts ...string) {
	t.Helper()
	text := fmt.Sprint(got)
	for _, part := range parts {
		if part, unwanted := strings.CutPrefix(part, "!"); strings.Contains(text, part) == unwanted {
			t.Errorf("%q is there: %v, in %.1500s", part, unwanted, text)
		}
	}
}

// Equal fails the test unless got is want.
func Equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
