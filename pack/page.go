package pack

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/base/tokens"
	"github.com/mcpack-dev/mcpack/internal/document/outline"
)

const (
	// The outline takes at most one part in outlineShare of the first page's
	// budget. A budget too small for that still gets minOutlineTokens, up to half.
	outlineShare     = 8
	minOutlineTokens = 200

	// entryTokens is what an outline entry costs as JSON, without its title.
	entryTokens  = 14
	maxEntryText = 100
)

// Page returns the part of a whole document that starts at offset and holds at
// most maxTokens; zero means all the rest. offset is zero, a NextOffset or the
// Offset of a [Heading], and counts bytes of Text, so the pages joined are the
// whole. A page ends between blocks, unless a block is larger than a page.
func (d *Document) Page(offset, maxTokens int) (*Document, error) {
	if err := checkPaging(offset, maxTokens); err != nil {
		return nil, err
	}
	if offset > len(d.Text) {
		return nil, &Error{Code: CodeUsage, Message: fmt.Sprintf(
			"offset %d is past the end (%d); pass a next_offset with the same query and options, or start again from 0", offset, len(d.Text))}
	}
	start, end := str.Start(d.Text, offset), len(d.Text)
	page := *d
	if maxTokens > 0 {
		end = pageEnd(d.Text, start, maxTokens)
	}
	if start == 0 && end < len(d.Text) {
		page.Outline, end = firstPage(d.Text, maxTokens, end, headingsOf(d.Text), func(at int) int { return at })
	}
	page.Text = d.Text[start:end]
	if end < len(d.Text) {
		page.NextOffset = end
	}
	return &page, nil
}

func checkPaging(offset, maxTokens int) error {
	if offset < 0 || maxTokens < 0 {
		return &Error{Code: CodeUsage, Message: "offset and max_tokens cannot be negative; leave them out, or use 0 for the start and the whole"}
	}
	return nil
}

// pageEnd returns where the page that starts at start ends. It takes at least one character.
func pageEnd(text string, start, budget int) int {
	for room := budget; room > 0; room-- {
		limit := start + tokens.Fit(text[start:], room)
		if limit == len(text) {
			return limit
		}
		// A cut can change how the last words are tokenised, so count again.
		if end := bestCut(text, start, limit, budget); end > start && tokens.Count(text[start:end]) <= budget {
			return end
		}
	}
	_, size := utf8.DecodeRuneInString(text[start:])
	return start + size
}

// bestCut returns the best place up to limit to end a page.
func bestCut(text string, start, limit, budget int) int {
	var next outline.Block // the block that limit falls in
	cut := start           // the last boundary that leaves no heading behind
	leadIn := false
	for next = range outline.Blocks(text) {
		if next.Start > start && !leadIn {
			cut = next.Start
		}
		if next.End > limit {
			break
		}
		leadIn = next.LeadsIn(text)
	}
	fits := func(from int) bool { return from+tokens.Fit(text[from:next.End], budget) == next.End }
	half := start + (limit-start)/2
	switch {
	case cut > start && (cut >= half || fits(cut)):
		return cut
	case next.Start > start && (next.Start >= half || fits(next.Start)):
		if cut > start {
			return cut
		}
		return next.Start // better a heading apart than code in two
	}
	for _, separator := range []string{"\n\n", "\n", ". ", "。", " ", ","} {
		if i := strings.LastIndex(text[start:limit], separator); i >= 0 && (start+i >= half || separator == "\n" && start+i > next.Start && lineFits(text[start+i+1:], budget)) {
			return start + i + len(separator)
		}
	}
	return limit
}

func lineFits(text string, budget int) bool {
	return strings.Contains(text[:tokens.Fit(text, budget)], "\n")
}

func headingsOf(text string) []Heading {
	var headings []Heading
	for b := range outline.Blocks(text) {
		n := len(headings)
		crowded := n > 0 && b.Level >= headings[n-1].Level && b.Start-headings[n-1].Offset < len(text)/maxSections
		if b.Level > 0 && b.Start > 0 && !crowded {
			headings = append(headings, Heading{Title: b.Title, Level: b.Level, Offset: b.Start})
		}
	}
	return headings
}

// firstPage makes room for an outline on a first page that would end at end. offsetOf gives the offset of a byte of text.
func firstPage(text string, budget, end int, headings []Heading, offsetOf func(int) int) ([]Heading, int) {
	from := func(at int) []Heading {
		i, _ := slices.BinarySearchFunc(headings, offsetOf(at), func(h Heading, offset int) int { return h.Offset - offset })
		return headings[i:]
	}
	most := max(budget/outlineShare, min(minOutlineTokens, budget/2))
	// A shorter page leaves more headings to list, so settle the two in turn.
	for reserved := 0; ; {
		entries, cost := fitOutline(from(end), most)
		if cost <= reserved {
			return entries, end
		}
		reserved = cost
		shorter := pageEnd(text, 0, budget-reserved)
		if startsBlock(text, end) && !startsBlock(text, shorter) {
			// The outline is not worth splitting a block for: it gets what is left.
			end = min(end, firstBoundaryAfter(text, shorter))
			entries, _ = fitOutline(from(end), budget-tokens.Count(text[:end]))
			return entries, end
		}
		end = shorter
	}
}

func startsBlock(text string, offset int) bool { return firstBoundaryAfter(text, offset) == offset }

// firstBoundaryAfter returns the first end of a block at or after offset.
func firstBoundaryAfter(text string, offset int) int {
	for b := range outline.Blocks(text) {
		if b.End >= offset {
			return b.End
		}
	}
	return len(text)
}

func entryCost(h Heading) int {
	const longOffsetTokens = 2
	if h.Offset >= pageStride {
		return entryTokens + longOffsetTokens + tokens.Count(h.Title)
	}
	return entryTokens + tokens.Count(h.Title)
}

// fitOutline picks the headings that fit budget, and returns their cost. It gives
// up the deepest level first, and then thins out the rest evenly.
func fitOutline(headings []Heading, budget int) (entries []Heading, cost int) {
	top, depth := 6, 0
	for _, h := range headings {
		top, depth = min(top, h.Level), max(depth, h.Level)
	}
	room := budget / entryTokens
	for step := 1; step <= len(headings); {
		entries, cost = entries[:0], 0
		kept, shallower := 0, 0
		for _, h := range headings {
			if h.Level > depth {
				continue
			}
			if h.Level < depth {
				shallower++
			}
			if kept++; (kept-1)%step == 0 && cost <= budget {
				h.Title = str.Clip(outline.DropLinks(h.Title), maxEntryText)
				entries, cost = append(entries, h), cost+entryCost(h)
			}
		}
		switch {
		case cost <= budget:
			return entries, cost
		case depth > top && (shallower >= 3 || kept == shallower):
			depth--
		default:
			step = max(step+1+step/4, kept/(room+1))
		}
	}
	return nil, 0
}
