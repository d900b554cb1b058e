package testserver

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// pageSize is small so that every client of this server has to page.
const pageSize = 7

// Tools is how many tools the server has of its own.
const Tools = 20

const (
	anything = `"inputSchema":{"type":"object"}`
	readOnly = `"annotations":{"readOnlyHint":true}`
)

const definitions = `[
{"name":"echo","description":"Repeat the request's params.",` + anything + `,` + readOnly + `},
{"name":"pid","description":"Tell the process id.",` + anything + `,` + readOnly + `},
{"name":"getenv","description":"Tell an environment variable.",` + anything + `},
{"name":"raw","description":"Answer with the given result.",` + anything + `},
{"name":"fail","description":"Answer with the given protocol error.",` + anything + `},
{"name":"strict","description":"Look up an order by its number.","inputSchema":{"type":"object","properties":{"id":{"type":"integer"}},"required":["id"]},"outputSchema":{"type":"object"}},
{"name":"wipe","description":"Erase the whole disk.",` + anything + `,"annotations":{"destructiveHint":true}},
{"name":"progress","description":"Report steps, with pauses.",` + anything + `},
{"name":"log","description":"Log at two levels.",` + anything + `},
{"name":"ask","description":"Put questions to the client.",` + anything + `},
{"name":"grow","description":"Gain a tool.",` + anything + `},
{"name":"touch","description":"Update a resource.",` + anything + `},
{"name":"big","description":"Answer with many bytes.",` + anything + `,` + readOnly + `},
{"name":"hang","description":"Never answer.",` + anything + `},
{"name":"die","description":"Exit in the middle.",` + anything + `},
{"name":"deafen","description":"Stop reading input.",` + anything + `},
{"name":"junk","description":"Print rubbish first.",` + anything + `},
{"name":"nan","description":"Answer with invalid JSON.",` + anything + `},
{"name":"flood","description":"Send notifications without end.",` + anything + `},
{"name":"spawn","description":"Start grandchildren.",` + anything + `}]`

func (s *server) listTools(cursor string) (json.RawMessage, *rpc.Error) {
	if catalog, err := os.ReadFile(s.catalog); err == nil {
		return jsonf(`{"tools":%s}`, rawjson.ObjectOf(catalog).Get("tools"))
	}
	extra, _ := os.ReadFile(s.extra)
	s.mu.Lock()
	tools := append(append(rawjson.ArrayOf([]byte(definitions)), rawjson.ArrayOf(extra)...), s.added...)
	s.mu.Unlock()
	start, _ := strconv.Atoi(cursor)
	if end := start + pageSize; end < len(tools) {
		return jsonf(`{"tools":%s,"nextCursor":"%d"}`, rawjson.Array(tools[start:end]), end)
	}
	return jsonf(`{"tools":%s}`, rawjson.Array(tools[start:]))
}

func text(value any) (json.RawMessage, *rpc.Error) {
	return rpc.ToolResult(fmt.Sprint(value), false), nil
}

func number(args rawjson.Object, key string) int {
	n, _ := strconv.Atoi(string(args.Get(key)))
	return n
}

func (s *server) callTool(m *rpc.Message, params rawjson.Object) (json.RawMessage, *rpc.Error) {
	args := params.Object("arguments")
	time.Sleep(time.Duration(number(args, "after_ms")) * time.Millisecond)
	switch params.Text("name") {
	case "pid":
		return text(os.Getpid())
	case "getenv":
		return text(os.Getenv(args.Text("name")))
	case "raw":
		return args.Get("result"), nil
	case "fail":
		return nil, &rpc.Error{Code: int64(number(args, "code")), Message: args.Text("message"), Data: args.Get("data")}
	case "strict":
		if rawjson.IsString(args.Get("id")) {
			return rpc.ToolResult("no good", true), nil
		}
	case "progress":
		for step := range number(args, "steps") {
			time.Sleep(time.Duration(number(args, "pause_ms")) * time.Millisecond)
			s.notify(rpc.Progress, fmt.Sprintf(`{"progressToken":%s,"progress":%d}`, params.Object("_meta").Get("progressToken"), step+1))
		}
	case "log":
		if late := number(args, "late_ms"); late > 0 {
			time.AfterFunc(time.Duration(late)*time.Millisecond, func() { s.notify(rpc.Log, `{"level":"error","data":"late"}`) })
		}
		s.notify(rpc.Log, `{"level":"debug","data":"quiet"}`)
		s.notify(rpc.Log, `{"level":"error","data":"loud"}`)
	case "ask":
		return s.askRounds(params, args)
	case "grow", "touch":
		s.change(args)
	default:
		return s.misbehave(m, params, args)
	}
	return text("done")
}

