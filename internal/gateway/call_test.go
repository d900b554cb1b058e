package gateway

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/testkit/fake"
)

func TestInvokeIsThePipelineWithoutAWire(t *testing.T) {
	bubble(t, func(r *rig, a, _ *fake.Server) {
		var events []string
		g := r.open(`"roles":{"reader":["@readonly"],"admin":["*"]},"confirm":["b__other"]`, Options{Observe: func(e Event) { events = append(events, e.Tool+" "+string(e.Outcome)) }})
		a.Answer("echo", fake.Text(rows()))
		invoke := func(role, name string) string {
			result, err := g.Invoke(r.Context(), Caller{Role: role}, Call{Call: discovery.Call{Name: name}})
			fake.Equal(r.T, "the error", err, nil)
			return string(result.JSON)
		}
		want(r.T, invoke("reader", "a__echo"), middleRow, "!"+previewMark)
		want(r.T, invoke("reader", "a__wipe"), "Unknown tool")
		want(r.T, invoke("admin", "b__other"), "cannot ask")
		want(r.T, invoke("admin", "stats"), "structuredContent")
		fake.Equal(r.T, "events", strings.Join(events, ", "), "a__echo ok, a__wipe denied, b__other denied, stats ok")
	})
}

func TestFailuresAreExplained(t *testing.T) {
	bubble(t, func(r *rig, a, b *fake.Server) {
		a.On("wipe", func(*fake.Peer, rawjson.Object) (string, *rpc.Error) {
			return "", rpc.Errorf(rpc.CodeInvalidParams, "no such disk")
		})
		a.Answer("echo", string(rpc.ToolResult("Invalid arguments", true)))
		b.Break(errors.New("no such program"))
		c := r.connect(r.open("", Options{}), "{}", "")
		want(t, c.call("a__wipe", ""), "-32602", "no such disk", "Schema:")
		want(t, c.call(discovery.CallTool, callOf("a__wipe", "")), "isError", "no such disk", "Schema:")
		want(t, c.call("a__echo", ""), "isError", "Schema:")
		want(t, c.call("b__other", ""), "server b: no such program")
		want(t, c.search("wipe"), "a__wipe", "b is down")
		want(t, c.call(discovery.SearchTool, ""), "needs a")
	})
}

func TestPreviewsAreForModelsOnly(t *testing.T) {
	bubble(t, func(r *rig, a, _ *fake.Server) {
		a.Answer("echo", fake.Text(rows()))
		c := r.connect(r.open("", Options{}), "{}", "")
		preview := c.Ask(rpc.CallTool, `{"name":"a__echo","_meta":{"callId":"call_1"}}`)
		want(t, preview, previewMark, "!"+middleRow)
		id := rawjson.ObjectOf([]byte(preview)).Object("_meta").Object(previewMark).Text("id")
		want(t, c.call(discovery.ReadResultTool, `{"id":"`+id+`","query":"`+middleRow+`"}`), middleRow)
		want(t, c.Ask(rpc.CallTool, `{"name":"a__echo","_meta":{"callId":"exec-1"}}`), middleRow, "!"+previewMark)
	})
}

func TestAWrappedServerCanKeepEveryName(t *testing.T) {
	const config, long = `"expose":"all","mcpServers":{"a":{"command":"a"}}`, "files.read_a_very_long_name_that_is_past_fifty_characters"
	opts := Options{Wrap: true, VerbatimNames: true, Client: "codex"}
	bubble(t, func(r *rig, a, _ *fake.Server) {
		a.Break(errors.New("no such program"))
		want(t, r.connect(r.open(config, opts), "{}", "").Ask(rpc.ListTools, ""), "no such program")

		a.Break(nil)
		a.Instruct("Mind the gap.")
		a.List(fake.Tool(long), fake.Tool("call_tool"), fake.Tool("search_tools"), fake.Tool("big")).Answer("big", fake.Text(rows()))
		c := r.connect(r.open(config, opts), "{}", "")
		want(t, c.hello, "Mind the gap.")
		want(t, c.Ask(rpc.ListTools, ""), `"`+long+`"`, `"call_tool"`, `"search_tools"`, `"read_result"`)
		want(t, c.call("call_tool", callOf("big", "")), "call_tool ran")
		want(t, c.search("big"), "search_tools ran")
		want(t, c.call("big", ""), previewMark)

		// Without our read_result, a preview would lead nowhere.
		a.List(fake.Tool("big"), fake.Tool("read_result"))
		pass(time.Second)
		fake.Equal(t, "tools named read_result", strings.Count(c.Ask(rpc.ListTools, ""), `"read_result"`), 1)
		want(t, c.call("read_result", ""), "read_result ran")
		want(t, c.call("big", ""), middleRow)
	})
}

