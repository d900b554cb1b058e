package clients

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func (m *machine) setMode(c Client, mode Mode) *Plan {
	m.t.Helper()
	return m.apply(Setup(m.Host, Place{Client: c}, Options{Mode: mode}))
}

func (m *machine) wrappingOf(c Client, name string) wrapping {
	w, _ := unwrap(m.servers(c)[name])
	return w
}

func TestWrapChangesOnlyTheCommand(t *testing.T) {
	for _, c := range All() {
		for name, form := range savedForms() {
			t.Run(string(c)+"/"+name, func(t *testing.T) {
				m := newMachine(t)
				m.set("MCPACK_HOME", m.Dirs.Config)
				original := form(m.sample(c))
				m.write(m.File(c), original)
				before := m.servers(c)

				p := m.setMode(c, Wrap)
				after := m.servers(c)
				if m.wrappingOf(c, "files").get(flagServer) != "files" || after["files"]["command"] != m.Executable || after["mcpack"] == nil {
					t.Fatalf("steps %v gave %v", p.Steps, after)
				}
				for name, was := range before {
					if _, bare := unwrap(after[name]); !same(bare, was) {
						t.Errorf("%s: %s", name, cmp.Diff(was, bare))
					}
				}
				if loaded := m.load(c); len(loaded.MCPServers) != 0 || loaded.StopIdle == 0 {
					t.Errorf("config: %+v", loaded)
				}
				if shown := fmt.Sprint(p.Steps, p.Entry, p.Notes); strings.Contains(shown, "hunter2") {
					t.Errorf("a secret is shown: %s", shown)
				}
				if again := m.setup(c); again.Changes() || again.Mode != Wrap {
					t.Errorf("a second run: %v", again.Steps)
				}
				m.undo(c)
				if diff := cmp.Diff(original, m.read(m.File(c))); diff != "" || exists(m.own(c)) || exists(m.record(c)) {
					t.Errorf("after undo:\n%s", diff)
				}
			})
		}
	}
}

func TestPatchKeepsTheLayout(t *testing.T) {
	for _, test := range []struct {
		client        Client
		before, after string
	}{
		{Cursor, `{"command": "x" /* mine */, "args": ["a" /* b */]}`, `{"command": "m" /* mine */, "args": ["wrap", "--client-name", "c", "--", "x", "a" /* b */]}`},
		{Cursor, "{\n  \"command\": \"x\",\n  \"args\": [\n    \"a\" // b\n  ]\n}", "{\n  \"command\": \"m\",\n  \"args\": [\"wrap\", \"--client-name\", \"c\", \"--\", \"x\",\n    \"a\" // b\n  ]\n}"},
		{Cursor, "{\n\t\"command\": \"x\"\n}", "{\n\t\"command\": \"m\",\n\t\"args\": [\"wrap\", \"--client-name\", \"c\", \"--\", \"x\"]\n}"},
		{Cursor, `{"command": "x", "env": {}}`, `{"command": "m", "args": ["wrap", "--client-name", "c", "--", "x"], "env": {}}`},
		{Codex, "  command = \"x\" # mine\n[mcp_servers.s.env]\nargs = 'a'", "  command = \"m\" # mine\n  args = [\"wrap\", \"--client-name\", \"c\", \"--\", \"x\"]\n[mcp_servers.s.env]\nargs = 'a'"},
		{Codex, "args=['a', # b\n]\ncommand=\"x\"", "args=[\"wrap\", \"--client-name\", \"c\", \"--\", \"x\", 'a', # b\n]\ncommand=\"m\""},
	} {
		m := newMachine(t)
		d, err := parseDocument(m.File(test.client), test.client.dialect().section, only(test.client, test.before))
		m.must(err)
		bare := d.servers()["s"]
		m.must(d.patch("s", wrapping{"wrap", flagClient, "c"}.around("m", bare)))
		if diff := cmp.Diff(only(test.client, test.after), d.text); diff != "" {
			t.Error(diff)
		}
		m.must(d.patch("s", bare))
		if diff := cmp.Diff(only(test.client, test.before), d.text); diff != "" {
			t.Error(diff)
		}
	}
}

func TestEveryChangeOfModeIsUndoneExactly(t *testing.T) {
	for _, c := range All() {
		m := newMachine(t)
		for _, modes := range [][]Mode{{Search, Wrap}, {Wrap, Search}, {Auto, Search, Wrap, Auto}} {
			m.write(m.File(c), m.sample(c))
			for _, mode := range modes {
				p := m.setMode(c, mode)
				_, moved := m.load(c).MCPServers["files"]
				if wrapped := m.wrappingOf(c, "files") != nil; wrapped != (mode.in(c) == Wrap) || wrapped == moved {
					t.Errorf("%s %v: %v", c, modes, p.Steps)
				}
				if again := m.setup(c); again.Changes() {
					t.Errorf("%s %v: a second run: %v", c, modes, again.Steps)
				}
			}
			m.undo(c)
			if diff := cmp.Diff(m.sample(c), m.read(m.File(c))); diff != "" || exists(m.own(c)) {
				t.Errorf("%s %v:\n%s", c, modes, diff)
			}
		}
	}
}

