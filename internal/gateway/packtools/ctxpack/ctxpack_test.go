package ctxpack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/pack"
)

const document = `{"ok": true, "source": {"url": "u", "fetched_at": "2025-03-01T09:00:00.5+00:00"}, "title": null, "content": {"text": "Hi"}}`

// The test binary stands in for ctxpack, and does what its source argument says.
func TestMain(m *testing.M) {
	version := os.Getenv("STAND_IN_VERSION")
	if version == "" {
		os.Exit(m.Run())
	}
	switch verb, rest, _ := strings.Cut(os.Args[1], " "); verb {
	case "--version":
		fmt.Println(version)
	case "print":
		fmt.Print(rest)
	case "hang":
		time.Sleep(time.Hour)
	case "exit":
		fmt.Fprintln(os.Stderr, `ctxpack: Get "https://ada:hunter2@docs.test/?token=hunter2": failed`)
		status, _ := strconv.Atoi(rest)
		os.Exit(status)
	}
}

func standIn(t *testing.T, version string) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("CTXPACK_BIN", self)
	t.Setenv("STAND_IN_VERSION", cmp.Or(version, "ctxpack 0.10.2"))
	t.Setenv("GORACE", "atexit_sleep_ms=0")
}

func TestPack(t *testing.T) {
	standIn(t, "")
	doc, verbatim, err := new(Engine).Pack(t.Context(), "print "+document, nil, "")
	if err != nil || doc.Text != "Hi" || string(verbatim) != document {
		t.Errorf("got %+v, %s, %v", doc, verbatim, err)
	}
}

func TestFailures(t *testing.T) {
	for _, c := range []struct {
		source, version, program string
		code                     pack.Code
		retriable                bool
	}{
		{source: "exit 1", code: pack.CodeRuntime, retriable: true},
		{source: "exit 2", code: pack.CodeUsage},
		{source: "exit 3", code: pack.CodeJSRequired},
		{source: "hang", code: pack.CodeTimeout, retriable: true},
		{source: "print # Markdown", code: CodeUnexpectedOutput},
		{source: "print {}", code: CodeUnexpectedOutput},
		{version: "another program", code: CodeUnexpectedOutput},
		{version: "ctxpack 0.3.9", code: CodeVersionUnsupported},
		{program: filepath.Join(t.TempDir(), "missing"), code: CodeNotInstalled},
	} {
		t.Run(string(c.code), func(t *testing.T) {
			standIn(t, c.version)
			if c.program != "" {
				t.Setenv("CTXPACK_BIN", c.program)
			}
			ctx := t.Context()
			if c.code == pack.CodeTimeout {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, 200*time.Millisecond)
				defer cancel()
			}
			_, _, err := new(Engine).Pack(ctx, c.source, nil, "")
			got, ok := errors.AsType[*pack.Error](err)
			if !ok || got.Code != c.code || got.Retriable != c.retriable || strings.Contains(got.Message, "hunter2") {
				t.Errorf("got %#v", err)
			}
		})
	}
}
