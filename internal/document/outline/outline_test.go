package outline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/document"
	"github.com/mcpack-dev/mcpack/internal/document/fetch"
)

func convert(t testing.TB, name, body string) document.Result {
	t.Helper()
	doc, err := document.Convert(t.Context(), &fetch.Resource{Path: name, Body: body}, document.Options{Full: true})
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func holding(t *testing.T, doc document.Result, text string) Passage {
	t.Helper()
	for _, p := range Passages(doc) {
		if strings.Contains(p.Body, text) {
			return p
		}
	}
	t.Fatalf("no passage has %q", text)
	return Passage{}
}

func repeat(format string, n int) (text string) {
	for i := range n {
		text += fmt.Sprintf(format, i)
	}
	return text
}

func TestPassagesFollowTheDocument(t *testing.T) {
	prose := strings.Repeat("Some words of prose. ", 28)
	doc := convert(t, "a.html", `<h1>Tool</h1><section id="opts"><h2>Options</h2><dl>
		<dt id="quiet">--quiet</dt><dd><p>Says nothing.</p></dd>
		<dt>-f</dt><dt>--force</dt><dd><p>`+prose+`</p><p>`+prose+`It overwrites.</p></dd></dl></section>
		<h2><a name="codes"></a>Codes</h2><table><tr><th>Code<th>Meaning`+repeat("<tr><td>E%d<td>A fault of some kind", 80)+`</table>
		<h2>Use</h2><p>`+prose+`</p><p>To start it, type:</p><pre>`+repeat("tool start %d\n", 80)+`</pre>
		<h2>Long</h2><pre>`+repeat("line %d of a long listing\n", 200)+`</pre>`)

	if p := holding(t, doc, "Says nothing"); p.Fragment != "quiet" || p.Term != "--quiet" || strings.Join(p.Headings, ">") != "Tool>Options" || strings.Contains(p.Body, "force") {
		t.Errorf("a definition: %+v", p)
	}
	if p := holding(t, doc, "It overwrites"); p.Term != "-f, --force" || !p.Continues {
		t.Errorf("the rest of a definition: %+v", p)
	}
	if p := holding(t, doc, "E70"); p.Fragment != "codes" || !strings.HasPrefix(p.Lead, "| Code | Meaning |\n") || strings.Contains(p.Body, "E10 ") {
		t.Errorf("a row: %+v", p)
	}
	if p := holding(t, doc, "tool start 79"); p.Fragment != "use" || !strings.HasPrefix(p.Body, "To start it, type:") {
		t.Errorf("a listing: %+v", p)
	}
	if p := holding(t, doc, "line 100 "); p.Lead != "```\n" || p.Tail != "```" {
		t.Errorf("a part of a listing: %+v", p)
	}
}

func TestFind(t *testing.T) {
	page := convert(t, "a.html", `<h1>T</h1><p>Intro.</p><span id="old"></span><h2 id="é">Same</h2><p>One.</p><h2>Same</h2><p id="p2">Two.</p>`)
	notes := convert(t, "a.md", "# T\n\n## Set `up` now!\n\nOne.\n\n## Own {#mine}\n\nTwo.\n")
	for _, c := range []struct {
		doc            document.Result
		fragment, want string
	}{
		{page, "%C3%A9", "## Same\n\nOne"}, {page, "old", "## Same\n\nOne"}, {page, "same-1", "## Same\n\nTwo"}, {page, "p2", "Two."}, {page, "L1", ""}, {page, "gone", ""},
		{notes, "set-up-now", "## Set"}, {notes, "mine", "## Own"}, {notes, "L5-L7", "One."}, {notes, "L99", ""},
		{document.Result{Format: document.PDF, Markdown: "<!-- page 1 -->\n\nA\n\n<!-- page 2 -->\n\nB\n"}, "page=2&zoom=50", "<!-- page 2"},
	} {
		if offset, found := Find(c.doc, c.fragment); found != (c.want != "") || !strings.HasPrefix(c.doc.Markdown[offset:], c.want) {
			t.Errorf("#%s: %t, at %q", c.fragment, found, c.doc.Markdown[offset:])
		}
	}
}

// Every word is in a passage, no passage is huge, and each fragment can be found.
func FuzzPassages(f *testing.F) {
	f.Add("---\ntitle: a\n---\n# A\n\n## B\n## B\n\n**term**  \ntext\n\n| a | b |\n|---|---|\n" + repeat("| %d | x |\n", 300) + "\n```\n" + repeat("code %d\n", 400))
	f.Add(repeat("word%d ", 3000) + "\n\nTitle\n=====\n" + repeat("- item %d\n", 400))
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range []document.Format{document.Markdown, document.Text, document.JSON, document.PDF} {
			doc, all := document.Result{Format: format, Markdown: text}, ""
			for _, p := range Passages(doc) {
				all += p.Body
				if _, found := Find(doc, p.Fragment); p.Fragment != "" && !found && !strings.ContainsAny(text, "%&") {
					t.Errorf("#%s cannot be found", p.Fragment)
				}
				if len(strings.TrimSpace(p.Body)) > 4*blockBytes && !strings.Contains(text, "\n\n\n") {
					t.Errorf("a passage has %d bytes", len(p.Body))
				}
			}
			if format == document.JSON && strings.Join(strings.Fields(all), "") != strings.Join(strings.Fields(text), "") {
				t.Errorf("%q became %q", text, all)
			}
		}
	})
}
