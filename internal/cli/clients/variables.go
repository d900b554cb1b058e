package clients

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A translator rewrites the strings of one entry from a client's variable
// syntax into mcpack's.
type translator struct {
	host   Host
	client Client
	// ownEnv is the entry's env. Programs such as mcp-remote fill in ${NAME} from it themselves.
	ownEnv fields

	needs []string // variables that the entry reads
	unset []string // those of them that have no value here, and no default
	err   error
}

func escape(s string) string { return strings.ReplaceAll(s, "${", "$${") }

// translate rewrites s, which is the value of the setting key.
func (t *translator) translate(key, s string) string {
	var out, plain strings.Builder
	if rest, ok := cutTilde(s); ok && key == "args" && t.client == VSCode {
		out.WriteString("${userHome}")
		s = rest
	}
	for s != "" {
		length, reference := t.reference(key, s)
		if reference == "" {
			length = max(length, 1)
			plain.WriteString(s[:length])
		} else {
			if strings.HasSuffix(plain.String(), "$") {
				t.err = errors.New("has a $ right before a variable, which mcpack would read as an escape")
			}
			out.WriteString(escape(plain.String()) + reference)
			plain.Reset()
		}
		s = s[length:]
	}
	// With no } after it, ${ is plain text as it is.
	closed := strings.LastIndexByte(plain.String(), '}') + 1
	return out.String() + escape(plain.String()[:closed]) + plain.String()[closed:]
}

// reference reads a variable at the start of s. It returns its length and
// mcpack's spelling, which is empty if the client takes the text literally.
func (t *translator) reference(key, s string) (int, string) {
	if t.client.dialect().reference == "" {
		return 0, ""
	}
	if t.client == Gemini {
		name := s[1 : 1+wordLength(s[1:])]
		switch {
		case !isVariableName(name):
		case s[0] == '$' && key == "args":
			// Unset, it is left for the shell or program that gets the argument.
			return 1 + len(name), t.variable(key, name, ":-$"+name)
		case s[0] == '$':
			return 1 + len(name), t.variable(key, name, "")
		case s[0] == '%' && t.host.OS == "windows" && (key == "env" || key == "headers") && strings.HasPrefix(s[1+len(name):], "%"):
			return 2 + len(name), t.variable(key, name, "")
		}
	}
	if !strings.HasPrefix(s, "${") || !strings.Contains(s, "}") {
		return 0, ""
	}
	inner, _, _ := strings.Cut(s[2:], "}")
	if t.client == Cursor || t.client == VSCode {
		return len(inner) + 3, t.editorVariable(key, inner)
	}
	name, _, _ := strings.Cut(inner, ":-")
	if !isVariableName(name) || name == inner && key == "args" && t.ownEnv[name] != nil && t.host.Getenv(name) == "" {
		return 0, ""
	}
	return len(inner) + 3, t.variable(key, name, inner[len(name):])
}

func (t *translator) editorVariable(key, inner string) string {
	name, isEnv := strings.CutPrefix(inner, "env:")
	switch {
	case isEnv && isVariableName(name):
		return t.variable(key, name, "")
	case inner == "userHome" || inner == "pathSeparator" || inner == "/":
		return "${" + inner + "}"
	case strings.HasPrefix(inner, "input:"):
		t.err = fmt.Errorf("uses ${%s}, a prompt that only %s can show", inner, t.client.Title())
	case strings.HasPrefix(inner, "workspace"):
		t.err = fmt.Errorf("uses ${%s}, which depends on the project that is open", inner)
	case t.ownEnv[inner] == nil:
		inner, _, _ = strings.Cut(inner, ":-") // a default may be a secret
		t.err = fmt.Errorf("uses ${%s}, which only %s can fill in; for an environment variable write ${env:NAME}", inner, t.client.Title())
	}
	return ""
}

