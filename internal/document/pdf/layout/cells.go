package layout

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"
)

// columnsOf returns the extent of each column that lines have in common.
func (r ruling) columnsOf(lines []tableLine) []span {
	// The narrow phrases of the fullest lines mark the columns out, so that others can be seen to span several.
	most := len(slices.MaxFunc(lines, func(a, b tableLine) int { return len(a.phrases) - len(b.phrases) }).phrases)
	var full, sparse []phrase
	for _, l := range lines {
		switch {
		case 4*len(l.phrases) >= 3*most:
			full = append(full, l.phrases...)
		case l.isSplit():
			sparse = append(sparse, l.phrases...)
		}
	}
	byLength := func(a, b phrase) int { return cmp.Compare(a.length(), b.length()) }
	slices.SortStableFunc(full, byLength)
	slices.SortStableFunc(sparse, byLength)
	var columns []span
	for _, p := range append(full, sparse...) {
		switch first, last := covered(columns, p.span); {
		case first > last:
			columns = slices.Insert(columns, first, p.span)
		case first == last:
			columns[first] = columns[first].union(p.span)
		}
	}
	for {
		i := r.falseGutter(lines, columns)
		if i < 0 {
			return columns
		}
		columns = slices.Replace(columns, i, i+2, columns[i].union(columns[i+1]))
	}
}

// covered returns the columns that s overlaps. With none, first is the one after s and last the one before.
func covered(columns []span, s span) (first, last int) {
	first = sort.Search(len(columns), func(i int) bool { return columns[i].to > s.from })
	last = sort.Search(len(columns), func(i int) bool { return columns[i].from >= s.to }) - 1
	return first, last
}

// falseGutter returns the first of the two closest columns that are really one, or -1.
// More lines run across from one to the other than have a cell in each.
func (r ruling) falseGutter(lines []tableLine, columns []span) int {
	parted, crossed := make([]int, len(columns)), make([]int, len(columns))
	figures := make([]bool, len(columns))
	for _, l := range lines {
		before := -2
		for _, p := range l.phrases {
			first, last := covered(columns, p.span)
			if first > last {
				continue
			}
			if first == last && first > 0 && isNumber(p.text) && !isYear(p.text) {
				figures[first] = true
			}
			if before == first-1 {
				parted[before]++
			}
			for col := first; col < last; col++ {
				crossed[col]++
			}
			before = last
		}
	}
	found, narrowest := -1, math.Inf(1)
	middle := lines[len(lines)/2]
	for i := range len(columns) - 1 {
		a, b := columns[i], columns[i+1]
		isRuled := slices.ContainsFunc(between(r.down, a.to-1, b.from+1), func(d rule) bool { return d.holds(middle.y) })
		takeTurns := figures[i] && figures[i+1] && b.from-a.to > middle.size/2 // as debits and credits do
		if (parted[i] == 0 && !takeTurns || crossed[i] > parted[i]) && !isRuled && b.from-a.to < narrowest {
			found, narrowest = i, b.from-a.to
		}
	}
	return found
}

// assign returns lines with each phrase in its columns. Cells that stood too close to be told apart are parted now.
func assign(lines []tableLine, columns []span) []tableLine {
	const wideSpace = 0.36 // in font sizes
	assigned := make([]tableLine, len(lines))
	for i, l := range lines {
		assigned[i].row = l.row
		for _, whole := range l.phrases {
			pieces := row{words: whole.words}.cut(func(a, b Word) bool {
				firstA, lastA := covered(columns, span{a.Left, a.Right})
				firstB, lastB := covered(columns, span{b.Left, b.Right})
				isWide := gap(a, b) > wideSpace && !a.Mono || isNumber(a.Text) && isNumber(b.Text) && gap(a, b) > wordGap
				return l.isSplit() && isWide && firstA <= lastA && firstB <= lastB && lastA < firstB
			})
			for _, p := range pieces {
				p.first, p.last = nearest(columns, p.span)
				assigned[i].phrases = append(assigned[i].phrases, p)
			}
		}
		giveWay(assigned[i].phrases)
	}
	return assigned
}

// giveWay takes a phrase out of a column that it only juts into, where its neighbour has it.
func giveWay(phrases []phrase) {
	for i := 1; i < len(phrases); i++ {
		switch a, b := &phrases[i-1], &phrases[i]; {
		case a.last != b.first:
		case a.first < a.last:
			a.last--
		case b.first < b.last:
			b.first++
		}
	}
}

// nearest is covered, with the nearer column for what lies between two.
func nearest(columns []span, s span) (first, last int) {
	first, last = covered(columns, s)
	switch {
	case first <= last:
		return first, last
	case last < 0, first < len(columns) && columns[first].from-s.to < s.from-columns[last].to:
		return first, first
	}
	return last, last
}

