package extract

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the expected Markdown in testdata")

func mustExtract(t *testing.T, src string, opts Options) Page {
	t.Helper()
	page, err := HTML(src, opts)
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func TestEmbeddedModelLoads(t *testing.T) {
	if embeddedModel() == nil {
		t.Fatal("weights.bin is not in the current format: run cmd/train-extractor")
	}
}

// Each page in testdata is set in the same site, whose own text must never come through.
func TestSavedPages(t *testing.T) {
	site, err := os.ReadFile("testdata/site.tmpl")
	if err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob("testdata/*.html")
	if len(paths) == 0 {
		t.Fatal("no pages in testdata")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			body, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			src := strings.Replace(string(site), "{{content}}", string(body), 1)
			opts := Options{BaseURL: &url.URL{Scheme: "https", Host: "example.com", Path: "/docs/page"}}
			got := mustExtract(t, src, opts).Markdown + "\n"
			golden := strings.TrimSuffix(path, ".html") + ".md"
			if *update {
				if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(golden)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			opts.Full = true
			if full := mustExtract(t, src, opts).Markdown; !strings.Contains(full, "All rights reserved") {
				t.Errorf("the full page lacks its footer:\n%s", full)
			}
		})
	}
}

// With nothing around it to tell it from, all of a fragment is content.
func TestFragmentsAreKeptWhole(t *testing.T) {
	paths, _ := filepath.Glob("testdata/docs*.html")
	fragments := []string{
		"Hello", "<p>Hi.</p>", "<pre>ls</pre>", `<a href="https://a.org/">One link</a>`, "<nav>Only a menu</nav>",
		"<h1>A</h1><h2>B</h2><h3>C</h3>", "<table><tr><th>a<th>b<tr><td>1<td>2</table>",
		"<h1>Title</h1>" + strings.Repeat("<p>The same sentence stands here again and again, as filler does in a test.</p>", 300) + "<p>The end</p>",
		"<h1>見出し</h1>" + strings.Repeat("<p>これは日本語で書かれた本文です。句読点も含まれています。</p>", 9) + "<p>以上</p>",
		"<p>" + strings.Repeat("A long first paragraph says a good many things. ", 20) + "</p><div>Status: open</div><h2>Next</h2><ul><li>x<li>y</ul><p>Thanks</p>",
	}
	for _, path := range paths {
		body, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		fragments = append(fragments, string(body))
	}
	for _, src := range fragments {
		if diff := cmp.Diff(mustExtract(t, src, Options{Full: true}), mustExtract(t, src, Options{})); diff != "" {
			t.Errorf("%.60s (-full +selected):\n%.600s", src, diff)
		}
	}
}

func TestRepeatsAppearOnce(t *testing.T) {
	var paragraphs []string
	for i := range 8 {
		paragraphs = append(paragraphs, fmt.Sprintf("Day %d. %s", i, sentence))
	}
	article := "<h1>Log</h1><p>" + strings.Join(paragraphs, "<p>") + "</p>"
	for _, again := range []string{
		`<div class="mobile"><p>` + paragraphs[3] + "</p></div>",
		"<div>" + strings.Join(paragraphs, " ") + "</div>",
	} {
		if got := mustExtract(t, article+again, Options{}).Markdown; strings.Count(got, sentence) != len(paragraphs) {
			t.Errorf("with %.30s:\n%s", again, got)
		}
	}
}

func TestTitle(t *testing.T) {
	for src, want := range map[string]string{
		"<title> A &amp;\n B </title><h1>C</h1>":              "A & B",
		`<meta property="og:title" content="A"><h1>B</h1>`:    "A",
		"<svg><title>Icon</title></svg><h1>A <em>b</em></h1>": "A b",
		"<p>A</p>": "",
	} {
		if got := mustExtract(t, src, Options{}).Title; got != want {
			t.Errorf("%s: got %q, want %q", src, got, want)
		}
	}
}

