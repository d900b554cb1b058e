package config

import (
	"errors"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestReferencesAreFetchedOnlyWhenAsked(t *testing.T) {
	home := t.TempDir()
	t.Setenv(homeVariable, home)
	t.Setenv("PLANTED", "${cmd:planted}")
	c, err := Parse(filepath.Join(home, fileName), []byte(`{"mcpServers": {
		"local": {"command": "x", "args": ["$${cmd:escaped}", "${PLANTED}=${keychain:k}"], "env": {"A": "${cmd:awk '{print}' ${HOME}/f}!", "B": "${keychain:k}"}},
		"remote": {"serverUrl": "${keychain:url}"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	var asked []Reference
	fetch := func(ref Reference) (string, error) {
		asked = append(asked, ref)
		return "${keychain:again}", nil
	}
	local := c.MCPServers["local"]
	filled, err := local.WithSecrets(fetch)
	got := []any{err, asked, filled.Args, filled.Env, filled.HasSecrets(), local.Env["B"]}
	want := []any{nil, []Reference{{Keychain: "k"}, {Command: "awk '{print}' ${HOME}/f"}},
		[]string{"${cmd:escaped}", "${cmd:planted}=${keychain:again}"}, map[string]string{"A": "${keychain:again}!", "B": "${keychain:again}"}, false, "${keychain:k}"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
	if _, err := c.MCPServers["remote"].WithSecrets(fetch); err == nil || !strings.Contains(err.Error(), "must start with http") {
		t.Errorf("a secret that is no URL gave %v", err)
	}
	locked := errors.New("locked")
	if _, err := local.WithSecrets(func(Reference) (string, error) { return "", locked }); !errors.Is(err, locked) {
		t.Errorf("a failed fetch gave %v", err)
	}
}

func TestCommandsComeOnlyFromTheUsersOwnConfig(t *testing.T) {
	dirs := Dirs{Config: t.TempDir()}
	t.Setenv(homeVariable, dirs.Config)
	const text = `{"mcpServers": {"a": {"url": "https://x.example", "headers": {"K": "${cmd:true}"}}}}`
	for path, own := range map[string]bool{
		dirs.File(): true, dirs.ClientFile("codex"): true,
		filepath.Join(t.TempDir(), fileName): false, filepath.Join(dirs.Config, "project", ".mcp.json"): false,
	} {
		c, err := Load(write(t, path, text))
		if err != nil {
			t.Fatal(err)
		}
		if a := c.MCPServers["a"]; a.HasSecrets() != own || strings.Contains(a.Problem, "never from a project's file") == own {
			t.Errorf("%s gave %+v", path, a)
		}
	}
	if _, err := Expand("${cmd:true}"); err == nil {
		t.Error("a command line may name a command")
	}
	if _, err := Parse(dirs.File(), []byte(`{"store": "${cmd:true}"}`)); err == nil {
		t.Error("a setting that every command reads may name a command")
	}
	for _, entry := range []string{`"command": "${keychain:k}"`, `"command": "x", "args": ["${keychain:a b}"]`, `"command": "x", "args": ["${cmd: }"]`} {
		if c, err := Parse(dirs.File(), []byte(`{"mcpServers": {"a": {`+entry+`}}}`)); err != nil || c.MCPServers["a"].Problem == "" {
			t.Errorf("%s gave %v and no problem", entry, err)
		}
	}
}
