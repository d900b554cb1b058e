package outline

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document"
)

const (
	// A passage takes further blocks up to passageBytes, which trades how many fit
	// in a reply against how many of a question's words can meet in one. A block
	// stays whole, and with the sentence that introduces it, up to blockBytes.
	passageBytes, blockBytes = 650, 1300
	// labelBytes bounds a heading or a term where it is repeated.
	labelBytes = 120
)

// A Passage is a part of a document that can be read alone.
type Passage struct {
	// Fragment names its place, or the nearest before it.
	Fragment string `json:"f,omitempty"`
	// Headings lead to it, outermost first.
	Headings []string `json:"h,omitempty"`
	// Term is what the definition that it is part of defines.
	Term string `json:"t,omitempty"`
	// Lead is what it needs of the passage before: a table's header, or the fence that opens its listing.
	Lead string `json:"l,omitempty"`
	// Body is Markdown without link targets.
	Body string `json:"b"`
	// Tail closes a listing that goes on in the next passage.
	Tail string `json:"e,omitempty"`
	// Continues is set if it goes on with the section or definition of the passage before.
	Continues bool `json:"c,omitempty"`
	// Linked is how many bytes of Body are the text of links.
	Linked int `json:"k,omitempty"`
}

// Passages cuts a converted document along its structure.
func Passages(doc document.Result) []Passage {
	c := cutter{text: doc.Markdown, format: doc.Format, places: Places(doc), line: 1}
	for b := range Blocks(c.text) {
		c.block(b)
	}
	c.flush()
	return c.passages
}

// added is a block, with the open passage as it was before it.
type added struct {
	before    Passage
	offset    int
	raw, body string
}

type cutter struct {
	text   string
	format document.Format
	places []Place // those not yet passed

	passages []Passage
	open     Passage
	last     added
	fragment string
	term     string
	headings []string
	levels   []int
	goesOn   bool // the section or definition has a passage already

	line, counted int // the number of the line at the offset counted
}

func (c *cutter) block(b Block) {
	raw := c.text[b.Start:b.End]
	_, isMarker := pageNumber(raw)
	plain := c.format == document.Text || c.format == document.JSON
	switch {
	case isMarker && c.format == document.PDF:
		c.flush()
		return
	case b.Level > 0 && c.format != document.JSON && (!plain || !strings.HasPrefix(raw, "#")):
		c.heading(b)
		return
	case !plain && termOf(raw) != "":
		c.flush()
		c.term, c.goesOn = termOf(raw), false
	}
	body := raw
	if !plain {
		body = DropLinks(raw)
	}
	size, last := len(c.open.Body)+len(body), c.last
	switch {
	case len(body) > blockBytes || isTable(raw) && len(body) > passageBytes:
		c.split(b.Start, raw, plain)
		return
	case size <= passageBytes || len(c.open.Body) <= labelBytes:
	case !introduces(c.open.Body, raw):
		c.flush()
	case size <= blockBytes:
	case len(last.body) > blockBytes/2:
		c.flush()
	case len(last.body) < len(c.open.Body): // the introduction moves on with what it introduces
		c.open = last.before
		c.flush()
		c.add(last.offset, last.raw, last.body)
	}
	c.last = added{c.open, b.Start, raw, body}
	c.add(b.Start, raw, body)
}

func (c *cutter) heading(b Block) {
	if !c.goesOn && c.open.Body == "" && len(c.levels) > 0 && c.levels[len(c.levels)-1] >= b.Level && c.term == "" {
		// A heading with nothing under it may be a name that shares the next one's text.
		c.add(b.Start-1, "", c.headings[len(c.headings)-1])
	}
	c.flush()
	depth, _ := slices.BinarySearch(c.levels, b.Level)
	c.levels = append(c.levels[:depth], b.Level)
	c.headings = append(slices.Clip(c.headings[:depth]), label(b.Title))
	c.term, c.goesOn = "", false
}

// add appends to the open passage what stands at offset: raw as it is written, and body as it is shown.
func (c *cutter) add(offset int, raw, body string) {
	if c.open.Body == "" {
		c.open.Fragment, c.open.Headings, c.open.Term, c.open.Continues = c.fragmentAt(offset), c.headings, c.term, c.goesOn
	}
	c.open.Body += body
	if len(raw) > len(body) {
		for text := range Links(raw) {
			c.open.Linked += len(text)
		}
	}
}

