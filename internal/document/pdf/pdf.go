// Package pdf turns a PDF into Markdown with paragraphs, headings, code and
// page markers. PDFium reads the file inside a WebAssembly sandbox that has no
// access to files or the network, and that lives only as long as the call.
package pdf

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/klippa-app/go-pdfium"
	"github.com/tetratelabs/wazero"
)

// Why a PDF cannot be read. Each message says what to do instead.
var (
	ErrEncrypted = errors.New("the PDF is encrypted and needs a password; save a copy without one (qpdf --decrypt) and pack that")
	ErrScanned   = errors.New("the PDF has no text layer, so it is probably scanned; run OCR on it (ocrmypdf) and pack the result")
	ErrBroken    = errors.New("the PDF is broken or cut short; download or export it again")
)

// Options adjust a conversion.
type Options struct {
	// CacheDir keeps the compiled reader, which otherwise takes seconds to
	// build on every call. It is created if need be, and may be empty.
	CacheDir string
	// Full keeps running headers, footers and page numbers.
	Full bool
}

// Document is a converted PDF.
type Document struct {
	Title    string
	Markdown string
}

// Convert reads a PDF. It gives up when ctx ends, with the context's error.
func Convert(ctx context.Context, data string, opts Options) (doc Document, err error) {
	err = withPDFium(ctx, wazero.NewRuntimeConfig(), opts.CacheDir, func(lib pdfium.Pdfium) error {
		doc, err = convert(ctx, lib, data, opts.Full)
		return err
	})
	if ctx.Err() != nil {
		return Document{}, ctx.Err()
	}
	return doc, err
}

func convert(ctx context.Context, lib pdfium.Pdfium, data string, full bool) (Document, error) {
	title, pages, err := read(ctx, lib, data)
	if err != nil {
		return Document{}, err
	}
	hasText, hasLoaded := false, false
	for _, p := range pages {
		hasText, hasLoaded = hasText || len(p.lines) > 0, hasLoaded || !p.broken
	}
	switch {
	case !hasLoaded:
		return Document{}, ErrBroken
	case !hasText:
		return Document{}, ErrScanned
	}
	return Document{Title: strings.Join(strings.Fields(title), " "), Markdown: layOut(pages, full)}, nil
}

// MarkerPrefix starts the line that opens each page: <!-- page 3 -->.
const MarkerPrefix = "<!-- page "

func marker(number int, p page) string {
	note := ""
	switch {
	case p.broken:
		note = ": damaged, could not be read"
	case len(p.lines) == 0:
		note = ": no text (blank or scanned)"
	}
	return MarkerPrefix + strconv.Itoa(number) + note + " -->"
}
