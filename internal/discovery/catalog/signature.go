package catalog

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
)

// A signature stands in for a schema, so it has to stay much shorter than one.
const (
	maxSignatureRunes = 400
	maxEnumValues     = 5
	maxTypeDepth      = 3
)

// Signature is a one-line reminder of how to call the tool, such as
// "get_invoice(id: string, expand?: string[])". Required arguments come first.
func (t *Tool) Signature() string {
	var first, rest []string
	for _, p := range t.properties {
		if kind := (speller{}).spell(p.Value, maxTypeDepth); slices.Contains(t.required, p.Key) {
			first = append(first, p.Key+": "+kind)
		} else {
			rest = append(rest, p.Key+"?: "+kind)
		}
	}
	params := strings.Join(strings.Fields(strings.Join(append(first, rest...), ", ")), " ")
	return t.Name + "(" + str.ClipChars(params, maxSignatureRunes) + ")"
}

// A speller writes schemas as types. With the root that references point into, it spells objects out.
type speller struct{ root json.RawMessage }

func listOf(item string) string {
	if strings.Contains(item, "|") {
		item = "(" + item + ")"
	}
	return item + "[]"
}

func (s speller) spell(raw json.RawMessage, depth int) string {
	schema := rawjson.ObjectOf(raw)
	var options []string
	switch enum, members := schema.Array("enum"), s.members(schema, depth); {
	case depth == 0:
	case schema.Has("const"):
		return string(schema.Get("const"))
	case len(enum) > 0 && len(enum) <= maxEnumValues:
		for _, v := range enum {
			options = append(options, string(v))
		}
	case schema.Text("type") == "array":
		return listOf(s.spell(schema.Get("items"), depth-1))
	case members != "":
		return "{" + members + "}"
	case s.target(schema.Text("$ref")) != nil && depth > 1:
		return s.spell(s.target(schema.Text("$ref")), depth-1)
	case schema.Text("type") != "":
		return schema.Text("type")
	case schema.Text("$ref") != "":
		ref := schema.Text("$ref")
		return ref[strings.LastIndexByte(ref, '/')+1:]
	default:
		for _, v := range schema.Array("type") {
			options = append(options, rawjson.String(v))
		}
		for _, v := range append(schema.Array("anyOf"), schema.Array("oneOf")...) {
			options = append(options, s.spell(v, depth-1))
		}
	}
	if len(options) == 0 {
		return "any"
	}
	return strings.Join(slices.Compact(options), "|")
}
