// Package pdf turns a PDF into Markdown, a page at a time. A page's text depends
// only on the file, so that pages read on their own join to exactly the whole.
// Package pdfium reads what is drawn, and package layout makes sense of it.
package pdf

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/mcpack-dev/mcpack/internal/base/tokens"
	"github.com/mcpack-dev/mcpack/internal/document/pagerange"
	"github.com/mcpack-dev/mcpack/internal/document/pdf/layout"
	"github.com/mcpack-dev/mcpack/internal/document/pdf/pdfium"
)

// Why a PDF cannot be read. Each message says what to do instead.
var (
	ErrEncrypted = pdfium.ErrEncrypted
	ErrBroken    = pdfium.ErrBroken
	ErrScanned   = errors.New("the PDF has no text layer, so it is probably scanned; run OCR on it (ocrmypdf) and pack the result")
)

// MarkerPrefix starts the line that opens each page: <!-- page 3 -->.
const MarkerPrefix = "<!-- page "

// A document's style is measured on its first pages, and on others spread over the rest.
const firstSamples, spreadSamples = 4, 8

// Options adjust a conversion.
type Options struct {
	pdfium.Options
	Pages pagerange.Range
	// Full keeps running headers, footers and page numbers.
	Full bool
	// NoLinks drops the targets of links.
	NoLinks bool
}

// Bookmark is an entry of the file's own table of contents.
type Bookmark = pdfium.Bookmark

// File is what is known of a PDF, with the pages that have been converted. It holds no sandbox, and is safe for concurrent use.
type File struct {
	Title string
	// Pages is the range that was asked for, with both ends set.
	Pages pagerange.Range
	// PageTokens is the mean cost of a sample of pages.
	PageTokens int

	data  string
	opts  Options
	count int
	style layout.Style

	mu    sync.Mutex // held by the open Reader
	texts map[int]string
	open  map[int]*layout.OpenTable // by page, the table at its foot
}

// Open reads what every page of a PDF depends on. It gives up when ctx ends, with the context's error.
func Open(ctx context.Context, data string, opts Options) (*Reader, error) {
	f := &File{data: data, opts: opts, texts: map[int]string{}, open: map[int]*layout.OpenTable{}}
	r := f.Resume(ctx)
	r.ahead = 0
	err := r.start()
	if err == nil {
		err = r.survey()
	}
	err = r.failure(err)
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Reader) survey() (err error) {
	r.count, r.Title = r.doc.Pages(), r.doc.Title()
	if r.count == 0 {
		return ErrBroken
	}
	r.Pages, err = r.opts.Pages.Within(r.count, "page")
	if err != nil {
		return err
	}
	var sample []*layout.Arrangement
	hasText, hasLoaded := false, false
	look := func(number int) {
		s := r.sheet(number)
		hasText, hasLoaded = hasText || s.HasText(), hasLoaded || !s.Damaged()
		sample = append(sample, s.Arrange(number, make([]*layout.Sheet, 2*layout.Reach+1), true))
	}
	for _, number := range samplePages(r.count) {
		look(number)
	}
	spread := slices.Clone(sample[max(0, len(sample)-spreadSamples):])
	for number := 1; !hasText && number <= r.count && r.ctx.Err() == nil; number++ {
		sample = nil
		look(number)
	}
	switch {
	case !hasLoaded, !hasText && r.isCutShort():
		return ErrBroken
	case !hasText:
		return ErrScanned
	}
	r.style = layout.Measure(sample)
	for _, a := range spread {
		r.PageTokens += tokens.Count(MarkerPrefix + "1 -->\n\n" + a.Markdown(r.style, r.opts.NoLinks))
	}
	r.PageTokens /= len(spread)
	return nil
}

func samplePages(count int) []int {
	var numbers []int
	for n := 1; n <= min(count, firstSamples); n++ {
		numbers = append(numbers, n)
	}
	rest := count - len(numbers)
	taken := min(rest, spreadSamples)
	for i := range taken {
		numbers = append(numbers, firstSamples+1+(2*i+1)*rest/(2*taken))
	}
	return numbers
}

// isCutShort reports a file without its end. PDFium reads what is there, and says nothing of the rest.
func (f *File) isCutShort() bool {
	const tail = 64 << 10 // some servers and signing tools append to a file
	end := f.data[max(0, len(f.data)-tail):]
	i := strings.LastIndex(end, "%%EO")
	return i < 0 && !strings.Contains(end, "trailer") && !strings.Contains(end, "startxref") || i >= 0 && strings.Contains(end[i:], " obj")
}

// Size returns the bytes that f holds, or will once all its pages are read.
func (f *File) Size() int {
	const bytesPerToken = 4
	return len(f.data) + bytesPerToken*f.PageTokens*(f.Pages.To-f.Pages.From+1)
}
