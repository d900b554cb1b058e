// Package web reads a page at its best: from its own Markdown twin if that is
// sound, and in a browser if it is empty until its scripts run.
package web

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/mcpack-dev/mcpack/internal/base/netguard"
	"github.com/mcpack-dev/mcpack/internal/document"
	"github.com/mcpack-dev/mcpack/internal/document/browser"
	"github.com/mcpack-dev/mcpack/internal/document/extract"
	"github.com/mcpack-dev/mcpack/internal/document/fetch"
)

// A Reader converts documents, and gets what else a web page needs.
type Reader struct {
	document.Options
	// Browser, unless nil, renders the pages that wait for their scripts or, with Always, all.
	Browser *browser.Browser
	Always  bool
	// AllowPrivate lets the browser load a page from a private address.
	AllowPrivate bool
	// Get fetches a twin. With Frugal it is used only for a page that waits for its scripts.
	Get    func(ctx context.Context, u *url.URL) (*fetch.Resource, error)
	Frugal bool
}

const placeholderNote = "The main part of this page is a placeholder that JavaScript fills"

// Unrendered is an [extract.ErrShell] that says why the browser did not help.
type Unrendered struct{ Cause error }

func (e Unrendered) Error() string { return "it needs JavaScript, and " + e.Cause.Error() }
func (Unrendered) Unwrap() error   { return extract.ErrShell }

// Convert reads res. address is what was asked for, with its credentials and fragment, or nil if nothing was fetched.
func (r Reader) Convert(ctx context.Context, res *fetch.Resource, address *url.URL) (document.Result, error) {
	got, err := document.Convert(ctx, res, r.Options)
	isShell := errors.Is(err, extract.ErrShell)
	if !isShell && (err != nil || got.Format != document.HTML || res.Handed && !r.RejectShell) {
		return got, err
	}
	waits := isShell || extract.HasPlaceholder(got.Markup, got.Markdown)
	if address != nil {
		address = arrivedAt(address, res.URL)
		if twin, sound := r.twin(ctx, got, address, waits); sound {
			return twin, nil
		}
	}
	if r.Browser == nil || address == nil || !waits && !r.Always {
		if waits {
			got.Notes = append(got.Notes, placeholderNote+", and it was not rendered.")
		}
		return got, err
	}
	rendered, err := r.render(ctx, address)
	switch {
	case err == nil, ctx.Err() != nil:
		return rendered, err
	case isShell:
		return got, Unrendered{err}
	case waits:
		got.Notes = append(got.Notes, fmt.Sprintf("%s, and it was not rendered: %v.", placeholderNote, err))
	default:
		got.Notes = append(got.Notes, fmt.Sprintf("This page was not rendered: %v.", err))
	}
	return got, nil
}

// arrivedAt returns the address after redirects, with the credentials that were given for that server.
func arrivedAt(asked, redacted *url.URL) *url.URL {
	if netguard.RedactURL(asked).String() == redacted.String() {
		return asked
	}
	final := *redacted
	final.Fragment = asked.Fragment
	if sameServer(asked, redacted) {
		final.User = asked.User
		if netguard.RedactURL(asked).RawQuery == redacted.RawQuery {
			final.RawQuery = asked.RawQuery
		}
	}
	return &final
}

func sameServer(a, b *url.URL) bool { return a.Scheme == b.Scheme && a.Host == b.Host }

func (r Reader) render(ctx context.Context, address *url.URL) (document.Result, error) {
	page, err := r.Browser.Render(ctx, browser.Request{URL: address, AllowPrivate: r.AllowPrivate, IsWaiting: isWaiting})
	if err != nil {
		return document.Result{}, err
	}
	shown := &fetch.Resource{Body: page.HTML, MediaType: "text/html", Charset: "utf-8", Handed: true, URL: netguard.RedactURL(page.URL)}
	got, err := document.Convert(ctx, shown, r.Options)
	switch {
	case err != nil:
	case got.Markdown == "":
		err = errors.New("the page stayed empty in the browser")
	case isWaiting(page.HTML):
		got.Notes = append(got.Notes, placeholderNote+", and it stayed so in the browser.")
	case !page.Settled:
		got.Notes = append(got.Notes, "This page was still changing when it was read.")
	}
	return got, err
}

func isWaiting(html string) bool {
	page, err := extract.HTML(html, extract.Options{})
	return err != nil || extract.HasPlaceholder(html, page.Markdown)
}
