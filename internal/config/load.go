package config

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
)

// Load reads and checks the file at path.
func Load(path string) (*Config, error) {
	data, err := readConfig(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// readConfig does not let a broken link pass for a missing file, which would mean the defaults.
func readConfig(path string) ([]byte, error) {
	data, err := ReadText(path)
	if err == nil {
		return data, nil
	}
	if _, linkErr := os.Readlink(path); linkErr == nil && errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is a broken link; repair or remove it", path)
	}
	return nil, fmt.Errorf("cannot read the config: %w", err)
}

// ReadText reads a file as [Text].
func ReadText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	return Text(data), err
}

// Text decodes UTF-8, with or without a byte order mark, and the UTF-16 that
// PowerShell writes.
func Text(raw []byte) []byte {
	data, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), raw) // what is not valid is replaced, and no error
	if !bytes.Contains(data, []byte("\n")) {                               // a lone CR would not end a comment
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	return data
}

// Parse reads and checks UTF-8 text as the file at path. All servers end up in
// MCPServers, less those that are disabled or would start this gateway again.
func Parse(path string, data []byte) (*Config, error) {
	c := Default()
	c.Path, _ = filepath.Abs(path)
	if len(bytes.TrimSpace(data)) == 0 {
		c.Warnings = []string{path + " is empty, so it sets no servers, roles or auth; write {} if that is meant"}
		return c, nil
	}
	// A comment on the last line needs its line break.
	root, err := hujson.Parse(append(slices.Clip(data), '\n'))
	if err != nil {
		return nil, syntaxError(path, 1+bytes.Count(bytes.TrimRight(data, " \t\r\n"), []byte("\n")), err)
	}
	d := newDecoder(path, data)
	if root.Value.Kind() == 'n' {
		d.warnings = append(d.warnings, path+" is null, so it sets no servers, roles or auth; write {} if that is meant")
	}
	if err := d.decode("", root, reflect.ValueOf(c).Elem(), ""); err != nil {
		return nil, err
	}
	for _, step := range []func(*Config) error{d.expandSettings, d.resolveServers, d.checkPolicy, d.checkAuth, d.checkEndpoints} {
		if err := step(c); err != nil {
			return nil, err
		}
	}
	c.Warnings, c.written = d.warnings, d.written
	return c, nil
}

func syntaxError(path string, lastLine int, err error) error {
	var line, column int
	if _, scanErr := fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column); scanErr != nil {
		return fmt.Errorf("%s: not valid JSON: %w", path, err)
	}
	cause := errors.Unwrap(err).Error()
	if strings.HasPrefix(cause, "invalid literal") { // it goes on to quote the value, which may be a secret
		cause = `invalid value; strings need straight double quotes, and a backslash is written \\`
	}
	return fmt.Errorf("%s:%d:%d: not valid JSON: %s", path, min(line, lastLine), column, cause)
}

func (d *decoder) expandSettings(c *Config) error {
	dir := filepath.Dir(c.Path)
	texts := map[string]*string{
		"store": &c.Store, "search.model": &c.Search.Model, "search.embeddings.url": &c.Search.Embeddings.URL,
		"search.embeddings.apiKey": &c.Search.Embeddings.APIKey, "auth.oidc.issuer": &c.Auth.OIDC.Issuer,
		"auth.oidc.audience": &c.Auth.OIDC.Audience, "http.publicUrl": &c.HTTP.PublicURL,
	}
	paths := map[string]*string{"http.tls.certFile": &c.HTTP.TLS.CertFile, "http.tls.keyFile": &c.HTTP.TLS.KeyFile}
	for i := range c.Pack.AllowDirs {
		paths[fmt.Sprintf("pack.allowDirs[%d]", i)] = &c.Pack.AllowDirs[i]
	}
	for i := range c.Auth.Tokens {
		texts[fmt.Sprintf("auth.tokens[%d].sha256", i)] = &c.Auth.Tokens[i].SHA256
	}
	maps.Copy(texts, paths)
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		x := expander{dir: dir, fetch: keychainOnly}
		if *texts[key] = expandHome(x.expand(*texts[key])); x.err != nil {
			return d.errorf(key, "%v", x.err)
		}
	}
	for _, path := range paths {
		*path = resolvePath(dir, *path)
	}
	if strings.HasPrefix(c.Search.Model, ".") { // a folder, not a name on the hub
		c.Search.Model = resolvePath(dir, c.Search.Model)
	}
	return nil
}

