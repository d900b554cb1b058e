package document

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/document/fetch"
	"github.com/mcpack-dev/mcpack/internal/document/pdf"
)

// pdfTimeout is ample for thousands of pages, and ends a file that makes the reader loop.
const pdfTimeout = 60 * time.Second

var pdfFormat = entry{
	name: "a PDF", extensions: []string{".pdf"}, mediaTypes: []string{"application/pdf"},
	signed: isPDF, convert: fromPDF, openable: true,
}

// isPDF allows junk before the signature, as readers do, unless the body may be a text that just mentions it.
func isPDF(body string, claimed bool) bool {
	head := body[:min(len(body), 1024)]
	return strings.HasPrefix(strings.TrimLeft(head, "\ufeff \t\r\n"), "%PDF-") || claimed && strings.Contains(head, "%PDF-")
}

func fromPDF(ctx context.Context, res *fetch.Resource, opts Options) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, pdfTimeout)
	defer cancel()
	doc, err := pdf.Convert(ctx, res.Body, pdf.Options{CacheDir: opts.CacheDir, Full: opts.Full})
	if errors.Is(err, pdf.ErrEncrypted) || errors.Is(err, pdf.ErrScanned) || errors.Is(err, pdf.ErrBroken) {
		return Result{}, refuse("%v", err)
	}
	return Result{Title: doc.Title, Markdown: doc.Markdown}, err
}
