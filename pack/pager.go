package pack

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/mcpack-dev/mcpack/internal/document"
)

// Pager gives one page of a document after another, all from a single fetch.
// Unlike [Source], it reads no more of a long PDF than a page needs. The offsets
// of such a PDF do not count bytes, and its [Stats] are estimated.
// A Pager is safe for concurrent use, and holds nothing that must be closed.
type Pager struct {
	origin origin
	opts   Options

	mu   sync.Mutex
	doc  *Document // nil until it is fetched; without Text if long is set
	long *longPDF
}

// NewPager prepares to read a URL or a file. The MaxTokens and Offset of opts are not used.
func NewPager(source string, opts *Options) *Pager { return newPager(fromSource(source), opts) }

// NewReaderPager is [NewPager] for a stream.
func NewReaderPager(r io.Reader, opts *Options) *Pager { return newPager(fromReader(r), opts) }

func newPager(from origin, opts *Options) *Pager {
	p := &Pager{origin: from}
	if opts != nil {
		p.opts = *opts
	}
	return p
}

// Page is [Document.Page]. The first call fetches the document.
func (p *Pager) Page(ctx context.Context, offset, maxTokens int) (*Document, error) {
	if err := checkPaging(offset, maxTokens); err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	page, err := p.page(ctx, offset, maxTokens)
	if failed, isCoded := errors.AsType[*Error](err); isCoded {
		return nil, failed
	}
	if err != nil {
		return nil, coded(err)
	}
	return page, nil
}

func (p *Pager) page(ctx context.Context, offset, maxTokens int) (*Document, error) {
	switch {
	case p.doc == nil:
		return p.open(ctx, offset, maxTokens)
	case p.long == nil:
		return p.doc.Page(offset, maxTokens)
	}
	r := p.long.file.Resume(ctx)
	defer r.Close()
	return p.long.page(r, *p.doc, offset, maxTokens)
}

func (p *Pager) open(ctx context.Context, offset, maxTokens int) (*Document, error) {
	doc, res, how, err := p.origin.fetch(ctx, &p.opts)
	if err != nil {
		return nil, err
	}
	// A query ranks all the sections, so it needs them all, and a fragment moves them all.
	if doc.Query != "" || p.origin.fragment != "" || !document.IsPDF(res) {
		if err := doc.fill(ctx, p.origin, res, how); err != nil {
			return nil, err
		}
		p.doc = doc
		return doc.Page(offset, maxTokens)
	}
	r, err := document.OpenPDF(ctx, res, how.Options)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	long, err := openLong(r, doc)
	if err != nil {
		return nil, err
	}
	p.doc, p.long = doc, long
	if long == nil {
		return doc.Page(offset, maxTokens)
	}
	return long.page(r, *doc, offset, maxTokens)
}

// Size returns about how many bytes p keeps in memory, for a cache to go by.
func (p *Pager) Size() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.long != nil:
		return p.long.file.Size()
	case p.doc != nil:
		return len(p.doc.Text)
	}
	return 0
}
