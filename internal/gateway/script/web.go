package script

import (
	_ "embed"
	"encoding/base64"
	"errors"
	"net/url"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"modernc.org/quickjs"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

//go:embed web.js
var web string

// webFunctions are what web.js builds on. Bytes pass as strings with a character for each.
func webFunctions() map[string]quickjs.HostFunc {
	return map[string]quickjs.HostFunc{
		"webSource": func([]any) (any, error) { return web, nil },
		"btoa": func(args []any) (any, error) {
			bytes, err := charmap.ISO8859_1.NewEncoder().String(text(args, 0))
			if err != nil {
				return nil, errors.New("btoa takes only Latin-1; for other text use btoa(unescape(encodeURIComponent(text)))")
			}
			return base64.StdEncoding.EncodeToString([]byte(bytes)), nil
		},
		"atob": func(args []any) (any, error) {
			bytes, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(text(args, 0)), ""), "="))
			if err != nil {
				return nil, err
			}
			return charmap.ISO8859_1.NewDecoder().String(string(bytes))
		},
		"encodeUTF8": func(args []any) (any, error) { return charmap.ISO8859_1.NewDecoder().String(text(args, 0)) },
		// The engine replaces what is not UTF-8.
		"decodeUTF8": func(args []any) (any, error) { return charmap.ISO8859_1.NewEncoder().String(text(args, 0)) },
		"parseURL":   func(args []any) (any, error) { return parseURL(text(args, 0), text(args, 1)) },
	}
}

// parseURL returns the parts of an address as JSON, under the names that URL has for them.
func parseURL(address, base string) (string, error) {
	from, baseErr := url.Parse(base)
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || baseErr != nil {
		return "", errors.New("Invalid URL: " + address)
	}
	u = from.ResolveReference(u)
	usualPort, isWeb := map[string]string{"http": "80", "ws": "80", "https": "443", "wss": "443", "ftp": "21"}[u.Scheme]
	if u.Scheme == "" || isWeb && u.Host == "" {
		return "", errors.New("Invalid URL: " + address)
	}
	parts := map[string]string{"protocol": u.Scheme + ":", "pathname": u.Opaque + u.EscapedPath(), "search": u.RawQuery, "hash": u.EscapedFragment(), "port": ""}
	parts["hostname"] = strings.ToLower(strings.TrimSuffix(u.Host, ":"+u.Port()))
	parts["username"], parts["password"], _ = strings.Cut(u.User.String(), ":")
	if u.Port() != usualPort {
		parts["port"] = u.Port()
	}
	if isWeb && u.Path == "" {
		parts["pathname"] = "/"
	}
	return string(rawjson.Must(parts)), nil
}
