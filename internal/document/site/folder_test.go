package site

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/tokens"
	"github.com/mcpack-dev/mcpack/internal/document/shelf"
	"github.com/mcpack-dev/mcpack/internal/testkit/fake"
)

const shell = `<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>`

func writeFiles(t testing.TB, dir string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		file := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// ask returns the reply, or the error's text.
func ask(t *testing.T, source, query string, opts Options) string {
	t.Helper()
	opts.Reader.AllowPrivate = true
	answer, err := Search(t.Context(), source, query, opts)
	if err != nil {
		return "error: " + err.Error()
	}
	return filepath.ToSlash(answer.Text)
}

var expect = fake.Want

func TestFolder(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), map[string]string{
		"guide/limits.md": "# Limits\n\n## Tokens\n\nA token expires after 90 minutes.\n\n## Keys\n\nA key has 32 letters.\n",
		"guide/copy.txt":  "A token expires after 90 minutes.\n",
		"api.html":        `<title>API</title><main><h1>API</h1><h2 id="ping">Ping</h2><p>The heartbeat is sent every five seconds.</p></main>`,
		".gitignore":      "build/\n", "build/old.md": "A token expires after 15 minutes.", ".env": "token expires SECRET",
		"app.html": shell, "logo.png": "token", "data.bin": "\x00\x01\x02\x00",
	})
	expect(t, ask(t, dir, "when does a token expire?", Options{}),
		"guide/limits.md#tokens\nLimits > Tokens\n\nA token expires after 90 minutes.", "!copy.txt", "!15 minutes", "!SECRET", "!32 letters",
		"Searched 3 files.", "2 hidden files", "Could not read: app.html (", "data.bin (")
	expect(t, ask(t, filepath.Join(dir, "api.html"), "heartbeat", Options{}), "api.html#ping\n", "five seconds", "the whole file")
	if got := ask(t, dir, "how do I bake sourdough bread with a token?", Options{}); !strings.HasPrefix(got, "No match") {
		t.Errorf("got %s", got)
	}
}

func TestBadInput(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), map[string]string{"logo.png": "x", "data.bin": "\x00\x01\x02\x00"})
	expect(t, ask(t, dir, " ?! ", Options{}), "error: the query has no words")
	expect(t, ask(t, dir, "a", Options{MaxPages: mostPages + 1}), "error: max_pages")
	expect(t, ask(t, dir, "a", Options{MaxTokens: 5}), "error: max_tokens")
	expect(t, ask(t, dir, "logo", Options{}), "error: ", "nothing that can be searched", "data.bin")
	expect(t, ask(t, filepath.Join(dir, "gone"), "logo", Options{}), "error: no such file")
}

func TestTimeLimitLeavesTheRestForLater(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), map[string]string{"a.md": "The port is 8080."})
	synctest.Test(t, func(t *testing.T) {
		opts := Options{TimeLimit: time.Second, CheckFile: func(string) error { time.Sleep(time.Minute); return nil }}
		expect(t, ask(t, dir, "port", opts), "No match", "Time ran out with 1 file unread")
	})
}

func TestReplyKeepsItsBudget(t *testing.T) {
	files := map[string]string{"one-line.md": strings.Repeat("retry limit 界", 3000)}
	for i := range 30 {
		files[fmt.Sprintf("%d.md", i)] = fmt.Sprintf("# %s\n\nThe retry limit is %d. %s", strings.Repeat("Long title ", 30), i, strings.Repeat("More words follow. ", 30))
	}
	dir := writeFiles(t, t.TempDir(), files)
	for _, budget := range []int{leastTokens, 170, 400, 1500} {
		for _, query := range []string{"retry limit", "retry " + strings.Repeat("zebra yak quail ", 50)} {
			if got := ask(t, dir, query, Options{MaxTokens: budget}); tokens.Count(got) > budget || !strings.Contains(got, "Searched 31 files") {
				t.Errorf("%d tokens for %d: %s", tokens.Count(got), budget, got)
			}
		}
	}
}

func TestOnlyChangedFilesAreReadAgain(t *testing.T) {
	dir, cache := writeFiles(t, t.TempDir(), map[string]string{"a.md": "The port is 8080.", "b.md": "The host is alpha.", "app.html": shell}), t.TempDir()
	checks := map[string]int{} // a file is checked when it is listed, and again when it is read
	opts := Options{Shelf: shelf.New(cache, "", shelf.DefaultLimit)}
	checked := make(chan string, 100)
	opts.CheckFile = func(path string) error { checked <- filepath.Base(path); return nil }
	reads := func() string {
		clear(checks)
		for len(checked) > 0 {
			checks[<-checked]++
		}
		return fmt.Sprint(checks["a.md"]-1, checks["b.md"]-1, checks["app.html"]-1)
	}
	expect(t, ask(t, dir, "port", opts)+reads(), "8080", "1 1 1")
	expect(t, ask(t, dir, "host", opts)+reads(), "alpha", "0 0 0")

	writeFiles(t, dir, map[string]string{"a.md": "The port is 9090."})
	if err := os.Chtimes(filepath.Join(dir, "a.md"), time.Time{}, time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	expect(t, ask(t, dir, "port", opts)+reads(), "9090", "1 0 0")
	expect(t, ask(t, dir, "host", opts)+reads(), "alpha", "0 0 0")

	index, _ := filepath.Glob(cache + "/*/*")
	data, _ := os.ReadFile(index[0])
	for _, damaged := range [][]byte{data[:len(data)/2], data[:len(data)-1], append([]byte("junk"), data...), []byte(strings.Replace(string(data), "alpha.", "omega.", 1))} {
		writeFiles(t, filepath.Dir(index[0]), map[string]string{filepath.Base(index[0]): string(damaged)})
		expect(t, ask(t, dir, "host", opts), "alpha")
	}
	if err := os.Remove(filepath.Join(dir, "b.md")); err != nil {
		t.Fatal(err)
	}
	expect(t, ask(t, dir, "host", opts), "No match", "!alpha")
}

func TestSymbolicLinks(t *testing.T) {
	top, _ := filepath.EvalSymlinks(writeFiles(t, t.TempDir(), map[string]string{"docs/a.md": "The password policy is strict.", "outside/b.md": "The password is hunter2."}))
	docs := filepath.Join(top, "docs")
	for link, target := range map[string]string{"loop": ".", "again.md": "a.md", "out": "../outside", "b.md": "../outside/b.md", "broken": "gone"} {
		if err := os.Symlink(target, filepath.Join(docs, link)); err != nil {
			t.Skip("no symbolic links here:", err)
		}
	}
	expect(t, ask(t, docs, "password", Options{}), "hunter2", "Searched 2 files")
	inside := Options{CheckFolder: func(path string) error {
		if !strings.HasPrefix(path, docs) {
			return errors.New("outside")
		}
		return nil
	}}
	expect(t, ask(t, docs, "password", inside), "docs/a.md", "!hunter2", "Searched 1 file.", "Not searched: 2 ")
	expect(t, ask(t, filepath.Join(docs, "out"), "password", inside), "error: ", "!hunter2")
}
