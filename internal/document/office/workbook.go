package office

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mcpack-dev/mcpack/internal/document/bundle"
)

// workbook is what the sheets of an Excel file share.
type workbook struct {
	*part
	strings []string // as HTML
	styles  []cellStyle
	people  map[string]string
	// uncalculated says that a program wrote the file, and left the formulas to Excel.
	uncalculated bool
}

type cellStyle struct {
	format numberFormat
	look   look
}

func (f *file) readWorkbook(main *part) {
	root := f.XML(main.name)
	f.numbers.date1904 = root.Child("workbookPr").Is("date1904")
	w := &workbook{part: main, people: map[string]string{}, uncalculated: root.Child("calcPr").Is("fullCalcOnLoad")}
	w.readStyles(f.XML(main.first("styles")))
	f.Stream(main.first("sharedStrings"), "sst", func(si *bundle.Node) {
		if f.spend(len("<si></si>")) { // even an empty one takes memory
			w.strings = append(w.strings, w.richText(si))
		}
	})
	for person := range f.XML(main.first("person")).Each("person") {
		w.people[person.Attr("id")] = person.Attr("displayName")
	}
	f.paged(slices.Collect(root.Child("sheets").Each("sheet")), "sheet", w.sheet)
}

func (w *workbook) readStyles(root *bundle.Node) {
	codes := map[int]string{}
	for format := range root.Child("numFmts").Each("numFmt") {
		codes[format.Int("numFmtId", 0)] = format.Attr("formatCode")
	}
	fonts := slices.Collect(root.Child("fonts").Each("font"))
	for xf := range root.Child("cellXfs").Each("xf") {
		id := xf.Int("numFmtId", 0)
		w.styles = append(w.styles, cellStyle{numberFormat{id, codes[id]}, cellLook(at(fonts, xf.Int("fontId", 0)))})
	}
}

// at returns an element of list, or the zero value if there is none.
func at[T any](list []T, i int) (element T) {
	if i < 0 || i >= len(list) {
		return element
	}
	return list[i]
}

// cellLook keeps only what changes the meaning of a value.
func cellLook(font *bundle.Node) look {
	return look{strike: isOn(font.Child("strike")), script: scriptOf(font.Child("vertAlign").Attr("val"))}
}

func (w *workbook) richText(n *bundle.Node) string {
	l := line{file: w.file}
	l.text(unescapeCell(n.Child("t").Value()), look{})
	for r := range n.Each("r") {
		props := r.Child("rPr")
		l.text(inFont(unescapeCell(r.Child("t").Value()), props.Child("rFont").Attr("val")), cellLook(props))
	}
	return l.take()
}

var cellEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[[:xdigit:]]{4}_`) })

// unescapeCell reads the characters that Excel writes like _x000D_.
func unescapeCell(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return cellEscape().ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return string(rune(code))
	})
}

func (w *workbook) sheet(out *flow, number int, entry *bundle.Node) {
	heading := "Sheet " + strconv.Itoa(number)
	if state := entry.Attr("state"); state != "" && state != "visible" {
		heading += " (hidden)"
	}
	out.block("h2", heading+": "+html.EscapeString(unescapeCell(entry.Attr("name"))))
	if entry.Ref("id") == "" { // a module of macros
		return
	}
	p := w.file.part(w.target(entry))
	if !p.Need(p.name) {
		return
	}
	g := &grid{file: w.file}
	root := p.Stream(p.name, "sheetData", func(row *bundle.Node) { g.add(row, w.value) })
	g.sort()
	for link := range root.Child("hyperlinks").Each("hyperlink") {
		g.link(link.Attr("ref"), p.link(link, link.Attr("location")))
	}
	g.write(out, root)
	w.comments(out, p, g)
	if name := p.target(root.Child("drawing")); name != "" {
		c := &canvas{part: w.file.part(name)}
		for anchor := range p.XML(name).Each("") {
			c.shapes(out, anchor)
		}
	}
	printedMargins(out, root.Child("headerFooter"))
	if root.Child("oleObjects") != nil {
		w.note(embeddedNote)
	}
}

var marginCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`&("[^"]*"|K\w\w[\w+-]\w{3}|\d+|.)`) })

