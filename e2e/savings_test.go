//go:build integration && linux

package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/tokens"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
	"github.com/mcpack-dev/mcpack/internal/testkit/netns"
)

// savingsHome has three real servers, and returns the calls of one conversation: a small
// result, one of about 30,000 characters, and one that every client cuts.
func savingsHome(t *testing.T) (h *home, servers obj, calls []step) {
	h = newHome(t, obj{})
	var graph, log strings.Builder
	for i := range 2000 {
		if i < 150 {
			fmt.Fprintf(&graph, "%s\n", rawjson.Must(obj{"type": "entity", "name": fmt.Sprint("Customer ", i), "entityType": "company",
				"observations": []string{fmt.Sprintf("Renewed its plan for %d seats in the spring", i*7%90), "Prefers to be called in the morning"}}))
		}
		fmt.Fprintf(&log, "Order %d was shipped from warehouse %d and arrived after %d days.\n", i*7919, i%12, i%9)
	}
	servers = obj{
		"sums":   obj{"command": installed(t, "mcp-server-everything"), "args": []string{}, "env": obj{}},
		"files":  obj{"command": installed(t, "mcp-server-filesystem"), "args": []string{h.dir}, "env": obj{}},
		"memory": obj{"command": installed(t, "mcp-server-memory"), "args": []string{}, "env": obj{"MEMORY_FILE_PATH": h.write("graph.jsonl", graph.String())}},
	}
	return h, servers, []step{{"sums", "echo", obj{"message": "hello"}}, {"memory", "read_graph", obj{}}, {"files", "read_text_file", obj{"path": h.write("orders.txt", log.String())}}}
}

var uuid = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// requestTokens counts a request with its strings as the model reads them: without JSON's escapes, or the client's random ids.
func requestTokens(request string) int {
	request = uuid.ReplaceAllString(request, "id")
	var text strings.Builder
	for decoder := json.NewDecoder(strings.NewReader(request)); ; {
		start := decoder.InputOffset()
		token, err := decoder.Token()
		if err != nil {
			return tokens.Count(text.String())
		}
		raw := request[start:decoder.InputOffset()]
		if s, isString := token.(string); isString {
			raw = raw[:strings.IndexByte(raw, '"')] + `"` + s + `"`
		}
		text.WriteString(raw)
	}
}

// checkSaving plays a conversation before init and after it, and holds the saving that stats
// reports to the difference between the model's last requests.
func checkSaving(t *testing.T, h *home, m *model, run func() string, before, after []step) {
	size := func(script []step) int {
		m.play(script)
		if output := run(); !strings.Contains(m.conversation, "Echo: hello") || !strings.Contains(m.conversation, "Customer 0") || !strings.Contains(m.conversation, "orders.txt") {
			t.Fatalf("the calls were not made\nclient: %s\nconversation: %s", output, m.conversation[max(len(m.conversation)-4000, 0):])
		}
		return requestTokens(m.conversation)
	}
	without := size(before)
	if stdout, stderr, status := h.run("init", "--mode", "auto", "--yes"); status != 0 {
		t.Fatal(stdout, stderr)
	}
	with := size(after)
	var stats usage.Savings
	stdout, _, _ := h.run("stats", "--json")
	if err := json.Unmarshal([]byte(stdout), &stats); err != nil {
		t.Fatal(err)
	}
	t.Logf("requests: %d tokens without and %d with, so %d saved; reported: %d; by MCPack's method: %d", without, with, without-with, stats.Context.Saved, stats.TotalSavedTokens)
	const noise = 40 // two runs differ in their times
	if real := float64(without - with); math.Abs(float64(stats.Context.Saved)-real) > max(math.Abs(real)/10, noise) {
		t.Errorf("the reported saving is off: %+v", stats.Context)
	}
}

func TestSavingInClaudeCode(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	h, servers, calls := savingsHome(t)
	m, run := h.claude(t, servers, obj{"permissions": obj{"allow": []string{"mcp__sums", "mcp__files", "mcp__memory"}}})
	var script []step
	for _, s := range calls {
		script = append(script, step{"", "ToolSearch", obj{"query": "select:mcp__" + s.server + "__" + s.tool}}, s)
	}
	checkSaving(t, h, m, run, script, script)
}

func TestSavingInGeminiCLI(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	h, servers, calls := savingsHome(t)
	h.writeIn("rules", "mine.toml", "[[rule]]\ntoolName = \"mcp_*\"\ndecision = \"allow\"\npriority = 100\n")
	// The tree of this folder would show the files that init writes.
	m, run := h.gemini(t, obj{"policyPaths": []string{h.path("rules")}, "mcpServers": servers, "context": obj{"includeDirectoryTree": false}})
	var searching []step
	for i, query := range []string{"echo a message", "read the whole knowledge graph", "read a text file"} {
		searching = append(searching, step{"mcpack", "search_tools", obj{"query": query}}, step{"mcpack", "call_tool", callOf(calls[i].server+"__"+calls[i].tool, calls[i].arguments)})
	}
	checkSaving(t, h, m, run, calls, searching)
}

func savingInCodex(t *testing.T, modelName string, inScripts bool) {
	h, servers, calls := savingsHome(t)
	var entries strings.Builder
	for name, server := range servers {
		s := server.(obj)
		fmt.Fprintf(&entries, "[mcp_servers.%s]\ncommand = %q\nargs = %s\nenv.MEMORY_FILE_PATH = %q\nrequired = true\nstartup_timeout_sec = 60\ndefault_tools_approval_mode = 'approve'\n",
			name, s["command"], rawjson.Must(s["args"]), h.path("graph.jsonl"))
	}
	m, run := h.codex(t, entries.String())
	h.codexModel(modelName)
	for i, s := range calls {
		if inScripts {
			calls[i] = step{"", "exec", obj{"code": fmt.Sprintf("text(await tools.mcp__%s__%s(%s))", s.server, s.tool, rawjson.Must(s.arguments))}}
		}
	}
	checkSaving(t, h, m, run, calls, calls)
}

func TestSavingInCodexWithScripts(t *testing.T) {
	if netns.Enter(t) {
		savingInCodex(t, "gpt-6.2-sol", true)
	}
}

func TestSavingInCodexWithDirectCalls(t *testing.T) {
	if netns.Enter(t) {
		savingInCodex(t, "gpt-5.5", false)
	}
}
