package fetch

import (
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

const (
	// maxDelay, in seconds, tells a page that has moved from one that logs its reader out.
	maxDelay = 10
	// maxNotice is the most text on a page that is there only to lead to another.
	maxNotice = 600
	// maxStub bounds such a page with its scripts and styles, so that few pages are parsed twice.
	maxStub = 128 << 10
)

// Leads are the addresses that a page with next to no text stands for.
type Leads struct {
	Forward *url.URL // of a meta refresh
	Frames  []*url.URL
}

// LeadsOf reads an HTML page. base, which may be nil, resolves its addresses.
func LeadsOf(page string, base *url.URL) (leads Leads) {
	if len(page) > maxStub {
		return Leads{}
	}
	tree, size := dom.Parse(page), 0
	for n := dom.Root + 1; n < tree.Len(); n++ {
		switch tree.Tag(n) {
		case dom.Text:
			size += len(strings.TrimSpace(tree.Source(n)))
		case atom.Noscript, atom.Template: // a browser obeys nothing in these
			n = tree.End(n) - 1
		case atom.Base:
			if u := address(tree.Attr(n, "href"), base); u != nil {
				base = u
			}
		case atom.Meta:
			if leads.Forward == nil && strings.EqualFold(tree.Attr(n, "http-equiv"), "refresh") {
				leads.Forward = address(refreshTarget(tree.Attr(n, "content")), base)
			}
		case atom.Frame, atom.Iframe:
			_, hidden := tree.Lookup(n, "hidden")
			hidden = hidden || tree.Attr(n, "width") == "0" || strings.Contains(strings.ReplaceAll(tree.Attr(n, "style"), " ", ""), "display:none")
			if u := address(tree.Attr(n, "src"), base); u != nil && !hidden {
				leads.Frames = append(leads.Frames, u)
			}
		}
	}
	if size > maxNotice {
		return Leads{}
	}
	return leads
}

// refreshTarget reads a value such as "0; url='/latest/'".
func refreshTarget(content string) string {
	content = strings.TrimSpace(content)
	rest := strings.TrimLeft(content, "0123456789.")
	if delay, err := strconv.ParseFloat(content[:len(content)-len(rest)], 64); err != nil || delay > maxDelay {
		return ""
	}
	rest = strings.TrimLeft(rest, ";, \t\r\n")
	if name, value, found := strings.Cut(rest, "="); found && strings.EqualFold(strings.TrimSpace(name), "url") {
		rest = value
	}
	return strings.Trim(rest, `'" `)
}

// address returns nil for anything but a web address or a relative one.
func address(ref string, base *url.URL) *url.URL {
	u, err := url.Parse(strings.TrimSpace(ref))
	if err != nil || ref == "" || u.Scheme != "" && u.Scheme != "http" && u.Scheme != "https" {
		return nil
	}
	if base == nil {
		return u
	}
	return base.ResolveReference(u)
}
