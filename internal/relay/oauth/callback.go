package oauth

import (
	"context"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
)

// A callback is the loopback address that the browser is sent back to.
type callback struct {
	url      string
	listener net.Listener
	server   http.Server
}

func listen(port int) (*callback, error) {
	l, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, fmt.Errorf("cannot listen for the browser's return; free the port, or change the server's oauth.callbackPort: %w", err)
	}
	return &callback{url: "http://" + l.Addr().String() + "/callback", listener: l}, nil
}

// await calls show once it is listening, and returns the answer that carries
// state. Any other request is turned away, and the wait goes on.
func (c *callback) await(ctx context.Context, state string, show func()) (*auth.AuthorizationResult, error) {
	answers := make(chan url.Values, 1)
	c.server.ReadHeaderTimeout = requestTimeout
	c.server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		q := r.URL.Query()
		if r.URL.Path != "/callback" || subtle.ConstantTimeCompare([]byte(q.Get("state")), []byte(state)) != 1 {
			http.Error(w, "This is not the login that mcpack is waiting for.", http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("Cache-Control", "no-store")
		fmt.Fprintln(w, "mcpack has the answer. Close this page, and see the terminal for the result.")
		select {
		case answers <- q:
		default:
		}
	})
	go func() { _ = c.server.Serve(c.listener) }()
	show()
	select {
	case q := <-answers:
		if q.Has("error") || q.Get("code") == "" {
			return nil, fmt.Errorf("the login was refused (%s)", shown(strings.TrimSpace(q.Get("error")+" "+q.Get("error_description"))))
		}
		return &auth.AuthorizationResult{Code: q.Get("code"), State: state, Iss: q.Get("iss")}, nil
	case <-time.After(userTimeout):
		return nil, fmt.Errorf("the browser did not come back to %s within %v; run the login again", c.url, userTimeout)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// close lets the last page reach the browser, but does not wait for the spare connections that browsers open.
func (c *callback) close() {
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	_ = c.server.Shutdown(ctx)
	c.server.Close()
	c.listener.Close()
}
