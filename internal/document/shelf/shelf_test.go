package shelf

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// An origin answers in memory with its headers, and logs each request's status.
type origin struct {
	headers  string // lines of "Name: value"
	status   int
	body     string
	modified time.Time
	log      string
}

func (o *origin) RoundTrip(req *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	for line := range strings.Lines(o.headers) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		w.Header().Add(name, value)
	}
	if o.status != 0 {
		w.WriteHeader(o.status)
	} else {
		http.ServeContent(w, req, "page.txt", o.modified, strings.NewReader(cmp.Or(o.body, "first")))
	}
	o.log += fmt.Sprint(w.Code, " ")
	return w.Result(), nil
}

func get(t *testing.T, through Transport, address string, header ...string) string {
	t.Helper()
	req := httptest.NewRequest(http.MethodGet, cmp.Or(address, "http://docs.test/page"), nil)
	if len(header) > 0 {
		req.Header.Set(header[0], header[1])
	}
	resp, err := through.RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return string(body)
}

func TestHTTPRules(t *testing.T) {
	const tag, minute = "Etag: \"1\"\n", "Cache-Control: max-age=60\n"
	for name, c := range map[string]struct {
		origin
		age        time.Duration
		revalidate bool
		want       string // for a request, another at once, and a third after an hour
	}{
		"no validator":   {want: "200 200 200"},
		"tag":            {origin: origin{headers: tag}, want: "200 304 304"},
		"lifetime":       {origin: origin{headers: tag + minute}, want: "200 304"},
		"revalidated":    {origin: origin{headers: tag + minute}, revalidate: true, want: "200 304 304"},
		"aged elsewhere": {origin: origin{headers: tag + minute + "Age: 60"}, want: "200 304 304"},
		"expires":        {origin: origin{headers: "Expires: Sat, 01 Jan 2000 00:01:00 GMT"}, want: "200 200"},
		"bad expires":    {origin: origin{headers: "Expires: 0"}, age: 24 * time.Hour, want: "200 304 304"},
		"old page":       {age: 24 * time.Hour, want: "200 304"},
		"page just made": {age: time.Nanosecond, want: "200 304 304"},
		"no-cache":       {origin: origin{headers: tag + minute + "Cache-Control: no-cache"}, want: "200 304 304"},
		"no-store":       {origin: origin{headers: tag + "Cache-Control: max-age=60, No-Store"}, want: "200 200 200"},
		"private":        {origin: origin{headers: tag + "Cache-Control: private, max-age=60"}, want: "200 200 200"},
		"vary":           {origin: origin{headers: tag + minute + "Vary: *"}, want: "200 200 200"},
		"not found":      {origin: origin{status: 404}, want: "404 404"},
		"failure":        {origin: origin{status: 500, headers: minute}, want: "500 500 500"},
		"cookie to pass": {origin: origin{status: 301, headers: "Location: /a\nSet-Cookie: a=1"}, want: "301 301 301"},
		"signed target":  {origin: origin{status: 301, headers: "Location: /a?token=1"}, want: "301 301 301"},
	} {
		dir := t.TempDir()
		synctest.Test(t, func(t *testing.T) {
			if c.age > 0 {
				c.modified = time.Now().Add(-c.age)
			}
			cache := Transport{Shelf: New(dir, "", DefaultLimit), Next: &c.origin, Revalidate: c.revalidate}
			for _, wait := range []time.Duration{0, time.Second, time.Hour} {
				time.Sleep(wait)
				if body := get(t, cache, ""); c.status == 0 && body != "first" {
					t.Errorf("%s: the body is %q", name, body)
				}
			}
			if strings.TrimSpace(c.log) != c.want {
				t.Errorf("%s: the server saw %s, want %s", name, c.log, c.want)
			}
		})
	}
}

func TestChangeWithinASecondIsSeen(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		site := &origin{modified: time.Now()}
		cache := Transport{Shelf: New(dir, "", DefaultLimit), Next: site}
		get(t, cache, "")
		site.body = "second"
		if got := get(t, cache, ""); got != "second" {
			t.Errorf("got %q", got)
		}
	})
}

func TestNothingIsServedToAnother(t *testing.T) {
	dir, site := t.TempDir(), &origin{headers: "Cache-Control: max-age=600"}
	ada := Transport{Shelf: New(dir, "ada", DefaultLimit), Next: site, AllowPrivate: true}
	get(t, ada, "", "Authorization", "Basic YTpi")
	get(t, ada, "", "Cookie", "session=1")
	get(t, ada, "http://docs.test/page?token=secret")
	if files, _ := filepath.Glob(dir + "/*/*"); len(files) > 0 {
		t.Errorf("what was fetched with credentials is kept in %v", files)
	}
	get(t, ada, "")
	site.body = "second"
	bob, guarded := ada, ada
	bob.Shelf, guarded.AllowPrivate = New(dir, "bob", DefaultLimit), false
	if got := get(t, ada, "") + get(t, bob, "") + get(t, guarded, ""); got != "firstsecondsecond" {
		t.Errorf("got %s", got)
	}
}

func TestDamagedEntryIsFetchedAgain(t *testing.T) {
	dir := t.TempDir()
	cache := Transport{Shelf: New(dir, "", DefaultLimit), Next: &origin{headers: "Cache-Control: max-age=600"}}
	get(t, cache, "")
	files, _ := filepath.Glob(dir + "/*/*")
	data, _ := os.ReadFile(files[0])
	if err := os.WriteFile(files[0], data[:len(data)-2], 0o600); err != nil {
		t.Fatal(err)
	}
	if got := get(t, cache, ""); got != "first" {
		t.Errorf("got %q", got)
	}
}

func TestLeastUsedGoesFirst(t *testing.T) {
	s := New(t.TempDir(), "", 25)
	for i, key := range []string{"used", "old", "new"} {
		s.Put(make([]byte, 10), key)
		then := time.Now().Add(time.Duration(i-5) * time.Minute)
		_ = os.Chtimes(s.path([]string{key}), then, then)
	}
	s.Get("used")
	s.Put(make([]byte, 26), "huge")
	s.Close()
	for key, want := range map[string]bool{"used": true, "old": false, "new": true, "huge": false} {
		if kept := s.Get(key) != nil; kept != want {
			t.Errorf("%s is kept: %t", key, kept)
		}
	}
}
