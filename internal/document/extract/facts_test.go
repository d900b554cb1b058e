package extract

import (
	"fmt"
	"os"
	"strings"
	"testing"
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
