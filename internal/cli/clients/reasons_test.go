package clients

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestServersThatStay(t *testing.T) {
	const local, loopback = `{"command": "x"}`, `{"url": "http://localhost:1/mcp"}`
	for _, test := range []struct {
		client                       Client
		entry, file, content, reason string
	}{
		{ClaudeCode, `{"type": "http", "url": "https://a.example/mcp"}`, "", "", "may hold its login"},
		{ClaudeCode, `{"type": "http", "url": "https://a.example/mcp", "oauth": {"clientId": "a"}}`, "", "", "OAuth"},
		{ClaudeCode, loopback, "home/.claude/.credentials.json", `{"mcpOAuth": {"s|1f": {}}}`, "OAuth"},
		{ClaudeCode, `{"url": "http://localhost:1", "headersHelper": "x"}`, "", "", `"headersHelper"`},
		{ClaudeCode, `{"type": "ws", "url": "ws://localhost:1"}`, "", "", `"ws" is not one of`},
		{ClaudeCode, `{"command": "x", "args": ["$${CRM_TOKEN}"]}`, "", "", "escape"},
		{ClaudeCode, `{"command": "mcpack", "args": ["wrap", "--", "x"]}`, "", "", "behind mcpack already"},
		{ClaudeCode, local, "home/.claude/settings.json", `{"permissions": {"deny": ["mcp__s__drop"]}}`, "approval rules"},
		{ClaudeCode, local, "home/.claude/settings.json", `{"permissions": {"allow": ["mcp__s__read"]}}`, "approval rules"},
		{ClaudeCode, local, "home/.claude/settings.json", `{"hooks": {"PreToolUse": [{"matcher": "Bash|mcp__.*__write.*"}]}}`, "approval rules"},
		{ClaudeCode, local, "project/.claude/settings.local.json", `{"permissions": {"ask": ["mcp__s"]}}`, "approval rules"},
		{ClaudeCode, local, "project/.mcp.json", only(ClaudeCode, local), "overridden by the project file"},
		{ClaudeDesktop, `{"command": "x", "alwaysAllow": ["a"]}`, "", "", "approval rules"},
		{ClaudeDesktop, `{"command": "x", "disabled": true}`, "", "", "turned off"},
		{ClaudeDesktop, `{"args": ["x"]}`, "", "", `needs a "command"`},
		{ClaudeDesktop, `{"command": "x", "args": "y"}`, "", "", "args: want a list"},
		{ClaudeDesktop, `"a note"`, "", "", "not a server"},
		{Codex, "command = 'x'\ndefault_tools_approval_mode = 'prompt'", "", "", "approval rules"},
		{Codex, "command = 'x'\nenabled = false", "", "", "turned off"},
		{Codex, "command = 'x'\nenabled_tools = []", "", "", "no tools"},
		{Codex, "command = 'x'\nrequired = true", "", "", `"required"`},
		{Codex, "command = 'x'\nenv_vars = [{name = 'A', source = 'remote'}]", "", "", "local variable"},
		{Codex, "command = 'x'", "home/.codex/work.config.toml", only(Codex, "enabled = false"), "overridden by the profile"},
		{Codex, "url = 'http://localhost:1'", "home/.codex/.credentials.json", `{"k": {"server_name": "s"}}`, "OAuth"},
		{Gemini, `{"command": "x", "env": {"NODE_OPTIONS": "-r y"}}`, "", "", "blocks"},
		{Gemini, local, "home/.gemini/mcp-server-enablement.json", `{"s": {"enabled": false}}`, "turned off"},
		{Gemini, local, "home/.gemini/policies/a.toml", "[[rule]]\nmcpName = 's'\ndecision = 'deny'", "approval rules"},
		{Gemini, local, "home/.gemini/policies/a.toml", "[[rule]]\nmcpName = '*'\ntoolName = 'drop'\ndecision = 'deny'", "approval rules"},
		{Gemini, loopback, "home/.gemini/mcp-oauth-tokens.json", `[{"serverName": "s"}]`, "OAuth"},
		{Cursor, local, "home/.cursor/permissions.json", `{"mcpAllowlist": ["S:read"]}`, "approval rules"},
		{Cursor, `{"command": "npx -y x"}`, "", "", `put them in "args"`},
		{Cursor, `{"command": "x", "args": ["${workspaceFolder}"]}`, "", "", "project that is open"},
		{VSCode, `{"command": "x", "env": {"A": "${input:a}"}}`, "", "", "${input:a}"},
		{VSCode, `{"command": "x", "args": ["${config:a}"]}`, "", "", "only VS Code"},
		{VSCode, `{"command": "x", "env": {"A": null}}`, "", "", "takes A out"},
		{VSCode, `{"command": "x", "sandboxEnabled": true}`, "", "", "sandbox"},
		{VSCode, `{"command": "x", "envFile": ".env"}`, "", "", "relative envFile"},
		{VSCode, `{"type": "http", "url": "unix:///a.sock"}`, "", "", "http://"},
	} {
		m := newMachine(t)
		original := only(test.client, test.entry)
		m.write(m.File(test.client), original)
		if test.file != "" {
			m.write(filepath.Join(m.Root, test.file), test.content)
		}
		step := stepOf(m.setup(test.client), "s")
		if step.Action != Stay || !strings.Contains(step.Detail, test.reason) || m.read(m.File(test.client)) != original || exists(m.own(test.client)) {
			t.Errorf("%+v: %v", test, step)
		}
	}
}

