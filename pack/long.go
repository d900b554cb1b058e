package pack

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/base/tokens"
	"github.com/mcpack-dev/mcpack/internal/document"
	"github.com/mcpack-dev/mcpack/internal/document/outline"
	"github.com/mcpack-dev/mcpack/internal/document/pdf"
)

const (
	// A PDF of up to shortPDF pages is read whole, for exact counts. Without
	// bookmarks so is one of up to unmarkedPDF, for an outline of its headings.
	shortPDF, unmarkedPDF = 32, 64

	// An offset in a long PDF is a page number times pageStride, plus a byte of that
	// page's text or else bookmarkBase and the index of a bookmark. Smaller ones count bytes of the whole.
	pageStride   = 1_000_000_000
	bookmarkBase = 900_000_000

	// pageEntries is how many page numbers stand in for bookmarks in an outline.
	pageEntries = 20
)

// longPDF pages through a PDF without reading all of it.
type longPDF struct {
	file      *pdf.File
	bookmarks []pdf.Bookmark
}

// pageReader gives the Markdown of a PDF's pages.
type pageReader interface {
	Page(number int) (string, error)
}

// openLong sets the title and the estimated counts of doc. If the PDF is short, it fills in all of doc and returns nil.
func openLong(r *pdf.Reader, doc *Document) (*longPDF, error) {
	l, count := &longPDF{file: r.File}, r.Pages.To-r.Pages.From+1
	if count > shortPDF {
		bookmarks, err := r.Bookmarks()
		if err != nil {
			return nil, err
		}
		l.bookmarks = slices.DeleteFunc(bookmarks, func(b pdf.Bookmark) bool { return b.Page < r.Pages.From || b.Page > r.Pages.To })
	}
	if count <= unmarkedPDF && len(l.bookmarks) < 2 {
		text, err := r.Text()
		doc.set(document.Result{Format: document.PDF, Title: r.Title, Markdown: text}, "", false)
		return nil, err
	}
	var err error
	first := ""
	if r.Title == "" {
		first, err = r.Page(r.Pages.From)
	}
	doc.Title = str.Clip(cmp.Or(r.Title, outline.Title(first)), maxTitle)
	doc.Stats = textStats(count*r.PageTokens, true)
	return l, err
}

func textStats(count int, estimated bool) Stats {
	return Stats{RawTokens: count, CleanTokens: count, FinalTokens: count, RawEstimated: estimated, Estimated: estimated}
}

// window is the text of a run of pages.
type window struct {
	text   string
	first  int   // the number of its first page
	starts []int // where each page starts in text
}

// offset returns the offset of a byte of w.
func (w window) offset(at int) int {
	i, found := slices.BinarySearch(w.starts, at)
	if !found {
		i--
	}
	return (w.first+i)*pageStride + at - w.starts[i]
}

// page returns doc with the text of one page of output.
func (l *longPDF) page(r pageReader, doc Document, offset, maxTokens int) (*Document, error) {
	pages := l.file.Pages
	if offset > 0 && offset < pageStride {
		w, err := l.read(r, pages.From, 0, 0)
		if err != nil {
			return nil, err
		}
		doc.Text, doc.Stats = w.text, textStats(tokens.Count(w.text), false)
		return doc.Page(offset, maxTokens)
	}
	number, start, err := l.resolve(r, offset)
	if err != nil {
		return nil, err
	}
	w, err := l.read(r, number, start, maxTokens)
	if err != nil {
		return nil, err
	}
	end := len(w.text)
	if maxTokens > 0 {
		end = pageEnd(w.text, start, maxTokens)
	}
	switch {
	case offset == 0 && end < len(w.text):
		doc.Outline, end = firstPage(w.text, maxTokens, end, l.headings(w), w.offset)
	case offset == 0:
		doc.Stats = textStats(tokens.Count(w.text), false)
	}
	doc.Text = w.text[start:end]
	if end < len(w.text) {
		doc.NextOffset = w.offset(end)
	}
	return &doc, nil
}

