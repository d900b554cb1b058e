package netguard

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"golang.org/x/net/proxy"
)

// Dial connects to a host and port under the address rule, through the operator's proxy for HTTPS if there is one.
func (g Transport) Dial(ctx context.Context, address string) (net.Conn, error) {
	via, dialer, err := g.route(ctx, &url.URL{Scheme: "https", Host: address})
	switch {
	case err != nil:
		return nil, err
	case via != nil:
		return tunnel(ctx, via, address)
	}
	return dialer.DialContext(ctx, "tcp", address)
}

func tunnel(ctx context.Context, via *url.URL, address string) (net.Conn, error) {
	var dialer proxy.ContextDialer = &net.Dialer{}
	port := "80"
	switch via.Scheme {
	case "http":
	case "https":
		dialer, port = &tls.Dialer{}, "443"
	default:
		socks, _ := proxy.FromURL(via, proxy.Direct)
		if dialer, ok := socks.(proxy.ContextDialer); ok {
			return dialer.DialContext(ctx, "tcp", address)
		}
		return nil, ErrProxy
	}
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), port)))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := askToConnect(conn, via.User, address); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func askToConnect(conn net.Conn, login *url.Userinfo, address string) error {
	req := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if login != nil {
		password, _ := login.Password()
		req.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(login.Username()+":"+password)))
	}
	if err := req.Write(conn); err != nil {
		return err
	}
	resp, err := http.ReadResponse(bufio.NewReader(conn), req) //nolint:bodyclose // its body is the tunnel
	if err == nil && resp.StatusCode != http.StatusOK {
		return fmt.Errorf("the proxy answered HTTP %d", resp.StatusCode)
	}
	return err
}
