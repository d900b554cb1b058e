package clients

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/config"
)

// A rule allows, denies or watches tools by a name that moving their server would change.
type rule struct {
	file, pattern string
	// grants is whether losing it only makes the client ask more.
	grants bool
	// general is whether it may be about a tool of any server.
	general bool
	// selects is whether it is one of a list of the only tools that an agent gets.
	selects bool
}

func (s *surroundings) addRules(file string, grants bool, sources ...any) {
	for _, pattern := range texts(sources) {
		s.rules = append(s.rules, rule{file: file, pattern: pattern, grants: grants})
	}
}

func (s *surroundings) addGeneralRule(file string) {
	s.rules = append(s.rules, rule{file: file, general: true})
}

// toolPrefix is how the client's rules begin the name of a server's tool.
func (c Client) toolPrefix(server string) string {
	switch c {
	case Cursor:
		return server + ":"
	case VSCode:
		return server + "/"
	case Gemini:
		return "mcp_" + server + "_"
	}
	return "mcp__" + server + "__"
}

// names reports whether the rule's pattern takes in the server.
func (r rule) names(c Client, server string) bool {
	if c == Cursor || c == VSCode {
		pattern := strings.TrimPrefix(strings.ToLower(r.pattern), "mcp(")
		anyServer := !r.grants && strings.HasPrefix(pattern, c.toolPrefix("*")) && strings.Trim(pattern, "*:/)") != ""
		return anyServer || strings.EqualFold(pattern, server) || strings.HasPrefix(pattern, c.toolPrefix(strings.ToLower(server)))
	}
	separator := "__"
	if c == Gemini {
		separator = "_"
	}
	plain := strings.Map(func(r rune) rune {
		if r != '-' && !isWordRune(r) {
			return '_'
		}
		return r
	}, server)
	if c == Gemini && strings.HasPrefix(r.pattern, server+"__") { // the spelling of earlier versions
		return true
	}
	// A pattern may be a glob or, for a hook, a regular expression.
	for _, mention := range strings.Split(strings.ReplaceAll(r.pattern, ".*", "*"), "mcp"+separator)[1:] {
		mention, _, _ = strings.Cut(mention, "|")
		for _, name := range []string{server, plain, strings.ReplaceAll(plain, "-", "_")} {
			if rest, ok := strings.CutPrefix(mention, name); ok && (strings.HasPrefix(rest, separator) || wordLength(rest) == 0 && !strings.HasPrefix(rest, "-")) {
				return true
			}
		}
		// A rule for some tool of any server, or for some servers, still guards this one.
		wild := strings.IndexAny(mention, `*?([.\`)
		if wild >= 0 && !r.grants && strings.HasPrefix(plain, mention[:wild]) && strings.Trim(mention, "_*$") != "" {
			return true
		}
	}
	return false
}

// covers reports whether the rule is about that tool of the server, or about all of them.
func (r rule) covers(c Client, server, tool string) bool {
	ends := func(end string) bool { return strings.HasSuffix(strings.TrimSuffix(r.pattern, ")"), end) }
	return r.names(c, server) && (ends(server) || ends("*") || ends(tool))
}

// addHooks takes the hooks of a client, which are listed by event.
func (s *surroundings) addHooks(file string, events any) {
	s.addRules(file, false, events)
	table, _ := events.(fields)
	for event, groups := range table {
		decides := slices.Contains([]string{"pretooluse", "permissionrequest", "beforetool"}, strings.ToLower(event))
		for _, group := range tables(groups) {
			// Its program is told the tool's name, and nobody can say what it does with that.
			if decides && s.mayMatchAnyServer(text(group, "matcher")) {
				s.addGeneralRule(file)
			}
			for _, hook := range tables(group["hooks"]) {
				if server := text(hook, "server"); server != "" { // the hook is a call of that server
					s.addRules(file, false, s.client.toolPrefix(server))
				}
			}
		}
	}
}

// mayMatchAnyServer reports whether a hook's matcher can take in a server's tool without naming the server.
func (s *surroundings) mayMatchAnyServer(matcher string) bool {
	// Claude Code and Codex take plain words as whole names. All else is searched for within the name.
	searched := s.client == Gemini || strings.ContainsAny(matcher, `.*+?^$([\`)
	return slices.ContainsFunc(strings.Split(matcher, "|"), func(choice string) bool {
		choice = strings.Trim(choice, "^$() ")
		rest, prefixed := strings.CutPrefix(choice, "mcp_")
		switch {
		case prefixed:
			return wordLength(strings.TrimLeft(rest, "_")) == 0
		case choice == "":
			return true
		case s.client == Gemini:
			return !isGeminiTool(choice)
		}
		return searched && (choice[0] < 'A' || choice[0] > 'Z') // the client's own tools start with a capital
	})
}

// maxDefinitionDepth bounds the search of a folder of agents or plugins, which may hold whole repositories.
const maxDefinitionDepth = 6

// filesUnder lists the files below dir whose name matches pattern.
func filesUnder(dir, pattern string) []string {
	var paths []string
	var walk func(dir string, depth int)
	walk = func(dir string, depth int) {
		entries, _ := os.ReadDir(dir)
		for _, e := range entries {
			path := filepath.Join(dir, e.Name())
			if ok, _ := filepath.Match(pattern, e.Name()); ok && !e.IsDir() {
				paths = append(paths, path)
			} else if e.Type()&(fs.ModeDir|fs.ModeSymlink) != 0 && depth < maxDefinitionDepth && e.Name() != "node_modules" && e.Name() != ".git" {
				walk(path, depth+1)
			}
		}
	}
	walk(dir, 0)
	return paths
}

// addDefinitions takes the rules in the front matter of agents, skills and commands.
// Its YAML is often not valid, and clients forgive that, so it is read by words.
func (s *surroundings) addDefinitions(dirs ...string) {
	for _, dir := range dirs {
		for _, path := range filesUnder(dir, "*.md") {
			data, _ := config.ReadText(path) // nor can the client use one that cannot be read
			if rest, ok := strings.CutPrefix(strings.TrimSpace(string(data)), "---"); ok {
				front, _, _ := strings.Cut(rest, "\n---")
				s.addFrontMatter(path, front)
			}
		}
	}
}

func (s *surroundings) addFrontMatter(path, front string) {
	key := ""
	for line := range strings.Lines(front) {
		if name, rest, ok := strings.Cut(line, ":"); ok && wordLength(name) > 0 {
			key, line = strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(name)), rest
		}
		if _, matcher, ok := strings.Cut(line, "matcher:"); ok && key == "hooks" && s.mayMatchAnyServer(strings.Trim(matcher, " \t\r\n\"'")) {
			s.addGeneralRule(path)
		}
		for _, word := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n,[]\"'", r) }) {
			switch key {
			case "tools", "disallowedtools", "hooks":
				s.rules = append(s.rules, rule{file: path, pattern: word, selects: key == "tools"})
			case "mcpservers":
				s.addRules(path, false, s.client.toolPrefix(word))
			}
		}
	}
}
