//go:build integration

package pdf

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// These compile PDFium, which takes seconds.
func TestCompiledReader(t *testing.T) {
	var opts Options
	opts.CacheDir = t.TempDir()
	read := func(t *testing.T) {
		if got, err := convert(t.Context(), guide(), opts); err != nil || got != guideMarkdown {
			t.Fatalf("got %q, %v", got, err)
		}
	}
	t.Run("cold", read)
	cached, _ := filepath.Glob(filepath.Join(opts.CacheDir, "pdfium", "*", "*"))
	if len(cached) == 0 {
		t.Fatal("nothing was cached")
	}
	t.Run("warm", read)
	t.Run("deadline", func(t *testing.T) {
		slow := build("", strings.Repeat(text("R", 10, 72, 660, "Herons"), 500_000))
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		defer cancel()
		if _, err := convert(ctx, slow, opts); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
	for _, file := range cached {
		if err := os.Truncate(file, 1000); err != nil {
			t.Fatal(err)
		}
	}
	t.Run("damaged cache", read)
}
