package config

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

const durationPattern = `^(0|([0-9.]+ ?(ns|us|ms|s|m|h) ?)+|[0-9.]+ ?d)$`

// Schema returns the config's JSON Schema, made from the same tags that the decoder reads.
func Schema() json.RawMessage {
	head := rawjson.Object{
		{Key: "$schema", Value: rawjson.Quote("https://json-schema.org/draft/2020-12/schema")},
		{Key: "title", Value: rawjson.Quote("mcpack config")},
	}
	return append(head, schemaOf(reflect.ValueOf(*Default()), "")...).JSON()
}

// schemaOf describes the type of v, whose value is the default.
func schemaOf(v reflect.Value, tag reflect.StructTag) (schema rawjson.Object) {
	set := func(key string, value any) { schema = schema.With(key, rawjson.Must(value)) }
	if doc := tag.Get("doc"); doc != "" {
		set("description", doc)
	}
	element := func() json.RawMessage {
		if tag.Get("bare") != "" {
			return json.RawMessage(`{"type":["string","number","boolean"]}`)
		}
		return schemaOf(reflect.Zero(v.Type().Elem()), "").JSON()
	}
	switch t := v.Type(); {
	case t == ignoredType:
		return schema
	case t == durationType:
		if set("type", "string"); tag.Get("loose") != "" {
			set("type", []string{"string", "number"})
		}
		set("pattern", durationPattern)
		return schema
	case t.Kind() == reflect.Pointer:
		return schemaOf(reflect.Zero(t.Elem()), tag)
	case t.Kind() == reflect.Struct:
		var properties rawjson.Object
		for field := range keysOf(t) {
			properties = properties.With(field.Tag.Get("json"), schemaOf(v.FieldByIndex(field.Index), field.Tag).JSON())
		}
		set("type", "object")
		set("properties", properties.JSON())
		set("additionalProperties", false)
		return schema
	case t.Kind() == reflect.Map:
		set("type", "object")
		set("additionalProperties", element())
	case t.Kind() == reflect.Slice:
		set("type", "array")
		set("items", element())
	case t.Kind() == reflect.Bool:
		set("type", "boolean")
	case t.Kind() == reflect.Int:
		least, _ := strconv.Atoi(tag.Get("min"))
		set("type", "integer")
		set("minimum", least)
	case tag.Get("enum") != "":
		set("enum", strings.Split(tag.Get("enum"), ","))
	default:
		set("type", "string")
	}
	if !v.IsZero() {
		set("default", v.Interface())
	}
	return schema
}
