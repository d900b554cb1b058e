package clients

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/mcpack-dev/mcpack/internal/config"
)

// savedForms returns the ways in which editors save a file.
func savedForms() map[string]func(string) string {
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	return map[string]func(string) string{
		"plain":            func(s string) string { return s },
		"BOM and CRLF":     func(s string) string { return "\ufeff" + crlf(s) },
		"no final newline": strings.TrimSpace,
		"UTF-16": func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(s))
			return s
		},
	}
}

func TestRoundTrip(t *testing.T) {
	for _, c := range All() {
		for name, form := range savedForms() {
			t.Run(string(c)+"/"+name, func(t *testing.T) {
				m := newMachine(t)
				original := form(m.sample(c))
				m.write(m.File(c), original)

				p := m.setup(c)
				if got := sortedKeys(m.load(c).MCPServers); !cmp.Equal(got, []string{"crm", "files"}) {
					t.Errorf("moved %v; steps %v", got, p.Steps)
				}
				left := m.servers(c)
				if left["crm"] != nil || left["files"] != nil || left["mcpack"]["command"] != m.Executable ||
					!cmp.Equal(texts(left["mcpack"]["args"]), []string{"serve", "--config", m.own(c)}) {
					t.Errorf("the client has %v", left)
				}
				if shown := fmt.Sprint(p.Steps, p.Entry, p.Notes); strings.Contains(shown, "hunter2") {
					t.Errorf("a secret is shown: %s", shown)
				}
				after := m.read(m.File(c))
				if name == "BOM and CRLF" && (!strings.HasPrefix(after, "\ufeff") || strings.Count(after, "\n") != strings.Count(after, "\r\n")) {
					t.Errorf("the BOM or line ends changed: %q", after)
				}
				if backups := children(m.BackupDir(c), "*"); len(backups) != 1 || m.read(backups[0]) != original {
					t.Errorf("backups: %v", backups)
				}
				if m.setup(c).Changes() || m.read(m.File(c)) != after {
					t.Error("a second run changes something")
				}

				m.undo(c)
				if diff := cmp.Diff(original, m.read(m.File(c))); diff != "" {
					t.Errorf("after undo:\n%s", diff)
				}
				if exists(m.own(c)) || exists(m.record(c)) || m.undo(c).Changes() {
					t.Error("undo left something behind")
				}
			})
		}
	}
}

func TestOtherTextStays(t *testing.T) {
	want := map[Client]string{
		Gemini: `// My settings
{
  "ui": {"theme": "Dracula"}, /* stays */
  "mcpServers": {
    // Reads my notes
     // after files
    // the end
    "mcpack": {
      "command": "EXE",
      "args": ["serve", "--config", "OWN"],
      "env": {
        "CRM_TOKEN": "${CRM_TOKEN}",
        "NOTES_TOKEN": "${NOTES_TOKEN}"
      },
      "timeout": 900000
    }
  }
}
`,
		Codex: `# My settings
model = "gpt-5"
instructions = """
[mcp_servers.not_a_server]
"""

# Reads my notes

[tui]
theme = "dark" # stays

[mcp_servers.guarded]
command = "guarded"

[mcp_servers.guarded.tools.drop]
approval_mode = "prompt"

[mcp_servers.mcpack]
command = "EXE"
args = ["serve", "--config", "OWN"]
env_vars = ["NOTES_TOKEN", "AWS_PROFILE", "CRM_TOKEN", "REGION"]
tool_timeout_sec = 900.5
`}
	for c, want := range want {
		m := newMachine(t)
		m.write(m.File(c), m.sample(c))
		m.setup(c)
		want = strings.NewReplacer(`"EXE"`, literal(m.Executable), `"OWN"`, literal(m.own(c))).Replace(want)
		if diff := cmp.Diff(want, m.read(m.File(c))); diff != "" {
			t.Errorf("%s:\n%s", c, diff)
		}
		wantText(t, m.read(m.own(c)), "// inner: pinned later")
		if got := slices.Sorted(slices.Values(m.load(c).PrivateEnv)); !cmp.Equal(got, []string{"CRM_TOKEN", "NOTES_TOKEN"}) {
			t.Errorf("%s: private variables: %v", c, got)
		}
	}
}

