package layout

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// monoWidth is the width of a character of a monospaced font, in font sizes.
const monoWidth = 0.6

// Markdown writes the page, with a blank line after each block.
func (a *Arrangement) Markdown(s Style, noLinks bool) string {
	w := &writer{noLinks: noLinks, compounds: a.compounds}
	for _, p := range slices.Concat(a.head, a.body, a.foot) {
		if p.table != nil {
			w.table(p.table)
			w.WriteString("\n\n")
		}
		for _, b := range s.group(linesOf(p.rows)) {
			switch {
			case s.isCode(b[0]):
				w.code(b)
			case s.isHeading(b):
				w.WriteString(strings.Repeat("#", s.level(b[0].Size)) + " ")
				w.lines(b, func(_, _ line) string { return "" })
			default:
				w.paragraph(b, s.body.Mono)
			}
			w.WriteString("\n\n")
		}
	}
	return w.String()
}

// paragraph joins lines that were wrapped, and keeps the breaks that were meant.
func (w *writer) paragraph(b block, keepBreaks bool) {
	width := b[0].span
	for _, l := range b {
		width = width.union(l.span)
	}
	text := &writer{noLinks: w.noLinks, compounds: w.compounds}
	text.lines(b, func(prev, next line) string {
		if !prev.isHyphenated() && (keepBreaks || endsEarly(prev, next, width)) {
			return "\n"
		}
		return ""
	})
	for l := range strings.Lines(text.String()) {
		l = withoutLeader(l)
		if n := bulletLen(l); n > 0 && l[0] != '*' { // an asterisk may be the mark of a note
			l = "- " + strings.TrimLeft(l[n:], " ")
		} else if opensMarkup(l) {
			l = `\` + l
		}
		w.WriteString(l)
	}
}

// opensMarkup reports text that would be read as a heading, a fence, a table or a page marker.
func opensMarkup(text string) bool {
	return slices.ContainsFunc([]string{"#", "```", "~~~", "<!--", "---", "===", "|"}, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// endsEarly reports whether prev was ended on purpose: it is a row, or the next word had room on it.
func endsEarly(prev, next line, width span) bool {
	if isSpread(prev) || isSpread(next) || hasLeader(prev.text) || prev.isField() || next.isField() {
		return true
	}
	word, _, _ := strings.Cut(next.text, " ")
	if rest := strings.TrimLeft(word, digits); rest != word && (rest == "." || rest == ")") {
		return true // a numbered item
	}
	room := width.to - prev.to
	switch first := firstRune(word); {
	case next.y < prev.y, unicode.IsLower(first) && !endsSentence(prev.text):
		return false
	case isUnspaced(first):
		word = string(first)
	case IsRightToLeft(first):
		room = prev.from - width.from
	case next.from > prev.to:
		return true
	}
	// The columns that a paragraph runs through have different right edges.
	if width.length() > 1.8*max(prev.length(), next.length()) && prev.length() > 2*proseWidth*prev.Size {
		room = next.to - prev.to
	}
	return room > next.Size*(monoWidth*float64(len(word))+2)
}

// isField reports a label with its value, which stands well apart from it or was typed in.
func (l line) isField() bool {
	for i, w := range l.words {
		if w.Typed || i > 0 && gap(l.words[i-1], w) > 2 || i > 0 && gap(l.words[i-1], w) > cellGap && strings.HasSuffix(l.words[i-1].Text, ":") && i < 4 {
			return true
		}
	}
	return false
}

func withoutLeader(text string) string {
	for _, leader := range []string{". . . . .", "......"} {
		if before, after, ok := strings.Cut(text, leader); ok {
			return strings.TrimRight(before, ". ") + " … " + strings.TrimLeft(after, ". ")
		}
	}
	return text
}

// code fences a listing, and rebuilds its spacing and blank lines from where its words stand.
func (w *writer) code(b block) {
	const maxIndent = 80
	left, fence := b[0].from, "```"
	var advances []float64
	for _, l := range b {
		left = min(left, l.from)
		advances = append(advances, (l.words[0].Right-l.words[0].Left)/float64(utf8.RuneCountInString(l.words[0].Text)))
		for strings.Contains(l.text, fence) {
			fence += fence
		}
	}
	advance := max(quantile(advances, 0.5), monoWidth*b[0].Size/2)
	spaces := func(width float64) int { return max(0, min(int(math.Round(width/advance)), maxIndent)) }
	w.WriteString(fence + "\n")
	for i, l := range b {
		if i > 0 && l.y-b[i-1].y > 1.9*l.Size {
			w.WriteByte('\n')
		}
		w.WriteString(strings.Repeat(" ", spaces(l.from-left)))
		for j, word := range l.words {
			if j > 0 && areSpaced(l.words[j-1], word) {
				w.WriteString(strings.Repeat(" ", max(1, spaces(word.Left-l.words[j-1].Right))))
			}
			if word.script == raised && unicode.IsDigit(firstRune(word.Text)) {
				w.WriteByte('^')
			}
			w.WriteString(word.Text)
		}
		w.WriteByte('\n')
	}
	w.WriteString(fence)
}
