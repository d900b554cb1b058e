package clients

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/config/edit"
)

// A document is a parsed config with its text. Each edit splices the text and
// is then checked by parsing it again, so that a layout that nobody foresaw
// ends in an error and not in a damaged file.
type document struct {
	path    string
	section string
	// within is the keys that lead to the object which has the section, if that is not the whole file.
	within []string
	text   string
	syntax syntax

	root    fields
	entries []entry
	// edits are those made since the text was read.
	edits []splice
}

// An entry is one server in a document.
type entry struct {
	name  string
	value fields // nil if it is not an object
	// source is its text, in a form that syntax.add takes.
	source string
	// comments are those within that text, without their markers.
	comments []string
}

// A syntax finds and splices entries in one file format.
type syntax interface {
	parse(d *document) error
	// render writes the source of an entry.
	render(d *document, name string, value fields, comments []string) string
	// add, replace and remove return the document's new text.
	add(d *document, source string) string
	replace(d *document, name, source string) string
	remove(d *document, name string) string
	// setKey changes one setting in an entry's source, or takes it out if v is nil. respell rewrites the value that is there.
	setKey(source, key string, v any, respell func(old string) string) string
	// decode reads the source of an entry. It returns nil if that is not valid.
	decode(d *document, source, name string) fields
	// inline writes a value on one line.
	inline(v any) string
}

func parseDocument(path, section, text string) (*document, error) {
	d := &document{path: path, section: section, text: text, syntax: jsonc{}}
	if strings.HasSuffix(path, ".toml") {
		d.syntax = toml{}
	}
	return d, d.syntax.parse(d)
}

// withText parses another text of the same file.
func (d *document) withText(text string) (*document, error) {
	next := &document{path: d.path, section: d.section, within: d.within, text: text, syntax: d.syntax}
	return next, d.syntax.parse(next)
}

func (d *document) find(name string) (entry, bool) {
	for _, e := range d.entries {
		if e.name == name {
			return e, true
		}
	}
	return entry{}, false
}

// freeName returns name, with a number after it if an entry has it already.
func (d *document) freeName(name string) string {
	free := name
	for n := 2; ; n++ {
		if _, taken := d.find(free); !taken {
			return free
		}
		free = fmt.Sprintf("%s-%d", name, n)
	}
}

// set adds or replaces an entry.
func (d *document) set(name string, value fields, comments []string) error {
	return d.put(entry{name: name, value: value, source: d.syntax.render(d, name, value, comments)})
}

// put adds or replaces an entry, spelled as its source spells it.
func (d *document) put(e entry) error {
	want := d.servers()
	want[e.name] = e.value
	source := strings.ReplaceAll(strings.ReplaceAll(e.source, "\r\n", "\n"), "\n", d.newline())
	if old, found := d.find(e.name); !found {
		return d.change(d.syntax.add(d, source), want)
	} else if same(old.value, e.value) {
		return nil
	}
	return d.change(d.syntax.replace(d, e.name, source), want)
}

func (d *document) remove(name string) error {
	want := d.servers()
	if _, found := want[name]; !found {
		return nil
	}
	delete(want, name)
	return d.change(d.syntax.remove(d, name), want)
}

var errLayout = errors.New("its layout is one that init cannot edit safely; write each server as a table or object of its own")

// change adopts text if it holds the servers in want and nothing else differs.
func (d *document) change(text string, want map[string]fields) error {
	next, err := d.withText(text)
	if err != nil || !reflect.DeepEqual(next.servers(), want) || !same(next.settings(), d.settings()) {
		return fmt.Errorf("%s: %w", d.path, errLayout)
	}
	next.edits = append(slices.Clip(d.edits), spliceBetween(d.text, text))
	*d = *next
	return nil
}

func (d *document) servers() map[string]fields {
	servers := map[string]fields{}
	for _, e := range d.entries {
		servers[e.name] = e.value
	}
	return servers
}

// settings returns all but the servers.
func (d *document) settings() fields {
	rest := maps.Clone(d.root)
	holder := rest
	for _, key := range d.within {
		inner := maps.Clone(object(holder, key))
		if inner == nil {
			return rest
		}
		holder[key], holder = inner, inner
	}
	delete(holder, d.section)
	return rest
}

func (d *document) newline() string { return edit.LayoutOf(d.text).Newline }

func (d *document) errorAt(offset int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", d.path, 1+strings.Count(d.text[:offset], "\n"), fmt.Sprintf(format, args...))
}

func lineStart(text string, offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }

// lineEnd returns the offset of the next line.
func lineEnd(text string, offset int) int {
	if i := strings.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
