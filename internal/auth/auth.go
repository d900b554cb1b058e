// Package auth finds out who is calling over HTTP, from a static bearer token or
// an OpenID Connect access token, and tells clients how to get one.
package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/config"
)

// An Identity is a verified caller.
type Identity struct {
	// Owner is what the caller's sessions, results and usage belong to. It outlives
	// any one token, is never empty, and says which kind of token it came from.
	Owner string
	// Name is for people to read. It need not be unique.
	Name string
	// Role is empty when the token gives none.
	Role string
}

type digest = [sha256.Size]byte

// An Authenticator checks requests against one config.
type Authenticator struct {
	static    map[digest]Identity
	oidc      *verifier // nil without an issuer
	verified  cache
	cfg       config.OIDC
	publicURL string
	log       *slog.Logger
}

// New returns an authenticator, without using the network. With nothing in cfg
// it accepts no one. roles are the names of the defined roles; a token that maps
// to several gets the earliest. publicURL is the MCP endpoint as clients see it,
// /mcp if it has no path; when it is empty, each request's own host stands in.
func New(cfg config.Auth, roles []string, publicURL string, log *slog.Logger) *Authenticator {
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	a := &Authenticator{static: map[digest]Identity{}, cfg: cfg.OIDC, publicURL: publicURL, log: log}
	for _, t := range cfg.Tokens {
		if sum, err := hex.DecodeString(t.SHA256); err == nil && len(sum) == sha256.Size {
			a.static[digest(sum)] = Identity{Owner: "token:" + t.Name, Name: t.Name, Role: t.Role}
		}
	}
	if cfg.OIDC.Issuer != "" {
		a.oidc = &verifier{cfg: cfg.OIDC, roles: roles, keys: newKeySource(cfg.OIDC.Issuer, log)}
	}
	return a
}

// NewToken returns a new static token, and its digest for the config. It has 256
// random bits, so a fast, unsalted hash is enough to protect it.
func NewToken() (token, sha256Hex string) {
	secret := make([]byte, 32)
	_, _ = rand.Read(secret)                                         // it never fails
	token = "mcpack_" + base64.RawURLEncoding.EncodeToString(secret) // the prefix is for secret scanners
	sum := sha256.Sum256([]byte(token))
	return token, hex.EncodeToString(sum[:])
}

// The reasons for a refusal. Their text goes to the caller.
var (
	errNoToken = errors.New("send a token in the header Authorization: Bearer TOKEN")
	errInvalid = errors.New("the token is not valid for this server")
	errExpired = errors.New("the token has expired; get a new one")
	errNoRole  = errors.New("the token gives no role that this server knows; ask its operator for one")
	errOverage = errors.New("the token leaves out your groups because there are too many (a group overage), so your role is unknown; " +
		"ask the operator to have the issuer send app roles, or only the groups that are assigned to this application")
	errIssuerAway = errors.New("the token cannot be checked because its issuer does not answer; try again shortly")
)

// Authenticate returns the caller of r. Otherwise it writes the whole response:
// 401 with a challenge, 403 for a token whose role claim maps to no role or is left
// out, or 503 while the issuer's keys cannot be had.
func (a *Authenticator) Authenticate(w http.ResponseWriter, r *http.Request) (Identity, bool) {
	id, err := a.identify(r)
	if err != nil {
		a.refuse(w, r, err)
		return Identity{}, false
	}
	return id, true
}

func (a *Authenticator) identify(r *http.Request) (Identity, error) {
	headers := r.Header["Authorization"]
	if len(headers) == 0 {
		return Identity{}, errNoToken
	}
	scheme, token, _ := strings.Cut(headers[0], " ")
	if token = strings.TrimSpace(token); token == "" || !strings.EqualFold(scheme, "Bearer") {
		return Identity{}, errNoToken
	}
	if len(headers) > 1 { // a proxy in front may have gone by the other one
		return Identity{}, errInvalid
	}
	// Only digests are compared, so the time that a look-up takes says nothing of a token.
	sum := sha256.Sum256([]byte(token))
	if id, ok := a.static[sum]; ok {
		return id, nil
	}
	if a.oidc == nil {
		return Identity{}, errInvalid
	}
	if id, ok := a.verified.get(sum); ok {
		return id, nil
	}
	id, expiry, err := a.oidc.verify(r.Context(), token)
	if err == nil {
		a.verified.put(sum, id, expiry)
	}
	return id, err
}

func (a *Authenticator) refuse(w http.ResponseWriter, r *http.Request, err error) {
	status, code, reason := http.StatusUnauthorized, "invalid_token", errInvalid
	switch {
	case errors.Is(err, errNoToken):
		code, reason = "unauthorized", errNoToken
	case errors.Is(err, errExpired):
		reason = errExpired
	case errors.Is(err, errNoRole):
		status, code, reason = http.StatusForbidden, "access_denied", errNoRole
	case errors.Is(err, errOverage):
		status, code, reason = http.StatusForbidden, "access_denied", errOverage
	case errors.Is(err, errIssuerAway):
		status, code, reason = http.StatusServiceUnavailable, "temporarily_unavailable", errIssuerAway
		w.Header().Set("Retry-After", "2")
	}
	if status == http.StatusUnauthorized {
		challenge := "Bearer resource_metadata=" + quote(a.metadataURL(r))
		if len(a.cfg.Scopes) > 0 {
			challenge += ", scope=" + quote(strings.Join(a.cfg.Scopes, " "))
		}
		if !errors.Is(err, errNoToken) { // RFC 6750 gives no error code to a request without a token
			challenge += ", error=" + quote(code) + ", error_description=" + quote(reason.Error())
		}
		w.Header().Set("WWW-Authenticate", challenge)
	}
	if err.Error() != reason.Error() { // the operator may know more than the caller is told
		a.log.Info("authentication refused", "status", status, "remote", r.RemoteAddr, "reason", str.Clip(err.Error(), maxLogged))
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{"error": code, "error_description": reason.Error()})
}

func quote(s string) string {
	return `"` + strings.ReplaceAll(strings.ReplaceAll(s, `\`, `\\`), `"`, `\"`) + `"`
}

// maxLogged keeps text from outside to the size of a log line.
const maxLogged = 400
