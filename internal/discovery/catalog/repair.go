package catalog

import (
	"encoding/json"
	"slices"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

// Clients check a list against the protocol's types, and refuse all of it for
// one fault. So a field of the wrong type is mended or left out.

// Mend returns an entry of any list without the optional fields that have the wrong type, and their names.
func Mend(entry rawjson.Object) (mended rawjson.Object, dropped []string) {
	mended = entry
	for _, m := range entry {
		if m.Key == "annotations" && rawjson.IsObject(m.Value) {
			if hints, bad := Mend(rawjson.ObjectOf(m.Value)); bad != nil {
				mended, dropped = mended.With(m.Key, hints.JSON()), append(dropped, bad...)
			}
		} else if !wellTyped(m.Key, m.Value) {
			mended, dropped = mended.Without(m.Key), append(dropped, m.Key)
		}
	}
	return mended, dropped
}

func wellTyped(key string, value json.RawMessage) bool {
	switch key {
	case "title", "description", "mimeType":
		return rawjson.IsString(value)
	case "annotations", "_meta":
		return rawjson.IsObject(value)
	case "readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint", "required":
		return string(value) == "true" || string(value) == "false"
	case "size", "priority":
		return value[0] == '-' || '0' <= value[0] && value[0] <= '9'
	case "icons":
		return allHave(value, "src")
	case "arguments":
		return allHave(value, "name")
	case "execution":
		support := rawjson.Field(value, "taskSupport")
		return rawjson.IsObject(value) && (support == nil || slices.Contains([]string{"forbidden", "optional", "required"}, rawjson.String(support)))
	case "outputSchema":
		_, fault := repairSchema(value)
		return fault == ""
	}
	return true
}

// allHave reports whether value is a list of objects that each have a string at key.
func allHave(value json.RawMessage, key string) bool {
	return value[0] == '[' && !slices.ContainsFunc(rawjson.ArrayOf(value), func(e json.RawMessage) bool { return !rawjson.IsString(rawjson.Field(e, key)) })
}

func repairSchema(raw json.RawMessage) (schema rawjson.Object, fault string) {
	schema, err := rawjson.ParseObject(raw)
	if err != nil {
		fault = "its inputSchema is missing or not an object"
	} else if schema.Text("type") != "object" {
		fault = `its inputSchema lacks "type": "object"`
	}
	if fault != "" {
		schema = schema.With("type", rawjson.Quote("object"))
	}
	if p := schema.Get("properties"); p != nil && !rawjson.IsObject(p) {
		schema, fault = schema.Without("properties"), "the properties of its inputSchema are not an object"
	}
	if r := schema.Get("required"); r != nil && r[0] != '[' {
		schema, fault = schema.Without("required"), "the required list of its inputSchema is not an array"
	}
	if names := schema.Array("required"); slices.ContainsFunc(names, notString) {
		schema, fault = schema.With("required", rawjson.Array(slices.DeleteFunc(names, notString))), "the required list of its inputSchema holds more than names"
	}
	properties := schema.Object("properties")
	for _, m := range properties {
		if !rawjson.IsObject(m.Value) {
			properties = properties.With(m.Key, schemaObject(m.Value))
			schema, fault = schema.With("properties", properties.JSON()), "a property of its inputSchema is not an object"
		}
	}
	return schema, fault
}

func notString(value json.RawMessage) bool { return !rawjson.IsString(value) }

// schemaObject spells the schemas false and true as objects. Anything else takes any value.
func schemaObject(value json.RawMessage) json.RawMessage {
	if string(value) == "false" {
		return json.RawMessage(`{"not":{}}`)
	}
	return json.RawMessage(`{}`)
}
