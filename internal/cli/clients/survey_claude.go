package clients

import (
	"path/filepath"
	"slices"
	"strings"
)

func (s *surroundings) surveyClaude() {
	h, plugins := s.host, fields{}
	settings := func(path string, values fields, project string) {
		s.addClaudeSettings(path, values, project != "")
		for id, enabled := range object(values, "enabledPlugins") {
			if (project == "" || project == h.WorkDir) && strings.HasPrefix(id, gatewayName+"@") {
				plugins[id] = enabled
			}
		}
	}
	settings(h.claudeSettings(), s.read(h.claudeSettings()), "")
	managed := h.managedDir("/etc/claude-code", "/Library/Application Support/ClaudeCode", `C:\Program Files\ClaudeCode`)
	folders := []string{h.claudeDir(), filepath.Join(managed, ".claude")}
	for _, project := range s.projects {
		folders = append(folders, filepath.Join(project, ".claude"))
		for _, path := range children(filepath.Join(project, ".claude"), "settings*.json") {
			settings(path, readProject(path), project)
		}
		s.addClaudeProject(project)
	}
	// The last of these is the copy of what the organization sets on its account.
	for _, path := range append(children(filepath.Join(managed, "managed-settings.d"), "[^.]*.json"),
		filepath.Join(managed, "managed-settings.json"), filepath.Join(h.claudeDir(), "remote-settings.json")) {
		settings(path, s.read(path), "")
	}
	for _, value := range registryPolicies(`ClaudeCode`, "Settings") {
		values, _ := value.(fields)
		settings("the registry", values, "")
	}
	s.doubtPreferences("com.anthropic.claudecode")
	if path := filepath.Join(managed, "managed-mcp.json"); exists(path) {
		s.allowNone(path)
	}
	s.plugins = slices.DeleteFunc(sortedKeys(plugins), func(id string) bool { return plugins[id] != true })

	for _, dir := range folders {
		s.addDefinitions(filepath.Join(dir, "agents"), filepath.Join(dir, "skills"), filepath.Join(dir, "commands"))
	}
	s.addClaudePlugins()
	for key := range object(readIfValid[fields](filepath.Join(h.claudeDir(), ".credentials.json")), "mcpOAuth") {
		name, _, _ := strings.Cut(key, "|")
		s.logins = append(s.logins, name)
	}
}

func (h Host) claudeSettings() string { return filepath.Join(h.claudeDir(), "settings.json") }

func (s *surroundings) addClaudeSettings(path string, values fields, project bool) {
	permissions, in := object(values, "permissions"), " in "+s.host.Short(path)
	s.addRules(path, false, permissions["deny"], permissions["ask"])
	s.addHooks(path, values["hooks"])
	s.addList(serverList{setting: "deniedMcpServers" + in, project: project}, values["deniedMcpServers"])
	s.addList(serverList{setting: "allowedMcpServers in " + path, project: project, allows: true}, values["allowedMcpServers"])
	s.variables = append(s.variables, sortedKeys(object(values, "env"))...)
	if project {
		return // every "always allow" lands in some project's file, and would pin nearly every server
	}
	s.addRules(path, true, permissions["allow"])
	for _, name := range sortedKeys(object(values, "managedMcpServers")) {
		s.scoped = append(s.scoped, scopedServer{entry: entry{name: name}, scope: "managedMcpServers" + in})
	}
	locked := func(part string) bool {
		return values["strictPluginOnlyCustomization"] == true || slices.Contains(texts(values["strictPluginOnlyCustomization"]), part)
	}
	if locked("mcp") {
		s.allowNone("strictPluginOnlyCustomization" + in)
	}
	if locked("hooks") || has(values, "disableAllHooks", "allowManagedHooksOnly") {
		s.noHooks = s.host.Short(path)
	}
}

// addClaudeProject takes what the user's own file says of one project.
func (s *surroundings) addClaudeProject(project string) {
	own, scope := object(s.main.root, "projects", project), "the project "+s.host.Short(project)
	for _, name := range texts(own["disabledMcpServers"]) {
		s.off[strings.ToLower(name)] = "is turned off in " + scope
	}
	for _, name := range sortedKeys(object(own, "mcpServers")) {
		e := entry{name: name, value: object(own, "mcpServers", name)}
		s.scoped = append(s.scoped, scopedServer{e, s.main.path, scope, project == s.host.WorkDir})
	}
}

// addClaudePlugins takes the hooks and agents of the plugins that are installed.
func (s *surroundings) addClaudePlugins() {
	cache := filepath.Join(s.host.claudeDir(), "plugins", "cache")
	for _, path := range slices.Concat(filesUnder(cache, "hooks.json"), filesUnder(cache, "plugin.json")) {
		s.addHooks(path, readProject(path)["hooks"])
	}
	s.addDefinitions(cache)
}
