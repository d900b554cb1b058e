package markdown

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/dom"
)

const (
	// maxCell is the most text that a cell of data holds, in a table without headers.
	maxCell = 1000
	// maxColumns bounds the columns that spans and padding may add to a row.
	maxColumns = 64
	// maxRepeat is the longest cell that is written again in each place that it spans.
	maxRepeat = 200
	// slotsPerCell bounds how far spans may multiply a table, which keeps the output linear.
	slotsPerCell = 8
)

func isCell(tag atom.Atom) bool { return tag == atom.Td || tag == atom.Th }

// isDataTable reports whether table n has columns of values that each fit on a line.
func (d *Document) isDataTable(n dom.ID, role string) bool {
	if role == "presentation" || role == "none" {
		return false
	}
	var rows, cells, widest, columnHeaders int
	var headers, prose bool
	for c := n + 1; c < d.End(n); c++ {
		switch tag := d.Tag(c); tag {
		case atom.Table:
			return false
		case atom.Pre:
			// A line of code may stand in a column, but several must keep their line breaks.
			if columnHeaders < 2 || strings.Contains(d.CodeText(c), "\n") {
				return false
			}
			c = d.End(c) - 1
		case atom.Tr:
			rows, cells = rows+1, 0
		case atom.Td, atom.Th:
			cells++
			widest = max(widest, cells)
			headers = headers || tag == atom.Th
			if tag == atom.Th && rows <= 1 {
				columnHeaders++
			}
			prose = prose || d.TextSize(c) > maxCell
		case atom.H1, atom.H2, atom.Blockquote, atom.Form, atom.Nav:
			prose = true
		}
	}
	return widest > 1 && (headers || rows > 1 && !prose)
}

type cell struct {
	text       string
	cols, rows int32
}

type grid struct {
	rows      [][]cell
	cells     int
	hasHeader bool
}

func (w *writer) table(n dom.ID) {
	w.endParagraph()
	if w.flat != notFlat {
		w.children(n)
		return
	}
	var g grid
	w.gather(&g, n)
	w.endParagraph()
	if text := g.markdown(); text != "" {
		w.writeBlock(text)
	}
}

// gather reads the cells under n. A caption, and whatever else is in no cell, is written at once.
func (w *writer) gather(g *grid, n dom.ID) {
	for c := range w.Children(n) {
		switch tag := w.Tag(c); {
		case w.Role(c) == Omitted:
		case isCell(tag):
			w.endParagraph()
			g.add(cell{w.oneLine(inCell, c), w.spanOf(c, "colspan"), w.spanOf(c, "rowspan")}, tag == atom.Th || w.Tag(w.Parent(n)) == atom.Thead)
		case tag == atom.Tr:
			g.rows = append(g.rows, nil)
			w.gather(g, c)
		case tag == atom.Thead || tag == atom.Tbody || tag == atom.Tfoot:
			start := len(g.rows)
			w.gather(g, c)
			endSpans(g.rows[start:])
		case w.Role(c) == Plain && (w.Find(c, atom.Td) != dom.Root || w.Find(c, atom.Th) != dom.Root):
			w.gather(g, c)
		default:
			w.node(c)
		}
	}
}

// endSpans keeps the cells of a group of rows from reaching into the next.
func endSpans(rows [][]cell) {
	for i, row := range rows {
		for j := range row {
			row[j].rows = min(row[j].rows, int32(len(rows)-i))
		}
	}
}

func (w *writer) spanOf(n dom.ID, name string) int32 {
	const most = 1 << 16
	value := strings.TrimSpace(w.Attr(n, name))
	if value == "" {
		return 1
	}
	span, _ := strconv.ParseInt(value, 10, 32) // out of range gives the nearest number
	if name == "rowspan" && value == "0" {
		return most
	}
	return int32(min(max(span, 1), most))
}

func (g *grid) add(c cell, header bool) {
	if len(g.rows) == 0 {
		g.rows = append(g.rows, nil)
	}
	last := len(g.rows) - 1
	if last == 0 {
		header = header || c.text == "" || strings.HasPrefix(c.text, "**")
		g.hasHeader = header && (g.hasHeader || g.cells == 0)
	}
	g.rows[last] = append(g.rows[last], c)
	g.cells++
}

// expand returns the text of each row, with spanning cells repeated so that columns line up.
func (g *grid) expand() (rows [][]string, width int) {
	budget := slotsPerCell*g.cells + maxColumns*maxColumns
	var above [maxColumns]cell // the cells that reach down into this row
	var spanned int            // and the columns that have ever had one
	var used [maxColumns]bool  // the columns in which a cell starts
	for _, cells := range g.rows {
		row := make([]string, 0, len(cells))
		own := false
		for len(cells) > 0 || budget > 0 && reaches(above[min(len(row), spanned):spanned]) {
			if col := len(row); col < maxColumns && budget > 0 && (above[col].rows > 0 || len(cells) == 0) {
				row = append(row, above[col].text)
				if above[col].rows--; above[col].rows <= 0 {
					above[col] = cell{}
				}
				budget--
				continue
			}
			c, start := cells[0], len(row)
			cells, row = cells[1:], append(row, c.text)
			own = own || c.text != ""
			if start < maxColumns {
				used[start] = true
			}
			if len(c.text) > maxRepeat {
				c.text = ""
			}
			across := c.text
			if start == 0 && len(cells) == 0 && len(rows) > 0 && c.rows == 1 {
				across = "" // alone in its row, it is a divider and belongs to no column
			}
			for ; len(row) < min(start+int(c.cols), maxColumns) && budget > 0; budget-- {
				row = append(row, across)
			}
			for col := start; col < min(len(row), maxColumns); col++ {
				if above[col] = (cell{}); c.rows > 1 {
					above[col], spanned = cell{text: c.text, rows: c.rows - 1}, max(spanned, col+1)
				}
			}
		}
		if own {
			rows = append(rows, row)
		} else if len(rows) == 0 {
			g.hasHeader = false
		}
	}
	for i, row := range rows {
		rows[i] = row[:0]
		for col, text := range row {
			if col >= maxColumns || used[col] {
				rows[i] = append(rows[i], text)
			}
		}
		width = max(width, len(rows[i]))
	}
	return rows, width
}

func reaches(above []cell) bool {
	return slices.ContainsFunc(above, func(c cell) bool { return c.rows > 0 })
}

func (g *grid) markdown() string {
	rows, width := g.expand()
	if len(rows) == 0 {
		return ""
	}
	var b strings.Builder
	writeRow := func(row []string, columns int) {
		if b.Len() > 0 {
			b.WriteByte('\n')
		}
		for col := range columns {
			b.WriteString("| ")
			if col < len(row) && row[col] != "" {
				b.WriteString(row[col])
				b.WriteByte(' ')
			}
		}
		b.WriteByte('|')
	}
	var header []string
	if g.hasHeader {
		header, rows = rows[0], rows[1:]
	}
	writeRow(header, width)
	writeRow(slices.Repeat([]string{"---"}, width), width)
	for _, row := range rows {
		writeRow(row, min(width, max(len(row), maxColumns)))
	}
	return b.String()
}
