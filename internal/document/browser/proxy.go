package browser

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/netguard"
)

var errRefused = errors.New("this page may not reach that address")

// A guard decides what one page may connect to. It goes by the connections that
// are really made, since a name can resolve differently each time. A page from
// a public address reaches no private one. A private page may, until it has
// asked for anything public; from then on its own server is the only private one.
type guard struct {
	home         string // the page's host and port
	allowPrivate bool

	mu                                     sync.Mutex
	publicHome, privateHome, touchedPublic bool
}

// route returns the transport for one connection to a host and port.
func (g *guard) route(address string) netguard.Transport {
	g.mu.Lock()
	defer g.mu.Unlock()
	return netguard.Transport{
		AllowPrivate: g.mayBePrivate(address), ProxyResolves: g.allowPrivate && address == g.home,
		Permit: func(isPrivate bool) error { return g.permit(address, isPrivate) },
	}
}

func (g *guard) permit(address string, isPrivate bool) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case isPrivate && !g.mayBePrivate(address): // another connection has changed the answer meanwhile
		return errRefused
	case isPrivate:
		g.privateHome = true
	case address == g.home:
		g.publicHome = true
	default:
		g.touchedPublic = true
	}
	return nil
}

func (g *guard) mayBePrivate(address string) bool {
	return g.allowPrivate && !g.publicHome && (address == g.home || g.privateHome && !g.touchedPublic)
}

func (g *guard) RoundTrip(req *http.Request) (*http.Response, error) {
	return g.route(hostPort(req.URL)).RoundTrip(req)
}

// serveProxy runs an HTTP proxy on loopback until ctx ends, and returns its address. With no guard it refuses all, and looks up no name.
func serveProxy(ctx context.Context, via *guard) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	quiet := log.New(io.Discard, "", 0)
	forward := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport: via,
		ErrorLog:  quiet,
	}
	server := &http.Server{
		ReadHeaderTimeout: time.Minute, ErrorLog: quiet, BaseContext: func(net.Listener) context.Context { return ctx },
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if via == nil {
				w.WriteHeader(http.StatusBadGateway)
				return
			}
			if r.Method != http.MethodConnect {
				forward.ServeHTTP(w, r)
				return
			}
			far, err := via.route(r.Host).Dial(r.Context(), r.Host)
			if err != nil {
				w.WriteHeader(http.StatusBadGateway)
				return
			}
			splice(ctx, w, far)
		}),
	}
	go func() { _ = server.Serve(listener) }() // it ends when it is closed
	context.AfterFunc(ctx, func() { _ = server.Close() })
	return "http://" + listener.Addr().String(), nil
}

// splice joins the browser to far until either hangs up, or ctx ends.
func splice(ctx context.Context, w http.ResponseWriter, far net.Conn) {
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	if _, err := io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	pump := func(to io.Writer, from io.Reader) {
		_, _ = io.Copy(to, from) // the browser sees any failure as a closed connection
		hangUp()
	}
	go pump(far, buffered)
	go pump(near, far)
	<-ctx.Done()
}
