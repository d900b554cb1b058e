package markdown

import (
	"net/url"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

func convert(src string, opts Options) string { return Analyze(dom.Parse(src)).Markdown(opts) }

// example is HTML and its Markdown, in which ´ stands for a backtick.
type example struct{ name, html, want string }

func check(t *testing.T, examples []example) {
	t.Helper()
	base := &url.URL{Scheme: "https", Host: "example.com", Path: "/docs/page"}
	ticks := strings.NewReplacer("´", "`")
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			if got, want := convert(ticks.Replace(e.html), Options{BaseURL: base}), ticks.Replace(e.want); got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

func TestProse(t *testing.T) {
	check(t, []example{
		{"white space", "<p> a\n b&nbsp;c </p><p>d<br>e<br><br>f</p>", "a b c\n\nd  \ne\n\nf"},
		{"emphasis", "a<b> b </b>c <i></i><em>d</em><em>e</em> <del>f</del>", "a **b** c *de* ~~f~~"},
		{"emphasis around blocks", "<b><p>a</p><p>b</p></b>", "**a**\n\n**b**"},
		{"heading levels", "<h2>A<br>b</h2><h4><b>C</b> #</h4><h3></h3>", "## A b\n\n#### C \\#"},
		{"permalinks", `<h2>A<a href="#a">¶</a></h2><h2><a href="#b">B</a><span class="mw-editsection">[edit]</span></h2>`, "## A\n\n## B"},
		{"markup in text", "<p># a * b *c* snake_case _d Vec&lt;T&gt; 1 &lt; 2 [e](f) &amp;amp;</p><p>1. g</p>",
			"\\# a * b \\*c\\* snake_case \\_d Vec\\<T> 1 < 2 [e]\\(f) \\&amp;\n\n1\\. g"},
		{"scripts", "10<sup>2</sup> H<sub>2</sub>O 1<sup>st</sup>", "10<sup>2</sup> H<sub>2</sub>O 1st"},
		{"elements that touch", "<span>Price</span><span>$5</span> <b>T</b><span>he</span>", "Price $5 **T**he"},
		{"quotes", "<blockquote><p>a</p><blockquote>b</blockquote></blockquote>", "> a\n>\n> > b"},
		{"rules", "<hr>a<hr><hr>b<hr>", "a\n\n---\n\nb"},
		{"definitions", "<dl><dt>a<dd>b</dl><details><summary>c</summary>d</details>", "**a**  \nb\n\n**c**\n\nd"},
		{"interface", `a<button>Copy</button><select><option>b</select><svg><text>c</text></svg><span class="sr-only">d</span>`, "a"},
		{"hidden text", `<p hidden>a</p><p style="DISPLAY: none !important">b</p><template>c</template>d`, "d"},
		{"accordions", `<h3><button aria-controls="x">Why?</button></h3><div id="x" hidden>So.</div>`, "### Why?\n\nSo."},
	})
}

func TestLists(t *testing.T) {
	check(t, []example{
		{"nested", "<ul><li>a<ol><li>b<li>c<ul><li>d</ul></ol><li>e</ul>", "- a\n  1. b\n  2. c\n     - d\n- e"},
		{"start", `<ol start="9"><li>a<li>b<p>c</ol>`, "9. a\n10. b\n\n    c"},
		{"nested start", `<ul><li>a<ol start="3"><li>b<li>c</ol></ul>`, "- a\n\n  3. b\n  4. c"},
		{"list in a list", "<ul><li>a</li><ul><li>b</ul><li>c</ul>", "- a\n  - b\n- c"},
		{"code in an item", "<ol><li>Run:<pre>a\n\n  b</pre></ol>", "1. Run:\n\n   ´´´\n   a\n\n     b\n   ´´´"},
		{"tasks", `<ul><li><input type="checkbox" checked> a<li><input type="checkbox">b</ul>`, "- [x] a\n- [ ] b"},
	})
}

func TestLinksAndImages(t *testing.T) {
	check(t, []example{
		{"relative", `<a href="../a b?x=1&utm_source=n&fbclid=2#c">a</a>`, "[a](https://example.com/a%20b?x=1#c)"},
		{"only tracking", `<a href="https://b.org/?utm_medium=x">a</a>`, "[a](https://b.org/)"},
		{"brackets", `Hi!<a href="https://b.org/a)">[1]</a>`, `Hi\![\[1\]](https://b.org/a%29)`},
		{"no target", `<a href="#x">a</a> <a href=" JavaScript:go()">b</a> <a>c</a> <a href="/d"></a>`, "a b c"},
		{"code", `<a href="/a"><code>a</code></a> <code><a href="/b">b</a></code>`, "[´a´](https://example.com/a) [´b´](https://example.com/b)"},
		{"card", `<a href="/a"><h3>A</h3><p>b</p></a>`, "### [A](https://example.com/a)\n\nb"},
		{"image", `<img src="data:image/gif;base64,AA" data-src="a.png" alt="A chart">`, "![A chart](https://example.com/docs/a.png)"},
		{"decoration", `a<img src="b.png"><img src="c.png" alt="Star" width="16"><img src="d.png" alt="Acme logo">`, "a"},
		{"emoji", `a <img class="emoji" src="b.png" alt="🙂">`, "a 🙂"},
	})
	if got := convert(`<a href="/a">a</a> <img src="b.png" alt="A chart">`, Options{NoLinks: true}); got != "a ![A chart]()" {
		t.Errorf("without links: %s", got)
	}
}

func TestCode(t *testing.T) {
	check(t, []example{
		{"verbatim", "<pre><code class=\"language-rust\">\n  # a *b*\n\n\tVec&lt;T&gt;\n</code></pre>", "´´´rust\n  # a *b*\n\n\tVec<T>\n´´´"},
		{"fences inside", "<pre>´´´\na\n´´´</pre>", "´´´´\n´´´\na\n´´´\n´´´´"},
		{"inline", "<code>a´b</code> <kbd>´</kbd> <code>*c*</code>", "´´a´b´´ ´´ ´ ´´ ´*c*´"},
		{"language on a wrapper", `<div class="highlight-python notranslate"><div class="highlight"><pre>a</pre></div></div>`, "´´´python\na\n´´´"},
		{"brush", `<pre class="brush: js; gutter: false">a</pre>`, "´´´js\na\n´´´"},
		{"unsafe language", "<pre data-lang=\"a\nb´\">a</pre>", "´´´\na\n´´´"},
		{"line elements", `<pre><div>a<br></div><div><br></div><div>b</div><button>Copy</button></pre>`, "´´´\na\n\nb\n´´´"},
		{"line spans", "<pre><span class=line>a</span>\n<span class=line></span>\n<span class=line>b</span><span class=line>c</span></pre>", "´´´\na\n\nb\nc\n´´´"},
		{"line numbers", "<pre><span class=linenos>1</span>a\n<span class=linenos>2</span><span class=mi>3</span></pre>", "´´´\na\n3\n´´´"},
		{"unnamed line numbers", "<pre><div><div>1</div><div>a</div></div><div><div>2</div><div>b</div></div></pre>", "´´´\na\nb\n´´´"},
		{"gutter in a table", "<table><tr><td class=linenos><pre>1\n2</pre><td><pre>a\nb</pre></table>", "´´´\na\nb\n´´´"},
		{"no pre", "<div><code>a<br>&nbsp;b</code></div>", "´´´\na\n b\n´´´"},
	})
}

func TestTables(t *testing.T) {
	check(t, []example{
		{"cells", "<table><caption>T</caption><tr><th>a<th>b<tr><td>c|d<td><code>e|f</code><p>g</table>",
			"T\n\n| a | b |\n| --- | --- |\n| c\\|d | ´e\\|f´<br>g |"},
		{"no header", "<table><tr><td>a<td>b<tr><td>c<td></table>", "| | |\n| --- | --- |\n| a | b |\n| c | |"},
		{"spans", "<table><tr><th>a<th colspan=2>b<tr><td rowspan=2>c<td>d<td rowspan=2>e<tr><td>f<tr><td>g<td>h<td>i</table>",
			"| a | b | b |\n| --- | --- | --- |\n| c | d | e |\n| c | f | e |\n| g | h | i |"},
		{"divider", "<table><tr><th>a<th>b<tr><td colspan=99999999999>c<tr><td>d<td>e</table>", "| a | b |\n| --- | --- |\n| c | |\n| d | e |"},
		{"huge span before a cell", "<table><tr><th colspan=1000000>a<th>b<tr><td>c<td>d</table>", "| a | a | b |\n| --- | --- | --- |\n| c | d | |"},
		{"a row span ends with its group", "<table><thead><tr><th rowspan=9>a<th>b<tbody><tr><td>c<td>d</table>", "| a | b |\n| --- | --- |\n| c | d |"},
		{"list in a cell", "<table><tr><th>a<th>b<tr><td><ul><li><p>c<li>d</ul><td>e</table>", "| a | b |\n| --- | --- |\n| - c<br>- d | e |"},
		{"layout", "<table><tr><td>a<td><table><tr><th>b<th>c</table></table>", "a\n\n| b | c |\n| --- | --- |"},
		{"stray text", "<table>a<tr><th>b<th>c</tr><p>d</table>", "a\n\nd\n\n| b | c |\n| --- | --- |"},
	})
}

func TestTabs(t *testing.T) {
	const want = "**A**\n\none\n\n**B**\n\ntwo"
	check(t, []example{
		{"by id", `<button role=tab aria-controls=b>B</button><button role=tab id=t>A</button>
			<div role=tabpanel aria-labelledby=t>one</div><div role=tabpanel id=b hidden>two</div>`, want},
		{"by order", `<ul role=tablist><li role=tab>A<li role=tab>B</ul><div><div role=tabpanel>one</div><div role=tabpanel hidden>two</div></div>`, want},
		{"radio buttons", `<div class=tabbed-set><input type=radio><div class=tabbed-labels><label>A</label><label>B</label></div>
			<div class=tabbed-content><div class=tabbed-block>one</div><div class=tabbed-block>two</div></div></div>`, want},
		{"bootstrap", `<ul><li><a data-toggle=tab href="#a">A</a><li><a data-toggle=tab href="#b">B</a></ul>
			<div class=tab-pane id=a>one</div><div class=tab-pane id=b style="display:none">two</div>`, want},
		{"nested", `<i role=tab>A</i><i role=tab>B</i><div role=tabpanel><i role=tab>C</i><div role=tabpanel>one</div></div><div role=tabpanel>two</div>`,
			"**A**\n\n**C**\n\none\n\n**B**\n\ntwo"},
	})
}

func TestCallouts(t *testing.T) {
	check(t, []example{
		{"titled", `<div class="admonition warning"><p class=admonition-title>Warning</p><p>a</p></div>`, "> **Warning**\n>\n> a"},
		{"untitled", `<div class="alert alert-danger">a</div>`, "> [!CAUTION]\n> a"},
		{"code steps out", `<div class=tip>a<pre>b</pre>c</div>`, "> [!TIP]\n> a\n\n´´´\nb\n´´´\n\n> c"},
	})
}

func TestMath(t *testing.T) {
	check(t, []example{
		{"katex", `a <span class=katex><span class=katex-mathml><math><semantics><mi>x</mi><annotation encoding="application/x-tex">x_1</annotation></semantics></math></span><span class=katex-html>x1</span></span>.`, "a $x_1$."},
		{"mediawiki", `<span class=mwe-math-element><span style="display:none"><math display=block alttext="{\displaystyle a^{2}}"></math></span><img alt="a^2" src=a.svg></span>`, "$$a^{2}$$"},
		{"mathjax", `<span class=MathJax_Preview>x</span><script type="math/tex; mode=display">a < b</script>`, "$$a < b$$"},
		{"not yet typeset", `a \(b_* \{c\}\) d, <span class=math>\(e\)</span> $$ or $$$`, `a $b_* \{c\}$ d, $e$ $$ or $$$`},
		{"mathml", `<math><mfrac><msup><mi>x</mi><mn>10</mn></msup><msqrt><mi>y</mi></msqrt></mfrac></math>`, `$\frac{x^{10}}{\sqrt{y}}$`},
	})
}
