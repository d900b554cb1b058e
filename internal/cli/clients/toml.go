package clients

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	gotoml "github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// toml is Codex's format. One server may be spread over several tables and dotted keys.
type toml struct{}

// A stretch is a run of whole lines that define one server.
type stretch struct {
	server     string
	start, end int
	// headed is whether it starts with a table header, and so can stand anywhere.
	headed   bool
	comments []string
}

func (t toml) parse(d *document) error {
	if err := gotoml.Unmarshal([]byte(d.text), &d.root); err != nil {
		place := d.path
		if located, ok := errors.AsType[*gotoml.DecodeError](err); ok {
			line, column := located.Position()
			place = fmt.Sprintf("%s:%d:%d", d.path, line, column)
		}
		return fmt.Errorf("%s: not valid TOML: %s", place, strings.TrimPrefix(err.Error(), "toml: "))
	}
	// By way of JSON, so that entries of both formats have the same types.
	var servers fields
	if data, err := json.Marshal(d.root[d.section]); err != nil || decodeJSON(data, &servers) != nil {
		return fmt.Errorf("%s: %s: want a table for each server, as in [%[2]s.NAME]", d.path, d.section)
	}
	stretches := t.stretches(d)
	var names []string
	for _, s := range stretches {
		names = append(names, s.server)
	}
	for _, name := range append(names, sortedKeys(servers)...) {
		if _, seen := d.find(name); seen {
			continue
		}
		e, headed := entry{name: name, value: object(servers, name)}, true
		for _, s := range stretches {
			if s.server == name {
				e.source, e.comments, headed = e.source+d.text[s.start:s.end], append(e.comments, s.comments...), headed && s.headed
			}
		}
		if !headed || e.source == "" {
			e.source = t.render(d, name, e.value, e.comments)
		}
		d.entries = append(d.entries, e)
	}
	return nil
}

func (toml) stretches(d *document) []stretch {
	var (
		all     []stretch
		table   []string
		pending []string // comments that belong to a server only if more of it follows
		open    bool     // whether the last expression was part of the last stretch
	)
	parser := unstable.Parser{KeepComments: true}
	for parser.Reset([]byte(d.text)); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind == unstable.Comment {
			pending = append(pending, tomlComments(node)...)
			continue
		}
		path, start, end := keyOf(node)
		headed := node.Kind != unstable.KeyValue
		if headed {
			table = path
		} else {
			path, end = slices.Concat(table, path), int(node.Raw.Offset+node.Raw.Length)
		}
		ours := len(path) >= 2 && path[0] == d.section
		if ours {
			if !open || all[len(all)-1].server != path[1] {
				all, pending = append(all, stretch{server: path[1], start: lineStart(d.text, start), headed: headed}), nil
			}
			s := &all[len(all)-1]
			s.end, s.comments = lineEnd(d.text, end), slices.Concat(s.comments, pending, tomlComments(node))
		}
		open, pending = ours, nil
	}
	return all
}

// keyOf returns the parts of an expression's key, and where the key lies.
func keyOf(node *unstable.Node) (path []string, start, end int) {
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		if path == nil {
			start = int(part.Raw.Offset)
		}
		path, end = append(path, string(part.Data)), int(part.Raw.Offset+part.Raw.Length)
	}
	return path, start, end
}

// tomlComments returns the comments in node and in what follows it on its line.
func tomlComments(node *unstable.Node) []string {
	var comments []string
	for ; node.Valid(); node = node.Next() {
		if comment := strings.Trim(string(node.Data), "# \t\r"); node.Kind == unstable.Comment && comment != "" {
			comments = append(comments, comment)
		}
		comments = append(comments, tomlComments(node.Child())...)
	}
	return comments
}

func (toml) render(d *document, name string, value fields, comments []string) string {
	source := "[" + d.section + "." + tomlKey(name) + "]\n"
	for _, comment := range comments {
		source += "# " + comment + "\n"
	}
	for _, key := range entryKeys(value) {
		source += tomlKey(key) + " = " + renderTOML(value[key]) + "\n"
	}
	return source
}

func tomlKey(key string) string {
	if key == "" || strings.ContainsFunc(key, func(r rune) bool { return r != '-' && !isWordRune(r) }) {
		return literal(key)
	}
	return key
}

func renderTOML(v any) string {
	var parts []string
	switch v := v.(type) {
	case []any:
		for _, element := range v {
			parts = append(parts, renderTOML(element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case fields:
		for _, key := range sortedKeys(v) {
			parts = append(parts, tomlKey(key)+" = "+renderTOML(v[key]))
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return literal(v)
}

func (toml) add(d *document, source string) string {
	text := endLine(d.text, d.newline())
	if text != "" && !isBlank(text[lineStart(text, len(text)-1):]) {
		text += d.newline()
	}
	return text + endLine(source, d.newline())
}

func endLine(text, newline string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + newline
}

func (t toml) replace(d *document, name, source string) string {
	own := slices.DeleteFunc(t.stretches(d), func(s stretch) bool { return s.server != name })
	if len(own) == 1 && own[0].headed {
		return d.text[:own[0].start] + endLine(source, d.newline()) + d.text[own[0].end:]
	}
	return t.add(&document{text: t.remove(d, name)}, source)
}

func (t toml) remove(d *document, name string) string {
	text := d.text
	for _, s := range slices.Backward(t.stretches(d)) {
		if s.server != name {
			continue
		}
		// One of the blank lines around it goes too.
		above := lineStart(text, max(s.start-1, 0))
		if below := lineEnd(text, s.end); isBlank(text[above:s.start]) && isBlank(text[s.end:below]) {
			if s.end < below {
				s.end = below
			} else {
				s.start = above
			}
		}
		text = text[:s.start] + text[s.end:]
	}
	return text
}

func (t toml) setKey(source, key string, v any, respell func(string) string) string {
	source = endLine(source, "\n")
	var parser unstable.Parser
	insertAt, margin, headers := -1, "", 0
	for parser.Reset([]byte(source)); parser.NextExpression(); {
		node := parser.Expression()
		path, start, keyEnd := keyOf(node)
		if node.Kind != unstable.KeyValue {
			headers++
			continue
		}
		end := int(node.Raw.Offset + node.Raw.Length)
		switch own := headers == 1 && len(path) == 1; {
		case own && path[0] == key && v == nil:
			return source[:lineStart(source, start)] + source[lineEnd(source, end):]
		case own && path[0] == key:
			old := strings.TrimLeft(source[keyEnd:end], "= \t")
			return source[:end-len(old)] + respell(old) + source[end:]
		case own && (insertAt < 0 || path[0] == "command"):
			insertAt, margin = lineEnd(source, end), source[lineStart(source, start):start]
		}
	}
	if insertAt < 0 || v == nil {
		return source
	}
	return source[:insertAt] + margin + tomlKey(key) + " = " + t.inline(v) + "\n" + source[insertAt:]
}

func (toml) decode(d *document, source, name string) fields {
	alone, err := d.withText(source)
	if err != nil {
		return nil
	}
	return alone.servers()[name]
}

func (toml) inline(v any) string { return renderTOML(v) }
