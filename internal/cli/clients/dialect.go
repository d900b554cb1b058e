package clients

import "slices"

// A dialect is what one client's entries look like, and what they mean.
type dialect struct {
	title string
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
}

func (c Client) dialect() dialect {
	keys := func(more ...string) []string { return slices.Concat([]string{"command", "args", "env"}, more) }
	switch c {
	case ClaudeCode:
		return dialect{title: "Claude Code", section: "mcpServers", project: ".mcp.json", typed: true, reference: "${%s}",
			keys: keys("type", "url", "headers", "timeout"), inert: []string{"cwd"}}
	case ClaudeDesktop:
		return dialect{title: "Claude Desktop", section: "mcpServers", hiddenSwitches: true, keys: keys("type", "cwd")}
	case Codex:
		return dialect{title: "Codex", section: "mcp_servers", project: ".codex/config.toml",
			keys: keys("env_vars", "cwd", "url", "http_headers", "env_http_headers", "bearer_token_env_var",
				"startup_timeout_sec", "startup_timeout_ms", "tool_timeout_sec", "enabled_tools", "disabled_tools"),
			inert: []string{"name", "type", "supports_parallel_tool_calls", "default_tools_approval_mode"}}
	case Gemini:
		return dialect{title: "Gemini CLI", section: "mcpServers", project: ".gemini/settings.json", reference: "${%s}",
			keys: keys("type", "cwd", "url", "httpUrl", "headers", "timeout", "includeTools", "excludeTools"), inert: []string{"trust"}}
	case Cursor:
		return dialect{title: "Cursor", section: "mcpServers", project: ".cursor/mcp.json", reference: "${env:%s}", hiddenSwitches: true,
			keys: keys("type", "cwd", "envFile", "url", "headers"), inert: []string{"name"}}
	}
	return dialect{title: "VS Code", section: "servers", project: ".vscode/mcp.json", typed: true, reference: "${env:%s}", hiddenSwitches: true,
		keys: keys("type", "cwd", "envFile", "url", "headers"), inert: []string{"gallery", "version"}}
}
