package office

import (
	"html"
	"strconv"
	"strings"
)

// flow gathers blocks of HTML. Office has no element for a list or a listing,
// only paragraphs that belong to one, so flow opens and closes them.
type flow struct {
	*file
	out    strings.Builder
	lists  []list
	inCode bool
	// tables counts those that the flow is inside. Markdown cannot nest them.
	tables int
}

type list struct {
	level int
	next  int // the number of its next item, or bulleted
}

const bulleted = -1

func (f *file) flow() *flow { return &flow{file: f} }

func (f *flow) raw(parts ...string) {
	for _, markup := range parts {
		if f.spend(len(markup)) {
			f.out.WriteString(markup)
		}
	}
}

// html ends the flow.
func (f *flow) html() string {
	f.closeFrom(0)
	return f.out.String()
}

// closeFrom ends the listing, and the lists of that level or deeper.
func (f *flow) closeFrom(level int) {
	if f.inCode {
		f.raw("</pre>")
		f.inCode = false
	}
	for len(f.lists) > 0 && f.lists[len(f.lists)-1].level >= level {
		tag := "</ol>"
		if f.lists[len(f.lists)-1].next == bulleted {
			tag = "</ul>"
		}
		f.raw("</li>", tag)
		f.lists = f.lists[:len(f.lists)-1]
	}
}

// block writes an element, unless it would be empty.
func (f *flow) block(tag, markup string) {
	if markup == "" {
		return
	}
	f.closeFrom(0)
	if f.tables > 1 { // a row of an inner table is one line
		f.raw(markup, " ")
		return
	}
	f.raw("<", tag, ">", markup, "</", tag, ">")
}

// append writes the blocks of another flow.
func (f *flow) append(other *flow) { f.block("div", other.html()) }

// inner returns a flow for blocks that will be written to f.
func (f *flow) inner() *flow { return &flow{file: f.file, tables: f.tables} }

// label writes a line that says what follows.
func (f *flow) label(text string) { f.block("p", "<b>"+html.EscapeString(text)+"</b>") }

func (f *flow) code(markup string) {
	if f.tables > 0 {
		f.block("p", markup)
		return
	}
	if !f.inCode {
		f.closeFrom(0)
		f.raw("<pre>")
		f.inCode = true
	}
	f.raw(markup, "\n")
}

// item writes an entry of a list. A label that Markdown cannot count, such as
// "(a)" or "2.1", is kept as text, since other sentences refer to it.
func (f *flow) item(level int, label, markup string) {
	number, err := strconv.Atoi(strings.TrimSuffix(label, "."))
	if err != nil || number < 0 || label != strconv.Itoa(number)+"." || f.tables > 1 {
		number, markup = bulleted, labelled(label, markup)
	}
	if f.tables > 1 {
		f.block("p", markup)
		return
	}
	f.closeFrom(level + 1)
	if last := len(f.lists) - 1; last >= 0 && f.lists[last] == (list{level, number}) {
		f.raw("</li>")
	} else {
		f.openList(level, number)
	}
	if number != bulleted {
		f.lists[len(f.lists)-1].next++
	}
	f.raw("<li>", markup)
}

func (f *flow) openList(level, number int) {
	f.closeFrom(level)
	f.lists = append(f.lists, list{level, number})
	if number == bulleted {
		f.raw("<ul>")
	} else {
		f.raw(`<ol start="`, strconv.Itoa(number), `">`)
	}
}

func labelled(label, markup string) string {
	if label == "" {
		return markup
	}
	return html.EscapeString(label) + " " + markup
}

// cell is a cell of a table, which may cover more columns and rows than its own.
type cell struct {
	markup                string
	moreColumns, moreRows int
}

// join adds the content of a cell that was merged into c, which is seldom any.
func (c *cell) join(content *flow) {
	if more := content.html(); more != "" && content.spend(len(c.markup)) {
		c.markup += more
	}
}

// cellFlow returns a flow for the content of a cell.
func (f *flow) cellFlow() *flow { return &flow{file: f.file, tables: f.tables + 1} }

// table takes the first row as the header, since Markdown needs one.
func (f *flow) table(rows [][]cell) {
	if f.tables > 0 {
		f.innerTable(rows)
		return
	}
	f.closeFrom(0)
	f.raw("<table>")
	for i, row := range rows {
		f.row(row, i == 0)
	}
	f.raw("</table>")
}

func (f *flow) row(cells []cell, isHeader bool) {
	tag := "<td"
	if isHeader {
		tag = "<th"
	}
	f.raw("<tr>")
	for _, c := range cells {
		f.raw(tag)
		if c.moreColumns > 0 || c.moreRows > 0 {
			f.raw(" colspan=", strconv.Itoa(c.moreColumns+1), " rowspan=", strconv.Itoa(c.moreRows+1))
		}
		f.raw(">", c.markup)
	}
}

func (f *flow) innerTable(rows [][]cell) {
	for _, row := range rows {
		texts := make([]string, len(row))
		for i, c := range row {
			texts[i] = c.markup
		}
		if strings.Join(texts, "") != "" {
			f.block("p", strings.Join(texts, " | "))
		}
	}
}
