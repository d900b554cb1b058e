package authtest

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
)

type client struct {
	secret    string
	redirects []string // none means any
}

// A grant is one login.
type grant struct {
	request      url.Values
	refreshToken string // the only one that is not spent
	revoked      bool
}

func refuse(w http.ResponseWriter, code string) {
	reply(w, http.StatusBadRequest, map[string]string{"error": code})
}

func (i *Issuer) register(w http.ResponseWriter, r *http.Request) {
	var doc struct {
		Redirects []string `json:"redirect_uris"`
	}
	if i.opts.ClientID != "" || json.NewDecoder(r.Body).Decode(&doc) != nil || len(doc.Redirects) == 0 {
		refuse(w, "invalid_client_metadata")
		return
	}
	id := rand.Text()
	i.clients[id] = client{redirects: doc.Redirects}
	reply(w, http.StatusCreated, map[string]any{"client_id": id, "redirect_uris": doc.Redirects, "token_endpoint_auth_method": "none"})
}

func (i *Issuer) authorize(w http.ResponseWriter, r *http.Request) {
	q := r.URL.Query()
	c, known := i.clients[q.Get("client_id")]
	if !known || c.redirects != nil && !slices.Contains(c.redirects, q.Get("redirect_uri")) || q.Get("code_challenge_method") != "S256" {
		refuse(w, "invalid_request")
		return
	}
	answer := url.Values{"state": {q.Get("state")}, "iss": {i.URL}}
	if i.opts.Deny {
		answer.Set("error", "access_denied")
	} else {
		answer.Set("code", rand.Text())
		i.codes[answer.Get("code")] = &grant{request: q}
	}
	http.Redirect(w, r, q.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

func (i *Issuer) token(w http.ResponseWriter, r *http.Request) {
	id, secret, basic := r.BasicAuth()
	if !basic {
		id, secret = r.PostFormValue("client_id"), r.PostFormValue("client_secret")
	}
	if c, known := i.clients[id]; !known || c.secret != secret {
		refuse(w, "invalid_client")
		return
	}
	g := i.redeem(r)
	if g == nil || g.request.Get("client_id") != id {
		refuse(w, "invalid_grant")
		return
	}
	if r.PostFormValue("resource") != g.request.Get("resource") {
		refuse(w, "invalid_target")
		return
	}
	lifetime := cmp.Or(i.opts.Lifetime, time.Hour)
	claims := Claims{"aud": []string{Audience, g.request.Get("resource")}, "scope": g.request.Get("scope"), "exp": time.Now().Add(lifetime).Unix()}
	maps.Copy(claims, i.opts.Claims)
	access := i.sign(claims)
	i.access[access] = g
	body := map[string]any{"access_token": access, "token_type": "Bearer", "expires_in": int(lifetime.Seconds())}
	if !i.opts.NoRefresh {
		g.refreshToken = rand.Text()
		i.refresh[g.refreshToken], body["refresh_token"] = g, g.refreshToken
	}
	reply(w, http.StatusOK, body)
}

// redeem spends a code or a refresh token, and returns its grant if it was good.
func (i *Issuer) redeem(r *http.Request) *grant {
	switch r.PostFormValue("grant_type") {
	case "authorization_code":
		g := i.codes[r.PostFormValue("code")]
		delete(i.codes, r.PostFormValue("code"))
		if g != nil && g.request.Get("redirect_uri") == r.PostFormValue("redirect_uri") &&
			g.request.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) {
			i.counts.Logins++
			return g
		}
	case "refresh_token":
		g := i.refresh[r.PostFormValue("refresh_token")]
		if g != nil && g.refreshToken != r.PostFormValue("refresh_token") {
			i.counts.Reuses++
			g.revoked = true
		}
		if g != nil && !g.revoked {
			i.counts.Refreshes++
			return g
		}
	}
	return nil
}

// ExpireAccess makes [Issuer.Protect] refuse every access token issued so far.
func (i *Issuer) ExpireAccess() {
	i.mu.Lock()
	defer i.mu.Unlock()
	clear(i.access)
}

// RevokeLogins ends every login, refresh tokens included.
func (i *Issuer) RevokeLogins() {
	i.mu.Lock()
	defer i.mu.Unlock()
	clear(i.access)
	clear(i.refresh)
}

// Protect makes next a resource of this issuer, at any path: it serves the
// metadata, and challenges a request that has no access token from a login.
func (i *Issuer) Protect(next http.Handler) http.Handler {
	const wellKnown = "/.well-known/oauth-protected-resource"
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path, ok := strings.CutPrefix(r.URL.Path, wellKnown); ok {
			reply(w, http.StatusOK, map[string]any{"resource": "http://" + r.Host + path, "authorization_servers": []string{i.URL}})
			return
		}
		i.mu.Lock()
		g := i.access[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
		allowed := g != nil && !g.revoked
		i.mu.Unlock()
		if allowed {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="http://`+r.Host+wellKnown+r.URL.Path+`", scope="tools"`)
		reply(w, http.StatusUnauthorized, map[string]string{"error": "invalid_token"})
	})
}
