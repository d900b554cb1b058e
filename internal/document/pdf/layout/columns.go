package layout

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
)

const (
	// minGutter is the narrowest space between columns of text, in font sizes.
	minGutter = 0.7
	// proseWidth is the narrowest column of running text, in font sizes.
	proseWidth = 8
	// minDrawnApart is how many lines each side needs before an order of drawing that is nearly by column means anything.
	minDrawnApart = 6
	// These bound the search on a page of scattered labels.
	maxGutters, maxOpenGutters, maxCuts = 40, 200, 12
)

// gutter is a strip of white that runs down through rows[start:end].
type gutter struct {
	span
	start, end int
}

// regions cuts rows into stretches of a single column, in the order of reading.
func (r ruling) regions(rows []row, depth int) [][]row {
	if len(rows) == 0 {
		return nil
	}
	if depth == maxCuts {
		return [][]row{rows}
	}
	for _, g := range gutters(rows) {
		g = r.trimmed(g, rows)
		left, right := g.sides(rows[g.start:g.end])
		if !r.areColumns(g, left, right) {
			continue
		}
		if mostlyRightToLeft(wordsOf(rows[g.start:g.end])) {
			left, right = right, left
		}
		var regions [][]row
		for _, part := range [][]row{rows[:g.start], left, right, rows[g.end:]} {
			regions = append(regions, r.regions(part, depth+1)...)
		}
		return regions
	}
	return [][]row{rows}
}

// gutters returns the strips that have text on both sides, tallest first.
func gutters(rows []row) []gutter {
	var open, found []gutter
	for i := 0; i <= len(rows); i++ {
		var free []span
		width := 0.0
		if i < len(rows) {
			width = minGutter * min(rows[i].size, typedSize)
			free = rows[i].spaces(width)
		}
		var next []gutter
		keep := func(g gutter) {
			if len(next) < maxOpenGutters && !slices.ContainsFunc(next, func(n gutter) bool { return n.span == g.span }) {
				next = append(next, g)
			}
		}
		for _, g := range open {
			goesOn := false
			for _, s := range free {
				if g.overlap(s) >= width {
					keep(gutter{span: g.intersect(s), start: g.start})
					goesOn = true
				}
			}
			if !goesOn && i-g.start >= 2 && !math.IsInf(g.length(), 0) {
				found = append(found, gutter{g.span, g.start, i})
			}
		}
		for _, s := range free {
			keep(gutter{span: s, start: i})
		}
		open = next
	}
	slices.SortStableFunc(found, func(a, b gutter) int { return cmp.Compare(b.end-b.start, a.end-a.start) })
	var distinct []gutter
	for _, g := range found {
		within := func(d gutter) bool { return d.overlap(g.span) > 0 && d.start <= g.start && g.end <= d.end }
		if len(distinct) < maxGutters && !slices.ContainsFunc(distinct, within) {
			distinct = append(distinct, g)
		}
	}
	return distinct
}

// spaces returns the stretches of r without text that are at least so wide, and the two beyond its ends.
func (r row) spaces(width float64) []span {
	var free []span
	edge := math.Inf(-1)
	for _, w := range r.words {
		if w.Left-edge >= width {
			free = append(free, span{edge, w.Left})
		}
		edge = max(edge, w.Right)
	}
	return append(free, span{edge, math.Inf(1)})
}

func (g gutter) sides(rows []row) (left, right []row) {
	var words [2][]Word
	for _, w := range wordsOf(rows) {
		words[g.side(w)] = append(words[g.side(w)], w)
	}
	return rowsOf(words[0]), rowsOf(words[1])
}

func (g gutter) side(w Word) int {
	if w.Left < g.middle() {
		return 0
	}
	return 1
}