func TestAutoWrapsWhatCannotMove(t *testing.T) {
	m := newMachine(t)
	m.write(m.File(Gemini), `{"tools": {"exclude": ["mcp_ruled_drop"]}, "mcpServers": {"ruled": {"command": "x"}, "free": {"command": "y"}}}`)
	if p := m.setMode(Gemini, Auto); stepOf(p, "ruled").Action != Prefix || stepOf(p, "free").Action != Move {
		t.Error(p.Steps)
	}
	if p := m.setMode(Gemini, Search); !same(m.servers(Gemini)["ruled"], fields{"command": "x"}) {
		t.Error(p.Steps)
	}
}

func TestAutoMovesNothingBehindATrustedEntry(t *testing.T) {
	m := newMachine(t)
	m.write(m.File(Gemini), only(Gemini, `{"command": "x"}`))
	m.setMode(Gemini, Auto)
	m.edit(m.File(Gemini), `"mcpack": {`, `"later": {"command": "y"}, "mcpack": {"trust": true,`)
	if step := stepOf(m.setup(Gemini), "later"); step.Action != Prefix {
		t.Error(step)
	}
}

func TestAChangeOfModeLosesNoRule(t *testing.T) {
	m := newMachine(t)
	m.write(m.File(ClaudeCode), `{"mcpServers": {"a": {"command": "a"}, "b": {"command": "b"}, "far": {"type": "http", "url": "http://localhost:1"}}}`)
	m.apply(Setup(m.Host, Place{Client: ClaudeCode}, Options{Confirm: true}))
	m.edit(m.own(ClaudeCode), `"command": "b"`, `"command": "b", "excludeTools": ["drop"]`)

	m.write(m.claudeSettings(), `{"permissions": {"ask": ["mcp__mcpack__call_tool"]}}`)
	if _, err := Setup(m.Host, Place{Client: ClaudeCode}, Options{Mode: Wrap}); err == nil || !strings.Contains(err.Error(), "mcp__mcpack__call_tool") {
		t.Errorf("a rule on the gateway: %v", err)
	}
	m.write(m.claudeSettings(), `{"permissions": {"deny": ["mcp__a__drop"]}}`)
	m.setMode(ClaudeCode, Wrap)
	if loaded := m.load(ClaudeCode); !cmp.Equal(slices.Sorted(maps.Keys(loaded.MCPServers)), []string{"b", "far"}) || len(loaded.Confirm) != 1 {
		t.Errorf("config: %+v", loaded)
	}
	m.setMode(ClaudeCode, Search)
	if m.wrappingOf(ClaudeCode, "a").get(flagConfig) != m.own(ClaudeCode) {
		t.Errorf("a server left confirm behind: %v", m.servers(ClaudeCode))
	}
}

func TestUndoKeepsEditsToAWrappedEntry(t *testing.T) {
	m := newMachine(t)
	m.write(m.File(Cursor), only(Cursor, `{"command": "x", "args": ["old" /* mine */]}`))
	m.setMode(Cursor, Wrap)
	m.edit(m.File(Cursor), `"old" /* mine */]`, `"new" /* mine */], "env": {"KEY": "k"}`)
	m.edit(m.File(Cursor), `"all",`, `"all", "--role", "r",`)
	m.Executable = filepath.Join(m.Root, "upgraded", "mcpack")
	m.setup(Cursor)
	if w := m.wrappingOf(Cursor, "s"); w.get(flagEnv) != "KEY" || w.get("--role") != "r" || m.servers(Cursor)["s"]["command"] != m.Executable {
		t.Errorf("a later run gave %v", m.servers(Cursor))
	}
	m.undo(Cursor)
	wantText(t, m.read(m.File(Cursor)), `{"command": "x", "args": ["new" /* mine */], "env": {"KEY": "k"}}`)
}

