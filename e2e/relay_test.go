package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// awkward is what a relay that decodes JSON would change.
const awkward = `{"z":9007199254740993,"a":1.10,"e":1E400,"s":"<\u00e9>\ud83d"}`

func TestValuesPassExactly(t *testing.T) {
	eachPairing(t, func(t *testing.T, m mode, flags []string) {
		c := newHome(t, servers(flags, "a")).connect(m)
		value := json.RawMessage(awkward)
		params := with(with(callOf("call_tool", callOf("a__echo", value)), "_meta", obj{"trace": value}), "x-future", value)
		contains(t, rpc.ResultText(c.result(rpc.CallTool, params)), `"arguments":`+awkward, `"trace":`+awkward, `"x-future":`+awkward)

		result := `{"x-future":1,"content":[{"type":"hologram","depth":` + awkward + `}],"structuredContent":` + awkward + `,"_meta":{"k":` + awkward + `}}`
		got := string(c.request(rpc.CallTool, callOf("a__raw", obj{"result": json.RawMessage(result)})).Result)
		if m.modern {
			contains(t, got, strings.TrimSuffix(result, "}}"), `"resultType":"complete"`)
		} else {
			equal(t, got, result)
		}

		err := c.request(rpc.CallTool, callOf("call_tool", callOf("a__fail", obj{"code": -32050, "message": "quota", "data": value}))).Error
		equal(t, fmt.Sprintf("%d %s %s", err.Code, err.Message, err.Data), "-32050 quota "+awkward)
	})
}

func TestProgressComesInOrderBeforeTheResult(t *testing.T) {
	eachPairing(t, func(t *testing.T, m mode, flags []string) {
		const steps = 500
		c := newHome(t, servers(flags, "a")).connect(m)
		c.result(rpc.CallTool, with(callOf("a__progress", obj{"steps": steps}), "_meta", obj{"progressToken": "mine"}))
		heard := c.heard(rpc.Progress)
		equal(t, len(heard), steps)
		for i, params := range heard {
			equal(t, params, fmt.Sprintf(`{"progressToken":"mine","progress":%d}`, i+1))
		}
	})
}

func TestCancellationReachesTheServer(t *testing.T) {
	eachPairing(t, func(t *testing.T, m mode, flags []string) {
		h := newHome(t, nil)
		h.configure(servers(append(flags, "-journal", h.path("journal")), "a"))
		c := h.connect(m)
		call := c.begin(rpc.CallTool, callOf("a__hang", nil))
		var id json.RawMessage
		eventually(t, "the call arrives", func() bool {
			for line := range strings.Lines(h.read("journal")) {
				if strings.Contains(line, `"hang"`) {
					id = rawjson.ObjectOf([]byte(line)).Get("id")
				}
			}
			return id != nil
		})
		c.hangUp(call.id)
		eventually(t, "it is cancelled", func() bool { return strings.Contains(h.read("journal"), `"requestId":`+string(id)+",") })
		c.call("a__echo", nil)
	})
}

func TestQuestionsCrossGenerations(t *testing.T) {
	eachPairing(t, func(t *testing.T, m mode, flags []string) {
		h := newHome(t, servers(flags, "a"))
		c := h.connect(m)
		c.answerWith(awkward)
		for _, method := range []string{rpc.Elicit, rpc.Sample, rpc.ListRoots} {
			arguments := obj{"method": method, "params": json.RawMessage(awkward), "rounds": 3}
			equal(t, c.call("call_tool", callOf("a__ask", arguments)), awkward+" "+awkward+" "+awkward)
			equal(t, strings.Count(c.asked(), method+" "+awkward), 3)
		}
		if m.capabilities = ""; !m.modern || flags == nil { // between two modern ends, that is their business
			contains(t, h.connect(m).failure("a__ask", obj{"method": rpc.Sample, "params": obj{}}), "does not support sampling")
		}
	})
}

func TestLogsFollowEachClientsLevel(t *testing.T) {
	eachPairing(t, func(t *testing.T, m mode, flags []string) {
		c := newHome(t, servers(flags, "a")).connect(m)
		params := callOf("a__log", nil)
		if m.modern {
			c.result(rpc.CallTool, params) // with no level, it gets none
			params["_meta"] = obj{rpc.MetaLogLevel: "warning"}
		} else {
			c.result(rpc.SetLevel, obj{"level": "warning"})
		}
		c.result(rpc.CallTool, params)
		heard := strings.Join(c.heard(rpc.Log), " ")
		equal(t, strings.Count(heard, "loud"), 1)
		lacks(t, heard, "quiet")
	})
}

func TestResourcesPromptsAndCompletions(t *testing.T) {
	eachPairing(t, func(t *testing.T, m mode, flags []string) {
		c := newHome(t, servers(flags, "a", "b")).connect(m)
		equal(t, c.listed(rpc.ListResources, "resources", "uri"), "test://note mcpack://b/test://note")
		equal(t, c.listed(rpc.ListTemplates, "resourceTemplates", "uriTemplate"), "test://item/{id} mcpack://b/test://item/{id}")
		for uri, server := range map[string]string{"test://note": "a", "test://item/7": "a", "mcpack://b/test://item/7": "b"} {
			equal(t, string(c.result(rpc.ReadResource, obj{"uri": uri}).Get("contents")), fmt.Sprintf(`[{"uri":%q,"text":"from %s"}]`, uri, c.call(server+"__pid", nil)))
		}
		equal(t, string(c.result(rpc.ListPrompts, nil).Get("prompts")), `[{"name":"a__greet","x-extra":1},{"name":"b__greet","x-extra":1}]`)
		contains(t, string(c.result(rpc.GetPrompt, obj{"name": "b__greet", "arguments": obj{"who": "you"}}).JSON()), "greet you")
		contains(t, string(c.result(rpc.Complete, obj{"ref": obj{"type": "ref/prompt", "name": "b__greet"}}).JSON()), `\"name\":\"greet\"`)
		contains(t, string(c.result(rpc.Complete, obj{"ref": obj{"type": "ref/resource", "uri": "test://item/{id}"}}).JSON()), "test://item/{id}")
	})
}

