package netguard

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

func TestDial(t *testing.T) {
	site := httptest.NewServer(http.NotFoundHandler())
	defer site.Close()
	address, vetoed := site.Listener.Addr().String(), errors.New("vetoed")
	if _, err := (Transport{}).Dial(t.Context(), address); !errors.As(err, new(*Refusal)) {
		t.Errorf("a private address gave %v", err)
	}
	onlyPublic := Transport{AllowPrivate: true, Permit: func(isPrivate bool) error { return map[bool]error{true: vetoed}[isPrivate] }}
	if _, err := onlyPublic.Dial(t.Context(), address); !errors.Is(err, vetoed) {
		t.Errorf("a veto gave %v", err)
	}
	conn, err := Transport{AllowPrivate: true}.Dial(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	conn.Close()
}

func TestTunnel(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Header.Get("Proxy-Authorization") != "Basic YTpi" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		conn, buffered, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
		line, _ := buffered.ReadString('\n')
		_, _ = io.WriteString(conn, r.Host+" heard "+line)
	}))
	defer proxy.Close()
	via, _ := url.Parse(proxy.URL)
	if _, err := tunnel(t.Context(), via, "docs.test:443"); err == nil || !strings.Contains(err.Error(), "407") {
		t.Errorf("without a login: %v", err)
	}
	via.User = url.UserPassword("a", "b")
	conn, err := tunnel(t.Context(), via, "docs.test:443")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, "hello\n")
	if got, _ := io.ReadAll(conn); string(got) != "docs.test:443 heard hello\n" {
		t.Errorf("got %q", got)
	}
}
