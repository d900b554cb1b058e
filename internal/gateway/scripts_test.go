package gateway

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/gateway/script"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/testkit/fake"
)

func TestMain(m *testing.M) {
	script.Serve()
	os.Exit(m.Run())
}

// scriptRig is bubble under the real clock, which a worker process needs.
func scriptRig(t *testing.T) (r *rig, a, b *fake.Server) {
	dir := t.TempDir()
	a, b = new(fake.Server).List(fake.Tool("echo", fake.ReadOnly), fake.Tool("wipe")), new(fake.Server).List(fake.Tool("other"))
	a.On("echo", func(_ *fake.Peer, params rawjson.Object) (string, *rpc.Error) {
		return fake.Text(string(params.Get("arguments"))), nil
	})
	return &rig{t, config.Dirs{Config: dir, Data: dir, Cache: filepath.Join(dir, "cache")}, map[string]*fake.Server{"a": a, "b": b}}, a, b
}

func codeOf(code string) string { return `{"code":` + string(rawjson.Quote(code)) + "}" }

func (c client) script(code string) string { return c.call(script.ToolName, codeOf(code)) }

func callsOf(s *fake.Server, tool string) int {
	return strings.Count(strings.Join(s.Heard(rpc.CallTool), "\n"), `"name":"`+tool+`"`)
}

const asks = `{"elicitation":{}}`

func TestWhereScriptsAreOffered(t *testing.T) {
	for _, c := range []struct {
		keys    string
		opts    Options
		offered bool
	}{
		{``, Options{}, true},
		{`"scripts":{"enabled":false}`, Options{}, false},
		{`"expose":"all"`, Options{}, false},
		{`"expose":"all","scripts":{"enabled":true}`, Options{}, true},
		{``, Options{ManyClients: true}, false},
		{`"scripts":{"enabled":true}`, Options{ManyClients: true}, true},
		{`"roles":{"r":["a__*","!@destructive"]},"defaultRole":"r"`, Options{}, true},
		{`"roles":{"r":["*","!run_script"]},"defaultRole":"r"`, Options{}, false},
	} {
		r, _, _ := scriptRig(t)
		client := r.connect(r.open(c.keys, c.opts), "{}", "")
		fake.Equal(t, c.keys+" listed", strings.Contains(client.Ask(rpc.ListTools, "{}"), `"run_script"`), c.offered)
		fake.Equal(t, c.keys+" runs", strings.Contains(client.script("6 * 7"), `"42"`), c.offered)
	}
}

func TestAServersRunScriptKeepsItsName(t *testing.T) {
	r, _, b := scriptRig(t)
	b.List(fake.Tool("run_script")).Answer("run_script", fake.Text("theirs"))
	c := r.connect(r.open("", Options{}), "{}", "")
	want(t, c.script("6 * 7"), "theirs")
	want(t, c.Ask(rpc.ListTools, "{}"), `"mcpack__run_script"`, `!"run_script"`)
	want(t, c.call("mcpack__run_script", codeOf("await tools.run_script() + '!'")), "theirs!")
}

func TestAScriptReachesWhatItsCallerDoes(t *testing.T) {
	r, a, b := scriptRig(t)
	a.List(fake.Tool("echo", fake.ReadOnly), fake.Tool("wipe"), fake.Tool("get-sum"), fake.Tool("draw", `"_meta":{"ui":{"visibility":["app"]}}`))
	var events []string
	g := r.open(`"roles":{"r":["a__*"]},"defaultRole":"r"`, Options{Observe: func(e Event) { events = append(events, e.Tool+" "+string(e.Outcome)) }})
	c := r.connect(g, `{"extensions":{"`+rpc.AppsExtension+`":{}}}`, "")
	want(t, c.script("await tools.a__get_sum(); await tools.b__other()"), "Unknown tool: b__other", "a__get_sum {}: ok", "b__other {}: not run")
	want(t, strings.Join(events, ","), "a__get-sum ok,", ",run_script error")
	want(t, c.script("Object.keys(tools).join()"), `"a__echo,a__get-sum,a__wipe"`)
	want(t, c.script("await tools.a__draw()"), "Unknown tool")
	want(t, c.script("await tools.a__ecko()"), "Did you mean a__echo?")
	want(t, c.script("await tools.run_script({code: '1'})"), "cannot run another script")
	want(t, c.script("await tools.call_tool({name: 'mcpack__run_script', arguments: {code: '1'}})"), "cannot run another script")
	want(t, c.call(script.ToolName, "{}"), `needs \"code\"`)

	readOnly := func(code string) string { return c.call("call_readonly_tool", callOf(script.ToolName, codeOf(code))) }
	want(t, readOnly("(await tools.a__echo({n: 41})).n + 1"), `"42"`)
	want(t, readOnly("await tools.a__wipe()"), "not marked read-only")
	want(t, readOnly("await tools.call_tool({name: 'a__wipe'})"), "not marked read-only")
	fake.Equal(t, "forbidden calls", callsOf(a, "wipe")+callsOf(a, "draw")+callsOf(b, "other"), 0)
}

