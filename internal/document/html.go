package document

import (
	"context"
	"errors"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/document/extract"
	"github.com/mcpack-dev/mcpack/internal/document/fetch"
)

var htmlFormat = entry{
	name: "a web page", extensions: []string{".html", ".htm", ".xhtml"}, mediaTypes: []string{"text/html", "application/xhtml+xml"},
	convert: fromHTML, openable: true,
}

// ErrHandedShell is what [Options.RejectShell] reports.
var ErrHandedShell = errors.New("this HTML is an empty shell, with no text until its JavaScript runs; " +
	"open the page in a browser, and pass the HTML as it is once rendered")

func fromHTML(_ context.Context, res *fetch.Resource, opts Options) (Result, error) {
	how := extract.Options{BaseURL: res.URL, Full: opts.Full, NoLinks: opts.NoLinks, Rendered: res.Handed}
	page, err := extract.HTML(res.Body, how)
	if how.Rendered && opts.RejectShell && strings.TrimSpace(page.Markdown) == "" {
		how.Rendered = false
		if _, err := extract.HTML(res.Body, how); err != nil {
			return Result{}, ErrHandedShell
		}
	}
	return Result{Title: page.Title, Markdown: page.Markdown, Markup: res.Body}, err
}
