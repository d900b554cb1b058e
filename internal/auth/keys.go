package auth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"golang.org/x/time/rate"

	"github.com/mcpack-dev/mcpack/internal/base/str"
)

const (
	fetchTimeout = 5 * time.Second
	// A token that no known key fits causes a fetch, in case the keys have changed.
	// These keep a stream of such tokens from becoming a stream of requests.
	fetchEvery, fetchBurst = 2 * time.Second, 3
	// maxKeyAge is how long a key that the issuer has withdrawn is still trusted.
	maxKeyAge = 15 * time.Minute
	// maxKeySetSize is far beyond any real set of keys.
	maxKeySetSize = 1 << 20
)

// algorithms are those with a public key. With HMAC, anyone could sign.
func algorithms[T ~string]() []T {
	return []T{oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA}
}

// A keySource holds an issuer's keys. It stands in for go-oidc's, which fetches
// once for each bad token, and never drops a withdrawn key by itself.
type keySource struct {
	issuer  string
	client  *http.Client
	log     *slog.Logger
	fetches *rate.Limiter

	mu       sync.Mutex
	keys     []jose.JSONWebKey
	fetched  time.Time
	err      error         // of the last fetch
	fetching chan struct{} // closed when the fetch under way ends
}

func newKeySource(issuer string, log *slog.Logger) *keySource {
	client := &http.Client{CheckRedirect: func(req *http.Request, via []*http.Request) error {
		if len(via) >= 10 {
			return errors.New("too many redirects")
		}
		return checkScheme(issuer, req.URL)
	}}
	return &keySource{issuer: issuer, client: client, log: log, fetches: rate.NewLimiter(rate.Every(fetchEvery), fetchBurst)}
}

func checkScheme(issuer string, u *url.URL) error {
	if strings.HasPrefix(issuer, "https:") && u.Scheme != "https" {
		return fmt.Errorf("an https issuer points to %s, which is not https", u.Redacted())
	}
	return nil
}

// verify returns the payload of a token that the issuer signed.
func (s *keySource) verify(ctx context.Context, token string) ([]byte, error) {
	signed, err := jose.ParseSignedCompact(token, algorithms[jose.SignatureAlgorithm]())
	if err != nil {
		return nil, errInvalid
	}
	keys, _ := s.current()
	if payload, ok := verifyWith(keys, signed); ok {
		return payload, nil
	}
	if done := s.refresh(); done != nil {
		select {
		case <-done:
		case <-ctx.Done():
			return nil, errIssuerAway
		}
	}
	keys, err = s.current()
	if payload, ok := verifyWith(keys, signed); ok {
		return payload, nil
	}
	named := func(key jose.JSONWebKey) bool { return key.KeyID == signed.Signatures[0].Header.KeyID }
	if err != nil && !slices.ContainsFunc(keys, named) {
		return nil, errIssuerAway
	}
	return nil, fmt.Errorf("%w: none of the issuer's keys signed it", errInvalid)
}

func verifyWith(keys []jose.JSONWebKey, signed *jose.JSONWebSignature) ([]byte, bool) {
	header := signed.Signatures[0].Header
	for _, key := range keys {
		if header.KeyID != "" && key.KeyID != header.KeyID || key.Algorithm != "" && key.Algorithm != header.Algorithm {
			continue
		}
		if payload, err := signed.Verify(key); err == nil {
			return payload, true
		}
	}
	return nil, false
}

// current returns the keys and how the last fetch went. Old keys serve on while
// new ones are fetched, and while the issuer is away.
func (s *keySource) current() ([]jose.JSONWebKey, error) {
	s.mu.Lock()
	keys, err, old := s.keys, s.err, s.keys != nil && time.Since(s.fetched) > maxKeyAge
	s.mu.Unlock()
	if old {
		s.refresh()
	}
	return keys, err
}

// refresh joins or starts a fetch. It returns nil if there were too many of late.
func (s *keySource) refresh() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fetching != nil || !s.fetches.Allow() {
		return s.fetching
	}
	s.fetching = make(chan struct{})
	go func() {
		keys, err := s.fetch()
		s.mu.Lock()
		defer s.mu.Unlock()
		if err == nil {
			s.keys, s.fetched = keys, time.Now()
		} else if s.err == nil {
			s.log.Warn("cannot get the issuer's keys; check auth.oidc.issuer", "issuer", s.issuer, "error", str.Clip(err.Error(), maxLogged))
		}
		close(s.fetching)
		s.err, s.fetching = err, nil
	}()
	return s.fetching
}

func (s *keySource) fetch() ([]jose.JSONWebKey, error) {
	ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
	defer cancel()
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, s.client), s.issuer)
	if err != nil {
		return nil, err
	}
	var discovered oidc.ProviderConfig
	if err := provider.Claims(&discovered); err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, discovered.JWKSURL, nil)
	if err != nil {
		return nil, err
	}
	if err := checkScheme(s.issuer, req.URL); err != nil {
		return nil, err
	}
	resp, err := s.client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	var set struct{ Keys []json.RawMessage }
	if resp.StatusCode != http.StatusOK || json.NewDecoder(io.LimitReader(resp.Body, maxKeySetSize)).Decode(&set) != nil {
		return nil, fmt.Errorf("%s answered %s, and no set of keys", req.URL.Redacted(), resp.Status)
	}
	var keys []jose.JSONWebKey
	for _, raw := range set.Keys { // a key of an unknown type does not spoil the others
		var key jose.JSONWebKey
		if key.UnmarshalJSON(raw) == nil && key.IsPublic() && key.Use != "enc" {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("%s lists no public signing key", req.URL.Redacted())
	}
	return keys, nil
}
