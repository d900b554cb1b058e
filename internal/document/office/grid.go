package office

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/mcpack-dev/mcpack/internal/document/bundle"
)

// maxRepeated is the longest text that is written again in each cell that it was merged over.
const maxRepeated = 200

// grid holds only the cells of a sheet that have a value, whatever range the sheet claims to use.
type grid struct {
	*file
	rows    []gridRow
	lastRow int
	size    int
}

type gridRow struct {
	number int
	hidden bool
	cells  []gridCell
}

type gridCell struct {
	markup   string
	column   int32
	isNumber bool
}

// add reads a row. It and its cells may leave out their places, and then follow the ones before.
func (g *grid) add(n *bundle.Node, value func(*bundle.Node) (string, bool)) {
	g.lastRow = n.Int("r", g.lastRow+1)
	row, column := gridRow{number: g.lastRow, hidden: n.Is("hidden")}, 0
	for c := range n.Each("c") {
		column++
		if named, err := excelize.ColumnNameToNumber(strings.TrimRight(c.Attr("r"), "0123456789")); err == nil {
			column = named
		}
		if markup, isNumber := value(c); markup != "" && column <= excelize.MaxColumns && g.fits(len(markup)) {
			row.cells = append(row.cells, gridCell{markup, int32(column), isNumber})
		}
	}
	if len(row.cells) > 0 {
		g.rows = append(g.rows, row)
	}
}

// fits fails before any of the sheet is written, if all of it never could be.
func (g *grid) fits(size int) bool {
	g.size += size
	if g.written+g.size > maxWritten {
		g.Fail(bundle.ErrTooLarge)
	}
	return g.Err() == nil
}

func (g *grid) sort() {
	slices.SortStableFunc(g.rows, func(a, b gridRow) int { return cmp.Compare(a.number, b.number) })
	for _, row := range g.rows {
		slices.SortStableFunc(row.cells, func(a, b gridCell) int { return cmp.Compare(a.column, b.column) })
	}
}

// area is a range such as B2:D9, by the rows of it that have values.
type area struct {
	rows        []gridRow
	top         int
	left, right int32
}

func (g *grid) area(ref string) area {
	first, last, _ := strings.Cut(ref, ":")
	left, top, err := excelize.CellNameToCoordinates(first)
	right, bottom, lastErr := excelize.CellNameToCoordinates(cmp.Or(last, first))
	if err != nil || lastErr != nil || bottom < top || right < left {
		return area{}
	}
	index := func(number int) int {
		i, _ := slices.BinarySearchFunc(g.rows, number, func(r gridRow, number int) int { return cmp.Compare(r.number, number) })
		return i
	}
	rows := g.rows[index(top):index(bottom+1)]
	if !g.spend(len(rows)) { // ranges that overlap would take quadratic time
		return area{}
	}
	return area{rows, top, int32(left), int32(right)}
}

// span returns where the cells from column left to right start and end.
func (r gridRow) span(left, right int32) (from, to int) {
	byColumn := func(c gridCell, column int32) int { return cmp.Compare(c.column, column) }
	from, _ = slices.BinarySearchFunc(r.cells, left, byColumn)
	to, _ = slices.BinarySearchFunc(r.cells, right+1, byColumn)
	return from, to
}

func (g *grid) within(ref string) iter.Seq[*gridCell] {
	return func(yield func(*gridCell) bool) {
		a := g.area(ref)
		for _, row := range a.rows {
			for i, to := row.span(a.left, a.right); i < to; i++ {
				if !yield(&row.cells[i]) {
					return
				}
			}
		}
	}
}

func (g *grid) link(ref, address string) {
	if address == "" {
		return
	}
	for c := range g.within(ref) {
		c.markup = g.inLook(c.markup, look{link: address})
	}
}

// merge repeats a merged label over its rows and columns, so that each can be
// read alone. A number stands once, or it would be counted twice.
func (g *grid) merge(ref string, columns []int32) {
	a := g.area(ref)
	if len(a.rows) == 0 || a.rows[0].number != a.top {
		return
	}
	from, to := a.rows[0].span(a.left, a.left)
	if from == to {
		return
	}
	label := a.rows[0].cells[from]
	if label.isNumber || len(label.markup) > maxRepeated {
		return
	}
	left, _ := slices.BinarySearch(columns, a.left)
	right, _ := slices.BinarySearch(columns, a.right+1)
	copies := make([]gridCell, right-left)
	for i := range copies {
		copies[i] = gridCell{markup: label.markup, column: columns[left+i]}
	}
	for i := range a.rows {
		row := &a.rows[i]
		from, to := row.span(a.left, a.right)
		if isDivider := to-from == len(row.cells); !isDivider && g.spend(len(copies)*cellCost) {
			row.cells = slices.Replace(row.cells, from, to, copies...)
		}
	}
}

// columnsOf lists those that have a value in rows.
func columnsOf(rows []gridRow) (columns []int32) {
	used := map[int32]bool{}
	for _, row := range rows {
		for _, c := range row.cells {
			if !used[c.column] {
				used[c.column], columns = true, append(columns, c.column)
			}
		}
	}
	slices.Sort(columns)
	return columns
}

// write makes one table of the rows and columns that have values. Lone cells above it are its titles.
func (g *grid) write(out *flow, sheet *bundle.Node) {
	columns := columnsOf(g.rows)
	for merged := range sheet.Child("mergeCells").Each("mergeCell") {
		g.merge(merged.Attr("ref"), columns)
	}
	g.markHidden(sheet.Child("cols"), columns)
	rows := g.rows
	for len(rows) > 0 && isTitle(rows) {
		out.block("p", rows[0].cells[0].markup)
		rows = rows[1:]
	}
	if len(rows) == 0 {
		return
	}
	columns = columnsOf(rows)
	out.raw("<table>")
	var cells []cell
	for i := 0; i < len(rows) && g.Err() == nil; i++ {
		cells = cells[:0]
		for _, c := range rows[i].cells {
			for len(cells) < len(columns) && columns[len(cells)] < c.column {
				cells = append(cells, cell{})
			}
			cells = append(cells, cell{markup: c.markup})
		}
		out.row(cells, i == 0)
	}
	out.raw("</table>")
}

// isTitle reports whether the first row is a lone cell, and does not head the second of two columns.
func isTitle(rows []gridRow) bool {
	first, next := rows[0], at(rows, 1)
	return len(first.cells) == 1 && (next.number > first.number+1 || len(next.cells) != 2 || next.cells[1].column != first.cells[0].column)
}

// markHidden says so in the first cell of each hidden row and column. Totals count them, so they stay.
func (g *grid) markHidden(settings *bundle.Node, columns []int32) {
	hidden := map[int32]bool{}
	for setting := range settings.Each("col") {
		i, _ := slices.BinarySearch(columns, int32(setting.Int("min", 0)))
		for last := setting.Int("max", 0); setting.Is("hidden") && i < len(columns) && int(columns[i]) <= last && g.spend(1); i++ {
			hidden[columns[i]] = true
		}
	}
	for _, row := range g.rows {
		for i := 0; i < len(row.cells) && len(hidden) > 0; i++ {
			if c := &row.cells[i]; hidden[c.column] {
				c.markup += " (hidden column)"
				delete(hidden, c.column)
			}
		}
		if row.hidden {
			row.cells[0].markup += " (hidden row)"
		}
	}
}
