package markdown

import (
	"bytes"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

const (
	// maxMark is the most text that the mark of a footnote shows, as "[note 12]" does.
	maxMark = 10
	// maxMarkup is the most that it holds, with character references and a label for screen readers.
	maxMarkup = 40
)

// Note is a footnote and the mark that refers to it.
type Note struct{ Mark, Text dom.ID }

// Notes returns the footnotes that stand apart from their marks.
func (d *Document) Notes() []Note { return d.notes }

// namesNote reports whether a class, a role or an address is that of a footnote or its mark.
func namesNote(names string) bool {
	if names == "" || !str.ContainsAny(names, "ote", "fn", "ftn") {
		return false
	}
	return str.ContainsAny(strings.ToLower(names), "footnote", "foot-note", "endnote", "sidenote", "side-note", "marginnote", "margin-note", "noteref", "note-ref", "inline-note", "cite_note") ||
		dom.HasWord(names, "fnref", "ftn", "mfn") || dom.HasWord(names, "fn") && !hasClass(names, "fn") // alone, it is a person's name in hCard
}

// isMark reports whether text is a number, a letter or a sign such as a dagger, in brackets or not.
func isMark(text string) bool {
	const longest = 3
	text = strings.Trim(text, "[]() \t\r\n")
	if len(text) == 1 && isAlnum(text[0]) {
		return true
	}
	return text != "" && (len(text) <= longest && strings.Trim(text, digits) == "" || strings.Trim(text, "*†‡§¶◊Δ∆#") == "" || strings.Trim(text, "ivx") == "")
}

// markText returns the text of n without any label for screen readers, if that is short enough for a mark.
func (d *Document) markText(n dom.ID) string {
	if d.TextSize(n) > maxMarkup {
		return ""
	}
	var text string
	for c := n; c < d.End(n) && len(text) <= maxMarkup; c++ {
		if d.Tag(c) == dom.Text {
			text += d.Data(c)
		} else if d.Role(c) == Omitted || classHint(d.Attr(c, "class")) == hintScreenReader {
			c = d.End(c) - 1
		}
	}
	return strings.TrimSpace(text)
}

// findNote sets the look of an element that is a footnote or its mark, and ties the two together.
func (a *analyzer) findNote(n dom.ID, at *attributes) {
	if mark, ok := a.marks[at.id]; ok && at.id != "" && !a.Contains(mark, n) {
		delete(a.marks, at.id)
		a.notes = append(a.notes, Note{mark, n})
		a.looks[n] |= noted
	}
	// A block that shows, or a link to another page, is written the same whatever its class.
	matters := a.looks[n].has(hidden) || !dom.IsBlock(a.Tag(n)) && (at.href == "" || a.TextSize(n) <= maxMark || strings.Contains(at.href, "#"))
	if at.note || matters && (namesNote(at.class) || a.interrupts(n, at.class)) || namesNote(at.role) {
		a.looks[n] |= noted
	}
	if size := a.TextSize(n); size == 0 || size > maxMarkup || at.href == "" && at.describedBy == "" {
		return
	}
	_, target, _ := strings.Cut(at.href, "#")
	if target == "" {
		target = at.describedBy
	}
	if target == "" || !isMark(a.markText(n)) {
		return
	}
	parent := a.Parent(n)
	offLine := a.Tag(parent) == atom.Sup || a.Tag(n) == atom.Sup || a.Tag(n+1) == atom.Sup || (a.looks[n] | a.looks[parent]).has(raised|noted)
	if offLine || namesNote(target) || a.endsWord(n-1) && a.Parent(n-1) == parent {
		a.looks[n] |= noted
		a.marks[target] = n
	}
}

// interrupts reports whether inline element n, whose name alone is too common to tell, is a note: it is hidden, or touches a word.
func (a *analyzer) interrupts(n dom.ID, class string) bool {
	switch tag := a.Tag(n); {
	case tag == dom.Custom:
		return strings.Contains(a.Source(n), "note") && namesNote(a.Name(n))
	case class == "", tag != atom.Span && tag != atom.Small, a.TextSize(n) == 0:
		return false
	case a.looks[n].has(hidden):
		return dom.HasWord(class, "note", "annotation")
	}
	return a.endsWord(n-1) && (dom.HasWord(class, "note", "annotation", "ref", "cite", "citation", "tooltiptext") ||
		dom.HasWord(class, "tooltip") && dom.HasWord(class, "text", "content"))
}

// isNoteText reports whether n, which a click or the pointer reveals, is the text of a footnote, and marks it as one.
func (a *analyzer) isNoteText(n dom.ID) bool {
	if a.TextSize(n) <= maxMark || !(a.looks[n] | a.looks[a.Parent(n)]).has(noted) || a.Tag(n) == atom.Button || a.Tag(n) == atom.A {
		return false
	}
	if a.looks[n].has(hidden) || a.Attr(n, "role") == "tooltip" {
		a.looks[n] |= noted
	}
	return true
}

// endsWord reports whether n is text that ends in a letter, a digit or a stop.
func (d *Document) endsWord(n dom.ID) bool {
	if d.Tag(n) != dom.Text {
		return false
	}
	last := d.Source(n)[max(len(d.Source(n))-1, 0):]
	return last != "" && (isAlnum(last[0]) || strings.Contains(".,;%)", last))
}

// note writes an inline element that is a footnote or its mark, and reports whether it was either.
// Marks are set in brackets, since a raised 2 would read as a power.
func (w *writer) note(n dom.ID) bool {
	if w.TextSize(n) == 0 || isMark(w.markText(n)) {
		return w.noteMark(n)
	}
	isControl := w.Tag(n) == atom.A || w.Tag(n) == atom.Button || w.Tag(n) == atom.Label
	if len(w.line) == 0 || w.inNote || isControl || w.TextSize(n) <= maxMark || strings.HasPrefix(w.Text(n), "[") || w.Text(n) == "]" {
		return false
	}
	for c := n + 1; c < w.End(n); c++ {
		if w.looks[c].has(noted) && w.TextSize(c) > maxMark {
			// It only wraps a mark and its note.
			for c := range w.Children(n) {
				if !isMark(w.markText(c)) || !w.noteMark(c) {
					w.node(c)
				}
			}
			return true
		}
	}
	if w.hasText(n) {
		w.aside(func() { w.children(n) })
	}
	return true
}

func (w *writer) noteMark(n dom.ID) bool {
	mark := strings.Trim(w.markText(n), "[]() ")
	// As in "[1, 4-6]", where only the numbers are marks.
	before := bytes.TrimRight(w.line[max(len(w.line)-maxMarkup, 0):], digits+",;-– ")
	inBrackets := bytes.HasSuffix(before, []byte("[")) || bytes.HasSuffix(w.line, []byte("("))
	if mark != "" && !inBrackets {
		mark = "[" + mark + "]"
	}
	if inBrackets && w.digitsOf != dom.Root {
		w.space = true
	}
	anchor := n
	if w.Tag(n) != atom.A {
		anchor = w.Find(n, atom.A)
	}
	first := len(w.line) == 0
	w.link(anchor, func() { w.text(mark) })
	w.space = w.space || first || strings.HasSuffix(w.Source(w.End(n)-1), " ")
	if text := w.noteInAttribute(n); text != "" {
		w.aside(func() { w.text(text) })
		return true
	}
	return mark != ""
}

// noteInAttribute returns the text that a script shows for mark n, unless the page also holds it as a note.
func (w *writer) noteInAttribute(n dom.ID) string {
	const minWords = 3 // fewer are a label, such as "Footnote 2"
	for c := n; c < w.End(n); c++ {
		if w.tied[c] {
			return ""
		}
	}
	for c := n; c < w.End(n); c++ {
		for name := range w.Attrs(c) {
			if name != "title" && (!strings.HasPrefix(name, "data-") || !dom.HasWord(name, "content", "footnote", "note", "text", "tooltip", "tip", "title")) {
				continue
			}
			text := dom.Parse(w.Attr(c, name)).Text(dom.Root)
			isHint := dom.HasWord(text, "footnote", "footnotes", "jump", "click")
			if len(strings.Fields(text)) >= minWords && strings.ContainsFunc(text, unicode.IsLetter) && !isHint {
				return text
			}
		}
	}
	return ""
}

// aside sets off the text of a note from the sentence that it interrupts.
func (w *writer) aside(write func()) {
	w.space, w.inNote = true, true
	w.span("(Note: ", ")", write)
	w.inNote = false
}
