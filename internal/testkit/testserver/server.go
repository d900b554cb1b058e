// Package testserver is an MCP server on stdio that misbehaves on request. Tests
// run it as a real process, and choose its faults by flags and by the tool they call.
package testserver

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// Name is the program name under which a test binary should call [Main].
const Name = "testserver"

type server struct {
	modern, both, echoInput bool
	probe                   string
	journal                 string
	instructions            string
	extra, catalog          string

	out sync.Mutex

	mu        sync.Mutex
	added     []json.RawMessage
	asked     map[string]chan *rpc.Message
	lastAsked int
	listeners []json.RawMessage // ids of open listen requests
	watched   map[string]bool
}

// Main runs the server and exits.
func Main() {
	s := &server{asked: map[string]chan *rpc.Message{}, watched: map[string]bool{}}
	flags := flag.NewFlagSet(Name, flag.ExitOnError)
	flags.BoolVar(&s.modern, "modern", false, "speak only protocol 2026-07-28")
	flags.BoolVar(&s.both, "both", false, "speak the generation of the first request")
	flags.StringVar(&s.probe, "probe", "refuse", "what a legacy server does with server/discover: refuse, ignore or exit")
	flags.StringVar(&s.journal, "journal", "", "a file that gets every message received, and a line for each start")
	flags.StringVar(&s.instructions, "instructions", "", "the server's instructions; $VAR is filled in")
	flags.StringVar(&s.extra, "tools", "", "a file with a JSON array of further tool definitions")
	flags.StringVar(&s.catalog, "catalog", "", "a file with a tools/list result, to offer in place of the server's own tools")
	flags.BoolVar(&s.echoInput, "echo-input", false, "print each line that is read")
	delay := flags.Duration("delay", 0, "how long to take to start")
	failWhile := flags.String("fail-while", "", "fail to start while this file exists")
	stubborn := flags.Bool("stubborn", false, "ignore the end of input and SIGTERM")
	linger := flags.Bool("linger", false, "only sleep, as a grandchild")
	_ = flags.Parse(os.Args[1:]) // it exits on an error

	if *stubborn || *linger {
		signal.Ignore(syscall.SIGTERM, syscall.SIGPIPE)
	}
	s.note([]byte("start " + strconv.Itoa(os.Getpid())))
	if _, err := os.Stat(*failWhile); err == nil {
		fmt.Fprintln(os.Stderr, "cannot log in with", os.Getenv("API_TOKEN"))
		os.Exit(3)
	}
	if time.Sleep(*delay); !*linger {
		s.read()
	}
	if *stubborn || *linger {
		time.Sleep(2 * time.Minute)
	}
	os.Exit(0)
}

func (s *server) note(line []byte) {
	if f, err := os.OpenFile(s.journal, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintf(f, "%s\n", line[:min(len(line), 2000)])
		f.Close()
	}
}

func (s *server) write(line []byte) {
	s.out.Lock()
	defer s.out.Unlock()
	_, _ = os.Stdout.Write(line) // the reader notices when mcpack is gone
}

func (s *server) send(m *rpc.Message) { s.write(m.Line()) }

func (s *server) notify(method, params string) {
	s.send(&rpc.Message{Method: method, Params: json.RawMessage(params)})
}

func (s *server) read() {
	lines := rpc.NewLineReader(os.Stdin, 2*rpc.MaxMessage)
	for first := true; ; first = false {
		line, err := lines.Next()
		if err != nil {
			return
		}
		if first && s.both {
			s.modern = bytes.Contains(line, []byte(rpc.Discover))
		}
		if s.echoInput {
			s.write(fmt.Appendf(nil, "received: %s\n%[1]s\n", line))
		}
		if s.journal != "" {
			s.note(line)
		}
		switch m, _ := rpc.Parse(line); {
		case m.Method == rpc.CallTool && rawjson.ObjectOf(m.Params).Text("name") == "deafen":
			s.send(&rpc.Message{ID: m.ID, Result: rpc.ToolResult("deaf", false)})
			time.Sleep(2 * time.Minute)
		case m.IsRequest():
			go s.respond(m)
		case m.Method == "":
			s.mu.Lock()
			s.asked[string(m.ID)] <- m
			s.mu.Unlock()
		}
	}
}

