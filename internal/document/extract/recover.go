package extract

import (
	"html"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
	"github.com/mcpack-dev/mcpack/internal/document/markdown"
)

const (
	// minRecovered is the least Markdown that counts as a page's content, rather than its tag line.
	minRecovered = 60
	// maxDataDepth bounds the walk of embedded data, each level of which reads its text again.
	maxDataDepth = 48
)

// recoverContent returns the best Markdown that the data in the page's scripts yields.
func recoverContent(t *dom.Tree, meta classify.Meta, style markdown.Options) string {
	linked, state := newHarvest(style), newHarvest(style)
	for _, script := range meta.LinkedData {
		linked.linkedData(gjson.Parse(script), 0)
	}
	var payload strings.Builder
	for n := range t.Len() {
		if t.Tag(n) != atom.Script {
			continue
		}
		if t.Attr(n, "id") == "__NEXT_DATA__" {
			state.data("", gjson.Get(t.Script(n), "props"), 0)
		} else if _, args, ok := strings.Cut(t.Script(n), "self.__next_f.push("); ok && gjson.Get(args, "0").Int() == 1 {
			payload.WriteString(gjson.Get(args, "1").Str)
		}
	}
	markup, rows := flightHTML(payload.String())
	best := convert(markup, style)
	for _, row := range rows {
		state.data("", row, 0) // the properties of client components
	}
	// Markup has the most structure and an application's state the most noise, so each source must add much to win.
	for _, h := range []*harvest{linked, state} {
		if text := strings.Join(h.parts, "\n\n"); h.hasBody && len(text) > 2*len(best) {
			best = text
		}
	}
	return best
}

// withRecovered joins what a page shows to what was recovered, without saying anything twice.
func withRecovered(page Page, found string, full bool) string {
	var parts []string
	for part := range strings.SplitSeq(page.Markdown, "\n\n") {
		text := strings.TrimLeft(part, "# ")
		waiting := len(text) <= placeholder && (isWaiting(strings.ToLower(text)) || strings.Contains(text, "enable JavaScript"))
		if !strings.Contains(found, strings.TrimRight(text, ".…")) && (full || !waiting) {
			parts = append(parts, part)
		}
	}
	return strings.Join(append(parts, found), "\n\n")
}

func convert(markup string, style markdown.Options) string {
	doc := markdown.Analyze(dom.Parse(markup))
	omitLandmarks(doc)
	return doc.Markdown(style)
}

// harvest gathers Markdown from JSON whose shape is not known.
type harvest struct {
	style   markdown.Options
	parts   []string
	seen    map[string]bool
	hasBody bool // it found more than titles and summaries
}

func newHarvest(style markdown.Options) *harvest {
	return &harvest{style: style, seen: map[string]bool{}}
}

// add appends a string that may be HTML, Markdown or plain text.
func (h *harvest) add(prefix, text string) {
	text = strings.TrimSpace(text)
	if text == "" || h.seen[text] {
		return
	}
	h.seen[text] = true
	if isHTML(text) {
		text = convert(text, h.style)
	}
	if text != "" {
		h.parts = append(h.parts, prefix+text)
	}
}

func (h *harvest) addTitle(text string) {
	if len(h.parts) == 0 {
		h.add("# ", text)
	} else {
		h.add("## ", text)
	}
}

// addPrice says a price once for each item, however many items or offers share it.
func (h *harvest) addPrice(price string) {
	line := "Price: " + strings.TrimSpace(price)
	if len(h.parts) == 0 || h.parts[len(h.parts)-1] != line {
		h.parts = append(h.parts, line)
	}
}

func isHTML(s string) bool {
	return str.ContainsAny(s, "</p>", "</div>", "</li>", "</a>", "</h2>", "</span>", "</strong>", "</td>", "<br") && !strings.Contains(s, "```")
}

