package secrets

import (
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/config"
)

func TestEveryPlaceOfASecretIsMasked(t *testing.T) {
	t.Setenv("INHERITED_TOKEN", "from-the-shell")
	m := Of(config.Server{
		Env:         map[string]string{"PIN_KEY": "4711", "WHATEVER": "correct horse", "DATABASE_URL": "postgres://app:p%40ss-word@db/app", "DEBUG": "1"},
		Headers:     map[string]string{"Authorization": "Bearer abc/def+ghi"},
		Substituted: map[string]string{"X": "filled-in"},
		Args:        []string{"--api-key", "flag-value", "--token=joined-value", "--header", "X-Api-Key: header-value", "--port", "8080"},
		URL:         "https://example.com/s/a1b2c3d4e5f6a7b8c9d0e1/mcp?key=query-value",
	})
	for _, secret := range []string{"4711", "correct horse", "p@ss-word", "abc/def+ghi", "abc%2Fdef%2Bghi", "filled-in", "flag-value", "joined-value",
		"header-value", "a1b2c3d4e5f6a7b8c9d0e1", "query-value", "from-the-shell"} {
		if got := m.Mask("with " + secret + "."); got != "with ***." {
			t.Errorf("%s came out as %q", secret, got)
		}
	}
	if text := "exit status 1 on port 8080"; m.Mask(text) != text {
		t.Errorf("masked too much: %s", m.Mask(text))
	}
}

func TestDefinitionsLoseKeysAndCachesLoseNothing(t *testing.T) {
	m := Of(config.Server{Env: map[string]string{"API_KEY": "sk-12345", "PGPASSWORD": "postgres", "MODE": "production", "MAX_TOKENS": "4096", "PRIMARY_KEY": "user_id"}})
	const want = `{"name":"postgres_query","description":"Uses *** in production, up to 4096","maximum":4096,"required":["user_id"]}`
	masked := m.MaskJSON([]byte(strings.Replace(want, "***", "sk-12345", 1)))
	sealed := string(m.Seal(masked))
	if string(masked) != want || strings.Contains(sealed, "postgres") || strings.Contains(sealed, "production") || string(m.Unseal([]byte(sealed))) != want {
		t.Errorf("masked %s, sealed %q", masked, sealed)
	}
}
