package markdown

import "testing"

func TestScripts(t *testing.T) {
	check(t, []example{
		{"inline style", `10<span style="vertical-align: super; font-size: 70%">6</span> CO<span style="vertical-align:sub">2</span>`, "10<sup>6</sup> CO<sub>2</sub>"},
		{"style sheet", `<style>p{margin:0}.c4,.c9{color:red;vertical-align:super}</style>10<span class="c1 c9">-3</span>`, "10<sup>-3</sup>"},
		{"shifted", `10<span style="position:relative;top:-0.5em;font-size:75%">6</span> 1<span style="vertical-align:1px">x</span>`, "10<sup>6</sup> 1x"},
		{"class", `5<span class=superscript>2</span>`, "5<sup>2</sup>"},
		{"link", `10<sup><a href="/six">6</a></sup>`, "10<sup>[6](https://example.com/six)</sup>"},
		{"tower", "2<sup>2<sup>3</sup></sup>", "2<sup>2<sup>3</sup></sup>"},
		{"said twice", `2<sup><span style="vertical-align:super">3</span></sup>`, "2<sup>3</sup>"},
		{"two in a row", "a<sup>1</sup><sup>2</sup> b<sup>-</sup><sup>3</sup>", "a<sup>1</sup><sup>2</sup> b<sup>-3</sup>"},
		{"in code", "<code>2<sup>31</sup></code><pre>x<sub>1</sub> = 10<sup>6</sup></pre>", "´2^31´\n\n´´´\nx_1 = 10^6\n´´´"},
	})
}

func TestStruckText(t *testing.T) {
	check(t, []example{
		{"inline style", `<b style="text-decoration: red line-through">$9</b> $7`, "~~**$9**~~ $7"},
		{"utility class", `<span class="text-sm line-through">$9</span>$7 <span class="hover:line-through">$5</span>`, "~~$9~~ $7 $5"},
		{"style sheet", `<style>.sale .first { text-decoration-line: line-through }</style><p class=sale><span class=first>9</span> 7<p><span class=first>8</span>`, "~~9~~ 7\n\n8"},
		{"named", `<p><span class="Card_oldPrice__x1">9,50 €</span> <span>7 €</span>`, "~~9,50 €~~ 7 €"},
		{"named, but the only price", `<p><span class="original-price">$9</span>`, "$9"},
		{"attribute", `<span data-a-strike="true">$9</span>`, "~~$9~~"},
		{"item", `<ul><li style="text-decoration:line-through">a<li>b</ul>`, "- ~~a~~\n- b"},
		{"row and cell", `<table><tr><th>a<th>b<tr class=strike><td>c<td>d<tr><td class=line-through>e<td>f</table>`,
			"| a | b |\n| --- | --- |\n| ~~c~~ | ~~d~~ |\n| ~~e~~ | f |"},
	})
}

func TestNumbersStayApart(t *testing.T) {
	check(t, []example{
		{"named cents", `$<span class=whole>19</span><span class="price__cents">99</span>`, "$19.99"},
		{"cents after thousands", `<span>1.299</span><span class=decimals>00</span> €`, "1.299,00 €"},
		{"small cents", `£4<small>50</small> $7<span style="font-size:.6em">25</span>`, "£4.50 $7.25"},
		{"raised cents", `<sup>$</sup>19<sup>99</sup>`, "$19<sup>99</sup>"},
		{"raised and named", `€24<sup class=cents>95</sup>`, "€24.95"},
		{"end of a price", `<span class=price><span class=d>$7</span><span class=c>49</span></span>`, "$7.49"},
		{"labels", `$9<span class=off>-20%</span> 4<span class=tag>Sold out</span> 5<span class=unit>km</span>`, "$9 -20% 4 Sold out 5km"},
		{"unnamed", `<span class=x>19</span><span class=y>99</span> $<span>5</span><span>49</span>`, "19 99 $5 49"},
		{"own point", `$19<span class=decimal>.</span><span class=fraction>99</span>`, "$19.99"},
		{"spoken point", `$19<span class=sr-only>.</span><span class=c>99</span>`, "$19.99"},
		{"spoken twin", `<span aria-hidden=true><i>$</i><i>19</i><i>99</i></span> <span class=q7>Now $19.99</span>`, "Now $19.99"},
		{"hidden twin", `<span class=sr-only>$19.99</span><span aria-hidden=true>$19<sup>99</sup></span>`, "$19.99"},
		{"figures in a row", `<div class=stats><span>12</span><span>30</span></div><a href=#a>1</a><a href=#b>2</a>`, "12 30\n\n1 2"},
		{"icon between", `12<svg></svg>30 4<i class=star></i>5`, "12 30 4 5"},
		{"one number", `<p>1<!-- -->2 <b>3</b>4 <mark>20</mark>24 <span class=c1>5</span><span class=c2>6</span> <span class=d>7</span><span class=d>8</span> 9<wbr>0`, "12 **3**4 2024 56 78 90"},
		{"tab with a count", `<i role=tab>2024<span class=badge>7</span></i><div role=tabpanel>a</div>`, "**2024 7**\n\na"},
	})
}

