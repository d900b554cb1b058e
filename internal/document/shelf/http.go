package shelf

import (
	"bytes"
	"encoding/json"
	"hash/crc32"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/netguard"
)

const (
	responseFormat = "response/1"
	maxStoredBody  = 32 << 20
	// A response that names no lifetime is fresh for a tenth of its age, as RFC 9111 suggests, up to maxGuessed.
	maxGuessed = 15 * time.Minute
)

// Transport is an HTTP cache in front of Next. It keeps nothing that is private
// or was fetched with credentials or cookies.
type Transport struct {
	Shelf *Shelf
	Next  http.RoundTripper
	// AllowPrivate says that Next reaches private addresses. What it fetches is not served where they are refused.
	AllowPrivate bool
	// Revalidate asks the server even about a response that is still fresh.
	Revalidate bool
}

// response is the head of a stored response. The body follows it on the next line.
type response struct {
	Status   int
	Header   http.Header
	Received time.Time
	Sum      uint32

	setsCookie bool // which the target of a redirect may need
}

// RoundTrip implements [http.RoundTripper] for GET requests that differ only in their URL.
func (t Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	address, _, _ := strings.Cut(req.URL.String(), "#")
	if t.Shelf == nil || req.Header.Get("Authorization") != "" || req.Header.Get("Cookie") != "" || netguard.RedactURL(req.URL).String() != address {
		return t.Next.RoundTrip(req)
	}
	key := []string{responseFormat, strconv.FormatBool(t.AllowPrivate), address}
	old, body, known := decode(t.Shelf.Get(key...))
	if known && !t.Revalidate && old.isFresh(req) {
		return old.answer(req, body), nil
	}
	resp, err := t.Next.RoundTrip(old.conditional(req))
	if err != nil {
		return nil, err
	}
	resp.Request = req
	if known && resp.StatusCode == http.StatusNotModified {
		_ = resp.Body.Close() // it has none
		old.update(resp.Header)
		t.store(key, req, old, body)
		return old.answer(req, body), nil
	}
	fresh := response{Status: resp.StatusCode, Header: http.Header{}, setsCookie: resp.Header.Get("Set-Cookie") != ""}
	fresh.update(resp.Header)
	for _, name := range []string{"Content-Type", "Content-Encoding", "Location"} {
		fresh.Header[name] = resp.Header[name]
	}
	if known {
		t.Shelf.Remove(key...)
	}
	switch {
	case !fresh.isStorable(req):
	case resp.StatusCode == http.StatusOK:
		resp.Body = &recorder{ReadCloser: resp.Body, whole: func(body []byte) { t.store(key, req, fresh, body) }}
	default: // nobody reads such a body
		t.store(key, req, fresh, nil)
	}
	return resp, nil
}

func (t Transport) store(key []string, req *http.Request, r response, body []byte) {
	r.Sum = crc32.ChecksumIEEE(body)
	head, err := json.Marshal(r)
	if err != nil || !r.isStorable(req) {
		t.Shelf.Remove(key...)
		return
	}
	t.Shelf.Put(append(append(head, '\n'), body...), key...)
}

func decode(data []byte) (r response, body []byte, ok bool) {
	head, body, _ := bytes.Cut(data, []byte("\n"))
	if json.Unmarshal(head, &r) != nil || r.Header == nil || r.Sum != crc32.ChecksumIEEE(body) {
		return response{}, nil, false
	}
	return r, body, true
}

// update takes what a response says about its own lifetime.
func (r *response) update(from http.Header) {
	r.Received = time.Now()
	r.Header.Del("Age")
	for _, name := range []string{"Age", "Cache-Control", "Date", "Etag", "Expires", "Last-Modified", "Vary"} {
		if values := from.Values(name); len(values) > 0 {
			r.Header.Set(name, strings.Join(values, ","))
		}
	}
}

func (r response) conditional(req *http.Request) *http.Request {
	req = req.Clone(req.Context())
	if tag := r.Header.Get("Etag"); tag != "" {
		req.Header.Set("If-None-Match", tag)
		return req
	}
	// A time counts in seconds, so it cannot vouch for a page that was fetched in the second of its change.
	if modified, err := http.ParseTime(r.Header.Get("Last-Modified")); err == nil && r.date().Sub(modified) >= time.Second {
		req.Header.Set("If-Modified-Since", r.Header.Get("Last-Modified"))
	}
	return req
}

func (r response) answer(req *http.Request, body []byte) *http.Response {
	return &http.Response{StatusCode: r.Status, Header: r.Header, Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)), Request: req}
}

func (r response) isStorable(req *http.Request) bool {
	_, noStore := r.directive("no-store")
	_, private := r.directive("private")
	location := r.Header.Get("Location")
	if noStore || private || strings.Contains(r.Header.Get("Vary"), "*") || r.setsCookie && r.Status != http.StatusOK || netguard.Redact(location) != location {
		return false
	}
	switch r.Status {
	case http.StatusOK:
		return r.Header.Get("Etag") != "" || r.Header.Get("Last-Modified") != "" || r.lifetime(req) > 0
	case http.StatusMovedPermanently, http.StatusPermanentRedirect, http.StatusNotFound, http.StatusGone:
		return r.lifetime(req) > 0
	}
	return false
}

func (r response) isFresh(req *http.Request) bool {
	seconds, _ := strconv.ParseUint(r.Header.Get("Age"), 10, 31)
	kept := time.Since(r.Received)
	return kept >= 0 && kept+time.Duration(seconds)*time.Second < r.lifetime(req)
}

func (r response) lifetime(req *http.Request) time.Duration {
	if _, ask := r.directive("no-cache"); ask {
		return 0
	}
	if value, found := r.directive("max-age"); found {
		seconds, _ := strconv.ParseUint(value, 10, 31)
		return time.Duration(seconds) * time.Second
	}
	if value := r.Header.Get("Expires"); value != "" {
		expires, _ := http.ParseTime(value) // an invalid one is in the past
		return expires.Sub(r.date())
	}
	if modified, err := http.ParseTime(r.Header.Get("Last-Modified")); err == nil {
		return min(r.date().Sub(modified)/10, maxGuessed)
	}
	// Every search would otherwise ask again for what a site has moved or never had.
	if r.Status != http.StatusOK || req.URL.Path == "/robots.txt" {
		return maxGuessed / 3
	}
	return 0
}

func (r response) date() time.Time {
	if date, err := http.ParseTime(r.Header.Get("Date")); err == nil {
		return date
	}
	return r.Received.Truncate(time.Second)
}

func (r response) directive(name string) (value string, found bool) {
	for part := range strings.SplitSeq(r.Header.Get("Cache-Control"), ",") {
		key, value, _ := strings.Cut(strings.TrimSpace(part), "=")
		if strings.EqualFold(key, name) {
			return strings.Trim(value, `"`), true
		}
	}
	return "", false
}

// recorder hands over a body once all of it has been read.
type recorder struct {
	io.ReadCloser
	whole func(body []byte) // nil once it was called, or the body is too large
	seen  []byte
}

func (r *recorder) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if r.whole == nil {
		return n, err
	}
	r.seen = append(r.seen, p[:n]...)
	if err == io.EOF {
		r.whole(r.seen)
	}
	if err != nil || len(r.seen) > maxStoredBody {
		r.whole, r.seen = nil, nil
	}
	return n, err
}
