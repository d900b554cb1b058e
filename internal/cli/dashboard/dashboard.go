// Package dashboard serves a read-only page, on loopback, that shows what is
// being called, which servers are in trouble, and what mcpack saved.
package dashboard

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

//go:embed page
var page embed.FS

// policy lets the page load only its own files, and makes it an error to turn text into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Listen opens a loopback address, given as host:port, :port or port.
func Listen(address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = "", address
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return nil, fmt.Errorf("%q is not an address; write it like 127.0.0.1:7878", address)
	}
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	if !isLoopback(host) {
		return nil, fmt.Errorf("the dashboard has no login, so it listens only on loopback and not on %s; from another machine, use an SSH tunnel", host)
	}
	return net.Listen("tcp", net.JoinHostPort(host, port))
}

// Handler serves the page and its data.
func Handler(source Source) http.Handler {
	files, _ := fs.Sub(page, "page")
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.HandleFunc("GET /api/overview", func(w http.ResponseWriter, r *http.Request) {
		days, err := strconv.Atoi(r.URL.Query().Get("days"))
		if r.URL.Query().Has("days") && (err != nil || days < 0 || days > maxChartDays) {
			http.Error(w, fmt.Sprintf("days must be a number up to %d, or 0 for all time", maxChartDays), http.StatusBadRequest)
			return
		}
		reply(w, newOverview(r.Context(), source, usage.DayOf(time.Now()), days, r.URL.Query().Get("client")))
	})
	mux.HandleFunc("GET /api/status", func(w http.ResponseWriter, r *http.Request) {
		reply(w, newStatus(source.Catalog(r.Context())))
	})
	mux.HandleFunc("GET /api/calls", func(w http.ResponseWriter, r *http.Request) {
		reply(w, newCalls(r.Context(), source, r.URL.Query()))
	})
	mux.HandleFunc("GET /api/search", func(w http.ResponseWriter, r *http.Request) {
		found, err := source.Search(r.Context(), r.URL.Query().Get("client"), r.URL.Query().Get("q"))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		// As text, because JavaScript would round the large numbers in a schema.
		reply(w, struct {
			Reply  string `json:"reply"`
			Tokens int    `json:"tokens"`
		}{string(found), len(found) / usage.CharsPerToken})
	})
	return guard(mux)
}

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // it fails only when the browser has gone
}

// guard keeps other sites out. They can send a browser to loopback, by its
// address or by a name of theirs that resolves to it.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer",
			"Cross-Origin-Resource-Policy": "same-origin", "Cache-Control": "no-store",
		} {
			w.Header().Set(name, value)
		}
		host, _, err := net.SplitHostPort(r.Host)
		if err != nil {
			host = strings.Trim(r.Host, "[]")
		}
		origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
		foreign := origin != "" && origin != "http://"+r.Host || (site == "cross-site" || site == "same-site") && r.URL.Path != "/"
		if !isLoopback(host) || foreign {
			http.Error(w, "The dashboard answers only its own page, at localhost or a loopback address.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func isLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || ip.IsLoopback()
}
