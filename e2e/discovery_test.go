package e2e

import (
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/testkit/testserver"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// servers is a config with test servers of the given names.
func servers(flags []string, names ...string) obj {
	entries := obj{}
	for _, name := range names {
		entries[name] = faulty(flags...)
	}
	return obj{"mcpServers": entries}
}

func TestSearchThenCall(t *testing.T) {
	eachPairing(t, func(t *testing.T, m mode, flags []string) {
		c := newHome(t, servers(append(flags, "-instructions", "Mind the gap."), "shop")).connect(m)
		scripts := " run_script"
		if m.http {
			scripts = ""
		}
		equal(t, c.toolNames(), "search_tools call_tool call_readonly_tool read_result"+scripts+" pack search_docs")

		first := c.search("find an order")
		equal(t, first.TotalAvailable, testserver.Tools+5)
		equal(t, first.Tools[0].Name, "shop__strict")
		contains(t, string(first.Tools[0].Schema), `"required":["id"]`)
		equal(t, first.Instructions["shop"], "Mind the gap.")

		again := c.searchWith(obj{"query": "find an order", "session_id": first.SessionID})
		equal(t, again.Tools[0].Signature, "shop__strict(id: integer)")
		equal(t, len(again.Instructions), 0)
		// Only a legacy connection is a session by itself.
		equal(t, c.search("find an order").Tools[0].Loaded, !m.modern)

		equal(t, c.call("call_tool", callOf("shop__strict", obj{"id": 1})), "done")
		equal(t, c.call("call_tool", callOf("strict", `{"id": 1}`)), "done")
		equal(t, c.call("shop__strict", obj{"id": 1}), "done")
		contains(t, c.call("call_readonly_tool", callOf("shop__echo", obj{"a": 1})), `"name":"echo"`)
		contains(t, c.failure("call_readonly_tool", callOf("shop__wipe", nil)), "not marked read-only")
	})
}

// All that the model reads before it has done anything is in one golden file.
func TestWhatTheModelSees(t *testing.T) {
	t.Parallel()
	c := newHome(t, servers(nil, "files", "shop")).connect(mode{})
	got, _ := json.MarshalIndent(obj{"instructions": c.hello.Text("instructions"), "tools": c.result(rpc.ListTools, nil).Get("tools")}, "", "  ")
	const golden = "testdata/list.golden.json"
	if *update {
		_ = os.WriteFile(golden, got, 0o644)
	}
	want, _ := os.ReadFile(golden)
	equal(t, string(got), strings.ReplaceAll(string(want), "\r\n", "\n"))
}

func TestExposeModes(t *testing.T) {
	t.Parallel()
	equal(t, newHome(t, obj{}).connect(mode{}).toolNames(), "pack pack_content reset_stats search_docs stats")

	h := newHome(t, with(servers(nil, "a"), "pinned", []string{"a__str*"}))
	equal(t, h.connect(mode{}, "serve", "--expose", "search").toolNames(), "search_tools")
	contains(t, h.connect(mode{}, "serve", "--expose", "all").toolNames(), "read_result a__ask a__big", "stats")
	c := h.connect(mode{})
	equal(t, c.toolNames(), "search_tools call_tool call_readonly_tool read_result run_script a__strict")
	lacks(t, string(c.result(rpc.ListTools, nil).JSON()), "outputSchema")
}

func TestWrapKeepsNames(t *testing.T) {
	t.Parallel()
	h := newHome(t, obj{})
	extra := h.write("tools.json", `[{"name":"search_tools","inputSchema":{"type":"object"}}]`)
	c := h.connect(mode{}, "wrap", "--", program(testserver.Name), "-tools", extra)
	equal(t, c.toolNames(), "search_tools call_tool call_readonly_tool read_result run_script")
	equal(t, c.search("erase the disk").Tools[0].Name, "wipe")
	contains(t, c.call("call_tool", callOf("upstream__search_tools", nil)), `"name":"search_tools"`)
	equal(t, c.failure("pack", obj{}), "Unknown tool: pack")
	equal(t, c.listed(rpc.ListPrompts, "prompts", "name"), "greet")
}

func TestErrorsAboutArgumentsCarryTheSchema(t *testing.T) {
	t.Parallel()
	c := newHome(t, servers(nil, "a", "b")).connect(mode{})
	contains(t, c.failure("call_tool", callOf("a__strict", nil)), "lacks required arguments: id", `"inputSchema"`)
	contains(t, c.failure("call_tool", callOf("a__strict", obj{"id": "seven"})), "no good", `"inputSchema"`)
	contains(t, c.failure("call_tool", callOf("a__fail", obj{"code": -32602, "message": "bad id"})), "bad id", `"inputSchema"`)
	contains(t, c.failure("call_tool", obj{"name": "a__strict", "id": 1}), `under "arguments"`)
	contains(t, c.failure("call_tool", callOf("a__echo", "[1]")), "must be a JSON object")
	contains(t, c.failure("call_tool", obj{}), `needs "name"`)
	equal(t, c.failure("echo", nil), "Unknown tool: echo\nDid you mean a__echo or b__echo?")
	contains(t, c.failure("pack", nil), "usage_error: ")
	lacks(t, c.failure("a__raw", obj{"result": rpc.ToolResult("the disk is full", true)}), "inputSchema")
}

func TestOneBadPartLeavesTheRestWorking(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	extra := h.write("tools.json", `[{"name":"bent","description":"Straighten a nail.","inputSchema":7},{"description":"nameless"},"text",{"name":"echo"}]`)
	h.configure(obj{"mcpServers": obj{
		"good": faulty("-tools", extra), "absent": obj{"command": "no-such-program"},
		"unset": with(faulty(), "env", obj{"KEY": "${NOT_SET}"}), "self": obj{"command": "mcpack", "args": []string{"serve"}},
	}})
	c := h.connect(mode{})
	reply := c.search("straighten a nail")
	equal(t, reply.TotalAvailable, testserver.Tools+1+5)
	contains(t, string(reply.Tools[0].Schema), `"inputSchema":{"type":"object"}`)
	equal(t, len(reply.Notices), 2)
	contains(t, strings.Join(reply.Notices, "\n"), `absent is down: the command "no-such-program" was not found`, "unset is down: the variable NOT_SET is not set")
	contains(t, c.failure("absent__anything", nil), "server absent", "install it")
	contains(t, c.call("good__bent", nil), "bent")
}

func TestRolesGovernEveryRoute(t *testing.T) {
	t.Parallel()
	config := servers(nil, "open", "hidden")
	config["mcpServers"].(obj)["open"].(obj)["readOnly"] = []string{"wipe", "!pid"}
	config["roles"] = obj{"reader": []string{"@readonly", "!hidden__*", "!pack*"}, "dev": []string{"reader", "open__strict", "hidden__echo"}}
	h := newHome(t, config)

	c := h.connect(mode{}, "serve", "--role", "dev", "--expose", "all")
	equal(t, c.toolNames(), "read_result open__big open__echo open__strict open__wipe stats")
	equal(t, c.failure("hidden__wipe", nil), "Unknown tool: hidden__wipe")
	contains(t, c.call("echo", nil), "echo")
	equal(t, c.listed(rpc.ListPrompts, "prompts", "name"), "open__greet")
	equal(t, c.request(rpc.GetPrompt, obj{"name": "hidden__greet"}).Error.Message, "Unknown prompt: hidden__greet")

	nobody := h.connect(mode{})
	equal(t, nobody.search("echo").TotalAvailable, 0)
	lacks(t, string(nobody.result(rpc.ListTools, nil).JSON()), "Servers:", "hidden")
	equal(t, nobody.listed(rpc.ListResources, "resources", "uri"), "")

	_, stderr, status := h.run("serve", "--role", "boss")
	equal(t, status, 2)
	contains(t, stderr, `role "boss" is not defined; the roles are dev, reader`)
}

func TestConfirm(t *testing.T) {
	eachPairing(t, func(t *testing.T, m mode, flags []string) {
		h := newHome(t, nil)
		h.configure(with(servers(append(flags, "-journal", h.path("journal")), "a"), "confirm", []string{"a__wipe", "a__echo", "a__ask"}))
		c := h.connect(m)
		routes := [][2]any{{"a__wipe", obj{"path": "/"}}, {"wipe", nil}, {"call_tool", callOf("a__wipe", nil)}, {"call_readonly_tool", callOf("a__echo", nil)}}
		c.answerWith(`{"action":"decline"}`)
		for _, route := range routes {
			contains(t, c.failure(route[0].(string), route[1]), "the user declined")
		}
		contains(t, c.asked(), `Run a__wipe?\n\"path\": \"/\"`)
		forged := with(callOf("a__wipe", nil), "inputResponses", obj{"confirm": obj{"action": "accept"}})
		contains(t, rpc.ResultText(c.result(rpc.CallTool, forged)), "the user declined")

		m.capabilities = ""
		contains(t, h.connect(m).failure("a__wipe", nil), "cannot ask")
		lacks(t, h.read("journal"), rpc.CallTool)

		c.answerWith(`{"action":"accept"}`)
		for _, route := range routes {
			lacks(t, c.call(route[0].(string), route[1]), "inputResponses", "requestState")
		}
		// The yes holds through the tool's own rounds.
		before := strings.Count(c.asked(), "Run ")
		equal(t, c.call("a__ask", obj{"method": rpc.Elicit, "params": obj{}, "rounds": 2}), `{"action":"accept"} {"action":"accept"}`)
		equal(t, strings.Count(c.asked(), "Run "), before+1)
	})
}

func TestAYesIsForOneCallWithThoseArguments(t *testing.T) {
	t.Parallel()
	c := newHome(t, with(servers(nil, "a"), "confirm", []string{"@destructive"})).connect(mode{modern: true, capabilities: everyCapability})
	answer := func(state, path string) *rpc.Message {
		params := with(callOf("a__wipe", obj{"path": path}), "inputResponses", obj{"confirm": obj{"action": "accept"}})
		return c.begin(rpc.CallTool, with(params, "requestState", state)).wait()
	}
	state := func(m *rpc.Message) string { return rawjson.ObjectOf(m.Result).Text("requestState") }
	contains(t, string(answer(state(answer("", "/tmp")), "/").Result), "input_required")
	asked := state(answer("", "/tmp"))
	contains(t, string(answer(asked, "/tmp").Result), `\"path\":\"/tmp\"`)
	equal(t, answer(asked, "/tmp").Error.Code, rpc.CodeInvalidParams)
}

func TestBigResultsAreStoredAndOutliveARestart(t *testing.T) {
	t.Parallel()
	config := with(servers(nil, "a", "whole"), "results", obj{"maxTokens": 2000, "tools": obj{"whole__b*": 0}})
	h := newHome(t, config)
	c := h.connect(mode{})
	original := c.call("whole__big", obj{"bytes": 60_000})
	preview := c.result(rpc.CallTool, callOf("a__big", obj{"bytes": 60_000}))
	if size := len(rpc.ResultText(preview)); size > 8000 {
		t.Errorf("the preview has %d bytes", size)
	}
	id := preview.Object("_meta").Object("mcpack/result").Text("id")

	c = h.connect(mode{})
	var paged string
	for offset := json.RawMessage("0"); offset != nil; {
		page := c.result(rpc.CallTool, callOf("read_result", obj{"id": id, "offset": offset}))
		paged += rawjson.ObjectOf(page.Array("content")[1]).Text("text")
		offset = page.Object("_meta").Object("mcpack/result").Get("next_offset")
	}
	equal(t, paged, original)
}

func TestStatsAreNetAndHoldNoArguments(t *testing.T) {
	t.Parallel()
	h := newHome(t, with(with(servers(nil, "a"), "roles", obj{"dev": []string{"*", "!a__wipe"}}), "defaultRole", "dev"))
	c := h.connect(mode{})
	sent := len(c.result(rpc.ListTools, nil).Get("tools"))
	c.toolNames() // a second list is not counted again
	sent += len(c.call("search_tools", obj{"query": "order"})) + len(c.call("search_tools", obj{"query": "zebra"}))
	c.call("a__echo", obj{"password": "swordfish"})
	c.failure("a__strict", nil)
	c.failure("a__wipe", nil)
	lacks(t, c.call("stats", nil), "zebra", "a__echo")
	c.hangUp(nil)
	c.process.exitsWithin(patience)

	stdout, _, _ := h.run("stats", "--json")
	var stats struct {
		Discovery struct {
			Baseline int `json:"baseline_tokens"`
			Saved    int `json:"saved_tokens"`
		}
		Analytics struct{ Searches, Calls, Errors, Denials int }
	}
	if err := json.Unmarshal([]byte(stdout), &stats); err != nil {
		t.Fatal(err)
	}
	equal(t, stats.Analytics, struct{ Searches, Calls, Errors, Denials int }{2, 3, 1, 1})
	if want := stats.Discovery.Baseline - sent/4; stats.Discovery.Saved >= 0 || stats.Discovery.Saved < want-2 || stats.Discovery.Saved > want+2 {
		t.Errorf("saved = %d, want a loss of about %d", stats.Discovery.Saved, want)
	}
	contains(t, stdout, `"query": "zebra"`, `"a__hang"`, `"dev"`)
	lacks(t, stdout, "swordfish")
	table, _, _ := h.run("stats")
	contains(t, table, "show a loss", "Never used")
}
