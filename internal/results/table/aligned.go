package table

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An aligned is the layout of a table whose columns only line up: under names in
// capitals, as kubectl and docker print them, or under a run of dashes each.
type aligned struct {
	// places are where the columns after the first start, in characters.
	places []int
	// gap is the least space between two cells.
	gap string
}

// readAligned returns the table that starts at an offset, or nil.
func readAligned(text string, start int) *Table {
	const unsplitOneIn = 50
	header, at := lineAt(text, start)
	below, afterRule := lineAt(text, at)
	var a aligned
	switch {
	case isDashes(below):
		a, at = newAligned(below, " "), afterRule
	case isCapitals(header):
		a = newAligned(header, "  ")
		if a.atPlaces(below) == nil {
			return nil
		}
	default:
		return nil
	}
	names := a.split(header)
	if len(names) < 2 {
		return nil
	}
	t := newTable(text, start, names, a.split)
	unsplit, rows := 0, 0
	for !endsAligned(text, at, names) {
		line, next := lineAt(text, at)
		t.Starts, at = append(t.Starts, at), next
		if strings.Contains(strings.TrimSpace(line), a.gap) && line[0] != '(' {
			rows = len(t.Starts) // so that a footer such as "(9 rows)" is left out
		}
		if a.split(line) == nil {
			unsplit++
		}
		if unsplit > 1+len(t.Starts)/unsplitOneIn {
			return nil
		}
	}
	t.Starts = append(t.Starts, at)[:rows+1]
	t.End = t.Starts[rows]
	return t
}

func newAligned(line, gap string) aligned {
	a, spaces, started := aligned{gap: gap}, 0, false
	for i, c := range []rune(line) {
		if c == ' ' {
			spaces++
			continue
		}
		if started && spaces >= len(gap) {
			a.places = append(a.places, i)
		}
		spaces, started = 0, true
	}
	return a
}

// endsAligned reports a blank line, or the header of another table.
func endsAligned(text string, at int, names []string) bool {
	line, next := lineAt(text, at)
	below, _ := lineAt(text, next)
	return strings.TrimSpace(line) == "" || isDashes(below) ||
		isCapitals(line) && slices.ContainsFunc(atGaps(line), func(cell string) bool { return slices.Contains(names, cell) })
}

func isDashes(line string) bool {
	return strings.Trim(line, "-─ ") == "" && strings.Contains(strings.TrimSpace(line), " ") && isRule(line)
}

// isCapitals reports names such as NAME, NOMINATED NODE and CPU(cores).
func isCapitals(line string) bool {
	if line == "" || !unicode.IsUpper(rune(line[0])) {
		return false
	}
	names := atGaps(line)
	isLevel := slices.Contains([]string{"INFO", "DEBUG", "WARN", "ERROR", "TRACE"}, names[0])
	return len(names) > 1 && !isLevel && !slices.ContainsFunc(names, func(name string) bool {
		name, _, _ = strings.Cut(name, "(")
		return name == "" || !unicode.IsUpper(rune(name[0])) || name != strings.ToUpper(name)
	})
}

// split goes by the gaps first, since kubectl widens its columns as it goes, and
// programs disagree on the width of a character. Places tell which cells are empty.
func (a aligned) split(row string) []string {
	placed := a.atPlaces(row)
	// Under a rule one space may part two cells, so there a gap says less than a place.
	if placed != nil && len(a.gap) == 1 && utf8.RuneCountInString(row) == len(row) {
		return placed
	}
	if cells := atGaps(row); len(cells) == len(a.places)+1 {
		return cells
	}
	return placed
}

func atGaps(line string) []string {
	return slices.DeleteFunc(trimAll(strings.Split(line, "  ")), func(cell string) bool { return cell == "" })
}

func (a aligned) atPlaces(line string) []string {
	cells := cutAt(line, a.places)
	for i, cell := range cells[1:] {
		cutsWord := cell != "" && !strings.HasSuffix(cells[i], a.gap)
		// Only a rule vouches for a cell that does not start where its name does.
		shifted := len(a.gap) > 1 && strings.HasPrefix(cell, " ") && strings.TrimSpace(cell) != ""
		if cutsWord || shifted {
			return nil
		}
	}
	return trimAll(cells)
}
