package hub

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	commit     = "0123456789abcdef0123456789abcdef01234567"
	configText = `{"model_type": "bert"}`
)

func weights() []byte { return bytes.Repeat([]byte("0123456789"), 1000) }

func unpinned() Model {
	return Model{Repo: "acme/tiny", Files: []File{{Name: "pool/config.json"}, {Name: "absent.json", Optional: true}, {Name: "weights"}}}
}

func pinned() Model {
	return Model{Repo: "acme/tiny", Commit: commit, Files: []File{
		{Name: "pool/config.json", Size: int64(len(configText)), Sum: fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(configText), configText)))},
		{Name: "weights", Size: int64(len(weights())), Sum: fmt.Sprintf("%x", sha256.Sum256(weights()))},
	}}
}

// A fakeHub answers as Hugging Face does: small files through a redirect on the same host, and
// large ones from a storage host.
type fakeHub struct {
	*Client
	mainOnly bool
	storage  func(w http.ResponseWriter, r *http.Request, call int) // nil serves the weights

	mu     sync.Mutex
	ranges []string // of each request for the weights
}

func serveWeights(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(weights()))
}

func newHub(t *testing.T) *fakeHub {
	h := &fakeHub{}
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token reached the storage host")
		}
		h.mu.Lock()
		h.ranges = append(h.ranges, r.Header.Get("Range"))
		call := len(h.ranges)
		h.mu.Unlock()
		if h.storage != nil {
			h.storage(w, r, call)
		} else {
			serveWeights(w, r)
		}
	}))
	t.Cleanup(storage.Close)
	mux := http.NewServeMux()
	mux.HandleFunc("/small", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, configText) })
	mux.HandleFunc("/acme/tiny/resolve/{revision}/{name...}", func(w http.ResponseWriter, r *http.Request) {
		files := pinned().Files
		i := slices.IndexFunc(files, func(f File) bool { return f.Name == r.PathValue("name") })
		if r.Header.Get("Authorization") != "Bearer secret" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		} else if i < 0 || h.mainOnly && r.PathValue("revision") != "main" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("X-Repo-Commit", commit)
		w.Header().Set("X-Linked-Etag", `"`+files[i].Sum+`"`)
		if i == 0 {
			http.Redirect(w, r, "/small", http.StatusTemporaryRedirect)
			return
		}
		w.Header().Set("X-Linked-Size", fmt.Sprint(files[i].Size))
		http.Redirect(w, r, storage.URL+"/blob?signature=secret", http.StatusFound)
	})
	hub := httptest.NewServer(mux)
	t.Cleanup(hub.Close)
	h.Client = &Client{Cache: t.TempDir(), Endpoint: hub.URL, Token: "secret", Stall: time.Minute, HTTP: hub.Client()}
	return h
}

func (h *fakeHub) mustPull(t *testing.T, m Model, ranges ...string) string {
	t.Helper()
	dir, err := h.Pull(t.Context(), m, PullOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if found, _ := h.Find(m); found != dir || dir != filepath.Join(h.Cache, "models--acme--tiny", "snapshots", commit) {
		t.Errorf("pulled to %s, found in %s", dir, found)
	}
	if data, _ := os.ReadFile(filepath.Join(dir, "weights")); !bytes.Equal(data, weights()) {
		t.Error("the weights are wrong")
	}
	if !slices.Equal(h.ranges, ranges) {
		t.Errorf("requests for the weights: %q, want %q", h.ranges, ranges)
	}
	return dir
}

func (h *fakeHub) mustFail(t *testing.T, m Model, want string) {
	t.Helper()
	if _, err := h.Pull(t.Context(), m, PullOptions{}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
		t.Errorf("error %v, want %q", err, want)
	}
	if _, ok := h.Find(m); ok {
		t.Error("a failed pull installed the model")
	}
}

func TestPullFetchesOnceAndRepairs(t *testing.T) {
	for _, m := range []Model{pinned(), unpinned()} {
		h := newHub(t)
		dir := h.mustPull(t, m, "")
		h.mustPull(t, m, "")
		if err := os.WriteFile(filepath.Join(dir, "weights"), []byte("rot"), 0o600); err != nil {
			t.Fatal(err)
		}
		h.mustPull(t, m, "", "")
		h.Offline = true
		h.mustPull(t, m, "", "")
	}
}

func TestProgressEndsAtTheTotal(t *testing.T) {
	var last [2]int64
	_, err := newHub(t).Pull(t.Context(), unpinned(), PullOptions{Progress: func(done, total int64) { last = [2]int64{done, total} }})
	if size := int64(len(configText) + len(weights())); err != nil || last != [2]int64{size, size} {
		t.Errorf("last progress %v, error %v", last, err)
	}
}

func breakOff(w http.ResponseWriter, data []byte) {
	w.Header().Set("Content-Length", fmt.Sprint(len(weights())))
	_, _ = w.Write(data)
	_ = http.NewResponseController(w).Flush()
}

func TestPullResumes(t *testing.T) {
	for name, c := range map[string]struct {
		first  []byte
		then   http.HandlerFunc
		ranges []string
	}{
		"from where it broke off": {weights()[:4000], serveWeights, []string{"", "bytes=4000-"}},
		"past a damaged start":    {[]byte("rot"), serveWeights, []string{"", "bytes=3-", ""}},
		"when ranges are ignored": {weights()[:4000], func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(weights()) }, []string{"", "bytes=4000-"}},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t)
			h.storage = func(w http.ResponseWriter, r *http.Request, call int) {
				if call == 1 {
					breakOff(w, c.first)
				} else {
					c.then(w, r)
				}
			}
			h.mustPull(t, pinned(), c.ranges...)
		})
	}
}

