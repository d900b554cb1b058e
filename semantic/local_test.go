package semantic

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

const tiny = "../internal/search/encoder/testdata/tiny"

// serveTiny is a hub whose every repository holds the tiny model. It counts requests.
func serveTiny(t *testing.T) *atomic.Int32 {
	requests := new(atomic.Int32)
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		data, err := os.ReadFile(filepath.Join(tiny, strings.SplitN(r.URL.Path, "/", 6)[5]))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("X-Repo-Commit", strings.Repeat("a", 40))
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(data)))
		w.Header().Set("Content-Length", fmt.Sprint(len(data)))
		_, _ = w.Write(data)
	}))
	t.Cleanup(hub.Close)
	t.Setenv("HF_ENDPOINT", hub.URL)
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	for _, name := range []string{"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE", "HF_TOKEN"} {
		t.Setenv(name, "")
	}
	return requests
}

func newLocal(t *testing.T, o LocalOptions) *Local {
	l := NewLocal(&o)
	t.Cleanup(func() { l.Close() })
	return l
}

func TestLocalDownloadsOnlyWhenTold(t *testing.T) {
	requests := serveTiny(t)
	auto, on := newLocal(t, LocalOptions{Model: "acme/tiny"}), newLocal(t, LocalOptions{Model: "acme/tiny", Download: true})
	if _, err := auto.EmbedQuery(t.Context(), "file"); !errors.Is(err, ErrNoModel) || auto.Present() || requests.Load() > 0 {
		t.Fatalf("error %v after %d requests", err, requests.Load())
	}
	want, err := on.EmbedQuery(t.Context(), "file")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := auto.EmbedQuery(t.Context(), "file"); err != nil || !auto.Present() || !slices.Equal(got, want) {
		t.Errorf("once it is installed: %v, %v", got, err)
	}
}

func TestDefaultModelIsPinned(t *testing.T) {
	serveTiny(t)
	l := newLocal(t, LocalOptions{})
	if _, err := l.Pull(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "checksum") || l.Present() {
		t.Errorf("another model was installed under its name: %v", err)
	}
}

func TestDamagedModelIsRefusedUntilRepaired(t *testing.T) {
	serveTiny(t)
	l := newLocal(t, LocalOptions{Model: "acme/tiny"})
	dir, err := l.Pull(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, "model.safetensors")
	if _, err := os.Readlink(path); err != nil {
		t.Skip("without links, only the default model's checksum is known")
	}
	data, _ := os.ReadFile(path)
	data[len(data)-4] ^= 1
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := l.EmbedQuery(t.Context(), "file"); err == nil || !strings.Contains(err.Error(), "checksum; run `mcpack model pull`") {
		t.Errorf("error %v", err)
	}
	_, pullErr := l.Pull(t.Context(), nil)
	if _, err := l.EmbedQuery(t.Context(), "file"); pullErr != nil || err != nil {
		t.Errorf("after a repair: %v, %v", pullErr, err)
	}
}

func TestLocalGivesTheSameVectorsWithThreadsAndCache(t *testing.T) {
	var texts []string
	for i := range 30 {
		texts = append(texts, fmt.Sprint("file ", i))
	}
	want, err := newLocal(t, LocalOptions{Model: tiny, Threads: 1}).EmbedDocuments(t.Context(), texts)
	if err != nil || len(want) != len(texts) {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for range 2 {
		got, err := newLocal(t, LocalOptions{Model: tiny, Threads: 3, CacheDir: dir}).EmbedDocuments(t.Context(), texts)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("other vectors (error %v)", err)
		}
	}
}

// The first release wrote testdata/released. If the encoder's vectors ever move away from those,
// the model's digest must change with them.
func TestReleasedVectorsAreUsedAndComparable(t *testing.T) {
	dir, texts := t.TempDir(), []string{"weather", "Read the file."}
	if err := os.CopyFS(dir, os.DirFS("testdata/released")); err != nil {
		t.Fatal(err)
	}
	l := newLocal(t, LocalOptions{Model: tiny, CacheDir: dir})
	computed, err := l.EmbedWords(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	stored := make([][]float32, len(texts))
	l.loaded.Load().cache.fill(texts, stored)
	for i, text := range texts {
		if c := cosine(stored[i], computed[i]); c < 0.99999 {
			t.Errorf("%q: a cosine of %v with the stored vector", text, c)
		}
	}
}

func TestQueriesAreNotStored(t *testing.T) {
	dir := t.TempDir()
	l := newLocal(t, LocalOptions{Model: tiny, CacheDir: dir})
	_, queryErr := l.EmbedQuery(t.Context(), "my password")
	_, wordsErr := l.EmbedWords(t.Context(), []string{"password"})
	if files, _ := os.ReadDir(dir); queryErr != nil || wordsErr != nil || len(files) > 0 {
		t.Errorf("files %v, errors %v, %v", files, queryErr, wordsErr)
	}
	if !l.IsWord("file") || l.IsWord("flie") {
		t.Error("IsWord does not follow the vocabulary")
	}
}

func TestPrefixes(t *testing.T) {
	serveTiny(t)
	want, _ := newLocal(t, LocalOptions{Model: tiny}).EmbedDocuments(t.Context(), []string{"query: file", "passage: file"})
	for _, o := range []LocalOptions{{Model: "acme/e5-tiny", Download: true}, {Model: tiny, QueryPrefix: "query: ", DocumentPrefix: "passage: "}} {
		l := newLocal(t, o)
		query, _ := l.EmbedQuery(t.Context(), "file")
		if documents, err := l.EmbedDocuments(t.Context(), []string{"file"}); err != nil || !reflect.DeepEqual(append([][]float32{query}, documents...), want) {
			t.Errorf("%s lacks its prefixes (error %v)", o.Model, err)
		}
	}
}

func TestLocalErrors(t *testing.T) {
	l := newLocal(t, LocalOptions{Model: "./absent"})
	if _, err := l.EmbedQuery(t.Context(), "x"); err == nil || !strings.Contains(err.Error(), "./absent: it is not a folder") {
		t.Errorf("error %v", err)
	}
	l = newLocal(t, LocalOptions{Model: tiny})
	if _, err := l.EmbedQuery(t.Context(), "x"); errors.Join(err, l.Close()) != nil {
		t.Fatal(err)
	}
	if _, err := l.EmbedQuery(t.Context(), "x"); !errors.Is(err, errClosed) {
		t.Errorf("after Close: %v", err)
	}
}
