package auth

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/time/rate"

	"github.com/mcpack-dev/mcpack/internal/auth/authtest"
	"github.com/mcpack-dev/mcpack/internal/config"
)

type claims = authtest.Claims

func request(headers ...string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "http://gateway.example/mcp", nil)
	r.Header["Authorization"] = headers
	return r
}

// try returns the identity, or the refusal.
func try(t *testing.T, a *Authenticator, headers ...string) (Identity, *httptest.ResponseRecorder) {
	t.Helper()
	w := httptest.NewRecorder()
	id, ok := a.Authenticate(w, request(headers...))
	if ok != (w.Body.Len() == 0) || ok != (id != Identity{}) {
		t.Errorf("ok is %v with the identity %+v and the body %q", ok, id, w.Body)
	}
	return id, w
}

func wantStatus(t *testing.T, a *Authenticator, what, token string, want int) {
	t.Helper()
	if _, w := try(t, a, "Bearer "+token); w.Code != want {
		t.Errorf("%s: the status is %d, want %d: %s", what, w.Code, want, w.Body)
	}
}

func TestStaticTokens(t *testing.T) {
	token, sum := NewToken()
	other, _ := NewToken()
	a := New(config.Auth{Tokens: []config.Token{{Name: "ci", Role: "reader", SHA256: sum}}}, []string{"reader"}, "", nil)
	for _, header := range []string{"Bearer " + token, "bearer  " + token} {
		if id, _ := try(t, a, header); id != (Identity{"token:ci", "ci", "reader"}) {
			t.Errorf("the identity is %+v", id)
		}
	}
	const bare = `Bearer resource_metadata="http://gateway.example/.well-known/oauth-protected-resource/mcp"`
	const invalid = bare + `, error="invalid_token", error_description="the token is not valid for this server"`
	for _, c := range []struct {
		headers   []string
		challenge string
	}{
		{nil, bare}, {[]string{"Bearer "}, bare}, {[]string{"Basic " + token}, bare}, {[]string{token}, bare},
		{[]string{"Bearer " + other}, invalid}, {[]string{"Bearer " + sum}, invalid}, {[]string{"Bearer " + token, "Bearer " + other}, invalid},
	} {
		if _, w := try(t, a, c.headers...); w.Code != http.StatusUnauthorized || w.Header().Get("WWW-Authenticate") != c.challenge {
			t.Errorf("%q gave %d and %q", c.headers, w.Code, w.Header().Get("WWW-Authenticate"))
		}
	}
	wantStatus(t, New(config.Auth{}, nil, "", nil), "with nothing configured", token, http.StatusUnauthorized)
}

