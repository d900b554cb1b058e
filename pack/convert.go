package pack

import (
	"context"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/base/tokens"
	"github.com/mcpack-dev/mcpack/internal/document/extract"
	"github.com/mcpack-dev/mcpack/internal/document/fetch"
	"github.com/mcpack-dev/mcpack/internal/document/pdf"
)

const (
	// pdfTimeout is ample for thousands of pages, and ends a file that makes the reader loop.
	pdfTimeout = 60 * time.Second

	// maxTitle keeps an unclosed title element from putting a whole page outside the token budget.
	maxTitle = 300
)

// fill converts res, and sets the title, the text and the counts.
func (d *Document) fill(ctx context.Context, res *fetch.Resource, opts *Options) error {
	f, raw, err := identify(res)
	if err != nil {
		return err
	}
	switch f {
	case formatHTML:
		d.Stats.RawTokens, d.Stats.RawEstimated = tokens.Sample(raw)
		err = d.fromHTML(raw, res, opts)
	case formatPDF:
		err = d.fromPDF(ctx, raw, opts)
	case formatMarkdown:
		d.Title, d.Text = markdownTitle(raw), raw
		if opts.NoLinks {
			d.Stats.RawTokens, d.Text = tokens.Count(raw), dropLinks(raw)
		}
	default:
		d.Text = raw
	}
	if err != nil {
		return err
	}
	d.Title = strings.Clone(str.Clip(d.Title, maxTitle)) // or it would keep a large page in memory

	d.Stats.CleanTokens = tokens.Count(d.Text)
	d.Stats.FinalTokens = d.Stats.CleanTokens
	if d.Stats.RawTokens == 0 {
		d.Stats.RawTokens = d.Stats.CleanTokens
	}
	if ordered := reorder(d.Text, opts.Query, f); ordered != d.Text {
		d.Text, d.Stats.FinalTokens = ordered, tokens.Count(ordered)
	}
	d.Stats.computeSavings()
	return nil
}

func (d *Document) fromHTML(src string, res *fetch.Resource, opts *Options) error {
	how := extract.Options{BaseURL: res.URL, Full: opts.Full, NoLinks: opts.NoLinks, Rendered: res.Handed}
	page, err := extract.HTML(src, how)
	if how.Rendered && opts.RejectShell && strings.TrimSpace(page.Markdown) == "" {
		how.Rendered = false
		if _, err := extract.HTML(src, how); err != nil {
			return errHandedShell
		}
	}
	d.Title, d.Text = page.Title, page.Markdown
	return err
}

func (d *Document) fromPDF(ctx context.Context, data string, opts *Options) error {
	ctx, cancel := context.WithTimeout(ctx, pdfTimeout)
	defer cancel()
	doc, err := pdf.Convert(ctx, data, pdf.Options{CacheDir: opts.cacheDir(), Full: opts.Full})
	d.Title, d.Text = doc.Title, doc.Markdown
	if d.Title == "" {
		d.Title = markdownTitle(d.Text)
	}
	return err
}
