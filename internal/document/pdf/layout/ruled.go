package layout

import (
	"cmp"
	"slices"
	"sort"
)

const (
	// minCell is the least room between two rules that can hold text.
	minCell = 4.5
	// maxPlaces is more than a table on one page has.
	maxPlaces = 20_000
	// minFill is the share of a table's places that hold text. The grid of a chart has less.
	minFill = 0.25
)

// lattice is the places that a network of rules marks out. A cell is one place, or several with no rule between them.
type lattice struct {
	ruling
	xs, ys []float64
	cells  []*ruledCell // by place, row after row
}

type ruledCell struct {
	top, left, bottom, right int // the places that it covers, inclusive
	words                    []Word
}

// ruledTables finds the tables that are drawn as grids. It returns the other words, and stand-ins for the tables.
func (c *canvas) ruledTables(words []Word) []Word {
	networks := c.networks()
	// The innermost go first, since a frame may surround a table.
	slices.SortStableFunc(networks, func(a, b ruling) int { return cmp.Compare(a.box().Height(), b.box().Height()) })
	for _, network := range networks {
		l := newLattice(network)
		if l == nil {
			continue
		}
		box := l.textBox()
		isInside := func(w Word) bool { return box.Holds(w.Box().Turned(c.turn)) }
		inside := filter(words, isInside)
		if len(inside) < 3 || slices.ContainsFunc(inside, func(w Word) bool { return w.table != nil }) || c.isChart(box) {
			continue
		}
		if t := l.table(inside, c.turn); t != nil && !c.goesOn(t, words) {
			words = append(slices.DeleteFunc(words, isInside), t.standIns(c.turn)...)
		}
	}
	return words
}

// standIns returns words that take up the room of t, so that it is ordered among the text.
func (t *table) standIns(turn int) []Word {
	const size = 6
	var words []Word
	for y := t.box.Top + size; y < t.box.Bottom || len(words) == 0; y += max(size, t.box.Height()/200) {
		words = append(words, Word{Turn: turn, Left: t.box.Left, Right: t.box.Right, Y: y, Font: Font{Size: size}, table: t})
	}
	return words
}

// goesOn reports that the rules mark out only a part of a table, such as its header: rows in the same columns adjoin it.
func (c *canvas) goesOn(t *table, words []Word) bool {
	box := t.box
	near := rowsOf(filter(words, func(w Word) bool {
		return w.Turn == c.turn && box.Bottom < w.Y && w.Y < box.Bottom+4*w.Size && box.across().overlap(w.upright().across()) > 0
	}))
	return len(t.rows) <= 3 && slices.ContainsFunc(near, func(r row) bool { return len(r.cut(areApart)) >= max(3, len(t.columns)/2) })
}

func newLattice(r ruling) *lattice {
	box := r.box()
	l := &lattice{ruling: r, xs: positions(r.down, box.across()), ys: positions(r.across, span{box.Top, box.Bottom})}
	width, height := len(l.xs)-1, len(l.ys)-1
	if width < 2 || height < 1 || width*height > maxPlaces {
		return nil
	}
	l.cells = make([]*ruledCell, width*height)
	for y := range height {
		for x := range width {
			if l.at(y, x) == nil {
				l.grow(y, x)
			}
		}
	}
	return l
}

// positions returns where rules lie, and the ends of a table whose sides are open.
func positions(rules []rule, whole span) []float64 {
	found := []float64{whole.from}
	for _, r := range append(slices.Clone(rules), rule{at: whole.to}) {
		if r.at-found[len(found)-1] >= minCell {
			found = append(found, r.at)
		}
	}
	return found
}

func (l *lattice) at(y, x int) *ruledCell { return l.cells[y*(len(l.xs)-1)+x] }

func isRuled(rules []rule, at, from, to float64) bool {
	return cover(between(rules, at-ruleSlack, at+minCell), span{from, to}) > 0.6
}

// grow makes the largest cell that starts at a place.
func (l *lattice) grow(top, left int) {
	c := &ruledCell{top: top, left: left, bottom: top, right: left}
	for x := left + 1; x < len(l.xs)-1 && l.at(top, x) == nil && !isRuled(l.down, l.xs[x], l.ys[top], l.ys[top+1]); x++ {
		c.right = x
	}
	for y := top + 1; y < len(l.ys)-1 && l.isOpen(c, y); y++ {
		c.bottom = y
	}
	l.set(c)
}