func TestAccessTokens(t *testing.T) {
	issuer, stranger := authtest.New(t, authtest.Options{}), authtest.New(t, authtest.Options{})
	static, sum := NewToken()
	var log strings.Builder
	a := New(config.Auth{OIDC: issuer.Config(), Tokens: []config.Token{{Name: "ann", SHA256: sum}}}, nil, "", slog.New(slog.NewTextHandler(&log, nil)))
	byName, _ := try(t, a, "Bearer "+static)
	wantStatus(t, a, "a mistyped static token", static+"x", http.StatusUnauthorized)
	if n := issuer.Counts().KeyFetches; n != 0 {
		t.Errorf("%d fetches before any access token", n)
	}

	good := issuer.Token(claims{"aud": []string{"other", authtest.Audience}})
	first, _ := try(t, a, "Bearer "+good)
	renamed, _ := try(t, a, "Bearer "+issuer.Token(claims{"email": "ann@example.com"}))
	if first != (Identity{Owner: "oidc:" + issuer.URL + "#ann", Name: "ann"}) || renamed.Owner != first.Owner || renamed.Name != "ann@example.com" || byName.Owner == first.Owner {
		t.Errorf("the identities are %+v, %+v and %+v", first, renamed, byName)
	}

	parts := strings.Split(good, ".")
	signer, _ := jose.NewSigner(jose.SigningKey{Algorithm: jose.HS256, Key: make([]byte, 32)}, nil)
	shared, err := jwt.Signed(signer).Claims(map[string]any{"iss": issuer.URL, "aud": authtest.Audience, "sub": "ann", "exp": time.Now().Unix() + 60}).Serialize()
	if err != nil {
		t.Fatal(err)
	}
	for what, token := range map[string]string{
		"expired":          issuer.Token(claims{"exp": time.Now().Unix() - 1}),
		"no expiry":        issuer.Token(claims{"exp": nil}),
		"not yet valid":    issuer.Token(claims{"nbf": time.Now().Add(time.Hour).Unix()}),
		"another audience": issuer.Token(claims{"aud": "other"}),
		"no audience":      issuer.Token(claims{"aud": nil}),
		"another issuer":   issuer.Token(claims{"iss": stranger.URL}),
		"no subject":       issuer.Token(claims{"sub": nil}),
		"another's key":    stranger.Token(claims{"iss": issuer.URL}),
		"changed claims":   parts[0] + "." + strings.Split(issuer.Token(claims{"sub": "bob"}), ".")[1] + "." + parts[2],
		"unsigned":         base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + parts[1] + ".",
		"a shared secret":  shared,
		"cut short":        good[:len(good)/2],
	} {
		wantStatus(t, a, what, token, http.StatusUnauthorized)
		if strings.Contains(log.String(), token[len(token)-20:]) || strings.Contains(log.String(), static) {
			t.Errorf("%s: the log holds a token", what)
		}
	}
	if !strings.Contains(log.String(), "expected audience") {
		t.Errorf("the log does not say what was wrong:\n%s", log.String())
	}
}

func TestRoles(t *testing.T) {
	issuer, roles := authtest.New(t, authtest.Options{}), []string{"admin", "dev", "reader"}
	groups := map[string]string{"eng": "dev", "staff": "reader", "7": "admin"}
	sources := claims{"src1": claims{"endpoint": issuer.URL + "/groups"}}
	const refused, overage = "(refused)", "(overage)"
	for _, c := range []struct {
		claim   string
		roleMap map[string]string
		claims  claims
		want    string
	}{
		{"role", nil, claims{"role": "dev"}, "dev"},
		{"role", nil, nil, ""},
		{"role", nil, claims{"role": []string{}}, ""},
		{"role", nil, claims{"role": "suspended"}, refused},
		{"role", nil, claims{"role": "not admin"}, refused},
		{"role", nil, claims{"role": claims{"admin": false}}, refused},
		{"role", nil, claims{"role": []string{"reader", "other", "dev"}}, "dev"},
		{"groups", groups, claims{"groups": []string{"staff", "eng"}}, "dev"},
		{"groups", groups, claims{"groups": []int{7}}, "admin"},
		{"groups", groups, claims{"groups": []string{"admin"}}, refused},
		{"groups", map[string]string{"eng": "dev", "*": "admin"}, claims{"groups": []string{"eng", "x"}}, "dev"},
		{"groups", map[string]string{"eng": "dev", "*": "reader"}, claims{"groups": "x"}, "reader"},
		{"groups", map[string]string{"*": ""}, claims{"groups": "x"}, ""},
		{"realm_access.roles", nil, claims{"realm_access": claims{"roles": []string{"reader"}}}, "reader"},
		{"https://example.com/roles", nil, claims{"https://example.com/roles": []string{"dev"}}, "dev"},
		{"access.my.app.roles", nil, claims{"access": claims{"my.app": claims{"roles": "dev"}}}, "dev"},
		{"groups", map[string]string{"*": "reader"}, claims{"_claim_sources": sources, "_claim_names": claims{"groups": "src1"}}, overage},
		{"groups", groups, claims{"hasgroups": true}, overage},
		{"roles", nil, claims{"_claim_sources": sources, "_claim_names": claims{"groups": "src1"}}, overage},
		{"roles", nil, claims{"roles": "dev", "_claim_sources": sources, "_claim_names": claims{"groups": "src1"}}, "dev"},
		{"access.roles", nil, claims{"_claim_sources": sources, "_claim_names": claims{"access": "src1"}}, overage},
		{"role", nil, claims{"hasgroups": true}, ""},
		{"scope", map[string]string{"mcp:read": "reader"}, claims{"scope": "openid mcp:read"}, "reader"},
	} {
		cfg := issuer.Config()
		cfg.RoleClaim, cfg.RoleMap = c.claim, c.roleMap
		id, w := try(t, New(config.Auth{OIDC: cfg}, roles, "", nil), "Bearer "+issuer.Token(c.claims))
		if w.Code == http.StatusForbidden && strings.Contains(w.Body.String(), "overage") {
			id.Role = overage
		} else if w.Code == http.StatusForbidden {
			id.Role = refused
		} else if w.Code != http.StatusOK {
			t.Errorf("%v gave the status %d", c.claims, w.Code)
		}
		if id.Role != c.want {
			t.Errorf("%v with %v gave the role %q, want %q", c.claims, c.roleMap, id.Role, c.want)
		}
	}
	wantStatus(t, New(config.Auth{OIDC: issuer.Config()}, nil, "", nil), "with no roles defined", issuer.Token(claims{"role": "any"}), http.StatusOK)
}

