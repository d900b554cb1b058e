package layout

import (
	"slices"
	"strings"
)

// maxRepeat is the longest text that is written into each place of a spanning cell.
const maxRepeat = 80

type table struct {
	box     Box
	columns []span
	rows    [][]cell // each with a cell for every column
	// headerRows is how many of the rows name the columns, and zero for none.
	headerRows int
	// lines is the text of a table without a grid, for when the page before knows its columns better.
	lines []tableLine
}

// cell is lines of words. The places that a spanning cell covers each hold its lines.
type cell struct {
	lines  [][]Word
	repeat bool // it started further left or further up
}

func (c cell) isEmpty() bool { return len(c.lines) == 0 }

func (c cell) text() string {
	parts := make([]string, len(c.lines))
	for i, l := range c.lines {
		parts[i] = plainText(l)
	}
	return strings.Join(parts, " ")
}

func (c cell) isOwn() bool { return !c.isEmpty() && !c.repeat }

func (c cell) isNumber() bool { return c.isOwn() && isNumber(c.text()) }

func (c cell) isBold() bool {
	return !c.isEmpty() && all(c.lines[0], func(w Word) bool { return w.Bold })
}

// add appends a line of text to the cell that covers columns first to last of a row.
func add(cells []cell, first, last int, words []Word) {
	c := &cells[first]
	if n := len(c.lines) - 1; n >= 0 && !c.repeat && c.lines[n][0].Y == words[0].Y {
		c.lines[n] = slices.Concat(c.lines[n], words)
	} else if c.repeat {
		*c = cell{lines: [][]Word{words}}
	} else {
		c.lines = append(c.lines, words)
	}
	for i := first + 1; i <= last && !cells[i].isOwn(); i++ {
		cells[i] = cell{lines: c.lines, repeat: true}
	}
}

// compact drops the rows and columns in which no cell starts.
func (t *table) compact() {
	for i := len(t.rows) - 1; i >= 0; i-- {
		if !slices.ContainsFunc(t.rows[i], cell.isOwn) {
			t.rows = slices.Delete(t.rows, i, i+1)
			if i < t.headerRows {
				t.headerRows--
			}
		}
	}
	for col := len(t.columns) - 1; col >= 0; col-- {
		if slices.ContainsFunc(t.column(col), cell.isOwn) {
			continue
		}
		t.columns = slices.Delete(t.columns, col, col+1)
		for i := range t.rows {
			t.rows[i] = slices.Delete(t.rows[i], col, col+1)
		}
	}
}

func (t *table) column(col int) []cell {
	cells := make([]cell, len(t.rows))
	for i, r := range t.rows {
		cells[i] = r[col]
	}
	return cells
}

// fullRows counts the rows that have at least two cells.
func (t *table) fullRows() int {
	return count(t.rows, func(r []cell) bool { return count(r, cell.isOwn) >= 2 })
}

// fill returns the share of places that hold text.
func (t *table) fill() float64 {
	empty := 0
	for _, r := range t.rows {
		empty += count(r, cell.isEmpty)
	}
	return 1 - float64(empty)/float64(len(t.rows)*len(t.columns))
}

// isPlot reports figures that are scattered, and have no words to name them: the labels of a chart.
func (t *table) isPlot() bool {
	isNamed := func(c cell) bool { return c.isOwn() && isLabel(c.text()) }
	return t.fill() < 0.85 && !slices.ContainsFunc(t.rows[0], isNamed) && !slices.ContainsFunc(t.column(0), isNamed)
}

func (w *writer) table(t *table) {
	rows := t.rows
	if t.headerRows == 0 {
		rows = slices.Insert(slices.Clone(rows), 0, make([]cell, len(t.columns)))
	}
	for i, cells := range rows {
		isDivider := i > 0 && count(cells, cell.isOwn) == 1 && cells[0].isOwn()
		for col, c := range cells {
			w.WriteString("| ")
			repeats := c.repeat && !isDivider && len(c.text()) <= maxRepeat
			if i < t.headerRows {
				repeats = repeats && (i == 0 || rows[i-1][col].text() != c.text())
			} else {
				repeats = repeats && isLabel(c.text()) // a figure that is written twice would be counted twice
			}
			if c.isOwn() || repeats {
				w.cell(c)
				w.WriteByte(' ')
			}
		}
		w.WriteByte('|')
		if i == 0 {
			w.WriteString("\n" + strings.Repeat("| --- ", len(cells)) + "|")
		}
		if i+1 < len(rows) {
			w.WriteByte('\n')
		}
	}
}

func isLabel(text string) bool { return text != "" && (!isNumber(text) || isYear(text)) }

func isYear(text string) bool {
	return len(text) >= 4 && (text[:2] == "19" || text[:2] == "20") && strings.Trim(text[2:4], digits) == "" &&
		(len(text) == 4 || !strings.ContainsAny(text[4:5], digits+".,"))
}

const digits = "0123456789"

func (w *writer) cell(c cell) {
	w.inCell = true
	lines := make([]line, len(c.lines))
	for i, words := range c.lines {
		lines[i] = newLine(words)
	}
	w.lines(lines, func(_, next line) string {
		if bulletLen(next.text) > 0 {
			return "<br>"
		}
		return ""
	})
	w.inCell = false
}
