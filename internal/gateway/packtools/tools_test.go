package packtools

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/tokens"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
	"github.com/mcpack-dev/mcpack/pack"
)

var update = flag.Bool("update", false, "rewrite the golden files")

type memoryHistory struct {
	runs []usage.PackRun
	err  error
}

func (h *memoryHistory) RecordPack(_ context.Context, run usage.PackRun) error {
	h.runs = append(h.runs, run)
	return h.err
}

func (h *memoryHistory) Savings(_ context.Context, owner string) (s usage.Savings, _ error) {
	for _, run := range h.runs {
		if run.Owner == owner {
			s.Runs++
		}
	}
	return s, h.err
}

func (h *memoryHistory) Reset(context.Context, string) error {
	h.runs = nil
	return h.err
}

type object = map[string]any

// call checks the shape of any result, and returns its structured content.
func call(t *testing.T, tools *Tools, name string, args object) gjson.Result {
	t.Helper()
	raw := tools.Call(t.Context(), "ada", name, rawjson.Must(args))
	result := gjson.ParseBytes(raw)
	structured := result.Get("structuredContent")
	want := structured.Raw
	if result.Get("isError").Bool() {
		want = structured.Get("code").Str + ": " + structured.Get("message").Str
	}
	if !json.Valid(raw) || result.Get("content.0.text").Str != want {
		t.Fatalf("malformed result: %s", raw)
	}
	return structured
}

func TestDefinitions(t *testing.T) {
	definitions := New(Config{}).Definitions()
	if n := len(definitions[0]) + len(definitions[1]); n > 1020 {
		t.Errorf("the definitions of pack and search_docs have %d characters, and every conversation pays for them", n)
	}
	got, err := json.MarshalIndent(definitions, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	const golden = "testdata/definitions.json"
	if *update {
		if err := os.WriteFile(golden, append(got, '\n'), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, _ := os.ReadFile(golden)
	if diff := cmp.Diff(string(want), string(got)+"\n"); diff != "" {
		t.Errorf("run with -update if this is meant (-want +got):\n%s", diff)
	}
}

func TestPagingFetchesAndRecordsOnce(t *testing.T) {
	var fetches atomic.Int32
	version := func(n int32) string { return strings.Repeat(fmt.Sprintf("## Part\n\nThis is version %d.\n\n", n), 50) }
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, version(fetches.Add(1)))
	}))
	defer site.Close()
	source := strings.Replace(site.URL, "//", "//ada:hunter2@", 1)
	history := &memoryHistory{}
	tools := New(Config{MaxTokens: 100, History: history})

	for round := int32(1); round <= 2; round++ { // a first page is never stale
		text, pages := "", 0
		for offset := "0"; offset != ""; pages++ {
			content := call(t, tools, "pack", object{"source": source, "offset": offset}).Get("content")
			text, offset = text+content.Get("text").Str, content.Get("next_offset").Raw
		}
		if text != version(round) || pages < 5 || len(history.runs) != int(round) {
			t.Fatalf("round %d: %d pages, %d fetches, %d runs", round, pages, fetches.Load(), len(history.runs))
		}
	}
	if run := history.runs[0]; run.Source != site.URL || run.Owner != "ada" || run.FinalTokens != tokens.Count(version(1)) {
		t.Errorf("recorded %+v", run)
	}
	tools.Call(t.Context(), "bob", "pack", rawjson.Must(object{"source": source, "offset": 30}))
	if fetches.Load() != 3 {
		t.Error("another caller was served from the cache")
	}
	if got := call(t, tools, "pack", object{"source": source, "max_tokens": 0, "no_record": "true"}); got.Get("content.text").Str != version(4) {
		t.Errorf("max_tokens 0 gave %s", got)
	}
	if runs := call(t, tools, "stats", nil).Get("runs").Int(); runs != 2 {
		t.Errorf("stats counts %d runs, want 2", runs)
	}
	if call(t, tools, "reset_stats", nil); len(history.runs) != 0 {
		t.Error("the history was not erased")
	}
}