func TestAScriptGetsWholeResultsAndItsOutputIsPreviewed(t *testing.T) {
	r, a, _ := scriptRig(t)
	a.Answer("wipe", fake.Text(rows()))
	st := r.store()
	g := r.open(`"roles":{"all":["*"],"few":["b__*"]},"defaultRole":"all"`, Options{Store: st})
	c := r.connect(g, "{}", "")
	want(t, c.script("(await tools.a__wipe())[1500].sku"), middleRow)
	g.usage.Flush()
	counters, _ := st.Usage(t.Context(), store.Scope{})
	if saved := counters.Savings().Results.SavedTokens; saved < int64(len(rows())/5) || saved >= int64(len(rows())/4) {
		t.Errorf("it saved %d tokens of %d bytes", saved, len(rows()))
	}

	preview := c.script("await tools.a__wipe()")
	want(t, preview, previewMark, "await result(id) in run_script", "!"+middleRow)
	read := "(await result('" + regexp.MustCompile(`res_\w+`).FindString(preview) + "'))[1500].sku"
	want(t, c.script(read), middleRow)
	other := visitor{g: g, who: downstream.Identity{Role: "few"}}
	want(t, other.ask(rpc.CallTool, callOf(script.ToolName, codeOf(read))), "isError", "!"+middleRow)
	want(t, c.Ask(rpc.CallTool, `{"name":"run_script","arguments":`+codeOf("await tools.a__wipe()")+`,"_meta":{"callId":"exec-1"}}`), middleRow)

	a.Answer("wipe", `{"content":[{"type":"text","text":"[1]"}],"_meta":{"mcpack/result":{"id":"res_far"}}}`)
	want(t, c.script("await tools.a__wipe()"), "only a preview")
	want(t, c.Ask(rpc.CallTool, `{"name":"a__echo","arguments":{"rows":`+rows()+`},"_meta":{"mcpack/whole":true}}`), middleRow)
}

const twoWipes = "await tools.b__other(); await Promise.all([tools.a__wipe({n: 1}), tools.a__wipe({n: 2})]); return 'done'"

func TestALegacyClientConfirmsEachCallOfAScript(t *testing.T) {
	for answer, wipes := range map[string]int{accept: 2, decline: 0} {
		r, a, b := scriptRig(t)
		g := r.open(`"confirm":["a__wipe"]`, Options{})
		c := r.connect(g, asks, answer)
		got := c.script(twoWipes)
		fake.Equal(t, got, strings.Contains(got, "declined"), answer == decline)
		fake.Equal(t, "calls", [2]int{callsOf(a, "wipe"), callsOf(b, "other")}, [2]int{wipes, 1})
		if answer == accept {
			fake.Equal(t, "questions", len(c.Heard(rpc.Elicit)), 2)
		}
		want(t, r.connect(g, "{}", "").script("await tools.a__wipe()"), "cannot ask", "not run")
	}
}

