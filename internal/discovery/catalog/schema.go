package catalog

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

// Schema returns the definition less what means nothing to a caller.
func (t *Tool) Schema() json.RawMessage {
	def := t.Definition().Without("icons", "outputSchema", "_meta", "execution", "annotations")
	def = def.With("inputSchema", trimSchema(def.Object("inputSchema")).JSON())
	if t.Description != "" {
		def = def.With("description", rawjson.Quote(strings.TrimSpace(t.Description))).Without("title")
	}
	var hints rawjson.Object
	for _, m := range t.Definition().Object("annotations") {
		if m.Key == "readOnlyHint" || m.Key == "destructiveHint" {
			hints = append(hints, m)
		}
	}
	if hints != nil {
		def = def.With("annotations", hints.JSON())
	}
	return def.JSON()
}

// trimSchema drops $schema and the definitions that nothing refers to.
func trimSchema(schema rawjson.Object) rawjson.Object {
	schema = schema.Without("$schema")
	if !schema.Has("$defs") && !schema.Has("definitions") {
		return schema
	}
	used, ok := reachable(schema)
	if !ok {
		return schema
	}
	for _, section := range []string{"$defs", "definitions"} {
		kept := slices.DeleteFunc(schema.Object(section), func(m rawjson.Member) bool { return !used[section+"/"+m.Key] })
		if len(kept) == 0 {
			schema = schema.Without(section)
		} else {
			schema = schema.With(section, kept.JSON())
		}
	}
	return schema
}

// reachable returns the definitions, as "section/name", that the schema's body
// leads to. It gives up on references that are not JSON pointers, such as anchors.
func reachable(schema rawjson.Object) (used map[string]bool, ok bool) {
	used = map[string]bool{}
	sections := map[string]rawjson.Object{"$defs": schema.Object("$defs"), "definitions": schema.Object("definitions")}
	queue := []json.RawMessage{schema.Without("$defs", "definitions").JSON()}
	for ; len(queue) > 0; queue = queue[1:] {
		if bytes.Contains(queue[0], []byte(`"$dynamicRef"`)) {
			return nil, false
		}
		for _, ref := range references(queue[0]) {
			section, name, ok := splitPointer(ref)
			if !ok {
				return nil, false
			}
			if key := section + "/" + name; !used[key] {
				used[key] = true
				queue = append(queue, sections[section].Get(name))
			}
		}
	}
	return used, true
}

// references lists the $ref values anywhere in compact JSON.
func references(b []byte) (refs []string) {
	for {
		_, rest, found := bytes.Cut(b, []byte(`"$ref":"`))
		if !found {
			return refs
		}
		ref, rest, _ := bytes.Cut(rest, []byte(`"`))
		refs, b = append(refs, rawjson.String([]byte(`"`+string(ref)+`"`))), rest
	}
}

func splitPointer(ref string) (section, name string, ok bool) {
	ref, err := url.PathUnescape(ref)
	if err != nil || ref != "#" && !strings.HasPrefix(ref, "#/") {
		return "", "", false
	}
	parts := append(strings.Split(ref, "/"), "", "")
	return parts[1], strings.NewReplacer("~1", "/", "~0", "~").Replace(parts[2]), true
}
