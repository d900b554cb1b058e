package markdown

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

// maxFrames bounds the nesting of lists and quotes, and so the indent that every line repeats.
const maxFrames = 12

// Options adjusts the Markdown. The zero value keeps links as they were written.
type Options struct {
	// BaseURL resolves relative links. It may be nil.
	BaseURL *url.URL
	// NoLinks drops the targets of links and images.
	NoLinks bool
}

// frame is a list item or a quote that the writer is inside.
type frame struct {
	marker, indent string // what precedes its first line, and the others
	alert          string // a line to write before its first
	list           dom.ID // of a list item
	started        bool
	callout        bool
}

// flatness says whether the current construct must stay on one line.
type flatness uint8

const (
	notFlat flatness = iota
	inHeading
	inCell
)

type writer struct {
	*Document
	opts Options
	inline
	out       strings.Builder
	frames    []frame
	lastList  dom.ID // the outermost list of the last block written
	lastInner dom.ID // and the innermost
	rule      bool   // a thematic break is due, if more follows
	flat      flatness
	inList    openList
	afterTerm bool // the last block is a term, to which the next paragraph is joined
	keepLines bool // line breaks in text show
	inNote    bool
	tied      map[dom.ID]bool // the marks whose footnotes are in the page
}

// Markdown writes every node that is not omitted.
func (d *Document) Markdown(opts Options) string {
	w := writer{Document: d, opts: opts, tied: map[dom.ID]bool{}}
	for _, note := range d.notes {
		w.tied[note.Mark] = true
	}
	w.out.Grow(d.writtenSize() * 5 / 4)
	w.children(dom.Root)
	w.endParagraph()
	return w.out.String()
}

// writtenSize returns about how many bytes of text are not omitted.
func (d *Document) writtenSize() int {
	size := d.TextSize(dom.Root)
	for n := dom.Root; n < d.Len(); n++ {
		if d.Role(n) == Omitted {
			size -= d.TextSize(n)
			n = d.End(n) - 1
		}
	}
	return size
}

func (w *writer) children(n dom.ID) {
	for c := n + 1; c < w.End(n); c = w.End(c) {
		w.node(c)
	}
}

func (w *writer) node(n dom.ID) {
	switch w.Role(n) {
	case Omitted:
		if dom.IsBlock(w.Tag(n)) {
			w.endParagraph()
		}
	case Code:
		w.codeBlock(n)
	case Math:
		w.formula(n)
	case Table:
		w.table(n)
	case Panel:
		w.panel(n)
	case Callout:
		w.callout(n)
	case Label:
		w.label(n)
	case Post:
		w.endParagraph()
		w.divide()
		w.children(n)
		w.endParagraph()
	case Plain:
		switch tag := w.Tag(n); {
		case tag == dom.Text:
			w.textNode(n)
		case dom.IsBlock(tag):
			w.endParagraph()
			w.inLook(n, func() { w.block(n, tag) })
		default:
			w.inLook(n, func() { w.inlineElement(n, tag) })
		}
	}
}

// inLook writes element n struck out, or with its line breaks, if it is styled so.
func (w *writer) inLook(n dom.ID, write func()) {
	outer := w.keepLines
	w.keepLines = w.looks[n].has(keepsLines) || outer && !w.looks[n].has(foldsLines)
	if w.isStruck(n) {
		w.span("~~", "~~", write)
	} else {
		write()
	}
	w.keepLines = outer
}

func (w *writer) block(n dom.ID, tag atom.Atom) {
	switch {
	case w.Heading(n) > 0 && w.flat == notFlat:
		w.heading(n)
	case isList(tag):
		w.list(n)
	case tag == atom.Li:
		w.item(n)
	case tag == atom.Blockquote:
		w.framed(frame{marker: "> ", indent: "> "}, n)
	case tag == atom.Dl:
		w.definitions(n)
	case tag == atom.Dt:
		w.term(n)
	case tag == atom.Dd:
		w.children(n)
		w.endParagraph()
		w.afterTerm = false
	case tag == atom.Summary:
		w.label(n)
	case tag == atom.Hr:
		w.divide()
	default:
		w.children(n)
	}
	w.endParagraph()
}

// divide asks for a thematic break before the next block, unless that is a heading.
func (w *writer) divide() { w.rule = w.out.Len() > 0 && len(w.frames) == 0 && w.flat == notFlat }

