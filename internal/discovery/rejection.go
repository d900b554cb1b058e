package discovery

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
)

// maxCheckedText is how much of an error is read for signs of a rejection.
const maxCheckedText = 300

// SchemaNote is what an error about t's arguments ends with, since the model may
// never have seen the schema, or may have lost it.
func SchemaNote(t *catalog.Tool) string { return "Schema: " + string(t.Schema()) }

// RejectedArguments reports whether a tool's error is about its arguments. The
// protocol has no code for that in a tool error, so it goes by whether the
// arguments fit the schema, and then by the words that validators use.
func RejectedArguments(t *catalog.Tool, arguments json.RawMessage, errorText string) bool {
	if !fits(t.InputSchema(), arguments) {
		return true
	}
	text := strings.ToLower(errorText[:min(len(errorText), maxCheckedText)])
	return slices.ContainsFunc([]string{"-32602", "validation error", "invalid argument", "invalid param", "invalid input",
		"missing required", "required argument", "required param"}, func(sign string) bool { return strings.Contains(text, sign) })
}

// fits gives arguments the benefit of the doubt when the schema cannot be used.
func fits(schemaJSON, arguments json.RawMessage) bool {
	// The validator follows references without end if they form a loop, so schemas that have any are not tried.
	if strings.Contains(string(schemaJSON), `"$ref"`) || strings.Contains(string(schemaJSON), `"$dynamicRef"`) {
		return true
	}
	var schema jsonschema.Schema
	args := map[string]any{}
	if json.Unmarshal(rawjson.ObjectOf(schemaJSON).Without("$schema").JSON(), &schema) != nil || arguments != nil && json.Unmarshal(arguments, &args) != nil {
		return true
	}
	resolved, err := schema.Resolve(nil)
	return err != nil || resolved.Validate(args) == nil
}
