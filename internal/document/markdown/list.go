package markdown

import (
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

// numbering is how a list labels its items.
type numbering uint8

const (
	inherited numbering = iota
	bullets
	decimal
	lowerAlpha
	upperAlpha
	lowerRoman
	upperRoman
	lowerGreek
)

// maxListNumber is above the numbers that Markdown takes for an item's.
const maxListNumber = 1e9

func (s numbering) look() look { return look(s) << numberingShift }

// numberingNamed reads a value of CSS's list-style-type, or of HTML's type attribute.
func numberingNamed(name string) numbering {
	switch strings.ReplaceAll(name, "-", "") {
	case "none", "disc", "circle", "square":
		return bullets
	case "1", "decimal", "decimalleadingzero":
		return decimal
	case "a", "loweralpha", "lowerlatin", "alpha":
		return lowerAlpha
	case "A", "upperalpha", "upperlatin":
		return upperAlpha
	case "i", "lowerroman", "roman":
		return lowerRoman
	case "I", "upperroman":
		return upperRoman
	case "lowergreek":
		return lowerGreek
	}
	return inherited
}

// numberingOf returns the numbering that a list or an item asks for, or else the given one.
func (d *Document) numberingOf(n dom.ID, otherwise numbering) numbering {
	if style := numbering(d.looks[n] >> numberingShift); style != inherited {
		return style
	}
	if style := numberingNamed(d.Attr(n, "type")); style != inherited {
		return style
	}
	return otherwise
}

// marker returns what starts an item. Markdown numbers only in digits, so any other label follows a bullet.
func (s numbering) marker(number int) string {
	const maxRoman = 3999
	var label string
	switch {
	case s == bullets:
		return "- "
	case number < 0 || number >= maxListNumber:
		label = strconv.Itoa(number)
	case s == decimal || number == 0 || number > maxRoman:
		return strconv.Itoa(number) + ". "
	case s == lowerRoman || s == upperRoman:
		label = str.Roman(number)
	case s == lowerGreek:
		label = lettered(number, []rune("αβγδεζηθικλμνξοπρστυφχψω"))
	default:
		label = lettered(number, []rune("abcdefghijklmnopqrstuvwxyz"))
	}
	if s == upperAlpha || s == upperRoman {
		label = strings.ToUpper(label)
	}
	return "- " + label + ". "
}

func lettered(number int, alphabet []rune) string {
	var label string
	for ; number > 0; number = (number - 1) / len(alphabet) {
		label = string(alphabet[(number-1)%len(alphabet)]) + label
	}
	return label
}

func isList(tag atom.Atom) bool {
	return tag == atom.Ul || tag == atom.Ol || tag == atom.Menu || tag == atom.Dir
}

// markers returns the marker of each item of list n, as a browser counts: with the items
// that the caller omitted, and without those that the page hides. Bullets need no entry.
func (d *Document) markers(n dom.ID) map[dom.ID]string {
	style := bullets
	if d.Tag(n) == atom.Ol {
		style = decimal
	}
	style = d.numberingOf(n, style)
	if style == bullets && d.Tag(n) != atom.Ol {
		return nil
	}
	var items []dom.ID
	for c := n + 1; c < d.End(n); c++ {
		tag := d.Tag(c)
		gone := d.looks[c].has(hidden) && d.Role(c) == Omitted
		if tag == atom.Li && !gone {
			items = append(items, c)
		}
		if tag == atom.Li || isList(tag) || gone {
			c = d.End(c) - 1
		}
	}
	number, step := 1, 1
	if _, reversed := d.Lookup(n, "reversed"); reversed {
		number, step = len(items), -1
	}
	number = d.integer(n, "start", number)
	markers := make(map[dom.ID]string, len(items))
	for _, item := range items {
		number = d.integer(item, "value", number)
		markers[item] = d.numberingOf(item, style).marker(number)
		number += step
	}
	return markers
}

func (d *Document) integer(n dom.ID, attribute string, otherwise int) int {
	text := strings.TrimSpace(d.Attr(n, attribute))
	if text == "" {
		return otherwise
	}
	value, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return otherwise
	}
	return int(value)
}

// openList is the innermost list that the writer is in.
type openList struct {
	node    dom.ID
	markers map[dom.ID]string
	indent  string // of its last item
}

func (w *writer) list(n dom.ID) {
	outer := w.inList
	w.inList = openList{node: n, markers: w.markers(n), indent: "  "}
	for c := range w.Children(n) {
		if isList(w.Tag(c)) && w.Role(c) == Plain && w.lastList != dom.Root && w.Contains(w.lastList, c) {
			// A list directly inside a list belongs to the item before it.
			w.endParagraph()
			w.inFrame(frame{indent: w.inList.indent, list: n, started: true}, func() { w.list(c) })
		} else {
			w.node(c)
		}
	}
	w.inList = outer
}

func (w *writer) item(n dom.ID) {
	list, marker := w.inList.node, w.inList.markers[n]
	if marker == "" {
		list, marker = w.Parent(n), "- "
	}
	w.endParagraph()
	if w.flat == inCell && w.hasText(n) {
		w.literal(marker)
	}
	indent := strings.Repeat(" ", strings.IndexByte(marker, ' ')+1)
	w.inFrame(frame{marker: marker, indent: indent, list: list}, func() {
		w.verdict(n)
		w.children(n)
	})
	w.inList.indent = indent
}

// definitions writes a list of terms. A term and the start of its meaning are lines of one paragraph, so that nothing parts them.
func (w *writer) definitions(n dom.ID) {
	w.children(n)
	w.endParagraph()
	w.afterTerm = false
}

func (w *writer) term(n dom.ID) {
	start := w.out.Len()
	w.label(n)
	if w.out.Len() > start {
		w.afterTerm = !w.hasHeading(n) && w.within(n, 2, func(tag atom.Atom) bool { return tag == atom.Dl })
	}
}
