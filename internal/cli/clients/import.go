package clients

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/config"
)

// An imported server is a client's entry in the terms of mcpack's config.
type imported struct {
	*translator
	value fields
	// timeout is the entry's limit on a call, if it sets one.
	timeout time.Duration
}

// importServer converts an entry, or says why it would not mean the same in mcpack's config.
func importServer(h Host, c Client, entry fields) (*imported, error) {
	s := &imported{translator: &translator{host: h, client: c, ownEnv: object(entry, "env")}, value: fields{}}
	if entry == nil {
		return nil, errors.New("is not a server's entry")
	}
	d := c.dialect()
	for _, key := range sortedKeys(entry) {
		switch v := entry[key]; {
		case slices.Contains(d.keys, key):
			if err := s.take(key, v); err != nil {
				return nil, err
			}
		case isEmpty(v) || slices.Contains(d.inert, key) || key == "description" || key == "enabled":
		default:
			return nil, fmt.Errorf("has the setting %q, which mcpack cannot carry over", key)
		}
	}
	if s.err != nil {
		return nil, s.err
	}
	if d.callLimit != "" && s.value["timeout"] == nil {
		s.value["timeout"] = d.callLimit
	}
	return s, s.check()
}

func (s *imported) take(key string, v any) error {
	if _, isList := v.([]any); isList && isEmpty(v) && (key == "includeTools" || key == "enabled_tools") {
		return errors.New("offers no tools")
	}
	if isEmpty(v) {
		return nil
	}
	switch key {
	case "type":
		if v != "stdio" {
			s.value[key] = v
		}
	case "httpUrl":
		s.value["url"] = s.texts("url", v)
	case "url":
		if s.value[key] == nil { // httpUrl wins
			s.value[key] = s.texts(key, v)
		}
	case "env", "headers", "http_headers":
		return s.takeTable(strings.TrimPrefix(key, "http_"), v)
	case "includeTools", "enabled_tools":
		s.value["includeTools"] = toolNames(v)
	case "excludeTools", "disabled_tools":
		s.value["excludeTools"] = toolNames(v)
	case "timeout", "tool_timeout_sec", "startup_timeout_sec", "startup_timeout_ms":
		return s.takeTimeout(key, v)
	case "env_vars", "env_http_headers", "bearer_token_env_var":
		return s.takeVariables(key, v)
	default:
		s.value[key] = s.texts(key, v)
	}
	return nil
}

func (s *imported) texts(key string, v any) any {
	return mapTexts(v, func(text string) string { return s.translate(key, text) })
}

// toolNames drops the "(…)" that Gemini CLI allows after a name.
func toolNames(v any) any {
	return mapTexts(v, func(name string) string {
		name, _, _ = strings.Cut(name, "(")
		return name
	})
}

// setDefault sets one variable or header, unless an earlier setting has.
func (s *imported) setDefault(table, name string, v any) {
	if s.value[table] == nil {
		s.value[table] = fields{}
	}
	if values := object(s.value, table); values[name] == nil {
		values[name] = v
	}
}

func (s *imported) takeTable(key string, v any) error {
	table, ok := v.(fields)
	if !ok {
		return fmt.Errorf("its %s is not a table of names and values", key)
	}
	for _, name := range sortedKeys(table) {
		switch value := table[name]; {
		case value == nil:
			return fmt.Errorf("takes %s out of its %s, which mcpack cannot", name, key)
		case key == "env" && s.client == Gemini && loadsCode(name):
			return fmt.Errorf("sets %s, which Gemini CLI blocks and mcpack would pass on", name)
		case key == "env" && s.client == VSCode && strings.EqualFold(name, "PATH"): // it adds to its own
			s.setDefault(key, name, "${PATH}"+s.host.listSeparator()+s.translate(key, fmt.Sprint(value)))
		default:
			s.setDefault(key, name, s.texts(key, value))
		}
	}
	return nil
}

