package extract

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
	"github.com/mcpack-dev/mcpack/internal/document/markdown"
)

// inSite returns the main content of a page that has body among a site's menus.
func inSite(t *testing.T, body string) string {
	t.Helper()
	site, err := os.ReadFile("testdata/site.tmpl")
	if err != nil {
		t.Fatal(err)
	}
	return mustExtract(t, strings.Replace(string(site), "{{content}}", body, 1), Options{NoLinks: true}).Markdown
}

func wantInOrder(t *testing.T, markdown string, parts ...string) {
	t.Helper()
	rest := markdown
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Errorf("%q is missing or out of place in:\n%s", part, markdown)
			return
		}
	}
}

func TestSelectionKeepsWhatTheTextNeeds(t *testing.T) {
	prose := func(day int) string { return fmt.Sprintf("<p>Day %d. %s %[2]s</p>", day, sentence) }
	for name, c := range map[string]struct{ inside, after, want string }{
		"footnote":   {`<p>` + sentence + `<sup><a href="#n1">1</a></sup>`, `<footer><p id="n1">1 Port log, p. 4.</p></footer>`, "Port log, p. 4."},
		"definition": {`<dl class="meta"><dt class="share">Tags</dt><dd>` + sentence + sentence + `</dd></dl>`, "", "**Tags**  \nThe harbour"},
		"field":      {`<div class="copy"><input readonly value="tide --port 4"><button>Copy</button></div>`, "", "tide --port 4"},
		"icons":      {`<table><tr><th>Berth<th>Power<tr><td>North<td><img src="y.png" alt="Yes" width="16"></table>`, "", "| North | Yes |"},
	} {
		t.Run(name, func(t *testing.T) {
			wantInOrder(t, inSite(t, "<article><h1>Log</h1>"+prose(1)+c.inside+prose(2)+"</article>"+c.after), c.want)
		})
	}
}

func TestPostsKeepTheirAuthors(t *testing.T) {
	messages := []string{
		"The ferry timetable shows the wrong pier for every crossing after six, and I have seen it on two different phones now.",
		"Thank you for the report. Could you tell me which route you searched for, and whether the date was in summer time?",
		"It happens to me as well on the island route, but only when I have not reloaded the page since the morning.",
	}
	for name, format := range map[string]string{
		"module classes": `<div class="Timeline_commentBox__a"><div class="Head_row__b"><a class="Head_AuthorLink__c" href="/%[1]s">%[1]s</a></div><div class="body"><p>%[2]s</p></div></div>`,
		"one line":       `<div class="timeline-comment"><div class="header"><strong><a data-hovercard-type="user" href="/%[1]s">%[1]s</a></strong> commented <time>May 4</time></div><div class="body"><p>%[2]s</p></div></div>`,
		"list items":     `<li class="note note-wrapper"><div class="note-header"><a href="/users/%[1]s">%[1]s</a></div><div class="note-text"><p>%[2]s</p></div></li>`,
		"no names":       `<div class="comment"><div class="top"><a href="/%[1]s">%[1]s</a></div><div class="text"><p>%[2]s</p></div><div><a href="#">Reply</a></div></div>`,
	} {
		t.Run(name, func(t *testing.T) {
			body := "<h1>Wrong pier in the timetable</h1>"
			var want []string
			for i, author := range []string{"gull", "tern", "puffin"} {
				body += fmt.Sprintf(format, author, messages[i])
				want = append(want, author, messages[i])
			}
			wantInOrder(t, inSite(t, body), want...)
		})
	}
}

func TestStructuredDataFillsGaps(t *testing.T) {
	const shown = "# Oars\n\nAsh oars, in pairs."
	item := func(name string) string {
		return `{"item":{"@type":"Product","name":"` + name + `","url":"/o","offers":{"price":"9.50","priceCurrency":"EUR"}}}`
	}
	list := func(a, b, c string) string {
		return `{"@graph":[{"@type":"CollectionPage","mainEntity":{"@type":"ItemList","itemListElement":[` + item(a) + "," + item(b) + "," + item(c) + `]}}]}`
	}
	product := `[{"@type":["Product"],"description":"<p>` + sentence + `</p>"}]`
	for name, c := range map[string]struct {
		genre            int
		text, data, want string
	}{
		"description":       {classify.Product, shown, product, sentence},
		"description shown": {classify.Product, shown + sentence, product, ""},
		"an article":        {classify.Article, shown, product, ""},
		"items": {classify.Collection, shown, list("Skiff", "Dory", "Gig*"),
			"- [Skiff](/o): 9.50 EUR\n- [Dory](/o): 9.50 EUR\n- [Gig\\*](/o): 9.50 EUR"},
		"items shown": {classify.Collection, shown, list("Ash oars", "Oars in pairs", "Gig"), ""},
	} {
		p := &classify.Page{Meta: classify.Meta{LinkedData: []string{c.data}}}
		p.Genre[c.genre] = 1
		want := c.text
		if c.want != "" {
			want += "\n\n" + fromData + c.want
		}
		if got := withOffer(c.text, p, markdown.Options{}); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
	shell := `<div id="app"></div><script type="application/ld+json">` + list("Skiff", "Dory", "Gig") + `</script>`
	wantInOrder(t, mustExtract(t, shell, Options{}).Markdown, "Skiff", "9.50", "Dory", "9.50", "Gig", "9.50")
}