func (c *cutter) flush() {
	if !isBlank(c.open.Body) {
		c.passages, c.goesOn = append(c.passages, c.open), true
	}
	c.open = Passage{}
}

func (c *cutter) fragmentAt(offset int) string {
	for last := -1; len(c.places) > 0 && c.places[0].Offset <= offset; c.places = c.places[1:] {
		if p := c.places[0]; !p.Minor && p.Offset != last {
			c.fragment, last = p.Name, p.Offset
		}
	}
	if c.fragment != "" || !hasLines(c.format) || offset <= 0 {
		return c.fragment
	}
	c.line += strings.Count(c.text[c.counted:max(offset, c.counted)], "\n")
	c.counted = max(offset, c.counted)
	return "L" + strconv.Itoa(c.line)
}

// split cuts a large block between lines. A part of a table gets its header, and a part of a listing its fences.
func (c *cutter) split(offset int, raw string, plain bool) {
	if !introduces(c.open.Body, raw) {
		c.flush()
	}
	header, fence, size := "", "", passageBytes
	if isTable(raw) {
		lines := strings.SplitAfterN(raw, "\n", 3)
		header, size = str.Clip(DropLinks(lines[0]), blockBytes)+str.Clip(lines[1], blockBytes), passageBytes/2
	}
	start, taken := offset, 0 // how much of this block the open passage has
	for line := range strings.Lines(raw) {
		body := line
		if !plain && fence == "" {
			body = dropLineLinks(line)
		}
		// A list is cut between its items, and prose between its paragraphs, unless they are very long.
		seam := header != "" || fence != "" || plain || isListItem(strings.TrimLeft(line, " ")) || strings.HasSuffix(c.open.Body, "\n\n")
		for len(body) > 0 {
			part := firstSentences(body)
			full := seam && taken+len(part) > size || taken+len(part) > blockBytes
			if full && taken > 0 && offset-start >= len(header) && !isBlank(part) && (fence == "" || !closesFence(line, fence)) {
				c.cutInside(header, fence)
				taken = 0
			}
			if len(part) == len(body) {
				c.add(offset, line, part)
			} else {
				c.add(offset, "", part)
			}
			body, taken = body[len(part):], taken+len(part)
		}
		if !plain {
			fence = fenceAfter(line, fence)
		}
		offset += len(line)
	}
	c.flush()
}

func (c *cutter) cutInside(header, fence string) {
	if fence != "" {
		header, c.open.Tail = fence+"\n", fence
	}
	c.flush()
	c.open.Lead = header
}

// firstSentences returns all of a line, or of a very long one about a passage's worth.
func firstSentences(line string) string {
	if len(line) <= blockBytes {
		return line
	}
	head := str.Head(line, passageBytes)
	if end := strings.LastIndex(head, ". "); end > len(head)/2 {
		return head[:end+len(". ")]
	}
	return line[:max(len(head), 1)]
}

// introduces reports whether text leads into the block next.
func introduces(text, next string) bool {
	return strings.HasSuffix(strings.TrimRight(text, " \r\n"), ":") || text != "" && (opensFence(next[:min(len(next), labelBytes)]) != "" || isTable(next))
}

func isTable(text string) bool {
	first, rest, _ := strings.Cut(text, "\n")
	second, _, _ := strings.Cut(rest, "\n")
	return strings.Contains(first, "|") && strings.Contains(second, "|") && strings.Contains(second, "-") && strings.Trim(second, "|-: \r") == ""
}

// termOf returns the terms that a block defines: the bold lines that it starts with.
func termOf(text string) string {
	var terms []string
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \r\n")
		if len(line) <= len("****") || !strings.HasPrefix(line, "**") || !strings.HasSuffix(line, "**") {
			break
		}
		terms = append(terms, line)
	}
	return label(strings.Join(terms, ", "))
}

func label(markdown string) string {
	text := DropLinks(markdown)
	for _, mark := range []string{"**", "`", `\`} {
		text = strings.ReplaceAll(text, mark, "")
	}
	return str.Clip(text, labelBytes)
}