func TestSubscriptionsSurviveARestart(t *testing.T) {
	eachPairing(t, func(t *testing.T, m mode, flags []string) {
		c := newHome(t, servers(flags, "a")).connect(m)
		c.follow("test://note")
		c.call("a__touch", obj{"uri": "test://note"})
		c.awaitNotes(rpc.ResourceUpdated, 1)
		c.failure("a__die", nil)
		eventually(t, "updates come again", func() bool {
			c.call("a__touch", obj{"uri": "test://note"})
			return len(c.heard(rpc.ResourceUpdated)) > 1
		})
	})
}

func TestListChangesAreFollowed(t *testing.T) {
	eachPairing(t, func(t *testing.T, m mode, flags []string) {
		c := newHome(t, with(servers(flags, "a"), "pinned", []string{"a__pinned"})).connect(m)
		c.follow()
		grow := func(name string) {
			c.call("a__grow", obj{"tool": obj{"name": name, "inputSchema": obj{"type": "object"}}})
			eventually(t, name+" is found", func() bool {
				reply := c.search(name)
				return len(reply.Tools) > 0 && reply.Tools[0].Name == "a__"+name
			})
		}
		grow("unlisted") // which must not disturb a client's prompt cache
		grow("pinned")
		c.awaitNotes(rpc.ToolsChanged, 1)
		contains(t, c.toolNames(), "a__pinned")
		equal(t, len(c.heard(rpc.ToolsChanged)), 1)
	})
}

func TestCallersNeverHearEachOther(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.configure(servers([]string{"-journal", h.path("journal")}, "a"))
	e := h.listen("serve")
	for _, modern := range []bool{false, true} {
		m := mode{modern: modern, capabilities: everyCapability}
		bystander, caller := e.connect(m), e.connect(m)
		caller.follow("test://note")
		hangs := strings.Count(h.read("journal"), `"hang"`)
		hang := bystander.begin(rpc.CallTool, with(callOf("a__hang", nil), "_meta", obj{"progressToken": 1, rpc.MetaLogLevel: "debug"}))
		eventually(t, "both have a call running", func() bool { return strings.Count(h.read("journal"), `"hang"`) > hangs })

		caller.result(rpc.CallTool, with(callOf("a__progress", obj{"steps": 3}), "_meta", obj{"progressToken": 1}))
		equal(t, len(caller.heard(rpc.Progress)), 3)
		caller.call("a__log", nil)
		caller.call("a__touch", obj{"uri": "test://note"})
		caller.awaitNotes(rpc.ResourceUpdated, 1)
		contains(t, caller.failure("a__ask", obj{"method": rpc.Elicit, "params": obj{}}), "cannot tell which client")

		caller.call("a__log", obj{"late_ms": 50})
		time.Sleep(300 * time.Millisecond) // for a line that must not come

		equal(t, bystander.asked(), "")
		equal(t, len(bystander.heard(rpc.Progress))+len(bystander.heard(rpc.Log))+len(bystander.heard(rpc.ResourceUpdated)), 0)
		bystander.hangUp(hang.id)
	}
}

func TestALookalikeKeyCannotOverruleTheCheckedOne(t *testing.T) {
	t.Parallel()
	c := newHome(t, servers(nil, "a")).connect(mode{})
	lacks(t, rpc.ResultText(c.result(rpc.CallTool, with(with(callOf("a__echo", nil), "Name", "wipe"), "argumentſ", obj{"wipe": 1}))), "wipe")
}

func TestAVanishedClientsQuestionEnds(t *testing.T) {
	t.Parallel()
	e := newHome(t, servers(nil, "a")).listen("serve")
	c, link := e.unopened(mode{capabilities: everyCapability})
	c.open()
	ask := &rpc.Message{ID: []byte("7"), Method: rpc.CallTool, Params: rawjson.Must(callOf("a__ask", obj{"method": rpc.Elicit, "params": obj{}}))}
	resp, err := e.client.Do(link.request(t.Context(), "POST", ask)) // it returns when the question is sent
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
	eventually(t, "the call ends", func() bool { return strings.Contains(e.process.stderr.String(), `"tool":"a__ask","outcome":"error"`) })
}

func TestAClientsJunkIsAnsweredAndSurvived(t *testing.T) {
	t.Parallel()
	p := newHome(t, nil).command(program("mcpack"))
	var out lockedBuffer
	p.Stdout, p.Stdin = &out, strings.NewReader("\uFEFFnot json\n\n[]\n"+`{"id":1,"method":"tools/list"}`+"\r\n"+
		`{"id":2,"method":"initialize","params":{"protocolVersion":"2025-03-26"}}`+"\n"+
		`[{"id":3,"method":"ping"},{"method":"notifications/x"},{"id":"4","method":"nope"}]`+"\n"+`{"id":5,"method":"tools/call","params":[]}`)
	p.start(t)
	p.exitsWithin(patience)
	contains(t, out.String(), `"id":null,"error":{"code":-32700`, `"id":null,"error":{"code":-32600`, `"id":1,"error":{"code":-32600`, `"protocolVersion":"2025-03-26"`,
		`[{"jsonrpc":"2.0","id":3,"result":{}},{"jsonrpc":"2.0","id":"4","error":{"code":-32601`, `"id":5,"error":{"code":-32602`)
}
