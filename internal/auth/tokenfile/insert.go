package tokenfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mcpack-dev/mcpack/internal/config"
)

// Entry returns a token as one line of auth.tokens.
func Entry(token config.Token) string {
	role := ""
	if token.Role != "" {
		role = fmt.Sprintf(`"role": %s, `, []byte(hujson.String(token.Role)))
	}
	return fmt.Sprintf(`{"name": %s, %s"sha256": %q}`, []byte(hujson.String(token.Name)), role, token.SHA256)
}

// A layout is how a file breaks and indents its lines.
type layout struct{ newline, step string }

func layoutOf(text []byte) layout {
	l := layout{"\n", "  "}
	if bytes.Contains(text, []byte("\r\n")) {
		l.newline = "\r\n"
	}
	if bytes.Contains(text, []byte("\n\t")) {
		l.step = "\t"
	} else if bytes.Contains(text, []byte("{"+l.newline+`    "`)) && !bytes.Contains(text, []byte("\n  \"")) {
		l.step = "    "
	}
	return l
}

func (l layout) line(depth int) string { return l.newline + strings.Repeat(l.step, depth) }

// insert adds entry to auth.tokens, making each level that is missing on the way.
func insert(text []byte, entry string) ([]byte, error) {
	l := layoutOf(text)
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}" + l.newline)
	}
	// A comment on the last line needs its line break.
	at, err := hujson.Parse(append(slices.Clip(text), '\n'))
	if err != nil {
		return nil, err
	}
	path := []struct{ key, empty string }{{"auth", "{}"}, {"tokens", "[]"}}
	for depth, level := range path {
		object, ok := at.Value.(*hujson.Object)
		if !ok {
			return nil, fmt.Errorf("there is no object to hold %q", level.key)
		}
		var last, found *hujson.Value
		for i, member := range object.Members {
			if last = &object.Members[i].Value; member.Name.Value.(hujson.Literal).String() == level.key {
				found = last
			}
		}
		switch {
		case found == nil:
			return insert(l.appendTo(text, at, last, depth, fmt.Sprintf("%q: %s", level.key, level.empty)), entry)
		case found.Value.Kind() == 'n':
			return insert(slices.Concat(text[:found.StartOffset], []byte(level.empty), text[found.EndOffset:]), entry)
		}
		at = *found
	}
	list, ok := at.Value.(*hujson.Array)
	if !ok {
		return nil, errors.New("auth.tokens is not a list")
	}
	var last *hujson.Value
	if n := len(list.Elements); n > 0 {
		last = &list.Elements[n-1]
	}
	return l.appendTo(text, at, last, len(path), entry), nil
}

// appendTo puts item on a line of its own at the end of a list or object, after
// any comments there, so that those stay with what they describe.
func (l layout) appendTo(text []byte, container hujson.Value, last *hujson.Value, depth int, item string) []byte {
	closing := container.EndOffset - 1
	head := bytes.TrimRight(text[:closing], " \t\r\n")
	gap := string(text[len(head):closing])
	if !strings.Contains(gap, "\n") {
		gap = l.line(depth)
	}
	switch {
	case last == nil:
	case text[last.EndOffset+len(last.AfterExtra)] == ',':
		item += ","
	default:
		head = slices.Concat(head[:last.EndOffset], []byte(","), head[last.EndOffset:])
	}
	return slices.Concat(head, []byte(l.line(depth+1)+item+gap), text[closing:])
}
