//go:build integration && linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/testkit/netns"
)

func TestRealServers(t *testing.T) {
	for _, m := range []mode{{}, {modern: true, http: true}} {
		t.Run(fmt.Sprint("modern=", m.modern), func(t *testing.T) {
			h := newHome(t, nil)
			h.configure(obj{"mcpServers": obj{
				"everything": obj{"command": installed(t, "mcp-server-everything")},
				"files":      obj{"command": installed(t, "mcp-server-filesystem"), "args": []string{h.dir}},
				"memory":     obj{"command": installed(t, "mcp-server-memory"), "env": obj{"MEMORY_FILE_PATH": h.path("memory.jsonl")}},
			}})
			m.capabilities = `{"elicitation":{},"sampling":{}}`
			c := h.connect(m)
			eventually(t, "all have started", func() bool { return len(c.search("anything").Notices) == 0 })
			use := func(query, want string, arguments obj) string {
				equal(t, c.search(query).Tools[0].Name, want)
				return c.call("call_tool", callOf(want, arguments))
			}
			use("write a file", "files__write_file", obj{"path": h.path("note.txt"), "content": "héllo"})
			equal(t, c.call("call_readonly_tool", callOf("files__read_text_file", obj{"path": h.path("note.txt")})), "héllo")
			use("create entities", "memory__create_entities", obj{"entities": []obj{{"name": "mcpack", "entityType": "tool", "observations": []string{"is small"}}}})
			contains(t, use("read the knowledge graph", "memory__read_graph", nil), "is small")
			contains(t, use("sum of two numbers", "everything__get-sum", obj{"a": 2, "b": 3}), "5")
			contains(t, c.failure("everything__get-sum", obj{"a": "two", "b": 3}), `"inputSchema"`)

			c.result(rpc.CallTool, with(callOf("trigger-long-running-operation", obj{"duration": 0.2, "steps": 4}), "_meta", obj{"progressToken": 7}))
			equal(t, len(c.heard(rpc.Progress)), 4)
			c.answerWith(`{"role":"assistant","model":"none","content":{"type":"text","text":"a sampled reply"}}`)
			contains(t, c.call("trigger-sampling-request", obj{"prompt": "hello"}), "a sampled reply")
			uri, _, _ := strings.Cut(c.listed(rpc.ListResources, "resources", "uri"), " ")
			contains(t, string(c.result(rpc.ReadResource, obj{"uri": uri}).Get("contents")), uri)
			contains(t, c.listed(rpc.ListPrompts, "prompts", "name"), "everything__simple-prompt")

			content := strings.Repeat("A line that an agent may write back.\n", 5000)
			preview := c.call("files__read_text_file", obj{"path": h.write("long.txt", content)})
			contains(t, preview, "read_result", content[:10_000])
		})
	}
}

func TestAClientsRootsReachTheServer(t *testing.T) {
	h := newHome(t, obj{"mcpServers": obj{"files": obj{"command": installed(t, "mcp-server-filesystem"), "args": []string{t.TempDir()}}}})
	h.run("search", "files")
	c := h.connect(mode{capabilities: everyCapability})
	c.answerWith(`{"roots":[{"uri":"file://` + h.dir + `"}]}`)
	eventually(t, "the root is allowed", func() bool { return strings.Contains(c.call("list_allowed_directories", nil), h.dir) })
	equal(t, strings.Count(c.asked(), rpc.ListRoots), 1)
}

func TestARealServerOverHTTP(t *testing.T) {
	if !netns.Enter(t) { // it listens on every address
		return
	}
	for transport, path := range map[string]string{"streamableHttp": "/mcp", "sse": "/sse"} {
		h, address := newHome(t, obj{}), freeAddress(t)
		start := func() *process {
			p := h.command(installed(t, "mcp-server-everything"), transport)
			p.Env = append(p.Env, "PORT="+strings.Split(address, ":")[1])
			p.start(t)
			awaitListening(t, address)
			return p
		}
		server := start()
		c := h.connect(mode{modern: true, capabilities: `{"elicitation":{}}`}, "wrap", "--url", "http://"+address+path)
		c.answerWith(`{"action":"decline"}`)
		contains(t, c.call("trigger-elicitation-request", nil), "decline")
		_ = server.Process.Kill()
		<-server.exited
		start()
		contains(t, c.call("echo", obj{"message": "back again"}), "back again")
	}
}

// The same gateway and server take both suites, which uses both generations of the server.
func TestConformance(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	h := newHome(t, obj{})
	e := h.listen("wrap", "--expose", "all", "--", installed(t, "everything-server"))
	for _, version := range []string{rpc.LatestLegacy, rpc.Modern} {
		out, passed := h.output(installed(t, "conformance"), "server", "--url", e.url, "--requirements", version)
		_, summary, _ := strings.Cut(out, "=== SUMMARY ===")
		scenarios, unscored, _ := strings.Cut(summary, "Not scored")
		scored := strings.Count(scenarios, "✓") - strings.Count(unscored, "✓")
		if t.Logf("%s: %d scored scenarios pass", version, scored); !passed || scored == 0 {
			t.Errorf("%s:\n%s", version, summary)
		}
	}
}
