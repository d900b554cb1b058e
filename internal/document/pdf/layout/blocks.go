package layout

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcpack-dev/mcpack/internal/base/str"
)

const (
	// headingScale is how much larger than the body a font must be to mark a
	// heading by size alone. Lower takes lead paragraphs for headings.
	headingScale = 1.12
	// paragraphGap is the line spacing, against the usual, that parts paragraphs.
	paragraphGap = 1.22
	// A heading is at most this long; more is large print.
	headingLines, headingRunes = 3, 150
)

// line is a row of running text, with its words in the order of reading.
type line struct {
	words []Word
	text  string
	span
	y float64
	Font
}

// block is a paragraph, heading, list item or listing.
type block []line

func linesOf(rows []row) []line {
	lines := make([]line, len(rows))
	for i, r := range rows {
		lines[i] = newLine(r.words)
	}
	return lines
}

func newLine(words []Word) line {
	l := line{words: inReadingOrder(words), span: extent(words)}
	l.text = plainText(l.words)
	l.Bold = all(words, func(w Word) bool { return w.Bold || !strings.ContainsFunc(w.Text, unicode.IsLetter) }) && slices.ContainsFunc(words, func(w Word) bool { return w.Bold })
	l.Mono = words[0].Mono && words[len(words)/2].Mono && words[len(words)-1].Mono
	// Code in prose is often set smaller, and so are the capitals of a heading.
	longest := slices.MaxFunc(words, func(a, b Word) int { return weight(a, l.Mono) - weight(b, l.Mono) })
	l.y, l.Size = longest.Y, longest.Size
	return l
}

func weight(w Word, mono bool) int {
	if w.Mono != mono {
		return 0
	}
	return len(w.Text)
}

// isHyphenated reports a line that ends inside a word.
func (l line) isHyphenated() bool {
	stem, ok := strings.CutSuffix(l.text, "-")
	return ok && unicode.IsLetter(lastRune(stem))
}

func (s Style) isCode(l line) bool {
	return l.Mono && !s.body.Mono && l.Size < s.body.Size*headingScale
}

func (s Style) isHeading(b block) bool {
	first, last := b[0], b[len(b)-1]
	runes := 0
	for _, l := range b {
		runes += utf8.RuneCountInString(l.text)
	}
	if len(b) > headingLines || runes > headingRunes || s.isCode(first) ||
		!strings.ContainsFunc(first.text, unicode.IsLetter) || hasLeader(last.text) {
		return false
	}
	return first.Size >= s.body.Size*headingScale ||
		first.Bold && !s.body.Bold && first.Size >= s.body.Size && len(b) == 1 && !endsSentence(first.text) && !isSpread(first) && bulletLen(first.text) == 0
}

func (s Style) group(lines []line) []block {
	var blocks []block
	start := 0
	for i := range lines {
		if i+1 == len(lines) || s.parts(lines[start:i+1], lines[i+1]) {
			blocks, start = append(blocks, lines[start:i+1]), i+1
		}
	}
	return blocks
}

// parts reports whether next starts a block after b.
func (s Style) parts(b block, next line) bool {
	prev := b[len(b)-1]
	step := (next.y - prev.y) / max(next.Size, min(prev.Size, s.body.Size))
	near := step > -0.5 && step <= s.leading*paragraphGap
	switch {
	case s.isCode(b[0]):
		return !s.isCode(next) || step < -0.5 || step > 3*s.leading
	case prev.isHyphenated() && (near || step < 0):
		return false
	case s.isCode(next):
		// A sentence may run on into a line that is all URL or identifier.
		return !near || math.Abs(next.from-prev.from) > 1 && bulletLen(b[0].text) == 0 || endsSentence(prev.text)
	case math.Abs(prev.Size-next.Size) > 0.5 && !s.isCode(prev), bulletLen(next.text) > 0:
		return true
	case prev.Bold != next.Bold && (len(b) == 1 || endsSentence(prev.text)):
		return true
	case step <= -0.5: // the top of the next column
		return endsSentence(prev.text) || !startsLower(next.text)
	case !near:
		return true
	}
	indented := next.from-prev.from > next.Size*0.8 && len(b) > 1
	return indented && endsSentence(prev.text)
}

func endsSentence(text string) bool {
	last := lastRune(strings.TrimRight(text, `"')”’`))
	return strings.ContainsRune(".!?:。！？：", last)
}

// bulletLen returns the length of the bullet that text starts with, if any.
func bulletLen(text string) int {
	r, size := utf8.DecodeRuneInString(text)
	if strings.ContainsRune("•◦▪▫●○■‣∙", r) || strings.HasPrefix(text, "- ") || strings.HasPrefix(text, "* ") {
		return size
	}
	return 0
}

// isSpread reports a line far wider than its text: a row of a table.
func isSpread(l line) bool {
	return l.to-l.from > l.Size*(0.62*float64(len(l.text))+3)
}

// hasLeader reports the dots that lead to a page number in a table of contents.
func hasLeader(text string) bool { return str.ContainsAny(text, ". . . . .", "......") }
