package oauth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/auth"
	"github.com/mcpack-dev/mcpack/internal/auth/authtest"
	"github.com/mcpack-dev/mcpack/internal/config"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A site is a protected server that echoes bodies, with its issuer and a user's data folder.
type site struct {
	*authtest.Issuer
	opts Options
	page *url.URL // the last that the user was sent to
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	_, _ = w.Write(body)
}

func serve(t *testing.T, h http.Handler) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

func newSite(t *testing.T, opts authtest.Options) *site {
	s := &site{Issuer: authtest.New(t, opts)}
	s.opts = Options{DataDir: t.TempDir(), Server: config.Server{URL: serve(t, s.Protect(http.HandlerFunc(echo))) + "/mcp"}}
	s.opts.Open = func(page string) error {
		s.page, _ = url.Parse(page)
		return visit(page)
	}
	return s
}

func visit(page string) error {
	resp, err := http.Get(page)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func (s *site) client() *http.Client {
	return &http.Client{Transport: Transport(nil, s.opts.DataDir, s.opts.Server.URL)}
}

func (s *site) file() file {
	f, _ := fileOf(s.opts.DataDir, s.opts.Server.URL)
	return f
}

// call posts a body that cannot be read twice, and returns the status.
func call(c *http.Client, url string) (int, error) {
	resp, err := c.Post(url, "text/plain", io.MultiReader(strings.NewReader("hello")))
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if resp.StatusCode == http.StatusOK && string(body) != "hello" {
		err = fmt.Errorf("the echo is %q", body)
	}
	return resp.StatusCode, err
}

func (s *site) want(t *testing.T, c *http.Client, what string, want int) {
	t.Helper()
	if status, err := call(c, s.opts.Server.URL); status != want || err != nil {
		t.Errorf("%s: got %d, %v; want %d", what, status, err, want)
	}
}

func TestLoginAndLogout(t *testing.T) {
	s := newSite(t, authtest.Options{})
	var out strings.Builder
	s.opts.Out = &out
	running := s.client()
	s.want(t, running, "before the login", http.StatusUnauthorized)
	must(t, Login(t.Context(), s.opts))
	s.want(t, running, "after the login", http.StatusOK)

	q := s.page.Query()
	if scopes := slices.Sorted(strings.FieldsSeq(q.Get("scope"))); !strings.Contains(out.String(), s.page.String()) || q.Get("resource") != s.opts.Server.URL ||
		!slices.Equal(scopes, []string{"offline_access", "tools"}) {
		t.Errorf("the user was sent to %s, and told %q", s.page, out.String())
	}
	for _, path := range []string{s.file().path, filepath.Dir(s.file().path)} {
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private: %v", path, err)
		}
	}
	for _, want := range []bool{true, false} {
		if had, err := Logout(t.Context(), s.opts.DataDir, s.opts.Server.URL+"/"); had != want || err != nil {
			t.Errorf("Logout gave %v, %v; want %v", had, err, want)
		}
	}
	s.want(t, running, "after the logout", http.StatusUnauthorized)
}

func TestPreregisteredClient(t *testing.T) {
	s := newSite(t, authtest.Options{ClientID: "app", ClientSecret: "hunter2"})
	if err := Login(t.Context(), s.opts); err == nil || !strings.Contains(err.Error(), "oauth.clientId") {
		t.Errorf("with no client: %v", err)
	}
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	s.opts.Server.OAuth = config.OAuth{ClientID: "app", ClientSecret: "hunter3", Scopes: []string{"offline_access"}, CallbackPort: taken.Addr().(*net.TCPAddr).Port}
	if err := Login(t.Context(), s.opts); err == nil || !strings.Contains(err.Error(), "oauth.callbackPort") {
		t.Errorf("with the port taken: %v", err)
	}
	taken.Close()
	if err := Login(t.Context(), s.opts); err == nil || !strings.Contains(err.Error(), "invalid_client") || strings.Contains(err.Error(), "hunter3") {
		t.Errorf("with a wrong secret: %v", err)
	}
	s.opts.Server.OAuth.ClientSecret = "hunter2"
	must(t, Login(t.Context(), s.opts))
	if q := s.page.Query(); q.Get("scope") != "offline_access" || q.Get("redirect_uri") != "http://"+taken.Addr().String()+"/callback" {
		t.Errorf("the user was sent to %s", s.page)
	}
	s.ExpireAccess()
	s.want(t, s.client(), "after a refresh", http.StatusOK)
}

func TestLoginToAnotherGateway(t *testing.T) {
	s := newSite(t, authtest.Options{})
	a := auth.New(config.Auth{OIDC: s.Config()}, nil, "", nil)
	mux := http.NewServeMux()
	mux.Handle(auth.MetadataPath+"/", a.Metadata())
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if _, ok := a.Authenticate(w, r); ok {
			echo(w, r)
		}
	})
	gateway := serve(t, mux)
	for _, path := range []string{"/mcp", "/mcp/", "/mcp?key=hunter2"} {
		s.opts.DataDir, s.opts.Server.URL = t.TempDir(), gateway+path
		must(t, Login(t.Context(), s.opts))
		s.want(t, s.client(), path, http.StatusOK)
		if saved, _ := os.ReadFile(s.file().path); s.page.Query().Get("resource") != gateway+"/mcp" || strings.Contains(string(saved), "hunter2") {
			t.Errorf("%s: the user was sent to %s, and the file is %s", path, s.page, saved)
		}
	}
}

