// Package netguard keeps requests from addresses that they may not reach, and
// credentials out of the URLs that are shown.
package netguard

import (
	"net/url"
	"slices"
	"strings"
)

// Redact returns a URL without its user name and password, and with REDACTED
// for the value of each parameter that is named like a secret. It works on the
// text, so that a URL that does not parse is safe to show too.
func Redact(source string) string {
	scheme, rest, isURL := strings.Cut(source, "://")
	if isURL {
		scheme += "://"
	} else {
		scheme, rest = "", source
	}
	authority := rest
	if end := strings.IndexAny(rest, `/?#`); end >= 0 {
		authority = rest[:end]
	}
	if _, err := url.Parse(source); isURL && err != nil && strings.Contains(authority, ":") {
		authority = rest // an unescaped password may hold any character
	}
	if at := strings.LastIndexByte(authority, '@'); at >= 0 && (isURL || looksLikeLogin(authority[:at])) {
		rest = rest[at+1:]
	}
	return scheme + redactParameters(rest)
}

// looksLikeLogin tells user:password from the start of a file's name.
func looksLikeLogin(s string) bool {
	return strings.Contains(s, ":") && !strings.Contains(s, `:\`)
}

func redactParameters(s string) string {
	const separators = "?#&;"
	var b strings.Builder
	for {
		i := strings.IndexAny(s, separators)
		if i < 0 {
			return b.String() + s
		}
		b.WriteString(s[:i+1])
		s = s[i+1:]
		end := strings.IndexAny(s, separators)
		if end < 0 {
			end = len(s)
		}
		if name, value, _ := strings.Cut(s[:end], "="); value != "" && isSecret(name) {
			b.WriteString(name + "=REDACTED")
			s = s[end:]
		}
	}
}

func isSecret(name string) bool {
	if unescaped, err := url.QueryUnescape(name); err == nil {
		name = unescaped
	}
	name = strings.ToLower(name)
	if slices.Contains([]string{"key", "sig", "code", "auth", "pass", "pw", "pwd", "sid", "session", "ticket", "otp"}, name) {
		return true
	}
	return slices.ContainsFunc([]string{
		"token", "secret", "password", "passwd", "signature", "credential", "credentials", "authorization", "jwt", "hmac",
		"_key", "-key", "apikey", "authkey", "accesskey", "secretkey", "accesskeyid", "sessionid", "session_id", "sessid",
	}, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// RedactURL returns a copy of u without credentials.
func RedactURL(u *url.URL) *url.URL {
	clean := *u
	clean.User = nil
	clean.RawQuery = redactParameters("?" + u.RawQuery)[1:]
	clean.Path, clean.RawPath = redactParameters(u.Path), redactParameters(u.RawPath)
	clean.Fragment, clean.RawFragment = "", ""
	return &clean
}
