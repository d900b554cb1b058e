//go:build integration && linux

package dashboard

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/cli/roster"
	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/activity"
	"github.com/mcpack-dev/mcpack/internal/store/health"
	"github.com/mcpack-dev/mcpack/internal/store/sqlite"
	"github.com/mcpack-dev/mcpack/internal/store/storetest"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
	"github.com/mcpack-dev/mcpack/internal/testkit/netns"
)

const markup = `<img src=x onerror="window.ran=1"><script>window.ran=1</script><b>bold</b>`

// busy has three weeks of use, with a loss yesterday, and markup wherever a server or model chooses the text.
func busy(t *testing.T) fixed {
	long := strings.Repeat("unbroken", 30)
	calls := sqlite.New(t.TempDir(), store.Options{})
	t.Cleanup(func() { calls.Close() })
	f := fixed{counters: usage.Counters{}, calls: calls, catalog: Catalog{
		Configs: []string{"/home/me/" + markup}, SearchesIn: map[string]string{"codex": "codex", "gemini": "gemini"},
		Servers: []roster.Server{
			{Name: "github", Client: "codex", Label: "codex", Tools: 12, Tokens: 9000, Condition: health.Condition{State: health.Running}},
			{Name: markup, Client: "gemini", Label: "gemini", Condition: health.Condition{State: health.Failing, Cause: markup + long, Stderr: markup + "\n" + long, Remedy: "mend " + markup}},
			{Name: "tracker", Client: "gemini", Label: "gemini", Condition: health.Condition{State: health.NeedsLogin, Remedy: "run mcpack login tracker"}},
		},
		Held: []Change{{Client: "codex", Subject: markup, Time: time.Now(), Reasons: []string{markup}, Diff: "- a\n+ " + markup + long, Command: "mcpack approve github"}},
	}}
	for _, outcome := range activity.Outcomes() {
		f.add(t, activity.Call{Client: "gemini", Tool: markup + long, Outcome: outcome, Owner: markup + long})
	}
	f.add(t, activity.Call{Client: "codex", Tool: "run_script", Outcome: activity.Done, ID: "s"})
	f.add(t, activity.Call{Client: "codex", Tool: "github__inner", Outcome: activity.Done, Parent: "s"})
	for i := range 12 {
		f.catalog.Tools = append(f.catalog.Tools, Tool{Name: fmt.Sprint("github__tool_", i), Server: "github", Client: "codex", Description: "Does one thing well.", SentTokens: 700 + i})
	}
	f.catalog.Tools = append(f.catalog.Tools, Tool{Name: markup + long, Description: markup + "\u202e" + long, Server: "odd", Client: "gemini", SentTokens: 5000})
	today := usage.DayOf(time.Now())
	add := func(ago int, m usage.Metric, name string, n int) {
		f.counters[usage.Key{Day: today - usage.Day(ago), Metric: m, Name: name}] += int64(n)
	}
	for ago := range 21 {
		if ago == 1 {
			add(ago, usage.ResultsWith, "gemini", 20_000)
			continue
		}
		add(ago, usage.ResultsWithout, "gemini", 50_000)
		add(ago, usage.ResultsWithout, "codex", ago%4*9000)
		add(ago, usage.PagesWithout, "codex", ago%3*7000)
		add(ago, usage.Calls, fmt.Sprint("github__tool_", ago%3), ago)
	}
	add(0, usage.Misses, "", 3)
	add(0, usage.MissedQuery, markup, 2)
	add(0, usage.MissedQuery, long, 1)
	f.search = func(query string) string {
		q, _ := json.Marshal("about " + query)
		return fmt.Sprintf(`{"tools":[{"name":%s,"schema":{"description":%[1]s,"max":9007199254740993}}],"more":[{"name":"b","summary":%[1]s}],"notices":[%[1]s],"total_available":13}`, q)
	}
	return f
}

func (f fixed) add(t *testing.T, c activity.Call) {
	c.Start = time.Now().UnixMicro()
	storetest.Must(t, f.calls.AddCalls(t.Context(), []activity.Batch{activity.NewBatch(c)}))
}

// worstContrast is the lowest contrast of any text against what is behind it, as WCAG defines it.
const worstContrast = `(() => {
	const light = (color) => color.match(/[\d.]+/g).slice(0, 3).map((c) => c / 255)
		.map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
		.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
	const behind = (node) => ((c) => (c.startsWith("rgba") ? behind(node.parentElement) : c))(getComputedStyle(node).backgroundColor);
	return Math.min(...[...document.body.querySelectorAll("*")]
		.filter((node) => [...node.childNodes].some((child) => child.data?.trim()))
		.map((node) => light(getComputedStyle(node).color) / light(behind(node)))
		.map((ratio) => Math.max(ratio, 1 / ratio)));
})()`

