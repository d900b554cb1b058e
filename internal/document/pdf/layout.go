package pdf

import (
	"maps"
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
	// margin is the share of a page's height where running headers and footers stand.
	margin = 0.12
)

// style is what is usual in one document.
type style struct {
	body    font
	leading float64 // the distance between lines, in font sizes
}

// block is a paragraph, heading, list item or listing.
type block []line

func layOut(pages []page, full bool) string {
	s := measure(pages)
	if !full {
		dropRunningLines(pages, s)
	}
	blocks := make([][]block, len(pages))
	headingSizes := map[float64]bool{}
	for i, p := range pages {
		blocks[i] = s.group(p.lines)
		for _, b := range blocks[i] {
			if s.isHeading(b) {
				headingSizes[b[0].size] = true
			}
		}
	}
	sizes := slices.Sorted(maps.Keys(headingSizes))
	var out strings.Builder
	for i, p := range pages {
		out.WriteString(marker(i+1, p) + "\n\n")
		for _, b := range blocks[i] {
			switch {
			case s.isCode(b[0]):
				writeCode(&out, b)
			case s.isHeading(b):
				smaller, _ := slices.BinarySearch(sizes, b[0].size)
				writeHeading(&out, b, min(len(sizes)-smaller, 6))
			default:
				writeParagraph(&out, b, s.body.mono)
			}
			out.WriteString("\n\n")
		}
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func measure(pages []page) style {
	sizes, leadings := map[float64]int{}, map[float64]int{}
	var all, bold, mono int
	for _, p := range pages {
		for _, l := range p.lines {
			sizes[l.size] += len(l.text)
			all += len(l.text)
			if l.bold {
				bold += len(l.text)
			}
			if l.mono {
				mono += len(l.text)
			}
		}
	}
	s := style{body: font{size: commonest(sizes), bold: bold > all/2, mono: mono > all*9/10}, leading: 1.2}
	for _, p := range pages {
		for i := 1; i < len(p.lines); i++ {
			a, b := p.lines[i-1], p.lines[i]
			// A line that ends a sentence may end its paragraph, and says nothing of spacing within one.
			if step := (a.y - b.y) / b.size; a.size == s.body.size && b.size == a.size && step > 0.8 && step < 2.6 && !endsSentence(a.text) {
				leadings[math.Round(step*20)/20]++
			}
		}
	}
	if len(leadings) > 0 {
		s.leading = commonest(leadings)
	}
	return s
}

func commonest(counts map[float64]int) (value float64) {
	for _, v := range slices.Sorted(maps.Keys(counts)) {
		if counts[v] > counts[value] {
			value = v
		}
	}
	return value
}

// dropRunningLines removes page numbers, and all but the first of the headers
// and footers that repeat. Only a line that stands apart in a margin can go.
func dropRunningLines(pages []page, s style) {
	type key struct {
		text string
		y    int
	}
	type place struct{ page, line int }
	places := map[key][]place{}
	for n, p := range pages {
		for i, l := range p.lines {
			if l.size <= s.body.size*headingScale && standsInMargin(p, i) {
				k := key{withoutPageNumber(l.text), int(math.Round(l.y))}
				places[k] = append(places[k], place{n, i})
			}
		}
	}
	for k, repeats := range places {
		if len(repeats) < min(3, max(2, len(pages))) {
			continue
		}
		if k.text != "" {
			repeats = repeats[1:]
		}
		for _, at := range repeats {
			pages[at.page].lines[at.line].text = ""
		}
	}
	for n := range pages {
		pages[n].lines = slices.DeleteFunc(pages[n].lines, func(l line) bool { return l.text == "" })
	}
}

func standsInMargin(p page, i int) bool {
	l := p.lines[i]
	// Writers draw these first or last, and the bound keeps the search linear.
	if i >= 3 && i < len(p.lines)-3 || l.y > p.height*margin && l.y < p.height*(1-margin) {
		return false
	}
	hasBody := false
	for j, other := range p.lines {
		if gap := math.Abs(other.y - l.y); j != i && gap > 1 && gap < 1.8*l.size {
			return false
		}
		hasBody = hasBody || other.y > p.height*margin && other.y < p.height*(1-margin)
	}
	return hasBody
}

// withoutPageNumber takes off what changes from page to page at either end.
func withoutPageNumber(text string) string {
	text = strings.TrimFunc(text, func(r rune) bool { return unicode.IsDigit(r) || strings.ContainsRune(" -–—/|", r) })
	if before, _, ok := strings.Cut(text, "Page "); ok && strings.HasSuffix(text, " of") {
		return before
	}
	return text
}

func (s style) isCode(l line) bool {
	return l.mono && !s.body.mono && l.size < s.body.size*headingScale
}

func (s style) isHeading(b block) bool {
	first, last := b[0], b[len(b)-1]
	runes := 0
	for _, l := range b {
		runes += utf8.RuneCountInString(l.text)
	}
	if len(b) > headingLines || runes > headingRunes || s.isCode(first) ||
		!strings.ContainsFunc(first.text, unicode.IsLetter) || hasLeader(last.text) {
		return false
	}
	return first.size >= s.body.size*headingScale ||
		first.bold && !s.body.bold && first.size >= s.body.size && len(b) == 1 && !endsSentence(first.text) && !isSpread(first) && bulletLen(first.text) == 0
}

func (s style) group(lines []line) []block {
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
func (s style) parts(b block, next line) bool {
	prev := b[len(b)-1]
	step := (prev.y - next.y) / max(next.size, min(prev.size, s.body.size))
	near := step > -0.5 && step <= s.leading*paragraphGap
	switch {
	case s.isCode(b[0]):
		return !s.isCode(next) || step < -0.5 || step > 3*s.leading
	case prev.hyphenated:
		return false
	case s.isCode(next):
		// A sentence may run on into a line that is all URL or identifier.
		return !near || math.Abs(next.left-prev.left) > 1 && bulletLen(b[0].text) == 0 || endsSentence(prev.text)
	case math.Abs(prev.size-next.size) > 0.5 && !s.isCode(prev), bulletLen(next.text) > 0:
		return true
	case prev.bold != next.bold && (len(b) == 1 || endsSentence(prev.text)):
		return true
	case step <= -0.5: // the top of the next column
		first, _ := utf8.DecodeRuneInString(next.text)
		return endsSentence(prev.text) || !unicode.IsLower(first)
	case !near:
		return true
	}
	indented := next.left-prev.left > next.size*0.8 && len(b) > 1
	return indented && endsSentence(prev.text)
}

func endsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, `"')”’`))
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
	return l.right-l.left > l.size*(0.62*float64(len(l.text))+3)
}

// hasLeader reports the dots that lead to a page number in a table of contents.
func hasLeader(text string) bool { return str.ContainsAny(text, ". . . . .", "......") }
