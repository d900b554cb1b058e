package markdown

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

// inline is the paragraph being gathered. Spaces, breaks and opening marks
// wait for the next visible character, so none is ever left dangling.
type inline struct {
	line      []byte
	lineStart int // where the text after the last line break starts
	space     bool
	breaks    int
	spans     []span
	closed    span // the last span that was closed, with where it ended
	inLink    bool
	digitsOf  dom.ID // the text node whose digits end the line, if any do
}

// span is emphasis or a link around the text being written.
type span struct {
	open, close string
	written     bool
	spent       bool // a link that has had its paragraph
	at          int
}

// isScript reports whether s raises or lowers its text. Unlike emphasis, that adds up: a power may have a power.
func (s span) isScript() bool { return s.open[0] == '<' }

func (w *writer) inlineElement(n dom.ID, tag atom.Atom) {
	if text := w.protectedText(n); text != "" {
		w.text(text)
		return
	}
	switch l := w.looks[n]; {
	case l.has(noted) && w.note(n):
	case tag == atom.Sup, l.has(raised) && tag != atom.Sub:
		w.script(n, "sup")
	case tag == atom.Sub, l.has(lowered):
		w.script(n, "sub")
	default:
		w.phrase(n, tag)
	}
}

func (w *writer) lineBreak() {
	if w.breaks++; w.breaks > 1 {
		w.endParagraph()
	}
}

// phrase writes an inline element as its tag says.
func (w *writer) phrase(n dom.ID, tag atom.Atom) {
	switch tag {
	case atom.Br:
		w.lineBreak()
	case atom.A:
		w.link(n, func() { w.children(n) })
	case atom.Img:
		w.image(n)
	case atom.B, atom.Strong:
		w.styled("**", "**", n)
	case atom.I, atom.Em:
		w.styled("*", "*", n)
	case atom.Code, atom.Kbd, atom.Samp, atom.Tt:
		w.inlineCode(n)
	case atom.Q:
		w.text("“")
		w.children(n)
		w.text("”")
	case atom.Input:
		w.checkbox(n)
	default:
		w.children(n)
	}
}

func (w *writer) styled(open, closing string, n dom.ID) {
	if open == "**" && w.flat == inHeading {
		w.children(n)
		return
	}
	w.span(open, closing, func() { w.children(n) })
}

// script keeps 10<sup>2</sup> from reading as 102. Footnote marks, ordinals and signs need no tag.
func (w *writer) script(n dom.ID, tag string) {
	write := func() { w.phrase(n, w.Tag(n)) }
	if w.TextSize(n) == 0 || w.TextSize(n) > maxControl && w.digitsOf == dom.Root || w.holdsOnlyMarks(n) {
		write()
		return
	}
	if w.digitsOf != dom.Root && w.TextSize(n) == 2 && w.hasText(n) && w.areCents(w.firstText(n), false) {
		write()
		return
	}
	switch text := w.Text(n); text {
	case "st", "nd", "rd", "th", "®", "™", "©", "*", "$", "€", "£":
		write()
	default:
		if strings.HasPrefix(text, "[") {
			write()
			return
		}
		w.digitsOf = dom.Root
		w.span("<"+tag+">", "</"+tag+">", write)
		w.digitsOf = dom.Root
	}
}

// holdsOnlyMarks reports whether n holds footnote marks, and no other letter or digit.
func (w *writer) holdsOnlyMarks(n dom.ID) bool {
	found := false
	for c := n + 1; c < w.End(n); c++ {
		if w.looks[c].has(noted) {
			found, c = true, w.End(c)-1
		} else if w.Tag(c) == dom.Text && strings.Trim(w.Data(c), ",;-–()[] \t\r\n\u00a0") != "" {
			return false
		}
	}
	return found
}

func (w *writer) checkbox(n dom.ID) {
	last := len(w.frames) - 1
	opensItem := len(w.line) == 0 && n-w.Parent(n) <= 2
	if !opensItem || last < 0 || w.frames[last].started || w.Attr(n, "type") != "checkbox" || !w.hasText(w.Parent(n)) {
		return
	}
	if _, checked := w.Lookup(n, "checked"); checked {
		w.literal("[x]")
	} else {
		w.literal("[ ]")
	}
	w.space = true
}

func (w *writer) span(open, closing string, write func()) {
	if slices.ContainsFunc(w.spans, func(s span) bool { return s.open == open && (!s.isScript() || !s.written) }) {
		write()
		return
	}
	w.spans = append(w.spans, span{open: open, close: closing})
	write()
	last := len(w.spans) - 1
	w.closeSpan(&w.spans[last])
	w.spans = w.spans[:last]
}

