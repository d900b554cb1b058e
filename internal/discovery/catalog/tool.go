// Package catalog holds tool definitions as immutable, searchable snapshots.
// Definitions stay raw JSON, so nothing that a server declared is lost.
package catalog

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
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
	// AppOnly is a tool for an MCP App's view, and not for the model.
	AppOnly bool
	// ViewURI is the resource that shows the tool's results, if it has one.
	ViewURI string
	// Interactive is a tool whose server wants the user asked before each call.
	Interactive bool
	// TaskSupport is "optional" or "required" for a tool that runs as a task in protocol 2025-11-25.
	TaskSupport string
	// Fault says what was wrong with the input schema, if it had to be mended.
	Fault string
	// Dropped names the fields that were left out for having the wrong type.
	Dropped []string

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
	o, dropped := Mend(o)
	t := &Tool{Dropped: dropped, Name: o.Text("name"), Title: o.Text("title"), Description: o.Text("description"), def: o, chars: utf8.RuneCount(def)}
	if t.Original = t.Name; t.Name == "" {
		return nil, errors.New("tool definition has no name")
	}
	annotations := o.Object("annotations")
	if t.ReadOnly = annotations.Bool("readOnlyHint"); t.Title == "" {
		t.Title = annotations.Text("title")
	}
	meta := o.Object("_meta")
	t.AppOnly, t.Interactive = AppOnly(meta.Object("ui").Get("visibility")), Interactive(meta.Get(InteractionKey))
	t.ViewURI = cmp.Or(meta.Object("ui").Text("resourceUri"), meta.Text("ui/resourceUri"))
	if support := o.Object("execution").Text("taskSupport"); support != "forbidden" {
		t.TaskSupport = support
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

// InteractionKey is the key of a tool's _meta that has Claude Code ask before every call.
const InteractionKey = "anthropic/requiresUserInteraction"

// Interactive reads the value of [InteractionKey].
func Interactive(value json.RawMessage) bool {
	return !rawjson.IsNull(value) && string(value) != "false"
}

// AppOnly reads the value of a tool's _meta.ui.visibility.
func AppOnly(visibility json.RawMessage) bool {
	isModel := func(who json.RawMessage) bool { return rawjson.String(who) == "model" }
	return !rawjson.IsNull(visibility) && !isModel(visibility) && !slices.ContainsFunc(rawjson.ArrayOf(visibility), isModel)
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

// SentChars is the length of what clients pass on to their model: the name, the description and the input schema.
func (t *Tool) SentChars() int {
	return len(t.Original) + len(t.def.Get("description")) + len(t.InputSchema())
}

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
