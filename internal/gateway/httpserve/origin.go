package httpserve

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// guard keeps web pages out: a page can reach a local port directly, or under
// its own name by DNS rebinding.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cfg, origin := s.gateway.Config().HTTP, r.Header.Get("Origin")
		local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		trusted := origin != "" && slices.ContainsFunc(cfg.AllowedOrigins, func(allowed string) bool { return sameOrigin(allowed, origin) })
		switch {
		case !hostAllowed(cfg, r.Host, local == nil || local.IP.IsLoopback()):
			s.refused(r, "", "host")
			downstream.Refuse(w, http.StatusForbidden, "this Host is not allowed; add it to http.allowedHosts, or set http.publicUrl")
		case origin != "" && !trusted && !sameOrigin(cfg.PublicURL, origin) && !loopbackOrigin(origin):
			s.refused(r, "", "origin")
			downstream.Refuse(w, http.StatusForbidden, "this Origin is not allowed; add it to http.allowedOrigins")
		case !trusted || !allowCORS(w, r, origin):
			next.ServeHTTP(w, r)
		}
	})
}

// hostAllowed always accepts localhost. Off loopback, where every request needs
// a token, it accepts any address, and any name until some are configured.
func hostAllowed(cfg config.HTTP, host string, onLoopback bool) bool {
	name := (&url.URL{Host: host}).Hostname()
	if loopbackName(name) {
		return true
	}
	if _, err := netip.ParseAddr(name); !onLoopback && (err == nil || cfg.PublicURL == "" && len(cfg.AllowedHosts) == 0) {
		return true
	}
	if public, err := url.Parse(cfg.PublicURL); err == nil && name != "" && strings.EqualFold(public.Hostname(), name) {
		return true
	}
	return slices.ContainsFunc(cfg.AllowedHosts, func(allowed string) bool { return strings.EqualFold(allowed, host) || strings.EqualFold(allowed, name) })
}

func loopbackName(name string) bool {
	ip, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && ip.IsLoopback()
}

func loopbackOrigin(origin string) bool {
	u, err := url.Parse(origin)
	return err == nil && loopbackName(u.Hostname())
}

func sameOrigin(configured, origin string) bool {
	u, err := url.Parse(configured)
	return err == nil && u.Host != "" && strings.EqualFold(u.Scheme+"://"+u.Host, origin)
}

// allowCORS lets a listed origin's pages read responses. It reports whether the
// request was a preflight, which it has answered.
func allowCORS(w http.ResponseWriter, r *http.Request, origin string) bool {
	h := w.Header()
	h.Set("Access-Control-Allow-Origin", origin)
	h.Set("Access-Control-Expose-Headers", rpc.HeaderSession+", WWW-Authenticate, Retry-After")
	h.Add("Vary", "Origin")
	if r.Method != http.MethodOptions {
		return false
	}
	h.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
	h.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	w.WriteHeader(http.StatusNoContent)
	return true
}
