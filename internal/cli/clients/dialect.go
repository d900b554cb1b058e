package clients

import "slices"

// noLimit stands for a wait without end. Claude Code's own is just under it.
const noLimit = "28h"

// A dialect is what one client's entries look like, and what they mean.
type dialect struct {
	title string
	// greeting is how the name in its clientInfo begins, in lower case.
	greeting string
	// section is the top-level key that holds the servers.
	section string
	// project is the client's file of servers within a project.
	project string
	// keys are the settings that carry over, under the client's names.
	keys []string
	// inert are the settings that mean nothing to a moved server. Undo brings them back.
	inert []string
	// typed clients want "type" on every entry.
	typed bool
	// reference is the format of a variable, or empty if the client has none.
	reference string
	// hiddenSwitches is whether servers and tools can be turned off outside any file that we can read.
	hiddenSwitches bool
	// defers is whether it keeps schemas from the model until they are wanted.
	defers bool
	// callLimit is how long it waits for a call by default, where that is longer than mcpack does.
	callLimit string
}

func (c Client) dialect() dialect {
	keys := func(more ...string) []string { return slices.Concat([]string{"command", "args", "env"}, more) }
	switch c {
	case ClaudeCode:
		return dialect{title: "Claude Code", greeting: "claude-code", section: "mcpServers", project: ".mcp.json", typed: true, reference: "${%s}", defers: true, callLimit: noLimit,
			keys: keys("type", "url", "headers", "timeout"), inert: []string{"cwd"}}
	case ClaudeDesktop:
		return dialect{title: "Claude Desktop", greeting: "claude-ai", section: "mcpServers", hiddenSwitches: true, keys: keys("type", "cwd")}
	case Codex:
		return dialect{title: "Codex", greeting: "codex", section: "mcp_servers", project: ".codex/config.toml", defers: true,
			keys: keys("env_vars", "cwd", "url", "http_headers", "env_http_headers", "bearer_token_env_var",
				"startup_timeout_sec", "startup_timeout_ms", "tool_timeout_sec", "enabled_tools", "disabled_tools"),
			inert: []string{"name", "type", "supports_parallel_tool_calls", "default_tools_approval_mode"}}
	case Gemini:
		return dialect{title: "Gemini CLI", greeting: "gemini-cli", section: "mcpServers", project: ".gemini/settings.json", reference: "${%s}", callLimit: "600s",
			keys: keys("type", "cwd", "url", "httpUrl", "headers", "timeout", "includeTools", "excludeTools"), inert: []string{"trust"}}
	case Cursor:
		return dialect{title: "Cursor", greeting: "cursor", section: "mcpServers", project: ".cursor/mcp.json", defers: true, reference: "${env:%s}", hiddenSwitches: true,
			keys: keys("type", "cwd", "envFile", "url", "headers"), inert: []string{"name"}}
	}
	return dialect{title: "VS Code", greeting: "visual studio code", section: "servers", project: ".vscode/mcp.json", callLimit: noLimit, typed: true, reference: "${env:%s}", hiddenSwitches: true,
		keys: keys("type", "cwd", "envFile", "url", "headers"), inert: []string{"gallery", "version"}}
}
