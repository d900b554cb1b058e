// Package authtest is an OpenID Connect issuer and OAuth authorization server on
// loopback, for tests. Its user approves every request at once.
package authtest

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/mcpack-dev/mcpack/internal/config"
)

// Audience is the audience of every token that does not say otherwise.
const Audience = "mcpack-test"

// Claims are a token's claims.
type Claims map[string]any

// Options set how logins go. The zero value has dynamic registration, and
// rotating refresh tokens.
type Options struct {
	// ClientID turns dynamic registration off, and names the only client.
	ClientID, ClientSecret string
	// Claims are added to the access tokens of logins.
	Claims Claims
	// Lifetime is that of those tokens; the default is an hour.
	Lifetime time.Duration
	// Deny makes the user decline.
	Deny bool
	// NoRefresh issues no refresh tokens.
	NoRefresh bool
}

// Counts are how often things happened.
type Counts struct {
	KeyFetches, Logins, Refreshes int
	// Reuses are of a spent refresh token. Each revokes its whole login.
	Reuses int
}

// An Issuer ends with its test.
type Issuer struct {
	URL string

	t    testing.TB
	opts Options

	mu      sync.Mutex
	key     jose.JSONWebKey
	down    bool
	counts  Counts
	clients map[string]client
	codes   map[string]*grant
	refresh map[string]*grant
	access  map[string]*grant
}

// New starts an issuer.
func New(t testing.TB, opts Options) *Issuer {
	i := &Issuer{t: t, opts: opts, clients: map[string]client{}, codes: map[string]*grant{}, refresh: map[string]*grant{}, access: map[string]*grant{}}
	if opts.ClientID != "" {
		i.clients[opts.ClientID] = client{secret: opts.ClientSecret}
	}
	i.RotateKey()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/openid-configuration", i.metadata)
	mux.HandleFunc("GET /.well-known/oauth-authorization-server", i.metadata)
	mux.HandleFunc("GET /keys", i.keys)
	mux.HandleFunc("POST /register", i.register)
	mux.HandleFunc("GET /authorize", i.authorize)
	mux.HandleFunc("POST /token", i.token)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i.mu.Lock()
		defer i.mu.Unlock()
		if i.down {
			http.Error(w, "down", http.StatusServiceUnavailable)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	i.URL = "http://" + server.Listener.Addr().String()
	server.Start()
	t.Cleanup(server.Close)
	return i
}

// Config returns the settings that accept this issuer's tokens.
func (i *Issuer) Config() config.OIDC {
	return config.OIDC{Issuer: i.URL, Audience: Audience, RoleClaim: "role"}
}

// Token signs a token for the subject "ann" that is good for an hour. claims
// replace those defaults, and a nil value removes one.
func (i *Issuer) Token(claims Claims) string {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.sign(claims)
}

func (i *Issuer) sign(claims Claims) string {
	all := map[string]any{"iss": i.URL, "aud": Audience, "sub": "ann", "jti": rand.Text(), "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, claims)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	var token string
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: i.key}, (&jose.SignerOptions{}).WithType("at+jwt"))
	if err == nil {
		token, err = jwt.Signed(signer).Claims(all).Serialize()
	}
	if err != nil {
		i.t.Errorf("cannot sign a token: %v", err)
	}
	return token
}

// RotateKey replaces the signing key, and withdraws the old one.
func (i *Issuer) RotateKey() {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		i.t.Fatal(err)
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	i.key = jose.JSONWebKey{Key: key, KeyID: rand.Text(), Algorithm: string(jose.RS256), Use: "sig"}
}

// SetDown makes every endpoint answer 503, or work again.
func (i *Issuer) SetDown(down bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.down = down
}

// Counts returns what has happened so far.
func (i *Issuer) Counts() Counts {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.counts
}

func (i *Issuer) metadata(w http.ResponseWriter, _ *http.Request) {
	doc := map[string]any{
		"issuer": i.URL, "jwks_uri": i.URL + "/keys", "authorization_endpoint": i.URL + "/authorize", "token_endpoint": i.URL + "/token",
		"response_types_supported": []string{"code"}, "code_challenge_methods_supported": []string{"S256"},
		"scopes_supported": []string{"offline_access"}, "authorization_response_iss_parameter_supported": true,
		"token_endpoint_auth_methods_supported": []string{"none", "client_secret_basic"},
	}
	if i.opts.ClientID == "" {
		doc["registration_endpoint"] = i.URL + "/register"
	}
	reply(w, http.StatusOK, doc)
}

func (i *Issuer) keys(w http.ResponseWriter, _ *http.Request) {
	i.counts.KeyFetches++
	reply(w, http.StatusOK, map[string]any{"keys": []any{map[string]string{"kty": "of a later age"}, i.key.Public()}})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
