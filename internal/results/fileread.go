package results

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/results/content"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// isFileRead reports whether a call returns the contents of a file. MCP has no
// mark for that, so it goes by the tool's name, description and arguments. It
// leans towards yes: a verbatim page of something else only costs tokens, while
// a summary of a file may be written back over it.
func isFileRead(call Call) bool {
	args, _ := rpc.ReadArguments(call.Arguments)
	for _, key := range []string{"command", "cmd"} {
		if printsFile(commandWords(args.Object, key)) {
			return true
		}
	}
	name := words(call.Tool)
	if hasAny(name, "list", "search", "find", "grep", "glob", "tree", "directory", "dir", "diff", "diffs",
		"info", "metadata", "history", "log", "logs", "blame", "comments", "write", "upload") {
		return false
	}
	reads := hasAny(name, "read", "cat", "view", "open") || args.Text("command") == "view"
	gets := reads || hasAny(name, "get", "fetch", "download", "load", "show", "retrieve")
	file := hasAny(name, "file", "files", "readfile", "blob", "source", "notebook")
	description := words(call.Description[:min(len(call.Description), 200)])
	described := hasAny(description, "file", "files") && hasAny(description, "read", "reads", "content", "contents")
	switch {
	case reads && file, slices.Contains(name, "readfile"), len(name) == 1 && hasAny(name, "read", "cat"):
		return true
	case gets && file:
		return described || namesFile(args.Object) || hasAny(name, "content", "contents", "text", "raw")
	}
	return namesFile(args.Object) && (reads || described)
}

// showsCommit reports that a tool which shows either a file or a commit, as
// git_show does, gave a commit. A patch that is asked for by its path is a file.
func showsCommit(call Call, text string) bool {
	name := words(call.Tool)
	if !hasAny(name, "git", "show", "commit", "revision") || hasAny(name, "file", "files", "blob") {
		return false
	}
	return !str.ContainsAny(string(call.Arguments), `.patch"`, `.diff"`) && content.Detect(text).Kind == content.Diff
}

// namesFile reports an argument that is a path or a file's name.
func namesFile(args rawjson.Object) bool {
	return slices.ContainsFunc(args, func(m rawjson.Member) bool {
		return hasAny(words(m.Key), "path", "paths", "file", "files", "filename", "filepath") && !hasAny(words(m.Key), "key") ||
			strings.HasPrefix(string(m.Value), `"file:`)
	})
}

// commandWords splits the last step of a shell command, given as a string or a list.
func commandWords(args rawjson.Object, key string) []string {
	command := args.Text(key)
	for _, word := range slices.Concat(args.Array(key), args.Array("args")) {
		command += " " + rawjson.String(word)
	}
	if i := strings.LastIndex(command, "&&"); i >= 0 {
		command = command[i+2:]
	}
	return strings.Fields(command)
}

// printsFile reports a command that only prints files, with no pipe after it.
func printsFile(command []string) bool {
	if len(command) < 2 || strings.Contains(strings.Join(command, " "), "|") {
		return false
	}
	switch strings.ToLower(path.Base(command[0])) {
	case "cat", "type", "get-content", "head", "nl", "bat":
		return true
	case "sed":
		return command[1] == "-n"
	case "git":
		return command[1] == "show" && strings.Contains(command[len(command)-1], ":") && !strings.Contains(command[len(command)-1], "%")
	case "sh", "bash", "zsh":
		return strings.HasSuffix(command[1], "c") && printsFile(command[2:])
	}
	return false
}

// words splits snake_case, camelCase and prose into lower-case words.
func words(s string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range s {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

func hasAny(words []string, wanted ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}