// hasFigures reports a number, other than a year, after the first cell.
func (l tableLine) hasFigures() bool {
	return slices.ContainsFunc(l.phrases[1:], func(p phrase) bool { return isNumber(p.text) && !isYear(p.text) })
}

func (l tableLine) hasLabel() bool { return l.phrases[0].first == 0 }

// bodyRows joins the lines of cells that wrap.
func (r ruling) bodyRows(lines []tableLine, columns []span) [][]cell {
	if len(lines) == 0 {
		return nil
	}
	ruled, steps := make([]bool, len(lines)), []float64{}
	for i := 1; i < len(lines); i++ {
		ruled[i] = cover(r.parting(lines[i-1].row, lines[i].row), span{columns[1].from, columns[len(columns)-1].to}) > 0.7
		if lines[i].hasLabel() && lines[i].isSplit() {
			steps = append(steps, lines[i].y-lines[i-1].y)
		}
	}
	// Where most rows have a rule, its absence joins lines.
	bands := count(ruled, func(is bool) bool { return is })
	records := count(lines, func(l tableLine) bool { return l.hasLabel() && l.isSplit() && !startsLower(l.phrases[0].text) })
	j := joiner{columns: columns, pitch: quantile(steps, 0.6), byRules: bands >= 2 && 3*(bands+1) >= 2*records}
	var rows [][]cell
	for i, l := range lines {
		if i == 0 || ruled[i] || !j.continues(rows[len(rows)-1], lines[i-1:]) {
			rows = append(rows, make([]cell, len(columns)))
		}
		for _, p := range l.phrases {
			add(rows[len(rows)-1], p.first, p.last, p.words)
		}
	}
	return rows
}

// joiner decides whether a line goes on with the row above it.
type joiner struct {
	columns []span
	pitch   float64 // the usual step from the last line of a row to the first of the next
	byRules bool
}

// continues reports whether lines[1] belongs to cells, the row that lines[0] is in.
func (j joiner) continues(cells []cell, lines []tableLine) bool {
	above, l := lines[0], lines[1]
	step := l.y - above.y
	isTight := step < 0.87*j.pitch
	over := filter(l.phrases, func(p phrase) bool { return !cells[p.first].isEmpty() })
	switch {
	case slices.ContainsFunc(over, func(p phrase) bool {
		return isNumber(p.text) && cells[p.first].isNumber() && (!j.byRules || p.text[0] != '(')
	}):
		return false
	case j.byRules, step < 0.8*l.size:
		return true
	case step > 1.6*l.size:
		return false
	case !l.hasLabel():
		if len(over) == 0 {
			return count(cells, cell.isOwn) == 1 || isTight
		}
		return isTight || len(over) == len(l.phrases) && all(over, func(p phrase) bool { return goesOn(cells[p.first], p) || j.isFull(cells[p.first], p) })
	case cells[0].isEmpty():
		return isTight
	}
	label := l.phrases[0]
	if cells[0].isBold() != label.words[0].Bold || strings.HasSuffix(cells[0].text(), ":") {
		return false
	}
	if len(over) > 1 {
		return isTight && !l.hasFigures() && (len(l.phrases) < count(cells, cell.isOwn) || slices.ContainsFunc(over, func(p phrase) bool { return goesOn(cells[p.first], p) })) || goesOn(cells[0], label) && all(over, func(p phrase) bool { return !isNumber(p.text) })
	}
	if count(cells, cell.isOwn) == 1 { // a heading, or a label whose values are on its last line
		return goesOn(cells[0], label) || isTight && j.isFull(cells[0], label)
	}
	return goesOn(cells[0], label) || isTight && !l.isSplit() && j.isFull(cells[0], label)
}

// goesOn reports that the wording of c runs on into p.
func goesOn(c cell, p phrase) bool {
	text := c.text()
	lastWord := text[strings.LastIndexByte(text, ' ')+1:]
	return startsLower(p.text) && (!startsLower(text) || len(c.lines) > 1 && p.first > 0) || p.text[0] == '(' && !isMarker(p.words[0].Text) ||
		len(text) > 1 && strings.ContainsRune(",-/&", lastRune(text)) || slices.Contains([]string{"and", "or", "of", "the", "for", "in", "to", "with"}, lastWord)
}

// isFull reports that the first word of p had no room on the last line of c.
func (j joiner) isFull(c cell, p phrase) bool {
	last, next := c.lines[len(c.lines)-1], p.words[0]
	return !isNumber(p.text) && len(last) > 1 && extent(last).length()+next.Right-next.Left+next.Size > j.columns[p.first].length()
}