func TestBaseURL(t *testing.T) {
	const link = `<a href="x">a</a>`
	for _, c := range []struct{ given, head, want string }{
		{"", "", "x"},
		{"https://user:secret@a.org/b/c", "", "https://a.org/b/x"},
		{"https://a.org/b/c", `<base href="/d/">`, "https://a.org/d/x"},
		{"https://a.org/b/c", `<base href="javascript:/">`, "https://a.org/b/x"},
		{"", `<link rel="canonical" href="https://e.org/f/g">`, "https://e.org/f/x"},
	} {
		var opts Options
		if c.given != "" {
			opts.BaseURL, _ = url.Parse(c.given)
		}
		if got := mustExtract(t, c.head+link, opts).Markdown; got != "[a]("+c.want+")" {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestShell(t *testing.T) {
	const script = `<script src="/app.js"></script>`
	for src, shell := range map[string]bool{
		`<title>App</title><div id="root"></div>` + script:                                                                               true,
		`<noscript>You need to enable JavaScript to run this app.</noscript><app-root></app-root>` + script:                              true,
		`<nav><a href="/">Home</a></nav><div id="app">Loading…</div><footer>© Acme</footer>` + script:                                    true,
		`<p>This site requires JavaScript. Please enable it and reload.</p>` + script:                                                    true,
		`<div id="__next"></div><script id="__NEXT_DATA__" type="application/json">{"props":{"pageProps":{}}}</script>`:                  true,
		`<div id="root"></div><script type="application/ld+json">{"@type":"WebSite","description":"` + sentence + `"}</script>` + script: true,
		"":                           false,
		"<html><body></body></html>": false,
		"<h1>Gone</h1><p>This page has moved.</p>" + script: false,
		`<p>We use cookies to give you the best experience of our site.</p><noscript>Turn on JavaScript.</noscript><div id="app"></div>`: true,
		`<div id="root"></div><noscript><p>` + sentence + `</p></noscript>` + script:                                                     false,
		`<div id="root"><p>Rendered.</p></div>` + script:                                                                                 false,
		`<h1>Loading data</h1><p>Call load().</p>` + script:                                                                              false,
		`<img src="a.png" alt="A comic about compilers">` + script:                                                                       false,
	} {
		if _, err := HTML(src, Options{}); errors.Is(err, ErrShell) != shell {
			t.Errorf("%s: got %v, want shell %v", src, err, shell)
		}
		if _, err := HTML(src, Options{Rendered: true}); err != nil {
			t.Errorf("%s, rendered: %v", src, err)
		}
	}
}

const sentence = "The harbour reopened on Monday, after a week of storms had kept every boat in port."

func TestRecovery(t *testing.T) {
	const mount = `<div id="__next">Loading…</div>`
	linked := func(json string) string { return mount + `<script type="application/ld+json">` + json + `</script>` }
	next := func(props string) string {
		return mount + `<script id="__NEXT_DATA__" type="application/json">{"props":{"pageProps":` + props + `},"buildId":"x"}</script>`
	}
	push := func(payload string) string {
		return `<script>self.__next_f.push([1,` + strconv.Quote(payload) + `])</script>`
	}
	for _, c := range []struct{ name, src, want string }{
		{"article", linked(`{"@graph":[{"@type":"NewsArticle","headline":"Open","articleBody":"` + sentence + `"}]}`), "# Open\n\n" + sentence},
		{"product", linked(`{"@type":"Product","name":"Oar","description":"` + sentence + `","offers":{"price":9.5,"priceCurrency":"EUR"}}`),
			"# Oar\n\n" + sentence + "\n\nPrice: 9.5 EUR"},
		{"questions", linked(`{"@type":"FAQPage","mainEntity":[{"@type":"Question","name":"When?","acceptedAnswer":{"text":"` + sentence + `"}}]}`),
			"# When?\n\n" + sentence},
		{"markup in state", next(`{"links":[{"title":"Home"}],"post":{"id":"a1","body":"<p>` + sentence + `</p><pre>ls</pre>","title":"Open"}}`),
			"# Open\n\n" + sentence + "\n\n```\nls\n```"},
		{"markdown in state", next(`{"content":"## Open\n\n` + sentence + `","i18n":{"a":"We use cookies, and we would like to tell you all about them."}}`),
			"## Open\n\n" + sentence},
		{"server components", mount + push(`1:I[5,[],""]`+"\n"+`0:["$","main",null,{"children":[["$","h1",null,{"children":"Open"}],"$L`) +
			push(fmt.Sprintf(`2"]}]`+"\n3:T%x,%s", len(sentence), sentence)+`2:["$","p",null,{"children":["$3","$2"]}]`+"\n"), "# Open\n\n" + sentence},
		{"streamed", `<main><h1>Open</h1><!--$?--><template id="B:0"></template><p>Wait</p><!--/$--><p>End.</p></main>` +
			`<div hidden id="S:0"><p>One.</p><template id="P:1"></template></div><div hidden id="S:1"><p>Two.</p></div><script>$RC("B:0","S:0")</script>`,
			"# Open\n\nOne.\n\nTwo.\n\nEnd."},
		{"streamed without a place", `<div hidden id="S:0"><p>One.</p></div>`, "One."},
		{"shown already", "<p>" + sentence + "</p>" + next(`{"body":"` + sentence + `"}`)[len(mount):], sentence},
	} {
		t.Run(c.name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, mustExtract(t, c.src, Options{}).Markdown); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

// repeated holds markup that is hard on a parser when there is a great deal of it. Each has one "w".
var repeated = []string{
	"<div>w", "<font>w ", "<b><i>w ", "<p>w", "<ul><li>w", "<blockquote>w", "<table><tr><td>w", `<a href="/a">w `, "<h2><span>w ",
	"<x-y>w </x-z>", "<div>w</span></li></td>", "<td colspan=99999999 rowspan=99999999>w", "<tr><th colspan=9999>w<th rowspan=0>a",
	"<pre>w", "<code>w ", "<sup>w ", "<dl><dt>w", "<div class=note>w", "<i role=tab>w</i><div role=tabpanel>a", "<title>w ",
	`w\( `, "<math><mi>w", `<!--$?--><template id="B:0"></template>w <div hidden id="S:0">`,
	"<span class=footnote>w ", "<ol reversed type=i><li>w", "<div role=row><b role=cell>w", "<div style=white-space:pre>w\n", "<div class=comment><a class=author>w</a>",
}

func TestHostileMarkupLosesNoText(t *testing.T) {
	for i, unit := range repeated {
		t.Run(unit, func(t *testing.T) {
			n := 2000
			if i < 2 {
				n = 100_000
			}
			src := "<table>" + strings.Repeat(unit, n)
			got := mustExtract(t, src, Options{}).Markdown
			if words := strings.Count(got, "w"); words < n || len(got) > 20*len(src) {
				t.Errorf("%d of %d words, in %d bytes from %d", words, n, len(got), len(src))
			}
		})
	}
}

// Selection may drop words, but whatever the markup it invents none and never leaves a page blank.
func TestSelectionOfTagSoup(t *testing.T) {
	tags := []string{
		"<td colspan=3 rowspan=2>", `<a href="/a">`, "<div class=note>", "<div role=tabpanel>", "<i role=tab>", "<div class=post>",
		"<b class=author>", `<img alt="A b c" src=a>`, "<input type=checkbox>", "<span class=math>", "<div hidden>", "$5 ", "<hr>", "<br>",
	}
	for name := range strings.FieldsSeq("p div main nav a ul ol li dl dt h1 h2 pre code blockquote table tr td th tbody figure math button") {
		tags = append(tags, "<"+name+">", "</"+name+">", "</"+name+">")
	}
	word := regexp.MustCompile(`w\d+x`)
	for seed := range uint64(1000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var src strings.Builder
		for i := range 1 + rng.IntN(150) {
			for range rng.IntN(4) {
				src.WriteString(tags[rng.IntN(len(tags))])
			}
			fmt.Fprintf(&src, " w%dx ", i)
		}
		full, selected := mustExtract(t, src.String(), Options{Full: true}).Markdown, mustExtract(t, src.String(), Options{}).Markdown
		words := word.FindAllString(selected, -1)
		if len(words) == 0 && word.MatchString(full) {
			t.Fatalf("seed %d: nothing is left of %s", seed, src.String())
		}
		for _, w := range words {
			if !strings.Contains(full, w) {
				t.Fatalf("seed %d: %s is not in the full page of %s", seed, w, src.String())
			}
		}
	}
}

// BenchmarkHostile shows that time is linear: each pair of sizes should have about the same MB/s.
func BenchmarkHostile(b *testing.B) {
	for i, unit := range repeated {
		for _, n := range []int{10_000, 100_000} {
			src := "<table>" + strings.Repeat(unit, n)
			b.Run(fmt.Sprintf("%d/%d", i, n), func(b *testing.B) {
				b.SetBytes(int64(len(src)))
				for b.Loop() {
					if _, err := HTML(src, Options{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func FuzzHTML(f *testing.F) {
	for _, unit := range repeated {
		f.Add(unit + unit)
	}
	f.Add(`<script>self.__next_f.push([1,"0:[\"$\",\"p\",null,{\"children\":\"$1\"}]\n1:T2,ab"])</script>`)
	f.Add(`<script id="__NEXT_DATA__">{"props":{"title":"a","b":["` + sentence + `"]}}</script>`)
	f.Fuzz(func(t *testing.T, src string) {
		if _, err := HTML(src, Options{Rendered: true}); err != nil {
			t.Error(err)
		}
	})
}