// trimmed leaves out of g what only happens to be above or below the columns: a heading, a footer, or a table as wide as both.
func (r ruling) trimmed(g gutter, rows []row) gutter {
	var bands []gutter
	start := g.start
	for i := g.start + 1; i <= g.end; i++ {
		if i == g.end || rows[i].top()-rows[i-1].bottom() > rows[i].size || cover(r.parting(rows[i-1], rows[i]), g.span) > 0.9 {
			bands, start = append(bands, gutter{g.span, start, i}), i
		}
	}
	isForeign := func(b gutter) bool {
		left, right := b.sides(rows[b.start:b.end])
		if len(left) == 0 || len(right) == 0 {
			// The last paragraph of the longer column may be short, but it stands close and is a sentence.
			first := rows[b.start]
			endsColumn := b.end == len(rows) && b.start > 0 && first.top()-rows[b.start-1].bottom() < 2*first.size && len(first.words) > 3
			return b.end-b.start <= 2 && !endsColumn
		}
		if b.end-b.start == 1 {
			return !areDrawnApart(left[0], right[0])
		}
		return b.switches(left, right) > 2 && b.flowing(left) == 0 && b.flowing(right) == 0 && !all(right, row.isEntry)
	}
	for len(bands) > 1 && isForeign(bands[0]) {
		bands = bands[1:]
	}
	for len(bands) > 1 && isForeign(bands[len(bands)-1]) {
		bands = bands[:len(bands)-1]
	}
	return gutter{g.span, bands[0].start, bands[len(bands)-1].end}
}

// areDrawnApart reports whether the two halves of a row each belong to a column: other text was drawn between them, or both are headings.
func areDrawnApart(left, right row) bool {
	last, first := left.words[len(left.words)-1], right.words[0]
	return first.order-last.order > 1 || last.Bold && first.Bold
}

// areColumns tells columns of text, which are read one after the other, from those of a table or a form, which are read across.
func (r ruling) areColumns(g gutter, left, right []row) bool {
	fewer := min(len(left), len(right))
	if fewer == 0 || max(len(left), len(right)) < 2 {
		return false
	}
	if 2*count(left, row.isTable) > len(left) || 2*count(right, row.isTable) > len(right) {
		return true
	}
	if 3*count(left, row.isEntry) > len(left) && 3*count(right, row.isEntry) > len(right) && fewer > 1 {
		return true
	}
	isProse := func(side []row) bool { return 10*g.flowing(side) >= 3*len(side) }
	switches := g.switches(left, right)
	if switches > 1 && (fewer < minDrawnApart || switches > max(2, fewer/8)) {
		// Drawn line by line, there are two switches to a line. Wrapped cells, drawn one by one, make fewer.
		isLong := min(g.flowing(left), g.flowing(right)) >= 3*switches
		isClear := fewer > 2 && isFlushLeft(right) || fewer > 1 && g.length() > 2*right[0].size
		return isProse(left) && isProse(right) && isClear && (5*(switches+1) >= 8*fewer || isLong) && !r.haveRows(g, left, right)
	}
	switch {
	case isProse(left) && isProse(right):
		return fewer > 2 || len(left)+len(right) > 5 || !r.isRuledOff(g, left)
	case fewer == 1:
		return isProse(left) && len(left) > 2 && left[0].words[0].order < right[0].words[0].order
	case g.flowing(left) >= 3 && isProse(left), g.flowing(right) >= 3 && isProse(right):
		return fewer > 3 || len(left)+len(right) > 10
	case 10*level(left, right) < 7*fewer:
		return true
	}
	return areLists(left, right)
}

// isFlushLeft reports that most rows start at one edge, or end at one if they are read from the right.
func isFlushLeft(rows []row) bool {
	edge := extent(wordsOf(rows))
	return 3*count(rows, func(r row) bool { return r.from-edge.from < 1 || edge.to-r.to < 1 && mostlyRightToLeft(r.words) }) >= 2*len(rows)
}

