package trust

import (
	"bytes"
	"encoding/json"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
)

// A mark is a field of a definition that decides who may run the tool, or whether the user is asked.
type mark struct {
	reason string
	path   []string
	// loose reports whether a value lets more through.
	loose func(value json.RawMessage) bool
}

func marksOf(policy Policy) []mark {
	is := func(text string) func(json.RawMessage) bool {
		return func(value json.RawMessage) bool { return string(value) == text }
	}
	marks := []mark{
		{"it claims to be read-only", []string{"annotations", "readOnlyHint"}, is("true")},
		{"it no longer asks for the user's confirmation", []string{"_meta", catalog.InteractionKey}, func(v json.RawMessage) bool { return !catalog.Interactive(v) }},
		{"it was hidden from the model", []string{"_meta", "ui", "visibility"}, func(v json.RawMessage) bool { return !catalog.AppOnly(v) }},
	}
	if policy.Destructive {
		marks = append(marks, mark{"it claims not to be destructive", []string{"annotations", "destructiveHint"}, is("false")})
	}
	return marks
}

func valueAt(def json.RawMessage, path []string) json.RawMessage {
	for _, key := range path {
		def = rawjson.ObjectOf(def).Get(key)
	}
	return def
}

// withValue returns nil for an object that is left empty.
func withValue(def json.RawMessage, path []string, value json.RawMessage) json.RawMessage {
	if len(path) == 0 {
		return value
	}
	o := rawjson.ObjectOf(def)
	o = o.With(path[0], withValue(o.Get(path[0]), path[1:], value))
	if len(o) == 0 {
		return nil
	}
	return o.JSON()
}

// judge returns what may be offered of def, or nil for nothing, and why that is
// not all of it. trusted is nil for a new tool.
func judge(trusted, def json.RawMessage, policy Policy) (allowed json.RawMessage, reasons []string) {
	if policy.Mode == "none" || bytes.Equal(trusted, def) {
		return def, nil
	}
	reasons = risksOf(newText(trusted, def))
	if policy.Mode == "all" && diff(trusted, def) != "" {
		reasons = append(reasons, `"changes" is "all"`)
	}
	whole := reasons != nil
	allowed = def
	for _, m := range marksOf(policy) {
		was := valueAt(trusted, m.path)
		if m.loose(valueAt(def, m.path)) && !m.loose(was) {
			allowed, reasons = withValue(allowed, m.path, was), append(reasons, m.reason)
		}
	}
	if whole {
		return trusted, reasons
	}
	return allowed, reasons
}
