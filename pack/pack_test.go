package pack

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpack-dev/mcpack/internal/base/tokens"
)

func mustPack(t *testing.T, content string, opts *Options) *Document {
	t.Helper()
	doc, err := Content(t.Context(), content, opts)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestTextPassesThrough(t *testing.T) {
	for text, title := range map[string]string{
		"# Vectors #\r\n\r\nUse `Vec<T>`  &amp;\r\n\r\n\r\n```sh\r\n# no heading\r\n```": "Vectors",
		"---\ntitle: \"Notes\"\n---\n\n# Other\n":                                        "Notes",
		"Guide\n=====\n\n    indented\n":                                                 "Guide",
		"{\n  \"id\": 12345678901234567890\n}\n":                                         "",
		"":                                                                               "",
	} {
		n := tokens.Count(text)
		if doc := mustPack(t, text, nil); doc.Text != text || doc.Title != title || doc.Stats != (Stats{RawTokens: n, CleanTokens: n, FinalTokens: n}) {
			t.Errorf("%q gave %+v", text, doc)
		}
	}
}

func TestCarriageReturnsEndLines(t *testing.T) {
	if doc := mustPack(t, "# Notes\r\rText.\r", nil); doc.Title != "Notes" || doc.Text != "# Notes\n\nText.\n" {
		t.Errorf("got %+v", doc)
	}
}

func TestNoLinksInMarkdown(t *testing.T) {
	const code = "\n`a[0](x)` \\[b](c) [d]\n\n```\nf[1](y)\n```\n\n> ~~~\n> g[2](z)\n> ~~~\n\n    h[3](w)\n"
	doc := mustPack(t, "# T\n[`Go`](https://example.com/Go_(game) \"t\") [![CI](b.svg)](ci)"+code, &Options{NoLinks: true})
	if want := "# T\n`Go` CI" + code; doc.Text != want || doc.Stats.SavedTokens <= 0 {
		t.Errorf("got %q, %+v; want %q", doc.Text, doc.Stats, want)
	}
}

func TestLargePageSaysItsRawCountIsEstimated(t *testing.T) {
	page := "<main>" + strings.Repeat(`<p class="note">Herons stand still in shallow water.</p>`, 2000)
	stats, raw := mustPack(t, page, nil).Stats, tokens.Count(page)
	if !stats.RawEstimated || stats.RawTokens < raw*9/10 || stats.RawTokens > raw*11/10 || stats.SavedTokens != stats.RawTokens-stats.FinalTokens {
		t.Errorf("%+v, for %d raw tokens", stats, raw)
	}
}

func TestJSON(t *testing.T) {
	doc := Document{
		Source: "stdin", FetchedAt: time.Date(2025, 3, 1, 9, 0, 0, 0, time.UTC), Title: "T", Text: "<a>", NextOffset: 3,
		Outline: []Heading{{"Next", 2, 3}}, Stats: Stats{RawTokens: 42100, CleanTokens: 7800, FinalTokens: 7800},
	}
	doc.Stats.computeSavings()
	const want = `{"ok":true,"source":{"url":"stdin","fetched_at":"2025-03-01T09:00:00Z"},"title":"T","query":null,` +
		`"content":{"format":"markdown","text":"<a>","next_offset":3,"outline":[{"title":"Next","level":2,"offset":3}]},` +
		`"stats":{"raw_html_tokens":42100,"clean_text_tokens":7800,"final_tokens":7800,"saved_tokens":34300,"reduction_percent":81.5}}`
	if got, err := doc.MarshalJSON(); string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
	var back Document
	if err := json.Unmarshal([]byte(want), &back); err != nil || !cmp.Equal(doc, back) {
		t.Errorf("read back as %+v, %v", back, err)
	}
}

func TestSource(t *testing.T) {
	const shell = `<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>`
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/docs/":
			_, _ = io.WriteString(w, `<html><main><p>Read <a href="next">the next page</a>, or <a href="#top">go up</a> to the start.</p>`)
		case "/shell":
			_, _ = io.WriteString(w, shell)
		case "/busy":
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			http.NotFound(w, r)
		}
	}))
	defer site.Close()
	local := &Options{AllowPrivate: true}

	doc, err := Source(t.Context(), strings.Replace(site.URL, "//", "//ada:hunter2@", 1)+"/docs/?token=hunter2", local)
	if err != nil {
		t.Fatal(err)
	}
	if out, _ := json.Marshal(doc); strings.Contains(string(out), "hunter2") || !strings.Contains(doc.Text, site.URL+"/docs/next") {
		t.Errorf("want absolute links and no credentials, got %s", out)
	}

	expired, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	for _, c := range []struct {
		ctx       context.Context
		path      string
		opts      *Options
		code      Code
		retriable bool
	}{
		{t.Context(), "/shell", local, CodeJSRequired, false},
		{t.Context(), "/gone", local, CodeRuntime, false},
		{t.Context(), "/busy", local, CodeRuntime, true},
		{expired, "/docs/", local, CodeTimeout, true},
		{t.Context(), "/docs/", &Options{AllowPrivate: true, Pages: "2-1"}, CodeUsage, false},
		{t.Context(), "/docs/", &Options{AllowPrivate: true, Pages: "1"}, CodeUsage, false},
		{t.Context(), "/docs/", nil, CodeUsage, false},
		{t.Context(), "/docs/", &Options{AllowPrivate: true, Offset: 9999}, CodeUsage, false},
		{t.Context(), "/docs/", &Options{AllowPrivate: true, MaxTokens: -1}, CodeUsage, false},
	} {
		_, err := Source(c.ctx, site.URL+c.path, c.opts)
		if got, ok := errors.AsType[*Error](err); !ok || got.Code != c.code || got.Retriable != c.retriable {
			t.Errorf("%s with %+v: %#v, want %s", c.path, c.opts, err, c.code)
		}
	}
	mustPack(t, shell, nil) // content is taken as rendered
}
