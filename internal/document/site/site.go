// Package site answers a question from documentation: a file, a folder, or a
// web site that it crawls, most promising link first.
package site

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/fetch"
	"github.com/mcpack-dev/mcpack/internal/document/shelf"
	"github.com/mcpack-dev/mcpack/internal/document/web"
	"github.com/mcpack-dev/mcpack/internal/search/passage"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

const (
	defaultPages, defaultTokens = 40, 1500
	// mostPages bounds a crawl's memory, and leastTokens holds an address, a sentence and the closing line.
	mostPages, leastTokens = 1000, 100
	maxQueryBytes          = 2000
)

// Options say what a search may reach and spend.
type Options struct {
	// MaxPages bounds the fetches, and MaxTokens the reply. Zero means the default.
	MaxPages, MaxTokens int
	// TimeLimit ends the reading of a site or a folder, and what was read by then is searched. Zero means none.
	TimeLimit time.Duration

	FetchTimeout time.Duration
	// CheckFile and CheckFolder, unless nil, refuse a real path by returning an error.
	CheckFile, CheckFolder func(path string) error

	// Reader converts the documents, and says whether private addresses may be reached.
	Reader web.Reader
	// Shelf keeps fetched pages, and the indexes of files and folders.
	Shelf *shelf.Shelf
	// Embedder, unless nil, reorders the best passages.
	Embedder passage.Embedder
}

// Search answers query from source.
func Search(ctx context.Context, source, query string, opts Options) (*Answer, error) {
	query = str.Head(strings.TrimSpace(query), maxQueryBytes)
	opts.MaxPages, opts.MaxTokens = cmp.Or(opts.MaxPages, defaultPages), cmp.Or(opts.MaxTokens, defaultTokens)
	switch {
	case len(rank.Words(query)) == 0:
		return nil, refuse("the query has no words; ask a question or name what you look for, or read the whole with pack")
	case opts.MaxPages < 0 || opts.MaxPages > mostPages:
		return nil, refuse("max_pages must be from 1 to %d; to search a larger site, download it and name the folder", mostPages)
	case opts.MaxTokens < leastTokens:
		return nil, refuse("max_tokens must be at least %d; leave it out for %d", leastTokens, defaultTokens)
	}
	answer, err := search(ctx, source, query, opts)
	if errors.Is(err, errDamaged) { // it has been dropped
		return search(ctx, source, query, opts)
	}
	return answer, err
}

func search(ctx context.Context, source, query string, opts Options) (*Answer, error) {
	c, err := gather(ctx, source, query, opts)
	if c != nil {
		defer c.close()
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	found := c.search(query)
	fits := c.fits(found)
	if fits && opts.Embedder != nil && passage.Reorder(ctx, opts.Embedder, query, found.Matches, c.text) != nil {
		c.notes = append(c.notes, "The embedding model failed, so the order is by words alone.")
	}
	answer := c.answer(found, fits, opts.MaxTokens)
	if c.damaged {
		return nil, errDamaged
	}
	return answer, nil
}

func gather(ctx context.Context, source, query string, opts Options) (*corpus, error) {
	limited := ctx
	if opts.TimeLimit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, opts.TimeLimit)
		defer cancel()
	}
	path, isFile, err := fetch.Locate(source)
	switch {
	case err != nil:
		return nil, err
	case !isFile:
		return crawlFrom(limited, source, query, opts)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return readFolder(limited, path, opts)
	}
	return readFile(ctx, path, opts) // a part of one file could not be kept, so a limit would never let it finish
}

func refuse(format string, args ...any) error {
	return &fetch.Error{Kind: fetch.BadInput, Message: fmt.Sprintf(format, args...)}
}
