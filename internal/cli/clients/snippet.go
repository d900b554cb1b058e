package clients

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/config/edit"
)

// maxNameLength is what model APIs allow for a whole tool name, of which the server's is a part.
const maxNameLength = 64

// A NewServer is a server to add, as mcpack's config would hold it.
type NewServer struct {
	Name  string
	Value map[string]any
}

// Check returns why the server cannot be added. Otherwise it settles what is unclear in it, and says so.
func (s NewServer) Check(h Host) (notes []string, err error) {
	if !isPlainName(s.Name) || strings.Contains(s.Name, "__") || len(s.Name) > maxNameLength {
		return nil, fmt.Errorf("%q cannot be a server's name; use up to %d letters, digits and . _ -, without __, as in: mcpack add my-server", s.Name, maxNameLength)
	}
	if s.Name == gatewayName {
		return nil, fmt.Errorf("%q is the name of mcpack's own entry; choose another", s.Name)
	}
	if slices.ContainsFunc(texts(s.Value), func(text string) bool { return strings.Contains(text, "${input:") }) {
		return nil, fmt.Errorf("%s uses ${input:…}, a prompt that only VS Code can show; put the value, ${VARIABLE} or ${keychain:NAME} in its place", s.Name)
	}
	for _, key := range []string{"env", "headers"} {
		for name, value := range object(s.Value, key) {
			if value == nil {
				return nil, fmt.Errorf("%s has null for %s in its %s; give it a value, or leave it out", s.Name, name, key)
			}
		}
	}
	if holdsArguments(text(s.Value, "command")) {
		return nil, fmt.Errorf("%s has arguments inside its command; give each as a word of its own", s.Name)
	}
	def, err := parseServer(h.Dirs.File(), s.Value)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	for _, key := range sortedKeys(s.Value) {
		if _, unitless := s.Value[key].(json.Number); unitless && key == "timeout" {
			s.Value[key] = durationText(def.Timeout)
			notes = append(notes, fmt.Sprintf("%s has a timeout with no unit, which is read as %s.", s.Name, def.Timeout))
		} else if !isServerKey(key) {
			delete(s.Value, key)
			notes = append(notes, fmt.Sprintf("%s is added without %s, which mcpack does not know.", s.Name, key))
		}
	}
	if def.Problem != "" {
		notes = append(notes, fmt.Sprintf("%s could not start from this terminal: %s.", s.Name, def.Problem))
	}
	return notes, nil
}

func isServerKey(key string) bool {
	return slices.ContainsFunc(reflect.VisibleFields(reflect.TypeFor[config.Server]()), func(f reflect.StructField) bool { return f.Tag.Get("json") == key })
}

// ParseSnippet reads servers as READMEs print them: a whole config, its list of
// servers or one entry, with or without the outer braces. name, if given, picks
// one server or renames the only one. The notes say what was left out.
func ParseSnippet(snippet, name string) (servers []NewServer, notes []string, err error) {
	root, err := decodeSnippet(snippet)
	if err != nil {
		return nil, nil, err
	}
	found := serversIn(root)
	switch {
	case isServer(root) && name == "":
		return nil, nil, errors.New("the snippet does not name its server; give a name: mcpack add NAME --json …")
	case isServer(root):
		found = fields{name: root}
	case len(found) == 0:
		return nil, nil, errors.New(`the snippet holds no server: want an object with a "command" or a "url"`)
	case name != "" && len(found) == 1:
		found = fields{name: found[sortedKeys(found)[0]]}
	case name != "" && found[name] == nil:
		return nil, nil, fmt.Errorf("the snippet has the servers %s, and none is %q; name one of them, or none to add all", strings.Join(sortedKeys(found), ", "), name)
	case name != "":
		found = fields{name: found[name]}
	}
	for _, name := range sortedKeys(found) {
		entry := object(found, name)
		if !isServer(entry) {
			return nil, nil, fmt.Errorf(`%q in the snippet is not a server: want an object with a "command" or a "url"`, name)
		}
		if slices.ContainsFunc(texts(entry), func(text string) bool { return strings.Contains(text, "${cmd:") }) {
			return nil, nil, fmt.Errorf("%s has a ${cmd:…}, which is not taken from a snippet since it would run; if you mean it, give it with --env or --header", name)
		}
		if dropped := tidy(entry); len(dropped) > 0 {
			notes = append(notes, fmt.Sprintf("%s is added without %s, which is for a client to set.", name, strings.Join(dropped, " and ")))
		}
		servers = append(servers, NewServer{name, entry})
	}
	return servers, notes, nil
}

