package layout

import (
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
)

// lowerShare is the part of a page that a table must reach into to go on overleaf.
const lowerShare = 0.35

// OpenTable is a table that the end of its page may have cut off.
type OpenTable struct {
	columns []span
	header  [][]cell
	figures []bool // by column, whether it holds numbers
}

// OpenTable returns the table at the foot of the page, or nil.
func (a *Arrangement) OpenTable() *OpenTable {
	body := a.body
	if n := len(body); n > 1 && a.isAside(body[n-1]) {
		body = body[:n-1]
	}
	if len(body) == 0 {
		return nil
	}
	t := body[len(body)-1].table
	if t == nil || t.box.Bottom < a.canvas.box.Bottom-lowerShare*a.canvas.box.Height() {
		return nil
	}
	open := &OpenTable{columns: t.columns, header: t.rows[:t.headerRows]}
	for col := range t.columns {
		cells := t.column(col)[t.headerRows:]
		open.figures = append(open.figures, 2*count(cells, cell.isNumber) > count(cells, cell.isOwn))
	}
	return open
}

// isAside reports a line or two that do not interrupt a table: a header or footer that changes from page to page, or a word that the table goes on.
func (a *Arrangement) isAside(p part) bool {
	const maxRows = 2
	return p.table == nil && len(p.rows) <= maxRows && all(p.rows, func(r row) bool {
		text := strings.ToLower(plainText(r.words))
		return str.ContainsAny(text, "continued", "cont.", "cont'd") || !a.canvas.inner().holds(r.y) && !a.canvas.tableLine(r).isCaption()
	})
}

// opening returns what is above the first table of the page and does not interrupt it, and the rest.
func (a *Arrangement) opening() (aside, rest []part) {
	if len(a.body) > 1 && a.isAside(a.body[0]) {
		return a.body[:1], a.body[1:]
	}
	return nil, a.body
}

// IsMidTable reports a page that one table fills from top to bottom, and that shows no header for it.
func (a *Arrangement) IsMidTable() bool {
	open := a.OpenTable()
	_, body := a.opening()
	if open == nil || body[0].table == nil || count(a.body, func(p part) bool { return p.table != nil }) > 1 {
		return false
	}
	open.header = nil
	return !open.isHeader(body[0].table.rows)
}

// Continue returns a, with the rows at its top under the header of the table that they go on with. open may be nil.
func (a *Arrangement) Continue(open *OpenTable) *Arrangement {
	if open == nil || len(a.body) == 0 {
		return a
	}
	aside, body := a.opening()
	first, rest := body[0], body[1:]
	var rows [][]cell
	var box Box
	if first.table != nil {
		rows, box = open.refit(first.table), first.table.box
		if lines := assign(first.table.lines, open.columns); len(lines) > 0 && rows == nil && all(lines, open.fits) {
			rows = a.canvas.bodyRows(lines, open.columns)
		}
	} else {
		lines := open.leadingLines(a.canvas, first.rows)
		rows = a.canvas.bodyRows(lines, open.columns)
		if len(lines) < len(first.rows) {
			rest = slices.Insert(slices.Clone(rest), 0, part{rows: first.rows[len(lines):]})
		}
	}
	if len(rows) == 0 || open.isHeader(rows) {
		return a
	}
	t := &table{box: box, columns: open.columns, rows: slices.Concat(open.header, rows), headerRows: len(open.header)}
	continued := *a
	continued.body = slices.Concat(aside, []part{{table: t}}, rest)
	return &continued
}

// refit returns the rows of t in the columns of o, some of which may be empty on this page, or nil if they do not fit.
func (o *OpenTable) refit(t *table) [][]cell {
	places := make([]int, len(t.columns))
	for i, c := range t.columns {
		inner := span{c.from + ruleSlack, c.to - ruleSlack}
		first, last := covered(o.columns, inner)
		if first != last || i > 0 && first <= places[i-1] {
			return nil
		}
		places[i] = first
	}
	rows := make([][]cell, len(t.rows))
	for i, r := range t.rows {
		rows[i] = make([]cell, len(o.columns))
		for col, c := range r {
			rows[i][places[col]] = c
		}
	}
	return rows
}

func (o *OpenTable) fits(l tableLine) bool {
	return all(l.phrases, func(p phrase) bool { return p.first == p.last && o.columns[p.first].overlap(p.span) > 0 })
}

// leadingLines returns the rows at the top of a page that fit o, and were too few to be seen as a table.
func (o *OpenTable) leadingLines(c *canvas, rows []row) []tableLine {
	var lines []tableLine
	for _, r := range rows {
		l := assign([]tableLine{c.tableLine(r)}, o.columns)[0]
		if !o.fits(l) || !l.isSplit() || l.phrases[0].first == l.phrases[len(l.phrases)-1].first {
			break
		}
		lines = append(lines, l)
	}
	return lines
}

// isHeader reports whether rows start with a header of their own: the same again, or that of another table.
func (o *OpenTable) isHeader(rows [][]cell) bool {
	first := rows[0]
	if len(o.header) > 0 && slices.EqualFunc(first, o.header[0], func(a, b cell) bool { return a.text() == b.text() }) {
		return true
	}
	words, figures := 0, 0
	for col, c := range first {
		switch {
		case o.figures[col] && c.isNumber():
			figures++
		case o.figures[col] && len(c.text()) > 3:
			words++
		}
	}
	isBold := func(r []cell) bool { return all(r, func(c cell) bool { return c.isEmpty() || c.isBold() }) }
	return count(first, cell.isOwn) > 1 && (words > figures || len(rows) > 1 && isBold(first) && !isBold(rows[1]))
}
