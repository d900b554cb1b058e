// Package secrets keeps the keys in a server's definition out of errors, logs,
// caches and tool descriptions.
package secrets

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
)

// Shorter values turn up in ordinary text too often to be replaced.
const (
	minKeyLength   = 4
	minOtherLength = 6
)

const mask = "***"

// A Masker knows one server's secrets.
type Masker struct {
	// keys are secret by their name or place. others are the remaining values
	// that the user supplied, which may be as harmless as "production".
	keys, others []string

	// own are the values of both kinds that come from the definition alone.
	own []string

	all *strings.Replacer
}

// Of gathers the secrets of a server, and those in mcpack's own environment,
// which a child inherits.
func Of(s config.Server) *Masker {
	m := &Masker{}
	for _, values := range []map[string]string{s.Env, s.Substituted, s.Headers} {
		for name, value := range values {
			m.add(name, value)
		}
	}
	for i, arg := range s.Args {
		if name, value, ok := strings.Cut(arg, "="); ok && secretName(name) {
			m.add(name, value)
		} else if name, value, ok := strings.Cut(arg, ": "); ok && secretName(name) {
			m.add(name, value)
		} else if i > 0 && strings.HasPrefix(s.Args[i-1], "-") && secretName(s.Args[i-1]) && !strings.HasPrefix(arg, "-") {
			m.add("key", arg)
		}
		m.addURL(arg)
	}
	m.addURL(s.URL)
	m.add("secret", s.OAuth.ClientSecret)
	m.own = longestFirst(slices.Concat(m.keys, m.others))
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); secretName(name) && len(value) >= 2*minKeyLength {
			m.add(name, value)
		}
	}
	m.keys = longestFirst(m.keys)
	var pairs []string
	for _, value := range longestFirst(slices.Concat(m.keys, m.others)) {
		pairs = append(pairs, value, mask)
	}
	m.all = strings.NewReplacer(pairs...)
	return m
}

func (m *Masker) add(name, value string) {
	value = strings.TrimSpace(value)
	m.addURL(value)
	switch {
	case filepath.IsAbs(value) && exists(value) || value == "true" || value == "false":
	case secretName(name) && len(value) >= minKeyLength || looksRandom(value):
		m.keys = append(m.keys, spellings(value)...)
		if scheme, token, ok := strings.Cut(value, " "); ok && len(scheme) < len(token) && !strings.Contains(token, " ") {
			m.add(name, token)
			if pair, err := base64.StdEncoding.DecodeString(token); err == nil && scheme == "Basic" {
				_, password, _ := strings.Cut(string(pair), ":")
				m.add(name, password)
			}
		}
	case len(value) >= minOtherLength:
		m.others = append(m.others, spellings(value)...)
	}
}

func (m *Masker) addURL(text string) {
	if _, after, ok := strings.Cut(text, "="); ok && strings.HasPrefix(text, "-") {
		text = after
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" {
		return
	}
	if password, ok := u.User.Password(); ok {
		m.add("password", password)
	} else {
		m.add("", u.User.Username())
	}
	for name, values := range u.Query() {
		m.add(name, values[0])
	}
	for segment := range strings.SplitSeq(u.Path, "/") {
		if looksRandom(segment) {
			m.add("", segment)
		}
	}
}

func secretName(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "_pat") || slices.ContainsFunc([]string{"token", "secret", "passw", "passphrase", "_pass", "key",
		"authorization", "credential", "cookie", "bearer"}, func(word string) bool { return strings.Contains(name, word) })
}

// looksRandom spots a key by its shape: long, unbroken, and often switching
// between letters and digits.
func looksRandom(value string) bool {
	const minLength, minSwitches = 20, 6
	if len(value) < minLength || strings.ContainsAny(value, " /:") {
		return false
	}
	switches := 0
	for i := 1; i < len(value); i++ {
		if unicode.IsDigit(rune(value[i])) != unicode.IsDigit(rune(value[i-1])) {
			switches++
		}
	}
	return switches >= minSwitches
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// spellings returns a value as it is, in a URL and in JSON, and its lines apart.
func spellings(value string) []string {
	quoted := rawjson.Quote(value)
	all := []string{value, url.QueryEscape(value), string(quoted[1 : len(quoted)-1])}
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= 2*minOtherLength {
			all = append(all, line)
		}
	}
	return all
}

func longestFirst(values []string) []string {
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(values)
}

// Mask hides everything that may be a secret. It is for diagnostics, where a
// harmless value hidden does no damage.
func (m *Masker) Mask(text string) string { return m.all.Replace(text) }

// MaskJSON hides the keys in a JSON value's strings, and leaves the rest exact.
// A key that could be a name or a setting, such as the password "postgres",
// stays: replacing it would rename tools and break their schemas.
func (m *Masker) MaskJSON(value []byte) []byte {
	for _, key := range m.keys {
		if !ordinary(key) && bytes.Contains(value, []byte(key)) {
			return rawjson.MapStrings(value, m.maskKeys)
		}
	}
	return value
}

func (m *Masker) maskKeys(text string) string {
	for _, key := range m.keys {
		if !ordinary(key) {
			text = strings.ReplaceAll(text, key, mask)
		}
	}
	return text
}

func ordinary(key string) bool {
	const longestName, longestNumber = 12, 7
	return len(key) <= longestName && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz_") == "" ||
		len(key) <= longestNumber && strings.Trim(key, "0123456789") == ""
}

// Seal replaces the definition's own values in JSON text by placeholders, so
// that a cache holds none of them and still loses nothing.
func (m *Masker) Seal(text []byte) []byte {
	for i, value := range m.own {
		text = bytes.ReplaceAll(text, []byte(value), placeholder(i))
	}
	return text
}

// Unseal undoes [Masker.Seal], given the same definition.
func (m *Masker) Unseal(text []byte) []byte {
	if bytes.IndexByte(text, 0) < 0 {
		return text
	}
	for i, value := range m.own {
		text = bytes.ReplaceAll(text, placeholder(i), []byte(value))
	}
	return text
}

// placeholder is made of control characters, which JSON text never holds.
func placeholder(i int) []byte { return []byte("\x00" + strings.Repeat("\x01", i) + "\x02") }
