// Package preview makes a short view of a long text, in the way that suits its
// kind. Every view marks the places where something was left out.
package preview

import (
	"fmt"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/results/content"
)

// A Preview is a text that has been read once, and can be shown at any size.
type Preview struct {
	// About tells the model what the view holds, in a few words.
	About string
	// Render returns the view in about room bytes.
	Render func(room int) string
	// Essential is what the view should have room for, even if that is more than usual.
	Essential string
}

// New reads doc. HTML is shown as it is written, so convert it first.
func New(doc content.Doc) Preview {
	if doc.Tree != nil {
		return newJSON(doc)
	}
	if p, ok := newText(doc, true); ok {
		return p
	}
	return newOutline(doc.Text)
}

// newText reports false for a kind that has no view of its own.
func newText(doc content.Doc, offsets bool) (Preview, bool) {
	src := source{text: doc.Text, offsets: offsets}
	switch doc.Kind {
	case content.Table:
		return newTables(src, doc.Tables), true
	case content.Log:
		return newLog(src), true
	case content.Diff:
		return newDiff(src, doc.Changes), true
	case content.Snapshot:
		return newSnapshot(src), true
	}
	return Preview{}, false
}

// A source is the text that a view shows.
type source struct {
	text string
	// offsets is false inside a JSON string, whose offsets are not the result's.
	offsets bool
}

// at says where to read on.
func (s source) at(offset int) string {
	if !s.offsets {
		return ""
	}
	return fmt.Sprintf(" at %d", offset)
}

// excerpt returns the text between two offsets, or as much of it as fits in room.
func (s source) excerpt(start, end, room int) string {
	text := strings.TrimRight(s.text[start:end], " \r\n")
	head := str.Head(text, room)
	if len(head) < len(text) {
		head = fmt.Sprintf("%s\n[… %s%s]", strings.TrimSuffix(head, "\n"), count(len(text)-len(head), "byte"), s.at(start+len(head)))
	}
	return strings.TrimLeft(head, "\r\n")
}

// count writes a number with its noun.
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
