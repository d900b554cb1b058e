package layout

import (
	"math"
	"slices"
	"strings"
)

// A header has at most so many rows of cells, and so many lines of text.
const maxHeaderRows, maxHeaderLines = 4, 9

// headerLines returns how many of a table's lines name its columns.
func (r ruling) headerLines(lines []tableLine, width span) int {
	data := slices.IndexFunc(lines, func(l tableLine) bool { return l.hasLabel() && l.hasFigures() })
	reach := min(maxHeaderLines, len(lines)-1)
	n := 0
	for i := 1; i <= reach && (data <= 0 || i <= data); i++ {
		if cover(r.parting(lines[i-1].row, lines[i].row), width) < 0.9 {
			continue
		}
		// A rule further down may close a section's title, or a row without figures.
		if n == 0 || data > 0 && slices.ContainsFunc(lines[n:i], tableLine.isSplit) && count(lines[:i], tableLine.hasLabel) <= 1 {
			n = i
		}
	}
	switch {
	case n > 0 && (data != 0 || n == 1) && (data > 0 || n <= maxHeaderRows):
		return n
	case data == 0 && !lines[0].words[0].Bold, lines[0].isLabelAndValue():
		return 0
	}
	// Without a rule, the header ends where a second line has a label, or where the figures start.
	n = 1
	labelled := lines[0].hasLabel()
	for ; n < min(reach, maxHeaderRows+1) && n < data; n++ {
		l := lines[n]
		if l.hasFigures() && lines[n-1].hasFigures() || l.hasLabel() && (!l.isSplit() || labelled && !startsLower(l.phrases[0].text) && !l.words[0].Bold) {
			break
		}
		labelled = labelled || l.hasLabel()
	}
	for data < 0 && n < reach && lines[n].words[0].Bold && lines[0].words[0].Bold && lines[n].y-lines[n-1].y < 1.3*lines[n].size && all(lines[n].words, func(w Word) bool { return w.Bold }) {
		n++
	}
	return n
}

// isLabelAndValue reports two cells of which the second, having digits and no stress, is unlikely to name a column.
func (l tableLine) isLabelAndValue() bool {
	if len(l.phrases) != 2 || !l.hasLabel() {
		return false
	}
	value := l.phrases[1]
	return !value.words[0].Bold && strings.ContainsAny(value.text, digits) && !slices.ContainsFunc(value.words, func(w Word) bool { return isYear(w.Text) })
}

// heading is a cell of a header, which is built from the bottom up.
type heading struct {
	first, last int
	level       int // zero for the row next to the body
	top         row
	lines       [][]Word
}

// headerRows stacks the lines of each column's name, and puts the names of groups of columns in rows above.
func (r ruling) headerRows(lines []tableLine, columns []span) [][]cell {
	var headings []*heading
	topmost := make([]*heading, len(columns))
	levels := 0
	for n, l := range slices.Backward(lines) {
		for i, p := range l.phrases {
			first, last := p.first, p.last
			if n+1 < len(lines) {
				first, last = r.reach(l, i, lines[n+1].row, columns, topmost)
			}
			below := topmost[first]
			if below != nil && below.first == first && below.last == last {
				below.lines, below.top = slices.Insert(below.lines, 0, p.words), l.row
				continue
			}
			h := &heading{first: first, last: last, top: l.row, lines: [][]Word{p.words}}
			for col := first; col <= last; col++ {
				if topmost[col] != nil {
					h.level = max(h.level, topmost[col].level+1)
				}
				topmost[col] = h
			}
			headings, levels = append(headings, h), max(levels, h.level+1)
		}
	}
	rows := make([][]cell, levels)
	for i := range rows {
		rows[i] = make([]cell, len(columns))
	}
	for _, h := range headings {
		for _, words := range h.lines {
			add(rows[levels-1-h.level], h.first, h.last, words)
		}
	}
	return rows
}

// reach returns the columns that phrase i of l stands over: those of the short rule under it, or those that it is centred on.
func (r ruling) reach(l tableLine, i int, below row, columns []span, named []*heading) (first, last int) {
	p := l.phrases[i]
	from, to := min(1, p.first), len(columns)-1
	if i > 0 {
		from = min(p.first, l.phrases[i-1].last+1)
	}
	if i+1 < len(l.phrases) {
		to = max(p.last, l.phrases[i+1].first-1)
	}
	for _, under := range between(r.across, l.y, max(below.y, l.y+1.5*l.size)) {
		a := count(columns, func(c span) bool { return c.middle() < under.from })
		b := count(columns, func(c span) bool { return c.middle() < under.to }) - 1
		if under.holds(p.middle()) && from <= a && a < b && b <= to {
			return a, b
		}
	}
	if h := named[p.first]; h != nil && h.last > h.first && p.last <= h.last && math.Abs(extent(h.lines[0]).middle()-p.middle()) < l.size {
		return h.first, h.last
	}
	first, last = p.first, p.last
	offCentre := func(a, b int) float64 { return math.Abs((columns[a].from+columns[b].to)/2 - p.middle()) }
	// One of a few names at even distances stands for as many columns as lie between them.
	group := 0
	if len(l.phrases) > 1 {
		other := l.phrases[max(i-1, 1-i)]
		group = max(other.first-p.first, p.first-other.first)
	}
	if first == last && columns[first].overlap(p.span) > 0 && (p.first == 0 || group < 2 || !isEven(l, len(columns), group)) {
		return first, last
	}
	for a := from; a <= p.first; a++ {
		for b := p.last; b <= to; b++ {
			if b-a > last-first && offCentre(a, b) < 1.5*l.size && (group < 2 || b-a <= group) && (group >= 2 || len(l.phrases) == 1 || b-a == 1) {
				first, last = a, b
			}
		}
	}
	return first, last
}

// isEven reports that groups of a size, one for each phrase of l, take up the columns after the first.
func isEven(l tableLine, columns, group int) bool {
	names := count(l.phrases, func(p phrase) bool { return p.first > 0 })
	return names >= 2 && names*group == columns-1
}
