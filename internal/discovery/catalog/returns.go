package catalog

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
)

const (
	// maxReturnsRunes keeps a type to a line, and maxReturnsDepth is how deep it goes if that fits.
	maxReturnsRunes, maxReturnsDepth = 400, 5
	// sampled is how many elements of a list are looked at.
	sampled = 20
)

// shortest returns the most detailed type that fits a line.
func shortest(typeAt func(depth int) string) string {
	text := typeAt(maxReturnsDepth)
	for depth := maxReturnsDepth - 1; depth > 1 && len(text) > maxReturnsRunes; depth-- {
		text = typeAt(depth)
	}
	return str.ClipChars(strings.Join(strings.Fields(text), " "), maxReturnsRunes)
}

// DeclaresOutput reports whether the tool has an outputSchema that says more than "an object".
func (t *Tool) DeclaresOutput() bool {
	schema := t.def.Object("outputSchema")
	return len(schema.Object("properties")) > 0 || schema.Has("$ref")
}

// Returns is the type that the outputSchema declares, such as "{id: string, tags?: string[]}".
func (t *Tool) Returns() string {
	schema := t.def.Get("outputSchema")
	return shortest(func(depth int) string { return speller{schema}.spell(schema, depth) })
}

// members spells an object's properties, unless it has none or is only to be named.
func (s speller) members(schema rawjson.Object, depth int) string {
	if s.root == nil || depth < 2 {
		return ""
	}
	var members []string
	for _, p := range schema.Object("properties") {
		mark := "?: "
		if slices.ContainsFunc(schema.Array("required"), func(name json.RawMessage) bool { return rawjson.String(name) == p.Key }) {
			mark = ": "
		}
		members = append(members, p.Key+mark+s.spell(p.Value, depth-1))
	}
	return strings.Join(members, ", ")
}

// target returns what a reference points to within the root, or nil.
func (s speller) target(ref string) json.RawMessage {
	section, name, _ := splitPointer(ref)
	return rawjson.Field(rawjson.Field(s.root, section), name)
}

// ShapeOf is the type of a JSON value, and holds none of its data.
func ShapeOf(value json.RawMessage) string {
	if rawjson.IsString(value) {
		return "string" // as most are
	}
	return shortest(func(depth int) string { return shapeOf([]json.RawMessage{value}, depth) })
}

// shapeOf is the type that all of values have.
func shapeOf(values []json.RawMessage, depth int) string {
	var options []string
	var objects []rawjson.Object
	var elements []json.RawMessage
	for _, v := range values[:min(len(values), sampled)] {
		switch v[0] {
		case '{':
			objects = append(objects, rawjson.ObjectOf(v))
		case '[':
			options, elements = append(options, "[]"), append(elements, rawjson.ArrayOf(v)...)
		case '"':
			options = append(options, "string")
		case 't', 'f':
			options = append(options, "boolean")
		case 'n':
			options = append(options, "null")
		default:
			options = append(options, "number")
		}
	}
	options = slices.Compact(slices.Sorted(slices.Values(options)))
	if i := slices.Index(options, "[]"); i >= 0 && depth > 1 {
		options[i] = listOf(shapeOf(elements, depth-1))
	} else if i >= 0 {
		options[i] = "any[]"
	}
	if objects != nil {
		options = append(options, objectShape(objects, depth))
	}
	return cmp.Or(strings.Join(options, "|"), "any")
}

func objectShape(objects []rawjson.Object, depth int) string {
	const maxFields = 60
	if depth < 2 {
		return "object"
	}
	var keys []string
	var all []json.RawMessage
	byKey := map[string][]json.RawMessage{}
	for _, m := range slices.Concat(objects...) {
		if byKey[m.Key] == nil {
			keys = append(keys, m.Key)
		}
		byKey[m.Key], all = append(byKey[m.Key], m.Value), append(all, m.Value)
	}
	// The keys of a map are data. Its signs are odd keys, many, or records of one kind under them.
	if len(keys) > maxFields || slices.ContainsFunc(keys, looksLikeData) {
		return "Record<string, " + shapeOf(all, depth-1) + ">"
	}
	var members, kinds []string
	for _, key := range keys {
		mark, kind := ": ", shapeOf(byKey[key], depth-1)
		if len(byKey[key]) < len(objects) {
			mark = "?: "
		}
		members, kinds = append(members, key+mark+kind), append(kinds, kind)
	}
	if len(kinds) > 2 && len(slices.Compact(kinds)) == 1 && strings.HasPrefix(kinds[0], "{") {
		return "Record<string, " + kinds[0] + ">"
	}
	return "{" + strings.Join(members, ", ") + "}"
}

func looksLikeData(key string) bool {
	const maxName, maxDigits = 40, 3
	digits := 0
	for i, r := range key {
		if unicode.IsDigit(r) && i > 0 {
			digits++
		} else if !unicode.IsLetter(r) && r != '_' && r != '-' && (i > 0 || r != '$' && r != '@') {
			return true
		}
	}
	return key == "" || len(key) > maxName || digits > maxDigits
}
