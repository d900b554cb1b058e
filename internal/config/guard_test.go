package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const digest = `"sha256": "0000000000000000000000000000000000000000000000000000000000000001"`

func TestAKeyMeantToGuardIsNeverIgnored(t *testing.T) {
	for text, want := range map[string]string{
		`"role": {"a": []}`:         `too like "roles"`,
		`"Roles": {}`:               `too like "roles"`,
		`"roels": 1`:                `too like "roles"`,
		`"_roles ": {"a": []}`:      `too like "roles"`,
		`"auht": {}`:                `too like "auth"`,
		`"confrim": "x"`:            `too like "confirm"`,
		`"confirmation": ["x"]`:     `too like "confirm"`,
		`"private_env": ["X"]`:      `too like "privateEnv"`,
		`"auth": {"token": []}`:     `too like "tokens"`,
		`"http": {"TLS": {}}`:       `too like "tls"`,
		`"pack": {"enable": false}`: `too like "enabled"`,
		`"authentication": {"tokens": [{"name": "a"}]}`:                  `too like "auth"`,
		`"auth": {"tokens": [{"name": "a", "roles": ["r"]}]}`:            `too like "role"`,
		`"auth": {"oidc": {"rolesClaim": "groups"}}`:                     `too like "roleClaim"`,
		`"mcpServers": {"a": {"command": "x", "exclude_tools": ["rm"]}}`: `too like "excludeTools"`,
		`"mcpServers": {"a": {"command": "x", "disable": true}}`:         `too like "disabled"`,
		`"mcpServers": {"a": {"command": "x", "confirm": true}}`:         "a.confirm: guards nothing here; move it to the top level",
		`"auth": {"roles": {"a": []}}`:                                   "auth.roles: guards nothing here",
		`"auth": {"roleClaim": "groups"}`:                                "move it to auth.oidc.roleClaim",
		`"http": {"auth": {"tokens": [{"name": "a"}]}}`:                  "http.auth: guards nothing here",
		`"tokens": [{"name": "a"}]`:                                      "move it to auth.tokens",
		`"security": {"access": {"roles": {"a": []}}}`:                   "security.access.roles: guards nothing here",
		`"confirm": ["a"], "confirm": ["b"]`:                             "confirm: is given twice",
	} {
		_, err := Parse("c.json", []byte("{\n"+text+"}"))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "c.json:2: ") {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}

func TestClientsOwnKeysStayWarnings(t *testing.T) {
	for _, text := range []string{
		`"author": "me"`, `"config": {"a": 1}`, `"notes": {"a": ["b"]}`, `"tools": {"core": ["ls"]}`, `"routes": ["/"]`, `"excludeTools": ["shell"]`,
		`"security": {"auth": {"selectedType": "oauth"}}`, `"oauthAccount": {"role": "admin"}`, `"serach": {}`,
		`"mcpServers": {"a": {"url": "http://x", "auth": {"CLIENT_ID": "i"}, "authProviderType": "google", "tools": ["*"]}}`,
	} {
		if c, err := Parse("c.json", []byte("{"+text+"}")); err != nil || len(c.Warnings) == 0 {
			t.Errorf("%s gave %v, want a warning", text, err)
		}
	}
}

func TestAnAccidentIsNotAConfigWithNothingInIt(t *testing.T) {
	if cfg, err := Parse("c.json", []byte("null\n")); err != nil || len(cfg.Warnings) != 1 {
		t.Errorf("null at start gave %v, and want a warning", err)
	}
	if c, err := Parse("c.json", nil); err != nil || len(c.Warnings) != 1 {
		t.Errorf("an empty file gave %v, want a warning", err)
	}
	d := Dirs{Config: t.TempDir()}
	write(t, d.ClientFile("codex"), "{}")
	if err := os.Symlink("unmounted.json", d.File()); err != nil {
		t.Skip("no links:", err)
	}
	path, _ := d.Find("")
	if _, err := Load(path); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a broken link gave %v", err)
	}
}

