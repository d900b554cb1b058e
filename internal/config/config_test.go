package config

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
)

var update = flag.Bool("update", false, "rewrite the config's JSON Schema")

const sample = `{
  // the servers
  "mcpServers": {
    "files": {"command": "npx", "args": ["-y", 8080, "${DIR:-.}", "$${KEPT}", "$HOME"], "env": {"DEBUG": true,},},
    "crm": {"url": "https://crm.example/mcp", "headers": {"Authorization": "Bearer ${env:TOKEN}"}, "idleTimeout": "15m"},
    "off": {"command": "x", "disabled": true},
  },
  "roles": {"reader": ["@readonly"], "dev": ["reader", "files__*"]}, "defaultRole": "dev",
  "results": {"maxTokens": 0}, "usage": {"retention": "7d"},
} // the end`

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	t.Setenv("TOKEN", "${DIR} $(id)")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for name, text := range map[string]string{"plain": sample, "BOM and CRLF": "\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n"), "CR": strings.ReplaceAll(sample, "\n", "\r"), "UTF-16": utf16} {
		c, err := Load(write(t, filepath.Join(t.TempDir(), "c.json"), text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		files, crm := c.MCPServers["files"], c.MCPServers["crm"]
		got := []any{len(c.MCPServers), files.Args, files.Env["DEBUG"], files.Timeout, crm.Headers["Authorization"], crm.IdleTimeout, c.Results.MaxTokens, c.Usage.Retention, len(c.Warnings)}
		want := []any{2, []string{"-y", "8080", ".", "${KEPT}", "$HOME"}, "true", 5 * time.Minute, "Bearer ${DIR} $(id)", 15 * time.Minute, 0, 7 * 24 * time.Hour, 0}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestErrorsNameFileLineAndKey(t *testing.T) {
	for text, want := range map[string]string{
		`"expose": "some"`:                                                         `c.json:2: expose: "some" is not one of lazy, search, all`,
		`"search": {"maxResults": 0}`:                                              "c.json:2: search.maxResults: want a whole number, 1 or more",
		`"session": {"ttl": 7200}`:                                                 "c.json:2: session.ttl: want a duration with its unit",
		`"mcpServers": {"a": {"command": "x", "args": "-y"}}`:                      "c.json:2: mcpServers.a.args: want a list",
		`"mcpServers": {"a": {}}`:                                                  `c.json:2: mcpServers.a: needs a "command"`,
		`"mcpServers": {"a": {"url": "ftp://hush@x"}}`:                             "c.json:2: mcpServers.a: its url must start with http",
		`"mcpServers": {"a": {"url": "http://x", "headers": {"K": "hush\nX: 1"}}}`: `its header "K" holds a character`,
		`"roles": {"a": ["b"], "b": ["a"]}`:                                        "c.json:2: roles: roles inherit in a cycle",
		`"roles": {"a": []}, "defaultRole": "b"`:                                   `c.json:2: defaultRole: role "b" is not defined; the roles are a`,
		`"auth": {"tokens": [{"name": "a", "sha256": "hush"}]}`:                    "c.json:2: auth.tokens[0]: needs a \"sha256\"",
		`"store": "${NOT_SET}"`:                                                    "c.json:2: store: the variable NOT_SET is not set",
		`"store": "hush\q"`:                                                        "c.json:2:10: not valid JSON",
		`"a": 1 "b": 2`:                                                            "c.json:2:8: not valid JSON",
	} {
		_, err := Parse("c.json", []byte("{\n"+text+"}"))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s\ngave %v\nwant %s", text, err, want)
		}
	}
}

func TestAClientsOwnFileWorks(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, ".env"), "# note\r\nexport A=\"one two\"\r\nB=file\r\n")
	c, err := Load(write(t, filepath.Join(dir, ".vscode", "mcp.json"), `{"inputs": [{"id": "k"}], "theme": 1, "servers": {
		"a": {"type": "stdio", "command": "x", "envFile": "${workspaceFolder}/.env", "env": {"B": "entry"}, "timeout": 30000, "agrs": []},
		"asks": {"command": "x", "env": {"K": "${input:k}"}},
		"gemini": {"httpUrl": "https://x.example"},
		"mcpack": {"command": "/usr/local/bin/mcpack", "args": ["serve"]},
		"wrapped": {"command": "mcpack", "args": ["wrap", "--", "x"]}}}`))
	if err != nil {
		t.Fatal(err)
	}
	a := c.MCPServers["a"]
	if len(c.MCPServers) != 4 || a.Env["A"] != "one two" || a.Env["B"] != "entry" || a.Timeout != 30*time.Second || c.MCPServers["gemini"].Type != Streamable {
		t.Errorf("servers = %+v", c.MCPServers)
	}
	for _, want := range []string{":1: theme: unknown key", `servers.a.agrs: unknown key, ignored; did you mean "args"?`, `read as "30000ms"`, "only VS Code can show", "start this gateway again"} {
		if !strings.Contains(strings.Join(c.Warnings, "\n"), want) {
			t.Errorf("no warning says %q: %q", want, c.Warnings)
		}
	}
}

