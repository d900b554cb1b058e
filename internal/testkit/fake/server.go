package fake

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/relay/pipe"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// A Server is a program that can be started many times. The zero value is a
// legacy server whose tools answer with their own names.
type Server struct {
	// Versions is what it answers server/discover with; empty for a legacy server.
	Versions string
	// Capabilities are those of its hello, if it has more than tools.
	Capabilities string

	mu           sync.Mutex
	tools        []string
	instructions string
	handlers     map[string]Handler
	processes    []*Peer
	broken       error
}

// The generations that a server may speak.
const (
	ModernOnly = `["2026-07-28"]`
	Both       = `["2026-07-28","2025-11-25"]`
)

// Tool is a definition, with more fields if any are given.
func Tool(name string, more ...string) string {
	return "{" + strings.Join(append([]string{`"name":"` + name + `","inputSchema":{"type":"object"}`}, more...), ",") + "}"
}

// ReadOnly is the field that marks a [Tool] so.
const ReadOnly = `"annotations":{"readOnlyHint":true}`

// List sets its tools, and tells the processes that are running.
func (s *Server) List(tools ...string) *Server {
	s.ListQuietly(tools...)
	for _, p := range s.Running() {
		p.Notify(rpc.ToolsChanged, "")
	}
	return s
}

// ListQuietly sets its tools.
func (s *Server) ListQuietly(tools ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tools = tools
}

// Instruct sets the instructions of its next start.
func (s *Server) Instruct(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.instructions = text
}

// On sets the handler of a method, or of a tool.
func (s *Server) On(name string, h Handler) *Server {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.handlers == nil {
		s.handlers = map[string]Handler{}
	}
	s.handlers[name] = h
	return s
}

// Answer gives a method, or a tool, one result.
func (s *Server) Answer(name, result string) *Server {
	return s.On(name, func(*Peer, rawjson.Object) (string, *rpc.Error) { return result, nil })
}

// Break makes its starts fail with err, or succeed again if that is nil.
func (s *Server) Break(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.broken = err
}

// A Process is one start of a server.
type Process struct {
	*Peer
	stdin  *io.PipeWriter
	stdout *io.PipeReader
}

type waitingWriter struct{ io.Writer }

func (waitingWriter) TryWrite([]byte) (int, error) { return 0, nil }

// Pipes returns its standard input and output.
func (p *Process) Pipes() (pipe.Writer, io.ReadCloser) { return waitingWriter{p.stdin}, p.stdout }

// Status waits for its end.
func (p *Process) Status() string {
	<-p.done
	return "exit status 1"
}

// Launch starts it.
func (s *Server) Launch() (*Process, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.broken != nil {
		return nil, s.broken
	}
	in, stdin := io.Pipe()
	stdout, out := io.Pipe()
	p := &Process{newPeer(in, out, s.Respond), stdin, stdout}
	s.processes = append(s.processes, p.Peer)
	return p, nil
}

// Starts counts its processes, ended ones too.
func (s *Server) Starts() int { return len(s.all()) }

func (s *Server) all() []*Peer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.processes)
}

// Running returns the processes that have not ended.
func (s *Server) Running() []*Peer {
	return slices.DeleteFunc(s.all(), func(p *Peer) bool { return !p.Alive() })
}

// Heard is [Peer.Heard] for all its processes.
func (s *Server) Heard(method string) (params []string) {
	for _, p := range s.all() {
		params = append(params, p.Heard(method)...)
	}
	return params
}

// Respond answers one request.
func (s *Server) Respond(p *Peer, m *rpc.Message) *rpc.Message {
	params, name := rawjson.ObjectOf(m.Params), m.Method
	if name == rpc.CallTool {
		name = params.Text("name")
	}
	s.mu.Lock()
	handler, tools := s.handlers[name], strings.Join(s.tools, ",")
	hello := fmt.Sprintf(`"capabilities":%s,"instructions":%s`, cmp.Or(s.Capabilities, `{"tools":{}}`), rawjson.Quote(s.instructions))
	s.mu.Unlock()
	var result string
	var err *rpc.Error
	if handler != nil {
		result, err = handler(p, params)
	}
	switch {
	case result != "" || err != nil:
	case m.Method == rpc.Discover && s.Versions != "":
		result = `{"supportedVersions":` + s.Versions + "," + hello + "}"
	case m.Method == rpc.Initialize && s.Versions != ModernOnly:
		p.Hello, result = params, `{"protocolVersion":"2025-11-25",`+hello+"}"
	case m.Method == rpc.ListTools:
		result = `{"tools":[` + tools + `]}`
	case m.Method == rpc.CallTool:
		result = Text(name + " ran")
	case m.Method == rpc.Ping:
		result = "{}"
	default:
		err = rpc.Errorf(rpc.CodeMethodNotFound, "method not found")
	}
	return &rpc.Message{ID: m.ID, Result: json.RawMessage(result), Error: err}
}
