package clients

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mcpack-dev/mcpack/internal/config"
)

// jsonc is JSON with comments and trailing commas.
type jsonc struct{}

// tree parses a document. One that holds no value yet is given an empty object.
func (jsonc) tree(d *document) (root hujson.Value, text string, err error) {
	// A comment on the last line needs its line break.
	if root, err = hujson.Parse([]byte(d.text + "\n")); err == nil {
		return root, d.text, nil
	}
	if strings.Count(d.text, "\r") > strings.Count(d.text, "\r\n") && strings.Contains(d.text, "//") {
		return root, "", fmt.Errorf("%s: its lines end in CR alone, so a // comment hides the rest; save it with LF or CRLF", d.path)
	}
	if text = d.text; text != "" && !strings.HasSuffix(text, "\n") {
		text += d.newline()
	}
	text += "{}" + d.newline()
	if padded, err := hujson.Parse([]byte(text)); err == nil {
		return padded, text, nil
	}
	// The config package words syntax errors without quoting the file's secrets.
	_, worded := config.Parse(d.path, []byte(d.text))
	return root, "", cmp.Or(worded, err)
}

func (j jsonc) parse(d *document) error {
	root, _, err := j.tree(d)
	if err != nil {
		return err
	}
	if root.Value.Kind() != '{' {
		return d.errorAt(root.StartOffset, "want an object in { }")
	}
	plain := root.Clone()
	plain.Standardize()
	if err := decodeJSON(plain.Pack(), &d.root); err != nil {
		return fmt.Errorf("%s: %w", d.path, err)
	}
	sections := slices.DeleteFunc(slices.Clone(members(root)), func(m hujson.ObjectMember) bool { return nameOf(m) != d.section })
	switch {
	case len(sections) == 0:
		return nil
	case len(sections) > 1:
		return d.errorAt(sections[1].Name.StartOffset, "%q is given twice, and the client reads only one; merge them", d.section)
	case sections[0].Value.Value.Kind() != '{' && sections[0].Value.Value.Kind() != 'n':
		return d.errorAt(sections[0].Value.StartOffset, "%s: want an object in { }", d.section)
	}
	for _, m := range members(sections[0].Value) {
		name := nameOf(m)
		if _, twice := d.find(name); twice {
			return d.errorAt(m.Name.StartOffset, "the server %q is given twice, and the client reads only one; rename or remove the other", name)
		}
		d.entries = append(d.entries, entry{name, object(d.root, d.section, name), d.text[m.Name.StartOffset:m.Value.EndOffset], jsonComments(m.Value)})
	}
	return nil
}

func members(v hujson.Value) []hujson.ObjectMember {
	if object, ok := v.Value.(*hujson.Object); ok {
		return object.Members
	}
	return nil
}

func nameOf(m hujson.ObjectMember) string { return m.Name.Value.(hujson.Literal).String() }

func memberIndex(v hujson.Value, name string) int {
	return slices.IndexFunc(members(v), func(m hujson.ObjectMember) bool { return nameOf(m) == name })
}

// jsonComments returns the lines of the comments inside v.
func jsonComments(v hujson.Value) []string {
	var comments []string
	note := func(extra hujson.Extra) {
		for line := range strings.Lines(string(extra)) {
			line = strings.TrimSuffix(strings.TrimLeft(strings.TrimSpace(line), "/*"), "*/")
			if line = strings.TrimSpace(line); line != "" {
				comments = append(comments, line)
			}
		}
	}
	v.BeforeExtra, v.AfterExtra = nil, nil
	for inner := range v.All() {
		note(inner.BeforeExtra)
		note(inner.AfterExtra)
		switch composite := inner.Value.(type) {
		case *hujson.Object:
			note(composite.AfterExtra)
		case *hujson.Array:
			note(composite.AfterExtra)
		}
	}
	return comments
}

// indent returns the document's step of indentation.
func (jsonc) indent(d *document) string {
	for line := range strings.Lines(d.text) {
		if rest := strings.TrimLeft(line, " \t"); rest != line && strings.HasPrefix(rest, `"`) {
			return line[:len(line)-len(rest)]
		}
	}
	return "  "
}

