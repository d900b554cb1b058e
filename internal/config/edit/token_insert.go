package edit

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mcpack-dev/mcpack/internal/config"
)

// TokenEntry returns a token as one line of auth.tokens.
func TokenEntry(token config.Token) string {
	role := ""
	if token.Role != "" {
		role = fmt.Sprintf(`"role": %s, `, []byte(hujson.String(token.Role)))
	}
	return fmt.Sprintf(`{"name": %s, %s"sha256": %q}`, []byte(hujson.String(token.Name)), role, token.SHA256)
}

// insertToken adds entry to auth.tokens, making each level that is missing on the way.
func insertToken(text, entry string, layout Layout) (string, error) {
	if strings.TrimSpace(text) == "" {
		text = "{}" + layout.Newline
	}
	at, err := Parse(text)
	if err != nil {
		return "", err
	}
	if at.Value.Kind() == 'n' {
		return insertToken(text[:at.StartOffset]+"{}"+text[at.EndOffset:], entry, layout)
	}
	path := []struct{ key, empty string }{{"auth", "{}"}, {"tokens", "[]"}}
	for depth, level := range path {
		if at.Value.Kind() != '{' {
			return "", fmt.Errorf("there is no object to hold %q", level.key)
		}
		i := Index(at, level.key)
		if i < 0 {
			return insertToken(layout.Append(text, at, depth, fmt.Sprintf("%q: %s", level.key, level.empty)), entry, layout)
		}
		if at = Members(at)[i].Value; at.Value.Kind() == 'n' {
			return insertToken(text[:at.StartOffset]+level.empty+text[at.EndOffset:], entry, layout)
		}
	}
	if at.Value.Kind() != '[' {
		return "", errors.New("auth.tokens is not a list")
	}
	return layout.Append(text, at, len(path), entry), nil
}
