package edit

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/mcpack-dev/mcpack/internal/config"
)

func token(n int) config.Token {
	return config.Token{Name: fmt.Sprint("n", n), SHA256: fmt.Sprintf("%064x", n)}
}

func write(t *testing.T, text string, mode os.FileMode) string {
	path := filepath.Join(t.TempDir(), "config.json")
	if err := errors.Join(os.WriteFile(path, []byte(text), 0o600), os.Chmod(path, mode)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLayouts(t *testing.T) {
	const fresh = "{\n  \"auth\": {\n    \"tokens\": [\n      NEW\n    ]\n  }\n}"
	entries := strings.NewReplacer("OLD", TokenEntry(token(1)), "NEW", TokenEntry(token(2)))
	utf16 := func(text string) string {
		text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(entries.Replace(text))
		return text
	}
	for before, want := range map[string]string{
		"":               fresh + "\n",
		"{} // end":      fresh + " // end",
		"\xef\xbb\xbf{}": "\xef\xbb\xbf" + fresh,
		utf16("{} // é"): utf16(fresh + " // é"),

		"{\r\n\t\"expose\": \"all\" // why\r\n}\r\n":       "{\r\n\t\"expose\": \"all\", // why\r\n\t\"auth\": {\r\n\t\t\"tokens\": [\r\n\t\t\tNEW\r\n\t\t]\r\n\t}\r\n}\r\n",
		"{\n    \"auth\": null\n}":                         strings.ReplaceAll(fresh, "  ", "    "),
		`{"auth": {"tokens": [OLD /* ], */]}}`:             "{\"auth\": {\"tokens\": [OLD, /* ], */\n      NEW\n    ]}}",
		"{\"auth\": {\"tokens\": [\n  OLD , // ann\n]}}":   "{\"auth\": {\"tokens\": [\n  OLD , // ann\n      NEW,\n]}}",
		"{\"auth\": {\"tokens\": [ // none yet\n    ],},}": "{\"auth\": {\"tokens\": [ // none yet\n      NEW\n    ],},}",
	} {
		path := write(t, entries.Replace(before), 0o600)
		_, err := AddToken(t.Context(), path, token(2))
		if got, _ := os.ReadFile(path); err != nil || string(got) != entries.Replace(want) {
			t.Errorf("%q gave %v and\n%q, want\n%q", before, err, got, entries.Replace(want))
		}
	}
}

func TestRefusalsChangeNothing(t *testing.T) {
	for _, c := range []struct {
		text, want string
		mode       os.FileMode
	}{
		{`{"auth": `, "not valid JSON", 0o600},
		{`{"auth": {"tokens": {}}}`, "auth.tokens", 0o600},
		{`{"roles": {"dev": ["*"]}}`, `"reader" is not defined`, 0o600},
		{`{}`, "read-only", 0o400},
	} {
		path := write(t, c.text, c.mode)
		_, err := AddToken(t.Context(), path, config.Token{Name: "ci", Role: "reader", SHA256: token(1).SHA256})
		if got, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), c.want) || string(got) != c.text {
			t.Errorf("%s gave %v and %s", c.text, err, got)
		}
	}
}

func TestKeepsLinksAndModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no modes")
	}
	target, link := write(t, "{}", 0o640), filepath.Join(t.TempDir(), "link.json")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	_, err := AddToken(t.Context(), link, config.Token{Name: `"\ ${X} é`, SHA256: token(1).SHA256})
	cfg, loadErr := config.Load(target)
	if info, _ := os.Stat(target); err != nil || loadErr != nil || len(cfg.Auth.Tokens) != 1 || info.Mode() != 0o640 {
		t.Errorf("got %v, %v and the mode %v", err, loadErr, info.Mode())
	}
}

func TestConcurrentAdditions(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "config.json")
	var wg sync.WaitGroup
	for n := range 8 {
		wg.Go(func() {
			if _, err := AddToken(t.Context(), path, token(n)); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if cfg, err := config.Load(path); err != nil || len(cfg.Auth.Tokens) != 8 {
		t.Errorf("got %+v, %v", cfg, err)
	}
}
