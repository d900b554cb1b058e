package clients

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func (s *surroundings) surveyGemini() {
	h, dir := s.host, filepath.Dir(s.main.path)
	managed := h.managedDir("/etc/gemini-cli", "/Library/Application Support/GeminiCli", `C:\ProgramData\gemini-cli`)
	system := h.dir("GEMINI_CLI_SYSTEM_SETTINGS_PATH", filepath.Join(managed, "settings.json"))
	s.addGeminiSettings(s.main.path, s.main.root, "")
	for _, path := range []string{system, h.dir("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", filepath.Join(filepath.Dir(system), "system-defaults.json"))} {
		s.addGeminiSettings(path, s.read(path), "")
		s.addScoped(path, "the administrator's ", true)
	}
	folders := append(children(filepath.Join(dir, "extensions"), "*"), dir, managed)
	for _, project := range s.projects {
		path := filepath.Join(project, ".gemini", "settings.json")
		s.addGeminiSettings(path, readProject(path), project)
		folders = append(folders, filepath.Dir(path))
	}
	for _, folder := range folders {
		s.addGeminiPolicies(filepath.Join(folder, "policies"))
		s.addDefinitions(filepath.Join(folder, "agents"))
		hooks, manifest := filepath.Join(folder, "hooks", "hooks.json"), filepath.Join(folder, "gemini-extension.json")
		s.addHooks(hooks, readProject(hooks)["hooks"])
		s.addGeminiGuards(manifest, readProject(manifest)["excludeTools"])
	}
	for name, state := range s.read(filepath.Join(dir, "mcp-server-enablement.json")) {
		if state, _ := state.(fields); turnedOff(state) {
			s.off[strings.ToLower(name)] = "is turned off"
		}
	}
	for _, login := range readIfValid[[]fields](filepath.Join(dir, "mcp-oauth-tokens.json")) {
		s.logins = append(s.logins, text(login, "serverName"))
	}
}

func (s *surroundings) addGeminiSettings(path string, values fields, project string) {
	mcp, tools, in := object(values, "mcp"), object(values, "tools"), " in "+s.host.Short(path)
	s.addList(serverList{setting: "mcp.excluded" + in, project: project != ""}, mcp["excluded"])
	s.addList(serverList{setting: "mcp.allowed in " + path, project: project != "", allows: true}, mcp["allowed"])
	if admin := object(values, "admin", "mcp"); turnedOff(admin) || has(admin, "config") {
		s.allowNone("admin.mcp" + in)
	}
	if project == "" {
		s.addRules(path, true, tools["allowed"])
	}
	s.addGeminiGuards(path, tools["exclude"], tools["confirmationRequired"])
	s.addRules(path, false, values["agents"])
	s.addHooks(path, values["hooks"])
	for _, policies := range texts([]any{values["policyPaths"], values["adminPolicyPaths"]}) {
		s.addGeminiPolicies(s.host.resolve(cmp.Or(project, s.host.WorkDir), os.Expand(policies, s.host.Getenv)))
	}
}

// addGeminiGuards takes names of tools to deny or ask about. Without a server's name, one is about that tool of any server.
func (s *surroundings) addGeminiGuards(path string, names ...any) {
	s.addRules(path, false, names)
	for _, name := range texts(toolNames(names)) {
		if !isGeminiTool(name) && name != "*" && !strings.HasPrefix(name, "mcp_") && !strings.Contains(name, "__") {
			s.addGeneralRule(path)
		}
	}
}

// isGeminiTool reports whether a name is, or was, that of one of Gemini CLI's own tools.
func isGeminiTool(name string) bool {
	return strings.HasPrefix(name, "tracker_") || strings.HasSuffix(name, "Tool") || slices.Contains(strings.Fields(`run_shell_command glob grep_search
		search_file_content list_directory read_file read_many_files write_file replace ask_user write_todos save_memory activate_skill get_internal_docs
		enter_plan_mode exit_plan_mode update_topic complete_task google_web_search web_fetch list_mcp_resources read_mcp_resource`), name)
}

// addGeminiPolicies reads a policy file, or a folder of them.
func (s *surroundings) addGeminiPolicies(path string) {
	files := children(path, "*.toml")
	if strings.HasSuffix(path, ".toml") && len(files) == 0 {
		files = []string{path}
	}
	for _, file := range files {
		values := s.read(file)
		for _, policy := range slices.Concat(tables(values["rule"]), tables(values["safety_checker"])) {
			patterns := geminiPatterns(policy)
			forAll := slices.ContainsFunc(texts(patterns), func(p string) bool { return strings.Trim(strings.TrimPrefix(p, "mcp_"), "*_") == "" })
			switch {
			case policy["decision"] == "allow":
				s.addRules(file, true, patterns)
			case forAll && has(policy, "toolAnnotations", "argsPattern", "checker"): // it would see those of call_tool
				s.addGeneralRule(file)
			default:
				s.addGeminiGuards(file, patterns)
			}
		}
	}
}

// geminiPatterns returns the full tool names that a policy is about.
func geminiPatterns(policy fields) any {
	tools, server := policy["toolName"], text(policy, "mcpName")
	if tools == nil {
		tools = "*"
	}
	if server == "" {
		return tools
	}
	return mapTexts(tools, func(tool string) string { return Gemini.toolPrefix(server) + tool })
}
