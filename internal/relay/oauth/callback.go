package oauth

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"github.com/mcpack-dev/mcpack/internal/config"
)

// A callback is the loopback address that the browser is sent back to.
type callback struct {
	url, path string
	listeners []net.Listener
	server    http.Server
}

// listen keeps a redirect URL as it was written, but for adding a port if it has none.
func listen(settings config.OAuth) (*callback, error) {
	u, err := url.Parse(cmp.Or(settings.RedirectURI, "http://127.0.0.1/callback"))
	if err != nil || u.Scheme != "http" || !confidential(u) || u.User != nil || u.Fragment != "" {
		return nil, errors.New("the server's oauth.redirectUri must lead to this machine; write it like http://localhost:8765/callback")
	}
	hosts := []string{u.Hostname()}
	if u.Hostname() == "localhost" { // a browser may take it for either
		hosts = []string{"127.0.0.1", "::1"}
	}
	c, port := &callback{path: cmp.Or(u.Path, "/")}, cmp.Or(u.Port(), strconv.Itoa(settings.CallbackPort))
	for i, host := range hosts {
		l, err := net.Listen("tcp", net.JoinHostPort(host, port))
		if err != nil && i > 0 && !canListen(host) { // there is no IPv6
			continue
		}
		if err != nil {
			c.close()
			return nil, fmt.Errorf("cannot listen for the browser's return; free the port, or change the server's oauth.callbackPort or oauth.redirectUri: %w", err)
		}
		c.listeners, port = append(c.listeners, l), strconv.Itoa(l.Addr().(*net.TCPAddr).Port)
	}
	u.Host = net.JoinHostPort(u.Hostname(), port)
	c.url = u.String()
	return c, nil
}

func canListen(host string) bool {
	l, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	return err == nil && l.Close() == nil
}

// await calls show once it is listening, and returns the answer that carries
// state. Any other request is turned away, and the wait goes on.
func (c *callback) await(ctx context.Context, state string, show func()) (*auth.AuthorizationResult, error) {
	answers := make(chan url.Values, 1)
	c.server.ReadHeaderTimeout = requestTimeout
	c.server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		q := r.URL.Query()
		if r.URL.Path != c.path || subtle.ConstantTimeCompare([]byte(q.Get("state")), []byte(state)) != 1 {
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
	for _, l := range c.listeners {
		go func() { _ = c.server.Serve(l) }()
	}
	show()
	select {
	case q := <-answers:
		if q.Has("error") || q.Get("code") == "" {
			reason := shown(q.Get("error") + " " + q.Get("error_description"))
			return nil, fmt.Errorf("the login was refused (%s)%s", reason, advice(reason))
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
	for _, l := range c.listeners {
		l.Close()
	}
}