func (s *server) respond(m *rpc.Message) {
	if result, err := s.handle(m, rawjson.ObjectOf(m.Params)); result != nil || err != nil {
		s.send(&rpc.Message{ID: m.ID, Result: result, Error: err})
	}
}

func jsonf(format string, args ...any) (json.RawMessage, *rpc.Error) {
	return fmt.Appendf(nil, format, args...), nil
}

const capabilities = `{"tools":{"listChanged":true},"prompts":{},"resources":{"subscribe":true},"completions":{},"logging":{}}`

// handle returns neither a result nor an error for a request that gets no response.
func (s *server) handle(m *rpc.Message, params rawjson.Object) (json.RawMessage, *rpc.Error) {
	instructions, pid := rawjson.Quote(os.ExpandEnv(s.instructions)), os.Getpid()
	versions := rpc.Versions()
	if !s.both {
		versions = versions[:1]
	}
	switch {
	case s.modern && params.Object("_meta").Text(rpc.MetaVersion) != rpc.Modern:
		return nil, rpc.Errorf(rpc.CodeUnsupportedVersion, "unsupported protocol version")
	case m.Method == rpc.Discover && s.modern:
		return jsonf(`{"supportedVersions":%s,"capabilities":%s,"instructions":%s}`, rawjson.Must(versions), capabilities, instructions)
	case m.Method == rpc.Discover && s.probe == "ignore":
		return nil, nil
	case m.Method == rpc.Discover && s.probe == "exit":
		os.Exit(1)
	}
	switch m.Method {
	case rpc.Initialize:
		s.notify(rpc.Log, `{"level":"debug","data":"a notification before the handshake is over"}`)
		return jsonf(`{"protocolVersion":"2025-06-18","capabilities":%s,"serverInfo":{"name":"test","version":"1"},"instructions":%s}`, capabilities, instructions)
	case rpc.ListTools:
		return s.listTools(params.Text("cursor"))
	case rpc.CallTool:
		return s.callTool(m, params)
	case rpc.ListPrompts:
		return jsonf(`{"prompts":[{"name":"greet","x-extra":1}]}`)
	case rpc.GetPrompt:
		return jsonf(`{"messages":[{"role":"user","content":%s}]}`, rpc.TextBlock(params.Text("name")+" "+params.Object("arguments").Text("who")))
	case rpc.ListResources:
		return jsonf(`{"resources":[{"uri":"test://note","name":"note"}]}`)
	case rpc.ListTemplates:
		return jsonf(`{"resourceTemplates":[{"uriTemplate":"test://item/{id}","name":"item"}]}`)
	case rpc.ReadResource:
		return jsonf(`{"contents":[{"uri":%s,"text":"from %d"}]}`, params.Get("uri"), pid)
	case rpc.Complete:
		return jsonf(`{"completion":{"values":[%s]}}`, rawjson.Quote(string(params.Get("ref"))))
	case rpc.Subscribe, rpc.Unsubscribe, rpc.SetLevel, rpc.Listen:
		return s.subscribe(m, params)
	}
	return nil, rpc.Errorf(rpc.CodeMethodNotFound, "method not found")
}

func (s *server) subscribe(m *rpc.Message, params rawjson.Object) (json.RawMessage, *rpc.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m.Method != rpc.Listen {
		s.watched[params.Text("uri")] = m.Method == rpc.Subscribe
		return jsonf(`{}`)
	}
	for _, uri := range params.Object("notifications").Array("resourceSubscriptions") {
		s.watched[rawjson.String(uri)] = true
	}
	s.listeners = append(s.listeners, m.ID)
	s.notify(rpc.Acknowledged, fmt.Sprintf(`{"_meta":{%q:%s},"notifications":%s}`, rpc.MetaSubscription, m.ID, params.Get("notifications")))
	return nil, nil
}

// ask sends a request to the client and waits for its response.
func (s *server) ask(method string, params json.RawMessage) *rpc.Message {
	answer := make(chan *rpc.Message, 1)
	s.mu.Lock()
	s.lastAsked++
	id := rawjson.Quote("q" + strconv.Itoa(s.lastAsked))
	s.asked[string(id)] = answer
	s.mu.Unlock()
	s.send(&rpc.Message{ID: id, Method: method, Params: params})
	return <-answer
}
