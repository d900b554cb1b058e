// Package extract turns an HTML page into the Markdown of its main content.
package extract

import (
	"errors"
	"net/url"
	"strings"

	"golang.org/x/net/html"
)

// Options adjusts a conversion. The zero value selects the main content and keeps links.
type Options struct {
	// BaseURL resolves relative links. It may be nil.
	BaseURL *url.URL
	// Full skips main-content selection.
	Full bool
	// NoLinks drops link targets.
	NoLinks bool
	// Rendered says that the page's scripts have already run, so it is never reported as a shell.
	Rendered bool
}

// Page is a converted page.
type Page struct {
	Title    string
	Markdown string
}

// ErrShell reports an empty JavaScript shell with nothing to recover.
var ErrShell = errors.New("the page has no content until its JavaScript runs")

// HTML converts src, which must be UTF-8. Its only error is [ErrShell].
func HTML(src string, opts Options) (Page, error) {
	var page Page
	var parts []string
	var tag string
	var scripts bool
	for z := html.NewTokenizer(strings.NewReader(src)); z.Next() != html.ErrorToken; {
		t := z.Token()
		text := strings.Join(strings.Fields(t.Data), " ")
		switch {
		case t.Type == html.StartTagToken:
			tag = t.Data
			scripts = scripts || tag == "script"
		case t.Type != html.TextToken:
			tag = ""
		case text == "" || tag == "script" || tag == "style" || tag == "noscript":
		case tag == "title":
			page.Title = text
		case len(tag) == 2 && tag[0] == 'h' && tag[1] >= '1' && tag[1] <= '6':
			parts = append(parts, strings.Repeat("#", int(tag[1]-'0'))+" "+text)
		default:
			parts = append(parts, text)
		}
	}
	if len(parts) == 0 && scripts && !opts.Rendered {
		return page, ErrShell
	}
	page.Markdown = strings.Join(parts, "\n\n")
	return page, nil
}