func (j jsonc) render(d *document, name string, value fields, comments []string) string {
	step := j.indent(d)
	return literal(name) + ": " + renderJSON(value, comments, step+step, step)
}

func renderJSON(v any, comments []string, margin, step string) string {
	var parts []string
	switch v := v.(type) {
	case []any:
		for _, element := range v {
			parts = append(parts, renderJSON(element, nil, margin, step))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case fields:
		if len(v) == 0 {
			return "{}"
		}
		head, inner := "{", "\n"+margin+step
		for _, comment := range comments {
			head += inner + "// " + comment
		}
		for _, key := range entryKeys(v) {
			parts = append(parts, inner+literal(key)+": "+renderJSON(v[key], nil, margin+step, step))
		}
		return head + strings.Join(parts, ",") + "\n" + margin + "}"
	}
	return literal(v)
}

func (j jsonc) add(d *document, source string) string {
	root, text, _ := j.tree(d)
	nl, step := d.newline(), j.indent(d)
	whole := "{" + nl + step + step + source + nl + step + "}"
	i := memberIndex(root, d.section)
	if i < 0 {
		return appendMember(text, root, literal(d.section)+": "+whole, nl, step)
	}
	section := members(root)[i].Value
	if section.Value.Kind() == 'n' {
		return text[:section.StartOffset] + whole + text[section.EndOffset:]
	}
	return appendMember(text, section, source, nl+step, step)
}

// appendMember adds a last member to an object whose closing brace follows margin.
func appendMember(text string, object hujson.Value, source, margin, step string) string {
	closing := object.EndOffset - 1
	at := len(strings.TrimRight(text[:closing], " \t\r\n"))
	head, tail := text[:at], text[at:]
	if !strings.Contains(text[at:closing], "\n") {
		tail = margin + text[closing:]
	}
	if all := members(object); len(all) > 0 {
		if last := all[len(all)-1].Value; commaAfter(text, last) >= 0 {
			source += ","
		} else {
			head = head[:last.EndOffset] + "," + head[last.EndOffset:]
		}
	}
	return head + margin + step + source + tail
}

// commaAfter returns the offset of the comma that follows v, or -1.
func commaAfter(text string, v hujson.Value) int {
	if at := v.EndOffset + len(v.AfterExtra); text[at] == ',' {
		return at
	}
	return -1
}

func (j jsonc) section(d *document) hujson.Value {
	root, _, _ := j.tree(d)
	return members(root)[memberIndex(root, d.section)].Value
}

func (j jsonc) replace(d *document, name, source string) string {
	section := j.section(d)
	m := members(section)[memberIndex(section, name)]
	return d.text[:m.Name.StartOffset] + source + d.text[m.Value.EndOffset:]
}

func (j jsonc) remove(d *document, name string) string {
	section, text := j.section(d), d.text
	all, i := members(section), memberIndex(section, name)
	start, end := all[i].Name.StartOffset, all[i].Value.EndOffset
	comma := commaAfter(text, all[i].Value)
	if comma < 0 && i > 0 {
		comma = commaAfter(text, all[i-1].Value)
		start, end = start-1, end-1
	}
	if comma >= 0 {
		text = text[:comma] + text[comma+1:]
	}
	if from, to := lineStart(text, start), lineEnd(text, end); isBlank(text[from:start]) && isBlank(text[end:to]) {
		start, end = from, to
	}
	return text[:start] + text[end:]
}

// setList sets a top-level list of strings.
func (j jsonc) setList(d *document, key string, values []string) error {
	root, text, _ := j.tree(d)
	source := renderJSON(list(values), nil, "", "")
	if i := memberIndex(root, key); i >= 0 {
		old := members(root)[i].Value
		text = text[:old.StartOffset] + source + text[old.EndOffset:]
	} else {
		text = appendMember(text, root, literal(key)+": "+source, d.newline(), j.indent(d))
	}
	if d.root == nil {
		d.root = fields{}
	}
	d.root[key] = list(values)
	return d.change(text, d.servers())
}
