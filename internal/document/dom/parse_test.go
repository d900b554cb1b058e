package dom

import (
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// outline writes a tree as tag(children) and "text".
func outline(t *Tree, n ID) string {
	var parts []string
	for c := range t.Children(n) {
		switch t.Tag(c) {
		case Text:
			parts = append(parts, t.Data(c))
		case Raw, Marker:
			parts = append(parts, "{"+t.Source(c)+"}")
		case Custom:
			parts = append(parts, t.Name(c)+"("+outline(t, c)+")")
		default:
			parts = append(parts, t.Tag(c).String()+"("+outline(t, c)+")")
		}
	}
	return strings.Join(parts, " ")
}

func TestParse(t *testing.T) {
	for _, c := range []struct{ name, src, want string }{
		{"empty", "", ""},
		{"case and references", "<P>a&amp;b&lt;</p>", "p(a&b<)"},
		{"paragraphs end themselves", "<p>a<p>b<div>c</div>", "p(a) p(b) div(c)"},
		{"items end themselves", "<ul><li>a<ul><li>b</ul><li>c</ul>", "ul(li(a ul(li(b))) li(c))"},
		{"terms end themselves", "<dl><dt>a<dd>b<dt>c</dl>", "dl(dt(a) dd(b) dt(c))"},
		{"cells end themselves", "<table><tr><td><b>a<td>b<tr><td>c</table>d", "table(tr(td(b(a)) td(b)) tr(td(c))) d"},
		{"a cell hides what is outside", "<div><table><tr><td>a</div>b</table></div>", "div(table(tr(td(a b))))"},
		{"a stray inline end tag closes no block", "<span><div>a</span>b</div>", "span(div(a b))"},
		{"any heading's end tag closes a heading", "<h2>a</h3>b", "h2(a) b"},
		{"links do not nest", "<a>a<a>b", "a(a) a(b)"},
		{"custom elements", "<x-a><x-b>a</X-A>b", "x-a(x-b(a)) b"},
		{"scripts are not parsed", "<script>a<p></scripts></SCRIPT >b", "script({a<p></scripts>}) b"},
		{"a script that writes one", "<script><!-- w('<script></script>') --></script>a", "script({<!-- w('<script></script>') -->}) a"},
		{"a self-closed script", "<script/>a()</script><script/><p>b", "script({a()}) script() p(b)"},
		{"comments", "a<!-- <p> -->b<!-->c<!--$?-->", "a b c {$?}"},
		{"a lone bracket is text", "1 < 2 <3 <", "1 < 2 <3 <"},
		{"a bracket in a value", `<a title="a>b">c</a>`, "a(c)"},
		{"self-closed svg", "<svg><path/><g/></svg>a", "svg(path() g()) a"},
		{"an unclosed svg ends at a block", "<svg><g><p>a", "svg(g()) p(a)"},
		{"an unclosed title hides nothing", "<title>a<p>b", "title() a p(b)"},
		{"an unclosed quote hides nothing", `<a href="x>a</a><p>b`, "a(a) p(b)"},
		{"a cut tag is text", "a<b c", "a <b c"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := outline(Parse(c.src), Root); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestAttr(t *testing.T) {
	tree := Parse(`<a HREF='?a=1&copy=2&amp;b=&#51;' hidden id = x id=y>`)
	for name, want := range map[string]string{"href": "?a=1&copy=2&b=3", "id": "x", "hidden": ""} {
		if got, ok := tree.Lookup(1, name); !ok || got != want {
			t.Errorf("%s = %q, %v; want %q", name, got, ok, want)
		}
	}
	if _, ok := tree.Lookup(1, "class"); ok {
		t.Error("found an attribute that is not there")
	}
}

func TestStructureSurvivesUnclosedWrappers(t *testing.T) {
	tree := Parse(strings.Repeat("<font>", 600) + "<ul><li>a<li>b</ul>")
	if got := outline(tree, tree.Find(Root, atom.Ul)); got != "li(a) li(b)" {
		t.Errorf("got %s", got)
	}
}

func TestRearrange(t *testing.T) {
	// Nodes: 1 p, 2 i, 3 b, 4 "old", 5 div, 6 "new".
	tree := Parse("<p><i></i><b>old</b></p><div>new</div>").Rearrange(map[ID]ID{2: 5, 3: Root})
	checkShape(t, tree)
	if got := outline(tree, Root); got != "p(new)" {
		t.Errorf("got %s", got)
	}
}

func checkShape(t *testing.T, tree *Tree) {
	t.Helper()
	if tree.End(Root) != tree.Len() {
		t.Fatalf("the root ends at %d of %d nodes", tree.End(Root), tree.Len())
	}
	depth := make([]int, tree.Len())
	for n := Root + 1; n < tree.Len(); n++ {
		parent := tree.Parent(n)
		if parent >= n || tree.End(n) <= n || tree.End(n) > tree.End(parent) {
			t.Fatalf("node %d is not inside its parent", n)
		}
		if depth[n] = depth[parent] + 1; depth[n] > maxDepth+1 {
			t.Fatalf("node %d is %d deep", n, depth[n])
		}
	}
}

// On tag soup, the tree must hold the text that the standard tokenizer finds, in the same order.
func TestTextMatchesStandardTokenizer(t *testing.T) {
	pieces := strings.Split(`<p>|</p>|<div class="a>b">|</div>|<b>|</b>|<table>|<tr>|<td>|</td>|</table>|<ul>|<li>|</ul>|`+
		`<a href=x/>|</a>|<br/>|<h1>|</h2>|<x-y>|</x-y>|<!-- c -->|<!doctype html>|<pre>|</pre>|one|two &amp; three|1 < 2|é|&#x4e16;| `, "|")
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var src, want, got strings.Builder
		for range rng.IntN(800) {
			src.WriteString(pieces[rng.IntN(len(pieces))])
		}
		for z := html.NewTokenizer(strings.NewReader(src.String())); z.Next() != html.ErrorToken; {
			if token := z.Token(); token.Type == html.TextToken {
				want.WriteString(token.Data)
			}
		}
		tree := Parse(src.String())
		checkShape(t, tree)
		got.WriteString(tree.Text(Root))
		if strings.ReplaceAll(got.String(), " ", "") != strings.ReplaceAll(want.String(), " ", "") {
			t.Fatalf("seed %d: the text differs for %s", seed, src.String())
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"<p>a<b>c</p>", "<table><td>a</table>", "<a b='c", "<!--", "<script>a</script", "<svg><a/>", "</"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, src string) {
		tree := Parse(src)
		checkShape(t, tree)
		for n := range tree.Len() {
			tree.Attr(n, "href")
		}
	})
}
