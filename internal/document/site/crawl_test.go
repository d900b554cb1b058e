package site

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/shelf"
)

// A testSite logs the paths that it is asked for.
type testSite struct {
	url string

	mu  sync.Mutex
	log []string
}

// serve answers from pages, in which SITE is its own address, and leaves the rest to other, which may be nil.
func serve(t *testing.T, pages map[string]string, other http.HandlerFunc) *testSite {
	s := &testSite{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.log = append(s.log, r.URL.Path)
		s.mu.Unlock()
		w.Header().Set("Cache-Control", "max-age=600")
		switch text, found := pages[r.URL.Path]; {
		case found:
			_, _ = io.WriteString(w, strings.ReplaceAll(text, "SITE", "http://"+r.Host))
		case other != nil:
			other(w, r)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// asked returns the log, and empties it.
func (s *testSite) asked() (paths []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	paths, s.log = s.log, nil
	return paths
}

// html returns a page with links, each given as "address text".
func html(text string, links ...string) string {
	page := "<!doctype html><main><p>" + text + "</p><ul>"
	for _, l := range links {
		address, label, _ := strings.Cut(l, " ")
		page += `<li><a href="` + address + `">` + label + "</a>"
	}
	return page + "</ul></main>"
}

const question, fact = "when does a refresh token expire?", "A refresh token expires after 90 days."

// manual has a front page with sixty dull links, and then the given ones.
func manual(links ...string) map[string]string {
	pages, dull := map[string]string{}, []string{}
	for i := range 60 {
		name := fmt.Sprintf("%c%c", 'a'+i/26, 'a'+i%26)
		pages["/"+name], dull = html("All about the widget "+name+"."), append(dull, "/"+name+" Widget "+name)
	}
	pages["/"] = html("Welcome to the manual.", append(dull, links...)...)
	return pages
}

func TestPromisingLinksComeFirst(t *testing.T) {
	for name, more := range map[string]map[string]string{
		"link text": {"/": manual("/x Refresh tokens")["/"], "/x": html(fact)},
		"address":   {"/": manual("/auth/refresh-tokens More")["/"], "/auth/refresh-tokens": html(fact)},
		"contents":  {"/": manual("/y Contents")["/"], "/y": html("Pages", "/x Token expiry"), "/x": html(fact)},
		"sitemap": {
			"/robots.txt": "Sitemap: SITE/maps.xml", "/maps.xml": "<sitemapindex><sitemap><loc>SITE/map.xml</loc></sitemap></sitemapindex>",
			"/map.xml": "<urlset><url><loc>SITE/refresh-tokens</loc></url></urlset>", "/refresh-tokens": html(fact),
		},
		"Sphinx's index": {
			"/":               `<script src="_static/doctools.js"></script><link rel="search" href="search.html">` + manual()["/"],
			"/searchindex.js": `Search.setIndex({"docnames":["aa","x"],"titles":["A","X"],"terms":{"refresh":1,"token":[1],"expir":1,"widget":0},"titleterms":{}})`,
			"/x.html":         html(fact),
		},
	} {
		t.Run(name, func(t *testing.T) {
			pages := manual()
			for path, text := range more {
				pages[path] = text
			}
			s := serve(t, pages, nil)
			opts := Options{Shelf: shelf.New(t.TempDir(), "", shelf.DefaultLimit)}
			first := ask(t, s.url, question, opts)
			expect(t, first, fact, "because the answer was clear")
			if paths := s.asked(); len(paths) > 20 {
				t.Errorf("it fetched %v", paths)
			}
			if again, paths := ask(t, s.url, question, opts), s.asked(); again != first || len(paths) > 0 {
				t.Errorf("a second time it fetched %v, for %s", paths, again)
			}
		})
	}
}

func TestStopsEarlyWithoutEveryWord(t *testing.T) {
	pages := manual("/x Refresh tokens")
	pages["/x"] = html(fact)
	expect(t, ask(t, serve(t, pages, nil).url, "how long is a refresh token valid?", Options{}), fact, "the answer was clear", "Found nowhere: valid.")
}

func TestMaxPagesCountsEveryRequest(t *testing.T) {
	pages := manual("/moved Refresh tokens", "/moved-too Token expiry")
	s := serve(t, pages, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.Path+"x", http.StatusFound) })
	pages["/robots.txt"] = ""
	for _, limit := range []int{1, 2, 3, 9, 40} {
		expect(t, ask(t, s.url, question, Options{MaxPages: limit}), "Not searched: ", "max_pages was reached")
		if paths := s.asked(); len(paths) > limit {
			t.Errorf("%d requests for a limit of %d", len(paths), limit)
		}
	}
}

func TestStaysWhereItMay(t *testing.T) {
	elsewhere := serve(t, map[string]string{"/": html(fact)}, nil)
	s := serve(t, map[string]string{
		"/robots.txt": "User-agent: *\nDisallow: /private", "/private/a": html(fact), "/private/b": html(fact),
		"/": html("Welcome.", "/private/a Refresh token", elsewhere.url+" Refresh token", "/out Refresh token", "/in Refresh token", "/forward Token", "file:///notes.md Token") +
			`<a rel="nofollow" href="/revoke">Expire the refresh token</a>`,
		"/forward": `<html><meta http-equiv="refresh" content="0; url=` + elsewhere.url + `">`,
	}, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, map[string]string{"/out": elsewhere.url, "/in": "/private/b", "/sitemap.xml": elsewhere.url + "/robots.txt"}[r.URL.Path], http.StatusFound)
	})
	expect(t, ask(t, s.url, question, Options{}), "!90 days", "1 page that robots.txt forbids", "Could not read: ", "redirects off the site")
	if paths := s.asked(); len(elsewhere.asked()) > 0 || str.ContainsAny(fmt.Sprint(paths), "/private", "/revoke") {
		t.Errorf("it left the site, or fetched %v", paths)
	}
	if _, err := Search(t.Context(), s.url, question, Options{}); err == nil || len(s.asked()) > 0 {
		t.Errorf("where private addresses are refused, it gave %v", err)
	}
}

