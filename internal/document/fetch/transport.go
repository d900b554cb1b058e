package fetch

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"syscall"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/idna"
)

// guard is a transport that holds each request, and so each redirect, to the address rule.
type guard struct {
	allowPrivate bool
	proxy        func(*url.URL) (*url.URL, error)
	resolver     *net.Resolver
}

func newGuard(allowPrivate bool) *guard {
	env := httpproxy.FromEnvironment()
	all := cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	env.HTTPProxy, env.HTTPSProxy = cmp.Or(env.HTTPProxy, all), cmp.Or(env.HTTPSProxy, all)
	return &guard{allowPrivate: allowPrivate, proxy: env.ProxyFunc(), resolver: net.DefaultResolver}
}

func (g *guard) RoundTrip(req *http.Request) (*http.Response, error) {
	host := req.URL.Hostname()
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii // as net/http will send it: full-width digits become an address
	}
	r, known := reachOfHost(host)
	if err := r.check(host, g.allowPrivate); err != nil {
		return nil, err
	}
	proxy, err := g.proxy(req.URL)
	if err != nil {
		return nil, failf(Permanent, "the proxy variables cannot be used; check HTTP_PROXY and HTTPS_PROXY")
	}
	dialer := &net.Dialer{Resolver: g.resolver}
	if proxy == nil {
		dialer.Control = func(_, address string, _ syscall.RawConn) error { return g.checkDial(host, address) }
	} else if !known {
		// The proxy is the operator's choice, and may be private. What it is asked for may not.
		if err := g.checkProxied(req.Context(), host); err != nil {
			return nil, err
		}
	}
	// A transport for each request leaves no connection that was checked for another.
	transport := &http.Transport{
		Proxy:                  http.ProxyURL(proxy),
		DialContext:            dialer.DialContext,
		ForceAttemptHTTP2:      true,
		DisableKeepAlives:      true,
		DisableCompression:     true,
		MaxResponseHeaderBytes: 1 << 20,
	}
	return transport.RoundTrip(req)
}

// checkDial sees the address that is about to be connected to, after any lookup.
func (g *guard) checkDial(host, address string) error {
	addr, _ := netip.ParseAddrPort(address) // the zero address is forbidden
	return reachOf(addr.Addr()).check(host, g.allowPrivate)
}

// checkProxied judges a name that the proxy will dial by what it resolves to here.
func (g *guard) checkProxied(ctx context.Context, host string) error {
	addrs, err := g.resolver.LookupNetIP(ctx, "ip", host)
	if err != nil && !g.allowPrivate {
		return failf(Temporary, "cannot resolve %s to check it before it goes to the proxy; check the name, "+
			"or have the operator leave the check to the proxy (pack.allowPrivate)", host)
	}
	for _, addr := range addrs {
		if err := reachOf(addr).check(host, g.allowPrivate); err != nil {
			return err
		}
	}
	return nil
}