func TestAReloadLosesNothingByAccident(t *testing.T) {
	const (
		serverB = `, "b": {"command": "y"}`
		servers = `"mcpServers": {"a": {"command": "x", "excludeTools": ["rm"], "disabled": false}` + serverB + `},`
		roles   = `"roles": {"reader": ["@readonly"], "dev": ["*"]}, "defaultRole": "dev",`
		token   = `{"name": "ci", "role": "reader", ` + digest + `}`
		auth    = `"auth": {"tokens": [` + token + `], "oidc": {"issuer": "https://i", "audience": "a", "roleClaim": "groups", "roleMap": {"eng": ""}}},`
		whole   = `{` + servers + roles + auth + `"confirm": ["*"], "privateEnv": ["K"], "changes": "all", "theme": 1}`
	)
	path := filepath.Join(t.TempDir(), "c.json")
	old, err := Load(write(t, path, whole))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ from, to, refusal string }{
		{whole, "", "is empty"},
		{whole, "null", "null"},
		{whole, "{}", `"roles" is gone`},
		{whole, "// all gone", "not valid JSON"},
		{whole, whole[:len(whole)/2], "not valid JSON"},
		{roles, "", `write "roles": {}`},
		{roles, `"roles": null,`, `"roles" is gone`},
		{roles, `"permissions": {"dev": ["*"]},`, `"roles" is gone`},
		{`"confirm"`, `"ask"`, `write "confirm": []`},
		{`"privateEnv": ["K"],`, "", `"privateEnv" is gone`},
		{`"mcpServers"`, `"mcpServer"`, "every server would stop"},
		{servers, `"mcpServers": null,`, "every server would stop"},
		{serverB + "}", "}" + serverB, "mcpServers.b is gone, and b is new"},
		{`"excludeTools"`, `"blocked"`, "mcpServers.a.excludeTools is gone, and mcpServers.a.blocked is new"},
		{`["rm"]`, "null", "excludeTools has become null"},
		{`"all"`, "null", "changes has become null"},
		{`"role": "reader", `, "", `"ci" has lost its role`},
		{`"role": "reader"`, `"role": null`, `"ci" has lost its role`},
		{`"roleMap"`, `"groups"`, "roleMap is gone"},
		{`"roleClaim"`, `"claim"`, "roleClaim is gone"},

		{roles, `"roles": {},`, ""},
		{servers, `"mcpServers": {},`, ""},
		{`"mcpServers"`, `"servers"`, ""},
		{`"confirm": ["*"]`, `"confirm": []`, ""},
		{serverB, "", ""},
		{`, "excludeTools": ["rm"], "disabled": false`, "", ""},
		{`"theme"`, `"colour"`, ""},
		{token, "", ""},
		{auth, "", ""},
		{auth, `"auth": null,`, ""},
	} {
		write(t, path, strings.Replace(whole, c.from, c.to, 1))
		_, err := NewWatcher(path).load(old)
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%.40s → %.40s gave %v, want %q", c.from, c.to, err, c.refusal)
		}
	}
}

func TestAWrappedServerIsNotTheFilesToLose(t *testing.T) {
	path := filepath.Join(t.TempDir(), "c.json")
	old, _ := Load(write(t, path, `{"expose": "all"}`))
	old.MCPServers = map[string]Server{"wrapped": {Command: "x"}}
	if _, err := NewWatcher(write(t, path, "{}")).load(old); err != nil {
		t.Error(err)
	}
}

func TestHomeInArguments(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("FILLED", "~/s.py")
	write(t, filepath.Join(home, "s.py"), "")
	for entry, want := range map[string][]string{
		`"python", "args": ["~/s.py", "--file=~/s.py", "~/none", "~", "a=~/s.py", "${FILLED}"]`: {home + "/s.py", "--file=" + home + "/s.py", "~/none", "~", "a=~/s.py", "~/s.py"},
		`"ssh", "args": ["host", "~/s.py"]`:                                                     {"host", "~/s.py"},
		`"bash", "args": ["-lc", "~/s.py", "~/s.py"]`:                                           {"-lc", "~/s.py", home + "/s.py"},
	} {
		c, err := Parse("c.json", []byte(`{"mcpServers": {"a": {"command": `+entry+`}}}`))
		if err != nil || !reflect.DeepEqual(c.MCPServers["a"].Args, want) {
			t.Errorf("%s gave %+v, %v", entry, c, err)
		}
	}
}
