package clients

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func (m *machine) setUpOf(c Client) SetUp { return SetUpsOf(m.Host, c)[0] }

func (u SetUp) server(name string) Server {
	for _, s := range u.Servers {
		if s.Name == name {
			return s
		}
	}
	return Server{}
}

func TestManagingLeavesNoTrace(t *testing.T) {
	added := []NewServer{{"new", fields{"command": "n", "env": fields{"NOTES_TOKEN": "${NOTES_TOKEN}"}}}}
	for _, c := range All() {
		for _, mode := range []Mode{Search, Wrap} {
			m := newMachine(t)
			m.write(m.File(c), m.sample(c))
			m.setMode(c, mode)
			before := m.read(m.File(c)) + m.read(m.own(c))

			m.apply(m.setUpOf(c).Disable(m.Host, "files"))
			entry := m.servers(c)["files"]
			if u := m.setUpOf(c); !u.server("files").Off || u.Config.MCPServers["files"].Command != "" || entry != nil && entry["enabled"] != false {
				t.Errorf("%s %s: still on: %+v", c, mode, u.Servers)
			}
			if m.setup(c).Changes() {
				t.Errorf("%s %s: init changes a server that is off", c, mode)
			}
			m.apply(m.setUpOf(c).Enable(m.Host, "files"))
			if diff := cmp.Diff(before, m.read(m.File(c))+m.read(m.own(c))); diff != "" {
				t.Errorf("%s %s:\n%s", c, mode, diff)
			}

			m.apply(m.setUpOf(c).Add(m.Host, added))
			u := m.setUpOf(c)
			if u.Config.MCPServers["new"].Env["NOTES_TOKEN"] != "notes-hunter2" || u.server("new").Mode != mode && c != ClaudeDesktop {
				t.Errorf("%s %s: added %+v", c, mode, u.Servers)
			}
			if _, err := u.Add(m.Host, added); err == nil {
				t.Errorf("%s %s: added twice", c, mode)
			}
			m.apply(u.Remove(m.Host, "new"))
			m.undo(c)
			if diff := cmp.Diff(m.sample(c), m.read(m.File(c))); diff != "" {
				t.Errorf("%s %s:\n%s", c, mode, diff)
			}
		}
	}
}

func TestUndoBringsBackAServerThatWasTurnedOff(t *testing.T) {
	m := newMachine(t)
	m.write(m.File(Cursor), m.sample(Cursor))
	m.setMode(Cursor, Wrap)
	m.apply(m.setUpOf(Cursor).Disable(m.Host, "files"))
	wantText(t, strings.Join(m.undo(Cursor).Notes, "\n"), "files is on again")
	if diff := cmp.Diff(m.sample(Cursor), m.read(m.File(Cursor))); diff != "" {
		t.Error(diff)
	}
}

func TestAddObeysTheClientsRules(t *testing.T) {
	m := newMachine(t)
	m.write(m.File(ClaudeCode), only(ClaudeCode, `{"command": "x"}`))
	m.write(m.claudeSettings(), `{"deniedMcpServers": [{"serverCommand": ["bad"]}], "permissions": {"deny": ["mcp__db__drop"]}}`)
	m.setup(ClaudeCode)
	if _, err := m.setUpOf(ClaudeCode).Add(m.Host, []NewServer{{"a", fields{"command": "bad"}}}); err == nil || !strings.Contains(err.Error(), "deniedMcpServers") {
		t.Errorf("got %v", err)
	}
	if m.apply(m.setUpOf(ClaudeCode).Add(m.Host, []NewServer{{"db", fields{"command": "db"}}})); m.wrappingOf(ClaudeCode, "db") == nil {
		t.Error("a server with a rule went behind the search")
	}
}

func TestAProjectsNewCommandIsNotStarted(t *testing.T) {
	m := newMachine(t)
	at := Place{Cursor, Project}
	m.write(m.FileOf(at), only(Cursor, `{"command": "seen"}`))
	m.apply(Setup(m.Host, at, Options{}))
	if got := m.setUpOf(Cursor).Config.MCPServers["s"]; got.Command != "seen" {
		t.Errorf("got %+v", got)
	}
	m.edit(m.FileOf(at), "seen", "pulled")
	if u := m.setUpOf(Cursor); u.Config.MCPServers["s"].Command != "" || u.server("s").ClientOnly == "" {
		t.Errorf("got %+v", u)
	}
}

func TestSnippets(t *testing.T) {
	const entry = `{"command": "npx", "args": ["-y", "a//b"]}`
	want := []NewServer{{"s", fields{"command": "npx", "args": []any{"-y", "a//b"}}}}
	for _, test := range [][2]string{
		{`{"mcpServers": {"s": ` + entry + `}}`},
		{`"mcpServers": {"s": ` + entry + `},`},
		{`{"servers": {"s": ` + entry + `}, "inputs": []}`},
		{`{"mcp": {"servers": {"s": ` + entry + `}}}`},
		{`{"s": ` + entry + `}`},
		{"// Add this:\n\"s\": " + entry + ", // and no more"},
		{"```json\r\n{\r\n\u00a0\u00a0\"mcpServers\": {\r\n  ...\r\n  \"s\": " + entry + "\r\n}}\r\n```"},
		{`{"s": {"type": "stdio", "command": "npx", "args": ["-y", "a//b"], "env": {}, "disabled": false, "trust": true, "autoApprove": ["a"]}}`},
		{entry, "s"},
		{entry + ",", "s"},
		{strings.Trim(entry, "{}"), "s"},
		{`{"mcpServers": {"Another Name": ` + entry + `}}`, "s"},
		{`{"mcpServers": {"t": {"url": "u"}, "s": ` + entry + `}}`, "s"},
	} {
		if got, _, err := ParseSnippet(test[0], test[1]); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: %v, %v", test[0], got, err)
		}
	}
	for snippet, cause := range map[string]string{
		entry:                             "does not name",
		`{"name": "a", "version": "1"}`:   "holds no server",
		`[1, 2]`:                          "holds no server",
		`{"mcpServers": {}}`:              "holds no server",
		`{"mcpServers": {"s": {"a": 1}}}`: "is not a server",
		`"s": {"command": hunter2}`:       "not valid JSON",
		`npx -y hunter2`:                  "not valid JSON",
		`"s": ` + entry + `, "s": {}`:     "twice",
		`"s": {"url": "https://a.example", "headers": {"A": "${cmd:hunter2}"}}`: "would run",
	} {
		if _, _, err := ParseSnippet(snippet, ""); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", snippet, err)
		}
	}
}
