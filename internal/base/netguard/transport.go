package netguard

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"syscall"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/idna"
)

// The failures of a request that would go through a proxy.
var (
	ErrProxy      = errors.New("the proxy variables cannot be used; check HTTP_PROXY and HTTPS_PROXY")
	ErrUnresolved = errors.New("cannot resolve the host to check it before it goes to the proxy")
)

// A Transport holds each request, and so each redirect, to the address rule. It
// leaves a compressed body as it came.
type Transport struct {
	AllowPrivate bool
	// ProxyResolves lets a name that has no address here go to the proxy unchecked.
	ProxyResolves bool
	// Resolver is the system's when nil.
	Resolver *net.Resolver
	// Permit, unless nil, has the last word on each address that the rule allows, before it is connected to.
	Permit func(isPrivate bool) error
}

func proxyFor(u *url.URL) (*url.URL, error) {
	env := httpproxy.FromEnvironment()
	all := cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	env.HTTPProxy, env.HTTPSProxy = cmp.Or(env.HTTPProxy, all), cmp.Or(env.HTTPSProxy, all)
	return env.ProxyFunc()(u)
}

func (g Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	proxy, dialer, err := g.route(req.Context(), req.URL)
	if err != nil {
		return nil, err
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

// route returns the proxy that leads to u, if any, and a dialer that checks what is left to check.
func (g Transport) route(ctx context.Context, u *url.URL) (*url.URL, *net.Dialer, error) {
	host := u.Hostname()
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii // as net/http will send it: full-width digits become an address
	}
	r, known := reachOfHost(host)
	if err := r.check(host, g.AllowPrivate); err != nil {
		return nil, nil, err
	}
	proxy, err := proxyFor(u)
	dialer := &net.Dialer{Resolver: g.Resolver}
	switch {
	case err != nil:
		err = ErrProxy
	case proxy == nil:
		dialer.Control = func(_, address string, _ syscall.RawConn) error { return g.checkDial(host, address) }
	case known:
		err = g.check(host, r)
	default: // The proxy is the operator's choice, and may be private. What it is asked for may not.
		err = g.checkProxied(ctx, host)
	}
	return proxy, dialer, err
}

func (g Transport) check(host string, r reach) error {
	if err := r.check(host, g.AllowPrivate); err != nil || g.Permit == nil {
		return err
	}
	return g.Permit(r == private)
}

// checkDial sees the address that is about to be connected to, after any lookup.
func (g Transport) checkDial(host, address string) error {
	addr, _ := netip.ParseAddrPort(address) // the zero address is forbidden
	return g.check(host, reachOf(addr.Addr()))
}

// checkProxied judges a name that the proxy will dial by what it resolves to here.
func (g Transport) checkProxied(ctx context.Context, host string) error {
	addrs, err := g.Resolver.LookupNetIP(ctx, "ip", host)
	if err != nil && !g.AllowPrivate && !g.ProxyResolves {
		return ErrUnresolved
	}
	if err != nil {
		return g.check(host, public)
	}
	for _, addr := range addrs {
		if err := g.check(host, reachOf(addr)); err != nil {
			return err
		}
	}
	return nil
}
