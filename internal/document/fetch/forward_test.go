package fetch

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/netguard"
)

func refresh(content string) string {
	return `<html><meta http-equiv="refresh" content="` + content + `">`
}

func TestFollowsForwardingPages(t *testing.T) {
	pages := map[string]string{
		"/moved":    refresh("0; url=docs/"),
		"/docs/":    refresh("3;URL='../new'") + "<p>This page has moved.",
		"/loop":     refresh("0; url=/loop#again"),
		"/logout":   refresh("900; url=/new"),
		"/reload":   refresh("5"),
		"/file":     refresh("0; url=file:///new"),
		"/article":  refresh("5; url=/new") + strings.Repeat("<p>Words of its own.", 99),
		"/noscript": "<html><noscript>" + refresh("0; url=/new") + "</noscript>",
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, pages[r.URL.Path]) }))
	defer site.Close()
	for path := range pages {
		want := path
		if path == "/moved" || path == "/docs/" {
			want = "/new"
		}
		if res, err := URL(t.Context(), site.URL+path, Options{AllowPrivate: true}); err != nil || res.Path != want {
			t.Errorf("%s ended at %+v, %v", path, res, err)
		}
	}
}

// publicSite answers for one public name itself, and leaves every other to the guard.
type publicSite struct{ page string }

func (s publicSite) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Host != "example.com" {
		return netguard.Transport{}.RoundTrip(req)
	}
	return &http.Response{StatusCode: http.StatusOK, Request: req, Header: http.Header{"Content-Type": {"text/html"}}, Body: io.NopCloser(strings.NewReader(s.page))}, nil
}

func TestForwardingPassesTheGuard(t *testing.T) {
	private := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the private server was reached") }))
	defer private.Close()
	_, err := get(t.Context(), "http://example.com/", publicSite{refresh("0; url=" + private.URL)}, time.Minute)
	if got, ok := errors.AsType[*Error](err); !ok || got.Kind != BadInput || !strings.Contains(got.Message, "allowPrivate") {
		t.Errorf("got %v", err)
	}
}
