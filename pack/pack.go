// Package pack turns web pages and files into compact Markdown for a model to read.
//
// HTML is cut down to its main content, and a PDF to its text. Markdown, plain
// text and JSON pass through as they are. A query moves the relevant sections
// to the top, and a token budget cuts the result into pages; neither drops
// anything. [SearchDocs] finds the passages that answer a question in a whole
// site, folder or file. The package records no history, and is safe for concurrent use.
//
// Every error that it returns is an [*Error].
package pack

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/netguard"
	"github.com/mcpack-dev/mcpack/internal/document"
	"github.com/mcpack-dev/mcpack/internal/document/fetch"
	"github.com/mcpack-dev/mcpack/internal/document/pagerange"
	"github.com/mcpack-dev/mcpack/internal/document/shelf"
	"github.com/mcpack-dev/mcpack/internal/document/web"
)

// Options adjust a call. A nil or zero Options packs the whole main content.
type Options struct {
	// Query moves the sections that match it to the top.
	Query string
	// MaxTokens and Offset select one page, as [Document.Page] does.
	MaxTokens, Offset int
	// Pages reads only some pages of a PDF, slides or sheets, counted from 1: "7", "10-20" or "10-".
	Pages string
	// Full keeps everything on a page, rather than its main content.
	Full bool
	// NoLinks keeps the text of links and drops their targets.
	NoLinks bool
	// BaseURL resolves the relative links of HTML that was not fetched.
	BaseURL string
	// RejectShell has [Content] and [Reader] report an empty JavaScript shell
	// that gives no text at all, for HTML that may not have been rendered.
	RejectShell bool

	// AllowPrivate lets [Source] reach loopback and private addresses.
	// Link-local and cloud metadata addresses are always refused.
	AllowPrivate bool
	// FetchTimeout bounds a download. Zero means 20 seconds.
	FetchTimeout time.Duration
	// CheckFile is asked before [Source] opens a file, with the absolute path
	// after following symbolic links, and refuses by returning an error. Nil
	// permits every file, so set it when the source comes from a model.
	CheckFile func(path string) error

	// CacheDir keeps the compiled PDF reader between calls. Empty means
	// "mcpack" in the user's cache folder. Documents are never written there.
	CacheDir string
	// Cache spares the download of a page that has not changed. The server is asked every time.
	Cache Cache
	// Browser, unless nil, renders a page that is empty until its JavaScript runs.
	Browser *Browser
}

// stdinName is the source of content that was handed over, as ctxpack names it.
const stdinName = "stdin"

// Source packs an http or https URL, or a file. A fragment, such as #install or #page=7, brings that place first.
func Source(ctx context.Context, source string, opts *Options) (*Document, error) {
	return run(ctx, fromSource(source), opts)
}

// Content packs HTML or Markdown that the caller already holds. HTML is taken
// as rendered, so only with [Options.RejectShell] is it reported as needing JavaScript.
func Content(ctx context.Context, content string, opts *Options) (*Document, error) {
	return run(ctx, origin{name: stdinName, load: func(context.Context, *Options) (*fetch.Resource, error) { return fetch.String(content) }}, opts)
}

// Reader is [Content] for a stream, which may also hold a PDF.
func Reader(ctx context.Context, r io.Reader, opts *Options) (*Document, error) {
	return run(ctx, fromReader(r), opts)
}

func run(ctx context.Context, from origin, opts *Options) (*Document, error) {
	if opts == nil {
		opts = &Options{}
	}
	if err := checkPaging(opts.Offset, opts.MaxTokens); err != nil {
		return nil, err
	}
	doc, res, reader, err := from.fetch(ctx, opts)
	if err != nil {
		return nil, coded(err)
	}
	if err := doc.fill(ctx, from, res, reader); err != nil {
		return nil, coded(err)
	}
	return doc.Page(opts.Offset, opts.MaxTokens)
}

// origin is where a document comes from.
type origin struct {
	name     string
	address  *url.URL // nil unless it is fetched
	fragment string
	load     func(context.Context, *Options) (*fetch.Resource, error)
}

func fromSource(source string) origin {
	source = strings.TrimSpace(source)
	from := origin{name: netguard.Redact(source)}
	source, from.fragment = splitFragment(source)
	from.address, _ = fetch.ParseURL(source) // load reports a bad one
	from.load = func(ctx context.Context, o *Options) (*fetch.Resource, error) {
		path, isFile, err := fetch.Locate(source)
		switch {
		case err != nil:
			return nil, err
		case isFile:
			return fetch.File(path, o.CheckFile)
		}
		return o.get(ctx, from.address)
	}
	return from
}

func (o *Options) get(ctx context.Context, u *url.URL) (*fetch.Resource, error) {
	kept := o.Cache.open()
	defer kept.Close()
	return fetch.URL(ctx, u.String(), fetch.Options{AllowPrivate: o.AllowPrivate, Timeout: o.FetchTimeout, Via: func(network http.RoundTripper) http.RoundTripper {
		return shelf.Transport{Shelf: kept, Next: network, AllowPrivate: o.AllowPrivate, Revalidate: true}
	}})
}

func fromReader(r io.Reader) origin {
	// A Pager may load again after a failure, when the stream is spent.
	read := sync.OnceValues(func() (*fetch.Resource, error) { return fetch.Stream(r) })
	return origin{name: stdinName, load: func(context.Context, *Options) (*fetch.Resource, error) { return read() }}
}

// fetch returns a Document that is yet to be filled, its bytes, and how to convert them.
func (from origin) fetch(ctx context.Context, opts *Options) (*Document, *fetch.Resource, web.Reader, error) {
	how, err := opts.reader()
	base, baseErr := opts.base()
	if err := cmp.Or(baseErr, err, ctx.Err()); err != nil {
		return nil, nil, how, err
	}
	res, err := from.load(ctx, opts)
	if err != nil && errors.Is(ctx.Err(), context.Canceled) {
		err = ctx.Err()
	}
	if err != nil {
		return nil, nil, how, err
	}
	if res.URL == nil {
		res.URL = base
	}
	return &Document{Source: from.name, FetchedAt: time.Now().UTC().Truncate(time.Second), Query: opts.Query}, res, how, nil
}

func (o *Options) base() (*url.URL, error) {
	if o.BaseURL == "" {
		return nil, nil
	}
	return fetch.ParseURL(netguard.Redact(o.BaseURL))
}

func (o *Options) reader() (web.Reader, error) {
	pages, err := pagerange.Parse(o.Pages)
	r := web.Reader{AllowPrivate: o.AllowPrivate, Get: o.get}
	r.Options = document.Options{Pages: pages, Full: o.Full, NoLinks: o.NoLinks, RejectShell: o.RejectShell, CacheDir: o.cacheDir()}
	if o.Browser != nil {
		r.Browser, r.Always = &o.Browser.inner, o.Browser.always
	}
	return r, err
}

func (o *Options) cacheDir() string {
	if o.CacheDir != "" {
		return o.CacheDir
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "mcpack")
}
