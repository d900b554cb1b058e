package extract

import (
	"html"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

// placeStreamed does what React's inline scripts would: it moves each late
// part, <div hidden id="S:1">, to its placeholder, <template id="B:1"> or "P:1",
// and drops the fallback that was shown meanwhile.
func placeStreamed(t *dom.Tree) *dom.Tree {
	placeholders, moves := map[string]dom.ID{}, map[dom.ID]dom.ID{}
	for n := range t.Len() {
		switch tag := t.Tag(n); {
		case tag == atom.Template:
			id := t.Attr(n, "id")
			placeholders[strings.NewReplacer("B:", "S:", "P:", "S:").Replace(id)] = n
		case (tag == atom.Div || tag == atom.Table || tag == atom.Tbody || tag == atom.Tr) && len(t.Source(n)) < 64 && strings.Contains(t.Source(n), "S:"):
			id := t.Attr(n, "id")
			if !strings.Contains(id, "S:") {
				continue
			}
			place, ok := placeholders[id]
			if !ok {
				place = n
			}
			delete(placeholders, id)
			moves[place] = n
			dropFallback(t, place, moves)
		}
	}
	if len(moves) == 0 {
		return t
	}
	return t.Rearrange(moves)
}

// dropFallback removes what stands between a placeholder and the end of its boundary.
func dropFallback(t *dom.Tree, place dom.ID, moves map[dom.ID]dom.ID) {
	const longest = 200 // siblings; bounds the search in a page whose boundaries never end
	if t.Tag(place-1) != dom.Marker || t.Source(place-1) != "$?" {
		return
	}
	var fallback []dom.ID
	open := 1
	for n := t.End(place); n < t.End(t.Parent(place)) && open > 0 && len(fallback) < longest; n = t.End(n) {
		fallback = append(fallback, n)
		if t.Tag(n) == dom.Marker && t.Source(n) == "/$" {
			open--
		} else if t.Tag(n) == dom.Marker {
			open++
		}
	}
	for _, n := range fallback {
		if _, moved := moves[n]; open == 0 && !moved {
			moves[n] = dom.Root
		}
	}
}

// maxFlightDepth bounds the walk of a payload, in which an element takes two or three levels.
const maxFlightDepth = 160

// flight renders the payload of React Server Components: numbered rows of JSON or text that refer to each other.
type flight struct {
	rows map[string]gjson.Result
	out  strings.Builder
}

// flightHTML returns the markup that the payload describes, and its rows.
func flightHTML(payload string) (string, []gjson.Result) {
	f := flight{rows: map[string]gjson.Result{}}
	var ids []string
	var rows []gjson.Result
	for payload != "" {
		id, rest, _ := strings.Cut(payload, ":")
		var row gjson.Result
		if size, text, ok := cutTextRow(rest); ok {
			row, payload = gjson.Result{Type: gjson.String, Str: text[:size]}, text[size:]
		} else if rest, payload, _ = strings.Cut(rest, "\n"); strings.HasPrefix(rest, "[") || strings.HasPrefix(rest, "{") {
			row = gjson.Parse(rest)
		}
		f.rows[id], ids, rows = row, append(ids, id), append(rows, row)
	}
	for _, id := range ids {
		if row := f.rows[id]; row.Type == gjson.JSON {
			delete(f.rows, id)
			f.render(row, false, 0)
		}
	}
	return f.out.String(), rows
}

// cutTextRow reads the header of a text row: "T", its size in hexadecimal, and a comma.
func cutTextRow(row string) (size int, text string, ok bool) {
	hex, _, found := strings.Cut(row[:min(len(row), 10)], ",")
	n, err := strconv.ParseUint(strings.TrimPrefix(hex, "T"), 16, 31)
	if !found || err != nil || row[0] != 'T' {
		return 0, "", false
	}
	text = row[len(hex)+1:]
	return min(int(n), len(text)), text, true
}

// render writes v. Strings are text only among an element's children.
func (f *flight) render(v gjson.Result, isChild bool, depth int) {
	switch {
	case depth > maxFlightDepth:
	case v.Type == gjson.String && strings.HasPrefix(v.Str, "$") && !strings.HasPrefix(v.Str, "$$"):
		if row, ok := f.take(v.Str); ok {
			f.render(row, isChild, depth+1)
		}
	case v.Type == gjson.String || v.Type == gjson.Number:
		if isChild {
			f.out.WriteString(html.EscapeString(strings.Replace(v.String(), "$$", "$", 1)))
		}
	case strings.HasPrefix(v.Raw, `["$",`):
		f.element(v.Get("1").Str, v.Get("3"), depth+1)
	case v.Type == gjson.JSON:
		v.ForEach(func(_, item gjson.Result) bool {
			f.render(item, isChild && v.IsArray(), depth+1)
			return true
		})
	}
}

// take returns the row that a reference such as "$L2a" names. Each row is given out once, so cycles end.
func (f *flight) take(reference string) (gjson.Result, bool) {
	id := strings.TrimLeft(reference, "$L@")
	row, ok := f.rows[id]
	delete(f.rows, id)
	return row, ok
}

func (f *flight) element(tag string, props gjson.Result, depth int) {
	if atom.Lookup([]byte(tag)) == 0 {
		tag = "span" // a client component, of which only the children are known
	}
	f.out.WriteString("<" + tag)
	for _, attr := range [][2]string{{"href", "href"}, {"src", "src"}, {"alt", "alt"}, {"className", "class"}, {"role", "role"}} {
		if v := props.Get(attr[0]); v.Type == gjson.String {
			f.out.WriteString(" " + attr[1] + `="` + html.EscapeString(v.Str) + `"`)
		}
	}
	f.out.WriteString(">")
	markup := props.Get("dangerouslySetInnerHTML.__html")
	if strings.HasPrefix(markup.Str, "$") {
		markup, _ = f.take(markup.Str)
	}
	f.out.WriteString(markup.Str)
	f.render(props.Get("children"), true, depth)
	if tag != "br" {
		f.out.WriteString("</" + tag + ">")
	}
}
