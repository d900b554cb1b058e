package tokenfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/config/edit"
)

// Entry returns a token as one line of auth.tokens.
func Entry(token config.Token) string {
	role := ""
	if token.Role != "" {
		role = fmt.Sprintf(`"role": %s, `, []byte(hujson.String(token.Role)))
	}
	return fmt.Sprintf(`{"name": %s, %s"sha256": %q}`, []byte(hujson.String(token.Name)), role, token.SHA256)
}

// insert adds entry to auth.tokens, making each level that is missing on the way.
func insert(text, entry string, layout edit.Layout) (string, error) {
	if strings.TrimSpace(text) == "" {
		text = "{}" + layout.Newline
	}
	at, err := edit.Parse(text)
	if err != nil {
		return "", err
	}
	path := []struct{ key, empty string }{{"auth", "{}"}, {"tokens", "[]"}}
	for depth, level := range path {
		if at.Value.Kind() != '{' {
			return "", fmt.Errorf("there is no object to hold %q", level.key)
		}
		i := edit.Index(at, level.key)
		if i < 0 {
			return insert(layout.Append(text, at, depth, fmt.Sprintf("%q: %s", level.key, level.empty)), entry, layout)
		}
		if at = edit.Members(at)[i].Value; at.Value.Kind() == 'n' {
			return insert(text[:at.StartOffset]+level.empty+text[at.EndOffset:], entry, layout)
		}
	}
	if at.Value.Kind() != '[' {
		return "", errors.New("auth.tokens is not a list")
	}
	return layout.Append(text, at, len(path), entry), nil
}
