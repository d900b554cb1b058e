package clients

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// fields is a decoded JSON object or TOML table, such as one server's entry.
// Numbers in an entry are json.Number, so that they keep their spelling.
type fields = map[string]any

func text(f fields, key string) string {
	s, _ := f[key].(string)
	return s
}

// object follows keys down from f, and returns nil where there is no object.
func object(f fields, keys ...string) fields {
	for _, key := range keys {
		f, _ = f[key].(fields)
	}
	return f
}

// texts returns every string within v.
func texts(v any) []string {
	var all []string
	switch v := v.(type) {
	case string:
		all = append(all, v)
	case []any:
		for _, element := range v {
			all = append(all, texts(element)...)
		}
	case fields:
		for _, key := range sortedKeys(v) {
			all = append(all, texts(v[key])...)
		}
	}
	return all
}

func list(values []string) []any {
	out := make([]any, len(values))
	for i, v := range values {
		out[i] = v
	}
	return out
}

// isEmpty reports whether a setting says no more than leaving it out would.
func isEmpty(v any) bool {
	switch v := v.(type) {
	case []any:
		return len(v) == 0
	case fields:
		return len(v) == 0
	}
	return v == nil || v == false || v == ""
}

func same(a, b fields) bool { return len(a) == 0 && len(b) == 0 || reflect.DeepEqual(a, b) }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// entryKeys returns an entry's keys in the order that people write them.
func entryKeys(f fields) []string {
	usual := []string{"type", "command", "args", "url", "httpUrl", "cwd", "env", "headers"}
	rank := func(key string) uint { return uint(slices.Index(usual, key)) } // the others wrap around to last
	return slices.SortedStableFunc(slices.Values(sortedKeys(f)), func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
}

func decodeJSON(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// literal writes a string, number or boolean, in a form that JSON and TOML share.
func literal(v any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // what was decoded can be encoded
	return strings.ReplaceAll(strings.TrimSpace(out.String()), "\x7f", `\u007f`)
}

// has reports whether any of the settings says something.
func has(f fields, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return !isEmpty(f[key]) })
}

// tables returns the objects in a list.
func tables(v any) []fields {
	var all []fields
	elements, _ := v.([]any)
	for _, element := range elements {
		if table, ok := element.(fields); ok {
			all = append(all, table)
		}
	}
	return all
}

// clone copies f with all that is within it.
func clone(f fields) fields { return mapTexts(f, func(s string) string { return s }).(fields) }
