package document

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/document/fetch"
	"github.com/mcpack-dev/mcpack/internal/document/notebook"
)

// Format is a kind of document.
type Format int

// The formats.
const (
	Markdown Format = iota
	Text            // prose, code or logs, where # starts no heading
	JSON
	HTML
	PDF
	Word
	Excel
	PowerPoint
	EPUB
	Notebook
	compound

	unlabelled Format = -1
)

// entry is all that is particular to a format.
type entry struct {
	name       string // as a sentence starts with it
	extensions []string
	mediaTypes []string
	// signed recognises a binary format by its bytes, given whether its name or media type claims it. Text formats have none.
	signed func(body string, claimed bool) bool
	// convert is given a text format's body as UTF-8.
	convert func(context.Context, *fetch.Resource, Options) (Result, error)
	// paged formats take Options.Pages.
	paged bool
	// openable formats seldom hold secrets, so the pack tool may open them in any folder.
	openable bool
}

var formats = [...]entry{
	Markdown: {
		name: "Markdown", extensions: []string{".md", ".markdown", ".mdx"}, mediaTypes: []string{"text/markdown", "text/x-markdown"},
		convert: verbatim, openable: true,
	},
	Text: {name: "plain text", convert: verbatim},
	JSON: {name: "JSON", extensions: []string{".json", ".jsonl", ".ndjson"}, mediaTypes: []string{"application/json"}, convert: verbatim},
	HTML: htmlFormat,
	PDF:  pdfFormat,

	Word:       wordFormat,
	Excel:      excelFormat,
	PowerPoint: powerPointFormat,
	EPUB:       epubFormat,
	Notebook:   notebookFormat,
	compound:   compoundFormat,
}

func verbatim(_ context.Context, res *fetch.Resource, _ Options) (Result, error) {
	return Result{Markdown: res.Body}, nil
}

// Openable reports whether a file's extension is that of a document, which the pack tool may open in any folder.
func Openable(name string) bool {
	f := byExtension(name)
	return f != unlabelled && formats[f].openable
}

func byExtension(name string) Format {
	ext := strings.ToLower(path.Ext(name))
	return find(func(f Format) bool { return slices.Contains(formats[f].extensions, ext) })
}

func find(match func(Format) bool) Format {
	for f := range Format(len(formats)) {
		if match(f) {
			return f
		}
	}
	return unlabelled
}

// labelledFormat returns what the media type or else the extension claims.
func labelledFormat(res *fetch.Resource) Format {
	declared := find(func(f Format) bool { return slices.Contains(formats[f].mediaTypes, res.MediaType) })
	named := byExtension(res.Path)
	switch {
	case declared != unlabelled:
		return declared
	case res.MediaType != "text/plain", named == HTML:
		return named
	case path.Ext(res.Path) == "", strings.HasPrefix(path.Base(res.Path), "llms"):
		return Markdown
	case named == unlabelled:
		return Text
	}
	return named
}

// identify returns the format of res, and its body, decoded if the format is text.
func identify(res *fetch.Resource) (Format, string, error) {
	labelled := labelledFormat(res)
	signed := find(func(f Format) bool { return formats[f].signed != nil && formats[f].signed(res.Body, f == labelled) })
	if signed != unlabelled {
		return signed, res.Body, nil
	}
	text, err := res.Text()
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n") // old Mac line ends would make it all one line
	}
	claimsBinary := labelled != unlabelled && formats[labelled].signed != nil
	switch {
	case claimsBinary && (err != nil || !isHTMLDocument(text)): // a login page may stand in for it
		return labelled, res.Body, nil
	case err != nil:
		return 0, "", err
	case notebook.Is(text):
		return Notebook, text, nil
	case isJSON(text):
		return JSON, text, nil
	case labelled == HTML && strings.ContainsAny(text, "<&"), claimsBinary:
		return HTML, text, nil
	case labelled == HTML:
		return Markdown, text, nil
	case labelled != unlabelled:
		return labelled, text, nil
	case isHTMLDocument(text), (res.Handed || path.Ext(res.Path) == "") && isHTMLFragment(text):
		return HTML, text, nil
	case path.Ext(res.Path) != "":
		return Text, text, nil
	}
	return Markdown, text, nil
}
