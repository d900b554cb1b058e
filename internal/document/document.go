// Package document turns bytes into Markdown. It holds the table of formats:
// how each is recognised, and which of the packages below converts it.
package document

import (
	"context"
	"fmt"

	"github.com/mcpack-dev/mcpack/internal/document/fetch"
	"github.com/mcpack-dev/mcpack/internal/document/pagerange"
)

// Options adjust a conversion.
type Options struct {
	// Pages selects pages, slides or sheets. A format that has none refuses it.
	Pages pagerange.Range
	// Full keeps what surrounds the main content.
	Full bool
	// NoLinks drops link targets from the Markdown that a converter writes.
	NoLinks bool
	// RejectShell reports handed HTML that is an empty JavaScript shell.
	RejectShell bool
	// CacheDir keeps the compiled PDF reader, and may be empty.
	CacheDir string
}

// Result is a converted document.
type Result struct {
	Format   Format
	Title    string
	Markdown string
	// Markup is the source, if it is text that a model could have read instead.
	Markup string
	// Notes say what is partial, guessed or unread, each in a short sentence.
	Notes []string
}

// Convert recognises the format of res, and converts it.
func Convert(ctx context.Context, res *fetch.Resource, opts Options) (Result, error) {
	f, body, err := identify(res)
	if err != nil {
		return Result{}, err
	}
	if opts.Pages != (pagerange.Range{}) && !formats[f].paged {
		return Result{}, refuse("%s has no numbered pages; leave pages out, and use query, or max_tokens and offset", formats[f].name)
	}
	decoded := *res
	decoded.Body = body
	result, err := formats[f].convert(ctx, &decoded, opts)
	result.Format = f
	return result, err
}

// refuse reports input that will fail in the same way every time.
func refuse(format string, args ...any) error {
	return &fetch.Error{Kind: fetch.BadInput, Message: fmt.Sprintf(format, args...)}
}