func (l *lattice) set(c *ruledCell) {
	for y := c.top; y <= c.bottom; y++ {
		for x := c.left; x <= c.right; x++ {
			l.cells[y*(len(l.xs)-1)+x] = c
		}
	}
}

// isOpen reports whether c reaches down into row y.
func (l *lattice) isOpen(c *ruledCell, y int) bool {
	for x := c.left; x <= c.right; x++ {
		if isRuled(l.across, l.ys[y], l.xs[x], l.xs[x+1]) || x > c.left && isRuled(l.down, l.xs[x], l.ys[y], l.ys[y+1]) {
			return false
		}
	}
	return true
}

// textBox returns the bounds of l without a title or notes that share its frame.
func (l *lattice) textBox() Box {
	isWide := func(y int) bool { return l.at(y, 0).right == len(l.xs)-2 }
	top, bottom := 0, len(l.ys)-1
	for top < bottom && isWide(top) {
		top++
	}
	for top < bottom && isWide(bottom-1) {
		bottom--
	}
	return Box{l.xs[0], l.ys[top], l.xs[len(l.xs)-1], l.ys[bottom]}
}

func place(positions []float64, at float64) int {
	return max(0, min(sort.SearchFloat64s(positions, at)-1, len(positions)-2))
}

func (l *lattice) put(words []Word, turn int) {
	for _, w := range words {
		x, y := w.Box().Turned(turn).centre()
		c := l.at(place(l.ys, y), place(l.xs, x))
		c.words = append(c.words, w)
	}
}

// divide parts a spanning cell whose text shows it to be several, with the rules between them left out.
func (l *lattice) divide(c *ruledCell, turn int) {
	if c.left == c.right && c.top == c.bottom || !all(c.words, func(w Word) bool { return w.Turn == turn }) {
		return
	}
	rows := rowsOf(c.words)
	var phrases []phrase
	for _, r := range rows {
		phrases = append(phrases, r.cut(areApart)...)
	}
	lefts, tops := []int{c.left}, []int{c.top}
	for x := c.left + 1; x <= c.right && len(phrases) > len(rows); x++ {
		if !slices.ContainsFunc(phrases, func(p phrase) bool { return p.from+1 < l.xs[x] && l.xs[x] < p.to-1 }) {
			lefts = append(lefts, x)
		}
	}
	entries := filter(rows, func(r row) bool { return !startsLower(r.words[0].Text) })
	entries = slices.CompactFunc(entries, func(a, b row) bool { return place(l.ys, a.y) == place(l.ys, b.y) })
	height := c.bottom - c.top + 1
	if len(entries) == height && (height > 2 || all(phrases, func(p phrase) bool { return isNumber(p.text) })) && c.top > 0 {
		for y := c.top + 1; y <= c.bottom; y++ {
			tops = append(tops, y)
		}
	}
	lefts, tops = append(lefts, c.right+1), append(tops, c.bottom+1)
	for y := 1; y < len(tops); y++ {
		for x := 1; x < len(lefts); x++ {
			l.set(&ruledCell{top: tops[y-1], left: lefts[x-1], bottom: tops[y] - 1, right: lefts[x] - 1})
		}
	}
	l.put(c.words, turn)
}

// table reads the words inside l, and returns nil if the rules do not account for their columns.
func (l *lattice) table(words []Word, turn int) *table {
	l.put(words, turn)
	for _, c := range l.own(0, len(l.ys)-1) {
		l.divide(c, turn)
	}
	t := &table{box: l.textBox()}
	for x := 1; x < len(l.xs); x++ {
		t.columns = append(t.columns, span{l.xs[x-1], l.xs[x]})
	}
	if l.hasUnruledColumns() {
		return nil
	}
	for y := 0; y < len(l.ys)-1; y++ {
		if end := l.bandEnd(y); l.isCrowded(y, end, turn) {
			t.rows = append(t.rows, l.unruledRows(y, end, t.columns)...)
			y = end - 1
			continue
		}
		cells := make([]cell, len(t.columns))
		for x := range cells {
			c := l.at(y, x)
			cells[x] = cell{lines: c.lines(), repeat: c.top != y || c.left != x}
		}
		t.rows = append(t.rows, cells)
	}
	t.compact()
	if len(t.columns) < 2 || len(t.rows) < 2 || t.fullRows() == 0 || t.fill() < minFill || t.isPlot() {
		return nil
	}
	t.headerRows = 1
	for t.headerRows < min(len(t.rows)-1, maxHeaderRows) && slices.ContainsFunc(t.rows[t.headerRows-1][1:], func(c cell) bool { return c.repeat }) {
		t.headerRows++
	}
	return t
}

