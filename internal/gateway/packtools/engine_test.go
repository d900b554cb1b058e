package packtools

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

// The test binary stands in for ctxpack, and packs its own arguments and input.
func TestMain(m *testing.M) {
	switch {
	case os.Getenv("STAND_IN") == "":
		os.Exit(m.Run())
	case os.Args[1] == "--version":
		fmt.Println("ctxpack 0.4.0")
	default:
		input, _ := io.ReadAll(os.Stdin)
		fmt.Printf(`{"ok": true, "source": {"url": %s}, "content": {"text": %s}, "stats": {"final_tokens": 7}, "extra": 1}`,
			rawjson.Quote(os.Args[1]), rawjson.Quote(strings.Join(os.Args[2:], " ")+string(input)))
	}
}

func TestExternalEngine(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("CTXPACK_BIN", self)
	t.Setenv("STAND_IN", "1")
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	t.Chdir(t.TempDir())
	for _, name := range []string{"--output=x.md", "secret.env"} {
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	history := &memoryHistory{}
	tools := New(Config{Engine: EngineCtxpack, MaxTokens: 50, History: history})

	got := call(t, tools, "pack", object{"source": "--output=x.md", "query": "a; b"})
	if !filepath.IsAbs(got.Get("source.url").Str) || got.Get("content.text").Str != "--json --no-record --query a; b" || !got.Get("extra").Exists() {
		t.Errorf("want the program's JSON for an absolute path, got %s", got)
	}
	if len(history.runs) != 1 || history.runs[0].FinalTokens != 7 {
		t.Errorf("recorded %+v", history.runs)
	}
	if got := call(t, tools, "pack", object{"source": "https://ada:hunter2@docs.test/"}); got.Get("source.url").Str != "https://docs.test/" {
		t.Errorf("want no credentials, got %s", got)
	}
	if got := call(t, tools, "pack_content", object{"content": strings.Repeat("word ", 200)}); got.Get("content.next_offset").Int() == 0 {
		t.Errorf("want a page, got %s", got)
	}
	for _, args := range []object{{"source": "secret.env"}, {"source": "reset"}, {"source": "--output=x.md", "full": true}} {
		if got := call(t, tools, "pack", args); got.Get("code").Str != "usage_error" {
			t.Errorf("%v gave %s", args, got)
		}
	}
}
