package gateway

import (
	"strings"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
	"github.com/mcpack-dev/mcpack/internal/testkit/fake"
)

// contextSaved is what a client's conversation has saved, with a tool that has a long description and a longer output schema.
func contextSaved(t *testing.T, name, keys string, converse func(c client)) (saved usage.Savings) {
	bubble(t, func(r *rig, a, _ *fake.Server) {
		words := strings.Repeat("word ", 880)
		a.List(`{"name":"echo","description":"` + words + `","inputSchema":{"type":"object"},"outputSchema":{"type":"object","description":"` + words + words + `"}}`)
		a.Answer("echo", fake.Text(rows()))
		g := r.open(keys, Options{Client: name})
		g.Load(r.Context(), false)
		c := r.connect(g, "{}", "")
		c.Ask(rpc.ListTools, "{}")
		converse(c)
		pass(time.Minute)
		counters, _ := g.opts.Store.Usage(r.Context(), store.Scope{})
		saved = counters.Savings()
	})
	return saved
}

func within(t *testing.T, what string, got, low, high int64) {
	t.Helper()
	if got < low || got > high {
		t.Errorf("%s: %d tokens, want %d to %d", what, got, low, high)
	}
}

func TestTheBaselineIsWhatTheClientSends(t *testing.T) {
	for name, test := range map[string]struct{ listed, used, result int64 }{
		"vscode": {1050, 1050, 36_500}, "gemini": {1140, 1140, 16_400}, "claude-code": {10, 1060, 950}, "codex": {10, 1070, 19_500},
	} {
		idle := contextSaved(t, name, "", func(c client) { c.Ask(rpc.ListTools, "{}") })
		within(t, name+", a list", idle.Context.Schemas.Without, test.listed-30, test.listed+30)
		within(t, name+", MCPack's method", idle.Discovery.BaselineTokens, 3300, 3400)
		if own := idle.Context.ByClient; len(own) != 1 || own[0].Client != usage.ClientNamed(name).Name || own[0].Connections != 1 || own[0].Baseline == "" {
			t.Errorf("%s is counted as %+v", name, own)
		}
		busy := contextSaved(t, name, "", func(c client) {
			c.call("a__echo", "")
			c.call("a__echo", "")
		}).Context
		within(t, name+", two calls", busy.Schemas.Without, test.used-30, test.used+30)
		within(t, name+", a result", busy.Results.Without/2, test.result*8/10, test.result*12/10)
	}
}

func TestListingEverythingSavesNoSchemas(t *testing.T) {
	for _, name := range []string{"gemini", "claude-code", "codex"} {
		saved := contextSaved(t, name, `"expose":"all","pack":{"enabled":false}`, func(c client) { c.call("a__echo", "") })
		within(t, name, saved.Context.Schemas.Saved, -250, 10)
	}
}

func TestCodexIsCountedByItsModel(t *testing.T) {
	call := func(meta string) usage.ContextSavings {
		return contextSaved(t, "codex", "", func(c client) { c.Ask(rpc.CallTool, `{"name":"b__other","_meta":`+meta+`}`) }).Context
	}
	within(t, "a script's call", call(`{"callId":"exec-1","x-codex-turn-metadata":{"model":"gpt-6"}}`).Schemas.Without, 1, 100)
	within(t, "an unknown model's", call(`{"callId":"1","x-codex-turn-metadata":{"model":"local"}}`).Schemas.Without, 1000, 1100)
}

func TestLearningOutlastsTheGatewayUntilItIsErased(t *testing.T) {
	for keys, learns := range map[string]bool{"": true, `"usage":{"recordQueries":false}`: false} {
		bubble(t, func(r *rig, a, _ *fake.Server) {
			a.List(fake.Tool("make_note"), fake.Tool("make_long_note"), fake.Tool("make_bad_note")).Answer("make_bad_note", string(rpc.ToolResult("no", true)))
			prefers := func(tool string) bool {
				g := r.open(keys, Options{Unrecorded: true})
				return g.View().Search(r.Context(), discovery.Query{Text: "make a note"}).Tools[0].Name == tool
			}
			c := r.connect(r.open(keys, Options{}), "{}", "")
			for _, tool := range []string{"a__make_long_note", "a__make_bad_note"} {
				for range 3 {
					c.search("make a note")
					c.call(discovery.CallTool, callOf(tool, ""))
				}
			}
			fake.Equal(r.T, "learned", prefers("a__make_long_note"), learns)
			fake.Equal(r.T, "erasing", Forget(r.Context(), r.store(), store.Scope{Everyone: true}), nil)
			fake.Equal(r.T, "forgotten", prefers("a__make_note"), true)
		})
	}
}
