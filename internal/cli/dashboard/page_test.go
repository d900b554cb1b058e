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

	"github.com/mcpack-dev/mcpack/internal/store/usage"
	"github.com/mcpack-dev/mcpack/internal/testkit/netns"
)

const markup = `<img src=x onerror="window.ran=1"><script>window.ran=1</script><b>bold</b>`

// busy has three weeks of use, with a loss yesterday, and markup wherever a server or model chooses the text.
func busy() fixed {
	long := strings.Repeat("unbroken", 30)
	f := fixed{counters: usage.Counters{}, catalog: Catalog{Config: "/home/me/" + markup, Servers: []Server{
		{Name: "github", Tools: 12, Tokens: 9000},
		{Name: markup, State: "down", Problem: markup + long},
	}}}
	for i := range 12 {
		f.catalog.Tools = append(f.catalog.Tools, Tool{Name: fmt.Sprint("github__tool_", i), Description: "Does one thing well.", Tokens: 700 + i})
	}
	f.catalog.Tools = append(f.catalog.Tools, Tool{Name: markup + long, Description: markup + "\u202e" + long, Tokens: 5000})
	today := usage.DayOf(time.Now())
	add := func(ago int, m usage.Metric, name string, n int) {
		f.counters[usage.Key{Day: today - usage.Day(ago), Metric: m, Name: name}] += int64(n)
	}
	for ago := range 21 {
		if ago == 1 {
			add(ago, usage.SearchChars, "", 80_000)
			continue
		}
		add(ago, usage.BaselineChars, "", 200_000)
		add(ago, usage.OriginalTokens, "", ago%4*9000)
		add(ago, usage.PackRaw, "", ago%3*7000)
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
			if b.screenshot(name); len(b.complaints) > 0 {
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
			b.open(serve(busy()).URL, view.width, view.scheme)
			b.eval(`document.querySelector("#missed button").click()`)
			for _, selector := range []string{"#config", "#servers", "#missed", "#unused", "#found li", "#found .notice"} {
				b.await(selector, markup)
			}
			b.await("#found pre", "9007199254740993")
			want(`[window.ran, document.querySelectorAll("body script, body b, main img").length]`, ",0")
			want(`getComputedStyle(document.body).backgroundColor`, view.background)
			want(`document.documentElement.scrollWidth <= innerWidth`, "true")
			want(`performance.getEntriesByType("resource").every((r) => r.name.startsWith(origin))`, "true")
			want(`document.querySelectorAll("#chart .day").length`, "30")
			if contrast, _ := strconv.ParseFloat(b.eval(worstContrast), 64); contrast < 4.5 {
				b.t.Errorf("some text has a contrast of %.2f", contrast)
			}
		})
	}

	step("keyboard", func() {
		b.open(serve(busy()).URL, 1200, "light")
		b.press("Tab", "ArrowLeft")
		b.await("#total", "387,000 tokens saved")
		b.press("Tab", "ArrowLeft")
		b.await("#readout", "−20,000 net")
		want(`getComputedStyle(document.activeElement).outlineStyle`, "solid")
		want(`document.querySelector(".chosen .discovery").getBBox().y >= document.querySelector(".zero").getBBox().y`, "true")
		b.press("Tab")
		b.call("Input.insertText", params{"text": "a & b"}, nil)
		b.press("Enter")
		b.await("#found li", "about a & b")
		b.press("Tab", "Tab", "Tab", "Enter")
		b.await("#found li", "about "+markup)
	})

	step("loss", func() {
		today := usage.DayOf(time.Now())
		b.open(serve(fixed{counters: usage.Counters{{Day: today, Metric: usage.BaselineChars}: 800, {Day: today, Metric: usage.ListChars}: 2000}}).URL, 1200, "light")
		b.await("#total .loss", "300 tokens lost")
		b.await("#total", "150% above")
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
			b.press("Tab", "ArrowLeft")
			b.await("#problems", "does not answer")
			b.complaints = nil // of the request that failed
		}
	})
}
