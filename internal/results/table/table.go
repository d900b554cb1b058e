// Package table finds the tables that make up a text: CSV and its like, and
// those that psql, mysql, kubectl or Markdown draw.
package table

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// minRows is how many rows it takes for a text to be tables.
	minRows = 5
	// Other text, such as captions and counts of rows, may be maxMargin bytes, or one part in marginShare.
	maxMargin, marginShare = 1024, 10
	// Unsplit names the one cell of a row that does not line up with the header.
	// Any guess at its cells could put a value under the wrong name.
	Unsplit = "_line"
)

// A Table is one header and its rows.
type Table struct {
	// Start is where the header and any border above it start, and End is where the table ends.
	Start, End int
	// Columns are distinct: a repeated or empty name gains its position, as in name_3.
	Columns []string
	// Starts holds the offset of each row, and then the end of the last.
	Starts []int

	text string
	// split returns nil for a row that it cannot divide.
	split func(row string) []string
}

func newTable(text string, start int, names []string, split func(row string) []string) *Table {
	t := &Table{Start: start, text: text, split: split}
	taken := make(map[string]bool, len(names))
	for i, name := range names {
		for name == "" || taken[name] {
			name = fmt.Sprintf("%s_%d", name, i+1)
		}
		t.Columns, taken[name] = append(t.Columns, name), true
	}
	return t
}

// Len counts the rows.
func (t *Table) Len() int { return len(t.Starts) - 1 }

// Header returns the lines above the rows, as they are written.
func (t *Table) Header() string { return strings.Trim(t.text[t.Start:t.Starts[0]], "\r\n") }

// Row returns a row as it is written.
func (t *Table) Row(i int) string { return strings.Trim(t.text[t.Starts[i]:t.Starts[i+1]], "\r\n") }

// Cells returns a row's cells, or nil if it does not line up with the header.
func (t *Table) Cells(i int) []string { return t.split(t.Row(i)) }

// Name returns the name of a row's ith cell, which may be past the header's last.
func (t *Table) Name(i int) string {
	if i < len(t.Columns) {
		return t.Columns[i]
	}
	return fmt.Sprintf("_%d", i+1)
}

// Find returns the tables in text, or nil if they are not nearly all of it.
func Find(text string) []*Table {
	if tables := findDrawn(text); tables != nil {
		return tables
	}
	if comma := Separator(text); comma != 0 {
		tables, _ := readDelimited(text, comma)
		return tables
	}
	return nil
}

func findDrawn(text string) []*Table {
	// A footer may have bars. More lines with them are rows that were not understood.
	const maxStrayRows = 2
	// reach bounds a header, and the text before the first, so that other texts cost little.
	const reach = 32 << 10
	var tables []*Table
	rows, other, stray := 0, 0, 0
	for at := 0; at < len(text); {
		line, next := lineAt(text, at)
		if tables == nil && next > reach {
			return nil
		}
		t := readRuled(text, at)
		if t == nil {
			t = readAligned(text, at)
		}
		if t != nil {
			tables, rows, at, stray = append(tables, t), rows+t.Len(), t.End, 0
			continue
		}
		if tables != nil && hasBar(line) {
			stray++
		}
		other, at = other+next-at, next
		if other > max(maxMargin, len(text)/marginShare) || stray > maxStrayRows {
			return nil
		}
	}
	if rows < minRows || other > len(text)/2 {
		return nil
	}
	return tables
}

// lineAt returns the line that starts at an offset, without its ending, and the offset of the next.
func lineAt(text string, at int) (line string, next int) {
	line, rest, _ := strings.Cut(text[at:], "\n")
	if at == 0 {
		line = strings.TrimPrefix(line, "\ufeff")
	}
	return strings.TrimSuffix(line, "\r"), len(text) - len(rest)
}

// cutAt divides a line at the given places, counted in characters.
func cutAt(line string, places []int) []string {
	pieces, start, n := make([]string, 0, len(places)+1), 0, 0
	for i := range line {
		if len(pieces) < len(places) && n == places[len(pieces)] {
			pieces, start = append(pieces, line[start:i]), i
		}
		n++
	}
	pieces = append(pieces, line[start:])
	return append(pieces, slices.Repeat([]string{""}, len(places)+1-len(pieces))...)
}

func trimAll(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}
