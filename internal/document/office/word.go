package office

import (
	"html"
	"iter"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcpack-dev/mcpack/internal/document/bundle"
)

const trackedNote = "the document has tracked changes, which are shown as accepted"

// wordFile is what the stories of a Word file share.
type wordFile struct {
	main      *part
	styles    styles
	numbering *numbering
	remarks   remarks
	sections  []*bundle.Node
}

// story is a run of paragraphs: the body, a header, a note or a text box.
type story struct {
	*wordFile
	*part
	line   line
	fields []field
	// floats are the text boxes and charts that are anchored in the paragraph being read.
	floats *flow
}

func (w *wordFile) story(p *part) *story {
	return &story{wordFile: w, part: p, line: line{file: p.file}}
}

func (f *file) readWord(main *part) {
	w := &wordFile{main: main, styles: readStyles(f.XML(main.first("styles")))}
	w.numbering = readNumbering(f.XML(main.first("numbering")), w.styles)
	w.remarks = readRemarks(main)

	body, out := w.story(main), f.flow()
	f.Stream(main.name, "body", func(n *bundle.Node) { body.block(out, n) })
	out.block("p", body.line.take())
	w.margins(out)
	f.Markdown = strings.TrimSpace(f.render(out) + w.remarkTexts())
}

// margins writes each distinct header and footer once.
func (w *wordFile) margins(out *flow) {
	evenPages := isOn(out.XML(w.main.first("settings")).Child("evenAndOddHeaders"))
	seen := map[string]bool{}
	for _, section := range w.sections {
		for ref := range section.Each("") {
			kind, isMargin := strings.CutSuffix(ref.Name, "Reference")
			name, pages := w.main.target(ref), ref.Attr("type")
			if !isMargin || seen[name] || pages == "first" && !isOn(section.Child("titlePg")) || pages == "even" && !evenPages {
				continue
			}
			seen[name] = true
			margin := out.inner()
			w.story(out.part(name)).blocks(margin, out.XML(name))
			// A page number alone says nothing.
			if text := out.render(margin); !seen[text] && strings.ContainsFunc(text, unicode.IsLetter) {
				seen[text] = true
				out.label("Page " + kind)
				out.append(margin)
			}
		}
	}
}

// content yields the children of n as they are once changes are accepted, and without the wrappers of content controls.
func (s *story) content(n *bundle.Node) iter.Seq[*bundle.Node] {
	return func(yield func(*bundle.Node) bool) {
		for c := range n.Each("") {
			if !s.unwrap(c, yield) {
				return
			}
		}
	}
}

func (s *story) unwrap(n *bundle.Node, yield func(*bundle.Node) bool) bool {
	switch n.Name {
	case "del", "moveFrom":
		s.note(trackedNote)
		return true
	case "ins", "moveTo":
		s.note(trackedNote)
	case "sdt", "sdtContent", "customXml", "smartTag", "dir", "bdo":
	default:
		return yield(n)
	}
	for _, c := range n.Children {
		if !s.unwrap(c, yield) {
			return false
		}
	}
	return true
}

// isDeleted reads the properties of a paragraph's mark, a row or a cell.
func (s *story) isDeleted(props *bundle.Node) (deleted bool) {
	for c := range props.Each("") {
		switch c.Name {
		case "del", "moveFrom", "cellDel":
			deleted = true
			s.note(trackedNote)
		case "ins", "moveTo", "cellIns", "rPrChange":
			s.note(trackedNote)
		}
	}
	return deleted
}

func (s *story) blocks(out *flow, parent *bundle.Node) {
	for n := range parent.Each("") {
		s.block(out, n)
	}
	out.block("p", s.line.take())
}

func (s *story) block(out *flow, wrapped *bundle.Node) {
	s.unwrap(wrapped, func(n *bundle.Node) bool {
		switch n.Name {
		case "p":
			s.paragraph(out, n)
		case "tbl":
			out.block("p", s.line.take())
			s.table(out, n)
		case "oMath", "oMathPara":
			out.block("p", formula(n))
		case "sectPr":
			s.sections = append(s.sections, n)
		case "altChunk":
			s.note(embeddedNote)
		}
		return true
	})
}

