package clients

import (
	"maps"
	"slices"
	"strings"
)

// The flags of mcpack wrap that init writes.
const (
	flagClient       = "--client-name"
	flagServer       = "--server-name"
	flagVerbatim     = "--verbatim-names"
	flagConfig       = "--config"
	flagEnv          = "--env-names"
	flagSecrets      = "--keychain"
	flagMaxTokens    = "--max-tokens"
	flagStopIdle     = "--stop-idle"
	flagStartTimeout = "--start-timeout"
	flagData         = "--data-dir"
	flagCache        = "--cache-dir"
)

// A wrapping is the arguments of mcpack wrap that come before the server's command.
type wrapping []string

// unwrap splits an entry that init wrapped. For any other it returns no wrapping, and the entry as it is.
func unwrap(entry fields) (wrapping, fields) {
	args, _ := entry["args"].([]any)
	dash := slices.Index(args, any("--"))
	if dash < 1 || dash == len(args)-1 || args[0] != "wrap" {
		return nil, entry
	}
	w := wrapping(texts(args[:dash]))
	if w.get(flagClient) == "" {
		return nil, entry
	}
	bare := maps.Clone(entry)
	bare["command"], bare["args"] = args[dash+1], args[dash+2:]
	if isEmpty(bare["args"]) {
		delete(bare, "args")
	}
	return w, bare
}

// around returns the entry that runs bare's command through the program at executable.
func (w wrapping) around(executable string, bare fields) fields {
	args, _ := bare["args"].([]any)
	entry := maps.Clone(bare)
	entry["command"], entry["args"] = executable, slices.Concat(list(w), []any{"--", bare["command"]}, args)
	return entry
}

// find returns where a flag and its value lie, or an empty range at the end.
func (w wrapping) find(flag string) (start, end int) {
	for i, arg := range w {
		if arg == flag && i+1 < len(w) {
			return i, i + 2
		} else if strings.HasPrefix(arg, flag+"=") {
			return i, i + 1
		}
	}
	return len(w), len(w)
}

func (w wrapping) get(flag string) string {
	start, end := w.find(flag)
	if start == end {
		return ""
	}
	return strings.TrimPrefix(w[end-1], flag+"=")
}

// values returns the parts of a flag that takes several, with commas between them.
func (w wrapping) values(flag string) []string {
	return strings.FieldsFunc(w.get(flag), func(r rune) bool { return r == ',' })
}

// with sets a flag, or takes it out if value is empty.
func (w wrapping) with(flag, value string) wrapping {
	start, end := w.find(flag)
	switch value {
	case w.get(flag):
		return w
	case "":
		return slices.Concat(w[:start], w[end:])
	}
	return slices.Concat(w[:start], wrapping{flag, value}, w[end:])
}