func TestFind(t *testing.T) {
	d := Dirs{Config: t.TempDir()}
	write(t, d.ClientFile("codex"), "{}")
	if path, _ := d.Find(""); path != d.ClientFile("codex") {
		t.Errorf("with one client, found %s", path)
	}
	write(t, d.ClientFile("cursor"), "{}")
	if _, err := d.Find(""); !errors.Is(err, ErrSeveralClients) || !strings.Contains(err.Error(), "codex|cursor") {
		t.Errorf("with two clients: %v", err)
	}
	if _, err := d.Find("gemini"); err == nil {
		t.Error("found a client that has no config")
	}
}

func TestWatcherSeesEachSettledVersionOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := write(t, filepath.Join(t.TempDir(), "c.json"), "{}")
		seen := make(chan string, 10)
		w := NewWatcher(path)
		w.rest = func(context.Context, string, func() bool) {} // the system's would stop the test's clock
		go w.Run(t.Context(), Default, func(c *Config, err error) {
			if err != nil {
				c = &Config{Expose: "error"}
			}
			seen <- c.Expose
		})
		time.Sleep(pollEvery / 2)
		write(t, path, `{"exp`)
		time.Sleep(pollEvery)
		write(t, path, `{"expose": "all"}`)
		time.Sleep(time.Minute)
		os.Remove(path)
		time.Sleep(time.Minute)
		if len(seen) != 2 || <-seen != "all" || <-seen != "error" {
			t.Error("want the finished edit, and then an error for the missing file")
		}
	})
}

func TestThePublishedSchemaIsCurrentAndRight(t *testing.T) {
	const published = "../../docs/config.schema.json"
	var current bytes.Buffer
	if _ = json.Indent(&current, append(Schema(), '\n'), "", "  "); *update {
		write(t, published, current.String())
	}
	if text, _ := os.ReadFile(published); strings.ReplaceAll(string(text), "\r", "") != current.String() {
		t.Error("the schema is out of date; run this test with -update")
	}
	var schema jsonschema.Schema
	_ = json.Unmarshal(current.Bytes(), &schema)
	resolved, err := schema.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	if err != nil {
		t.Fatal(err)
	}
	for text, valid := range map[string]bool{sample + "\n": true, `{"expose": "some"}`: false, `{"session": {"ttl": "2"}}`: false, `{"serach": {}}`: false} {
		var value any
		plain, _ := hujson.Standardize([]byte(text))
		if _ = json.Unmarshal(plain, &value); (resolved.Validate(value) == nil) != valid {
			t.Errorf("%.40s: %v", text, resolved.Validate(value))
		}
	}
}

func TestFoldersBecomeAbsolute(t *testing.T) {
	dir, home := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("PROJECT", "shop")
	c, err := Parse(filepath.Join(dir, "c.json"), []byte(`{"mcpServers": {"a": {"command": "x", "folders": ["~/work/", "src/${PROJECT}"]}}}`))
	if err != nil {
		t.Fatal(err)
	}
	want := []string{filepath.Join(home, "work"), filepath.Join(dir, "src", "shop")}
	if got := c.MCPServers["a"].Folders; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
