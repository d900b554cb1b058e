package pack

import (
	"context"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/document/site"
)

// SearchOptions adjust [SearchDocs]. They may be nil.
type SearchOptions struct {
	// MaxPages bounds the fetches from a site. Zero means 40, and 1 is the named page alone.
	MaxPages int
	// MaxTokens bounds the answer's Text. Zero means 1,500.
	MaxTokens int
	// TimeLimit ends the reading of a site or a folder early: what was read is searched, and the answer says what was not. Zero means none.
	TimeLimit time.Duration

	// These are as in [Options]. CheckFile is asked about every file of a folder.
	AllowPrivate bool
	FetchTimeout time.Duration
	CheckFile    func(path string) error
	CacheDir     string
	Cache        Cache
	Browser      *Browser

	// CheckFolder is CheckFile for the folder, and for each one within it or linked from it.
	CheckFolder func(path string) error
	// Embedder, unless nil, reorders the best passages by meaning. Package semantic has two.
	Embedder Embedder
}

// An Embedder turns text into vectors that are near when the meanings are.
type Embedder interface {
	EmbedQuery(ctx context.Context, text string) ([]float32, error)
	EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error)
}

// Answer is what [SearchDocs] found.
type Answer struct {
	// Text is the reply for a model: the passages, and then how much was searched. It starts with "No match" if none fits.
	Text string
	// Passages are best first.
	Passages []Passage
}

// Passage is a part of a document.
type Passage struct {
	// Address opens the document at this place when it is given to [Source].
	Address string
	// Headings lead to it, outermost first.
	Headings []string
	Text     string
}

// SearchDocs finds the passages that answer query in a file, a folder or a web
// site. A folder is searched whole, but for what git ignores. From a URL it
// follows links within the site, most promising first, and obeys robots.txt.
func SearchDocs(ctx context.Context, source, query string, opts *SearchOptions) (*Answer, error) {
	if opts == nil {
		opts = &SearchOptions{}
	}
	kept := opts.Cache.open()
	defer kept.Close()
	reader, _ := (&Options{AllowPrivate: opts.AllowPrivate, CacheDir: opts.CacheDir, Browser: opts.Browser}).reader() // only Pages can be wrong
	source, _ = splitFragment(strings.TrimSpace(source))
	found, err := site.Search(ctx, source, query, site.Options{
		MaxPages: opts.MaxPages, MaxTokens: opts.MaxTokens, TimeLimit: opts.TimeLimit, FetchTimeout: opts.FetchTimeout,
		CheckFile: opts.CheckFile, CheckFolder: opts.CheckFolder, Reader: reader, Shelf: kept, Embedder: opts.Embedder,
	})
	if err != nil {
		return nil, coded(err)
	}
	answer := &Answer{Text: found.Text}
	for _, e := range found.Excerpts {
		answer.Passages = append(answer.Passages, Passage(e))
	}
	return answer, nil
}