func TestListNumbers(t *testing.T) {
	check(t, []example{
		{"reversed", "<ol reversed><li>a<li hidden>x<li>b</ol>", "2. a\n1. b"},
		{"value", "<ol><li>a<li value=7>b<li>c</ol>", "1. a\n7. b\n8. c"},
		{"letters", "<ol type=A start=26><li>a<li>b<ol type=i start=4><li>c</ol></ol>", "- Z. a\n- AA. b\n  - iv. c"},
		{"inline style", `<ol style="list-style: inside upper-roman" start=9><li>a</ol>`, "- IX. a"},
		{"style sheet", `<style>ol ol{list-style-type:lower-alpha}</style><ol><li>a<ol><li>b</ol></ol>`, "1. a\n   - a. b"},
		{"class", `<ol class="arabic"><li>a</ol><ol class="loweralpha simple"><li>b</ol><ul class=list-decimal><li>c</ul>`, "1. a\n\n- a. b\n\n1. c"},
		{"no numbers", `<ol style="list-style:none"><li>(a) b</ol>`, "- (a) b"},
		{"below zero", `<ol start=-1><li>a<li>b</ol>`, "- -1. a\n0. b"},
		{"wrapped items", `<ol><div><li>a</li></div><div><li>b</li></div></ol>`, "1. a\n2. b"},
		{"denied", `<ul><li><svg aria-label=Included></svg>a<li><svg aria-label="Not included"></svg>b<li><i class="fa fa-times"></i> c</ul>`, "- a\n- Not included: b\n- ✗: c"},
	})
}

func TestDefinitions(t *testing.T) {
	check(t, []example{
		{"pairs", "<dl><dt>a<dt>b<dd><p>c<p>d<div><dt>e<dd>f</div></dl>g", "**a**  \n**b**  \nc\n\nd\n\n**e**  \nf\n\ng"},
		{"no meaning", "<dl><dt>a<dd><dt>b</dl>c", "**a**\n\n**b**\n\nc"},
		{"in a list", "<ul><li><dl><dt>a<dd>b</dl></ul>", "- **a**  \n  b"},
		{"a list as the meaning", "<dl><dt>a<dd><ul><li>b</ul></dl>", "**a**\n\n- b"},
	})
}

func TestNotes(t *testing.T) {
	check(t, []example{
		{"role", `400<a href="#n" role=doc-noteref>2</a> l`, "400[2] l"},
		{"raised link", `400<sup><a href="#x">2</a>,<a href="#y">3</a></sup> 5<a href="#z"><sup>4</sup></a>`, "400[2],[3] 5[4]"},
		{"bare link", `400<a href="#x">2</a>, see step <a href="#y">3</a>`, "400[2], see step 3"},
		{"own brackets", `400<sup class=reference><a href="#cite_note-1"><span>[</span>1<span>]</span></a></sup>`, "400[1]"},
		{"in a range", `a [<a class=footnote href="#a">1</a>-<a class=footnote href="#c">3</a>]`, "a [1-3]"},
		{"spoken label", `a<a class=footnote href="#a"><span class=sr-only>Footnote </span>†</a>`, "a[†]"},
		{"class", `400<span class=FootnoteRef>2</span>`, "400[2]"},
		{"common names", `7<span class=ref>3</span> a<span class=note-text hidden>Only when it rains.</span> <span class=note>Mind the step here.</span>`,
			"7[3] a (Note: Only when it rains.) Mind the step here."},
		{"custom element", `44<d-footnote>Only when it rains.</d-footnote>`, "44 (Note: Only when it rains.)"},
		{"margin note", `400<label class="margin-toggle sidenote-number"></label><span class=sidenote>5 more in a wet year.</span> litres`, "400 (Note: 5 more in a wet year.) litres"},
		{"revealed", `a<span class=footnote><button>1</button><span hidden>Only when it rains.</span></span>`, "a[1] (Note: Only when it rains.)"},
		{"revealed apart", `<p>a<sup><a href="#n">1</a></sup></p><aside id=n hidden>Only when it rains.</aside>`, "a[1]\n\nOnly when it rains."},
		{"tooltip", `<p>a<sup aria-describedby=n>1</sup><span id=n role=tooltip>Only when it rains.</span>`, "a[1] (Note: Only when it rains.)"},
		{"attribute", `a<a class=footnote data-content="<p>Only when it rains.</p>">1</a>`, "a[1] (Note: Only when it rains.)"},
		{"attribute and list", `a<a class=footnote href="#n" title="Only when it rains.">1</a><ol><li id=n>Only when it rains.</ol>`, "a[1]\n\n1. Only when it rains."},
	})
}

