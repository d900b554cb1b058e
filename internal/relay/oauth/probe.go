package oauth

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/document/fetch"
)

// A probed server is what it answered to a request with no token.
type probed struct {
	status   int
	header   http.Header
	resource *url.URL
	// client is for the addresses that the server names.
	client *http.Client
}

func probe(ctx context.Context, server config.Server) (probed, error) {
	method, body := http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"ping"}` // it starts no session
	if server.Type == config.SSE {
		method, body = http.MethodGet, ""
	}
	req, err := http.NewRequestWithContext(ctx, method, server.URL, strings.NewReader(body))
	if err != nil {
		return probed{}, errors.New("the server's url is not valid")
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	for name, value := range server.Headers {
		req.Header.Set(name, value)
	}
	if _, own := req.Header["Authorization"]; own || req.URL.User != nil {
		return probed{}, errors.New("the server has an Authorization header, or a password in its url, which would be sent in place of a login; remove that first")
	}
	if !confidential(req.URL) {
		return probed{}, errors.New("the server's url is not https, so its token would travel in the clear; use https")
	}
	resp, err := (&http.Client{Timeout: requestTimeout, CheckRedirect: sameOrigin}).Do(req)
	if err != nil {
		if e, ok := errors.AsType[*url.Error](err); ok { // which quotes the URL, and any key in it
			err = e.Err
		}
		return probed{}, fmt.Errorf("cannot reach %s; check the server's url: %w", req.URL.Host, err)
	}
	resp.Body.Close()
	p := probed{status: resp.StatusCode, header: resp.Header, client: guardedClient(isPrivate(ctx, req.URL.Hostname()))}
	p.resource = p.resourceOf(ctx, *req.URL)
	return p, nil
}

func confidential(u *url.URL) bool {
	addr, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Hostname() == "localhost" || addr.IsLoopback()
}

// resourceOf returns the spelling of u that the server's metadata uses. The SDK
// takes only an exact match, and servers differ on the query and the last slash.
// The query goes to the authorization server only if the metadata has it too.
func (p probed) resourceOf(ctx context.Context, u url.URL) *url.URL {
	u.Fragment, u.RawFragment = "", ""
	whole := u.String()
	u.RawQuery, u.ForceQuery = "", false
	challenges, _ := oauthex.ParseWWWAuthenticate(p.header.Values("WWW-Authenticate"))
	i := slices.IndexFunc(challenges, func(c oauthex.Challenge) bool { return c.Params["resource_metadata"] != "" })
	if i < 0 {
		return &u
	}
	bare, origin := strings.TrimRight(u.String(), "/"), originOf(&u)
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for _, spelling := range slices.Compact([]string{whole, bare, bare + "/", origin, origin + "/"}) {
		if _, err := oauthex.GetProtectedResourceMetadata(ctx, challenges[i].Params["resource_metadata"], spelling, p.client); err == nil {
			if match, err := url.Parse(spelling); err == nil {
				return match
			}
		}
	}
	return &u
}

func isPrivate(ctx context.Context, host string) bool {
	addrs, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	return len(addrs) > 0 && !slices.ContainsFunc(addrs, func(addr netip.Addr) bool { return fetch.CheckHost(addr.String(), false) == nil })
}

// guardedClient lets a server name private addresses only if it is at one
// itself, as a company's is. The SDK's own client would refuse those too.
func guardedClient(allowPrivate bool) *http.Client {
	return &http.Client{Timeout: requestTimeout, Transport: guard{allowPrivate}}
}

type guard struct{ allowPrivate bool }

func (g guard) check(host string) error {
	if fetch.CheckHost(host, g.allowPrivate) != nil {
		return fmt.Errorf("the server points to %s, a private or link-local address that it may not send mcpack to", host)
	}
	return nil
}

func (g guard) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := g.check(req.URL.Hostname()); err != nil {
		return nil, err
	}
	proxy, err := http.ProxyFromEnvironment(req)
	if err != nil {
		return nil, errors.New("the proxy variables cannot be used; check HTTP_PROXY and HTTPS_PROXY")
	}
	dialer := &net.Dialer{}
	if proxy == nil { // a proxy is the user's own choice, and does the look-up itself
		dialer.Control = func(_, address string, _ syscall.RawConn) error {
			host, _, _ := net.SplitHostPort(address)
			return g.check(host)
		}
	}
	return (&http.Transport{Proxy: http.ProxyURL(proxy), DialContext: dialer.DialContext, DisableKeepAlives: true}).RoundTrip(req)
}
