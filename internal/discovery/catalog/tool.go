// Package catalog holds tool definitions as immutable, searchable snapshots.
// Definitions stay raw JSON, so nothing that a server declared is lost.
package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
)

// A Tool is one definition. Do not change it once it is in a [Snapshot].
type Tool struct {
	// Name is what callers, roles and other patterns know the tool by.
	Name string
	// Server is the upstream's name in the config; empty in the library and for built-in tools.
	Server string
	// Original is the tool's name on its own server.
	Original    string
	Title       string
	Description string
	// Params are the names of the top-level arguments.
	Params []string
	// ReadOnly starts as the server's hint; a config may overrule it.
	ReadOnly bool
	// Builtin marks mcpack's own tools, which a client would not have without it.
	Builtin bool
	// Fault says what was wrong with the input schema, if it had to be replaced.
	Fault string

	def        rawjson.Object
	properties rawjson.Object
	required   []string
	chars      int
}

// Parse reads one entry of a tools/list result, in compact JSON. A tool whose input schema is
// unusable gets one that accepts any object, since clients reject a whole list
// for one bad schema.
func Parse(def json.RawMessage) (*Tool, error) {
	o, err := rawjson.ParseObject(def)
	if err != nil {
		return nil, fmt.Errorf("tool definition is %w", err)
	}
	t := &Tool{Name: o.Text("name"), Title: o.Text("title"), Description: o.Text("description"), def: o, chars: utf8.RuneCount(def)}
	if t.Original = t.Name; t.Name == "" {
		return nil, errors.New("tool definition has no name")
	}
	annotations := o.Object("annotations")
	if t.ReadOnly = annotations.Bool("readOnlyHint"); t.Title == "" {
		t.Title = annotations.Text("title")
	}
	schema, fault := repairSchema(o.Get("inputSchema"))
	if t.Fault = fault; fault != "" {
		t.def = o.With("inputSchema", schema.JSON())
	}
	t.properties = schema.Object("properties")
	for _, m := range t.properties {
		t.Params = append(t.Params, m.Key)
	}
	for _, name := range schema.Array("required") {
		t.required = append(t.required, rawjson.String(name))
	}
	return t, nil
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
	return schema, fault
}

// Definition returns the definition as its server gave it, under t.Name and
// with t.ReadOnly as its hint.
func (t *Tool) Definition() rawjson.Object {
	def := t.def.With("name", rawjson.Quote(t.Name))
	if hints := def.Object("annotations"); hints.Bool("readOnlyHint") != t.ReadOnly {
		def = def.With("annotations", hints.With("readOnlyHint", rawjson.Must(t.ReadOnly)).JSON())
	}
	return def
}

// InputSchema returns the schema of the arguments, whole.
func (t *Tool) InputSchema() json.RawMessage { return t.def.Get("inputSchema") }

// Chars is the length of the server's own definition, as compact JSON.
func (t *Tool) Chars() int { return t.chars }

// Destructive follows the protocol's default: a tool that is not read-only may
// destroy things unless it says otherwise.
func (t *Tool) Destructive() bool {
	return !t.ReadOnly && string(t.def.Object("annotations").Get("destructiveHint")) != "false"
}

// Missing returns the required arguments that args lacks.
func (t *Tool) Missing(args json.RawMessage) (names []string) {
	for _, name := range t.required {
		// Some schema generators mark an argument required although it has a default.
		if name != "" && rawjson.Field(args, name) == nil && rawjson.Field(t.properties.Get(name), "default") == nil {
			names = append(names, name)
		}
	}
	return names
}

// Summary is the first sentence of the description, on one short line.
func (t *Tool) Summary() string {
	const maxRunes = 100
	text := strings.TrimSpace(t.Description)
	if text == "" {
		text = t.Title
	}
	text, _, _ = strings.Cut(text, "\n\n")
	for _, stop := range []string{". ", ".\n", ".\r", "。"} {
		if i := strings.Index(text, stop); i > 0 {
			text = strings.TrimSpace(text[:i+len(stop)])
		}
	}
	if strings.ContainsAny(text, "\n\r\t") || strings.Contains(text, "  ") {
		text = strings.Join(strings.Fields(text), " ")
	}
	return str.ClipChars(text, maxRunes)
}

// Digest is a short name for one version of a schema or other text.
func Digest(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}