func TestApps(t *testing.T) {
	bubble(t, func(r *rig, a, b *fake.Server) {
		a.List(fake.Tool("show", `"_meta":{"ui":{"resourceUri":"ui://a/view"}}`), fake.Tool("purchase", `"_meta":{"ui":{"visibility":["app"]}}`), fake.Tool("orders"))
		a.Answer("show", string(rpc.Result{Text: strings.ReplaceAll(rows(), "item", "text"), Structured: json.RawMessage(`{"rows":` + rows() + "}")}.JSON()))
		a.Answer("purchase", fake.Text(rows())).Answer("orders", fake.Text(rows())).Answer(rpc.ReadResource, `{"contents":[{"text":"<html>"}]}`)
		b.Capabilities = `{"resources":{}}`

		c := r.connect(r.open("", Options{}), `{"extensions":{"`+rpc.AppsExtension+`":{}}}`, "")
		want(t, c.Ask(rpc.ListTools, ""), `"a__show"`, "ui://a/view", `"purchase"`, "!orders")
		want(t, c.search("purchase"), "!a__purchase")
		want(t, c.call(discovery.CallTool, callOf("a__purchase", "")), "Unknown tool")
		want(t, c.call("purchase", ""), middleRow)
		want(t, c.call("orders", ""), middleRow)
		want(t, c.call("a__orders", ""), previewMark)
		want(t, c.call("a__show", ""), previewMark, middleRow, "!text-11878500")
		want(t, c.Ask(rpc.ReadResource, `{"uri":"ui://a/view"}`), "<html>")

		plain := r.connect(r.open(`"expose":"all"`, Options{}), "{}", "")
		want(t, plain.Ask(rpc.ListTools, ""), "a__show", "!purchase")
		want(t, plain.call("a__purchase", ""), "Unknown tool")
		want(t, plain.call("a__show", ""), `!"structuredContent"`)
	})
}

func TestResourcesAndPrompts(t *testing.T) {
	bubble(t, func(r *rig, a, b *fake.Server) {
		for name, s := range r.programs {
			s.Capabilities = `{"resources":{},"prompts":{}}`
			s.Answer(rpc.ListResources, `{"resources":[{"uri":"file:///x","description":null}]}`).Answer(rpc.ListTemplates, `{"resourceTemplates":[{"uriTemplate":"`+name+`://{id}"}]}`)
			s.Answer(rpc.ListPrompts, `{"prompts":[{"name":"p","arguments":[{"name":"x","required":"yes"}]}]}`).Answer(rpc.GetPrompt, `{"description":"of `+name+`"}`)
			s.Answer(rpc.ReadResource, `{"contents":[{"uri":"file:///x","text":"of `+name+`"}]}`).Answer(rpc.Subscribe, "{}")
		}
		g := r.open("", Options{})
		c := r.connect(g, "{}", "")
		want(t, c.Ask(rpc.ListResources, ""), `"name":"file:///x"`, "mcpack://b/file:///x", "!null")
		want(t, c.Ask(rpc.ListPrompts, ""), "a__p", "b__p", "!yes")
		want(t, c.Ask(rpc.ReadResource, `{"uri":"mcpack://b/file:///x"}`), "of b", "mcpack://b/")
		want(t, c.Ask(rpc.ReadResource, `{"uri":"b://7"}`), "of b")
		want(t, c.Ask(rpc.GetPrompt, `{"name":"a__p"}`), "of a")
		want(t, c.Ask(rpc.Complete, `{"ref":{"type":"ref/prompt","name":"a__p"}}`), `"values":[]`)

		c.Ask(rpc.Subscribe, `{"uri":"file:///x"}`)
		update := func() int {
			a.Running()[0].Notify(rpc.ResourceUpdated, `{"uri":"file:///x"}`)
			pass(time.Second)
			return len(c.Heard(rpc.ResourceUpdated))
		}
		fake.Equal(t, "updates", update(), 1)
		fake.Equal(t, "the error", g.Reload(r.config(`"roles":{"r":["b__*"]},"defaultRole":"r"`)), nil)
		fake.Equal(t, "updates, after the role lost the server", update(), 1)
		want(t, c.Ask(rpc.GetPrompt, `{"name":"a__p"}`), "Unknown prompt")
		fake.Equal(t, "notices of changed prompts", len(c.Heard(rpc.PromptsChanged)), 1)
		fake.Equal(t, "starts", a.Starts()+b.Starts(), 2)
	})
}

func TestFolders(t *testing.T) {
	project := t.TempDir()
	inner, sibling := filepath.Join(project, "work", "src"), filepath.Join(project, "work2")
	fake.Equal(t, "the error", errors.Join(os.MkdirAll(inner, 0o700), os.Mkdir(sibling, 0o700)), nil)
	config := `"expose":"all","mcpServers":{"a":{"command":"a","folders":[` + string(rawjson.Quote(filepath.Dir(inner))) + `]},"b":{"command":"b"}}`
	roots := `{"roots":[{"uri":` + string(rawjson.Quote("file://"+filepath.ToSlash(inner))) + "}]}"
	bubble(t, func(r *rig, _, _ *fake.Server) {
		want(t, r.connect(r.open(config, Options{WorkDir: inner}), "{}", "").Ask(rpc.ListTools, ""), "a__echo")
		want(t, r.connect(r.open(config, Options{WorkDir: sibling}), "{}", "").Ask(rpc.ListTools, ""), "b__other", "!a__echo")
		want(t, r.connect(r.open(config, Options{WorkDir: sibling}), `{"roots":{}}`, roots).Ask(rpc.ListTools, ""), "a__echo")
		want(t, visitor{g: r.open(config, Options{WorkDir: inner, ManyClients: true})}.ask(rpc.ListTools, ""), "b__other", "!a__echo")
	})
}
