package results_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/results"
)

func TestShrinkText(t *testing.T) {
	f := newFixture(t, 1000)
	shell, log := f.InShell("mcpack result"), sampleLog(900)+"caf\xe9\r\n"
	for name, text := range map[string]string{"small": "hello", "NUL": log + "\x00", "not UTF-8": strings.Repeat("\xff\xd8 a", 9000)} {
		if preview, ok := shell.ShrinkText(t.Context(), text, 1000); ok {
			t.Errorf("%s became %.100s", name, preview)
		}
	}
	preview, _ := shell.ShrinkText(t.Context(), log, 1000)
	id := regexp.MustCompile(`res_\d+`).FindString(preview)
	contains(t, preview, "run `mcpack result "+id+"` with --query", "disk quota")
	noTool := func(string) bool { return false }
	if whole, err := shell.Whole(t.Context(), "", id, noTool); whole != log {
		t.Errorf("got %d of %d bytes, %v", len(whole), len(log), err)
	}
	f.shrink(textResult(log))
	if _, err := shell.Whole(t.Context(), "ann", f.id, noTool); err == nil {
		t.Error("a forbidden tool's result was read")
	}
}

func TestShowsFile(t *testing.T) {
	for command, want := range map[string]bool{
		"cat a.go":                            true,
		"cd src && cat -n a.go | head -900":   true,
		"cat a.go 2>/dev/null; echo done":     true,
		"for f in *.go; do cat $f; done":      true,
		"nl -ba a.go | sed -n '1,900p'":       true,
		"tail -n +200 a.go":                   true,
		"git show HEAD:a.go | cat":            true,
		"cat a.log | sort":                    false,
		"go test ./... 2>&1 | tail -2000":     false,
		"cat > a.py <<E\nprint(1)\nE\n./a.py": false,
		"git show HEAD":                       false,
		"":                                    false,
	} {
		if results.ShowsFile(command) != want {
			t.Errorf("%q: got %v", command, !want)
		}
	}
}