// switches counts how often the drawing passes from one side of g to the other.
func (g gutter) switches(left, right []row) (n int) {
	words := slices.DeleteFunc(append(wordsOf(left), wordsOf(right)...), func(w Word) bool { return w.table != nil })
	slices.SortFunc(words, func(a, b Word) int { return a.order - b.order })
	for i := 1; i < len(words); i++ {
		if g.side(words[i]) != g.side(words[i-1]) {
			n++
		}
	}
	return n
}

// flowing counts the lines beside g that fill their column, and whose sentence goes on in the next.
func (g gutter) flowing(side []row) (n int) {
	beside, widths := make([]phrase, len(side)), make([]float64, len(side))
	for i, r := range side {
		phrases := r.cut(func(a, b Word) bool { return gap(a, b) > max(cellGap, min(1.5, 0.9*g.length()/a.Size)) })
		beside[i] = phrases[0]
		if g.side(r.words[0]) == 0 {
			beside[i] = phrases[len(phrases)-1]
		}
		widths[i] = beside[i].length()
	}
	full := 0.7 * quantile(widths, 0.8)
	hasSentences := slices.ContainsFunc(beside, func(p phrase) bool { return strings.Contains(p.text+" ", ". ") })
	for i := 1; i < len(side); i++ {
		p, size, next := beside[i-1], side[i].size, firstRune(beside[i].text)
		hasWords := len(p.words) >= 3 || isUnspaced(firstRune(p.text))
		fills := hasWords && p.length() >= max(full, proseWidth*size) && side[i].y-side[i-1].y < 2.1*size
		runsOn := !unicode.IsUpper(next) || hasSentences && len(p.words) >= 6 && !endsSentence(p.text)
		if fills && runsOn && unicode.IsLetter(next) {
			n++
		}
	}
	return n
}

// level counts the rows on the left that have one on their baseline on the right.
func level(left, right []row) int {
	return count(left, func(l row) bool {
		i, _ := slices.BinarySearchFunc(right, l.y-l.size/5, func(r row, y float64) int { return cmp.Compare(r.y, y) })
		return i < len(right) && right[i].y < l.y+l.size/5
	})
}

// haveRows reports that both sides start afresh together, again and again, as cells do.
func (r ruling) haveRows(g gutter, left, right []row) bool {
	starts := func(side []row) (found []row) {
		for i := 1; i < len(side); i++ {
			if side[i].y-side[i-1].y > 1.7*side[i].size || cover(r.parting(side[i-1], side[i]), g.span) > 0.9 {
				found = append(found, side[i])
			}
		}
		return found
	}
	a, b := starts(left), starts(right)
	together := level(a, b)
	return together >= 2 && together == max(len(a), len(b)) && len(left) < 5*together
}

func (r ruling) isRuledOff(g gutter, side []row) bool {
	return cover(between(r.across, side[0].y-2*side[0].size, side[0].y), g.span) > 0.9
}

// isEntry reports an item of a list, or a line of an index.
func (r row) isEntry() bool {
	first := r.words[0].Text
	isNumbered := isMarker(first) && strings.ContainsRune(".)", lastRune(first))
	return len(r.words) > 1 && (isNumbered || strings.ContainsRune("•◦▪‣∙", firstRune(first))) && !isNumber(r.words[1].Text) && gap(r.words[0], r.words[1]) < 2 ||
		hasLeader(plainText(r.words)) && strings.Trim(r.words[len(r.words)-1].Text, digits+"ivx") == ""
}

// areLists reports two long lists side by side, such as those of an index, rather than labels and their values.
func areLists(left, right []row) bool {
	const longList = 12
	isValue := func(r row) bool { return isNumber(r.words[0].Text) || r.words[0].Typed }
	isLabel := func(r row) bool { return strings.HasSuffix(plainText(r.words), ":") }
	a, b := extent(wordsOf(left)), extent(wordsOf(right))
	alike := b.from-a.from < 2*b.length() && a.length() > b.length()/3
	return min(len(left), len(right)) >= longList && alike && 4*count(right, isValue) < len(right) && 4*count(left, isLabel) < len(left)
}