func TestRulesAboutOthersPinNothing(t *testing.T) {
	m := newMachine(t)
	m.write(m.File(ClaudeCode), only(ClaudeCode, `{"command": "x"}`))
	m.write(filepath.Join(m.Home, ".claude", "settings.json"), `{"permissions": {"deny": ["mcp__s2__a", "mcp__s-b", "mcp__s_c__a", "Read(s)"], "ask": ["mcp__*"]}}`)
	if step := stepOf(m.setup(ClaudeCode), "s"); step.Action != Move {
		t.Error(step)
	}
}

func TestKeepAndMove(t *testing.T) {
	m := newMachine(t)
	m.write(m.File(ClaudeCode), m.sample(ClaudeCode))
	p := m.apply(Setup(m.Host, Place{Client: ClaudeCode}, Options{Keep: []string{"files"}, Move: []string{"linear", "local"}}))
	if got := strings.Join(sortedKeys(m.load(ClaudeCode).MCPServers), " "); got != "crm linear" {
		t.Errorf("moved %s", got)
	}
	wantText(t, stepOf(p, "local").Detail, "belongs to the project")
	wantText(t, strings.Join(p.Notes, "\n"), "mcpack login linear --client claude-code")
}

func TestBadFiles(t *testing.T) {
	for _, test := range []struct {
		client         Client
		content, cause string
	}{
		{Cursor, "{\n\"mcpServers\": {\"s\": {\"command\": hunter2}}}", ":2:33: not valid JSON"},
		{Cursor, `{"mcpServers": {`, "not valid JSON"},
		{Cursor, "// mine\r{\"mcpServers\": {}}", "CR alone"},
		{Cursor, `[]`, ":1: want an object"},
		{Cursor, `{"mcpServers": []}`, "mcpServers: want an object"},
		{Cursor, "{\"mcpServers\": {\"s\": {},\n\"s\": {}}}", `:2: the server "s" is given twice`},
		{Cursor, `{"mcpServers": {}, "mcpServers": {}}`, "given twice"},
		{Cursor, "{\n\"mcpServers\": {\"s\": {\"command\": \"caf\xe9\"}}}", ":2: is not UTF-8"},
		{Gemini, `{"mcp": {"allowed": ["s"]}, "mcpServers": {"s": {"command": "x"}}}`, `does not list "mcpack"`},
		{Codex, "[mcp_servers.s]\ncommand = hunter2", ":2:11: not valid TOML"},
		{Codex, "[mcp_servers.s]\n[mcp_servers.s]", "not valid TOML"},
		{Codex, "[[mcp_servers]]\ncommand = 'x'", "want a table for each server"},
		{Codex, "mcp_servers = { s = { command = 'x' } }", "cannot edit safely"},
	} {
		m := newMachine(t)
		m.write(m.File(test.client), test.content)
		_, err := Setup(m.Host, Place{Client: test.client}, Options{})
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Fatalf("%q: %v", test.content, err)
		}
		wantText(t, err.Error(), m.File(test.client), test.cause)
	}
}

func TestReadOnlyFile(t *testing.T) {
	m := newMachine(t)
	m.write(m.File(Cursor), m.sample(Cursor))
	m.must(os.Chmod(m.File(Cursor), 0o444))
	if _, err := Setup(m.Host, Place{Client: Cursor}, Options{}); err == nil || !strings.Contains(err.Error(), m.File(Cursor)+": is read-only") {
		t.Errorf("got %v", err)
	}
}