func TestWhatHighlightersAdd(t *testing.T) {
	const diff = "´´´diff\n a\n-b\n+c\n´´´"
	check(t, []example{
		{"diff classes", "<pre>a\n<span class='line diff remove'>b</span>\n<span class='line diff add'>c</span></pre>", diff},
		{"diff lines", `<pre><div class=ec-line>a</div><div class="ec-line del">b</div><div data-diff="+">c</div></pre>`, diff},
		{"diff attributes", "<pre>a\n<span data-diff-remove>b</span>\n<span data-line-type=added>c</span></pre>", diff},
		{"diff in a line", "<pre>n = <del>3</del><ins>4</ins></pre>", "´´´diff\n-n = 3\n+n = 4\n´´´"},
		{"diff with signs", "<pre><span class=gd>-a</span>\n<span class=gi>+b</span>\n c</pre>", "´´´\n-a\n+b\n c\n´´´"},
		{"only additions", "<pre>a\n<ins>b</ins></pre>", "´´´\na\nb\n´´´"},
		{"pop-up", `<pre>f(<span class=tooltip>a<span class=tooltiptext>int</span></span>, <span>b<span role=tooltip>str</span></span>)</pre>`, "´´´\nf(a, b)\n´´´"},
		{"hidden pop-up", `<pre><span>a<span style="display:none">int</span></span> <span class=has-tooltip>b</span></pre>`, "´´´\na b\n´´´"},
		{"pop-up in a span", `<code><span class=twoslash-hover><span class=twoslash-popup-container>int</span>a</span></code>`, "´a´"},
		{"language bar", "<pre><div><div>Python</div><div><button>Copy</button></div><div><code>a\nb</code></div></div></pre>", "´´´python\na\nb\n´´´"},
		{"file bar", `<pre><span class=code-title>app.js</span><code class=language-js>a</code></pre>`, "app.js\n\n´´´js\na\n´´´"},
		{"first line", `<pre><div>bash</div><div>ls</div></pre><pre><span class=hljs-title>go</span> run</pre>`, "´´´\nbash\nls\n´´´\n\n´´´\ngo run\n´´´"},
	})
}

func TestKeptWhiteSpace(t *testing.T) {
	const code = "´´´\nif a:\n  b\n´´´"
	check(t, []example{
		{"monospace", "<div style='white-space:pre-wrap;font-family:Menlo'>if a:\n  b</div>", code},
		{"utility classes", "<div class='font-mono whitespace-pre'>if a:\n  b</div>", code},
		{"style sheet", "<style>.x{white-space:pre}</style><p class=x>if a:\n  b</p>", code},
		{"pasted from an editor", "<div style='font-family:Consolas;white-space:pre'><div>if a:</div><div>  <span>b</span></div></div>", code},
		{"styled by line", "<div style='font-family:monospace'><div>if a:</div><div style='white-space:pre'>  b</div></div>", code},
		{"indented by hand", "<p style='font-family:Courier'>if a:<br>&nbsp;&nbsp;b</p>", code},
		{"message", "<div class=whitespace-pre-line><b>a\nb</b>\n\n# c<p style='white-space:normal'>d\ne</p></div>f\ng", "**a  \nb**\n\n\\# c\n\nd e\n\nf g"},
	})
}

