package document

import (
	"context"
	"errors"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/document/fetch"
	"github.com/mcpack-dev/mcpack/internal/document/pdf"
)

var pdfFormat = entry{
	name: "a PDF", extensions: []string{".pdf"}, mediaTypes: []string{"application/pdf"},
	signed: isPDF, convert: fromPDF, paged: true, openable: true,
}

// isPDF allows junk before the signature, as readers do, unless the body may be a text that just mentions it.
func isPDF(body string, claimed bool) bool {
	head := body[:min(len(body), 1024)]
	return strings.HasPrefix(strings.TrimLeft(head, "\ufeff \t\r\n"), "%PDF-") || claimed && strings.Contains(head, "%PDF-")
}

// IsPDF reports whether res is a PDF, which [OpenPDF] can read a page at a time.
func IsPDF(res *fetch.Resource) bool { return isPDF(res.Body, labelledFormat(res) == PDF) }

// OpenPDF opens res for reading. The Reader must be closed.
func OpenPDF(ctx context.Context, res *fetch.Resource, opts Options) (*pdf.Reader, error) {
	how := pdf.Options{Pages: opts.Pages, Full: opts.Full, NoLinks: opts.NoLinks}
	how.CacheDir = opts.CacheDir
	r, err := pdf.Open(ctx, res.Body, how)
	if errors.Is(err, pdf.ErrEncrypted) || errors.Is(err, pdf.ErrScanned) || errors.Is(err, pdf.ErrBroken) {
		return nil, refuse("%v", err)
	}
	return r, err
}

func fromPDF(ctx context.Context, res *fetch.Resource, opts Options) (Result, error) {
	r, err := OpenPDF(ctx, res, opts)
	if err != nil {
		return Result{}, err
	}
	defer r.Close()
	text, err := r.Text()
	return Result{Title: r.Title, Markdown: text}, err
}
