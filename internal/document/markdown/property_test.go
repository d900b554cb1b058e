package markdown

import (
	"bytes"
	"fmt"
	"html"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

// render reads Markdown back with an independent parser.
func render(t *testing.T, markdown string) *dom.Tree {
	t.Helper()
	var out bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return dom.Parse(out.String())
}

func pick(rng *rand.Rand, from []string, n int) string {
	var b strings.Builder
	for range n {
		b.WriteString(from[rng.IntN(len(from))])
	}
	return b.String()
}

func punctuation() []string {
	return strings.Split("a,b,1,2, , , ,é,*,_,`,~,#,-,+,=,.,),(,[,],!,<,>,&,amp;,:,|,\\,/,```,http:", ",")
}

// Whatever text an element holds, a Markdown parser must read back the same text, in the same kind of element.
func TestTextStaysText(t *testing.T) {
	places := map[atom.Atom]string{
		atom.P: "<p>%s</p>", atom.H2: "<h2>%s</h2>", atom.Li: "<ul><li>%s</ul>", atom.Blockquote: "<blockquote>%s</blockquote>",
		atom.A: `<a href="/a">%s</a>`, atom.Td: "<table><tr><th>a<th>b<tr><td>%s<td>c</table>", atom.Code: "<p>a <code>%s</code></p>",
	}
	for seed := range uint64(1000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		text := strings.Join(strings.Fields(pick(rng, punctuation(), 1+rng.IntN(10))), " ")
		if _, tex, _, _ := cutTeX(text); tex != "" || text == "" {
			continue
		}
		for tag, format := range places {
			markdown := convert(fmt.Sprintf(format, html.EscapeString(text)), Options{})
			tree := render(t, markdown)
			if n := tree.Find(dom.Root, tag); n == dom.Root || tree.Text(n) != text {
				t.Fatalf("seed %d: %q in %s became %q, which reads %q", seed, text, tag, markdown, tree.Text(n))
			}
		}
	}
}

func TestCodeStaysVerbatim(t *testing.T) {
	wrappers := []string{"<ul><li>", "<ol><li>a", "<blockquote>", "<div class=note>", "<div>"}
	for seed := range uint64(500) {
		rng := rand.New(rand.NewPCG(seed, 0))
		code := "a" + pick(rng, append(punctuation(), "\n", "\nb", "\n  c"), rng.IntN(30)) + "z"
		markdown := convert(pick(rng, wrappers, rng.IntN(4))+"<pre>"+html.EscapeString(code)+"</pre>", Options{})
		tree := render(t, markdown)
		got := Analyze(tree).CodeText(tree.Find(dom.Root, atom.Pre))
		// Inside a list, a parser may trim a line of nothing but spaces.
		if trimLines(got) != trimLines(code) {
			t.Fatalf("seed %d: %q became %q, which reads %q", seed, code, markdown, got)
		}
	}
}

func trimLines(s string) string {
	lines := strings.Split(s, "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.Join(lines, "\n")
}

func TestTagSoupLosesNoText(t *testing.T) {
	var tags []string
	for name := range strings.FieldsSeq("p div span b i a ul ol li dl dt dd h1 h3 pre code blockquote table tr td th thead caption br hr sup details summary") {
		tags = append(tags, "<"+name+">", "</"+name+">")
	}
	tags = append(tags, "<td colspan=3 rowspan=2>", `<a href="/a">`, "<div class=note>", "<div role=tabpanel>", "<i role=tab>")
	for seed := range uint64(1000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var src strings.Builder
		words := 1 + rng.IntN(60)
		for i := range words {
			fmt.Fprintf(&src, "%s w%dx ", pick(rng, tags, rng.IntN(4)), i)
		}
		markdown := convert(src.String(), Options{})
		for i := range words {
			if !strings.Contains(markdown, fmt.Sprintf("w%dx", i)) {
				t.Fatalf("seed %d: word %d of %s is missing from:\n%s", seed, i, src.String(), markdown)
			}
		}
	}
}

func FuzzMarkdown(f *testing.F) {
	for _, seed := range []string{
		"<ul><li><b>a<pre>b</pre></ul>", "<table><tr><th colspan=9>a<th rowspan=0>b<tr><td>c", `<a href="%">a<img alt=b></a>`,
		`<math><mfrac>a</mfrac></math>\(a\)`, "<i role=tab>a</i><p role=tabpanel class=note>b",
		`<style>a>.b{vertical-align:super}</style><ol type=a reversed><li>$1<span class="b cents">99</span><a href=#n class=footnote>1</a>`,
		`<pre><div class=title>a</div><del>b</del><i class=tooltip>c</i></pre><i aria-hidden=true>1<b>2</b></i><i>1.2</i><div class=mermaid>pie`,
		`<math><mmultiscripts><mi>a</mi><mprescripts/></mmultiscripts><mfenced><apply><b/></apply></mfenced></math><img alt="a b" srcset="a 1x,b">`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, src string) {
		markdown := convert(src, Options{})
		if utf8.ValidString(src) && !utf8.ValidString(markdown) {
			t.Errorf("invalid UTF-8: %q", markdown)
		}
		if len(markdown) > 100*len(src)+1<<16 {
			t.Errorf("%d bytes became %d", len(src), len(markdown))
		}
	})
}
