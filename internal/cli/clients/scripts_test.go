package clients

import (
	"path/filepath"
	"testing"
)

func TestARuleOnCallToolThatLeavesScriptsOutIsNamed(t *testing.T) {
	for settings, gaps := range map[string]int{
		`{"permissions": {"ask": ["mcp__mcpack__call_tool"]}}`:                            1,
		`{"hooks": {"PreToolUse": [{"matcher": "mcp__mcpack__call_tool"}]}}`:              1,
		`{"permissions": {"ask": ["mcp__mcpack__call_tool", "mcp__mcpack__run_script"]}}`: 0,
		`{"permissions": {"allow": ["mcp__mcpack__call_tool"], "ask": ["mcp__mcpack"]}}`:  0,
	} {
		m := newMachine(t)
		m.write(m.File(ClaudeCode), only(ClaudeCode, `{"command": "x"}`))
		m.setup(ClaudeCode)
		m.write(filepath.Join(m.claudeDir(), "settings.json"), settings)
		if got := ScriptGaps(m.Host); len(got) != gaps {
			t.Errorf("%s: got %v", settings, got)
		}
		m.edit(m.own(ClaudeCode), `"mcpServers"`, `"scripts": {"enabled": false}, "mcpServers"`)
		if got := ScriptGaps(m.Host); got != nil {
			t.Errorf("with scripts off: got %v", got)
		}
	}
}
