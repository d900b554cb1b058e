package clients

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// surroundings is what a client's other settings say about its servers.
type surroundings struct {
	host   Host
	client Client

	// scoped are servers of a project or profile, which are never moved.
	scoped []scopedServer
	rules  []rule
	// off gives the reason for each server that is turned off, by its name in lower case.
	off map[string]string
	// logins are the servers that the client holds a login for.
	logins []string
	// refusal is why the client would not run mcpack, or why its rules cannot be known.
	refusal error
	// plugins are the enabled Claude Code plugins that run mcpack.
	plugins []string
}

type scopedServer struct {
	entry
	// scope says where it is defined, to follow "belongs to".
	scope string
	// active is whether it applies in the working directory.
	active bool
}

// A rule allows, denies or watches tools by a name that moving their server would change.
type rule struct {
	file, pattern string
	// grants is whether losing it only makes the client ask more.
	grants bool
}

func survey(h Host, c Client, main *document) *surroundings {
	s := &surroundings{host: h, client: c, off: map[string]string{}}
	dir := filepath.Dir(main.path)
	projects := []string{h.WorkDir}
	for _, project := range sortedKeys(object(main.root, "projects")) {
		if project != h.WorkDir {
			projects = append(projects, project)
		}
	}
	for _, project := range projects {
		if name := c.dialect().project; name != "" && project != "" {
			s.addScoped(main, filepath.Join(project, name), "the project file ", project == h.WorkDir)
		}
	}
	switch c {
	case ClaudeCode:
		s.surveyClaude(main, projects)
	case Codex:
		for _, path := range children(dir, "*.config.toml") {
			s.addScoped(main, path, "the profile ", false)
		}
		s.addRules(main.path, false, main.root["hooks"])
		s.addRules(filepath.Join(dir, "hooks.json"), false, s.read(filepath.Join(dir, "hooks.json")))
		for _, login := range readLogins[fields](filepath.Join(dir, ".credentials.json")) {
			login, _ := login.(fields)
			s.logins = append(s.logins, text(login, "server_name"))
		}
	case Gemini:
		s.surveyGemini(main)
	case Cursor:
		path := filepath.Join(dir, "permissions.json")
		s.addRules(path, true, s.read(path)["mcpAllowlist"])
		path = filepath.Join(dir, "cli-config.json")
		permissions := object(s.read(path), "permissions")
		s.addRules(path, true, permissions["allow"])
		s.addRules(path, false, permissions["deny"])
	case VSCode:
		for _, profile := range children(filepath.Join(dir, "profiles"), "*") {
			s.addScoped(main, filepath.Join(profile, "mcp.json"), "the profile ", false)
		}
	}
	return s
}

// read returns the settings in a file that may hold rules.
func (s *surroundings) read(path string) fields {
	f, err := readFile(path, "")
	if err != nil {
		s.refusal = fmt.Errorf("%w (it may hold approval rules, so init has to read it)", err)
		return nil
	}
	return f.root
}

// readLogins decodes a client's store of logins, for the names of their servers.
func readLogins[T any](path string) (logins T) {
	if data, err := os.ReadFile(path); err == nil {
		_ = decodeJSON(data, &logins) // most are in the keychain, so a remote server is doubted anyway
	}
	return logins
}

func (s *surroundings) addScoped(main *document, path, kind string, active bool) {
	f, err := readFile(path, main.section)
	if err != nil || sameFile(path, main.path) { // the client cannot use a broken one either
		return
	}
	for _, e := range f.entries {
		s.scoped = append(s.scoped, scopedServer{e, kind + s.host.Short(path), active})
	}
}

func (s *surroundings) addRules(file string, grants bool, sources ...any) {
	for _, pattern := range texts(sources) {
		s.rules = append(s.rules, rule{file, pattern, grants})
	}
}

func (s *surroundings) turnOff(names any, reason string) {
	for _, name := range texts(names) {
		s.off[strings.ToLower(name)] = reason
	}
}

// allowOnly applies a list of the only servers that the client may run.
func (s *surroundings) allowOnly(main *document, allowed any, setting string) {
	if allowed == nil {
		return
	}
	permits := func(name string) bool {
		return slices.ContainsFunc(texts(allowed), func(a string) bool { return strings.EqualFold(a, name) })
	}
	if !permits(gatewayName) {
		s.refusal = fmt.Errorf("%s does not list %q, so %s would not start it; add it there and run this again", setting, gatewayName, s.client.Title())
	}
	for _, e := range main.entries {
		if !permits(e.name) {
			s.turnOff(e.name, "is not in "+setting)
		}
	}
}