// variable spells a reference. Clients start a server whose variable is unset,
// and mcpack does so only if there is a default; without its command or address
// a server is of no use either way.
func (t *translator) variable(key, name, fallback string) string {
	t.needs = append(t.needs, name)
	if fallback == "" && t.host.Getenv(name) == "" {
		if t.unset = append(t.unset, name); key == "args" || key == "env" || key == "headers" {
			fallback = ":-"
		}
	}
	if slices.Contains([]string{"cmd", "keychain", "input", "env"}, name) { // with the colon of a default, it would read as that kind of reference
		name = "env:" + name
	}
	return "${" + name + fallback + "}"
}

// untranslate rewrites a string of mcpack's config for a client, or fails if
// the client has no way to say the same.
func untranslate(c Client, s string) (string, error) {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(s, "${")
		inner, after, closed := strings.Cut(rest, "}")
		if !found || !closed {
			return out.String() + s, nil
		}
		if plain, escaped := strings.CutSuffix(before, "$"); escaped {
			out.WriteString(plain + "${")
			s = rest
			continue
		}
		reference, err := respell(c, inner)
		if err != nil {
			return "", err
		}
		out.WriteString(before + reference)
		s = after
	}
}

func respell(c Client, inner string) (string, error) {
	name, fallback, _ := strings.Cut(strings.TrimPrefix(inner, "env:"), ":-")
	editor, format := c == Cursor || c == VSCode, c.dialect().reference
	switch {
	case isEditorVariable(inner):
		if editor {
			return "${" + inner + "}", nil
		}
	case usesOwnSecrets(fields{"": "${" + inner}):
		kind, _, _ := strings.Cut(inner, ":") // a command may hold a secret
		return "", fmt.Errorf("uses ${%s:…}, which only mcpack can fill in", kind)
	case !isVariableName(name):
		return "${" + inner + "}", nil
	case c == Gemini && fallback == "$"+name:
		return fallback, nil
	case editor && fallback == "":
		return fmt.Sprintf(format, name), nil
	case !editor && format != "":
		return fmt.Sprintf(format, strings.TrimPrefix(inner, "env:")), nil
	}
	return "", fmt.Errorf("uses ${%s} in a way that %s has no syntax for", name, c.Title())
}

func isEditorVariable(name string) bool {
	return slices.Contains([]string{"userHome", "pathSeparator", "/", "workspaceFolder", "workspaceFolderBasename"}, name)
}

// wholeVariable returns NAME if s is nothing but a reference to it.
func wholeVariable(s string) (string, bool) {
	inner, opened := strings.CutPrefix(s, "${")
	inner, closed := strings.CutSuffix(inner, "}")
	name := strings.TrimSuffix(strings.TrimPrefix(inner, "env:"), ":-")
	return name, opened && closed && isVariableName(name)
}

func isWordRune(r rune) bool {
	return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

func wordLength(s string) int { return len(s) - len(strings.TrimLeftFunc(s, isWordRune)) }

func isVariableName(s string) bool { return s != "" && wordLength(s) == len(s) && s[0] > '9' }

// soundsLikeKey reports whether a header or parameter is named like a credential.
func soundsLikeKey(name string) bool {
	return mentions(name, "token", "secret", "passw", "key", "auth", "cred", "cookie")
}

// soundsSecret reports whether a variable is named like a credential, or like an address that has one in it.
func soundsSecret(name string) bool {
	return soundsLikeKey(name) || mentions("_"+name+"_", "_pat_", "_dsn_", "_uri_", "_db_url_", "database_url", "connection_string", "private")
}

func mentions(name string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(name), word) })
}

// mapTexts returns v with rewrite applied to every string within it.
func mapTexts(v any, rewrite func(string) string) any {
	switch v := v.(type) {
	case string:
		return rewrite(v)
	case []any:
		out := make([]any, len(v))
		for i, element := range v {
			out[i] = mapTexts(element, rewrite)
		}
		return out
	case fields:
		out := fields{}
		for _, key := range sortedKeys(v) {
			out[key] = mapTexts(v[key], rewrite)
		}
		return out
	}
	return v
}
