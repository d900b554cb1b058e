//go:build integration && linux

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/testkit/netns"
)

// The steps of the scripted model: it searches twice, and calls what it found.
var steps = []struct {
	tool      string
	arguments obj
}{
	{"search_tools", obj{"query": "sum of two numbers"}},
	{"search_tools", obj{"query": "sum of two numbers"}},
	{"call_tool", callOf("everything__get-sum", obj{"a": 19, "b": 23})},
}

// A model answers a client's turns from the script, and keeps the last conversation that it saw.
type model struct {
	*httptest.Server
	mu           sync.Mutex
	turn         int
	conversation string
}

// newModel serves paths that hold endpoint. say writes one turn: a call, or the last words if tool is empty.
func newModel(t *testing.T, endpoint string, say func(w io.Writer, turn int, tool string, arguments obj)) *model {
	m := &model{}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if !strings.Contains(r.URL.Path, endpoint) {
			http.NotFound(w, r)
			return
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		w.Header().Set("Content-Type", "text/event-stream")
		if m.conversation = string(body); m.turn < len(steps) {
			say(w, m.turn, steps[m.turn].tool, steps[m.turn].arguments)
		} else {
			say(w, m.turn, "", nil)
		}
		m.turn++
	}))
	t.Cleanup(m.Close)
	return m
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

func TestCodex(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	m := newModel(t, "/responses", func(w io.Writer, turn int, tool string, arguments obj) {
		item := obj{"type": "message", "role": "assistant", "content": []obj{{"type": "output_text", "text": "Done."}}}
		if tool != "" {
			item = obj{"type": "function_call", "call_id": fmt.Sprint("call", turn), "namespace": "mcp__mcpack", "name": tool, "arguments": string(rawjson.Must(arguments))}
		}
		response := obj{"id": fmt.Sprint("response", turn)}
		for _, event := range []obj{{"type": "response.created", "response": response}, {"type": "response.output_item.done", "item": item}, {"type": "response.completed", "response": response}} {
			fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], rawjson.Must(event))
		}
	})
	h := everythingHome(t)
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
[mcp_servers.mcpack]
command = %q
env = { MCPACK_HOME = %q }
required = true
default_tools_approval_mode = "approve"
`, m.URL, h.binary, h.dir))
	h.env = []string{"MOCK_KEY=none"}
	output, _ := h.output(installed(t, "codex"), "exec", "--skip-git-repo-check", "go")
	m.check(t, output)
}

func TestGeminiCLI(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	m := newModel(t, "streamGenerateContent", func(w io.Writer, _ int, tool string, arguments obj) {
		part := obj{"text": "Done."}
		if tool != "" {
			part = obj{"functionCall": obj{"name": "mcp_mcpack_" + tool, "args": arguments}}
		}
		fmt.Fprintf(w, "data: %s\n\n", rawjson.Must(obj{"candidates": []obj{{"content": obj{"role": "model", "parts": []obj{part}}, "finishReason": "STOP"}}}))
	})
	h := everythingHome(t)
	h.writeIn(".gemini", "settings.json", string(rawjson.Must(obj{
		"security":   obj{"auth": obj{"selectedType": "gemini-api-key"}, "folderTrust": obj{"enabled": false}},
		"telemetry":  obj{"enabled": false},
		"privacy":    obj{"usageStatisticsEnabled": false},
		"general":    obj{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
		"mcpServers": obj{"mcpack": obj{"command": h.binary, "env": obj{"MCPACK_HOME": h.dir}, "trust": true}},
	})))
	h.env = []string{"GEMINI_API_KEY=none", "GOOGLE_GEMINI_BASE_URL=" + m.URL}
	output, _ := h.output(installed(t, "gemini"), "-m", "gemini-2.5-flash", "-p", "go")
	m.check(t, output)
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
