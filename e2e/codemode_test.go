//go:build integration && linux

package e2e

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/testkit/netns"
)

// Codex's current models call tools from JavaScript, which must see every row.
func TestCodexScriptsGetWholeResults(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	const script = `const r = await tools.mcp__files__read_text_file({path: %q}); text("rows: " + JSON.parse(r.content[0].text).length);`
	h := newHome(t, obj{})
	rows := make([]obj, 2000)
	for i := range rows {
		rows[i] = obj{"id": i, "sku": fmt.Sprint("item-", i*7919)}
	}
	file := h.write("rows.json", string(rawjson.Must(rows)))
	var seen atomic.Pointer[string]
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if !strings.Contains(r.URL.Path, "/responses") {
			http.NotFound(w, r)
			return
		}
		item := obj{"type": "custom_tool_call", "call_id": "call0", "name": "exec", "input": fmt.Sprintf(script, file)}
		if seen.Swap(new(string(body))) != nil {
			item = obj{"type": "message", "role": "assistant", "content": []obj{{"type": "output_text", "text": "Done."}}}
		}
		w.Header().Set("Content-Type", "text/event-stream")
		response := obj{"id": "response"}
		for _, event := range []obj{{"type": "response.created", "response": response}, {"type": "response.output_item.done", "item": item}, {"type": "response.completed", "response": response}} {
			fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], rawjson.Must(event))
		}
	}))
	defer model.Close()
	wrap := []string{"wrap", "--expose", "all", "--verbatim-names", "--client-name", "codex", "--server-name", "files", "--", installed(t, "mcp-server-filesystem"), h.dir}
	h.writeIn(".codex", "config.toml", fmt.Sprintf(`model = "gpt-6.2-sol"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false }
model_providers.mock = { name = "mock", base_url = %q, env_key = "MOCK_KEY", wire_api = "responses" }
[mcp_servers.files]
command = %q
args = %s
env = { MCPACK_HOME = %q }
required = true
startup_timeout_sec = 60
default_tools_approval_mode = "approve"
`, model.URL, h.binary, rawjson.Must(wrap), h.dir))
	h.env = []string{"MOCK_KEY=none"}
	output, _ := h.output(installed(t, "codex"), "exec", "--skip-git-repo-check", "go")
	if last := *cmp.Or(seen.Load(), new("")); !strings.Contains(last, "rows: 2000") {
		t.Errorf("client: %s\nconversation: %s", output, last[max(len(last)-3000, 0):])
	}
	// The same call from a model is paged.
	contains(t, h.connect(mode{}, wrap...).call("read_text_file", obj{"path": file}), "Partial")
}