func (w *writer) heading(n dom.ID) {
	text := w.oneLine(inHeading, func() { w.children(n) })
	if text == "" {
		return
	}
	if bare := strings.TrimRight(text, "#"); bare != text && (bare == "" || strings.HasSuffix(bare, " ")) {
		text = bare + `\` + text[len(bare):]
	}
	w.rule = false
	w.writeBlock(strings.Repeat("#", w.Heading(n)) + " " + text)
}

// oneLine returns what write produces as a single line. The current paragraph must be empty.
func (w *writer) oneLine(flat flatness, write func()) string {
	w.flat = flat
	write()
	w.flat = notFlat
	return w.takeLine()
}

// label writes a term, a summary or a callout's title as a bold line.
func (w *writer) label(n dom.ID) {
	w.endParagraph()
	if w.hasHeading(n) {
		w.children(n)
	} else {
		w.styled("**", "**", n)
	}
	w.endParagraph()
}

func (w *writer) panel(n dom.ID) {
	w.endParagraph()
	if tab, ok := w.labels[n]; ok && w.hasText(n) {
		w.span("**", "**", func() { w.tabName(tab) })
		w.endParagraph()
	}
	w.children(n)
	w.endParagraph()
}

// tabName writes the text of a tab, which may be in several elements, such as a name and a count.
func (w *writer) tabName(tab dom.ID) {
	for c := tab + 1; c < w.End(tab); c++ {
		if w.Tag(c) == dom.Text {
			w.textNode(c)
		} else {
			w.space = w.space || w.Tag(c) == atom.Br || w.Tag(c) == atom.Sup || dom.IsBlock(w.Tag(c))
		}
	}
}

// hasText reports whether anything inside n will be written.
func (w *writer) hasText(n dom.ID) bool { return w.firstText(n) != dom.Root }

func (w *writer) firstText(n dom.ID) dom.ID {
	for c := n + 1; c < w.End(n); c++ {
		if w.Role(c) == Omitted {
			c = w.End(c) - 1
		} else if w.Tag(c) == dom.Text && w.TextSize(c) > 0 {
			return c
		}
	}
	return dom.Root
}

func (w *writer) hasHeading(n dom.ID) bool {
	for c := n + 1; c < w.End(n); c++ {
		if w.Heading(c) > 0 && w.hasText(c) {
			return true
		}
	}
	return false
}

func (w *writer) callout(n dom.ID) {
	f := frame{marker: "> ", indent: "> ", callout: true}
	opening := strings.ToUpper(strings.TrimSpace(w.Source(w.firstText(n))))
	if kind := w.calloutKind(n); !strings.HasPrefix(opening, kind) {
		f.alert = "[!" + kind + "]"
	}
	w.endParagraph()
	w.framed(f, n)
}

func (w *writer) framed(f frame, n dom.ID) { w.inFrame(f, func() { w.children(n) }) }

func (w *writer) inFrame(f frame, write func()) {
	depth := len(w.frames)
	if w.flat == notFlat && depth < maxFrames {
		w.frames = append(w.frames, f)
	}
	write()
	w.endParagraph()
	w.frames = w.frames[:depth]
}

// endParagraph writes the text gathered so far as a block.
func (w *writer) endParagraph() {
	switch {
	case w.flat != notFlat:
		w.breaks = 1
	case len(w.line) == 0:
	case w.afterTerm && !w.rule && !slices.ContainsFunc(w.frames, func(f frame) bool { return !f.started }):
		w.out.WriteString("  \n")
		w.writeLines(w.takeLine())
	default:
		w.writeBlock(w.takeLine())
	}
}

// writeBlock writes finished Markdown inside the open frames.
func (w *writer) writeBlock(text string) {
	w.separate()
	for i := range w.frames {
		if f := &w.frames[i]; f.alert != "" {
			w.writeLine(w.frames[:i+1], f.alert)
			w.out.WriteByte('\n')
			f.alert = ""
		}
	}
	w.writeLines(text)
}

func (w *writer) writeLines(text string) {
	w.afterTerm = false
	if len(w.frames) == 0 {
		w.out.WriteString(text)
		return
	}
	for more := true; more; {
		var line string
		line, text, more = strings.Cut(text, "\n")
		w.writeLine(w.frames, line)
		if more {
			w.out.WriteByte('\n')
		}
	}
}

// separate ends the previous block: with a blank line, unless the next one opens an item of the same list.
func (w *writer) separate() {
	started, list := 0, dom.Root
	for _, f := range w.frames {
		if f.started {
			started++
		}
		if list == dom.Root {
			list = f.list
		}
	}
	tight := list != dom.Root && list == w.lastList && started < len(w.frames) && w.frames[started].list != dom.Root
	if tight && !strings.HasPrefix(w.frames[started].marker, "- ") && w.frames[started].marker != "1. " {
		// Only a list that starts at 1 may interrupt a paragraph.
		tight = w.Contains(w.frames[started].list, w.lastInner)
	}
	w.lastList, w.lastInner = list, dom.Root
	for _, f := range w.frames {
		w.lastInner = max(w.lastInner, f.list)
	}
	if w.out.Len() == 0 {
		return
	}
	w.out.WriteByte('\n')
	if w.rule {
		w.out.WriteString("\n---\n")
		w.rule, tight = false, false
	}
	if !tight {
		w.writeLine(w.frames[:started], "")
		w.out.WriteByte('\n')
	}
}

func (w *writer) writeLine(frames []frame, line string) {
	var buf [64]byte
	prefix := buf[:0]
	for i := range frames {
		if f := &frames[i]; f.started {
			prefix = append(prefix, f.indent...)
		} else {
			prefix, f.started = append(prefix, f.marker...), true
		}
	}
	for line == "" && len(prefix) > 0 && prefix[len(prefix)-1] == ' ' {
		prefix = prefix[:len(prefix)-1]
	}
	w.out.Write(prefix)
	w.out.WriteString(line)
}
