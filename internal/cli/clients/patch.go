package clients

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

// patch gives an entry a new value, and leaves the text of what is the same in it alone.
func (d *document) patch(name string, value fields) error {
	e, _ := d.find(name)
	return d.put(entry{name: name, value: value, source: d.patched(e, value)})
}

// patched returns e's source with a new value. A layout that does not allow that is written afresh.
func (d *document) patched(e entry, value fields) string {
	source, all := e.source, fields{}
	maps.Copy(all, e.value)
	maps.Copy(all, value)
	for _, key := range entryKeys(all) {
		if !reflect.DeepEqual(e.value[key], value[key]) {
			source = d.syntax.setKey(source, key, value[key], func(old string) string { return d.respell(old, e.value[key], value[key]) })
		}
	}
	if same(d.syntax.decode(d, source, e.name), value) {
		return source
	}
	return d.syntax.render(d, e.name, value, e.comments)
}

// respell returns the text of v in place of old, which spells was. A list that
// changes only at its head keeps the lines and comments of the rest.
func (d *document) respell(old string, was, v any) string {
	before, _ := was.([]any)
	after, _ := v.([]any)
	kept := 0
	for kept < min(len(before), len(after)) && reflect.DeepEqual(before[len(before)-1-kept], after[len(after)-1-kept]) {
		kept++
	}
	head := func(elements []any) string {
		text := "["
		for _, element := range slices.Clip(elements[:len(elements)-kept]) {
			text += d.syntax.inline(element) + ", "
		}
		return text
	}
	rest, ok := strings.CutPrefix(old, strings.TrimSuffix(head(before), " "))
	if kept == 0 || !ok {
		return d.syntax.inline(v)
	}
	if len(before) > kept {
		rest = strings.TrimPrefix(rest, " ")
	}
	if strings.IndexAny(rest, "\r\n") == 0 {
		return strings.TrimSuffix(head(after), " ") + rest
	}
	return head(after) + rest
}
