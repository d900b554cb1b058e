package pdfium

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	// memoryPages holds PDFium to 512 MB, in pages of 64 KB, whatever a file unpacks to.
	memoryPages = 8192

	// compilers shortens the one compilation, at the cost of memory for each.
	compilers = 4
)

// sandboxes bounds how many run at once, and with that their memory.
var sandboxes = make(chan struct{}, 2)

// sandbox is a running PDFium.
type sandbox struct {
	pool     pdfium.Pool
	cache    wazero.CompilationCache // nil without a folder
	instance pdfium.Pdfium
}

// newSandbox starts a PDFium, which stops when ctx ends.
func newSandbox(ctx context.Context, opts Options) (sandbox, error) {
	config, cacheDir := opts.Runtime, ""
	if config == nil {
		config = wazero.NewRuntimeConfig()
	}
	if opts.CacheDir != "" {
		cacheDir = filepath.Join(opts.CacheDir, "pdfium")
	}
	box, err := start(ctx, config, cacheDir)
	if err != nil && cacheDir != "" && ctx.Err() == nil {
		// A damaged or unwritable cache must not stop PDFs from being read.
		_ = os.RemoveAll(cacheDir)
		return start(ctx, config, "")
	}
	return box, err
}

func start(ctx context.Context, config wazero.RuntimeConfig, cacheDir string) (box sandbox, err error) {
	if cacheDir != "" {
		if box.cache, err = wazero.NewCompilationCacheWithDir(cacheDir); err != nil {
			return box, err
		}
		config = config.WithCompilationCache(box.cache)
	}
	box.pool, err = webassembly.Init(webassembly.Config{
		Context:  experimental.WithCompilationWorkers(ctx, min(runtime.NumCPU(), compilers)),
		MaxTotal: 1,
		RuntimeConfig: config.
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithMemoryLimitPages(memoryPages).
			WithCloseOnContextDone(true),
		// The defaults are the whole file system, and the output that carries the protocol.
		FSConfig: wazero.NewFSConfig(),
		Stdout:   io.Discard,
		Stderr:   io.Discard,
	})
	if err == nil {
		box.instance, err = box.pool.GetInstanceWithContext(ctx)
	}
	if err != nil {
		box.close()
	}
	return box, err
}

func (s sandbox) close() {
	if s.instance != nil {
		_ = s.instance.Close()
	}
	if s.pool != nil {
		_ = s.pool.Close()
	}
	if s.cache != nil {
		_ = s.cache.Close(context.Background())
	}
}