// lines returns the text of c, which may be turned on its side.
func (c *ruledCell) lines() (lines [][]Word) {
	for turn := range 4 {
		for _, r := range rowsOf(filter(c.words, func(w Word) bool { return w.Turn == turn })) {
			lines = append(lines, r.words)
		}
	}
	return lines
}

// own returns the cells that start in rows from up to end.
func (l *lattice) own(from, end int) (cells []*ruledCell) {
	for y := from; y < end; y++ {
		for x := range len(l.xs) - 1 {
			if c := l.at(y, x); c.top == y && c.left == x && len(c.words) > 0 {
				cells = append(cells, c)
			}
		}
	}
	return cells
}

// bandEnd returns the first row after y that no cell reaches down into, and y itself if one reaches into y.
func (l *lattice) bandEnd(y int) int {
	end := y + 1
	for row := y; row < end; row++ {
		for x := range len(l.xs) - 1 {
			if l.at(y, x).top < y {
				return y
			}
			end = max(end, l.at(row, x).bottom+1)
		}
	}
	return end
}

// hasUnruledColumns reports cells that hold figures side by side.
func (l *lattice) hasUnruledColumns() bool {
	lines, several := map[float64]bool{}, map[float64]bool{}
	for _, c := range l.own(0, len(l.ys)-1) {
		for _, r := range rowsOf(c.words) {
			lines[r.y] = true
			phrases := r.cut(func(a, b Word) bool { return gap(a, b) > cellGap && areApart(a, b) })
			if len(phrases) > 1 && isNumber(phrases[len(phrases)-1].text) {
				several[r.y] = true
			}
		}
	}
	return len(several) >= 2 && 3*len(several) > len(lines)
}

// isCrowded reports that a band of the lattice holds several rows of the table, with no rules between them.
func (l *lattice) isCrowded(y, end, turn int) bool {
	cells := l.own(y, end)
	stacked, listed, most := 0, 0, 0
	for _, c := range cells {
		if !all(c.words, func(w Word) bool { return w.Turn == turn }) {
			return false
		}
		rows := rowsOf(c.words)
		most = max(most, len(rows))
		figures := count(rows, func(r row) bool { text := plainText(r.words); return isNumber(text) && text[0] != '(' })
		if figures >= 2 && 2*figures > len(rows) {
			stacked++
		}
		if count(rows, func(r row) bool { return !startsLower(r.words[0].Text) }) >= 3 {
			listed++
		}
	}
	if y > 0 && startTogether(cells) {
		return true
	}
	isBody := len(l.ys) <= 4 && (y > 0 || len(l.ys) == 2)
	return stacked >= 2 && 2*stacked >= len(cells) || stacked == 1 && len(cells) <= 3 && most >= 3 && listed >= 2 || isBody && listed >= 2 && listed == len(cells)
}

// startTogether reports a blank line through all of cells, after which each has text again.
func startTogether(cells []*ruledCell) bool {
	var starts []row
	for i, c := range cells {
		rows := rowsOf(c.words)
		var own []row
		for n := 1; n < len(rows); n++ {
			if rows[n].y-rows[n-1].y > 1.8*rows[n].size && (i == 0 || level(rows[n:n+1], starts) > 0) {
				own = append(own, rows[n])
			}
		}
		starts = own
	}
	return len(cells) >= 2 && len(starts) > 0
}

// unruledRows tells the rows of a band by their text.
func (l *lattice) unruledRows(y, end int, columns []span) [][]cell {
	var words []Word
	for _, c := range l.own(y, end) {
		words = append(words, c.words...)
	}
	cellOf := func(w Word) *ruledCell {
		x, y := w.upright().centre()
		return l.at(place(l.ys, y), place(l.xs, x))
	}
	var lines []tableLine
	for _, r := range rowsOf(words) {
		phrases := r.cut(func(a, b Word) bool { return cellOf(a) != cellOf(b) })
		for i := range phrases {
			p := &phrases[i]
			p.first = place(l.xs, p.from+1)
			p.last = max(p.first, place(l.xs, p.to-1))
		}
		lines = append(lines, tableLine{row: r, phrases: phrases})
	}
	return l.bodyRows(lines, columns)
}
