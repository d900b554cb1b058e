package config

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/config/keychain"
)

// An expander fills in ${VAR}, ${env:VAR}, ${VAR:-default} and references to
// secrets. What it puts in is never expanded again, and "$${" is a literal "${".
type expander struct {
	dir   string            // the config's folder
	used  map[string]string // variables that were put in
	fetch Fetch             // nil where no secret belongs
	err   error             // the first that could not be
}

func (x *expander) expand(text string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "${")
		inner, after, closed := cutAtClose(rest)
		if !found || !closed {
			return out.String() + text
		}
		if literal, escaped := strings.CutSuffix(before, "$"); escaped {
			out.WriteString(literal + "${")
			text = rest
			continue
		}
		out.WriteString(before + x.value(inner))
		text = after
	}
}

// cutAtClose cuts at the brace that closes a "${". A command may have pairs of its own.
func cutAtClose(text string) (inner, after string, closed bool) {
	if !strings.HasPrefix(text, "cmd:") {
		return strings.Cut(text, "}")
	}
	depth := 0
	for i, r := range text {
		switch {
		case r == '{':
			depth++
		case r == '}' && depth == 0:
			return text[:i], text[i+1:], true
		case r == '}':
			depth--
		}
	}
	return strings.Cut(text, "}")
}

func (x *expander) secret(ref Reference, written string) string {
	if x.fetch == nil {
		x.fail(errors.New("a secret can stand only in a server's args, env, url, headers and oauth; move it there"))
	}
	if x.err != nil { // nothing is run for a value that is already of no use
		return written
	}
	value, err := x.fetch(ref)
	if err == nil {
		return value
	}
	if !errors.Is(err, errLater) {
		x.fail(err)
	}
	return written
}

// keychainOnly is for values that are needed as soon as they are read, by any command.
func keychainOnly(ref Reference) (string, error) {
	if ref.Command != "" {
		return "", errors.New("${cmd:…} works only in a server's entry in the config; use ${keychain:NAME} or a variable here")
	}
	return keychain.Get(context.Background(), ref.Keychain)
}

func (x *expander) value(inner string) string {
	if ref, found, err := referenceIn(inner); found {
		x.fail(err)
		return x.secret(ref, "${"+inner+"}")
	}
	name, fallback, hasFallback := strings.Cut(strings.TrimPrefix(inner, "env:"), ":-")
	if value, ok := x.editorValue(inner); ok {
		return value
	}
	value, set := os.LookupEnv(name)
	switch {
	case strings.HasPrefix(inner, "input:"):
		x.fail(fmt.Errorf("${%s} is a prompt that only VS Code can show; use an environment variable in its place", inner))
	case !isVariableName(name):
	case hasFallback && value == "":
		return fallback
	case set:
		if x.used != nil {
			x.used[name] = value
		}
		return value
	default:
		x.fail(fmt.Errorf("the variable %s is not set; set it where mcpack starts, or write ${%[1]s:-default}", name))
	}
	return "${" + inner + "}"
}

// editorValue knows the variables that VS Code and Cursor define.
func (x *expander) editorValue(name string) (string, bool) {
	switch name {
	case "userHome":
		return expandHome("~"), true
	case "pathSeparator", "/":
		return string(filepath.Separator), true
	case "workspaceFolder", "workspaceFolderBasename":
		folder, _ := os.Getwd()
		if base := filepath.Base(x.dir); (base == ".vscode" || base == ".cursor") && filepath.Dir(x.dir) != expandHome("~") {
			folder = filepath.Dir(x.dir)
		}
		if name == "workspaceFolderBasename" {
			folder = filepath.Base(folder)
		}
		return folder, true
	}
	return "", false
}

func (x *expander) fail(err error) {
	if x.err == nil {
		x.err = err
	}
}

func isVariableName(name string) bool {
	for i, r := range name {
		if letter := r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'; !letter && (i == 0 || r < '0' || r > '9') {
			return false
		}
	}
	return name != ""
}

func expandHome(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`) {
		if home, err := os.UserHomeDir(); err == nil {
			return home + path[1:]
		}
	}
	return path
}

// resolvePath reads a relative path as starting from dir.
func resolvePath(dir, path string) string {
	if path = expandHome(path); path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Expand fills in the variables of a value given outside a config.
func Expand(text string) (string, error) {
	x := expander{fetch: keychainOnly}
	text = x.expand(text)
	return text, x.err
}

// expandHomeInArg expands the ~/ that starts an argument, or a flag's value, as
// it was written. An argument need not be a path, so the path must exist.
func expandHomeInArg(written, arg string) string {
	flag := ""
	if name, _, ok := strings.Cut(written, "="); ok && strings.HasPrefix(name, "-") {
		flag = name + "="
	}
	if !strings.HasPrefix(written, flag+"~/") && !strings.HasPrefix(written, flag+`~\`) {
		return arg
	}
	path := expandHome(strings.TrimPrefix(arg, flag))
	if _, err := os.Stat(path); err != nil {
		return arg
	}
	return flag + path
}

// passesOn reports whether the argument after those before is read by a shell or
// on another system, either of which has its own idea of ~.
func passesOn(command string, before []string) bool {
	switch strings.TrimSuffix(filepath.Base(command), ".exe") {
	case "ssh", "wsl", "kubectl":
		return true
	case "docker", "podman":
		return slices.Contains(before, "exec")
	case "sh", "bash", "zsh", "dash", "fish":
		return len(before) > 0 && strings.HasPrefix(before[len(before)-1], "-") && strings.HasSuffix(before[len(before)-1], "c")
	}
	return false
}