func TestTextOutsideTextNodes(t *testing.T) {
	const protected = `<a href="/cdn-cgi/l/email-protection" data-cfemail="10715022">[email&#160;protected]</a>`
	check(t, []example{
		{"protected", "<p>" + protected + " <code>i " + protected + "</code><pre>" + protected + "</pre>", "a@2 ´i a@2´\n\n´´´\na@2\n´´´"},
		{"protected link", `<a href="/cdn-cgi/l/email-protection#10715072">Write</a>`, "[Write](mailto:a@b)"},
		{"fields", "<textarea readonly>a &lt;\n b</textarea><input readonly value='npm i c'><textarea>Type here</textarea><input value=d>", "´´´\na <\n b\n´´´\n\n´´´\nnpm i c\n´´´"},
		{"diagram", "<div class=mermaid-box><div class=mermaid>\ngraph LR\n a --> b</div></div>", "´´´mermaid\ngraph LR\n a --> b\n´´´"},
		{"drawn diagram", `<svg id=mermaid-1><style>a{}</style><text>a</text><foreignObject><div>b c</div></foreignObject></svg>`, "´´´\na\nb c\n´´´"},
		{"diagram with its source", "<div class=mermaid data-source='pie\n\"a\": 1'><svg><text>a</text></svg></div>", "´´´mermaid\npie\n\"a\": 1\n´´´"},
		{"srcset", `<img alt="A map" srcset="/w_1,h_1/a.png 100w, /w_9,h_9/a.png 900w,/b.png 300w">`, "![A map](https://example.com/w_9,h_9/a.png)"},
		{"placeholder", `<img alt="A map" src="/blank.gif" srcset="/a.png 2x">`, "![A map](https://example.com/a.png)"},
		{"picture", `<picture><source data-srcset="/a.webp"><img alt="A map" src="data:,"></picture>`, "![A map](https://example.com/a.webp)"},
	})
}

func TestTablesWithoutTableMarkup(t *testing.T) {
	row := func(cells string) string { return "<table><tr><th>a<th>b<tr>" + cells + "</table>" }
	const head = "| a | b |\n| --- | --- |\n"
	check(t, []example{
		{"roles", `<div role=grid><div role=rowgroup><div role=row><b role=columnheader>a</b><b role=columnheader>b</b></div></div>
			<div><div role=row><span role=gridcell>1</span><span role=gridcell>2</span></div></div></div>`, head + "| 1 | 2 |"},
		{"labels", row(`<td><svg><title>Yes</title></svg><td><span><i aria-label="No"></i></span>`), head + "| Yes | No |"},
		{"shapes", row(`<td><i class="fa fa-check"></i><td><svg><use href="#icon-x"></use></svg>`), head + "| ✓ | ✗ |"},
		{"boxes", row(`<td><input type=checkbox checked disabled><td class=no-wrap><button aria-label=Edit></button>`), head + "| ✓ | |"},
	})
}

func TestFormulaSources(t *testing.T) {
	math := func(s string) string { return "<math>" + s + "</math>" }
	const pair = `<mfrac linethickness="0px"><mi>n</mi><mi>k</mi></mfrac>`
	check(t, []example{
		{"images", `<img alt="\pi r" height=12> <img class=tex alt="x+1" height=12> <img alt="$a$"> <img src="/latex.php?x" alt="x=1"> <img alt="C:\temp" width=9>`, `$\pi r$ $x+1$ $a$ $x=1$`},
		{"attributes", `<span data-latex="a^2"><span>2</span>a</span> <span class=ql-formula data-value="b"></span><div data-tex="c"></div>`, "$a^2$ $b$\n\n$$c$$"},
		{"no formula", `<span data-formula="total">5</span> <span data-math=true>6</span>`, "5 6"},
		{"binomial", math("<mo>(</mo>" + pair + "<mo>)</mo><mfenced>" + pair + "</mfenced>" + pair), `$\binom{n}{k}\binom{n}{k}\genfrac{}{}{0pt}{}{n}{k}$`},
		{"accents", math(`<mover><mi>x</mi><mo>¯</mo></mover><menclose notation=top><mi>y</mi></menclose><mover><mi>v</mi><mo>→</mo></mover>`), `$\overline{x}\overline{y}\vec{v}$`},
		{"fences", math(`<mfenced open="[" close=")" separators=";"><mn>0</mn><mn>1</mn></mfenced>`), "$[0;1)$"},
		{"isotope", math(`<mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts>`), "${}_{6}^{14}C$"},
		{"two numbers", math(`<mn>1</mn><mo>&#x2062;</mo><mn>2</mn><mtext> if </mtext>`), `$1\,2\text{ if }$`},
		{"prefixed", `<m:math><m:msup><m:mn>10</m:mn><m:mn>6</m:mn></m:msup></m:math>`, "${10}^6$"},
	})
}
