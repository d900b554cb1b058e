package clients

import (
	"path/filepath"
	"strings"
	"testing"
)

// The outcomes under the modes search and wrap.
type outcomes [2]Action

var (
	neither  = outcomes{Stay, Stay}
	wrapOnly = outcomes{Stay, Prefix}
	both     = outcomes{Move, Prefix}
)

func TestNoRuleIsLoosened(t *testing.T) {
	const (
		local, remote = `{"command": "x", "args": ["-u"]}`, `{"type": "http", "url": "https://a.example:8/mcp", "headers": {"Authorization": "k"}}`
		toml          = "command = 'x'"
		claude        = "home/.claude/settings.json"
		vscode        = "home/.config/Code/User/settings.json"
	)
	hook := func(event, matcher string) string {
		return `{"hooks": {"` + event + `": [{"matcher": "` + matcher + `", "hooks": [{"type": "command", "command": "guard"}]}]}}`
	}
	for _, test := range []struct {
		client               Client
		entry, file, content string
		want                 outcomes
	}{
		{ClaudeCode, local, claude, `{"deniedMcpServers": [{"serverName": "s"}]}`, neither},
		{ClaudeCode, local, claude, `{"deniedMcpServers": [{"serverCommand": ["x", "-u"]}]}`, neither},
		{ClaudeCode, `{"command": "${HOME}/x"}`, claude, `{"deniedMcpServers": [{"serverCommand": ["/home/me/x"]}]}`, neither},
		{ClaudeCode, local, claude, `{"deniedMcpServers": [{"serverCommand": ["x", "s"]}, {"serverUrl": "*"}]}`, both},
		{ClaudeCode, remote, claude, `{"deniedMcpServers": [{"serverUrl": "https://*.EXAMPLE:8/*"}]}`, neither},
		{ClaudeCode, remote, claude, `{"deniedMcpServers": [{"serverUrl": "https://b.example/*"}]}`, outcomes{Move, Stay}},
		{ClaudeCode, local, claude, `{"allowedMcpServers": [{"serverName": "s"}, {"serverName": "mcpack"}]}`, both},
		{ClaudeCode, local, claude, `{"allowedMcpServers": [{"serverName": "s"}, {"serverName": "mcpack"}, {"serverCommand": ["y"]}]}`, neither},
		{ClaudeCode, local, "project/.claude/settings.json", `{"allowedMcpServers": [{"serverCommand": ["x", "-u"]}]}`, neither},
		{ClaudeCode, local, "project/.claude/settings.json", `{"allowedMcpServers": [{"serverName": "s"}]}`, wrapOnly},
		{ClaudeCode, local, "etc/claude-code/managed-settings.d/10-a.json", `{"deniedMcpServers": [{"serverCommand": ["x", "-u"]}]}`, neither},
		{ClaudeCode, local, "etc/claude-code/managed-settings.d/10-a.json", `{"permissions": {"deny": ["mcp__s__drop"]}}`, wrapOnly},
		{ClaudeCode, local, "etc/claude-code/managed-mcp.json", `{}`, neither},
		{ClaudeCode, local, "etc/claude-code/managed-settings.json", `{"strictPluginOnlyCustomization": ["mcp"]}`, neither},
		{ClaudeCode, local, "home/.claude/remote-settings.json", `{"allowedMcpServers": []}`, neither},
		{ClaudeCode, local, "home/.claude/agents/team/a.md", "\ufeff---\r\ndisallowedTools: Bash, mcp__s__drop\r\n---\r\n", wrapOnly},
		{ClaudeCode, local, "project/.claude/agents/a.md", "---\nmcpServers:\n  - s\n---\n", wrapOnly},
		{ClaudeCode, local, "home/.claude/skills/a/SKILL.md", "---\ndisallowed-tools: [\"mcp__s\"]\n---\n", wrapOnly},
		{ClaudeCode, local, "home/.claude/agents/a.md", "---\ndescription: Uses mcp__s__a\ntools: Read\n---\ntools: mcp__s__a", both},
		{ClaudeCode, local, claude, hook("PreToolUse", "*"), wrapOnly},
		{ClaudeCode, local, claude, hook("PreToolUse", "mcp__.*"), wrapOnly},
		{ClaudeCode, local, claude, hook("PreToolUse", "Bash|.*drop.*"), wrapOnly},
		{ClaudeCode, local, claude, hook("PreToolUse", "mcp__(s|t)__drop"), wrapOnly},
		{ClaudeCode, local, claude, hook("PreToolUse", "Bash|Notebook.*|mcp__t__.*"), both},
		{ClaudeCode, local, claude, hook("Stop", ""), both},
		{ClaudeCode, local, claude, `{"hooks": {"Stop": [{"hooks": [{"type": "mcp_tool", "server": "s", "tool": "a"}]}]}}`, wrapOnly},
		{ClaudeCode, local, "home/.claude/plugins/cache/shop/guard/1.0/hooks/hooks.json", hook("PreToolUse", "mcp__s__drop"), wrapOnly},
		{ClaudeCode, remote, claude, `{"env": {"NODE_EXTRA_CA_CERTS": "/ca.pem"}}`, neither},

		{Codex, toml, "etc/codex/requirements.toml", "[mcp_servers.s.identity]\ncommand = 'x'", neither},
		{Codex, toml, "etc/codex/requirements.toml", "[mcp_servers]", neither},
		{Codex, toml, "etc/codex/requirements.toml", "allowed_approval_policies = ['untrusted']", both},
		{Codex, toml, "etc/codex/managed_config.toml", only(Codex, "disabled_tools = ['drop']"), wrapOnly},
		{Codex, toml, "home/.codex/agents/a.toml", only(Codex, "enabled = false"), wrapOnly},
		{Codex, toml, "project/.codex/config.toml", only(Codex, "args = ['--read-only']"), neither},
		{Codex, toml, "project/.codex/hooks.json", hook("PreToolUse", "mcp__s__drop"), wrapOnly},
		{Codex, toml, "home/.codex/cloud-config-bundle-cache.json", `{"a": [{"contents": "[mcp_servers.t.identity]"}]}`, neither},
		{Codex, toml + "\nexperimental_environment = 'remote'", "", "", neither},
		{Codex, "url = 'http://localhost:1'\nenv_http_headers.A = 'UNSET'", "", "", neither},

		{Gemini, local, "project/.gemini/settings.json", `{"mcp": {"excluded": ["s"]}}`, neither},
		{Gemini, local, "project/.gemini/settings.json", `{"mcp": {"allowed": ["mcpack"]}}`, neither},
		{Gemini, local, "project/.gemini/settings.json", `{"tools": {"exclude": ["mcp_s_drop"]}}`, wrapOnly},
		{Gemini, local, "etc/gemini-cli/settings.json", `{"tools": {"exclude": ["drop"]}}`, wrapOnly},
		{Gemini, local, "etc/gemini-cli/system-defaults.json", `{"tools": {"exclude": ["run_shell_command(rm)", "web_fetch"]}}`, both},
		{Gemini, local, "etc/gemini-cli/settings.json", only(Gemini, `{"command": "theirs"}`), wrapOnly},
		{Gemini, local, "etc/gemini-cli/settings.json", `{"policyPaths": ["~/rules"]}`, wrapOnly},
		{Gemini, local, "etc/gemini-cli/settings.json", `{"adminPolicyPaths": ["$HOME/rules/a.toml"]}`, wrapOnly},
		{Gemini, local, "home/.gemini/policies/a.toml", "[[rule]]\nmcpName = '*'\ntoolAnnotations.destructiveHint = true\ndecision = 'deny'", wrapOnly},
		{Gemini, local, "home/.gemini/policies/a.toml", "[[rule]]\nmcpName = '*'\ndecision = 'ask_user'", both},
		{Gemini, local, "home/.gemini/extensions/e/policies/a.toml", "[[rule]]\nmcpName = 's'\ndecision = 'deny'", wrapOnly},
		{Gemini, local, "home/.gemini/extensions/e/gemini-extension.json", `{"excludeTools": ["s__drop"]}`, wrapOnly},
		{Gemini, local, "home/.gemini/agents/a.md", "---\ntools:\n  - mcp_s_*\n---", wrapOnly},
		{Gemini, local, "project/.gemini/settings.json", hook("BeforeTool", "drop"), wrapOnly},
		{Gemini, local, "project/.gemini/settings.json", hook("BeforeTool", "write_file|replace"), both},

		{Cursor, local, "home/.cursor/hooks.json", `{"hooks": {"beforeMCPExecution": [{"command": "guard"}]}}`, neither},
		{Cursor, local, "project/.cursor/cli.json", `{"permissions": {"deny": ["Mcp(*:drop)"]}}`, wrapOnly},
		{Cursor, local, "home/.cursor/projects/a/mcp-disabled.json", `["s"]`, wrapOnly},
		{Cursor, `{"command": "npx -y x"}`, "", "", neither},

		{VSCode, local, vscode, `{"chat.mcp.deniedServers": [{"serverCommand": ["x", "-u"]}]}`, neither},
		{VSCode, local, vscode, `{"chat.mcp.access": "registry"}`, neither},
		{VSCode, local, vscode, `{"chat.tools.eligibleForAutoApproval": {"s/drop": false}}`, wrapOnly},
		{VSCode, local, "etc/vscode/policy.json", `{"ChatDeniedMcpServers": "[{\"serverName\": \"s\"}]"}`, neither},
		{VSCode, local, "project/.github/agents/a.agent.md", "---\ntools: ['search', 's/*']\n---", wrapOnly},
		{VSCode, `{"command": "x", "envFile": "${userHome}/s.env"}`, "home/s.env", "TOKEN=a # staging", wrapOnly},
		{VSCode, `{"command": "x", "envFile": "${userHome}/s.env"}`, "home/s.env", "# Mine\nURL=http://a", both},
		{VSCode, `{"command": "x", "sandboxEnabled": true}`, "", "", neither},
	} {
		m := newMachine(t)
		m.OS = "linux"
		m.write(m.File(test.client), only(test.client, test.entry))
		m.write(filepath.Join(m.Home, "rules", "a.toml"), "[[rule]]\nmcpName = 's'\ndecision = 'deny'")
		if test.file != "" {
			m.write(filepath.Join(m.Root, test.file), test.content)
		}
		for i, mode := range []Mode{Search, Wrap} {
			p, err := Setup(m.Host, Place{Client: test.client}, Options{Mode: mode})
			if err != nil {
				t.Errorf("%s %+v: %v", mode, test, err)
			} else if step := stepOf(p, "s"); step.Action != test.want[i] || step.Detail == "" {
				t.Errorf("%s %+v: %v", mode, test, step)
			}
		}
	}
}

func TestADenialAddedLaterTakesThePrefixOff(t *testing.T) {
	m := newMachine(t)
	m.write(m.File(ClaudeCode), only(ClaudeCode, `{"command": "x"}`))
	m.setMode(ClaudeCode, Wrap)
	m.write(m.claudeSettings(), `{"deniedMcpServers": [{"serverCommand": ["x"]}]}`)
	if p := m.setup(ClaudeCode); m.wrappingOf(ClaudeCode, "s") != nil {
		t.Error(p.Steps)
	}
}

func TestManagedPreferencesAreDoubted(t *testing.T) {
	m := newMachine(t)
	m.OS = "darwin"
	m.write(m.File(Codex), only(Codex, "command = 'x'"))
	m.write(filepath.Join(m.Root, "Library", "Managed Preferences", "me", "com.openai.codex.plist"), "bplist00")
	if step := stepOf(m.setMode(Codex, Auto), "s"); step.Action != Stay || !strings.Contains(step.Detail, "--move") {
		t.Error(step)
	}
}
