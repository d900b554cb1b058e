package document

import (
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/netguard"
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

// sparseText is the most Markdown on a page whose content may be at another address.
const sparseText = 400

func fromHTML(_ context.Context, res *fetch.Resource, opts Options) (Result, error) {
	how := extract.Options{BaseURL: res.URL, Full: opts.Full, NoLinks: opts.NoLinks, Rendered: res.Handed}
	page, err := extract.HTML(res.Body, how)
	if len(page.Markdown) < sparseText {
		if leads := describeLeads(res); leads != "" {
			return Result{Title: page.Title, Markdown: strings.TrimSpace(page.Markdown + leads), Markup: res.Body}, nil
		}
	}
	if how.Rendered && opts.RejectShell && strings.TrimSpace(page.Markdown) == "" {
		how.Rendered = false
		if _, err := extract.HTML(res.Body, how); err != nil {
			return Result{}, ErrHandedShell
		}
	}
	return Result{Title: page.Title, Markdown: page.Markdown, Markup: res.Body}, err
}

// describeLeads names the addresses that a page forwards to or frames, each in a paragraph.
func describeLeads(res *fetch.Resource) string {
	var text strings.Builder
	name := func(verb string, u *url.URL) {
		public := netguard.RedactURL(u)
		public.RawQuery = strings.NewReplacer(" ", "%20", "<", "%3C", ">", "%3E").Replace(public.RawQuery)
		text.WriteString("\n\nThis page " + verb + " <" + public.String() + ">, which was not read.")
	}
	leads := fetch.LeadsOf(res.Body, res.URL)
	if leads.Forward != nil {
		name("forwards to", leads.Forward)
	}
	for _, u := range leads.Frames {
		name("frames", u)
	}
	return text.String()
}
