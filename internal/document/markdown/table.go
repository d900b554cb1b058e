package markdown

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

const (
	// maxCell is the most text that a cell of data holds, in a table without headers.
	maxCell = 1000
)

func isCell(tag atom.Atom) bool { return tag == atom.Td || tag == atom.Th }

// retagTable makes a table, or a lone row, that is built from ARIA roles into the elements that the roles stand for.
func (a *analyzer) retagTable(n dom.ID, role string) {
	if tag := tableTag(role); tag != atom.Table && tag != atom.Tr {
		return
	}
	a.retagged = a.End(n)
	for c := n; c < a.End(n); c++ {
		if tag := tableTag(a.Attr(c, "role")); tag != 0 {
			a.Retag(c, tag)
		}
	}
}

func tableTag(role string) atom.Atom {
	switch role {
	case "table", "grid", "treegrid":
		return atom.Table
	case "rowgroup":
		return atom.Tbody
	case "row":
		return atom.Tr
	case "cell", "gridcell":
		return atom.Td
	case "columnheader", "rowheader":
		return atom.Th
	}
	return 0
}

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

func (w *writer) table(n dom.ID) {
	w.endParagraph()
	if w.flat != notFlat {
		w.children(n)
		return
	}
	g := grid{cells: make([]cell, 0, (w.End(n)-n)/2)}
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
			g.add(w.cell(c), w.spanOf(c, "colspan"), w.spanOf(c, "rowspan"), tag == atom.Th || w.Tag(w.Parent(n)) == atom.Thead)
		case tag == atom.Tr:
			g.startRow()
			w.gather(g, c)
		case tag == atom.Thead || tag == atom.Tbody || tag == atom.Tfoot:
			start := len(g.starts)
			w.gather(g, c)
			g.endSpans(start)
		case w.Role(c) == Plain && (w.Find(c, atom.Td) != dom.Root || w.Find(c, atom.Th) != dom.Root):
			w.gather(g, c)
		default:
			w.node(c)
		}
	}
}

// cell returns the Markdown of a cell, or else what its icon says.
func (w *writer) cell(n dom.ID) string {
	text := w.oneLine(inCell, func() {
		if w.isStruck(w.Parent(n)) {
			w.span("~~", "~~", func() { w.children(n) })
		} else {
			w.inLook(n, func() { w.children(n) })
		}
	})
	if text != "" {
		return text
	}
	return w.oneLine(inCell, func() { w.text(w.iconLabel(n, w.End(n))) })
}

func (w *writer) spanOf(n dom.ID, name string) int32 {
	const most = 1 << 16
	value := strings.TrimSpace(cmp.Or(w.Attr(n, name), w.Attr(n, "aria-"+name)))
	if value == "" {
		return 1
	}
	span, _ := strconv.ParseInt(value, 10, 32) // out of range gives the nearest number
	if name == "rowspan" && value == "0" {
		return most
	}
	return int32(min(max(span, 1), most))
}