func TestStrayRequestsDoNotEndALogin(t *testing.T) {
	s := newSite(t, authtest.Options{})
	s.opts.Open = func(page string) error {
		u, _ := url.Parse(page)
		back := u.Query().Get("redirect_uri")
		must(t, errors.Join(visit(back+"?code=x&state=other"), visit(back+"?error=access_denied"), visit(back+"/favicon.ico"), visit(page)))
		return errors.New("the browser's own trouble")
	}
	must(t, Login(t.Context(), s.opts))
}

func TestFailedLogins(t *testing.T) {
	open, stopped := serve(t, http.HandlerFunc(echo)), httptest.NewServer(nil)
	stopped.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := newSite(t, authtest.Options{Deny: true})
	blocked := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(blocked, nil, 0o600))
	for _, c := range []struct {
		want   string
		change func(*Options)
	}{
		{"access_denied", func(*Options) {}},
		{"did not ask for a login", func(o *Options) { o.Server.URL = open + "/mcp" }},
		{"cannot reach", func(o *Options) { o.Server.URL = stopped.URL + "/?key=hunter2" }},
		{"Authorization header", func(o *Options) { o.Server.Headers = map[string]string{"authorization": "hunter2"} }},
		{"must start with http", func(o *Options) { o.Server.URL = "" }},
		{"cannot keep a login", func(o *Options) { o.DataDir = blocked }},
		{"context canceled", func(o *Options) { o.Open = func(string) error { cancel(); return nil } }},
	} {
		opts := s.opts
		c.change(&opts)
		if err := Login(ctx, opts); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	if _, err := os.Stat(s.file().path); err == nil {
		t.Error("a failed login left a file")
	}
}

func TestPublicServersCannotPointInward(t *testing.T) {
	own := serve(t, http.HandlerFunc(echo))
	onBehalfOf := func(host string) *http.Client {
		return &http.Client{Transport: guardFor(t.Context(), &url.URL{Host: host})}
	}
	if _, err := call(onBehalfOf("192.0.2.1"), own); err == nil || !strings.Contains(err.Error(), "private") {
		t.Errorf("on behalf of a public server: %v", err)
	}
	if _, err := call(onBehalfOf("127.0.0.1"), own); err != nil {
		t.Errorf("on behalf of a private server: %v", err)
	}
	if _, err := refresh(t.Context(), record{Origin: "https://192.0.2.1", TokenURL: own, RefreshToken: "r"}); err == nil || !strings.Contains(err.Error(), "private") {
		t.Errorf("a refresh on behalf of a public server: %v", err)
	}
}

func TestTokensNeedHTTPSOrLoopback(t *testing.T) {
	for server, want := range map[string]bool{
		"https://crm.example": true, "http://localhost:1": true, "http://[::1]:1": true, "http://crm.example": false, "http://localhost.example": false,
	} {
		if u, _ := url.Parse(server); confidential(u) != want {
			t.Errorf("%s: want %v", server, want)
		}
	}
}

func TestFileVersions(t *testing.T) {
	s := newSite(t, authtest.Options{})
	must(t, os.MkdirAll(filepath.Dir(s.file().path), 0o700))
	must(t, os.WriteFile(s.file().path, []byte(`{"version": 1, "accessTo`), 0o600))
	s.want(t, s.client(), "with a damaged file", http.StatusUnauthorized)
	must(t, Login(t.Context(), s.opts))

	saved, err := os.ReadFile(s.file().path)
	must(t, err)
	newer := strings.Replace(string(saved), `"version": 1`, `"version": 2`, 1)
	must(t, os.WriteFile(s.file().path, []byte(newer), 0o600))
	s.want(t, s.client(), "with a newer file", http.StatusUnauthorized)
	err = Login(t.Context(), s.opts)
	if after, _ := os.ReadFile(s.file().path); err == nil || !strings.Contains(err.Error(), "newer mcpack") || string(after) != newer {
		t.Errorf("a login over a newer file gave %v", err)
	}
}

func TestBrowserCommands(t *testing.T) {
	const page = "https://id.example/?a=1&b=$(x)%20y"
	got := browserCommands(strings.Join([]string{"first --new-tab", "", "second --url=%s -q"}, string(os.PathListSeparator)), page)
	if len(got) != 3 || !slices.Equal(got[0], []string{"first", "--new-tab", page}) || !slices.Equal(got[1], []string{"second", "--url=" + page, "-q"}) {
		t.Errorf("the commands are %q", got)
	}
}