func TestIssuerAwayAndBack(t *testing.T) {
	issuer := authtest.New(t, authtest.Options{})
	var log strings.Builder
	a := New(config.Auth{OIDC: issuer.Config()}, nil, "", slog.New(slog.NewTextHandler(&log, nil)))
	a.oidc.keys.fetches.SetLimit(rate.Inf)
	issuer.SetDown(true)
	for range 2 {
		if _, w := try(t, a, "Bearer "+issuer.Token(nil)); w.Code != http.StatusServiceUnavailable || w.Header().Get("WWW-Authenticate") != "" || w.Header().Get("Retry-After") == "" {
			t.Errorf("with the issuer away: %d, %v", w.Code, w.Header())
		}
	}
	wantStatus(t, a, "junk with the issuer away", "junk", http.StatusUnauthorized)
	if n := strings.Count(log.String(), "level=WARN"); n != 1 {
		t.Errorf("%d warnings, want 1", n)
	}
	issuer.SetDown(false)
	wantStatus(t, a, "with the issuer back", issuer.Token(nil), http.StatusOK)

	issuer.SetDown(true)
	wantStatus(t, a, "a known key with the issuer away", issuer.Token(nil), http.StatusOK)
	old := issuer.Token(nil)
	issuer.RotateKey()
	wantStatus(t, a, "a new key with the issuer away", issuer.Token(nil), http.StatusServiceUnavailable)
	issuer.SetDown(false)
	wantStatus(t, a, "a new key", issuer.Token(nil), http.StatusOK)
	wantStatus(t, a, "a withdrawn key", old, http.StatusUnauthorized)
}

func TestOldKeysAreFetchedAgain(t *testing.T) {
	issuer := authtest.New(t, authtest.Options{})
	a := New(config.Auth{OIDC: issuer.Config()}, nil, "", nil)
	keys, first, second := a.oidc.keys, issuer.Token(nil), issuer.Token(nil)
	wantStatus(t, a, "at first", issuer.Token(nil), http.StatusOK)
	issuer.RotateKey()
	keys.fetched = keys.fetched.Add(-2 * maxKeyAge)
	wantStatus(t, a, "while the keys are fetched", first, http.StatusOK)
	keys.fetches.SetBurst(0) // so that refresh only joins a fetch
	if done := keys.refresh(); done != nil {
		<-done
	}
	wantStatus(t, a, "afterwards", second, http.StatusUnauthorized)
}

