// Package office reads Word, Excel and PowerPoint files. It writes what they
// show as HTML, and leaves the Markdown to the renderer that web pages use.
package office

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/document/bundle"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
	"github.com/mcpack-dev/mcpack/internal/document/markdown"
	"github.com/mcpack-dev/mcpack/internal/document/pagerange"
)

// maxWritten bounds the HTML, of which a small file can ask for any amount by
// repeating a long string or link.
const maxWritten = 128 << 20

// Options adjust a conversion.
type Options struct {
	// Pages selects slides or sheets.
	Pages pagerange.Range
	// Full keeps hidden text, and the footer of every slide.
	Full    bool
	NoLinks bool
}

// Document is a converted file.
type Document struct {
	Title    string
	Markdown string
	// Notes say what was left out or could not be read.
	Notes []string
}

// Kind is the program that a file belongs to.
type Kind int

// The kinds. Each takes in its templates and macro-enabled variants.
const (
	Other Kind = iota
	Word
	Excel
	PowerPoint
)

// KindOf tells an Office file by its content.
func KindOf(data string) Kind {
	if !strings.HasPrefix(data, "PK\x03\x04") {
		return Other
	}
	kind, _ := (&file{Bundle: bundle.Open(context.Background(), data)}).main()
	return kind
}

// file is one conversion.
type file struct {
	*bundle.Bundle
	Document
	opts    Options
	numbers numbers
	written int
}

// Convert reads a file of any [Kind]. What is wrong with the file itself is a [bundle.Error].
func Convert(ctx context.Context, data string, opts Options) (Document, error) {
	f := &file{Bundle: bundle.Open(ctx, data), opts: opts}
	defer f.numbers.close()
	switch kind, main := f.main(); {
	case kind == Other, !f.Need(main):
		f.Fail(bundle.ErrBroken)
	case strings.HasSuffix(main, ".bin"):
		f.Fail(bundle.Error("this is a binary workbook (.xlsb); save it as .xlsx, and pack that"))
	case kind == Word:
		f.readWord(f.part(main))
	case kind == Excel:
		f.readWorkbook(f.part(main))
	default:
		f.readSlides(f.part(main))
	}
	if stored := oneLine(f.XML(f.part("").first("core-properties")).Child("title").Value()); stored != "PowerPoint Presentation" && stored != "Slide 1" {
		f.Title = cmp.Or(f.Title, stored)
	}
	if f.Markdown == "" {
		f.note("the file holds no text")
	}
	return f.Document, f.Err()
}

// main returns the name of the part that the others hang from.
func (f *file) main() (Kind, string) {
	name := f.part("").first("officeDocument")
	for t := range f.XML("[Content_Types].xml").Each("Override") {
		media := t.Attr("ContentType")
		if kind := kindNamed(media); kind != Other && strings.HasSuffix(media, ".main+xml") && strings.EqualFold(t.Attr("PartName"), "/"+strings.TrimPrefix(name, "/")) {
			return kind, name
		}
	}
	return kindNamed(name), name
}

// kindNamed reads a media type, or the name of a part.
func kindNamed(name string) Kind {
	for kind, words := range [...][]string{Word: {"word"}, Excel: {"spreadsheet", "excel", "xl/"}, PowerPoint: {"presentation", "powerpoint"}} {
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) }) {
			return Kind(kind)
		}
	}
	return Other
}

func (f *file) note(text string) {
	if !slices.Contains(f.Notes, text) {
		f.Notes = append(f.Notes, text)
	}
}

// shows reports whether to write something that may be hidden, and notes that there was such a thing.
func (f *file) shows(hidden bool) bool {
	switch {
	case !hidden:
		return true
	case f.opts.Full:
		f.note("hidden text is included")
		return true
	}
	f.note("hidden text is left out; full includes it")
	return false
}

// spend reports whether size more bytes may be written.
func (f *file) spend(size int) bool {
	f.written += size
	if f.written > maxWritten {
		f.Fail(bundle.ErrTooLarge)
	}
	return f.Err() == nil
}

func (f *file) render(out *flow) string {
	html := out.html()
	if f.Err() != nil {
		return ""
	}
	return markdown.Analyze(dom.Parse(html)).Markdown(markdown.Options{NoLinks: f.opts.NoLinks})
}

// paged writes the slides or sheets that were asked for, each with its number.
func (f *file) paged(all []*bundle.Node, unit string, write func(out *flow, number int, n *bundle.Node)) {
	pages, err := f.opts.Pages.Within(len(all), unit)
	if err != nil {
		f.Fail(err)
		return
	}
	if pages.To-pages.From+1 < len(all) {
		f.note(fmt.Sprintf("only %ss %d-%d of %d were read", unit, pages.From, pages.To, len(all)))
	}
	var texts []string
	for number := pages.From; number <= pages.To && f.Err() == nil; number++ {
		out := f.flow()
		write(out, number, all[number-1])
		texts = append(texts, f.render(out))
	}
	f.Markdown = strings.Join(texts, "\n\n")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