func TestMeaningIsKept(t *testing.T) {
	args := func(args ...string) config.Server { return config.Server{Command: "x", Args: args} }
	type pairs = map[string]string
	for _, test := range []struct {
		client Client
		entry  string
		want   config.Server
	}{
		{ClaudeCode, `{"command": "x", "cwd": "/ignored", "args": ["${SET}", "$SET", "${UNSET}", "${UNSET:-d}", "${env:SET}", "${", "$5"]}`,
			args("value", "$SET", "", "d", "${env:SET}", "${", "$5")},
		{ClaudeCode, `{"command": "x", "args": ["A:${OWN}"], "env": {"OWN": "1"}}`, config.Server{Command: "x", Args: []string{"A:${OWN}"}, Env: pairs{"OWN": "1"}}},
		{ClaudeDesktop, `{"command": "x", "args": ["${SET}", "$${SET}", "<&>"]}`, args("${SET}", "$${SET}", "<&>")},
		{Codex, `command = "x"` + "\n" + `args = ["${SET}", 'C:\a', "$SET"]`, args("${SET}", `C:\a`, "$SET")},
		{Codex, "command = 'x'\nenv_vars = ['NOTES_TOKEN', {name = 'SET'}]\nstartup_timeout_ms = 1500\ntool_timeout_sec = 7\nenabled_tools = ['a']",
			config.Server{Command: "x", Env: pairs{"NOTES_TOKEN": "notes-hunter2"}, StartTimeout: 1500 * time.Millisecond, Timeout: 7 * time.Second, IncludeTools: []string{"a"}}},
		{Codex, "url = 'https://a.example/'\nbearer_token_env_var = 'SET'\nenv_http_headers.A = 'SET'\nhttp_headers.B = '${SET}'",
			config.Server{URL: "https://a.example/", Headers: pairs{"Authorization": "Bearer value", "A": "value", "B": "${SET}"}}},
		{Gemini, `{"command": "x", "args": ["$SET/a", "${SET}b", "${UNSET:-d}", "for f in *; do echo $f $1; done", "%SET%", "$"]}`,
			args("value/a", "valueb", "d", "for f in *; do echo $f $1; done", "%SET%", "$")},
		{Gemini, `{"command": "x", "env": {"A": "$UNSET", "B": "$SET"}, "timeout": 500, "includeTools": ["a(b)"]}`,
			config.Server{Command: "x", Env: pairs{"A": "", "B": "value"}, Timeout: 500 * time.Millisecond, IncludeTools: []string{"a"}}},
		{Gemini, `{"httpUrl": "http://localhost:1/new", "url": "http://localhost:1/old"}`, config.Server{URL: "http://localhost:1/new"}},
		{Cursor, `{"command": "x", "args": ["${env:SET}", "${env:UNSET}", "$SET"]}`, args("value", "", "$SET")},
		{VSCode, `{"command": "x", "args": ["~/a", "~", "~b", "a/~/"], "env": {"PATH": "/extra"}}`, config.Server{Command: "x",
			Args: []string{"HOME/a", "HOME", "~b", "a/~/"}, Env: pairs{"PATH": os.Getenv("PATH") + string(os.PathListSeparator) + "/extra"}}},
		{VSCode, `{"type": "sse", "url": "http://127.0.0.1:1/${env:SET}"}`, config.Server{Type: config.SSE, URL: "http://127.0.0.1:1/value"}},
	} {
		m := newMachine(t)
		m.set("SET", "value")
		m.write(m.File(test.client), only(test.client, test.entry))
		if step := stepOf(m.setup(test.client), "s"); step.Action != Move {
			t.Fatalf("%s %s: %v", test.client, test.entry, step)
		}
		for i, arg := range test.want.Args {
			test.want.Args[i] = strings.Replace(arg, "HOME", m.Home, 1)
		}
		if test.want.Timeout == 0 {
			test.want.Timeout = map[Client]time.Duration{ClaudeCode: 28 * time.Hour, VSCode: 28 * time.Hour, Gemini: 10 * time.Minute}[test.client]
		}
		m.must(test.want.Normalize())
		if diff := cmp.Diff(test.want, m.load(test.client).MCPServers["s"], cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(config.Server{}), cmpopts.IgnoreFields(config.Server{}, "Substituted", "Withheld")); diff != "" {
			t.Errorf("%s %s:\n%s", test.client, test.entry, diff)
		}
	}
}

func TestGeminiPercentVariablesOnWindows(t *testing.T) {
	m := newMachine(t)
	m.OS = "windows"
	m.write(m.File(Gemini), only(Gemini, `{"command": "x", "env": {"A": "%CRM_TOKEN%;100%"}}`))
	m.setup(Gemini)
	if got := m.load(Gemini).MCPServers["s"].Env["A"]; got != "crm-hunter2;100%" {
		t.Errorf("got %q", got)
	}
}

