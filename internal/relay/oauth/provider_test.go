package oauth

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
)

// An entra is a server behind a provider with Entra ID's ways: no word of PKCE, a
// template for an issuer, and no resource parameter. A token is its scopes.
type entra struct {
	url   string
	asked url.Values // at the last login
	opts  Options
}

func newEntra(t *testing.T, settings config.OAuth) *entra {
	e, mux := &entra{}, http.NewServeMux()
	e.url = serve(t, mux)
	reply := func(w http.ResponseWriter, v map[string]any) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(v)
	}
	mux.HandleFunc("/.well-known/oauth-protected-resource/mcp", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, map[string]any{"resource": e.url + "/mcp", "authorization_servers": []string{e.url + "/organizations/v2.0"}, "scopes_supported": []string{"read"}})
	})
	mux.HandleFunc("/organizations/v2.0/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, map[string]any{"issuer": e.url + "/{tenantid}/v2.0", "authorization_endpoint": e.url + "/authorize", "token_endpoint": e.url + "/token"})
	})
	mux.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		e.asked = r.URL.Query()
		answer := "code=c"
		if e.asked.Has("resource") {
			answer = "error=invalid_target"
		}
		http.Redirect(w, r, e.asked.Get("redirect_uri")+"?"+answer+"&state="+e.asked.Get("state"), http.StatusFound)
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		if _ = r.ParseForm(); r.Form.Has("resource") {
			t.Errorf("a token request has %v", r.Form)
		}
		granted := strings.ReplaceAll(e.asked.Get("scope"), "admin", "")
		reply(w, map[string]any{"access_token": "t " + granted, "refresh_token": "r", "token_type": "Bearer"})
	})
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		need, token := r.Header.Get("Need"), r.Header.Get("Authorization")
		if token == "" {
			w.WriteHeader(http.StatusUnauthorized)
		} else if !slices.Contains(strings.Fields(token), need) {
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer error="insufficient_scope", scope=%q`, need))
			w.WriteHeader(http.StatusForbidden)
		}
	})
	settings.ClientID = "app"
	e.opts = Options{DataDir: t.TempDir(), Name: "crm", Server: config.Server{URL: e.url + "/mcp", OAuth: settings}, Open: visit}
	return e
}

// try makes a request that needs a scope, and returns the body of a refusal.
func (e *entra) try(t *testing.T, scope, authorization string) string {
	req, _ := http.NewRequest(http.MethodGet, e.opts.Server.URL, nil)
	req.Header.Set("Need", scope)
	if authorization != "" {
		req.Header.Set("Authorization", authorization)
	}
	resp, err := Transport(nil, e.opts.DataDir, e.opts.Server.URL).RoundTrip(req)
	must(t, err)
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	if (resp.StatusCode == http.StatusOK) != (len(body) == 0) {
		t.Errorf("got %s with %q", resp.Status, body)
	}
	return string(body)
}

func TestEachRefusalNamesTheSettingThatMendsIt(t *testing.T) {
	e := newEntra(t, config.OAuth{})
	settings := &e.opts.Server.OAuth
	for _, step := range []struct {
		key     string
		setting *bool
	}{{"oauth.assumePKCE", &settings.AssumePKCE}, {"oauth.omitResource", &settings.OmitResource}} {
		if err := Login(t.Context(), e.opts); err == nil || !strings.Contains(err.Error(), step.key) {
			t.Fatalf("without %s: %v", step.key, err)
		}
		*step.setting = true
	}
	must(t, Login(t.Context(), e.opts))
	if e.asked.Get("code_challenge_method") != "S256" || e.try(t, "read", "") != "" {
		t.Errorf("the login asked %v", e.asked)
	}
	f, _ := fileOf(e.opts.DataDir, e.opts.Server.URL)
	_, err := refresh(t.Context(), (&transport{file: f}).load())
	must(t, err)
}

func TestAProviderThatRulesOutS256IsBelieved(t *testing.T) {
	p := provider{settings: config.OAuth{AssumePKCE: true}}
	const metadata = `{"code_challenge_methods_supported":["plain"]}`
	if got := p.mend(rawjson.ObjectOf([]byte(metadata)), &url.URL{}).JSON(); string(got) != metadata {
		t.Errorf("got %s", got)
	}
}

func TestRedirectURI(t *testing.T) {
	e := newEntra(t, config.OAuth{AssumePKCE: true, OmitResource: true, RedirectURI: "http://localhost"})
	must(t, Login(t.Context(), e.opts))
	exact := e.asked.Get("redirect_uri") + "/oauth/back" // with a port that was free just now
	e.opts.Server.OAuth.RedirectURI = exact
	must(t, Login(t.Context(), e.opts))
	if got := e.asked.Get("redirect_uri"); got != exact || !strings.HasPrefix(got, "http://localhost:") {
		t.Errorf("sent %s, want %s", got, exact)
	}
	for _, uri := range []string{"http://example.com/callback", "https://localhost:1/callback", "http://0.0.0.0:1/", "localhost:1"} {
		if _, err := listen(config.OAuth{RedirectURI: uri}); err == nil || !strings.Contains(err.Error(), "must lead to this machine") {
			t.Errorf("%s gave %v", uri, err)
		}
	}
}

func TestStepUpKeepsWhatWasGranted(t *testing.T) {
	for base, configured := range map[string][]string{"read": nil, "own": {"own"}} {
		e := newEntra(t, config.OAuth{AssumePKCE: true, OmitResource: true, Scopes: configured})
		must(t, Login(t.Context(), e.opts))
		for _, scope := range []string{"files:write", "mail:send", "admin"} {
			if got := e.try(t, scope, ""); !strings.Contains(got, "run: mcpack login crm") || !strings.Contains(got, scope) {
				t.Errorf("without %s: %q", scope, got)
			}
			must(t, Login(t.Context(), e.opts))
		}
		if got := e.try(t, base, "") + e.try(t, "files:write", "") + e.try(t, "mail:send", ""); got != "" {
			t.Errorf("after asking for %q: %s", e.asked.Get("scope"), got)
		}
		if got := e.try(t, "admin", ""); !strings.Contains(got, "did not get it") {
			t.Errorf("for a scope that is withheld: %q", got)
		}
		if got := e.try(t, "other", "Bearer static"); !strings.Contains(got, "in its headers") {
			t.Errorf("with a token of its own: %q", got)
		}
	}
}