// printedMargins writes a sheet's headers and footers, without their codes for fonts, dates and page numbers.
func printedMargins(out *flow, margins *bundle.Node) {
	for margin := range margins.Each("") {
		text := oneLine(marginCode().ReplaceAllStringFunc(unescapeCell(margin.Text), func(code string) string {
			if code == "&&" {
				return "&"
			}
			return " "
		}))
		if text != "" && text != "Page" && text != "Page of" {
			out.block("p", "Printed "+strings.ToLower(margin.Name[max(len(margin.Name)-len("Header"), 0):])+": "+html.EscapeString(text))
		}
	}
}

// value returns the HTML of a cell as the sheet shows it, and whether it is a number.
func (w *workbook) value(c *bundle.Node) (markup string, isNumber bool) {
	if len(c.Children) == 0 {
		return "", false
	}
	stored, kind, style := c.Child("v").Value(), c.Attr("t"), at(w.styles, c.Int("s", 0))
	switch kind {
	case "s":
		if i, err := strconv.Atoi(strings.TrimSpace(stored)); err == nil {
			markup = at(w.strings, i)
		}
	case "inlineStr":
		markup = w.richText(c.Child("is"))
	case "b":
		markup = strings.NewReplacer("0", "FALSE", "1", "TRUE").Replace(html.EscapeString(stored))
	case "str", "e":
		markup = strings.ReplaceAll(html.EscapeString(unescapeCell(stored)), "\n", "<br>")
	case "d":
		markup, isNumber = html.EscapeString(w.numbers.showDate(stored, style.format)), true
	default:
		markup, isNumber = html.EscapeString(w.numbers.show(stored, style.format)), true
	}
	if f := c.Child("f"); f != nil {
		if stored == "" && markup == "" && kind != "str" || stored == "0" && w.uncalculated {
			w.note("some formulas were saved without being calculated, so each is shown beside any value that it holds")
			markup = strings.TrimSpace(markup + " (=" + html.EscapeString(cmp.Or(f.Text, "…")) + ")")
		}
		style.look.link = formulaLink(f.Text)
	}
	return w.inLook(markup, style.look), isNumber
}

// formulaLink returns the address in HYPERLINK("address", …), unless it is computed.
func formulaLink(formula string) string {
	rest, isLink := strings.CutPrefix(formula, `HYPERLINK("`)
	address, rest, _ := strings.Cut(rest, `"`)
	if !isLink || !strings.HasPrefix(rest, ",") && !strings.HasPrefix(rest, ")") {
		return ""
	}
	return address
}

func (f *file) inLook(markup string, how look) string {
	if markup == "" || how == (look{}) {
		return markup
	}
	l := line{file: f}
	l.set(how)
	l.raw(markup)
	return l.take()
}

func (w *workbook) comments(out *flow, p *part, g *grid) {
	write := func(ref, author, text string) {
		about := " on " + html.EscapeString(ref)
		for c := range g.within(ref) {
			about += " (" + c.markup + ")"
			break
		}
		out.comment(about, author, unescapeCell(text))
	}
	// Each thread is also stored as an old-style note, behind a paragraph of advice.
	threaded := map[string]bool{}
	for c := range p.XML(p.first("threadedComment")).Each("threadedComment") {
		threaded[c.Attr("ref")] = true
		write(c.Attr("ref"), w.people[c.Attr("personId")], c.Child("text").Value())
	}
	notes := p.XML(p.first("comments"))
	authors := slices.Collect(notes.Child("authors").Each("author"))
	for c := range notes.Child("commentList").Each("comment") {
		if author := at(authors, c.Int("authorId", 0)).Value(); !threaded[c.Attr("ref")] {
			write(c.Attr("ref"), author, strings.TrimPrefix(c.Join("t"), author+":"))
		}
	}
}
