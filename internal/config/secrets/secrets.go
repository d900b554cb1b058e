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
	"sync/atomic"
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

// A Masker knows one server's secrets. It is safe for concurrent use.
type Masker struct {
	known atomic.Pointer[values]
	// own are the values that come from the definition as it is loaded.
	own []string
}

// values are what is masked.
type values struct {
	// keys are secret by their name or place. others are the remaining values
	// that the user supplied, which may be as harmless as "production".
	keys, others []string

	all *strings.Replacer
}

// Of gathers the secrets of a server, and those in mcpack's own environment,
// which a child inherits.
func Of(s config.Server) *Masker {
	v := &values{}
	v.addServer(s)
	m := &Masker{own: longestFirst(slices.Concat(v.keys, v.others))}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); secretName(name) && len(value) >= 2*minKeyLength {
			v.add(name, value)
		}
	}
	m.known.Store(v.finish())
	return m
}

// Learn adds the secrets that were fetched for the server. Earlier ones stay masked.
func (m *Masker) Learn(filled config.Server) {
	for {
		old := m.known.Load()
		v := &values{keys: slices.Clone(old.keys), others: slices.Clone(old.others)}
		v.addServer(filled)
		if m.known.CompareAndSwap(old, v.finish()) {
			return
		}
	}
}

func (v *values) finish() *values {
	v.keys, v.others = longestFirst(v.keys), longestFirst(v.others)
	var pairs []string
	for _, value := range longestFirst(slices.Concat(v.keys, v.others)) {
		pairs = append(pairs, value, mask)
	}
	v.all = strings.NewReplacer(pairs...)
	return v
}

func (v *values) addServer(s config.Server) {
	for _, named := range []map[string]string{s.Env, s.Substituted, s.Headers} {
		for name, value := range named {
			v.add(name, value)
		}
	}
	for i, arg := range s.Args {
		if name, value, ok := strings.Cut(arg, "="); ok && secretName(name) {
			v.add(name, value)
		} else if name, value, ok := strings.Cut(arg, ": "); ok && secretName(name) {
			v.add(name, value)
		} else if i > 0 && strings.HasPrefix(s.Args[i-1], "-") && secretName(s.Args[i-1]) && !strings.HasPrefix(arg, "-") {
			v.add("key", arg)
		}
		v.addURL(arg)
	}
	v.addURL(s.URL)
	v.add("secret", s.OAuth.ClientSecret)
}

func (v *values) add(name, value string) {
	value = strings.TrimSpace(value)
	v.addURL(value)
	switch {
	case filepath.IsAbs(value) && exists(value) || value == "true" || value == "false":
	case secretName(name) && len(value) >= minKeyLength || looksRandom(value):
		v.keys = append(v.keys, spellings(value)...)
		if scheme, token, ok := strings.Cut(value, " "); ok && len(scheme) < len(token) && !strings.Contains(token, " ") {
			v.add(name, token)
			if pair, err := base64.StdEncoding.DecodeString(token); err == nil && scheme == "Basic" {
				_, password, _ := strings.Cut(string(pair), ":")
				v.add(name, password)
			}
		}
	case len(value) >= minOtherLength:
		v.others = append(v.others, spellings(value)...)
	}
}

func (v *values) addURL(text string) {
	if _, after, ok := strings.Cut(text, "="); ok && strings.HasPrefix(text, "-") {
		text = after
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" {
		return
	}
	if password, ok := u.User.Password(); ok {
		v.add("password", password)
	} else {
		v.add("", u.User.Username())
	}
	for name, given := range u.Query() {
		v.add(name, given[0])
	}
	for segment := range strings.SplitSeq(u.Path, "/") {
		if looksRandom(segment) {
			v.add("", segment)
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
func (m *Masker) Mask(text string) string { return m.known.Load().all.Replace(text) }

// MaskJSON hides the keys in a JSON value's strings, and leaves the rest exact.
// A key that could be a name or a setting, such as the password "postgres",
// stays: replacing it would rename tools and break their schemas.
func (m *Masker) MaskJSON(value []byte) []byte {
	for _, key := range m.known.Load().keys {
		if !ordinary(key) && bytes.Contains(value, []byte(key)) {
			return rawjson.MapStrings(value, m.maskKeys)
		}
	}
	return value
}

func (m *Masker) maskKeys(text string) string {
	for _, key := range m.known.Load().keys {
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