func TestFetchesAreSharedAndLimited(t *testing.T) {
	issuer := authtest.New(t, authtest.Options{})
	a := New(config.Auth{OIDC: issuer.Config()}, nil, "", nil)
	a.oidc.keys.fetches.SetLimit(rate.Every(time.Hour))
	good, bad := issuer.Token(nil), authtest.New(t, authtest.Options{}).Token(nil)
	var wg sync.WaitGroup
	for range 20 {
		wg.Go(func() { wantStatus(t, a, "a good token", good, http.StatusOK) })
	}
	wg.Wait()
	for range 20 {
		wantStatus(t, a, "a stranger's token", bad, http.StatusUnauthorized)
	}
	if n := issuer.Counts().KeyFetches; n != fetchBurst {
		t.Errorf("%d fetches, want %d", n, fetchBurst)
	}
}

func TestCachedTokensExpire(t *testing.T) {
	issuer, expiry := authtest.New(t, authtest.Options{}), time.Now().Add(time.Minute)
	a, token := New(config.Auth{OIDC: issuer.Config()}, nil, "", nil), issuer.Token(claims{"exp": expiry.Unix()})
	wantStatus(t, a, "at first", token, http.StatusOK)
	if _, ok := a.verified.get(sha256.Sum256([]byte(token))); !ok {
		t.Error("the token is not cached")
	}
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(expiry.Round(0)) + time.Second)
		if _, w := try(t, a, "Bearer "+token); !strings.Contains(w.Header().Get("WWW-Authenticate"), "expired") {
			t.Errorf("after its expiry: %d, %v", w.Code, w.Header())
		}
	})
}

func TestCacheIsBounded(t *testing.T) {
	var c cache
	for i := range 3 * maxCached {
		sum := sha256.Sum256(fmt.Append(nil, i))
		c.put(sum, Identity{}, time.Now().Add(time.Hour))
		if _, ok := c.get(sum); !ok || len(c.entries) > maxCached {
			t.Fatalf("the newest of %d entries is found: %v", len(c.entries), ok)
		}
	}
}

func TestMetadata(t *testing.T) {
	cfg := config.Auth{OIDC: config.OIDC{Issuer: "https://id.example", Audience: "a", Scopes: []string{"openid", "mcp"}}}
	for publicURL, want := range map[string][2]string{
		"":                            {"http://gateway.example", "/mcp"},
		"https://pub.example/":        {"https://pub.example", "/mcp"},
		"https://pub.example/mcp":     {"https://pub.example", "/mcp"},
		"https://pub.example:8/a/mcp": {"https://pub.example:8", "/a/mcp"},
	} {
		a, origin, path := New(cfg, nil, publicURL, nil), want[0], want[1]
		_, w := try(t, a)
		got, err := oauthex.ParseWWWAuthenticate(w.Header().Values("WWW-Authenticate"))
		if err != nil || got[0].Params["resource_metadata"] != origin+MetadataPath+path || got[0].Params["scope"] != "openid mcp" {
			t.Errorf("%q: the challenge is %v, %v", publicURL, got, err)
		}
		for suffix, resource := range map[string]string{"": origin, path: origin + path, "/mcp": origin + path} {
			w := httptest.NewRecorder()
			a.Metadata().ServeHTTP(w, httptest.NewRequest(http.MethodGet, "http://gateway.example"+MetadataPath+suffix, nil))
			var doc oauthex.ProtectedResourceMetadata
			err := json.Unmarshal(w.Body.Bytes(), &doc)
			want := oauthex.ProtectedResourceMetadata{Resource: resource, ResourceName: "mcpack", AuthorizationServers: []string{"https://id.example"},
				ScopesSupported: cfg.OIDC.Scopes, BearerMethodsSupported: []string{"header"}}
			if diff := cmp.Diff(want, doc); err != nil || diff != "" {
				t.Errorf("%q at %q: %v\n%s", publicURL, suffix, err, diff)
			}
		}
	}
	for route, want := range map[[2]string]int{{"GET", "/other"}: 404, {"POST", ""}: 405, {"OPTIONS", "/mcp"}: 204} {
		w := httptest.NewRecorder()
		New(cfg, nil, "", nil).Metadata().ServeHTTP(w, httptest.NewRequest(route[0], MetadataPath+route[1], nil))
		if w.Code != want {
			t.Errorf("%v gave %d, want %d", route, w.Code, want)
		}
	}
}
