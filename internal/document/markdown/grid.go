package markdown

import (
	"iter"
	"slices"
	"strings"
)

const (
	// maxColumns bounds the columns that spans and padding may add to a row.
	maxColumns = 64
	// maxRepeat is the longest cell that is written again in each place that it spans.
	maxRepeat = 200
	// slotsPerCell bounds how far spans may multiply a table, which keeps the output linear.
	slotsPerCell = 8
)

// grid is a table's cells, stored flat because a table may have millions.
type grid struct {
	text      []byte
	cells     []cell
	starts    []int // the first cell of each row
	hasHeader bool
}

type cell struct {
	from, to   int32 // its Markdown, in the grid's text
	cols, rows int32
}

func (c cell) size() int32 { return c.to - c.from }

func (g *grid) startRow() { g.starts = append(g.starts, len(g.cells)) }

func (g *grid) row(i int) []cell {
	if i+1 < len(g.starts) {
		return g.cells[g.starts[i]:g.starts[i+1]]
	}
	return g.cells[g.starts[i]:]
}

func (g *grid) add(text string, cols, rows int32, header bool) {
	if len(g.starts) == 0 {
		g.startRow()
	}
	if g.starts[len(g.starts)-1] == 0 {
		header = header || text == "" || strings.HasPrefix(text, "**")
		g.hasHeader = header && (g.hasHeader || len(g.cells) == 0)
	}
	from := len(g.text)
	g.text = append(g.text, text...)
	g.cells = append(g.cells, cell{int32(from), int32(len(g.text)), cols, rows})
}

// endSpans keeps the cells of the rows from start on, which are a group, from reaching into the next group.
func (g *grid) endSpans(start int) {
	for i := start; i < len(g.starts); i++ {
		row := g.row(i)
		for j := range row {
			row[j].rows = min(row[j].rows, int32(len(g.starts)-i))
		}
	}
}

// expand yields each row, with spanning cells repeated so that columns line up. A repeat has no cols.
func (g *grid) expand() iter.Seq[[]cell] {
	return func(yield func([]cell) bool) {
		s := spanner{budget: slotsPerCell*len(g.cells) + maxColumns*maxColumns}
		for i := range g.starts {
			if cells := g.row(i); !yield(s.layOut(cells, len(cells) == 1 && g.starts[i] > 0)) {
				return
			}
		}
	}
}

// spanner lays out one row after another.
type spanner struct {
	row    []cell
	above  []cell // by column, the cell that reaches down into the next row
	budget int
}

func (s *spanner) layOut(cells []cell, alone bool) []cell {
	s.row = s.row[:0]
	for _, c := range cells {
		for col := len(s.row); col < len(s.above) && s.above[col].rows > 0 && s.budget > 0; col++ {
			s.carryDown(col)
		}
		start := len(s.row)
		s.row = append(s.row, c)
		repeat := cell{from: c.from, to: c.to, rows: c.rows - 1}
		// A cell alone in its row is a divider, and belongs to no column.
		if c.size() > maxRepeat || alone && start == 0 && c.rows == 1 {
			repeat.to = c.from
		}
		for ; len(s.row) < min(start+int(c.cols), maxColumns) && s.budget > 0; s.budget-- {
			s.row = append(s.row, repeat)
		}
		for col := start; col < min(len(s.row), maxColumns) && (c.rows > 1 || col < len(s.above)); col++ {
			for len(s.above) <= col {
				s.above = append(s.above, cell{})
			}
			s.above[col] = repeat
		}
	}
	for s.budget > 0 && len(s.row) < len(s.above) && slices.ContainsFunc(s.above[len(s.row):], func(c cell) bool { return c.rows > 0 }) {
		s.carryDown(len(s.row))
	}
	return s.row
}

func (s *spanner) carryDown(col int) {
	if s.above[col].rows == 0 {
		s.row = append(s.row, cell{})
	} else {
		s.row = append(s.row, s.above[col])
		s.above[col].rows--
	}
	s.budget--
}

// columns returns those in which a cell starts. The others exist only because a span overshot.
func (g *grid) columns() []int {
	var used []bool
	for row := range g.expand() {
		for col, c := range row {
			if col == len(used) {
				used = append(used, false)
			}
			used[col] = used[col] || c.cols > 0
		}
	}
	var columns []int
	for col := range used {
		if used[col] {
			columns = append(columns, col)
		}
	}
	return columns
}

func (g *grid) markdown() string {
	if len(g.text) == 0 {
		return ""
	}
	columns := g.columns()
	var b strings.Builder
	b.Grow(len(g.text) + 3*len(g.cells) + 2*len(g.starts) + 9*len(columns))
	writeRow := func(row []cell, columns []int) {
		for _, col := range columns {
			b.WriteString("| ")
			if col < len(row) && row[col].size() > 0 {
				b.Write(g.text[row[col].from:row[col].to])
				b.WriteByte(' ')
			}
		}
		b.WriteByte('|')
	}
	writeHeader := func(row []cell) {
		writeRow(row, columns)
		b.WriteString("\n" + strings.Repeat("| --- ", len(columns)) + "|")
	}
	if !g.hasHeader {
		writeHeader(nil)
	}
	for row := range g.expand() {
		switch {
		case b.Len() == 0 && len(row) > 0:
			writeHeader(row)
		case slices.ContainsFunc(row, func(c cell) bool { return c.cols > 0 && c.size() > 0 }):
			b.WriteByte('\n')
			writeRow(row, columns[:min(len(columns), max(len(row), maxColumns))])
		}
	}
	return b.String()
}
