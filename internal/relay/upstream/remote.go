package upstream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

const (
	eventStream = "text/event-stream"
	// maxErrorBody is how much of a refusal is read, and maxErrorShown how much is reported.
	maxErrorBody  = 64 << 10
	maxErrorShown = 200
)

// A remote is what the two HTTP transports share: an endpoint and its headers.
type remote struct {
	conn    *conn
	client  *http.Client
	url     string
	headers map[string]string
}

// newHTTPClient is for one connection, whose cookies it keeps, since a load
// balancer may route by them. It follows redirects only within the origin, since
// the config's headers would go along to any other.
func newHTTPClient(transport http.RoundTripper) *http.Client {
	const maxRedirects = 5
	jar, _ := cookiejar.New(nil) // it cannot fail
	return &http.Client{Transport: transport, Jar: jar, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if !sameOrigin(next.URL, via[0].URL) || next.Method != via[0].Method || len(via) > maxRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}}
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }

// request makes a request with the config's headers. line is its body, or nil.
func (r *remote) request(ctx context.Context, method, url string, line []byte) (*http.Request, error) {
	var body io.Reader
	if line != nil {
		body = bytes.NewReader(line)
	}
	req, err := http.NewRequestWithContext(ctx, method, url, body)
	if err != nil {
		return nil, errors.New("its url is not valid")
	}
	req.Header.Set("User-Agent", "mcpack")
	for name, value := range r.headers {
		req.Header.Set(name, value)
	}
	req.Host = cmp.Or(req.Header.Get("Host"), req.Host)
	if req.Header.Set("Accept", eventStream); line != nil {
		req.Header.Set("Accept", "application/json, "+eventStream)
		req.Header.Set("Content-Type", "application/json")
	}
	return req, nil
}

// roundTrip returns only a 2xx response. Its errors leave out the URL, which may hold a key.
func (r *remote) roundTrip(req *http.Request) (*http.Response, error) {
	resp, err := r.client.Do(req)
	if err != nil {
		if wrapped := (*url.Error)(nil); errors.As(err, &wrapped) {
			err = wrapped.Err
		}
		if op := (*net.OpError)(nil); errors.As(err, &op) && op.Op == "dial" {
			return nil, unsentError{fmt.Errorf("it cannot be reached: %w; check its url and that it is running", err)}
		}
		return nil, fmt.Errorf("the request failed: %w", err)
	}
	if resp.StatusCode/100 == 2 {
		return resp, nil
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody)) // the status is the news
	return nil, &statusError{status: resp.StatusCode, body: body, mask: r.conn.mask}
}

// A statusError is an HTTP refusal.
type statusError struct {
	status int
	body   []byte
	mask   func(string) string
}

func (e *statusError) Error() string {
	text := fmt.Sprintf("it answered HTTP %d %s", e.status, http.StatusText(e.status))
	if e.status/100 == 3 {
		return text + "; set its url to where that leads"
	}
	if body := strings.Join(strings.Fields(e.mask(string(e.body))), " "); body != "" && body[0] != '<' {
		text += ": " + str.ClipChars(body, maxErrorShown)
	}
	return text
}

// statusOf returns the HTTP status in err, or 0.
func statusOf(err error) int {
	if refusal := (*statusError)(nil); errors.As(err, &refusal) {
		return refusal.status
	}
	return 0
}

func isEventStream(resp *http.Response) bool {
	kind, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	return kind == eventStream
}

// readEvents hands a stream's messages to the connection until it ends, and
// reports whether there were any.
func (r *remote) readEvents(events *rpc.EventReader, origin *call) (heard bool) {
	for {
		name, data, err := events.Next()
		if err != nil && !r.conn.skip(err, origin) {
			return heard
		}
		if heard = true; err == nil && (name == "" || name == "message") {
			r.conn.receive(data, origin)
		}
	}
}