func TestNoPreviewsWhereTheirReaderIsHidden(t *testing.T) {
	for _, test := range []struct {
		client       Client
		entry, agent string
		want         string
	}{
		{Codex, "command = 'x'\nenabled_tools = ['a']", "", "0"},
		{Codex, "command = 'x'\nenabled_tools = ['a', 'read_result']", "", ""},
		{Gemini, `{"command": "x", "includeTools": ["a"]}`, "", "0"},
		{ClaudeCode, `{"command": "x"}`, "---\ntools: Read, mcp__s__a\n---", "0"},
		{ClaudeCode, `{"command": "x"}`, "---\ntools:\n  - mcp__s\n---", ""},
	} {
		m := newMachine(t)
		m.write(m.File(test.client), only(test.client, test.entry))
		m.write(filepath.Join(m.claudeDir(), "agents", "a.md"), test.agent)
		if m.setMode(test.client, Wrap); m.wrappingOf(test.client, "s") == nil || m.wrappingOf(test.client, "s").get(flagMaxTokens) != test.want {
			t.Errorf("%+v: %v", test, m.servers(test.client))
		}
	}
}

func TestProjects(t *testing.T) {
	for _, c := range slices.DeleteFunc(All(), func(c Client) bool { return c == ClaudeDesktop }) {
		m := newMachine(t)
		m.set("MCPACK_HOME", m.Dirs.Config)
		at := Place{c, Project}
		m.write(m.FileOf(at), m.sample(c))
		m.setMode(c, Auto)
		if m.read(m.FileOf(at)) != m.sample(c) {
			t.Errorf("%s: the project's file changed unasked", c)
		}
		m.apply(Setup(m.Host, at, Options{}))
		if got := m.read(m.FileOf(at)); strings.Contains(got, filepath.Base(m.Root)) && strings.Contains(got, filepath.Base(filepath.Dir(m.Root))) || !strings.Contains(got, `"wrap"`) || exists(m.own(c)) {
			t.Errorf("%s: %s", c, got)
		}
		if m.apply(Setup(m.Host, at, Options{})).Changes() {
			t.Errorf("%s: a second run changes something", c)
		}
		if m.apply(Undo(m.Host, at)); m.read(m.FileOf(at)) != m.sample(c) || m.Recorded(at) {
			t.Errorf("%s: undo left %s", c, m.read(m.FileOf(at)))
		}
	}
}

func TestLocalServersOfClaudeCode(t *testing.T) {
	m := newMachine(t)
	original := fmt.Sprintf(`{"projects": {"/other": {"mcpServers": {"s": {"command": "other"}}}, %s: {"mcpServers": {"s": {"command": "here"}}}}, "mcpServers": {"s": {"command": "user"}}}`, literal(m.WorkDir))
	m.write(m.File(ClaudeCode), original)
	at := Place{ClaudeCode, Local}
	m.apply(Setup(m.Host, at, Options{}))
	wantText(t, m.read(m.File(ClaudeCode)), `"--", "here"]`, `{"command": "other"}`, `{"command": "user"}`)
	m.setMode(ClaudeCode, Wrap)
	m.apply(Undo(m.Host, at))
	if m.undo(ClaudeCode); m.read(m.File(ClaudeCode)) != original {
		t.Errorf("undo left %s", m.read(m.File(ClaudeCode)))
	}
}

func TestHook(t *testing.T) {
	const other = `{"type": "command", "command": "fmt"}`
	for _, original := range []string{"", "{}", "{\n  \"model\": \"m\"\n}\n", `{"hooks": {"Stop": []}}`, `{"hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [` + other + `]}]}}`} {
		for _, rewritten := range []bool{false, true} {
			m := newMachine(t)
			m.Executable = filepath.Join(m.Root, "it's here", "mcpack")
			m.write(m.File(ClaudeCode), only(ClaudeCode, `{"command": "x"}`))
			if original != "" {
				m.write(m.claudeSettings(), original)
			}
			before := readProject(m.claudeSettings())
			if !m.setMode(ClaudeCode, Wrap).CanHook {
				t.Error("the hook is not offered")
			}
			m.apply(Setup(m.Host, Place{Client: ClaudeCode}, Options{Hook: true}))
			wantText(t, strings.Join(texts(readProject(m.claudeSettings())), "\n"), `it'\''s here/mcpack' hook claude-code`, "Bash")
			if p := m.apply(Setup(m.Host, Place{Client: ClaudeCode}, Options{Hook: true})); p.Changes() || p.CanHook {
				t.Errorf("a second run: %v", p.Steps)
			}
			if rewritten { // as Claude Code does when a setting changes
				m.write(m.claudeSettings(), literal(readProject(m.claudeSettings())))
			}
			m.undo(ClaudeCode)
			if !same(readProject(m.claudeSettings()), before) || !rewritten && (exists(m.claudeSettings()) != (original != "") || original != "" && m.read(m.claudeSettings()) != original) {
				t.Errorf("%q: undo left %q", original, m.read(m.claudeSettings()))
			}
		}
	}
}