func TestFileSavedMeanwhile(t *testing.T) {
	m := newMachine(t)
	m.write(m.File(Cursor), m.sample(Cursor))
	p, err := Setup(m.Host, Place{Client: Cursor}, Options{})
	m.must(err)
	m.write(m.File(Cursor), "{}")
	if _, err := p.Apply(); !errors.Is(err, ErrChanged) || m.read(m.File(Cursor)) != "{}" || exists(m.own(Cursor)) || exists(m.record(Cursor)) {
		t.Errorf("got %v, or files were left", err)
	}
}

func TestAnotherFileOfTheSameClient(t *testing.T) {
	m := newMachine(t)
	first := m.File(Codex)
	m.write(first, only(Codex, "command = 'x'"))
	m.setup(Codex)
	m.env["CODEX_HOME"] = filepath.Join(m.Home, "other")
	if _, err := Setup(m.Host, Place{Client: Codex}, Options{}); err == nil || !strings.Contains(err.Error(), first) {
		t.Errorf("got %v", err)
	}
	if m.undo(Codex); m.read(first) != only(Codex, "command = 'x'") {
		t.Error("undo missed the file that init changed")
	}
}

func TestDuplicates(t *testing.T) {
	m := newMachine(t)
	for _, c := range []Client{ClaudeCode, Cursor} {
		m.write(m.File(c), only(c, `{"command": "x"}`))
		m.setup(c)
	}
	m.write(m.File(Codex), "[mcp_servers.a]\ncommand = 'mcpack'\n[mcp_servers.off]\ncommand = 'mcpack'\nenabled = false\n[mcp_servers.b]\ncommand = 'mcpack'\nargs = ['wrap']")
	if got := Duplicates(m.Host); got != nil {
		t.Fatalf("got %v", got)
	}
	m.write(filepath.Join(m.Home, ".claude", "settings.json"), `{"enabledPlugins": {"mcpack@mcpack": true, "mcpack@old": false}}`)
	m.write(filepath.Join(m.WorkDir, ".cursor", "mcp.json"), only(Cursor, `{"command": "C:\\bin\\mcpack.exe"}`))
	got := Duplicates(m.Host)
	if len(got) != 2 || got[0].Remedy != "run: claude plugin disable mcpack@mcpack" || got[1].Client != Cursor || len(got[1].Places) != 2 {
		t.Errorf("got %v", got)
	}
}

func TestSecondGatewayIsNamedAsSuch(t *testing.T) {
	m := newMachine(t)
	m.write(m.File(Cursor), only(Cursor, `{"command": "x"}`))
	m.setup(Cursor)
	m.edit(m.File(Cursor), `"mcpack":`, `"again": {"command": "mcpack"}, "mcpack":`)
	wantText(t, stepOf(m.setup(Cursor), "again").Detail, `as "mcpack" does`, "registered twice")
}

func TestMissingConfig(t *testing.T) {
	m := newMachine(t)
	before := only(Cursor, `{"command": "x"}`)
	m.write(m.File(Cursor), before)
	m.setup(Cursor)
	m.write(m.File(Gemini), only(Gemini, `{"command": "mcpack", "args": ["--config", "${HOME}/a.json"]}`))
	if got := Orphans(m.Host); got != nil {
		t.Fatalf("got %v", got)
	}
	m.must(os.Remove(m.own(Cursor)))
	m.write(m.File(Gemini), only(Gemini, `{"command": "mcpack", "args": [`+literal("--config="+filepath.Join(m.Home, "gone.json"))+`]}`))
	got := Orphans(m.Host)
	if len(got) != 2 {
		t.Fatalf("got %v", got)
	}
	wantText(t, got[0].Remedy, "restore that file")
	wantText(t, stepOf(m.setup(Gemini), "s").Detail, "gone.json, which is missing")
	wantText(t, got[1].Remedy, "--undo --client cursor")
	if _, err := Setup(m.Host, Place{Client: Cursor}, Options{}); err == nil || !strings.Contains(err.Error(), got[1].Remedy) {
		t.Errorf("got %v", err)
	}
	if m.undo(Cursor); m.read(m.File(Cursor)) != before {
		t.Errorf("the remedy gave %s", m.read(m.File(Cursor)))
	}
}