func TestUnreadableRobotsForbidsAll(t *testing.T) {
	s := serve(t, manual(), func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	expect(t, ask(t, s.url, question, Options{}), "Searched 1 page.", "robots.txt could not be read")
}

func TestEndlessSites(t *testing.T) {
	calendar := serve(t, map[string]string{
		"/": html("Welcome.", "/day/1 Token expiry calendar", "/a Guide"), "/a": html("A cycle.", "/ Home", "/b More"), "/b": html(fact, "/a Back"),
	}, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, html("Events of "+r.URL.Path, r.URL.Path+"1 Token expiry calendar", r.URL.Path+"2 Token expiry calendar", r.URL.Path+"3 Token expiry calendar",
			r.URL.Path+"4 Token expiry calendar", r.URL.Path+"5 Token expiry calendar"))
	})
	expect(t, ask(t, calendar.url, question, Options{}), fact, "Not searched: ")

	yes := serve(t, nil, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, html("Welcome.", "a/ One", "b/ Two"))
	})
	expect(t, ask(t, yes.url, question, Options{}), "No match", "Searched 1 page.")
	if paths := yes.asked(); len(paths) > 10 {
		t.Errorf("a site that answers everything was asked for %v", paths)
	}
}

func TestCredentialsStayOutOfReplyAndCache(t *testing.T) {
	s := serve(t, nil, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter2" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = io.WriteString(w, map[string]string{"/": html("Welcome.", "SITE/x Tokens", "/x Tokens"), "/x": html(fact)}[r.URL.Path])
	})
	opts := Options{Shelf: shelf.New(t.TempDir(), "", shelf.DefaultLimit)}
	expect(t, ask(t, strings.Replace(s.url, "//", "//ada:hunter2@", 1), question, opts), fact, "!hunter2")
	expect(t, ask(t, s.url+"/x", question, opts), "error: ", "401")
}

