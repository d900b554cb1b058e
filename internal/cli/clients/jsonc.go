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
	sections := slices.DeleteFunc(slices.Clone(edit.Members(descend(root, d.within...))), func(m hujson.ObjectMember) bool { return edit.Name(m) != d.section })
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
		d.entries = append(d.entries, entry{name, object(object(d.root, d.within...), d.section, name), d.text[m.Name.StartOffset:m.Value.EndOffset], jsonComments(m.Value)})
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
	return descend(descend(root, d.within...), d.section)
}

// descend follows keys down from v. Where there is no such member it returns a value that holds nothing.
func descend(v hujson.Value, keys ...string) hujson.Value {
	for _, key := range keys {
		i := edit.Index(v, key)
		if i < 0 {
			return hujson.Value{}
		}
		v = edit.Members(v)[i].Value
	}
	return v
}

func (j jsonc) replace(d *document, name, source string) string {
	section := j.section(d)
	m := edit.Members(section)[edit.Index(section, name)]
	return d.text[:m.Name.StartOffset] + source + d.text[m.Value.EndOffset:]
}

func (j jsonc) remove(d *document, name string) string {
	return cutMember(d.text, j.section(d), name)
}

func cutMember(text string, object hujson.Value, name string) string {
	var values []hujson.Value
	for _, m := range edit.Members(object) {
		values = append(values, m.Value)
	}
	i := edit.Index(object, name)
	return cutItem(text, values, i, edit.Members(object)[i].Name.StartOffset)
}

// cutItem takes one of the values of an object or list out of text, with its comma. Its item begins at start.
func cutItem(text string, values []hujson.Value, i, start int) string {
	end := values[i].EndOffset
	comma := edit.CommaAfter(text, values[i])
	if comma < 0 && i > 0 {
		comma = edit.CommaAfter(text, values[i-1])
		start, end = start-1, end-1
	}
	if comma >= 0 {
		text = text[:comma] + text[comma+1:]
	}
	if from, to := lineStart(text, start), lineEnd(text, end); isBlank(text[from:start]) && isBlank(text[end:to]) {
		start, end = from, to
	} else if i > 0 && text[start-1] == ' ' {
		start--
	}
	return text[:start] + text[end:]
}

func (j jsonc) setKey(source, key string, v any, respell func(string) string) string {
	text := "{" + source + "}"
	root, err := edit.Parse(text)
	if err != nil || len(edit.Members(edit.Members(root)[0].Value)) == 0 {
		return source
	}
	object := edit.Members(root)[0].Value
	switch old := descend(object, key); {
	case old.Value != nil && v == nil:
		text = cutMember(text, object, key)
	case old.Value != nil:
		text = text[:old.StartOffset] + respell(text[old.StartOffset:old.EndOffset]) + text[old.EndOffset:]
	case v != nil:
		after, gap := edit.Members(object)[max(edit.Index(object, "command"), 0)], " "
		if margin := text[lineStart(text, after.Name.StartOffset):after.Name.StartOffset]; isBlank(margin) {
			gap = "\n" + margin
		}
		text = text[:after.Value.EndOffset] + "," + gap + literal(key) + ": " + j.inline(v) + text[after.Value.EndOffset:]
	}
	return text[1 : len(text)-1]
}

func (jsonc) decode(_ *document, source, name string) fields {
	var entries fields
	if plain, err := hujson.Standardize([]byte("{" + source + "}")); err != nil || decodeJSON(plain, &entries) != nil {
		return nil
	}
	return object(entries, name)
}

func (jsonc) inline(v any) string {
	table, ok := v.(fields)
	if !ok {
		return renderJSON(v, nil, "", "")
	}
	var parts []string
	for _, key := range entryKeys(table) {
		parts = append(parts, literal(key)+": "+jsonc{}.inline(table[key]))
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// setSetting sets a top-level setting.
func (j jsonc) setSetting(d *document, key string, v any) error {
	root, text, _ := j.tree(d)
	source := j.inline(v)
	if i := edit.Index(root, key); i >= 0 {
		old := edit.Members(root)[i].Value
		text = text[:old.StartOffset] + source + text[old.EndOffset:]
	} else {
		text = edit.LayoutOf(d.text).Append(text, root, 0, literal(key)+": "+source)
	}
	if d.root == nil {
		d.root = fields{}
	}
	d.root[key] = v
	return d.change(text, d.servers())
}
