package fetch

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func wantError(t *testing.T, err error, kind Kind, says string) {
	t.Helper()
	got, ok := errors.AsType[*Error](err)
	if !ok || got.Kind != kind || !strings.Contains(got.Message, says) || strings.Contains(got.Message, "hunter2") {
		t.Errorf("got %#v, want kind %d that says %q and holds no secret", err, kind, says)
	}
}

func withSecrets(u string) string {
	return strings.Replace(u, "://", "://ada:hunter2@", 1) + "?token=hunter2"
}

func compress(coding string, data []byte) []byte {
	var b bytes.Buffer
	var w io.WriteCloser
	switch coding {
	case "gzip":
		w = gzip.NewWriter(&b)
	case "br":
		w = brotli.NewWriter(&b)
	case "zstd":
		w, _ = zstd.NewWriter(&b)
	case "deflate":
		w = zlib.NewWriter(&b)
	case "DEFLATE": // without zlib's wrapper, as some servers send it
		w, _ = flate.NewWriter(&b, 1)
	default:
		return data
	}
	_, _ = w.Write(data)
	_ = w.Close()
	return b.Bytes()
}

func TestRedirectsAndHeaders(t *testing.T) {
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/old" {
			if _, password, _ := r.BasicAuth(); password != "hunter2" || r.FormValue("token") != "hunter2" {
				t.Error("the credentials were not sent")
			}
			http.SetCookie(w, &http.Cookie{Name: "seen", Value: "1"})
			http.Redirect(w, r, "/new?sig=hunter2", http.StatusFound)
			return
		}
		if !strings.HasPrefix(r.Header.Get("Accept"), "text/markdown,") || r.Referer() != "" || len(r.Cookies()) != 1 {
			t.Errorf("headers: %v", r.Header)
		}
		w.Header().Set("Content-Type", "Text/Markdown; charset=KOI8-R; broken")
		_, _ = io.WriteString(w, "# Moved")
	})
	res, err := URL(t.Context(), withSecrets(base+"/old"), Options{AllowPrivate: true})
	if err != nil {
		t.Fatal(err)
	}
	if res.Body != "# Moved" || res.MediaType != "text/markdown" || res.Charset != "koi8-r" || res.URL.String() != base+"/new?sig=REDACTED" {
		t.Errorf("got %+v", res)
	}
}

func TestContentCodings(t *testing.T) {
	const want = "A page that is worth compressing."
	for _, codings := range []string{"gzip", "br", "zstd", "deflate", "DEFLATE", "gzip, br", "identity", "x-gzip"} {
		base := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			body := []byte(want)
			for coding := range strings.SplitSeq(codings, ", ") {
				body = compress(coding, body)
			}
			w.Header().Set("Content-Encoding", codings)
			_, _ = w.Write(body)
		})
		if res, err := URL(t.Context(), base, Options{AllowPrivate: true}); err != nil || res.Body != want {
			t.Errorf("%s: %+v, %v", codings, res, err)
		}
	}
}

func TestFailures(t *testing.T) {
	megabyte := make([]byte, 1<<20)
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch name := r.URL.Path[1:]; name {
		case "loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "to-file":
			http.Redirect(w, r, "file:///page.html", http.StatusFound)
		case "to-nonsense":
			w.Header().Set("Location", "http://ada:hunter2@%zz")
			w.WriteHeader(http.StatusFound)
		case "stalled":
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		case "endless":
			for err := error(nil); err == nil; {
				_, err = w.Write(megabyte)
			}
		case "bomb":
			w.Header().Set("Content-Encoding", "zstd")
			_, _ = w.Write(bytes.Repeat(compress("zstd", megabyte), 1000))
		case "huge":
			w.Header().Set("Content-Length", strconv.Itoa(MaxResponse+1))
		case "cut":
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, "short")
		case "radio":
			w.Header().Set("Content-Type", "audio/mpeg")
		default:
			status, _ := strconv.Atoi(name)
			w.WriteHeader(status)
		}
	})
	for path, c := range map[string]struct {
		kind Kind
		says string
	}{
		"404": {Permanent, "404 Not Found"}, "403": {Permanent, "pack_content"},
		"408": {Temporary, "408"}, "429": {Temporary, "429"}, "503": {Temporary, "try again"},
		"loop": {Temporary, "loop"}, "to-file": {BadInput, "scheme"}, "to-nonsense": {Temporary, "invalid address"},
		"stalled": {Timeout, "in time"}, "cut": {Temporary, "broke off"}, "radio": {BadInput, "not text"},
		"endless": {BadInput, "50 MB"}, "bomb": {BadInput, "50 MB"}, "huge": {BadInput, "50 MB"},
	} {
		t.Run(path, func(t *testing.T) {
			opts := Options{AllowPrivate: true}
			if c.kind == Timeout {
				opts.Timeout = 50 * time.Millisecond
			}
			_, err := URL(t.Context(), withSecrets(base+"/"+path), opts)
			wantError(t, err, c.kind, c.says)
		})
	}
}

func TestBadURLs(t *testing.T) {
	for _, source := range []string{"", "ftp://ada:hunter2@host/x", "https://", "https://ada:hun/hunter2@host", "http:/host", "data:text/html,x", "file://host/x"} {
		_, _, err := Locate(source)
		wantError(t, err, BadInput, "")
	}
}

func TestLoopbackNeedsPermission(t *testing.T) {
	base := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") })
	for _, host := range []string{"127.0.0.1", "localhost", "１２７.0.0.1"} {
		_, err := URL(t.Context(), strings.Replace(base, "127.0.0.1", host, 1), Options{})
		wantError(t, err, BadInput, "private address")
	}
}

func TestNameThatResolvesToLoopback(t *testing.T) {
	t.Setenv("NO_PROXY", "*")
	var reached atomic.Int32
	source := strings.Replace(serve(t, func(http.ResponseWriter, *http.Request) { reached.Add(1) }), "127.0.0.1", "inner.test", 1)
	_, err := getByTable(t, source, false)
	wantError(t, err, BadInput, "private address")
	if _, err := getByTable(t, source, true); err != nil || reached.Load() != 1 {
		t.Errorf("reached %d times, want only the permitted once: %v", reached.Load(), err)
	}
}

// The proxy is on loopback and answers for every name itself; names are resolved by a table.
func TestProxy(t *testing.T) {
	inner := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the private server was reached") })
	var asked atomic.Int32
	proxy, _ := url.Parse(serve(t, func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		if to := r.FormValue("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		_, _ = io.WriteString(w, "via proxy: "+r.Host)
	}))
	t.Setenv("HTTP_PROXY", proxy.String())
	t.Setenv("NO_PROXY", "none.invalid")
	for host, allowPrivate := range map[string]bool{"public.test": false, "inner.test": true, "unknown.test": true} {
		if res, err := getByTable(t, "http://"+host, allowPrivate); err != nil || res.Body != "via proxy: "+host {
			t.Errorf("%s: %+v, %v", host, res, err)
		}
	}
	for source, wantAsked := range map[string]int32{
		"http://inner.test": 0, "http://2130706433": 0,
		"http://public.test/?to=http://inner.test": 1, "http://public.test/?to=" + inner: 1,
	} {
		asked.Store(0)
		_, err := getByTable(t, source, false)
		if wantError(t, err, BadInput, "private address"); asked.Load() != wantAsked {
			t.Errorf("%s: the proxy was asked %d times, want %d", source, asked.Load(), wantAsked)
		}
	}
	_, err := getByTable(t, "http://unknown.test", false)
	wantError(t, err, Temporary, "cannot resolve")
}
