// Package epub reads an EPUB book: its chapters in reading order, each through the renderer that web pages use.
package epub

import (
	"context"
	"html"
	"regexp"
	"strings"
	"sync"

	"github.com/mcpack-dev/mcpack/internal/document/bundle"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
	"github.com/mcpack-dev/mcpack/internal/document/fetch"
	"github.com/mcpack-dev/mcpack/internal/document/markdown"
)

const container = "META-INF/container.xml"

const errDRM bundle.Error = "the book is encrypted with DRM; get a copy without it, and pack that"

// Book is a converted book.
type Book struct {
	Title    string
	Markdown string
	// Notes say what could not be read.
	Notes []string
}

// Is tells a book by its content.
func Is(data string) bool {
	return strings.HasPrefix(data, "PK\x03\x04") && bundle.Open(context.Background(), data).Has(container)
}

// Convert reads a book. What is wrong with the file itself is a [bundle.Error].
func Convert(ctx context.Context, data string, style markdown.Options) (Book, error) {
	b := bundle.Open(ctx, data)
	index := b.XML(container).Find("rootfile").Attr("full-path")
	b.Need(index)
	root := b.XML(index)
	files := map[string]string{}
	for item := range root.Child("manifest").Each("item") {
		files[item.Attr("id")] = bundle.Resolve(index, item.Attr("href"))
	}
	locked := map[string]bool{} // fonts alone are, in many books that anyone may read
	for ref := range b.XML("META-INF/encryption.xml").All("CipherReference") {
		locked[bundle.Resolve("", ref.Attr("URI"))] = true
	}

	book := Book{Title: strings.Join(strings.Fields(root.Child("metadata").Find("title").Value()), " ")}
	var chapters []string
	for entry := range root.Child("spine").Each("itemref") {
		name := files[entry.Attr("idref")]
		if locked[name] {
			return Book{}, errDRM
		}
		source, err := (&fetch.Resource{Body: b.Bytes(name)}).Text()
		if err != nil || !b.Has(name) {
			book.Notes = []string{"some chapters are missing or are not text, and were not read"}
		}
		if text := markdown.Analyze(dom.Parse(asHTML(source))).Markdown(style); text != "" {
			chapters = append(chapters, text)
		}
	}
	if len(chapters) == 0 {
		book.Notes = append(book.Notes, "the book holds no text; pictures are not read")
	}
	book.Markdown = strings.Join(chapters, "\n\n")
	return book, b.Err()
}

type patterns struct{ empty, verbatim, inner *regexp.Regexp }

var xhtml = sync.OnceValue(func() patterns {
	return patterns{
		empty:    regexp.MustCompile(`^<([\w:-]+)[^<>]*/>$`),
		verbatim: regexp.MustCompile(`(?s)<!\[CDATA\[.*?\]\]>`),
		inner:    regexp.MustCompile(`\s(href|src)\s*=\s*(["'])[^"':#]*(#[^"']*)?["']`),
	}
})

// asHTML rewrites what HTML would misread, as <title/>, which it takes as never
// closed. It also drops the paths of links, which mean nothing outside the book.
func asHTML(source string) string {
	if strings.Contains(source, "<![CDATA[") {
		source = xhtml().verbatim.ReplaceAllStringFunc(source, func(section string) string {
			return html.EscapeString(section[len("<![CDATA[") : len(section)-len("]]>")])
		})
	}
	var out strings.Builder
	for piece := range strings.SplitAfterSeq(source, ">") {
		start := max(strings.LastIndexByte(piece, '<'), 0)
		tag := piece[start:]
		if strings.HasPrefix(tag, "<") && (strings.Contains(tag, "href") || strings.Contains(tag, "src")) {
			tag = xhtml().inner.ReplaceAllString(tag, " $1=$2$3$2")
		}
		if found := xhtml().empty.FindStringSubmatch(tag); found != nil && found[1] != "br" {
			tag = strings.TrimSuffix(tag, "/>") + "></" + found[1] + ">"
		}
		out.WriteString(piece[:start])
		out.WriteString(tag)
	}
	return out.String()
}
