package pack

import "github.com/mcpack-dev/mcpack/internal/document/browser"

// A Browser renders web pages in an installed Chrome, Chromium or Edge. It
// starts one at the first page that needs it, and closes it after a minute's
// rest. A page from a public address reaches no private one. A Browser is safe for concurrent use.
type Browser struct {
	inner  browser.Browser
	always bool
}

// BrowserOptions adjust a [Browser]. They may be nil.
type BrowserOptions struct {
	// Always renders every web page, and not only one that is empty until its JavaScript runs.
	Always bool
	// WithoutSandbox runs the browser where it cannot sandbox itself, as under root.
	WithoutSandbox bool
}

// NewBrowser starts nothing.
func NewBrowser(opts *BrowserOptions) *Browser {
	if opts == nil {
		return &Browser{}
	}
	return &Browser{inner: browser.Browser{WithoutSandbox: opts.WithoutSandbox}, always: opts.Always}
}

// Close ends the browser, if it is running, and removes its profile. b may be nil.
func (b *Browser) Close() {
	if b != nil {
		b.inner.Close()
	}
}