func TestLocations(t *testing.T) {
	const msix = "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json"
	for _, test := range []struct {
		os                      string
		client                  Client
		variable, present, want string
	}{
		{"linux", ClaudeCode, "", "", ".claude.json"},
		{"windows", ClaudeCode, "CLAUDE_CONFIG_DIR", "", "there/.claude.json"},
		{"linux", ClaudeCode, "", ".claude/.config.json", ".claude/.config.json"},
		{"darwin", ClaudeDesktop, "", "", "Library/Application Support/Claude/claude_desktop_config.json"},
		{"linux", ClaudeDesktop, "XDG_CONFIG_HOME", "", "there/Claude/claude_desktop_config.json"},
		{"windows", ClaudeDesktop, "APPDATA", "", "there/Claude/claude_desktop_config.json"},
		{"windows", ClaudeDesktop, "APPDATA", msix, msix},
		{"darwin", Codex, "", "", ".codex/config.toml"},
		{"linux", Codex, "CODEX_HOME", "", "there/config.toml"},
		{"linux", Gemini, "GEMINI_CLI_HOME", "", "there/.gemini/settings.json"},
		{"windows", Cursor, "", "", ".cursor/mcp.json"},
		{"linux", VSCode, "", "", ".config/Code/User/mcp.json"},
		{"linux", VSCode, "", ".config/Code - Insiders/User/mcp.json", ".config/Code - Insiders/User/mcp.json"},
		{"windows", VSCode, "", "", "AppData/Roaming/Code/User/mcp.json"},
		{"darwin", VSCode, "VSCODE_PORTABLE", "", "there/user-data/User/mcp.json"},
	} {
		m := newMachine(t)
		m.OS, m.env[test.variable] = test.os, filepath.Join(m.Home, "there")
		if test.present != "" {
			m.write(filepath.Join(m.Home, test.present), "{}")
		}
		if got := m.File(test.client); got != filepath.Join(m.Home, test.want) {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestTOMLLayouts(t *testing.T) {
	for _, original := range []string{
		"[mcp_servers]\na = { command = 'a' }\nb = { command = 'b', enabled = false } # off\n",
		"[mcp_servers]\na.command = 'a'\nb.command = 'b'\na.args = ['x']\nb.enabled = false\n",
		"mcp_servers.a.command = 'a'\nmodel = 'm'\n\n[tui]\nx = 1\n",
		"  [ 'mcp_servers' . \"a\" ] # mine\n  command = '''\na'''\n",
	} {
		m := newMachine(t)
		m.write(m.File(Codex), original)
		want := m.servers(Codex)
		m.setup(Codex)
		if m.load(Codex).MCPServers["a"].Command != "a" || m.servers(Codex)["a"] != nil {
			t.Errorf("%q was not moved", original)
		}
		m.edit(m.File(Codex), "[mcp_servers.mcpack]", "[mcp_servers.mcpack] # so that undo must work entry by entry")
		m.undo(Codex)
		if diff := cmp.Diff(want, m.servers(Codex)); diff != "" {
			t.Errorf("%q:\n%s", original, diff)
		}
	}
}

func TestClientWithoutServers(t *testing.T) {
	for _, original := range []string{"missing", "", "// nothing yet", "{}", `{"a": 1}`, `{"mcpServers": null}`, "{\"mcpServers\": { // none\n}}"} {
		m := newMachine(t)
		if original != "missing" {
			m.write(m.File(Cursor), original)
		}
		if m.setup(Cursor).Changes() {
			t.Errorf("%q: changed unasked", original)
		}
		m.apply(Setup(m.Host, Place{Client: Cursor}, Options{Always: true}))
		if m.servers(Cursor)["mcpack"] == nil || len(m.load(Cursor).MCPServers) != 0 {
			t.Errorf("%q: not registered", original)
		}
		m.undo(Cursor)
		if got, err := os.ReadFile(m.File(Cursor)); (original == "missing") != (err != nil) || err == nil && string(got) != original {
			t.Errorf("%q: undo left %q", original, got)
		}
	}
}

func TestClientsKeepTheirOwnServers(t *testing.T) {
	m := newMachine(t)
	for _, c := range []Client{Cursor, Gemini} {
		m.write(m.File(c), only(c, `{"command": "for-`+string(c)+`"}`))
		m.setup(c)
	}
	for _, c := range []Client{Cursor, Gemini} {
		if got := m.load(c).MCPServers["s"].Command; got != "for-"+string(c) {
			t.Errorf("%s runs %s", c, got)
		}
	}
}

func TestLaterRuns(t *testing.T) {
	m := newMachine(t)
	m.write(m.File(Codex), only(Codex, "command = 'first'"))
	m.setup(Codex)
	m.write(m.File(Codex), m.read(m.File(Codex))+"default_tools_approval_mode = 'approve'\n"+
		"[mcp_servers.s]\ncommand = 'rival'\n[mcp_servers.later]\ncommand = 'later'\nenv_vars = ['CRM_TOKEN']\n")
	m.Executable = filepath.Join(m.Root, "upgraded", "mcpack")
	p := m.apply(Setup(m.Host, Place{Client: Codex}, Options{Confirm: true}))

	wantText(t, stepOf(p, "s").Detail, "rename it")
	loaded, gateway := m.load(Codex), m.servers(Codex)["mcpack"]
	if loaded.MCPServers["s"].Command != "first" || loaded.MCPServers["later"].Command != "later" || !cmp.Equal(loaded.Confirm, []string{"@destructive"}) {
		t.Errorf("config: %+v", loaded)
	}
	if gateway["command"] != m.Executable || gateway["default_tools_approval_mode"] != "approve" || !cmp.Equal(texts(gateway["env_vars"]), []string{"CRM_TOKEN"}) {
		t.Errorf("entry: %v", gateway)
	}
}

func TestEntriesOfMCPack(t *testing.T) {
	const plain = `{"mcpServers": {"mcpack": {"command": "mcpack"}, "s": {"command": "x"}}}`
	m := newMachine(t)
	m.write(m.File(Cursor), plain)
	m.setup(Cursor)
	if got := m.servers(Cursor); len(got) != 1 || got["mcpack"]["command"] != m.Executable || len(m.load(Cursor).MCPServers) != 1 {
		t.Errorf("a plain entry is not taken over: %v", got)
	}
	if p := m.undo(Cursor); m.read(m.File(Cursor)) != plain || stepOf(p, "mcpack").Action != Restore {
		t.Errorf("undo left %s", m.read(m.File(Cursor)))
	}

	m.write(m.Dirs.File(), `{"roles": {"a": ["*"]}}`)
	if p := m.setup(Cursor); p.Changes() || !strings.Contains(stepOf(p, "s").Detail, "settings of its own") {
		t.Errorf("an entry with a config is taken over: %v", p.Steps)
	}

	m.write(m.File(Cursor), `{"mcpServers": {"mcpack": {"url": "https://team.example/mcp"}, "s": {"command": "x"}}}`)
	m.setup(Cursor)
	if got := sortedKeys(m.servers(Cursor)); !cmp.Equal(got, []string{"mcpack", "mcpack-2"}) {
		t.Errorf("got %v", got)
	}
}

func TestFoldersAndProxiesArePassedOn(t *testing.T) {
	m := newMachine(t)
	m.env["MCPACK_HOME"], m.env["HTTPS_PROXY"] = "relative", "http://proxy.example"
	m.write(m.File(Codex), only(Codex, "url = 'http://localhost:1'"))
	m.setup(Codex)
	if got := m.servers(Codex)["mcpack"]; object(got, "env")["MCPACK_HOME"] != m.Dirs.Config || !cmp.Equal(texts(got["env_vars"]), []string{"HTTPS_PROXY"}) {
		t.Errorf("got %v", got)
	}
}

func TestLinksAndModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes")
	}
	m := newMachine(t)
	target := filepath.Join(m.Home, "dotfiles", "cursor.json")
	m.write(target, m.sample(Cursor))
	m.must(os.Chmod(target, 0o640))
	m.must(os.MkdirAll(filepath.Dir(m.File(Cursor)), 0o755))
	m.must(os.Symlink("../dotfiles/cursor.json", m.File(Cursor)))
	m.setup(Cursor)

	if wantText(t, m.read(target), `"mcpack"`); !isLink(m.File(Cursor)) {
		t.Error("the link was replaced")
	}
	for path, want := range map[string]os.FileMode{target: 0o640, m.own(Cursor): 0o600, m.record(Cursor): 0o600,
		children(m.BackupDir(Cursor), "*")[0]: 0o600, filepath.Dir(m.own(Cursor)): 0o700, m.BackupDir(Cursor): 0o700} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v; want %v", path, info.Mode(), err, want)
		}
	}
}
