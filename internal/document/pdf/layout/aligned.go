package layout

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

const (
	// maxRowGap is the most white between two rows of a table, in font sizes.
	maxRowGap = 2.6
	// maxLabelLines is the most lines in a row that a table has with text in its first column alone.
	maxLabelLines = 4
)

// tableLine is a row of text, cut where cells may part.
type tableLine struct {
	row
	phrases []phrase
	led     bool // dots led to its last word
}

func (l tableLine) isSplit() bool { return len(l.phrases) > 1 }

func (c *canvas) tableLine(r row) tableLine {
	n := len(r.words)
	led := n > 1 && hasLeader(plainText(r.words[max(0, n-7):])) && (strings.HasSuffix(r.words[n-2].Text, ".") || hasLeader(r.words[n-1].Text))
	r.words = withoutLeaders(r.words)
	return tableLine{r, r.cut(func(a, b Word) bool { return areApart(a, b) || c.parts(a, b) }), led}
}

// withoutLeaders drops the dots that lead the eye from one cell to the next, and lines that are typed.
func withoutLeaders(words []Word) []Word {
	isDots := func(i int) bool { return i >= 0 && i < len(words) && strings.Trim(words[i].Text, ".…") == "" }
	var kept []Word
	for i, w := range words {
		if isDots(i) && (len(w.Text) > 3 || isDots(i-1) && isDots(i-2) || isDots(i-1) && isDots(i+1) || isDots(i+1) && isDots(i+2)) {
			continue
		}
		if text := strings.TrimRight(w.Text, ".…"); len(w.Text)-len(text) > 3 {
			w.Text, w.Right = text, min(w.Right, w.Left+w.Size/2*float64(len(text)))
		}
		kept = append(kept, w)
	}
	if len(kept) == 0 {
		return words
	}
	return kept
}

// alignedTables finds the tables in a column of text that only the alignment of their cells reveals.
func (c *canvas) alignedTables(rows []row) []part {
	lines := make([]tableLine, len(rows))
	for i, r := range rows {
		lines[i] = c.tableLine(r)
	}
	var parts []part
	done := 0
	for i := 0; i < len(lines); i++ {
		if !lines[i].isSplit() || lines[i].isCaption() {
			continue
		}
		end := c.runEnd(lines, i)
		start := i
		for start < end-1 && isProse(lines[start:end]) {
			start++
		}
		start = done + c.runStart(lines[done:end], start-done)
		if t := c.alignedTable(lines[start:end]); t != nil {
			parts = append(parts, part{rows: rows[done:start]}, part{table: t})
			done = end
		}
		i = end - 1
	}
	return append(parts, part{rows: rows[done:]})
}

// isProse reports that the first of lines is no row of the table that follows, but text with a wide space in it.
func isProse(lines []tableLine) bool {
	first := lines[0]
	if !first.isSplit() {
		return true
	}
	widest := 0.0
	for i := 1; i < len(first.phrases); i++ {
		widest = max(widest, first.phrases[i].from-first.phrases[i-1].to)
	}
	return widest < 1.5*first.size && len(first.words) > 6 && !slices.ContainsFunc(lines[1:min(len(lines), 4)], func(l tableLine) bool { return sharesGap(first, l) })
}

// sharesGap reports whether the cells of two lines part at the same place, more often than not.
func sharesGap(a, b tableLine) bool {
	if len(a.phrases) > len(b.phrases) {
		a, b = b, a
	}
	shared := 0
	for i := 1; i < len(a.phrases); i++ {
		free := span{a.phrases[i-1].to, a.phrases[i].from}
		for j := 1; j < len(b.phrases); j++ {
			if free.overlap(span{b.phrases[j-1].to, b.phrases[j].from}) > a.size/3 {
				shared++
				break
			}
		}
	}
	return shared > 0 && 2*shared >= len(a.phrases)-1
}

// linesUpWith reports whether the cells of l part where those of another line do, or each start where one does.
func (l tableLine) linesUpWith(others []tableLine) bool {
	var starts []float64
	for _, o := range others {
		if sharesGap(l, o) {
			return true
		}
		for _, p := range o.phrases {
			starts = append(starts, p.from)
		}
	}
	return all(l.phrases, func(p phrase) bool {
		return slices.ContainsFunc(starts, func(x float64) bool { return math.Abs(x-p.from) < 1 })
	})
}

// isCaption reports a title such as "Table 4", or the notes under a table.
func (l tableLine) isCaption() bool {
	word := strings.ToLower(l.words[0].Text)
	if slices.Contains([]string{"table", "figure", "fig.", "exhibit", "chart", "tabelle", "tableau", "tabla"}, word) {
		return len(l.phrases[0].words) > 1 && len(l.phrases) <= 2 && strings.ContainsAny(l.words[1].Text, digits+"IVX")
	}
	return len(l.phrases) <= 2 && slices.Contains([]string{"source:", "sources:", "note:", "notes:"}, word)
}

