package clients

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// surroundings is what a client's other settings say about its servers.
type surroundings struct {
	host   Host
	client Client
	// main is the file of the user's own servers.
	main *document
	// projects are the working folder, and the others that the client is known to work in.
	projects []string

	// scoped are servers of a project or profile, which are never moved.
	scoped []scopedServer
	rules  []rule
	lists  []serverList
	// off gives the reason for each server that is turned off, by its name in lower case.
	off map[string]string
	// logins are the servers that the client holds a login for.
	logins []string
	// variables are those that the client's settings give it, beyond what it inherits.
	variables []string
	// doubt is why any server may be bound by a rule on its command that cannot be read.
	doubt string
	// refusal is why the client's rules cannot be known.
	refusal error
	// plugins are the enabled Claude Code plugins that run mcpack.
	plugins []string
	// noHooks names the setting, if any, that keeps Claude Code from running the user's hooks.
	noHooks string
}

type scopedServer struct {
	entry
	file string
	// scope says where it is defined, to follow "belongs to".
	scope string
	// active is whether it applies in the working directory.
	active bool
}

func survey(h Host, c Client, main *document) *surroundings {
	s := &surroundings{host: h, client: c, main: main, off: map[string]string{}}
	s.projects = slices.Concat(h.projectFolders(), sortedKeys(object(main.root, "projects")))
	if dir := filepath.Dir(main.path); c == Gemini {
		s.projects = slices.Concat(s.projects, sortedKeys(object(readIfValid[fields](filepath.Join(dir, "projects.json")), "projects")),
			sortedKeys(readIfValid[fields](filepath.Join(dir, "trustedFolders.json"))))
	}
	slices.Sort(s.projects)
	s.projects = slices.DeleteFunc(slices.Compact(s.projects), isBlank)
	for _, project := range s.projects {
		if name := c.dialect().project; name != "" {
			s.addScoped(filepath.Join(project, name), "the project file ", project == h.WorkDir)
		}
	}
	switch c {
	case ClaudeCode:
		s.surveyClaude()
	case Codex:
		s.surveyCodex()
	case Gemini:
		s.surveyGemini()
	case Cursor:
		s.surveyCursor()
	case VSCode:
		s.surveyVSCode()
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

// readProject is read for a project's file. The client cannot use a broken one either.
func readProject(path string) fields {
	f, err := readFile(path, "")
	if err != nil {
		return nil
	}
	return f.root
}

// readIfValid decodes a file that a client keeps for itself, such as its store of logins.
func readIfValid[T any](path string) (content T) {
	if data, err := os.ReadFile(path); err == nil {
		_ = decodeJSON(data, &content) // most logins are in the keychain, so a remote server is doubted anyway
	}
	return content
}

func (s *surroundings) addScoped(path, kind string, active bool) {
	f, err := readFile(path, s.main.section)
	if err != nil || sameFile(path, s.main.path) { // the client cannot use a broken one either
		return
	}
	for _, e := range f.entries {
		s.scoped = append(s.scoped, scopedServer{e, path, kind + s.host.Short(path), active})
	}
}

// layers returns the entries outside file that the client merges, key by key, with the one of that name. Only Codex does.
func (s *surroundings) layers(name, file string) []scopedServer {
	if s.client != Codex {
		return nil
	}
	all := slices.Clone(s.scoped)
	if e, ok := s.main.find(name); ok {
		all = append(all, scopedServer{entry: e, file: s.main.path, scope: s.host.Short(s.main.path)})
	}
	return slices.DeleteFunc(all, func(other scopedServer) bool { return other.name != name || other.file == file })
}

// managedDir returns the folder in which an administrator keeps a client's settings on this system.
func (h Host) managedDir(linux, darwin, windows string) string {
	switch h.OS {
	case "darwin":
		return h.Root + darwin
	case "windows":
		return h.Root + windows
	}
	return h.Root + linux
}

// doubtPreferences looks for settings that reach a Mac by device management, in a form that only the system can read.
func (s *surroundings) doubtPreferences(domain string) {
	if s.host.OS != "darwin" {
		return
	}
	for _, path := range filesUnder(s.host.Root+"/Library/Managed Preferences", domain+".plist") {
		s.doubt = "may be bound by the managed preferences in " + path + ", which init cannot read"
	}
}
