//go:build integration && linux

package e2e

import (
	"fmt"
	"strings"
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
	wrap := []string{"wrap", "--expose", "all", "--verbatim-names", "--client-name", "codex", "--server-name", "files", "--", installed(t, "mcp-server-filesystem"), h.dir}
	m, run := h.codex(t, fmt.Sprintf(`[mcp_servers.files]
command = %q
args = %s
env = { MCPACK_HOME = %q }
required = true
startup_timeout_sec = 60
default_tools_approval_mode = "approve"
`, h.binary, rawjson.Must(wrap), h.dir))
	h.codexModel("gpt-6.2-sol")
	m.play([]step{{"", "exec", obj{"code": fmt.Sprintf(script, file)}}})
	if output := run(); !strings.Contains(m.conversation, "rows: 2000") {
		t.Errorf("client: %s\nconversation: %s", output, m.conversation[max(len(m.conversation)-3000, 0):])
	}
	// The same call from a model is paged.
	contains(t, h.connect(mode{}, wrap...).call("read_text_file", obj{"path": file}), "Partial")
}