func (w *writer) closeSpan(s *span) {
	if !s.written {
		return
	}
	w.line = append(w.line, s.close...)
	s.written, s.spent = false, s.open == "["
	w.closed = span{open: s.open, close: s.close, at: len(w.line)}
}

// takeLine closes the open spans, which the next paragraph opens again, and returns this one.
func (w *writer) takeLine() string {
	for i := range slices.Backward(w.spans) {
		w.closeSpan(&w.spans[i])
	}
	text := string(w.line)
	w.inline = inline{line: w.line[:0], spans: w.spans, inLink: w.inLink}
	return text
}

// begin writes whatever was waiting for a visible character.
func (w *writer) begin() {
	switch {
	case len(w.line) == 0:
	case w.breaks > 0 && w.flat == notFlat:
		w.line = append(w.line, "  \n"...)
		w.lineStart = len(w.line)
	case w.breaks > 0 && w.flat == inCell && w.line[len(w.line)-1] != ' ':
		w.line = append(w.line, "<br>"...)
	case (w.breaks > 0 || w.space) && w.line[len(w.line)-1] != ' ':
		w.line = append(w.line, ' ')
	}
	w.space, w.breaks, w.digitsOf = false, 0, dom.Root
	for i := range w.spans {
		s := &w.spans[i]
		if s.written || s.spent {
			continue
		}
		s.written = true
		switch {
		case w.closed.at == len(w.line) && w.closed.close == s.close && (!s.isScript() || !isDigit(w.line[len(w.line)-len(s.close)-1])):
			// Two like spans that touch are one.
			w.line = w.line[:len(w.line)-len(s.close)]
			w.closed = span{}
		case s.open == "[" && bytes.HasSuffix(w.line, []byte("!")):
			w.line = append(w.line[:len(w.line)-1], `\![`...)
		default:
			w.line = append(w.line, s.open...)
		}
	}
}

// literal writes Markdown into the paragraph.
func (w *writer) literal(s string) {
	w.begin()
	w.line = append(w.line, s...)
}

func (w *writer) textNode(n dom.ID) {
	text := w.Data(n)
	if !w.space && len(w.line) > 0 && w.Apart(n) {
		w.space = true
	}
	w.partNumbers(n, text)
	last, _ := utf8.DecodeLastRuneInString(text)
	for mayHaveTeX := str.ContainsAny(text, `\`, "$$"); mayHaveTeX; {
		before, tex, after, display := cutTeX(text)
		if tex == "" {
			break
		}
		w.lines(before)
		w.tex(tex, display)
		text = after
	}
	w.lines(text)
	if unicode.IsDigit(last) {
		w.digitsOf = n
	}
}

// lines writes text with its line breaks, if they show.
func (w *writer) lines(text string) {
	for w.keepLines {
		line, rest, more := strings.Cut(text, "\n")
		if !more {
			break
		}
		w.text(line)
		w.lineBreak()
		text = rest
	}
	w.text(text)
}

// Apart reports whether text node n opens an element that touches the one
// before it and yet starts a new word, as in <span>Price</span><span>$5</span>.
// Style sheets set such elements apart.
func (d *Document) Apart(n dom.ID) bool {
	const reach = 8 // nodes to look back over
	before := n - 1
	for before > dom.Root && before > n-reach && d.Tag(before) != dom.Text {
		before--
	}
	if d.Tag(before) != dom.Text || d.Contains(d.Parent(before), n) || d.Contains(d.Parent(n), before) {
		return false
	}
	left, right := d.Tag(d.Parent(before)), d.Tag(d.Parent(n))
	if right == atom.Sup || right == atom.Sub || left == atom.Sub {
		return false
	}
	last, size := utf8.DecodeLastRuneInString(d.Source(before))
	next, _ := utf8.DecodeRuneInString(d.Source(n))
	switch {
	case left == atom.A && right == atom.A:
		return unicode.IsLetter(next)
	case unicode.IsLower(next):
		// In prose this is a word in two styles; in a heading, a type or a badge after a name.
		return unicode.IsLetter(last) && d.TextSize(before) > 1 && d.TextSize(n) > 2 && d.Source(d.Parent(before)) != d.Source(d.Parent(n)) &&
			d.within(n, 3, func(t atom.Atom) bool { return dom.HeadingLevel(t) > 0 })
	case unicode.IsUpper(next):
		return unicode.IsLower(last) || unicode.IsDigit(last) || size < len(d.Source(before)) && strings.ContainsRune(".:!?)%", last)
	case unicode.IsDigit(next) || unicode.Is(unicode.Sc, next):
		return unicode.IsLower(last) || last == ':' || unicode.IsDigit(last) && !unicode.IsDigit(next)
	}
	return false
}
