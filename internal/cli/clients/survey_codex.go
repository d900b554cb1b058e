package clients

import (
	"path/filepath"
	"slices"
	"strings"
)

func (s *surroundings) surveyCodex() {
	h, dir := s.host, filepath.Dir(s.main.path)
	managed := h.managedDir("/etc/codex", "/etc/codex", filepath.Join(h.dir("ProgramData", `C:\ProgramData`), "OpenAI", "Codex"))
	s.addHooks(s.main.path, s.main.root["hooks"])
	for _, folder := range []string{dir, managed} {
		s.addHooks(filepath.Join(folder, "hooks.json"), s.read(filepath.Join(folder, "hooks.json"))["hooks"])
	}
	for _, path := range []string{filepath.Join(managed, "config.toml"), filepath.Join(managed, "managed_config.toml"), filepath.Join(dir, "managed_config.toml")} {
		s.addScoped(path, "the administrator's ", true)
		s.addHooks(path, s.read(path)["hooks"])
	}
	for _, path := range children(dir, "*.config.toml") {
		s.addScoped(path, "the profile ", false)
		s.addHooks(path, readProject(path)["hooks"])
	}
	agents := filesUnder(filepath.Join(dir, "agents"), "*.toml")
	for _, role := range sortedKeys(object(s.main.root, "agents")) {
		if path := text(object(s.main.root, "agents", role), "config_file"); path != "" {
			agents = append(agents, h.resolve(dir, path))
		}
	}
	for _, project := range s.projects {
		agents = append(agents, filesUnder(filepath.Join(project, ".codex", "agents"), "*.toml")...)
		for _, name := range []string{"config.toml", "hooks.json"} {
			path := filepath.Join(project, ".codex", name)
			s.addHooks(path, readProject(path)["hooks"])
		}
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(agents))) {
		s.addScoped(path, "the agent ", false)
	}
	for _, path := range filesUnder(filepath.Join(dir, "plugins", "cache"), "hooks.json") {
		s.addHooks(path, readProject(path)["hooks"])
	}
	s.addCodexRequirements(filepath.Join(managed, "requirements.toml"))
	s.doubtPreferences("com.openai.codex")
	// The copy of what the organization sets on its account holds whole files as strings.
	cloud := filepath.Join(dir, "cloud-config-bundle-cache.json")
	if slices.ContainsFunc(texts(readIfValid[fields](cloud)), func(toml string) bool { return strings.Contains(toml, "mcp_server") }) {
		s.allowNone("the organization's requirements in " + h.Short(cloud))
	}
	for _, login := range readIfValid[fields](filepath.Join(dir, ".credentials.json")) {
		login, _ := login.(fields)
		s.logins = append(s.logins, text(login, "server_name"))
	}
}

// addCodexRequirements reads an administrator's list, which ties each name to
// a command or URL. Codex could check neither behind mcpack, so no server goes there.
func (s *surroundings) addCodexRequirements(path string) {
	values := s.read(path)
	s.addHooks(path, values["hooks"])
	if values["mcp_servers"] == nil && values["mcp_server_matchers"] == nil {
		return
	}
	s.allowNone("mcp_servers in " + path)
	if object(values, "mcp_servers", gatewayName, "identity")["command"] == s.host.Executable {
		s.lists[len(s.lists)-1].items = []any{gatewayName}
	}
}
