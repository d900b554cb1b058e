package table

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const bars = "|│┃║"

func hasBar(line string) bool { return strings.ContainsAny(line, bars) }

// isRule reports a horizontal line, such as ----+---, |:-|-| or ╞═══╪═══╡.
func isRule(line string) bool {
	const firstBoxDrawing, lastBoxDrawing = '\u2500', '\u257f'
	dashes, longest := 0, 0
	for _, r := range line {
		switch {
		case strings.ContainsRune("-=─━═", r):
			dashes++
			longest = max(longest, dashes)
		case strings.ContainsRune("+|: ", r), firstBoxDrawing <= r && r <= lastBoxDrawing:
			dashes = 0
		default:
			return false
		}
	}
	// Dashes between spaces may be the empty cells of a row.
	return longest >= 3 || longest > 0 && !strings.Contains(strings.TrimSpace(line), " ")
}

// A ruled is the layout of a table with bars between its cells, and a rule under its header.
type ruled struct {
	// boxed says that there is a rule above the header too, and edged that there are bars at both sides.
	boxed, edged bool
	columns      int
	// drawn says that the bars are box-drawing characters, so a plain one is text.
	drawn bool
	// places are those of the header's bars, and width is the rule's, in characters.
	places []int
	width  int
}

// readRuled returns the table that starts at an offset, or nil.
func readRuled(text string, start int) *Table {
	var r ruled
	header, at := lineAt(text, start)
	if r.boxed = isRule(header); r.boxed {
		header, at = lineAt(text, at)
	}
	if !hasBar(header) || isRule(header) {
		return nil
	}
	rule, at := lineAt(text, at)
	if r.boxed && !isRule(rule) { // DuckDB gives the types here
		rule, at = lineAt(text, at)
	}
	if !isRule(rule) {
		return nil
	}
	names := r.measure(header, rule)
	if len(names) < 2 {
		return nil
	}
	t := newTable(text, start, names, r.split)
	if r.boxed {
		r.readBox(t, at)
	} else {
		r.readOpen(t, at)
	}
	return t
}

func (r *ruled) measure(header, rule string) (names []string) {
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(header))
	r.edged, r.width = strings.ContainsRune(bars, first), utf8.RuneCountInString(rule)
	r.drawn = !strings.Contains(header, "|")
	for i, c := range []rune(header) {
		if strings.ContainsRune(bars, c) {
			r.places = append(r.places, i)
		}
	}
	names = trimAll(r.atBars(header))
	r.columns = len(names)
	return names
}

// readOpen reads rows up to a line with no bar, or the header of another table.
func (r *ruled) readOpen(t *Table, at int) {
	for continued := false; ; {
		line, next := lineAt(t.text, at)
		below, _ := lineAt(t.text, next)
		if !hasBar(line) || isRule(below) {
			t.Starts, t.End = append(t.Starts, at), at
			return
		}
		if !continued {
			t.Starts = append(t.Starts, at)
		}
		continued, at = r.continues(line), next
	}
}

// continues reports psql's mark for a cell that goes on in the next line, where there would be padding.
func (r *ruled) continues(line string) bool {
	if r.edged && !r.boxed || !strings.ContainsAny(line, "+↵") {
		return false
	}
	chars := []rune(line)
	marked := func(place int) bool {
		return place > 0 && place <= len(chars) && strings.ContainsRune("+↵", chars[place-1]) &&
			(place == len(chars) || strings.ContainsRune(bars, chars[place]))
	}
	return slices.ContainsFunc(r.places, marked) || len(chars) == r.width && marked(r.width)
}

// readBox reads rows up to the bottom rule. In a grid every row ends with a rule, and may have several lines.
func (r *ruled) readBox(t *Table, at int) {
	var lines, afterRules []int
	for ruled, continued := true, false; ; {
		line, next := lineAt(t.text, at)
		rule := isRule(line)
		if rule && ruled || !rule && !hasBar(line) {
			break
		}
		if !rule && (!continued || ruled) {
			lines = append(lines, at)
		}
		if ruled {
			afterRules = append(afterRules, at)
		}
		ruled, continued, at = rule, r.continues(line), next
	}
	t.Starts, t.End = append(lines, at), at
	switch len(afterRules) {
	case 0, 1:
	case 2: // the second part is a footer
		footer := slices.Index(lines, afterRules[1])
		t.Starts, t.End = lines[:footer+1], afterRules[1]
	default:
		t.Starts = append(afterRules, at)
	}
}

// split joins, cell by cell, the lines of a row.
func (r *ruled) split(row string) (cells []string) {
	for line := range strings.Lines(row) {
		line = strings.TrimRight(line, "\r\n")
		if cells != nil && isRule(line) {
			continue
		}
		pieces := r.pieces(line)
		if pieces == nil {
			return nil
		}
		if r.continues(line) {
			for i, piece := range pieces {
				pieces[i] = strings.TrimSuffix(strings.TrimSuffix(piece, "+"), "↵")
			}
		}
		if cells == nil {
			cells = trimAll(pieces)
			continue
		}
		for i, piece := range trimAll(pieces) {
			cells[i] = strings.TrimSpace(cells[i] + "\n" + piece)
		}
	}
	return cells
}

// pieces divides one line. If a cell holds a bar, it goes by the places of the header's.
func (r *ruled) pieces(line string) []string {
	if pieces := r.atBars(line); len(pieces) == r.columns {
		return pieces
	}
	pieces := cutAt(line, r.places)
	for i, piece := range pieces[1:] {
		bar, size := utf8.DecodeRuneInString(piece)
		if !strings.ContainsRune(bars, bar) {
			return nil
		}
		pieces[i+1] = piece[size:]
	}
	if r.edged {
		pieces = pieces[1:]
	}
	return pieces[:r.columns]
}

// atBars divides a line at every bar that Markdown has not escaped.
func (r *ruled) atBars(line string) (pieces []string) {
	start := 0
	for i, c := range line {
		if (c == '|' && !r.drawn || c > utf8.RuneSelf && strings.ContainsRune(bars, c)) && (i == 0 || line[i-1] != '\\') {
			pieces, start = append(pieces, strings.ReplaceAll(line[start:i], `\|`, "|")), i+utf8.RuneLen(c)
		}
	}
	if last := line[start:]; !r.edged || strings.TrimSpace(last) != "" {
		pieces = append(pieces, strings.ReplaceAll(last, `\|`, "|"))
	}
	if r.edged && len(pieces) > 0 && strings.TrimSpace(pieces[0]) == "" {
		return pieces[1:]
	}
	return pieces
}
