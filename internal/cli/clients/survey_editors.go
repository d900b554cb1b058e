package clients

import (
	"path/filepath"
	"strings"
)

func (s *surroundings) surveyCursor() {
	h := s.host
	folders := []string{filepath.Dir(s.main.path), h.managedDir("/etc/cursor", "/Library/Application Support/Cursor", `C:\ProgramData\Cursor`)}
	for _, project := range s.projects {
		folders = append(folders, filepath.Join(project, ".cursor"))
	}
	for _, project := range children(filepath.Join(folders[0], "projects"), "*") {
		path := filepath.Join(project, "mcp-disabled.json") // the switches of Cursor's command line
		for _, name := range texts(readIfValid[any](path)) {
			s.off[strings.ToLower(name)] = "is turned off in " + h.Short(path)
		}
	}
	for _, dir := range folders {
		path := filepath.Join(dir, "permissions.json")
		s.addRules(path, true, s.read(path)["mcpAllowlist"])
		for _, name := range []string{"cli-config.json", "cli.json"} {
			path := filepath.Join(dir, name)
			permissions := object(s.read(path), "permissions")
			s.addRules(path, true, permissions["allow"])
			s.addRules(path, false, permissions["deny"])
		}
		path = filepath.Join(dir, "hooks.json")
		hooks := object(s.read(path), "hooks")
		if has(hooks, "preToolUse") {
			s.addGeneralRule(path)
		}
		if has(hooks, "beforeMCPExecution") {
			s.doubt = "is judged by a beforeMCPExecution hook in " + h.Short(path) + ", which would be told mcpack's command in place of its own"
		}
	}
}

func (s *surroundings) surveyVSCode() {
	h, dir := s.host, filepath.Dir(s.main.path)
	profiles := children(filepath.Join(dir, "profiles"), "*")
	for _, profile := range profiles {
		s.addScoped(filepath.Join(profile, "mcp.json"), "the profile ", false)
	}
	for _, folder := range append(profiles, dir) {
		path := filepath.Join(folder, "settings.json")
		s.addVSCodeSettings(path, s.read(path), folder != dir)
		s.addDefinitions(filepath.Join(folder, "prompts"))
		for _, toolSets := range children(filepath.Join(folder, "prompts"), "*.toolsets.jsonc") {
			s.addRules(toolSets, false, readProject(toolSets))
		}
	}
	for _, project := range s.projects {
		path, github := filepath.Join(project, ".vscode", "settings.json"), filepath.Join(project, ".github")
		s.addVSCodeSettings(path, readProject(path), true)
		s.addDefinitions(filepath.Join(github, "agents"), filepath.Join(github, "chatmodes"), filepath.Join(github, "prompts"))
		for _, hooks := range children(filepath.Join(github, "hooks"), "*.json") {
			s.addHooks(hooks, readProject(hooks)["hooks"])
		}
	}
	file := h.Root + "/etc/vscode/policy.json"
	policies := s.read(file)
	for policy, setting := range map[string]string{"ChatMCP": "chat.mcp.access", "ChatAllowedMcpServers": "chat.mcp.allowedServers",
		"ChatDeniedMcpServers": "chat.mcp.deniedServers", "ChatToolsEligibleForAutoApproval": "chat.tools.eligibleForAutoApproval"} {
		s.addVSCodeSettings(file, fields{setting: fromJSONText(policies[policy])}, false)
		for _, value := range registryPolicies(`Microsoft\VSCode`, policy) {
			s.addVSCodeSettings("the registry", fields{setting: value}, false)
		}
	}
	s.doubtPreferences("com.microsoft.VSCode")
}

func (s *surroundings) addVSCodeSettings(path string, values fields, project bool) {
	in := " in " + s.host.Short(path)
	s.addList(serverList{setting: "chat.mcp.deniedServers" + in, project: project}, values["chat.mcp.deniedServers"])
	s.addList(serverList{setting: "chat.mcp.allowedServers" + in, project: project, allows: true}, values["chat.mcp.allowedServers"])
	if access := text(values, "chat.mcp.access"); access == "none" || access == "registry" {
		s.allowNone("chat.mcp.access" + in)
	}
	for tool, eligible := range object(values, "chat.tools.eligibleForAutoApproval") {
		s.rules = append(s.rules, rule{file: path, pattern: tool, grants: eligible != false})
	}
	for label := range object(values, "chat.mcp.serverSampling") { // as in "Global in Code: github"
		if _, server, ok := strings.Cut(label, ": "); ok {
			s.addRules(path, false, server)
		}
	}
}

// fromJSONText decodes a policy that is given as JSON within a string. Any other is returned as it is.
func fromJSONText(v any) any {
	var decoded any
	if s, ok := v.(string); ok && decodeJSON([]byte(s), &decoded) == nil {
		return decoded
	}
	return v
}
