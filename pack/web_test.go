package pack

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const guide = `<title>Guide</title><main><h1>Guide</h1><p>This guide says how to run the server from day to day.</p>
	<h2 id="setup">Installing</h2><p>Unpack the archive into any folder that is on your path.</p>
	<h2 id="opts">Options</h2><dl><dt id="quiet">--quiet</dt><dd>Prints nothing but errors.</dd><dt id="port">--port</dt><dd>Listens there, and not on 8080.</dd></dl>
	<h2 id="limits">Limits</h2><p>Each key may send 60 requests a minute.</p></main>`

// servePages gives each path its text, in which the server detects HTML.
func servePages(t *testing.T, pages map[string]string) string {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, found := pages[r.URL.Path]
		if !found {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, text)
	}))
	t.Cleanup(site.Close)
	return site.URL
}

func mustSource(t *testing.T, source string, opts Options) string {
	t.Helper()
	opts.AllowPrivate = true
	doc, err := Source(t.Context(), source, &opts)
	if err != nil {
		t.Fatal(err)
	}
	return doc.Text
}

func TestFragmentComesFirst(t *testing.T) {
	site, dir := servePages(t, map[string]string{"/": guide}), t.TempDir()
	for name, text := range map[string]string{
		"guide.html": guide, "c#.md": "# Sharp\n", "log.txt": "one\ntwo\nthree\n",
		"notes.md": "---\ntitle: N\n---\n# Notes\n\n```\na\nb\n```\n\n## Last\n\n```\nopen",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for source, want := range map[string]string{
		site + "/#limits": "## Limits\n", site + "/#port": "**--port**  \nListens", site + "/#/route": "# Guide", site + "/#gone": "<!-- note: The address's fragment",
		dir + "/guide.html#setup": "## Installing", dir + "/c#.md": "# Sharp", dir + "/log.txt#L2": "two\nthree\n\none\n",
		dir + "/notes.md#L8": "---\ntitle: N\n---\n```\na\nb", dir + "/notes.md#last": "---\ntitle: N\n---\n## Last\n\n```\nopen\n```\n\n# Notes",
	} {
		if got := mustSource(t, source, Options{}); !strings.HasPrefix(got, want) {
			t.Errorf("%s starts with %.60q, want %q", source, got, want)
		}
	}
	words := func(text string) []string { return slices.Sorted(strings.FieldsSeq(text)) }
	moved := mustSource(t, site+"/#opts", Options{Query: "unpack archive"})
	if !slices.Equal(words(moved), words(mustSource(t, site, Options{}))) || !strings.HasPrefix(moved, "## Options") || !strings.Contains(moved, "8080.\n\n## Installing") {
		t.Errorf("with a query too: %s", moved)
	}
}

func TestPassagesOpenInPlace(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a guide.html"), []byte(guide), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, source := range []string{dir, servePages(t, map[string]string{"/": guide}) + "/#setup"} {
		answer, err := SearchDocs(t.Context(), source, "which port does it listen on?", &SearchOptions{AllowPrivate: true})
		if err != nil {
			t.Fatal(err)
		}
		if best := answer.Passages[0]; !strings.Contains(best.Text, "8080") || !strings.HasPrefix(mustSource(t, best.Address, Options{}), best.Text) {
			t.Errorf("%+v does not open there", best)
		}
	}
}

func TestTwin(t *testing.T) {
	const sound = "# Guide\n\nTWIN. This guide says how to run the server from day to day.\n\n## Installing\n\nUnpack the archive into any folder that is on your path.\n\n" +
		"## Options\n\n- `--quiet` prints nothing but errors.\n- `--port` listens there, and not on 8080.\n\n## Limits\n\nEach key may send 60 requests a minute.\n"
	elsewhere := servePages(t, map[string]string{"/a.md": sound})
	for name, c := range map[string]struct {
		page, twin, href, fragment string
		opts                       Options
		used                       bool
	}{
		"sound":              {twin: sound, used: true},
		"has the fragment":   {twin: sound, fragment: "#limits", used: true},
		"of a shell":         {twin: sound, page: `<div id="root"></div><script src="/app.js"></script>`, used: true},
		"lacks the fragment": {twin: sound, fragment: "#setup"},
		"full page wanted":   {twin: sound, opts: Options{Full: true}},
		"missing":            {href: "/gone.md"},
		"on another server":  {href: elsewhere + "/a.md"},
		"a stub":             {twin: "# Guide\n\nTWIN <Options />\n"},
		"the whole site":     {twin: sound + strings.Repeat("Another page. ", 1000)},
		"a web page":         {twin: "<!doctype html><p>TWIN</p>" + guide},
	} {
		if c.page == "" {
			c.page = guide
		}
		if c.href == "" {
			c.href = "a.md"
		}
		site := servePages(t, map[string]string{"/": `<html><link rel="alternate" type="text/markdown" href="` + c.href + `">` + c.page, "/a.md": c.twin})
		if got := mustSource(t, site+"/"+c.fragment, c.opts); strings.Contains(got, "TWIN") != c.used || !strings.Contains(got, "60 requests") {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestFirstPageIsRevalidated(t *testing.T) {
	version, sent := 1, 0
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=600")
		w.Header().Set("Etag", fmt.Sprintf(`"%d"`, version))
		if r.Header.Get("If-None-Match") != w.Header().Get("Etag") {
			sent++
		}
		http.ServeContent(w, r, "a.txt", time.Time{}, strings.NewReader(fmt.Sprint("v", version)))
	}))
	defer site.Close()
	opts := Options{Cache: Cache{Dir: t.TempDir()}}
	got := mustSource(t, site.URL, opts) + mustSource(t, site.URL, opts)
	version++
	if got += mustSource(t, site.URL, opts); got != "v1v1v2" || sent != 2 {
		t.Errorf("got %s from %d bodies", got, sent)
	}
}

func TestWithoutAnInstalledBrowser(t *testing.T) {
	for _, name := range []string{"PATH", "ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	if found, _ := filepath.Glob("/Applications/*"); len(found) > 0 {
		t.Skip("macOS keeps browsers where the test cannot hide them")
	}
	const frame = `<html><header><p>Acme's handbook, for all who build on the platform or look after it. It is updated every week, and covers the last two releases, with the
		notes for each of them and the guides for moving from one to the next.</p></header><main>Loading…</main><p>Questions go to the platform team, who answer within a day.</p><script src="/app.js"></script>`
	site := servePages(t, map[string]string{"/": guide, "/frame": frame, "/shell": `<html><div id="root"></div><script src="/app.js"></script>`})
	for _, browser := range []*Browser{nil, NewBrowser(nil)} {
		_, err := Source(t.Context(), site+"/shell", &Options{AllowPrivate: true, Browser: browser})
		if failed, ok := errors.AsType[*Error](err); !ok || failed.Code != CodeJSRequired || strings.Contains(failed.Message, "is installed") != (browser != nil) {
			t.Errorf("a shell gave %v", err)
		}
		if got := mustSource(t, site+"/frame", Options{Browser: browser}); !strings.Contains(got, "is a placeholder that JavaScript fills, and it was not rendered") {
			t.Errorf("a placeholder gave %s", got)
		}
		if got := mustSource(t, site, Options{Browser: browser}); strings.Contains(got, "note:") {
			t.Errorf("a page that needs no browser gave %s", got)
		}
	}
}