func TestBrokenHistoryFailsOnlyStats(t *testing.T) {
	for _, history := range []History{nil, &memoryHistory{err: errors.New("disk full")}} {
		tools := New(Config{History: history})
		if got := call(t, tools, "pack_content", object{"content": "Hi"}); got.Get("content.text").Str != "Hi" {
			t.Errorf("got %s", got)
		}
		for _, name := range []string{"stats", "reset_stats"} {
			if got := call(t, tools, name, nil); got.Get("code").Str != "runtime_error" {
				t.Errorf("%s gave %s", name, got)
			}
		}
	}
}

func TestArguments(t *testing.T) {
	got, err := parseRequest("pack", []byte(`{"url":" a.md ","query":404,"max_tokens":"2e3","offset":7.0,"full":"True","links":0,"no_record":null}`), 50)
	if want := (Request{Source: "a.md", Query: "404", MaxTokens: 2000, Offset: 7, Full: true, NoLinks: true}); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
	for args, says := range map[string]string{
		``: "source is required", `[]`: "JSON object", `{"source":["a"]}`: "source must be a string",
		`{"source":"a","offset":-1}`: "offset must", `{"source":"a","max_tokens":"NaN"}`: "max_tokens must", `{"source":"a","full":"maybe"}`: "full must",
	} {
		if _, err := parseRequest("pack", []byte(args), 0); err == nil || !strings.Contains(err.Error(), "usage_error: ") || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: %v", args, err)
		}
	}
	if got := call(t, New(Config{}), "pack_content", nil); got.Get("code").Str != "usage_error" {
		t.Errorf("without content: %s", got)
	}
}

func TestFileRule(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"page.MD", "secret.env", "open/notes.txt", "open-not/notes.txt"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte("text"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"disguised.md": "secret.env", "open/out.txt": "../secret.env", "alias": "page.MD", "shared": "open"} {
		if err := os.Symlink(target, link); err != nil {
			t.Skipf("no symbolic links here: %v", err)
		}
	}
	for source, want := range map[string][2]bool{ // on stdio, over HTTP
		"page.MD": {true, false}, "alias": {true, false}, "open/notes.txt": {true, true}, "shared/notes.txt": {true, true},
		"secret.env": {}, "disguised.md": {}, "open/out.txt": {}, "open/../secret.env": {}, "open-not/notes.txt": {}, "open": {},
	} {
		for i, overHTTP := range []bool{false, true} {
			got := call(t, New(Config{AllowDirs: []string{"", "shared"}, OverHTTP: overHTTP}), "pack", object{"source": source})
			if got.Get("ok").Bool() != want[i] || !want[i] && got.Get("code").Str != "usage_error" {
				t.Errorf("%s, over HTTP %v: %s", source, overHTTP, got)
			}
		}
	}
}

func TestPrivateAddressesOverHTTP(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer site.Close()
	for _, allow := range []bool{false, true} {
		// The external engine would fetch unchecked, so it must not be what answers.
		tools := New(Config{OverHTTP: true, AllowPrivate: allow, Engine: EngineCtxpack})
		if got := call(t, tools, "pack", object{"source": site.URL}); got.Get("ok").Bool() != allow {
			t.Errorf("allowPrivate %v: %s", allow, got)
		}
	}
}

func TestCacheExpiresAndIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c cache
		a, b, large := cacheKey{source: "a"}, cacheKey{source: "b"}, &pack.Document{Text: strings.Repeat("x", cacheBytes/2+1)}
		c.put(a, external{Result{Document: large}})
		c.put(b, external{Result{Document: large}})
		if c.get(a) != nil {
			t.Error("the cache outgrew its bound")
		}
		for range 2 {
			if time.Sleep(cacheTTL - time.Second); c.get(b) == nil {
				t.Error("a document in use was dropped")
			}
		}
		if time.Sleep(cacheTTL + time.Second); c.get(b) != nil {
			t.Error("an idle document was kept")
		}
	})
}
