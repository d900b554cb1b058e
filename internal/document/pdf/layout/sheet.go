package layout

import (
	"math"
	"slices"
	"strings"
)

// canvas is a page, turned so that one direction of its writing is upright.
type canvas struct {
	ruling
	turn     int
	box      Box
	drawings []Box
	words    []Word // those that are upright
}

// Sheet is a page whose words have been sorted by direction, ready to be compared with its neighbours and arranged.
type Sheet struct {
	page     Page
	canvases []*canvas // the one with the most text first
	slanted  []Word
	margins  []margin
	// compounds are the words with a hyphen inside them, in lower case.
	compounds map[string]bool
}

// NewSheet prepares a page.
func NewSheet(p Page) *Sheet {
	s := &Sheet{page: p, compounds: map[string]bool{}}
	var byTurn [4][]Word
	for i, w := range p.Words {
		w.order = i
		s.noteCompounds(w.Text)
		if w.Slanted {
			s.slanted = append(s.slanted, w)
		} else {
			byTurn[w.Turn] = append(byTurn[w.Turn], w)
		}
	}
	lines := append(shadeEdges(p.Shades), p.Rules...)
	for turn, words := range byTurn {
		if len(words) == 0 {
			continue
		}
		settle(words)
		c := &canvas{ruling: newRuling(turned(lines, turn)), turn: turn, box: p.Box.Turned(turn), drawings: turned(p.Drawings, turn)}
		rows := rowsOf(words)
		markStruck(rows, c.across)
		c.words = slices.CompactFunc(wordsOf(rows), isOverprint)
		s.canvases = append(s.canvases, c)
	}
	slices.SortStableFunc(s.canvases, func(a, b *canvas) int { return len(b.words) - len(a.words) })
	if len(s.canvases) > 0 {
		s.margins = s.canvases[0].margins()
	}
	return s
}

// isOverprint reports a word drawn twice, for a shadow or for want of a bold font.
func isOverprint(a, b Word) bool {
	return a.Text == b.Text && math.Abs(a.Y-b.Y) < a.Size/5 && a.upright().across().overlap(b.upright().across()) > 0.8*(a.Right-a.Left)
}

func turned(boxes []Box, turn int) []Box {
	out := make([]Box, len(boxes))
	for i, b := range boxes {
		out[i] = b.Turned(turn)
	}
	return out
}

// isChart reports curves or slanted lines over much of box. Ticks and icons in a table are small.
func (c *canvas) isChart(box Box) bool {
	area := 0.0
	for _, d := range c.drawings {
		if box.Holds(d) && d.Width() < 1.5*box.Width() && max(d.Width(), d.Height()) > 2*typedSize {
			area += d.Width() * d.Height()
		}
	}
	return area > box.Width()*box.Height()/8
}

// part is a table, or else lines of text.
type part struct {
	table *table
	rows  []row
}

// Arrangement is the content of a page, in the order of reading.
type Arrangement struct {
	// head and foot are the running lines that are kept.
	head, body, foot []part
	canvas           *canvas
	compounds        []map[string]bool
}

// Arrange finds the columns and tables of s. near holds the sheets from [Reach] pages before to as many after, with nil
// for those that do not exist. They reveal running headers and footers, which are dropped unless full is set.
func (s *Sheet) Arrange(number int, near []*Sheet, full bool) *Arrangement {
	a := &Arrangement{}
	for _, n := range near {
		if n != nil {
			a.compounds = append(a.compounds, n.compounds)
		}
	}
	var words []Word
	for _, c := range s.canvases {
		words = append(words, c.words...)
	}
	if len(words) > 0 {
		a.canvas = s.canvases[0]
		words = a.setAsideRunning(words, s.margins, number, near, full)
	}
	for _, c := range s.canvases {
		var upright []Word
		upright, words = partition(c.ruledTables(words), func(w Word) bool { return w.Turn == c.turn })
		parts := c.arrange(upright)
		if c == a.canvas {
			a.body = parts
		} else {
			a.foot = append(a.foot, parts...)
		}
	}
	if len(s.slanted) > 0 {
		words := slices.Clone(s.slanted)
		for i := range words {
			words[i].Left, words[i].Right, words[i].Spaced = float64(i)*typedSize, float64(i)*typedSize, true
		}
		a.foot = append(a.foot, part{rows: []row{newRow(words)}})
	}
	return a
}

func (c *canvas) arrange(words []Word) []part {
	var parts []part
	seen := map[*table]bool{}
	for _, region := range c.regions(rowsOf(words), 0) {
		var text []Word
		flush := func() {
			parts, text = append(parts, c.alignedTables(rowsOf(text))...), nil
		}
		for _, w := range wordsOf(region) {
			switch {
			case w.table == nil:
				text = append(text, w)
			case !seen[w.table]:
				flush()
				parts, seen[w.table] = append(parts, part{table: w.table}), true
			}
		}
		flush()
	}
	// A paragraph runs on from one column into the next.
	var joined []part
	for _, p := range parts {
		switch last := len(joined) - 1; {
		case p.table == nil && len(p.rows) == 0:
		case p.table == nil && last >= 0 && joined[last].table == nil:
			joined[last].rows = slices.Concat(joined[last].rows, p.rows)
		default:
			joined = append(joined, p)
		}
	}
	return joined
}

// Unread says why a page, or most of it, gave no text, and is empty if nothing is amiss.
func (s *Sheet) Unread() string {
	// A scan may have a page number or a stamp printed over it.
	const stampWords, scanShare = 25, 0.6
	p := s.page
	switch {
	case p.Damaged:
		return "damaged, could not be read"
	case len(p.Words) == 0 && p.ImageArea == 0 && len(p.Drawings) == 0:
		return "no text (blank)"
	case len(p.Words) == 0:
		return "unread, no text (scanned or a picture); OCR can read it"
	case len(p.Words) < stampWords && p.ImageArea > scanShare*p.Box.Width()*p.Box.Height():
		return "unread but for the text over it (scanned or a picture); OCR can read it"
	}
	return ""
}

// HasText reports whether the page has any words.
func (s *Sheet) HasText() bool { return len(s.page.Words) > 0 }

// Damaged reports whether the page could not be read.
func (s *Sheet) Damaged() bool { return s.page.Damaged }

func (s *Sheet) noteCompounds(word string) {
	if !strings.Contains(word, "-") {
		return
	}
	halves := strings.Split(word, "-")
	for i := 1; i < len(halves); i++ {
		s.compounds[compound(halves[i-1], halves[i])] = true
	}
}