func (s *server) change(args rawjson.Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if uri := args.Text("uri"); s.watched[uri] && uri != "" {
		s.notify(rpc.ResourceUpdated, fmt.Sprintf(`{"uri":%q}`, uri))
	}
	if args.Has("tool") {
		if s.added = append(s.added, args.Get("tool")); !s.modern || len(s.listeners) > 0 {
			s.notify(rpc.ToolsChanged, `{}`)
		}
	}
}

// askRounds asks the same question a number of times, and returns the answers.
func (s *server) askRounds(params, args rawjson.Object) (json.RawMessage, *rpc.Error) {
	rounds, method := max(number(args, "rounds"), 1), args.Text("method")
	if s.modern {
		answers := strings.Fields(params.Text("requestState"))
		if answer := params.Object("inputResponses").Get("q"); answer != nil {
			answers = append(answers, string(answer))
		}
		if len(answers) == rounds {
			return text(strings.Join(answers, " "))
		}
		return jsonf(`{"resultType":"input_required","inputRequests":{"q":{"method":%q,"params":%s}},"requestState":%s}`,
			method, args.Get("params"), rawjson.Quote(" "+strings.Join(answers, " ")))
	}
	var answers []string
	for range rounds {
		answer := s.ask(method, args.Get("params"))
		if answer.Error != nil {
			return rpc.ToolResult(answer.Error.Message, true), nil
		}
		answers = append(answers, string(answer.Result))
	}
	return text(strings.Join(answers, " "))
}

func (s *server) misbehave(m *rpc.Message, params, args rawjson.Object) (json.RawMessage, *rpc.Error) {
	switch params.Text("name") {
	case "big":
		const line = "a line of an ordinary result\\n"
		size := number(args, "bytes")
		result := `{"content":[{"type":"text","text":"` + strings.Repeat(line, size/len(line)) + `"}]}`
		if args.Bool("id_last") {
			s.write(fmt.Appendf(nil, `{"result":%s,"jsonrpc":"2.0","id":%s}`+"\n", result, m.ID))
			return nil, nil
		}
		return json.RawMessage(result), nil
	case "hang":
		return nil, nil
	case "die":
		fmt.Fprintln(os.Stderr, "fatal: the key", os.Getenv("API_TOKEN"), "was refused")
		os.Exit(3)
	case "junk":
		s.write([]byte("Listening on stdio\n{\"not\":\"a message\"}\n\xff\xfe\n[1,2]\nno line break: "))
	case "nan":
		return json.RawMessage(`{"content":[],"structuredContent":{"x":NaN}}`), nil
	case "flood":
		for end := time.Now().Add(time.Duration(number(args, "ms")) * time.Millisecond); time.Now().Before(end); {
			s.write([]byte("rubbish\n"))
			s.notify(rpc.ToolsChanged, `{}`)
			s.notify(rpc.Progress, `{"progressToken":"nobody","progress":1}`)
		}
	case "spawn":
		return spawn()
	}
	return text(string(m.Params))
}

// spawn starts a grandchild, and one in a session of its own where setsid exists.
func spawn() (json.RawMessage, *rpc.Error) {
	pids := []int{os.Getpid()}
	for _, cmd := range []*exec.Cmd{exec.Command(os.Args[0], "-linger"), exec.Command("setsid", os.Args[0], "-linger")} {
		if cmd.Stdout = os.Stdout; cmd.Start() == nil {
			pids = append(pids, cmd.Process.Pid)
		}
	}
	return text(string(rawjson.Must(pids)))
}
