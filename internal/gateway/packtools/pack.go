package packtools

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/netguard"
	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/document/fetch"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
	"github.com/mcpack-dev/mcpack/pack"
)

// recordTimeout is how long a busy store may hold up a result.
const recordTimeout = 3 * time.Second

// Request is one call of pack, pack_content or the pack command.
type Request struct {
	Owner   string
	Source  string
	Content io.Reader // when not nil, packed in place of Source
	BaseURL string

	Query, Pages            string
	MaxTokens, Offset       int
	Full, NoLinks, NoRecord bool

	// AnyFile lifts the rule on files, for a source that the user typed.
	AnyFile bool
	// Piped is whether Content came on standard input, where it may be straight from curl and not rendered.
	Piped bool
}

// Result is a page of a document.
type Result struct {
	*pack.Document
	verbatim json.RawMessage // the external engine's JSON, while nothing in it had to change
}

// JSON returns the result in the shape of the contract, compact.
func (r Result) JSON() (json.RawMessage, error) {
	if r.verbatim != nil {
		return rawjson.Compact(r.verbatim), nil
	}
	return r.MarshalJSON()
}

// Pack returns the page that req asks for. A first page is always read afresh,
// and is what gets recorded. Every error is a *pack.Error.
func (t *Tools) Pack(ctx context.Context, req Request) (Result, error) {
	if req.Offset < 0 || req.MaxTokens < 0 {
		return Result{}, usageErrorf("the offset and the token limit cannot be negative; use 0 for the start and the whole")
	}
	key := cacheKey{req.Owner, req.Source, req.Query, req.Pages, req.Full, req.NoLinks}
	cacheable := req.Content == nil && !req.AnyFile
	var doc pager
	if cacheable && req.Offset > 0 {
		doc = t.cache.get(key)
	}
	fresh := doc == nil
	if fresh {
		var err error
		doc, err = t.open(ctx, req)
		if err != nil {
			return Result{}, err
		}
	}
	page, err := doc.Page(ctx, req.Offset, req.MaxTokens)
	if err != nil {
		return Result{}, err
	}
	isWhole := req.Offset == 0 && page.NextOffset == 0
	if cacheable && fresh {
		if isWhole {
			t.cache.remove(key)
		} else {
			t.cache.put(key, doc)
		}
	}
	if req.Offset == 0 && !req.NoRecord {
		t.record(ctx, req.Owner, page)
	}
	if whole, isExternal := doc.(external); isExternal && isWhole {
		return whole.Result, nil
	}
	return Result{Document: page}, nil
}

// pager is a document that is read page by page.
type pager interface {
	Page(ctx context.Context, offset, maxTokens int) (*pack.Document, error)
	Size() int
}

// external is a whole document from the external engine.
type external struct{ Result }

func (e external) Page(_ context.Context, offset, maxTokens int) (*pack.Document, error) {
	return e.Document.Page(offset, maxTokens)
}

func (e external) Size() int { return len(e.Text) }

func (t *Tools) open(ctx context.Context, req Request) (pager, error) {
	opts := &pack.Options{
		Query: req.Query, Pages: req.Pages, Full: req.Full, NoLinks: req.NoLinks, BaseURL: req.BaseURL, RejectShell: req.Piped,
		AllowPrivate: t.cfg.AllowPrivate || !t.cfg.OverHTTP, CacheDir: t.cfg.CacheDir, Browser: t.cfg.Browser,
	}
	if !req.NoRecord {
		opts.Cache = pack.Cache{Dir: t.cfg.CacheDir, Owner: req.Owner}
	}
	if !req.AnyFile {
		opts.CheckFile = t.fileRule()
		if err := t.checkShare(req.Source); err != nil {
			return nil, err
		}
	}
	switch {
	case t.cfg.Engine == EngineCtxpack:
		whole, err := t.readExternally(ctx, req, opts)
		return external{whole}, err
	case req.Content != nil:
		return pack.NewReaderPager(req.Content, opts), nil
	}
	return pack.NewPager(req.Source, opts), nil
}

func (t *Tools) readExternally(ctx context.Context, req Request, opts *pack.Options) (Result, error) {
	if req.Full || req.NoLinks || req.Pages != "" {
		return Result{}, usageErrorf("the ctxpack engine cannot keep the full page or drop links, nor read a range of pages; leave those options out, or use the built-in engine")
	}
	source := "-"
	if req.Content == nil {
		var err error
		if source, err = externalSource(strings.TrimSpace(req.Source), opts); err != nil {
			return Result{}, usageErrorf("%v", err)
		}
	}
	doc, verbatim, err := t.external.Pack(ctx, source, req.Content, req.Query)
	if err != nil {
		return Result{}, err
	}
	if clean := netguard.Redact(doc.Source); clean != doc.Source {
		doc.Source, verbatim = clean, nil
	}
	return Result{doc, verbatim}, nil
}

// externalSource holds a source to our rules, and spells it so that the program
// cannot take it for a flag or a command.
func externalSource(source string, opts *pack.Options) (string, error) {
	path, isFile, err := fetch.Locate(source)
	if err != nil {
		return "", err
	}
	if isFile {
		path, _, err = fetch.Permit(path, opts.CheckFile)
		return path, err
	}
	u, err := fetch.ParseURL(source)
	if err != nil {
		return "", err
	}
	return u.String(), fetch.CheckURL(u, opts.AllowPrivate)
}

func (t *Tools) record(ctx context.Context, owner string, doc *pack.Document) {
	if t.cfg.History == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	err := t.cfg.History.RecordPack(ctx, usage.PackRun{
		Owner: owner, Source: doc.Source, Title: doc.Title, Query: doc.Query, At: time.Now().UTC(),
		RawTokens: doc.Stats.RawTokens, CleanTokens: doc.Stats.CleanTokens, FinalTokens: doc.Stats.FinalTokens,
	})
	if err != nil {
		t.cfg.Logger.Warn("the run was not recorded", "error", err)
	}
}