func decodeSnippet(snippet string) (fields, error) {
	var lines []string
	for line := range strings.Lines(snippet) {
		// A code fence, or the dots that stand for the reader's other settings.
		if bare := strings.Trim(line, " \t\r\n,"); !strings.HasPrefix(bare, "```") && bare != "..." && bare != "…" {
			indent := len(line) - len(strings.TrimLeft(line, " \t\u00a0")) // web pages indent with no-break spaces
			lines = append(lines, line[indent:])
		} else {
			lines = append(lines, "\n")
		}
	}
	text := strings.Join(lines, "")
	for _, whole := range []string{text, "{" + text + "\n}", "[" + text + "\n]"} {
		root, err := edit.Parse(whole)
		if err != nil {
			continue
		}
		if inner := elements(root); len(inner) == 1 { // an entry that kept its comma
			root = inner[0]
		}
		if name := repeatedKey(root); name != "" {
			return nil, fmt.Errorf("the snippet gives %q twice; keep one", name)
		}
		root.Standardize()
		var decoded fields
		if decodeJSON(root.Pack(), &decoded) != nil {
			return nil, errors.New(`the snippet holds no server: want an object with a "command" or a "url"`)
		}
		return decoded, nil
	}
	if strings.HasPrefix(strings.TrimSpace(text), `"`) {
		text = "{" + text + "\n}"
	}
	// The config package words syntax errors without quoting secrets.
	_, worded := config.Parse("the snippet", []byte(text))
	return nil, cmp.Or(worded, errors.New("the snippet is not valid JSON"))
}

func repeatedKey(root hujson.Value) string {
	for v := range root.All() {
		for i, m := range edit.Members(*v) {
			if edit.Index(*v, edit.Name(m)) != i {
				return edit.Name(m)
			}
		}
	}
	return ""
}

func isServer(entry fields) bool {
	return slices.ContainsFunc([]string{"command", "url", "httpUrl", "serverUrl"}, func(key string) bool { return text(entry, key) != "" })
}

// serversIn finds the list of servers under the key that some client has for it, or takes root for that list.
func serversIn(root fields) fields {
	for _, keys := range [][]string{{"mcpServers"}, {"servers"}, {"mcp", "servers"}, {"mcp_servers"}, {"context_servers"}} {
		if found := object(root, keys...); found != nil && !isServer(found) {
			return found
		}
	}
	if slices.ContainsFunc(sortedKeys(root), func(name string) bool { return isServer(object(root, name)) }) {
		return root
	}
	return nil
}

// tidy puts an entry in mcpack's words, and returns the settings that it dropped. A snippet grants no approvals.
func tidy(entry fields) (dropped []string) {
	for _, key := range sortedKeys(entry) {
		switch v := entry[key]; {
		case slices.Contains([]string{"includeTools", "enabled"}, key) && v != true:
			continue
		case slices.Contains([]string{"trust", "autoApprove", "alwaysAllow"}, key) && !isEmpty(v):
			dropped = append(dropped, key)
		case key == "command" && text(entry, key) != "":
			entry[key] = strings.TrimSpace(text(entry, key))
			continue
		case key == "httpUrl" || key == "serverUrl":
			entry["url"] = v
		case key == "transportType" || key == "transport" || key == "type":
			if v == config.SSE || v == "ws" {
				entry["type"] = v
				if key == "type" {
					continue
				}
			}
		case isEmpty(v) || slices.Contains([]string{"name", "description", "source", "gallery", "version", "enabled"}, key):
		case key == "tools" && slices.Equal(texts(v), []string{"*"}):
		default:
			continue
		}
		delete(entry, key)
	}
	return dropped
}

// isPlainName reports whether a name is of letters, digits and ._- alone, and starts like a word.
func isPlainName(name string) bool {
	return wordLength(name) > 0 && !strings.ContainsFunc(name, func(r rune) bool { return r != '-' && r != '.' && !isWordRune(r) })
}
