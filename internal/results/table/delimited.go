package table

import (
	"bufio"
	"encoding/csv"
	"io"
	"slices"
	"strings"
)

// Separator returns the character that splits the first records of text into
// equally many cells under a plausible header, or 0.
func Separator(text string) rune {
	const sample = 64 << 10
	for _, comma := range "\t,;|" {
		tables, uneven := readDelimited(text[:min(len(text), sample)], comma)
		even := -uneven
		for _, t := range tables {
			even += t.Len()
		}
		// The sample may end inside a record.
		if even >= minRows && uneven <= 1+even/50 {
			return comma
		}
	}
	return 0
}

func newReader(r io.Reader, comma rune) *csv.Reader {
	records := csv.NewReader(r)
	records.Comma, records.LazyQuotes, records.FieldsPerRecord = comma, true, -1
	return records
}

// readDelimited returns the tables, and how many rows have not as many cells as their header.
func readDelimited(text string, comma rune) (tables []*Table, uneven int) {
	records := newReader(strings.NewReader(text), comma)
	header, err := records.Read()
	if err != nil || len(header) < 2 || !isHeader(header) {
		return nil, 0
	}
	// Bars with space beside them are those of a drawn table.
	if comma == '|' && slices.ContainsFunc(header, func(name string) bool { return name == "" || name != strings.TrimSpace(name) }) {
		return nil, 0
	}
	header[0] = strings.TrimPrefix(header[0], "\ufeff")
	current := newSection(newTable(text, 0, header, splitter(comma, len(header))))
	at := int(records.InputOffset())
	records.ReuseRecord = true
	var cells []string
	for next, err := records.Read(); err == nil; {
		end := int(records.InputOffset())
		cells = append(cells[:0], next...)
		next, err = records.Read()
		if afterBlank := text[at] == '\n' || text[at] == '\r'; current.endsAt(cells, next, afterBlank) {
			uneven -= current.captions
			tables = append(tables, current.close(at, current.captions))
			current = newSection(newTable(text, at, cells, splitter(comma, len(cells))))
		} else {
			current.add(cells, at)
			if len(cells) != len(current.Columns) {
				uneven++
			}
		}
		at = end
	}
	footer := 0
	if current.captions > 0 && strings.HasPrefix(text[current.Starts[len(current.Starts)-1]:], "(") { // "(9 rows)"
		footer = 1
	}
	return append(tables, current.close(at, footer)), uneven - footer
}

func splitter(comma rune, columns int) func(row string) []string {
	if comma == '|' { // psql -A and sqlite3 quote nothing
		return func(row string) []string {
			if strings.Count(row, "|") != columns-1 {
				return nil
			}
			return strings.Split(row, "|")
		}
	}
	buffer := bufio.NewReader(nil)
	return func(row string) []string {
		if !strings.Contains(row, `"`) {
			return strings.Split(row, string(comma))
		}
		buffer.Reset(strings.NewReader(row))
		cells, _ := newReader(buffer, comma).Read() // a lazy reader refuses nothing
		return cells
	}
}

// A section is a table that is being read, and what tells its rows from the header of another.
type section struct {
	*Table
	// numeric says of each column that it has held only numbers.
	numeric []bool
	// captions counts the last rows that have one cell.
	captions int
}

func newSection(t *Table) *section {
	return &section{Table: t, numeric: slices.Repeat([]bool{true}, len(t.Columns))}
}

func (s *section) add(cells []string, at int) {
	s.Starts = append(s.Starts, at)
	if len(cells) == 1 {
		s.captions++
		return
	}
	s.captions = 0
	for i := range s.numeric {
		s.numeric[i] = s.numeric[i] && i < len(cells) && isNumber(cells[i])
	}
}

// close ends the table at an offset, and gives up its last few rows.
func (s *section) close(end, without int) *Table {
	s.Starts = append(s.Starts, end)[:len(s.Starts)+1-without]
	s.End = s.Starts[s.Len()]
	return s.Table
}

// endsAt reports whether cells, which next follows, is the header of another table.
// It takes two signs, since a row of words looks like a header too.
func (s *section) endsAt(cells, next []string, afterBlank bool) bool {
	if len(s.Starts) == s.captions || len(cells) < 2 || len(next) != len(cells) {
		return false
	}
	if slices.ContainsFunc(cells, func(cell string) bool { return cell == "" || startsWithDigit(cell) }) || !isHeader(cells) {
		return false
	}
	signs, names := 0, allNames(cells)
	count := func(sign bool) {
		if sign {
			signs++
		}
	}
	count(afterBlank || s.captions > 0)
	count(len(cells) != len(s.Columns))
	count(names && (strings.EqualFold(cells[0], "id") || strings.HasSuffix(strings.ToLower(cells[0]), "_id")))
	for i, cell := range cells {
		count(slices.Contains(s.Columns, cell))
		count(names && isNumber(next[i]) && (afterBlank || i < len(s.numeric) && s.numeric[i]))
	}
	return signs >= 2
}

// allNames reports distinct cells that are all spelled as identifiers, and none as a missing value.
func allNames(cells []string) bool {
	const nameChars = "abcdefghijklmnopqrstuvwxyz0123456789_"
	for i, cell := range cells {
		lower := strings.ToLower(cell)
		if strings.Trim(lower, nameChars) != "" || strings.Contains(cell, " ") || slices.Contains(cells[:i], cell) ||
			slices.Contains([]string{"null", "none", "nan", "na", "unknown"}, lower) {
			return false
		}
	}
	return true
}

// isHeader tells column names from a first line that is itself data, as in a
// log whose every line has a comma.
func isHeader(cells []string) bool {
	const maxName = 64
	numeric := 0
	for i, cell := range cells {
		if len(cell) > maxName || strings.Count(cell, ":") > 1 || strings.Count(cell, " ") > 5 || cell == "" && i > 0 && len(cells) < 4 {
			return false
		}
		if startsWithDigit(cell) {
			numeric++
		}
	}
	return numeric == 0 || len(cells) > 4 && !startsWithDigit(cells[0])
}

// isNumber accepts dates and times too.
func isNumber(cell string) bool {
	return cell != "" && !strings.ContainsFunc(cell, func(r rune) bool { return r < '+' || r > ':' })
}

func startsWithDigit(cell string) bool { return cell != "" && '0' <= cell[0] && cell[0] <= '9' }