// runEnd returns where the lines that may be one table with lines[start] end.
func (c *canvas) runEnd(lines []tableLine, start int) int {
	last, labels := start, 0 // the last line of several cells, and the lines since with only a label
	width, second := lines[start].span, lines[start].phrases[1].from
	end := start + 1
	for i := start + 1; i < len(lines); i++ {
		l, above := lines[i], lines[i-1]
		white := (l.top() - above.bottom()) / l.size
		if white > maxRowGap || l.isCaption() {
			break
		}
		if l.isDashes() {
			continue
		}
		if l.isSplit() {
			if last > start && !l.linesUpWith(lines[max(start, last-3):last+1]) || startsAnew(lines[start:i+1]) {
				break
			}
			last, labels, end = i, 0, i+1
			width, second = width.union(l.span), l.phrases[1].from
			continue
		}
		lastCell := lines[last].phrases[len(lines[last].phrases)-1]
		if l.from < second-l.size {
			labels++
			if labels > maxLabelLines || l.to > lastCell.from && l.length() > 0.6*width.length() || l.size > 1.25*lines[last].size {
				break
			}
		}
		if end == i && c.wraps(lines[last], above, l, white) {
			end = i + 1
		}
	}
	return end
}

// startsAnew reports that the last of lines is the header of another table: after a gap, words stand over columns of figures.
func startsAnew(lines []tableLine) bool {
	n := len(lines) - 1
	if n < 3 {
		return false
	}
	l := lines[n]
	i := n - 1
	for !lines[i].isSplit() {
		i--
	}
	return lines[i].hasFigures() && !l.hasFigures() && l.top()-lines[i].bottom() > 1.5*l.size && len(l.phrases) >= len(lines[i].phrases)-1 &&
		all(l.phrases, func(p phrase) bool { return isYear(p.text) || strings.ContainsFunc(p.text, unicode.IsLetter) })
}

// wraps reports whether l, which has one cell, finishes a cell of the last row.
func (c *canvas) wraps(last, above, l tableLine, white float64) bool {
	if white > 0.6 || l.size != last.size || cover(c.parting(above.row, l.row), l.span) > 0.9 {
		return false
	}
	return l.from > last.phrases[0].to || l.to < last.phrases[1].from && (startsLower(l.words[0].Text) || white < 0)
}

// runStart takes in the lines over lines[start] that name a group of its columns.
func (c *canvas) runStart(lines []tableLine, start int) int {
	width, stub := lines[start].span, lines[start].from
	for _, l := range lines[start:] {
		width = width.union(l.span)
		if l.isSplit() && l.from <= width.from+l.size {
			stub = l.phrases[0].to
		}
	}
	for i := start - 1; i >= max(0, start-maxHeaderRows); i-- {
		l, below := lines[i], lines[i+1]
		under := c.parting(l.row, below.row)
		if l.isCaption() || below.top()-l.bottom() > 1.5*l.size || l.size > 1.2*below.size || cover(under, width) > 0.95 && l.from < stub {
			break
		}
		isWithin := l.from > stub && l.to < width.to+2*l.size
		ruledOver := cover(between(c.across, l.y-2*l.size, l.y-l.size/2), width) > 0.9
		switch {
		case ruledOver && (isWithin || l.length() < width.length()/2):
			return i
		case isWithin && cover(under, width) < 0.95 && (len(under) > 0 || l.length() < width.length()/3 && below.y-l.y < 1.5*l.size):
			start = i
		}
	}
	return start
}

// alignedTable reads lines as a table, and returns nil if they are something else.
func (c *canvas) alignedTable(lines []tableLine) *table {
	c, lines = c.withTypedRules(lines)
	split := count(lines, tableLine.isSplit)
	if split < 2 || 3*count(lines, tableLine.isJustified) >= 2*split || areContents(lines) {
		return nil
	}
	t := &table{box: Box{lines[0].from, lines[0].top(), lines[0].to, lines[len(lines)-1].bottom()}}
	for _, l := range lines {
		t.box.Left, t.box.Right = min(t.box.Left, l.from), max(t.box.Right, l.to)
	}
	t.columns, t.lines = c.columnsOf(lines), lines
	if len(t.columns) < 2 || c.isChart(t.box) {
		return nil
	}
	lines = assign(lines, t.columns)
	n := c.headerLines(lines, t.box.across())
	t.rows = c.headerRows(lines[:n], t.columns)
	t.headerRows = len(t.rows)
	t.rows = append(t.rows, c.bodyRows(lines[n:], t.columns)...)
	t.compact()
	ruled := count(between(c.across, t.box.Top-lines[0].size, t.box.Bottom+lines[0].size), func(r rule) bool { return r.overlap(t.box.across()) > 0.8*t.box.Width() })
	if len(t.columns) < 2 || !t.isPlausible(lines, ruled >= 2) || c.isListing(lines, t) {
		return nil
	}
	return t
}

// withTypedRules turns lines of dashes into rules.
func (c *canvas) withTypedRules(lines []tableLine) (*canvas, []tableLine) {
	dashes, text := partition(lines, tableLine.isDashes)
	if len(dashes) == 0 {
		return c, lines
	}
	ruled := *c
	ruled.across = slices.Clone(c.across)
	for _, l := range dashes {
		for _, w := range l.words {
			ruled.across = append(ruled.across, rule{l.y - l.size/3, span{w.Left, w.Right}})
		}
	}
	ruled.across = joinRules(ruled.across)
	return &ruled, text
}

func (l tableLine) isDashes() bool {
	return all(l.words, func(w Word) bool { return len(w.Text) > 3 && strings.Trim(w.Text, "-=_─—") == "" })
}
