package pack

import (
	"strings"

	"github.com/mcpack-dev/mcpack/internal/document"
	"github.com/mcpack-dev/mcpack/internal/document/outline"
	"github.com/mcpack-dev/mcpack/internal/document/pdf"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

// familyBytes is the most that a section brings along in subsections. They often
// hold the answer without repeating the heading's words, but a whole chapter
// would push the next match off the first page.
const familyBytes = 8 << 10

// maxSections bounds the memory for a text of millions of tiny sections, by
// joining those that are smaller than their share of it.
const maxSections = 100_000

// section is a heading with its text or, in a document without headings, a block.
type section struct {
	outline.Block
	// In a PDF, the markers of the pages that the section starts and ends on.
	firstPage, lastPage string
}

// reorder moves the sections that match query to the top, best first. The rest keep their order.
func reorder(text, query string, f document.Format) string {
	if strings.TrimSpace(query) == "" || f == document.JSON {
		return text
	}
	header := outline.FrontMatter(text)
	body := text[len(header):]
	sections := cutSections(body, f, f != document.Text)
	if len(sections) == 1 {
		sections = cutSections(body, f, false)
	}
	order := rankSections(body, query, sections)
	moved := false
	for place, i := range order {
		moved = moved || place != i
	}
	if !moved {
		return text
	}

	var out strings.Builder
	out.Grow(len(text) + len(text)/64)
	out.WriteString(header)
	page := ""
	for place, i := range order {
		s := sections[i]
		if s.firstPage != page && !strings.HasPrefix(body[s.Start:], pdf.MarkerPrefix) {
			out.WriteString(s.firstPage)
		}
		page = s.lastPage
		part := body[s.Start:s.End]
		out.WriteString(part)
		if place+1 < len(order) && order[place+1] != i+1 {
			out.WriteString(closing(part, s.OpenFence))
		}
	}
	return out.String()
}

// closing returns what must follow part so that it does not run into another section.
func closing(part, openFence string) string {
	end := ""
	if !strings.HasSuffix(part, "\n") {
		end = "\n"
	}
	switch {
	case openFence != "":
		return end + openFence + "\n\n"
	case strings.HasSuffix(part, "\n\n"), strings.HasSuffix(part, "\n\r\n"):
		return ""
	}
	return end + "\n"
}

func cutSections(text string, f document.Format, atHeadings bool) []section {
	var sections []section
	page, afterMarker, afterLeadIn := "", false, false
	for b := range outline.Blocks(text) {
		isMarker := f == document.PDF && strings.HasPrefix(text[b.Start:], pdf.MarkerPrefix)
		if isMarker {
			page = text[b.Start:b.End]
		}
		opens := atHeadings && b.Level > 0 || !atHeadings && !afterLeadIn
		if len(sections) == 0 || opens && b.Start-sections[len(sections)-1].Start >= len(text)/maxSections {
			s := section{Block: b, firstPage: page}
			if afterMarker { // it goes with the heading that opens its page
				s.Start -= len(page)
				sections[len(sections)-1].End = s.Start
			}
			if !atHeadings {
				s.Level = 0
			}
			sections = append(sections, s)
		}
		last := &sections[len(sections)-1]
		last.End, last.OpenFence = b.End, b.OpenFence
		if !isMarker {
			last.lastPage = page
		}
		afterMarker, afterLeadIn = isMarker, b.LeadsIn(text)
	}
	if len(sections) > 0 && sections[0].Start == sections[0].End {
		sections = sections[1:]
	}
	return sections
}

// rankSections returns the indexes of all sections, in their new order.
func rankSections(text, query string, sections []section) []int {
	docs := make([]rank.Section, len(sections))
	for i, s := range sections {
		docs[i] = rank.Section{Title: s.Title, Body: text[s.Start:s.End]}
	}
	order := make([]int, 0, len(sections))
	placed := make([]bool, len(sections))
	place := func(from, to int) {
		for i := from; i < to; i++ {
			if !placed[i] {
				order, placed[i] = append(order, i), true
			}
		}
	}
	for _, hit := range rank.Sections(query, docs) {
		place(hit.Doc, familyEnd(sections, hit.Doc))
	}
	place(0, len(sections))
	return order
}

// familyEnd returns the index after the last section that moves with sections[i].
func familyEnd(sections []section, i int) int {
	parent, end := sections[i], i+1
	for ; parent.Level > 0 && end < len(sections) && sections[end].Level > parent.Level; end++ {
		if sections[end].End-parent.End > familyBytes {
			return i + 1
		}
	}
	if end == len(sections) && (i == 0 || parent.Level == 1) { // the document's title
		return i + 1
	}
	return end
}