func (d *decoder) resolveServers(c *Config) error {
	all := map[string]Server{}
	for _, section := range []struct {
		key     string
		servers map[string]Server
	}{{"mcpServers", c.MCPServers}, {"servers", c.Servers}} {
		for _, name := range slices.Sorted(maps.Keys(section.servers)) {
			s, key := section.servers[name], section.key+"."+name
			if s.Disabled || s.Enabled != nil && !*s.Enabled {
				continue
			}
			if _, taken := all[name]; taken || strings.TrimSpace(name) == "" {
				return d.errorf(key, "a server needs a name of its own; rename this one")
			}
			s.Withheld = c.PrivateEnv
			s.expand(c.Path)
			if err := s.Normalize(); err != nil {
				return d.errorf(key, "%v", err)
			}
			if _, err := policy.NewSet(s.ReadOnly); err != nil {
				return d.errorf(key+".readOnly", "%v", err)
			}
			if s.startsGateway(c.Path) {
				d.warnf(key, "skipped, because it would start this gateway again")
				continue
			}
			if all[name] = s; s.Problem != "" {
				d.warnf(key, "cannot start: %s", s.Problem)
			}
		}
	}
	c.MCPServers, c.Servers = all, nil
	return nil
}

func (d *decoder) checkPolicy(c *Config) error {
	roles, err := policy.NewRoles(c.Roles)
	if err != nil {
		return d.errorf("roles", "%v", err)
	}
	uses := map[string]string{"defaultRole": c.DefaultRole}
	if roles.Configured() {
		for i, t := range c.Auth.Tokens {
			uses[fmt.Sprintf("auth.tokens[%d].role", i)] = t.Role
		}
	} else if slices.ContainsFunc(c.Auth.Tokens, func(t Token) bool { return t.Role != "" }) {
		d.warnf("auth.tokens", "a token names a role, but no roles are defined, so every caller may use every tool")
	}
	for value, role := range c.Auth.OIDC.RoleMap {
		uses["auth.oidc.roleMap."+value] = role
	}
	for _, key := range slices.Sorted(maps.Keys(uses)) {
		if err := roles.Check(uses[key]); err != nil {
			return d.errorf(key, "%v", err)
		}
	}
	if _, err := policy.NewSet(c.Pinned); err != nil {
		return d.errorf("pinned", "%v", err)
	}
	if _, err := policy.NewSet(c.Confirm); err != nil {
		return d.errorf("confirm", "%v", err)
	}
	return nil
}

func (d *decoder) checkAuth(c *Config) error {
	digests := map[string]bool{}
	for i, t := range c.Auth.Tokens {
		key, digest := fmt.Sprintf("auth.tokens[%d]", i), strings.ToLower(t.SHA256)
		switch sum, err := hex.DecodeString(digest); {
		case t.Name == "":
			return d.errorf(key, `needs a "name"`)
		case err != nil || len(sum) != 32:
			return d.errorf(key, `needs a "sha256" of 64 hex digits, not the token itself; mcpack token create makes one`)
		case digests[digest]:
			return d.errorf(key, "has the same digest as an earlier token; give each caller its own")
		}
		digests[digest], c.Auth.Tokens[i].SHA256 = true, digest
	}
	if oidc := c.Auth.OIDC; (oidc.Issuer == "") != (oidc.Audience == "") {
		return d.errorf("auth.oidc", `needs both an "issuer" and an "audience"`)
	}
	if tls := c.HTTP.TLS; (tls.CertFile == "") != (tls.KeyFile == "") {
		return d.errorf("http.tls", `needs both a "certFile" and a "keyFile"`)
	}
	return nil
}

func (d *decoder) checkEndpoints(c *Config) error {
	web := []string{"http", "https"}
	for _, endpoint := range []struct {
		key, value string
		schemes    []string
	}{
		{"store", c.Store, []string{"redis", "rediss", "valkey", "valkeys"}},
		{"search.embeddings.url", c.Search.Embeddings.URL, web},
		{"auth.oidc.issuer", c.Auth.OIDC.Issuer, web},
		{"http.publicUrl", c.HTTP.PublicURL, web},
	} {
		if u, err := url.Parse(endpoint.value); endpoint.value != "" && (err != nil || u.Host == "" || !slices.Contains(endpoint.schemes, u.Scheme)) {
			return d.errorf(endpoint.key, "want a URL that starts with %s:// or %s://", endpoint.schemes[0], endpoint.schemes[1])
		}
	}
	return nil
}