func (s *story) paragraph(out *flow, p *bundle.Node) {
	props := p.Child("pPr")
	style := s.styles.of(props)
	if section := props.Child("sectPr"); section != nil {
		s.sections = append(s.sections, section)
	}
	s.floats = out.inner()
	s.inline(p, style, "")
	// Without its mark, what is left of a paragraph opens the next one.
	if !s.isDeleted(props.Child("rPr")) {
		s.write(out, props, style)
	}
	out.append(s.floats)
}

func (s *story) write(out *flow, props *bundle.Node, style *style) {
	const deepestHeading = 6
	if style.isCode() {
		s.line.set(look{})
		out.code(s.line.out.String()) // with its indent
		s.line.take()
		return
	}
	markup := s.line.take()
	if markup == "" && isOn(props.Child("rPr", "vanish")) {
		return // and it takes no number
	}
	level, label, isItem := s.numbering.next(props, style)
	switch heading := style.heading(props); {
	case markup == "":
	case heading > 0:
		out.block("h"+strconv.Itoa(min(heading, deepestHeading)), labelled(label, markup))
	case isItem:
		out.item(level+style.listDepth(), label, markup)
	case style.isQuote():
		out.block("blockquote", markup)
	default:
		out.block("p", markup)
	}
}

func (s *story) table(out *flow, table *bundle.Node) {
	var rows [][]*bundle.Node
	var skipped []int // the columns before each row's first cell
	widest := 0
	for tr := range s.content(table) {
		if tr.Name != "tr" || s.isDeleted(tr.Child("trPr")) {
			continue
		}
		var row []*bundle.Node
		for tc := range s.content(tr) {
			if tc.Name == "tc" && !s.isDeleted(tc.Child("tcPr")) {
				row = append(row, tc)
			}
		}
		rows, skipped, widest = append(rows, row), append(skipped, tr.Child("trPr", "gridBefore").Int("val", 0)), max(widest, len(row))
	}
	if widest > 1 {
		out.table(s.cells(out, rows, skipped))
		return
	}
	for _, row := range rows { // one column only frames its text
		for _, tc := range row {
			s.blocks(out, tc)
		}
	}
}

// cells joins those that Word writes as continuing the one above or before.
func (s *story) cells(out *flow, rows [][]*bundle.Node, skipped []int) [][]cell {
	type place struct{ row, index int }
	cells, above := make([][]cell, len(rows)), map[int]place{}
	for i, row := range rows {
		column := skipped[i]
		if column > 0 {
			cells[i] = append(cells[i], cell{moreColumns: column - 1})
		}
		for _, tc := range row {
			props, content := tc.Child("tcPr"), out.cellFlow()
			width := max(props.Child("gridSpan").Int("val", 1), 1)
			s.blocks(content, tc)
			switch top, isBelow := above[column]; {
			case isBelow && continues(props.Child("vMerge")) && top.row+cells[top.row][top.index].moreRows == i-1:
				cells[top.row][top.index].moreRows++
				cells[top.row][top.index].join(content)
			case len(cells[i]) > 0 && continues(props.Child("hMerge")):
				cells[i][len(cells[i])-1].moreColumns += width
				cells[i][len(cells[i])-1].join(content)
			default:
				above[column] = place{i, len(cells[i])}
				cells[i] = append(cells[i], cell{markup: content.html(), moreColumns: width - 1})
			}
			column += width
		}
	}
	return cells
}

func continues(merge *bundle.Node) bool { return merge != nil && merge.Attr("val") != "restart" }

// isOn reads a switch, which is on by merely being there.
func isOn(n *bundle.Node) bool { return n != nil && (n.Attr("val") == "" || n.Is("val")) }

// drawing writes what a picture, a shape or a group of them says.
func (s *story) drawing(n *bundle.Node) {
	for c := range n.Each("") {
		switch c.Name {
		case "txbxContent":
			s.story(s.part).blocks(s.floats, c)
		case "docPr":
			s.floats.block("p", picture(c))
		case "textpath": // WordArt, and watermarks
			s.floats.block("p", html.EscapeString(c.Attr("string")))
		case "txBody":
			s.shapeText(s.floats, c, nil)
		default:
			if !s.graphic(s.floats, c) {
				s.drawing(c)
			}
		}
	}
}