// linkedData reads the schema.org properties that hold content.
func (h *harvest) linkedData(v gjson.Result, depth int) {
	if depth > maxDataDepth || v.Type != gjson.JSON {
		return
	}
	if v.IsArray() {
		for _, item := range v.Array() {
			h.linkedData(item, depth+1)
		}
		return
	}
	fields := v.Map()
	text := func(name string) string { return html.UnescapeString(fields[name].Str) }
	kind := fields["@type"].String()
	body := text("articleBody") + text("text") + text("reviewBody")
	// A site or an article describes itself in a summary; for these the description is the content.
	described := str.ContainsAny(kind, "Product", "JobPosting", "Recipe", "Event", "HowTo", "Course", "SoftwareApplication", "VideoObject")
	if body != "" || described || kind == "Question" {
		if text("headline") != "" {
			h.addTitle(text("headline"))
		} else if text("name") != body {
			h.addTitle(text("name"))
		}
		if described {
			h.add("", text("description"))
		}
		h.add("", body)
		h.hasBody = h.hasBody || body != "" || text("description") != "" || fields["offers"].Exists()
	}
	if price := fields["price"].String(); price != "" {
		h.addPrice(price + " " + text("priceCurrency"))
	}
	for _, name := range []string{"@graph", "mainEntity", "offers", "recipeIngredient", "recipeInstructions", "step", "itemListElement", "item", "acceptedAnswer", "suggestedAnswer"} {
		for _, item := range fields[name].Array() {
			if item.Type == gjson.String && name != "item" {
				h.add("- ", html.UnescapeString(item.Str))
			}
			h.linkedData(item, depth+1)
		}
	}
}

// data keeps the prose in an application's state, each piece under the title that stands beside it.
func (h *harvest) data(key string, v gjson.Result, depth int) {
	key = strings.ToLower(key)
	switch {
	case depth > maxDataDepth, str.ContainsAny(key, "i18n", "translation", "locale", "messages", "dictionary", "footer", "navigation", "menu", "cookie", "consent", "seo", "config", "compiledsource", "notfound", "classname"):
	case v.Type == gjson.String:
		if isProse(v.Str) {
			h.add("", v.Str)
			h.hasBody = h.hasBody || !strings.Contains(key, "description") || len(v.Str) > placeholder
		}
	case strings.HasPrefix(v.Raw, `["$","meta"`):
	case v.Type == gjson.JSON:
		start := len(h.parts)
		if v.IsObject() {
			for _, title := range gjson.GetMany(v.Raw, "title", "headline", "heading", "question") {
				if len(title.Str) <= placeholder {
					h.addTitle(title.Str)
				}
			}
		}
		titled := len(h.parts)
		v.ForEach(func(k, item gjson.Result) bool {
			h.data(k.Str, item, depth+1)
			return true
		})
		if len(h.parts) == titled {
			for _, title := range h.parts[start:] {
				delete(h.seen, strings.TrimLeft(title, "# "))
			}
			h.parts = h.parts[:start]
		}
	}
}

// isProse tells sentences from the labels, identifiers, styles and code in an application's state.
func isProse(s string) bool {
	const shortest = 40
	if s = strings.TrimSpace(s); len(s) < shortest || s[0] == '{' || strings.HasPrefix(s, "[{") {
		return false
	}
	if isHTML(s) || strings.Contains(s, "```") {
		return true
	}
	if str.ContainsAny(s, "function(", "function (", "window.", "=>") && strings.ContainsAny(s[len(s)-1:], ";})") {
		return false
	}
	var letters, spaces, wide int
	for _, c := range []byte(s) {
		switch {
		case c >= utf8.RuneSelf:
			wide++
		case c == ' ' || c == '\n':
			spaces++
		case c|0x20 >= 'a' && c|0x20 <= 'z':
			letters++
		}
	}
	return 2*wide > len(s) || 12*spaces > len(s) && 10*(letters+spaces+wide) > 8*len(s) && strings.ContainsAny(s, ".!?,")
}
