//go:build unix

package vault

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/config/secrets"
)

// server returns an entry whose variable V comes from a command.
func server(t *testing.T, line string) config.Server {
	home := t.TempDir()
	t.Setenv("MCPACK_HOME", home)
	value, _ := json.Marshal("${cmd:" + line + "}")
	c, err := config.Parse(filepath.Join(home, "config.json"),
		fmt.Appendf(nil, `{"mcpServers": {"a": {"command": "x", "env": {"V": %s}, "oauth": {"clientSecret": "${cmd:exit 9}"}}}}`, value))
	if err != nil {
		t.Fatal(err)
	}
	return c.MCPServers["a"]
}

func TestEachStartFetchesAndMasks(t *testing.T) {
	file := filepath.Join(t.TempDir(), "key")
	def := server(t, "cat "+file+" | head -n 1")
	masker := secrets.Of(def)
	for _, key := range []string{"first key!", "rotated key!"} {
		if err := os.WriteFile(file, []byte("\uFEFF"+key+"\r\nnote\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if filled, err := ForStart(t.Context(), def, masker); err != nil || filled.Env["V"] != key {
			t.Errorf("got %q, %v; want %q", filled.Env["V"], err, key)
		}
	}
	if got := masker.Mask("first key!") + string(masker.MaskJSON([]byte(`"rotated key!"`))); got != `***"***"` {
		t.Errorf("masked as %s", got)
	}
	if _, err := Fill(t.Context(), def, masker); err == nil {
		t.Error("a login did not fetch the client's secret")
	}
}

func TestAFailedCommandSaysWhyAndShowsNoSecret(t *testing.T) {
	for line, want := range map[string]string{
		"echo hush; echo not signed in >&2; exit 3": "exit status 3: not signed in",
		"KEY=hush true":   "printed nothing",
		"yes hush":        "over 1 MB",
		`printf 'hush\0'`: "not text",
		"cat":             "printed nothing",
	} {
		def := server(t, line)
		if _, err := ForStart(t.Context(), def, secrets.Of(def)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s gave %v, want %q", line, err, want)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	def := server(t, "sleep 600 | cat")
	if _, err := ForStart(ended, def, secrets.Of(def)); err == nil || !strings.Contains(err.Error(), "did not finish") {
		t.Errorf("a command that hangs gave %v", err)
	}
}