func TestAModernClientResumesAScriptWhereItStands(t *testing.T) {
	r, a, b := scriptRig(t)
	const timeout = 2 * time.Second
	keys, st := `"confirm":["a__wipe"],"scripts":{"enabled":true,"timeout":"`+timeout.String()+`"}`, r.store()
	v := visitor{r.open(keys, Options{ManyClients: true, Store: st}), downstream.Identity{Owner: "ann"}, asks}
	params := callOf(script.ToolName, codeOf(twoWipes))
	first := v.ask(rpc.CallTool, params)
	want(t, first, "input_required", "Run a__wipe?")
	yes := reply(params, first, questionKey, accept)

	replica, stranger := v, v
	replica.g, stranger.who.Owner = r.open(keys, Options{ManyClients: true, Store: st}), "bob"
	want(t, replica.ask(rpc.CallTool, yes), "another replica", "isError")
	want(t, stranger.ask(rpc.CallTool, yes), "unknown or has expired")
	want(t, v.ask(rpc.CallTool, strings.Replace(yes, "done", "other", 1)), "unknown or has expired")
	time.Sleep(timeout)
	fake.Equal(t, "calls before a yes", callsOf(a, "wipe"), 0)

	second := v.ask(rpc.CallTool, yes)
	want(t, second, "input_required")
	want(t, v.ask(rpc.CallTool, yes), "no longer waiting")
	want(t, v.ask(rpc.CallTool, reply(params, second, questionKey, decline)), "declined", "b__other {}: ok", "}: not run")
	fake.Equal(t, "calls", [2]int{callsOf(a, "wipe"), callsOf(b, "other")}, [2]int{1, 1})
}

func TestAScriptItselfCanNeedConfirming(t *testing.T) {
	r, a, _ := scriptRig(t)
	v := visitor{g: r.open(`"confirm":["run_script","a__wipe"],"scripts":{"enabled":true}`, Options{ManyClients: true}), capabilities: asks}
	params := callOf(script.ToolName, codeOf("await tools.a__wipe(); 6 * 7"))
	first := v.ask(rpc.CallTool, params)
	want(t, first, "Run run_script?")
	second := v.ask(rpc.CallTool, reply(params, first, confirmKey, accept))
	want(t, second, "Run a__wipe?")
	want(t, v.ask(rpc.CallTool, reply(params, second, questionKey, accept)), `"42"`)
	fake.Equal(t, "calls", callsOf(a, "wipe"), 1)
}

func TestAScriptsCallsCountTowardTheRateLimit(t *testing.T) {
	r, a, _ := scriptRig(t)
	v := visitor{g: r.open(`"limits":{"requestsPerMinute":3},"scripts":{"enabled":true}`, Options{ManyClients: true})}
	want(t, v.ask(rpc.CallTool, callOf(script.ToolName, codeOf("for (;;) await tools.a__echo()"))), "3 requests a minute")
	if calls := callsOf(a, "echo"); calls > 6 { // it may straddle two minutes
		t.Errorf("%d calls ran", calls)
	}
}

func TestAScriptReportsProgressAndIsCancelled(t *testing.T) {
	r, a, _ := scriptRig(t)
	reached, ended := make(chan struct{}), make(chan Outcome, 1)
	a.On("wipe", func(p *fake.Peer, _ rawjson.Object) (string, *rpc.Error) {
		close(reached)
		p.Sleep(time.Minute)
		return "", nil
	})
	c := r.connect(r.open("", Options{Observe: func(e Event) {
		if e.Tool == script.ToolName {
			ended <- e.Outcome
		}
	}}), "{}", "")
	params := `{"name":"run_script","arguments":` + codeOf("await tools.a__echo(); await tools.a__wipe(); await tools.a__echo()") + `,"_meta":{"progressToken":"t"}}`
	c.Write(string((&rpc.Message{ID: json.RawMessage(`"s"`), Method: rpc.CallTool, Params: json.RawMessage(params)}).Line()))
	<-reached
	c.Notify(rpc.Cancelled, `{"requestId":"s"}`)
	fake.Equal(t, "the outcome", <-ended, Cancelled)
	c.call("a__echo", "") // by whose end the notifications have arrived
	want(t, c.Heard(rpc.Progress), `"progressToken":"t","progress":2,"message":"Calling a__wipe"`)
	fake.Equal(t, "cancellations", len(a.Heard(rpc.Cancelled)), 1)
	fake.Equal(t, "calls", callsOf(a, "echo"), 2)
}
