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

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/mcpack-dev/mcpack/internal/base/netguard"
	"github.com/mcpack-dev/mcpack/internal/config"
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
	p := probed{status: resp.StatusCode, header: resp.Header, client: &http.Client{Timeout: requestTimeout, Transport: guardFor(ctx, req.URL)}}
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

// guardFor lets a server name private addresses only if it is at one itself, as
// a company's is. The SDK's own client would refuse those too.
func guardFor(ctx context.Context, server *url.URL) netguard.Transport {
	addrs, err := net.DefaultResolver.LookupNetIP(ctx, "ip", server.Hostname())
	public := slices.ContainsFunc(addrs, func(addr netip.Addr) bool { return netguard.CheckHost(addr.String(), false) == nil })
	return netguard.Transport{AllowPrivate: err == nil && !public, ProxyResolves: err != nil}
}