func TestPageInChromium(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	b := newBrowser(t)
	serve := func(source Source) *httptest.Server {
		server := httptest.NewServer(Handler(source))
		t.Cleanup(server.Close)
		return server
	}
	step := func(name string, run func()) {
		t.Run(name, func(inner *testing.T) {
			b.t, b.complaints = inner, nil
			run()
			if b.screenshot(name); len(b.complaints) > 0 && name != "empty" { // which ends with requests that fail
				inner.Errorf("the browser complains: %q", b.complaints)
			}
		})
	}
	want := func(expression, value string) {
		if b.t.Helper(); b.eval(expression) != value {
			b.t.Errorf("%s is %q, not %q", expression, b.eval(expression), value)
		}
	}

	for name, view := range map[string]struct {
		width              int
		scheme, background string
	}{"light": {1200, "light", "rgb(244, 245, 247)"}, "dark": {1200, "dark", "rgb(15, 18, 24)"}, "narrow": {320, "light", "rgb(244, 245, 247)"}} {
		step(name, func() {
			b.open(serve(busy(t)).URL, view.width, view.scheme)
			b.eval(`document.querySelector("#missed button").click()`)
			for _, selector := range []string{"#config", "#faults .cause", "#faults pre", "#held .added", "#calls", "#servers", "#missed", "#unused", "#found li", "#found .notice"} {
				b.await(selector, markup)
			}
			b.await("#found pre", "9007199254740993")
			want(`[window.ran, document.querySelectorAll("body script, body b, main img").length]`, ",0")
			want(`document.querySelector("main h2").textContent.endsWith("is failing")`, "true")
			want(`getComputedStyle(document.body).backgroundColor`, view.background)
			want(`document.documentElement.scrollWidth <= innerWidth`, "true")
			want(`performance.getEntriesByType("resource").every((r) => r.name.startsWith(origin))`, "true")
			want(`document.querySelectorAll("#chart .day").length`, "30")
			if contrast, _ := strconv.ParseFloat(b.eval(worstContrast), 64); contrast < 4.5 {
				b.t.Errorf("some text has a contrast of %.2f", contrast)
			}
		})
	}

	// tabTo fails for what the keyboard cannot reach.
	tabTo := func(selector string) {
		b.t.Helper()
		for range 40 {
			if b.press("Tab"); b.eval(`document.activeElement.matches("`+selector+`")`) == "true" {
				return
			}
		}
		b.t.Fatalf("Tab does not reach %s", selector)
	}
	step("keyboard", func() {
		b.open(serve(busy(t)).URL, 1200, "light")
		b.eval(`navigator.clipboard.writeText = async (text) => { window.copied = text }`)
		tabTo("#period input")
		b.press("ArrowLeft")
		b.await("#total", "387,000 tokens saved")
		tabTo("#held button")
		b.press("Enter")
		want(`copied`, "mcpack approve github")
		tabTo("#chart")
		b.press("ArrowLeft")
		b.await("#readout", "−20,000 net")
		want(`getComputedStyle(document.activeElement).outlineStyle`, "solid")
		want(`document.querySelector(".chosen .results").getBBox().y >= document.querySelector(".zero").getBBox().y`, "true")
		tabTo("#tool")
		b.call("Input.insertText", params{"text": "inner"}, nil)
		b.await("#calls", "from a script")
		tabTo("#query")
		b.call("Input.insertText", params{"text": "a & b"}, nil)
		b.press("Enter")
		b.await("#found li", "about a & b")
		tabTo("#missed button")
		b.press("Enter")
		b.await("#found li", "about "+markup)
		tabTo("#server")
		b.press("ArrowDown")
		tabTo("#deny")
		b.press("Enter")
		want(`[JSON.parse(copied).length, JSON.parse(copied)[0]]`, "9,!github__tool_10")
	})

	step("live", func() {
		source := busy(t)
		b.open(serve(source).URL+"?client=codex", 1200, "dark")
		b.await("#calls .inner", "github__inner")
		b.await("#servers", "github")
		want(`/tracker|declined|is failing/.test(document.querySelector("main").innerText)`, "false")
		tabTo("#unused summary")
		b.press("Enter")
		source.add(t, activity.Call{Client: "codex", Tool: "github__just_now", Outcome: activity.TimedOut})
		b.await("#calls tbody tr", "github__just_nowtimed out")
		// A section that is drawn again keeps what was open, and the focus.
		b.eval(`(menu => { menu.value = "github"; menu.dispatchEvent(new Event("change")) })(document.querySelector("#server"))`)
		b.await("#unused", "of this server")
		want(`[document.activeElement.matches("#unused summary"), document.querySelector("#unused details").open]`, "true,true")
	})

	step("loss", func() {
		today := usage.DayOf(time.Now())
		b.open(serve(fixed{counters: usage.Counters{{Day: today, Metric: usage.ResultsWithout, Name: "codex"}: 200, {Day: today, Metric: usage.ResultsWith, Name: "codex"}: 500}}).URL, 1200, "light")
		b.await("#total .loss", "300 tokens lost")
		b.await("#total", "150% more")
		b.await("#baseline", usage.ClientNamed("codex").Schemas)
		b.await("#parts .loss", "−300")
	})

	step("empty", func() {
		server := serve(fixed{})
		b.open(server.URL, 1200, "dark")
		b.await("#total", "Nothing is recorded")
		b.await("#servers", "mcpack init")
		want(`/NaN|undefined|null|false/.test(document.body.innerText)`, "false")
		if len(b.complaints) == 0 {
			server.Close()
			b.await("#problems", "does not answer")
			b.await("#live", "Offline")
		} else {
			b.t.Errorf("the browser complains: %q", b.complaints)
		}
	})
}
