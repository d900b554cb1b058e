package office

import (
	"cmp"
	"html"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/document/bundle"
)

const pictureNote = "pictures were not read, apart from any descriptions"

const embeddedNote = "embedded objects, such as other files or old-style equations, were not read"

// graphic writes n if it is a table, a chart or a SmartArt diagram, which all three programs share.
func (p *part) graphic(out *flow, n *bundle.Node) bool {
	switch n.Name {
	case "tbl":
		p.drawnTable(out, n)
	case "chart":
		p.chart(out, p.XML(p.target(n)))
	case "relIds":
		p.diagram(out, p.XML(p.byID[n.Ref("dm")].target))
	case "imagedata", "pic":
		p.note(pictureNote)
	case "OLEObject", "oleObj":
		p.note(embeddedNote)
	default:
		return false
	}
	return true
}

// picture returns an image that holds its description, if the author gave one.
func picture(props *bundle.Node) string {
	description := cmp.Or(props.Attr("descr"), props.Attr("title"))
	if description == "" {
		return ""
	}
	return `<img alt="` + html.EscapeString(description) + `">`
}

// shapeText writes the paragraphs of a shape. inherited are the list styles behind its own, nearest first.
func (p *part) shapeText(out *flow, body *bundle.Node, inherited []*bundle.Node) {
	styles := append([]*bundle.Node{body.Child("lstStyle")}, inherited...)
	var counts [listLevels]struct {
		scheme      string
		start, seen int
	}
	for paragraph := range body.Each("p") {
		markup := p.drawnLine(paragraph)
		if markup == "" {
			continue
		}
		level := clampLevel(paragraph.Child("pPr").Int("lvl", 0))
		bullet := bulletOf(paragraph.Child("pPr"), level, styles)
		clear(counts[level+1:])
		c := &counts[level]
		if scheme, start := bullet.Attr("type"), bullet.Int("startAt", 1); scheme != c.scheme || start != c.start {
			c.scheme, c.start, c.seen = scheme, start, 0
		}
		switch {
		case bullet == nil || bullet.Name == "buNone":
			out.block("p", markup)
		case bullet.Name == "buAutoNum":
			out.item(level, autoNumber(c.start+c.seen, c.scheme), markup)
			c.seen++
		default:
			out.item(level, "", markup)
		}
	}
	out.closeFrom(0)
}

func bulletOf(props *bundle.Node, level int, styles []*bundle.Node) *bundle.Node {
	for i := 0; ; i++ {
		bullet := cmp.Or(props.Child("buNone"), props.Child("buAutoNum"), props.Child("buChar"), props.Child("buBlip"))
		if bullet != nil || i == len(styles) {
			return bullet
		}
		props = styles[i].Child("lvl" + strconv.Itoa(level+1) + "pPr")
	}
}

// autoNumber writes n in a scheme such as "alphaLcParenR".
func autoNumber(n int, scheme string) string {
	format := "decimal"
	switch {
	case strings.HasPrefix(scheme, "alpha"):
		format = "lowerLetter"
	case strings.HasPrefix(scheme, "roman"):
		format = "lowerRoman"
	}
	text := numeral(n, format)
	if strings.Contains(scheme, "Uc") {
		text = strings.ToUpper(text)
	}
	switch {
	case strings.HasSuffix(scheme, "ParenBoth"):
		return "(" + text + ")"
	case strings.HasSuffix(scheme, "ParenR"):
		return text + ")"
	}
	return text + "."
}

func (p *part) drawnLine(paragraph *bundle.Node) string {
	l := line{file: p.file}
	for n := range paragraph.Each("") {
		switch n.Name {
		case "r", "fld":
			props := n.Child("rPr")
			l.text(drawnText(n.Child("t").Value(), props), p.drawnLook(props))
		case "br":
			l.text("\n", l.look)
		case "m":
			for equation := range n.Each("") {
				l.markup(formula(equation))
			}
		}
	}
	return l.take()
}

// drawnText applies a run's fonts. That for symbols covers only characters in their own area.
func drawnText(text string, props *bundle.Node) string {
	return strings.Map(func(r rune) rune {
		if r&^0xFF != symbolArea {
			return r
		}
		return []rune(inFont(string(r), props.Child("sym").Attr("typeface")))[0]
	}, inFont(text, props.Child("latin").Attr("typeface")))
}

func (p *part) drawnLook(props *bundle.Node) look {
	how := look{
		link: p.link(props.Child("hlinkClick"), ""), bold: props.Is("b"), italic: props.Is("i"),
		strike: props.Attr("strike") == "sngStrike" || props.Attr("strike") == "dblStrike",
	}
	switch raised, _ := strconv.ParseFloat(strings.TrimSuffix(props.Attr("baseline"), "%"), 64); {
	case raised > 0:
		how.script = "sup"
	case raised < 0:
		how.script = "sub"
	}
	return how
}

// drawnLines returns the paragraphs of a text as one line.
func (p *part) drawnLines(body *bundle.Node) string {
	var lines []string
	for paragraph := range body.Each("p") {
		lines = append(lines, p.drawnLine(paragraph))
	}
	return strings.TrimSpace(strings.Join(lines, " "))
}

func (p *part) drawnTable(out *flow, table *bundle.Node) {
	var rows [][]cell
	for tr := range table.Each("tr") {
		var row []cell
		for tc := range tr.Each("tc") {
			if tc.Is("hMerge") || tc.Is("vMerge") {
				continue
			}
			content := out.cellFlow()
			p.shapeText(content, tc.Child("txBody"), nil)
			row = append(row, cell{content.html(), tc.Int("gridSpan", 1) - 1, tc.Int("rowSpan", 1) - 1})
		}
		rows = append(rows, row)
	}
	out.table(rows)
}

// diagram writes SmartArt as the nested list that its author typed.
func (p *part) diagram(out *flow, model *bundle.Node) {
	points, below := map[string]*bundle.Node{}, map[string][]*bundle.Node{}
	for point := range model.Child("ptLst").Each("pt") {
		points[point.Attr("modelId")] = point
	}
	for edge := range model.Child("cxnLst").Each("cxn") {
		if kind := edge.Attr("type"); kind == "" || kind == "parOf" {
			below[edge.Attr("srcId")] = append(below[edge.Attr("srcId")], edge)
		}
	}
	var write func(id string, level int)
	write = func(id string, level int) {
		point := points[id]
		delete(points, id)
		if point == nil {
			return
		}
		if markup := p.drawnLines(point.Child("t")); markup != "" {
			out.item(level, "", markup)
		}
		slices.SortStableFunc(below[id], func(a, b *bundle.Node) int { return cmp.Compare(a.Int("srcOrd", 0), b.Int("srcOrd", 0)) })
		for _, edge := range below[id] {
			if level < listLevels {
				write(edge.Attr("destId"), level+1)
			}
		}
	}
	for point := range model.Child("ptLst").Each("pt") { // the root comes first, and any strays after its tree
		write(point.Attr("modelId"), 0)
	}
	out.closeFrom(0)
}
