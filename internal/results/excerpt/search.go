// Package excerpt shows the parts of a long result that answer a query. It cuts
// the text along its own structure, and gives each part's offset in the original.
package excerpt

import (
	"context"
	"fmt"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/results/content"
	"github.com/mcpack-dev/mcpack/internal/search/passage"
)

const (
	// weakShare is the share of the best score below which a match waits for the
	// next page, and does not fill this one.
	weakShare = 0.25
	// maxPassages is the number above which small records share a passage, so
	// that millions of tiny ones do not take gigabytes.
	maxPassages = 250_000
)

// A piece is a passage as it stands in the result.
type piece struct {
	offset int
	// title says where the passage stands: a heading, or a path into JSON.
	title string
	body  string
	// header names the columns of a row. It is shown whenever it changes.
	header string
	// continues says that this passage is the direct sequel of the one before.
	continues bool
}

// Matches are the passages that match a query, best first.
type Matches struct {
	passages []piece
	order    []passage.Match
}

// Search ranks the passages of doc.
func Search(doc content.Doc, query string) Matches {
	var m Matches
	if doc.Quoted {
		doc = content.Doc{Text: doc.Text, Kind: content.Text}
	}
	switch doc.Kind {
	case content.JSON, content.Python, content.YAML:
		m.passages = splitJSON(doc)
	case content.Diff:
		m.passages = splitDiff(doc)
	case content.HTML:
		m.passages = splitHTML(doc.Text)
	case content.Table:
		m.passages = splitTables(doc)
	case content.Log:
		m.passages = splitLog(doc.Text)
	default:
		m.passages = splitText(doc.Text)
	}
	m.order = passage.Among(query, len(m.passages), m.text)
	if len(m.order) == 0 && (doc.Kind == content.HTML || doc.Kind == content.YAML || doc.Kind == content.Python) {
		// The query may be about the markup, a script or a comment.
		return Search(content.Doc{Text: doc.Text, Kind: content.Text}, query)
	}
	return m
}

// Len counts the matches.
func (m Matches) Len() int { return len(m.order) }

func (m Matches) text(i int) passage.Text {
	return passage.Text{Title: m.passages[i].title, Body: m.passages[i].body}
}

// Reorder lifts those of the best matches that are near the query in meaning. On an error it changes nothing.
func (m Matches) Reorder(ctx context.Context, model passage.Embedder, query string) error {
	return passage.Reorder(ctx, model, query, m.order, m.text)
}

// Render shows the matches after the first skip in about room bytes. It returns
// how many it has gone through, the skipped ones included.
func (m Matches) Render(skip, room int) (text string, next int) {
	var parts []string
	header, headerRoom := "", room/4
	shown := map[int]bool{}
	for next = skip; next < len(m.order); next++ {
		i := m.order[next].Passage
		if shown[i] {
			continue
		}
		if m.order[next].Score < weakShare*m.order[skip].Score {
			break
		}
		first, last := m.widen(i, len(shown) == 0, shown, room/2)
		part := m.show(first, last)
		if own := m.passages[i].header; own != "" && own != header {
			part, header = str.Clip(own, headerRoom)+"\n\n"+part, own
		}
		if len(part) > room {
			if len(shown) > 0 {
				break
			}
			part = str.Clip(part, room)
		}
		for ; first <= last; first++ {
			shown[first] = true
		}
		parts, room = append(parts, part), room-len(part)
	}
	return strings.Join(parts, "\n\n"), next
}

// widen adds to a match the passages around it, since an answer often follows
// the words that find it. The best match gets the most.
func (m Matches) widen(i int, best bool, shown map[int]bool, room int) (first, last int) {
	first, last, room = i, i, room-len(m.passages[i].body)
	take := func(j, seam int) bool {
		if j < 0 || j >= len(m.passages) || shown[j] || !m.passages[seam].continues || len(m.passages[j].body) > room {
			return false
		}
		first, last, room = min(first, j), max(last, j), room-len(m.passages[j].body)
		return true
	}
	if take(i+1, i+1); best {
		take(i-1, i)
		take(last+1, last+1)
	}
	return first, last
}

func (m Matches) show(first, last int) string {
	const titleBytes = 160
	var out strings.Builder
	p := m.passages[first]
	fmt.Fprintf(&out, "[offset %d]", p.offset)
	if title := strings.TrimSpace(p.title); title != "" && !strings.HasPrefix(strings.TrimSpace(p.body), title) {
		out.WriteString(" " + str.Clip(title, titleBytes))
	}
	out.WriteByte('\n')
	for _, p := range m.passages[first : last+1] {
		out.WriteString(p.body)
	}
	return strings.TrimRight(out.String(), " \r\n")
}
