package web

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
	"github.com/mcpack-dev/mcpack/internal/document/outline"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

const (
	// A sound twin has leastShared of the page's words: one that is stale, or only names the components that fill the page, has fewer.
	leastShared = 0.8
	// It is at most mostGrowth times as long, plus spareBytes. A longer one is the whole site's.
	mostGrowth, spareBytes = 3, 4 << 10
)

// twin returns the Markdown that page names as its alternate, if that can stand for it. A page that waits has no text to compare with.
func (r Reader) twin(ctx context.Context, page document.Result, address *url.URL, waits bool) (_ document.Result, sound bool) {
	if r.Full || r.Always || r.Frugal && !waits {
		return page, false
	}
	u := twinAddress(page.Markup, address)
	if u == nil {
		return page, false
	}
	res, err := r.Get(ctx, u)
	if err != nil || !sameServer(res.URL, address) {
		return page, false
	}
	twin, err := document.Convert(ctx, res, r.Options)
	if err != nil || twin.Format != document.Markdown && twin.Format != document.Text || isErrorPage(twin.Markdown) {
		return page, false
	}
	twin.Format, twin.Title, twin.Markup = document.Markdown, cmp.Or(page.Title, twin.Title), page.Markup
	has := func(doc document.Result) bool {
		_, found := outline.Find(doc, address.Fragment)
		return found
	}
	return twin, waits || agrees(twin.Markdown, page.Markdown) && (address.Fragment == "" || has(twin) || !has(page))
}

// twinAddress returns nil unless the page names a twin on its own server.
func twinAddress(markup string, address *url.URL) *url.URL {
	if !str.ContainsAny(markup, "text/markdown", "text/x-markdown") {
		return nil
	}
	tree, base := dom.Parse(markup), address
	for n := range tree.Len() {
		tag := tree.Tag(n)
		if tag != atom.Base && tag != atom.Link {
			continue
		}
		u, err := base.Parse(strings.TrimSpace(tree.Attr(n, "href")))
		switch {
		case err != nil:
		case tag == atom.Base:
			base = u
		case dom.HasWord(tree.Attr(n, "rel"), "alternate") && strings.Contains(tree.Attr(n, "type"), "markdown") && sameServer(u, address):
			u.User = address.User
			return u
		}
	}
	return nil
}

// isErrorPage spots what a site that answers 200 to everything sends for a file that it lacks.
func isErrorPage(text string) bool {
	const shortNotice = 500
	first, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), "\n")
	return first == "" || len(text) < shortNotice && str.ContainsAny(first, "404", "not found", "not exist")
}

func agrees(twin, page string) bool {
	if len(twin) > mostGrowth*len(page)+spareBytes {
		return false
	}
	has := map[string]bool{}
	for _, word := range rank.Words(twin) {
		has[word] = true
	}
	words, shared := rank.Words(outline.DropLinks(page)), 0
	for _, word := range words {
		if has[word] {
			shared++
		}
	}
	return float64(shared) >= leastShared*float64(len(words))
}