func (s *surroundings) surveyClaude(main *document, projects []string) {
	h := s.host
	managed := map[string]string{"darwin": "/Library/Application Support/ClaudeCode", "windows": `C:\Program Files\ClaudeCode`, "linux": "/etc/claude-code"}[h.OS]
	plugins := fields{}
	settings := func(path string, values fields, everywhere, here bool) {
		permissions := object(values, "permissions")
		s.addRules(path, false, permissions["deny"], permissions["ask"], values["hooks"])
		// Every "always allow" lands in some project's file, and would pin nearly every server.
		if everywhere {
			s.addRules(path, true, permissions["allow"])
			s.allowOnly(main, values["allowedMcpServers"], "allowedMcpServers in "+path)
		}
		s.turnOff(values["deniedMcpServers"], "is denied in "+h.Short(path))
		for id, enabled := range object(values, "enabledPlugins") {
			if here && strings.HasPrefix(id, gatewayName+"@") {
				plugins[id] = enabled
			}
		}
	}
	user := filepath.Join(h.claudeDir(), "settings.json")
	settings(user, s.read(user), true, true)
	for _, project := range projects {
		for _, path := range children(filepath.Join(project, ".claude"), "settings*.json") {
			if f, err := readFile(path, ""); err == nil {
				settings(path, f.root, false, project == h.WorkDir)
			}
		}
		own := object(main.root, "projects", project)
		s.turnOff(own["disabledMcpServers"], "is turned off in the project "+h.Short(project))
		for _, name := range sortedKeys(object(own, "mcpServers")) {
			e := entry{name: name, value: object(own, "mcpServers", name)}
			s.scoped = append(s.scoped, scopedServer{e, "the project " + h.Short(project), project == h.WorkDir})
		}
	}
	if path := h.Root + filepath.Join(managed, "managed-settings.json"); managed != "" {
		settings(path, s.read(path), true, true)
	}
	s.plugins = slices.DeleteFunc(sortedKeys(plugins), func(id string) bool { return plugins[id] != true })
	logins := object(readLogins[fields](filepath.Join(h.claudeDir(), ".credentials.json")), "mcpOAuth")
	for key := range logins {
		name, _, _ := strings.Cut(key, "|")
		s.logins = append(s.logins, name)
	}
}

func (s *surroundings) surveyGemini(main *document) {
	h, dir := s.host, filepath.Dir(main.path)
	s.allowOnly(main, object(main.root, "mcp")["allowed"], "mcp.allowed in "+main.path)
	s.turnOff(object(main.root, "mcp")["excluded"], "is in mcp.excluded")
	for name, state := range s.read(filepath.Join(dir, "mcp-server-enablement.json")) {
		if state, _ := state.(fields); turnedOff(state) {
			s.turnOff(name, "is turned off")
		}
	}
	tools := object(main.root, "tools")
	s.addRules(main.path, true, tools["allowed"])
	s.addRules(main.path, false, tools["exclude"], tools["confirmationRequired"], main.root["hooks"])

	managed := map[string]string{"darwin": "/Library/Application Support/GeminiCli", "windows": `C:\ProgramData\gemini-cli`, "linux": "/etc/gemini-cli"}[h.OS]
	for _, folder := range []string{dir, filepath.Join(h.WorkDir, ".gemini"), h.Root + managed} {
		for _, path := range children(filepath.Join(folder, "policies"), "*.toml") {
			policies, _ := s.read(path)["rule"].([]any)
			for _, policy := range policies {
				policy, _ := policy.(fields)
				s.addRules(path, policy["decision"] == "allow", geminiPatterns(policy))
			}
		}
	}
	for _, login := range readLogins[[]fields](filepath.Join(dir, "mcp-oauth-tokens.json")) {
		s.logins = append(s.logins, text(login, "serverName"))
	}
}

// geminiPatterns returns the full tool names that a policy is about.
func geminiPatterns(policy fields) any {
	tools, server := policy["toolName"], text(policy, "mcpName")
	if server == "" {
		return tools
	}
	if tools == nil {
		tools = "*"
	}
	return mapTexts(tools, func(tool string) string { return "mcp_" + server + "_" + tool })
}
