// Package extract turns an HTML page into the Markdown of its main content.
//
// It parses the page, lets a classifier judge each block of text, corrects the
// verdicts by rule so that no structure is torn, and writes what is left. From
// a page that is empty until its scripts run, it recovers the data they carry.
package extract

import (
	_ "embed"
	"errors"
	"net/url"
	"strings"
	"sync"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
	"github.com/mcpack-dev/mcpack/internal/document/markdown"
)

// maxBlocks bounds the classifier's memory. A page with more is a data dump or
// a whole book, unlike anything it was trained on, and only loses its landmarks.
const maxBlocks = 50_000

// Options adjusts a conversion. The zero value selects the main content and keeps links.
type Options struct {
	// BaseURL resolves relative links. If it is nil, the page's canonical address serves.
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

// weights is written by cmd/train-extractor.
//
//go:embed weights.bin
var weights []byte

var embeddedModel = sync.OnceValue(func() *classify.Model {
	m := new(classify.Model)
	if err := m.UnmarshalBinary(weights); err != nil {
		return nil
	}
	return m
})

// HTML converts src, which must be UTF-8. Its only error is [ErrShell].
func HTML(src string, opts Options) (Page, error) {
	return WithModel(embeddedModel(), src, opts)
}

// WithModel is [HTML] with another classifier than the embedded one.
func WithModel(model *classify.Model, src string, opts Options) (Page, error) {
	doc, meta := parse(src)
	shown := surveyContent(doc)
	headline := doc.Find(dom.Root, atom.H1)
	var scored *classify.Page
	if !opts.Full {
		if blocks := classify.Segment(doc, meta, maxBlocks); blocks == nil || model == nil {
			omitLandmarks(doc)
		} else if len(blocks.Blocks) > 0 {
			headline = selectContent(blocks, model.Score(blocks))
			scored = blocks
		}
	}
	style := markdown.Options{BaseURL: baseURL(opts.BaseURL, meta), NoLinks: opts.NoLinks}
	page := Page{Title: title(doc, meta, headline), Markdown: doc.Markdown(style)}
	if shown.isSparse() {
		if found := recoverContent(doc.Tree, meta, style); len(found) > max(2*shown.size, minRecovered) {
			page.Markdown = withRecovered(page, found, opts.Full)
			return page, nil
		}
		if !opts.Rendered && shown.isShell(doc) {
			return Page{Title: page.Title}, ErrShell
		}
	}
	if scored != nil {
		page.Markdown = withOffer(page.Markdown, scored, style)
	}
	return page, nil
}

// Blocks returns src as the classifier sees it, or nil if it is too large to classify.
func Blocks(src string) *classify.Page {
	doc, meta := parse(src)
	return classify.Segment(doc, meta, maxBlocks)
}

func parse(src string) (*markdown.Document, classify.Meta) {
	tree := placeStreamed(dom.Parse(src))
	return markdown.Analyze(tree), classify.ReadMeta(tree)
}

func baseURL(given *url.URL, meta classify.Meta) *url.URL {
	base := given
	if base == nil {
		if u, err := url.Parse(meta.Canonical); err == nil && isWeb(u) {
			base = u
		}
	}
	if u, err := url.Parse(meta.Base); err == nil {
		if base != nil {
			u = base.ResolveReference(u)
		}
		if isWeb(u) {
			base = u
		}
	}
	if base == nil {
		return nil
	}
	// Credentials in the page's address must not spread to its links.
	public := *base
	public.User = nil
	return &public
}

func isWeb(u *url.URL) bool {
	const longest = 2048 // every relative link repeats it
	return u.Host != "" && (u.Scheme == "http" || u.Scheme == "https") && len(u.String()) <= longest
}

func title(doc *markdown.Document, meta classify.Meta, headline dom.ID) string {
	const longest = 300
	text := meta.Title
	if text == "" {
		text = strings.Join(strings.Fields(meta.SocialTitle), " ")
	}
	if text == "" && headline != dom.Root {
		text = strings.TrimRight(doc.Text(headline), " ¶")
	}
	return str.Clip(text, longest)
}
