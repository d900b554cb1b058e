package oauth

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/mcpack-dev/mcpack/internal/base/safefile"
)

const (
	fileVersion = 1
	// refreshEarly keeps a token from expiring on its way to the server.
	refreshEarly = 30 * time.Second
	// lockTimeout is longer than another process's refresh can take.
	lockTimeout = requestTimeout + 5*time.Second
)

// A record is one server's login, with all that a refresh needs.
type record struct {
	Version int `json:"version"`
	// Origin tells a reader whose file this is. The whole URL may hold a key.
	Origin string `json:"origin"`

	AccessToken  string    `json:"accessToken"`
	RefreshToken string    `json:"refreshToken,omitempty"`
	RefreshAt    time.Time `json:"refreshAt,omitzero"`

	TokenURL     string           `json:"tokenUrl"`
	Resource     string           `json:"resource"`
	ClientID     string           `json:"clientId"`
	ClientSecret string           `json:"clientSecret,omitempty"`
	AuthStyle    oauth2.AuthStyle `json:"authStyle"`

	// Name is what mcpack login was given. Scopes are those that it asked for, and
	// ExtraScopes those that the server has refused a request for want of.
	Name        string   `json:"name,omitempty"`
	Scopes      []string `json:"scopes,omitempty"`
	ExtraScopes []string `json:"extraScopes,omitempty"`
}

func (r record) with(token *oauth2.Token) record {
	r.AccessToken, r.RefreshToken, r.RefreshAt = token.AccessToken, token.RefreshToken, time.Time{}
	if !token.Expiry.IsZero() {
		r.RefreshAt = token.Expiry.Add(-min(refreshEarly, time.Until(token.Expiry)/2)).UTC()
	}
	return r
}

func (r record) due() bool {
	return r.RefreshToken != "" && !r.RefreshAt.IsZero() && !time.Now().Before(r.RefreshAt)
}

// decode returns the zero record for anything that this version cannot use.
func decode(data []byte) record {
	var r record
	if json.Unmarshal(data, &r) != nil || r.Version != fileVersion {
		return record{}
	}
	return r
}

// A file holds the login of one server. It is replaced whole, so reading needs no lock.
type file struct{ path, origin string }

func fileOf(dataDir, serverURL string) (file, error) {
	u, err := url.Parse(serverURL)
	if err != nil || u.Host == "" {
		return file{}, errors.New("the server's url must start with http:// or https:// and name a host")
	}
	sum := sha256.Sum256([]byte(originOf(u) + strings.TrimRight(u.EscapedPath(), "/") + "?" + u.RawQuery))
	return file{filepath.Join(dataDir, "logins", hex.EncodeToString(sum[:16])+".json"), originOf(u)}, nil
}

func originOf(u *url.URL) string {
	host := strings.ToLower(u.Host)
	if port := u.Port(); port == "80" && u.Scheme == "http" || port == "443" && u.Scheme == "https" {
		host = strings.TrimSuffix(host, ":"+port)
	}
	return u.Scheme + "://" + host
}

// checkVersion keeps a newer mcpack's login from being overwritten.
func (f file) checkVersion() error {
	var head struct{ Version int }
	if data, err := os.ReadFile(f.path); err == nil && json.Unmarshal(data, &head) == nil && head.Version > fileVersion {
		return fmt.Errorf("%s was written by a newer mcpack; upgrade, or log out first with --logout", f.path)
	}
	return nil
}

func (f file) save(r record) error {
	r.Version, r.Origin = fileVersion, f.origin
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return safefile.Write(f.path, append(data, '\n'), safefile.Options{})
}

// locked runs do while no other process or goroutine changes the login.
func (f file) locked(ctx context.Context, do func() error) error {
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	return safefile.Locked(ctx, strings.TrimSuffix(f.path, ".json")+".lock", do)
}

// Logout forgets the login to a server, and reports whether there was one.
func Logout(ctx context.Context, dataDir, serverURL string) (bool, error) {
	f, err := fileOf(dataDir, serverURL)
	if err != nil {
		return false, err
	}
	if _, err = os.Stat(f.path); err == nil {
		// Under the lock, or a refresh under way would write it back.
		err = f.locked(ctx, func() error { return os.Remove(f.path) })
	}
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}
