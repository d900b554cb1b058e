//go:build integration && linux

package e2e

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/testkit/netns"
)

// A step is one call of the scripted model.
type step struct {
	server, tool string
	arguments    obj
}

// searching searches twice, and calls what it found.
var searching = []step{
	{"mcpack", "search_tools", obj{"query": "sum of two numbers"}},
	{"mcpack", "search_tools", obj{"query": "sum of two numbers"}},
	{"mcpack", "call_tool", callOf("everything__get-sum", obj{"a": 19, "b": 23})},
}

// A model answers a client's turns from a script, and keeps the last conversation that it saw.
type model struct {
	*httptest.Server
	mu           sync.Mutex
	script       []step
	turn         int
	conversation string
}

// newModel serves paths that hold endpoint. say writes one turn: a call, or the last words if the step is empty.
func newModel(t *testing.T, endpoint string, say func(w io.Writer, turn int, s step)) *model {
	m := &model{script: searching}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if !strings.HasSuffix(r.URL.Path, endpoint) {
			http.NotFound(w, r)
			return
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		w.Header().Set("Content-Type", "text/event-stream")
		if len(rawjson.ObjectOf(body).Array("tools")) == 0 && !strings.Contains(string(body), `"additional_tools"`) { // a request on the side, as for a title
			say(w, m.turn, step{})
			return
		}
		m.conversation = string(body)
		say(w, m.turn, append(slices.Clip(m.script), step{})[min(m.turn, len(m.script))])
		m.turn++
	}))
	t.Cleanup(m.Close)
	return m
}

// play starts a new conversation.
func (m *model) play(script []step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script, m.turn = script, 0
}

func writeEvents(w io.Writer, events ...obj) {
	for _, event := range events {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], rawjson.Must(event))
	}
}

