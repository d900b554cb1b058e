package pack

import (
	"context"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/base/tokens"
	"github.com/mcpack-dev/mcpack/internal/document"
	"github.com/mcpack-dev/mcpack/internal/document/fetch"
	"github.com/mcpack-dev/mcpack/internal/document/outline"
	"github.com/mcpack-dev/mcpack/internal/document/web"
)

// maxTitle keeps an unclosed title element from putting a whole page outside the token budget.
const maxTitle = 300

// fill converts res, and sets the title, the text and the counts.
func (d *Document) fill(ctx context.Context, from origin, res *fetch.Resource, reader web.Reader) error {
	got, err := reader.Convert(ctx, res, from.address)
	if err != nil {
		return err
	}
	d.set(got, from.fragment, reader.NoLinks)
	return nil
}

func (d *Document) set(got document.Result, fragment string, noLinks bool) {
	d.Title, d.Text = got.Title, got.Markdown
	if d.Title == "" && !slices.Contains([]document.Format{document.HTML, document.Text, document.JSON}, got.Format) {
		d.Title = outline.Title(d.Text)
	}
	d.Title = strings.Clone(str.Clip(d.Title, maxTitle)) // or it would keep a large page in memory
	if got.Markup != "" {
		d.Stats.RawTokens, d.Stats.RawEstimated = tokens.Sample(got.Markup)
	}
	if got.Format == document.Markdown && got.Markup == "" && noLinks {
		d.Stats.RawTokens = tokens.Count(d.Text)
	}
	if noLinks && (got.Format == document.Markdown || got.Format == document.Notebook) {
		d.Text = outline.DropLinks(d.Text)
	}

	got.Markdown = d.Text
	place := placeOf(&got, fragment)
	notes, body := noteLines(got.Notes), d.Text
	d.Text = notes + body
	d.Stats.CleanTokens = tokens.Count(d.Text)
	d.Stats.FinalTokens = d.Stats.CleanTokens
	if d.Stats.RawTokens == 0 {
		d.Stats.RawTokens = d.Stats.CleanTokens
	}
	if ordered := startAt(body, place, d.Query, got.Format); ordered != body {
		d.Text = notes + ordered
		d.Stats.FinalTokens = tokens.Count(d.Text)
	}
	d.Stats.computeSavings()
}

// noteLines writes a converter's notes to stand above the text, where no reader can miss them.
func noteLines(notes []string) string {
	if len(notes) == 0 {
		return ""
	}
	return "<!-- note: " + strings.Join(notes, " -->\n<!-- note: ") + " -->\n\n"
}
