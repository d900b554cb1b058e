package semantic

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/mcpack-dev/mcpack/internal/search/encoder"
)

// maxThreads bounds the default, which is half the processors: indexing is background work.
const maxThreads = 4

var errClosed = errors.New("the embedder is closed")

// LocalOptions configure a [Local]. The zero value runs [DefaultModel] if it is installed.
type LocalOptions struct {
	// Model is a BERT sentence-transformer: a name on the Hugging Face hub ("OWNER/NAME"), or a
	// folder, whose path is absolute or starts with "./". Models from the hub are kept in its
	// usual cache; HF_HOME, HF_HUB_CACHE, HF_ENDPOINT, HF_TOKEN and HF_HUB_OFFLINE apply.
	Model string
	// Download fetches the model on first need, if it is not installed.
	Download bool
	// CacheDir is where the vectors of documents are kept between runs. If empty, they are not.
	CacheDir string
	// Threads is how many processors EmbedDocuments may use. The default is half, and at most 4.
	Threads int
	// QueryPrefix and DocumentPrefix go before each text. If both are empty, they come from the
	// model's own files or, for the E5 family, its name.
	QueryPrefix, DocumentPrefix string
}

// Local is an embedder that runs a model inside the process. It loads the model on first
// need, with its weights memory-mapped, and is safe for concurrent use.
type Local struct {
	options LocalOptions
	source  source

	loading chan struct{} // a lock that a context can give up on
	loaded  atomic.Pointer[loaded]

	inUse  sync.RWMutex // read-locked while the weights are read; guards closed
	closed bool
}

type loaded struct {
	*encoder.Model
	query, document string // prefixes
	cache           *cache
}

// NewLocal returns an embedder, and does no work yet. options may be nil.
func NewLocal(options *LocalOptions) *Local {
	l := &Local{loading: make(chan struct{}, 1)}
	if options != nil {
		l.options = *options
	}
	if l.options.Threads < 1 {
		l.options.Threads = min(max(runtime.NumCPU()/2, 1), maxThreads)
	}
	l.source = sourceOf(l.options.Model)
	return l
}

// Model returns the model's full name, or its folder.
func (l *Local) Model() string { return l.source.String() }

// Present reports whether the model is on disk. It costs a few file look-ups.
func (l *Local) Present() bool {
	_, err := l.source.find()
	return err == nil
}

// Pull downloads whatever is missing or damaged of the model, checks that it loads, and
// returns its folder. A download that was cut off is resumed. progress may be nil.
func (l *Local) Pull(ctx context.Context, progress func(done, total int64)) (dir string, err error) {
	if dir, err = l.source.pull(ctx, progress); err != nil {
		return "", l.source.explain(err)
	}
	m, err := l.source.open(dir)
	if err != nil {
		return "", l.source.explain(err)
	}
	return dir, m.Close()
}

// EmbedQuery returns the unit vector of a request. Text beyond the model's limit is ignored.
func (l *Local) EmbedQuery(ctx context.Context, text string) ([]float32, error) {
	vectors, err := l.with(ctx, func(m *loaded) ([][]float32, error) { return m.Embed(ctx, []string{m.query + text}) })
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

// EmbedDocuments returns a unit vector for each text, from the cache where it can.
func (l *Local) EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error) {
	return l.with(ctx, func(m *loaded) ([][]float32, error) {
		return m.cache.through(ctx, prefixed(m.document, texts), func(texts []string) ([][]float32, error) {
			return embedInParallel(ctx, m.Model, texts, l.options.Threads)
		})
	})
}

// EmbedWords is EmbedDocuments for the words of a request, which it does not store. An
// embedder that has this method and IsWord is also given each word of the catalogue, and
// search_tools then matches word to word as well as request to tool.
func (l *Local) EmbedWords(ctx context.Context, words []string) ([][]float32, error) {
	return l.with(ctx, func(m *loaded) ([][]float32, error) { return m.Embed(ctx, prefixed(m.document, words)) })
}

// IsWord reports whether the model knows a lower-case word, which search_tools then does not
// take for a typo. It is false until the model is loaded.
func (l *Local) IsWord(word string) bool {
	m := l.loaded.Load()
	return m != nil && m.IsWord(word)
}

// Close waits for the calls in progress, and unmaps the model. Later calls fail.
func (l *Local) Close() error {
	l.inUse.Lock()
	defer l.inUse.Unlock()
	l.closed = true
	if m := l.loaded.Swap(nil); m != nil {
		return m.Close()
	}
	return nil
}

func (l *Local) with(ctx context.Context, use func(*loaded) ([][]float32, error)) ([][]float32, error) {
	l.inUse.RLock()
	defer l.inUse.RUnlock()
	if l.closed {
		return nil, errClosed
	}
	m, err := l.load(ctx)
	if err != nil {
		return nil, l.source.explain(err)
	}
	vectors, err := use(m)
	if err != nil {
		return nil, l.source.explain(err)
	}
	return vectors, nil
}

// load remembers only success, so a model that is installed or repaired later is found.
func (l *Local) load(ctx context.Context) (*loaded, error) {
	select {
	case l.loading <- struct{}{}:
		defer func() { <-l.loading }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if m := l.loaded.Load(); m != nil {
		return m, nil
	}
	dir, err := l.source.find()
	if errors.Is(err, ErrNoModel) && l.options.Download {
		dir, err = l.source.pull(ctx, nil)
	}
	if err != nil {
		return nil, err
	}
	model, err := l.source.open(dir)
	if err != nil {
		return nil, err
	}
	m := &loaded{model, l.options.QueryPrefix, l.options.DocumentPrefix, newCache(l.options.CacheDir, model.Digest())}
	if cmp.Or(m.query, m.document) == "" {
		m.query, m.document = model.Prompts()
	}
	if cmp.Or(m.query, m.document) == "" {
		m.query, m.document = prefixes(l.Model())
	}
	l.loaded.Store(m)
	return m, nil
}

// embedInParallel gives each thread one run of texts, of about the same number of bytes. Smaller
// shares would balance better, but the weights are read once for each.
func embedInParallel(ctx context.Context, m *encoder.Model, texts []string, threads int) ([][]float32, error) {
	if threads == 1 {
		return m.Embed(ctx, texts)
	}
	total := 0
	for _, text := range texts {
		total += len(text)
	}
	vectors := make([][]float32, len(texts))
	group, ctx := errgroup.WithContext(ctx)
	next, size := 0, 0
	for i, text := range texts {
		size += len(text)
		if size <= total/threads && i < len(texts)-1 {
			continue
		}
		start := next
		group.Go(func() error {
			part, err := m.Embed(ctx, texts[start:i+1])
			copy(vectors[start:], part)
			return err
		})
		next, size = i+1, 0
	}
	return vectors, group.Wait()
}