func TestLaterPullResumes(t *testing.T) {
	h := newHub(t)
	h.storage = func(w http.ResponseWriter, _ *http.Request, call int) {
		if call == 1 {
			breakOff(w, weights()[:4000])
		} else {
			w.WriteHeader(http.StatusBadGateway)
		}
	}
	h.mustFail(t, pinned(), "502")
	h.storage, h.ranges = nil, nil
	h.mustPull(t, pinned(), "bytes=4000-")
}

func TestPullGivesUpOnASilentHub(t *testing.T) {
	h := newHub(t)
	h.Stall = 100 * time.Millisecond
	h.storage = func(_ http.ResponseWriter, r *http.Request, _ int) { <-r.Context().Done() }
	h.mustFail(t, pinned(), "stopped answering")
}

func TestPullRefuses(t *testing.T) {
	h := newHub(t)
	h.storage = func(w http.ResponseWriter, _ *http.Request, _ int) { _, _ = w.Write(bytes.Repeat([]byte("x"), 20000)) }
	h.mustFail(t, pinned(), "checksum")
	h.mustFail(t, unpinned(), "checksum")
	if left, _ := filepath.Glob(filepath.Join(h.Cache, "*", "blobs", "*.incomplete")); len(left) > 0 {
		t.Errorf("bad downloads were kept: %v", left)
	}

	h = newHub(t)
	h.mustFail(t, Model{Repo: "acme/other", Files: unpinned().Files}, "check the model's name")
	h.mustFail(t, Model{Repo: "../tiny", Files: unpinned().Files}, "not a model's name")
	h.Token = ""
	h.mustFail(t, unpinned(), "HF_TOKEN")
	h.Offline = true
	h.mustFail(t, pinned(), "HF_HUB_OFFLINE")
	h.mustFail(t, unpinned(), "HF_HUB_OFFLINE")
}

func TestCheckComesBeforeTheWeights(t *testing.T) {
	h, refusal := newHub(t), errors.New("wrong kind")
	_, err := h.Pull(t.Context(), unpinned(), PullOptions{Check: func(dir string) error {
		_, err := os.Stat(filepath.Join(dir, "pool", "config.json"))
		if err != nil {
			return err
		}
		return refusal
	}})
	if !errors.Is(err, refusal) || len(h.ranges) > 0 {
		t.Errorf("error %v after %d requests for the weights", err, len(h.ranges))
	}
}

func TestPinnedModelComesFromAMirrorOfMain(t *testing.T) {
	h := newHub(t)
	h.mainOnly = true
	if dir := h.mustPull(t, pinned(), ""); ExpectedSHA256(pinned(), dir, "weights") != pinned().Files[1].Sum {
		t.Error("the checksum is not known afterwards")
	}
}

func TestConcurrentPullsDownloadOnce(t *testing.T) {
	h := newHub(t)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if _, err := h.Pull(t.Context(), unpinned(), PullOptions{}); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	h.mustPull(t, unpinned(), "")
}

func TestFromEnv(t *testing.T) {
	for _, name := range []string{"HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "XDG_CACHE_HOME"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", "/home/u")
	t.Setenv("USERPROFILE", "/home/u")
	t.Setenv("HF_ENDPOINT", "https://mirror.example/")
	t.Setenv("HF_HUB_OFFLINE", "yes")
	for _, step := range [][3]string{ // each variable wins over those before it
		{"HF_HOME", "", "/home/u/.cache/huggingface/hub"},
		{"XDG_CACHE_HOME", "/xdg", "/xdg/huggingface/hub"},
		{"HF_HOME", "~/hf", "/home/u/hf/hub"},
		{"HF_HUB_CACHE", "/models", "/models"},
	} {
		t.Setenv(step[0], step[1])
		c, err := FromEnv()
		if err != nil || path.Clean(filepath.ToSlash(c.Cache)) != step[2] || c.Endpoint != "https://mirror.example" || !c.Offline {
			t.Errorf("%s=%s: %+v, %v", step[0], step[1], c, err)
		}
	}
}