func TestTimeLimitKeepsWhatWasRead(t *testing.T) {
	s := serve(t, map[string]string{"/": html("A refresh token is long.", "/slow More"), "/robots.txt": ""}, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	expect(t, ask(t, s.url, "refresh token expiry", Options{TimeLimit: 2 * time.Second}), "Searched 1 page", "1 linked page, because time ran out")
}

// busy answers its first request with 429 and a Retry-After, and logs when each came.
type busy struct {
	retryAfter string
	times      []time.Time
}

func (b *busy) RoundTrip(*http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	b.times = append(b.times, time.Now())
	if len(b.times) == 1 {
		w.Header().Set("Retry-After", b.retryAfter)
		w.WriteHeader(http.StatusTooManyRequests)
	}
	return w.Result(), nil
}

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]string{
		"3": "200 200 [0s 3s 3s]", "Sat, 01 Jan 2000 00:00:05 GMT": "200 200 [0s 5s 5s]", "120": "refused refused [0s]", "": "429 200 [0s 0s]",
	} {
		kept := shelf.New(t.TempDir(), "", shelf.DefaultLimit)
		synctest.Test(t, func(t *testing.T) {
			site, start, got := &busy{retryAfter: value}, time.Now(), ""
			for range 2 { // two searches
				resp, err := (&pacer{next: site, shelf: kept, limit: 10}).RoundTrip(httptest.NewRequest(http.MethodGet, "http://docs.test/", nil))
				if err != nil {
					got += "refused "
					continue
				}
				got += fmt.Sprint(resp.StatusCode, " ")
				resp.Body.Close()
			}
			var waits []time.Duration
			for _, at := range site.times {
				waits = append(waits, at.Sub(start))
			}
			if got += fmt.Sprint(waits); got != want {
				t.Errorf("Retry-After %q: %s, want %s", value, got, want)
			}
		})
	}
}

func TestRobots(t *testing.T) {
	for _, c := range []struct{ text, allowed, forbidden string }{
		{"User-agent: *\nDisallow: /a\nAllow: /a/b # why not", "/ /b /a/b/c", "/a /a/c /ab"},
		{"User-agent: *\nDisallow: /\n\nUser-agent: other\nUser-agent: MCPack/1\nDisallow: /x", "/ /a", "/x"},
		{"User-agent: mcpack\nDisallow:\nUser-agent: *\nDisallow: /", "/a", ""},
		{"User-agent: other\nDisallow: /\nUser-agent: *\nDisallow: /a\n\nUser-agent: *\nDisallow: /b", "/c", "/a /b"},
		{"User-agent: *\nUser-agent: *\nUser-agent: mcpack\nUser-agent: *\nDisallow: /a", "/b", "/a"},
		{"user-agent:*\r\ndisallow:/*.pdf$\r\ndisallow:/*?*sort=\r\ndisallow:/%C3%A9", "/a.pdf.html /a?b=1", "/d/a.pdf /a?b=1&sort=up /é"},
		{"User-agent: *\nDisallow: /a\nAllow: /a", "/a", ""},
		{"<html>Disallow: /", "/", ""},
	} {
		rules := parseRobots(c.text)
		for paths, want := range map[string]bool{c.allowed: true, c.forbidden: false} {
			for path := range strings.FieldsSeq(paths) {
				if u, _ := url.Parse(path); rules.allows(u) != want {
					t.Errorf("under %q, allowing %s is not %t", c.text, path, want)
				}
			}
		}
	}
	if got := parseRobots("User-agent: *\nCrawl-delay: 1.5").delay; got != 1500*time.Millisecond {
		t.Errorf("the delay is %v", got)
	}
}
