package compress

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

// Transport offers the codings on every request and decodes responses that use
// one. It encodes requests to an endpoint once that endpoint has made an offer; if
// the endpoint then cannot read one, it sends that request again as plain JSON.
// A request that has its own Mcpack-Accept header keeps it, which is how a user
// picks a coding, or none.
//
// Past maxBytes in a body or in one line of an event stream, reading fails with
// an *http.MaxBytesError; 0 is no limit. A nil base is http.DefaultTransport.
func Transport(base http.RoundTripper, maxBytes int64) http.RoundTripper {
	return &transport{base: cmp.Or(base, http.DefaultTransport), maxBytes: maxBytes}
}

type transport struct {
	base     http.RoundTripper
	maxBytes int64
	// peers maps an endpoint to the Coding that its last exchange agreed on.
	peers sync.Map
}

type endpoint struct{ scheme, host, path string }

func endpointOf(r *http.Request) endpoint { return endpoint{r.URL.Scheme, r.URL.Host, r.URL.Path} }

func (t *transport) RoundTrip(r *http.Request) (*http.Response, error) {
	agreed, _ := t.peers.Load(endpointOf(r))
	coding, known := agreed.(Coding)
	if !known || r.Body == nil || r.Body == http.NoBody || formatOf(r.Header) != jsonFormat || r.Header.Get("Content-Encoding") != "" {
		return t.send(r.Clone(r.Context()))
	}
	text, err := io.ReadAll(r.Body)
	if err := errors.Join(err, r.Body.Close()); err != nil {
		return nil, err
	}
	packed := withBody(r, coding.Encode(r.Header, text))
	packed.Header.Set("Content-Encoding", string(coding))
	response, err := t.send(packed)
	if err != nil || slices.Contains(offers(response.Header), coding) || !couldNotRead(response) {
		return response, err
	}
	response.Body.Close()
	return t.send(withBody(r, text))
}

// send takes a request that it may change.
func (t *transport) send(r *http.Request) (*http.Response, error) {
	if r.Header == nil {
		r.Header = http.Header{}
	}
	if r.Header.Get(offerHeader) == "" {
		r.Header.Set(offerHeader, fullOffer)
	}
	ours := offers(r.Header)
	response, err := t.base.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	theirs := offers(response.Header)
	if i := slices.IndexFunc(ours, func(c Coding) bool { return slices.Contains(theirs, c) }); i >= 0 {
		t.peers.Store(endpointOf(r), ours[i])
	} else {
		t.peers.Delete(endpointOf(r))
	}
	if coding := codingOf(response.Header); coding.known() {
		response.Body = coding.Decode(response.Header, response.Body, t.maxBytes)
		response.Header.Del("Content-Encoding")
		response.Header.Del("Content-Length")
		response.ContentLength, response.Uncompressed = -1, true
	}
	return response, nil
}

// CloseIdleConnections passes on the call that http.Client makes.
func (t *transport) CloseIdleConnections() {
	if base, ok := t.base.(interface{ CloseIdleConnections() }); ok {
		base.CloseIdleConnections()
	}
}

func withBody(r *http.Request, body []byte) *http.Request {
	r = r.Clone(r.Context())
	r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return r
}

// couldNotRead reports whether a response proves that its request was refused
// unread. A proxy's 502 or 504 proves nothing: the call may have run, and must
// not run twice.
func couldNotRead(response *http.Response) bool {
	switch response.StatusCode {
	case http.StatusBadRequest, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity, http.StatusNotImplemented:
		return true
	}
	if formatOf(response.Header) != jsonFormat {
		return false
	}
	// Some servers send JSON-RPC's parse error with another status.
	const longestError, parseError = 4 << 10, "-32700"
	head, _ := io.ReadAll(io.LimitReader(response.Body, longestError)) // The next read meets the same error.
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(head), response.Body), response.Body}
	reply := rawjson.ObjectOf(head)
	return !reply.Has("id") && string(reply.Object("error").Get("code")) == parseError
}