func (m *model) check(t *testing.T, output string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	seen := strings.ReplaceAll(m.conversation, `\`, "")
	for _, want := range []string{`"name":"everything__get-sum","loaded":false`, `"name":"everything__get-sum","loaded":true`, "is 42"} {
		if !strings.Contains(seen, want) {
			t.Errorf("the model never saw %s\nclient: %s\nconversation: %s", want, output, seen[max(len(seen)-3000, 0):])
		}
	}
	lacks(t, seen, "get-tiny-image\",\"description") // a schema that it never asked for
}

// everythingHome has its catalogue cached, as after a first run: Codex goes on without a slow server.
func everythingHome(t *testing.T) *home {
	h := newHome(t, obj{"mcpServers": obj{"everything": obj{"command": installed(t, "mcp-server-everything")}}})
	h.run("search", "sum")
	return h
}

func (h *home) writeIn(dir, name, content string) {
	_ = os.MkdirAll(h.path(dir), 0o700)
	h.write(filepath.Join(dir, name), content)
}

// codex sets the real Codex up with servers, and returns its model and a way to run it.
func (h *home) codex(t *testing.T, servers string) (*model, func() string) {
	m := newModel(t, "/responses", func(w io.Writer, turn int, s step) {
		item := obj{"type": "message", "role": "assistant", "content": []obj{{"type": "output_text", "text": "Done."}}}
		if s.tool == "exec" {
			item = obj{"type": "custom_tool_call", "call_id": fmt.Sprint("call", turn), "name": s.tool, "input": s.arguments["code"]}
		} else if s.tool != "" {
			item = obj{"type": "function_call", "call_id": fmt.Sprint("call", turn), "namespace": "mcp__" + s.server, "name": s.tool, "arguments": string(rawjson.Must(s.arguments))}
		}
		response := obj{"id": fmt.Sprint("response", turn)}
		writeEvents(w, obj{"type": "response.created", "response": response}, obj{"type": "response.output_item.done", "item": item}, obj{"type": "response.completed", "response": response})
	})
	h.writeIn(".codex", "config.toml", fmt.Sprintf(`model = "scripted"
model_provider = "mock"
check_for_update_on_startup = false
[analytics]
enabled = false
[feedback]
enabled = false
[features]
plugins = false
apps = false
[model_providers.mock]
name = "mock"
base_url = %q
env_key = "MOCK_KEY"
wire_api = "responses"
%s`, m.URL, servers))
	h.env = []string{"MOCK_KEY=none"}
	return m, func() string {
		output, _ := h.output(installed(t, "codex"), "exec", "--skip-git-repo-check", "go")
		return output
	}
}

func (h *home) codexModel(name string) {
	h.write(".codex/config.toml", strings.Replace(h.read(".codex/config.toml"), "scripted", name, 1))
}

// gemini is codex for Gemini CLI.
func (h *home) gemini(t *testing.T, settings obj) (*model, func() string) {
	m := newModel(t, "streamGenerateContent", func(w io.Writer, _ int, s step) {
		part := obj{"text": "Done."}
		if s.tool != "" {
			part = obj{"functionCall": obj{"name": "mcp_" + s.server + "_" + s.tool, "args": s.arguments}}
		}
		fmt.Fprintf(w, "data: %s\n\n", rawjson.Must(obj{"candidates": []obj{{"content": obj{"role": "model", "parts": []obj{part}}, "finishReason": "STOP"}}}))
	})
	maps.Copy(settings, obj{
		"security":  obj{"auth": obj{"selectedType": "gemini-api-key"}, "folderTrust": obj{"enabled": false}},
		"telemetry": obj{"enabled": false},
		"privacy":   obj{"usageStatisticsEnabled": false},
		"general":   obj{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
	})
	h.writeIn(".gemini", "settings.json", string(rawjson.Must(settings)))
	h.env = []string{"GEMINI_API_KEY=none", "GOOGLE_GEMINI_BASE_URL=" + m.URL}
	return m, func() string {
		output, _ := h.output(installed(t, "gemini"), "-m", "gemini-2.5-flash", "-p", "go")
		return output
	}
}

// claude is codex for Claude Code.
func (h *home) claude(t *testing.T, servers, settings obj) (*model, func() string) {
	m := newModel(t, "/v1/messages", func(w io.Writer, turn int, s step) {
		name := s.tool
		if s.server != "" {
			name = "mcp__" + s.server + "__" + s.tool
		}
		claudeTurn(w, turn, name, s.arguments)
	})
	h.write(".claude.json", string(rawjson.Must(obj{"mcpServers": servers})))
	h.writeIn(".claude", "settings.json", string(rawjson.Must(settings)))
	h.env = []string{"ANTHROPIC_API_KEY=none", "ANTHROPIC_BASE_URL=" + m.URL, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "MCP_CONNECTION_NONBLOCKING=0"}
	return m, func() string {
		output, _ := h.output(installed(t, "claude"), "-p", "go")
		return output
	}
}

// claudeTurn writes one message of Claude's: a call of the tool, or the last words if there is none.
func claudeTurn(w io.Writer, turn int, tool string, arguments obj) {
	block, delta, stop := obj{"type": "text", "text": ""}, obj{"type": "text_delta", "text": "Done."}, "end_turn"
	if tool != "" {
		block, stop = obj{"type": "tool_use", "id": fmt.Sprint("toolu_", turn), "name": tool, "input": obj{}}, "tool_use"
		delta = obj{"type": "input_json_delta", "partial_json": string(rawjson.Must(arguments))}
	}
	usage := obj{"input_tokens": 1, "output_tokens": 1}
	writeEvents(w,
		obj{"type": "message_start", "message": obj{"id": fmt.Sprint("msg_", turn), "type": "message", "role": "assistant", "model": "scripted", "content": []obj{}, "usage": usage}},
		obj{"type": "content_block_start", "index": 0, "content_block": block},
		obj{"type": "content_block_delta", "index": 0, "delta": delta},
		obj{"type": "content_block_stop", "index": 0},
		obj{"type": "message_delta", "delta": obj{"stop_reason": stop}, "usage": usage},
		obj{"type": "message_stop"})
}

func TestCodex(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	h := everythingHome(t)
	m, run := h.codex(t, fmt.Sprintf(`[mcp_servers.mcpack]
command = %q
env = { MCPACK_HOME = %q }
required = true
default_tools_approval_mode = "approve"
`, h.binary, h.dir))
	m.check(t, run())
}

func TestGeminiCLI(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	h := everythingHome(t)
	m, run := h.gemini(t, obj{"mcpServers": obj{"mcpack": obj{"command": h.binary, "env": obj{"MCPACK_HOME": h.dir}, "trust": true}}})
	m.check(t, run())
}

func TestPythonSDK(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	h := everythingHome(t)
	script, _ := filepath.Abs("testdata/client.py")
	output, passed := h.output(installed(t, "python3"), script, h.binary, h.listen("serve").url)
	if !passed || strings.Count(output, "everything__get-sum: The sum of 19 and 23 is 42") != 4 {
		t.Errorf("want four sums, got:\n%s", output)
	}
	contains(t, output, "2025-11-25", "2026-07-28")
}