// resolve returns the page that an offset is on, and the byte of its text.
func (l *longPDF) resolve(r pageReader, offset int) (number, start int, err error) {
	pages := l.file.Pages
	if offset == 0 {
		return pages.From, 0, nil
	}
	number, start = offset/pageStride, offset%pageStride
	unknown := &Error{Code: CodeUsage, Message: fmt.Sprintf(
		"offset %d is not in this PDF; pass a next_offset or an outline's offset with the same options, or ask for pages within %d-%d", offset, pages.From, pages.To)}
	if number < pages.From || number > pages.To {
		return 0, 0, unknown
	}
	text, err := r.Page(number)
	switch i := start - bookmarkBase; {
	case err != nil:
		return 0, 0, err
	case i >= 0 && i < len(l.bookmarks) && l.bookmarks[i].Page == number:
		return number, findTitle(text, l.bookmarks[i].Title), nil
	case start > len(text):
		return 0, 0, unknown
	}
	return number, str.Start(text, start), nil
}

// read takes pages until their text from start on is more than budget, or else all that are left.
func (l *longPDF) read(r pageReader, first, start, budget int) (window, error) {
	w := window{first: first}
	var text strings.Builder
	cost, skip := 0, start
	for number := first; number <= l.file.Pages.To; number++ {
		page, err := r.Page(number)
		if err != nil {
			return w, err
		}
		w.starts = append(w.starts, text.Len())
		text.WriteString(page)
		if budget == 0 {
			continue
		}
		cost, skip = cost+tokens.Count(page[skip:]), 0
		if rest := text.String()[start:]; cost > budget && tokens.Fit(rest, budget) < len(rest) {
			break
		}
	}
	w.text = text.String()
	return w, nil
}

// headings returns the bookmarks as an outline. Those past w get offsets that are resolved when they are asked for.
func (l *longPDF) headings(w window) []Heading {
	var headings []Heading
	unread := w.first + len(w.starts)
	for i, b := range l.bookmarks {
		offset := b.Page*pageStride + bookmarkBase + i
		if b.Page < unread {
			page := append(slices.Clone(w.starts), len(w.text))[b.Page-w.first:]
			offset = b.Page*pageStride + findTitle(w.text[page[0]:page[1]], b.Title)
		}
		headings = append(headings, Heading{Title: b.Title, Level: b.Level, Offset: offset})
	}
	if len(headings) < 2 {
		step := max(1, (l.file.Pages.To-unread+pageEntries)/pageEntries)
		for number := unread; number <= l.file.Pages.To; number += step {
			headings = append(headings, Heading{Title: "Page " + strconv.Itoa(number), Level: 1, Offset: number * pageStride})
		}
	}
	slices.SortStableFunc(headings, func(a, b Heading) int { return cmp.Compare(a.Offset, b.Offset) })
	return headings
}

// findTitle returns where a bookmark's heading starts in the text of its page, or else zero.
// The two often differ in their numbering and punctuation.
func findTitle(text, title string) int {
	letters := func(s string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, s)
	}
	want := letters(title)
	found, best := 0, 0
	for b := range outline.Blocks(text) {
		line, _, _ := strings.Cut(text[b.Start:b.End], "\n")
		got, score := letters(outline.DropLinks(line)), 0
		switch {
		case got == "" || want == "" || strings.HasPrefix(line, pdf.MarkerPrefix):
			continue
		case got == want:
			score = 3
		case strings.HasSuffix(got, want) && len(got) < len(want)+len("appendix100"), strings.HasSuffix(want, got) && 2*len(got) > len(want):
			score = 2
		case strings.HasPrefix(got, want):
			score = 1
		}
		if score > 0 && b.Level > 0 {
			score += 2
		}
		if score > best {
			found, best = b.Start, score
		}
	}
	return found
}