// loadsCode reports whether a variable makes a runtime load further code.
func loadsCode(name string) bool {
	name = strings.ToUpper(name)
	return slices.ContainsFunc([]string{"LD_", "DYLD_", "PERL5", "CORECLR_"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) ||
		slices.Contains(strings.Fields(`NODE_OPTIONS NODE_PATH ELECTRON_RUN_AS_NODE PYTHONPATH PYTHONSTARTUP RUBYOPT RUBYLIB
			BASH_ENV ENV JAVA_TOOL_OPTIONS _JAVA_OPTIONS CLASSPATH DOTNET_STARTUP_HOOKS`), name)
}

func (s *imported) takeTimeout(key string, v any) error {
	d := duration(key, v)
	switch {
	case d <= 0:
		return fmt.Errorf("its %s is not a positive number", key)
	case strings.HasPrefix(key, "startup"):
		s.value["startTimeout"] = durationText(d)
	default:
		s.value["timeout"], s.timeout = durationText(d), d
	}
	return nil
}

// duration reads a client's timeout, whose key gives its unit. It returns 0 for a bad one.
func duration(key string, v any) time.Duration {
	number, _ := v.(json.Number)
	unit := "ms"
	if strings.HasSuffix(key, "_sec") {
		unit = "s"
	}
	d, _ := time.ParseDuration(number.String() + unit)
	return d
}

func durationText(d time.Duration) string { return literal(d.Seconds()) + "s" }

// takeVariables reads the settings by which Codex names variables.
func (s *imported) takeVariables(key string, v any) error {
	if table, ok := v.(fields); ok {
		for _, header := range sortedKeys(table) {
			name := text(table, header)
			if isVariableName(name) && s.host.Getenv(name) == "" {
				return fmt.Errorf("sends %s only while %s is set, which it is not here; mcpack cannot leave a header out", header, name)
			}
			s.setDefault("headers", header, s.variable("headers", name, ""))
		}
	} else if token, ok := v.(string); ok {
		s.setDefault("headers", "Authorization", "Bearer "+s.variable(key, token, ""))
	}
	names, _ := v.([]any)
	for _, element := range names {
		name, _ := element.(string)
		if table, ok := element.(fields); ok && text(table, "source") != "remote" {
			name = text(table, "name")
		}
		if soundsSecret(name) {
			s.setDefault("env", name, s.variable("env", name, ""))
		} else { // inherited, so that it stays unset where it is unset
			s.needs = append(s.needs, name)
		}
	}
	if slices.ContainsFunc(s.needs, func(name string) bool { return !isVariableName(name) }) {
		return fmt.Errorf("its %s holds something other than the name of a local variable", key)
	}
	return nil
}

// check has the last word with the code that will load the entry.
func (s *imported) check() error {
	command, envFile := text(s.value, "command"), text(s.value, "envFile")
	switch {
	case holdsArguments(command):
		return errArgumentsInCommand
	case envFile != "" && !filepath.IsAbs(envFile) && !strings.HasPrefix(envFile, "${"):
		return errors.New("has a relative envFile, which depends on the project that is open")
	case envFile != "" && !isPlainEnvFile(envFile):
		return fmt.Errorf("has an envFile with comments after values, escapes or colons, which %s reads differently from mcpack", s.client.Title())
	}
	def, err := parseServer(foreignPath, s.value)
	if err == nil && len(s.needs) == 0 && def.Problem != "" {
		return errors.New(def.Problem)
	}
	return err
}

var errArgumentsInCommand = errors.New(`has arguments inside its command; put them in "args"`)

func holdsArguments(command string) bool {
	first := strings.Fields(command + " .")[0]
	return strings.Contains(command, " -") && !exists(command) || strings.Contains(command, " ") && !strings.ContainsAny(first, `/\$`)
}

// isPlainEnvFile reports whether a file has only what every reader of such files takes alike.
func isPlainEnvFile(path string) bool {
	path, _ = config.Expand(path)
	data, _ := config.ReadText(path) // if it is missing, that is reported when the entry is loaded
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		name, value, _ := strings.Cut(line, "=")
		if !strings.HasPrefix(line, "#") && (strings.Contains(name, ":") || str.ContainsAny(value, "#", "`", `\n`, `\r`)) {
			return false
		}
	}
	return true
}

func (h Host) listSeparator() string {
	if h.OS == "windows" {
		return ";"
	}
	return ":"
}
