package clients

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/config/edit"
)

// jsonc is JSON with comments and trailing commas.
type jsonc struct{}

// tree parses a document. One that holds no value yet is given an empty object.
func (jsonc) tree(d *document) (root hujson.Value, text string, err error) {
	if root, err = edit.Parse(d.text); err == nil {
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
	sections := slices.DeleteFunc(slices.Clone(edit.Members(root)), func(m hujson.ObjectMember) bool { return edit.Name(m) != d.section })
	switch {
	case len(sections) == 0:
		return nil
	case len(sections) > 1:
		return d.errorAt(sections[1].Name.StartOffset, "%q is given twice, and the client reads only one; merge them", d.section)
	case sections[0].Value.Value.Kind() != '{' && sections[0].Value.Value.Kind() != 'n':
		return d.errorAt(sections[0].Value.StartOffset, "%s: want an object in { }", d.section)
	}
	for _, m := range edit.Members(sections[0].Value) {
		name := edit.Name(m)
		if _, twice := d.find(name); twice {
			return d.errorAt(m.Name.StartOffset, "the server %q is given twice, and the client reads only one; rename or remove the other", name)
		}
		d.entries = append(d.entries, entry{name, object(d.root, d.section, name), d.text[m.Name.StartOffset:m.Value.EndOffset], jsonComments(m.Value)})
	}
	return nil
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

func (jsonc) render(d *document, name string, value fields, comments []string) string {
	step := edit.LayoutOf(d.text).Step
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
	layout := edit.LayoutOf(d.text)
	whole := "{" + layout.Line(2) + source + layout.Line(1) + "}"
	i := edit.Index(root, d.section)
	if i < 0 {
		return layout.Append(text, root, 0, literal(d.section)+": "+whole)
	}
	section := edit.Members(root)[i].Value
	if section.Value.Kind() == 'n' {
		return text[:section.StartOffset] + whole + text[section.EndOffset:]
	}
	return layout.Append(text, section, 1, source)
}

func (j jsonc) section(d *document) hujson.Value {
	root, _, _ := j.tree(d)
	return edit.Members(root)[edit.Index(root, d.section)].Value
}

func (j jsonc) replace(d *document, name, source string) string {
	section := j.section(d)
	m := edit.Members(section)[edit.Index(section, name)]
	return d.text[:m.Name.StartOffset] + source + d.text[m.Value.EndOffset:]
}

func (j jsonc) remove(d *document, name string) string {
	section, text := j.section(d), d.text
	all, i := edit.Members(section), edit.Index(section, name)
	start, end := all[i].Name.StartOffset, all[i].Value.EndOffset
	comma := edit.CommaAfter(text, all[i].Value)
	if comma < 0 && i > 0 {
		comma = edit.CommaAfter(text, all[i-1].Value)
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
	if i := edit.Index(root, key); i >= 0 {
		old := edit.Members(root)[i].Value
		text = text[:old.StartOffset] + source + text[old.EndOffset:]
	} else {
		text = edit.LayoutOf(d.text).Append(text, root, 0, literal(key)+": "+source)
	}
	if d.root == nil {
		d.root = fields{}
	}
	d.root[key] = list(values)
	return d.change(text, d.servers())
}
