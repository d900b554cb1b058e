package discovery

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

const (
	maxSuggestions = 3
	// maxEchoedName keeps a made-up name from coming back at any length.
	maxEchoedName = 200
)

// A Call is a tools/call request with call_tool unwrapped.
type Call struct {
	Name string
	// Arguments is an object, or nil if none were given.
	Arguments json.RawMessage
	// Via is call_tool or call_readonly_tool; empty for a direct call.
	Via string

	sessionID string
}

// A Refusal is a call that was not made. Its message is for the model.
type Refusal struct {
	Message string
	// Denied is the tool that exists but is not allowed, for the operator's eyes only.
	Denied *catalog.Tool
}

func refuse(format string, args ...any) *Refusal {
	return &Refusal{Message: fmt.Sprintf(format, args...)}
}

// DirectCall reads a tools/call request in which no name has a meaning of ours.
func DirectCall(name string, arguments json.RawMessage) (Call, *Refusal) {
	arguments, ok := objectOf(arguments)
	if !ok {
		return Call{}, refuse("The arguments must be a JSON object.")
	}
	return Call{Name: name, Arguments: arguments}, nil
}

// ParseCall reads the name and arguments of a tools/call request.
func ParseCall(name string, arguments json.RawMessage) (Call, *Refusal) {
	call, refusal := DirectCall(name, arguments)
	if refusal != nil || name != CallTool && name != CallReadOnlyTool {
		return call, refusal
	}
	outer := rawjson.ObjectOf(call.Arguments)
	call = Call{Name: outer.Text("name"), Via: name, sessionID: outer.Text("session_id")}
	if call.Name == CallTool || call.Name == CallReadOnlyTool {
		return call, refuse("Call %s directly, not through %s.", call.Name, name)
	}
	if call.Name == "" {
		return call, refuse(`%s needs "name": the name of a tool that search_tools found.`, name)
	}
	if stray := outer.Without("name", "arguments", "session_id"); len(stray) > 0 && !outer.Has("arguments") {
		return call, refuse(`%s does not take %q. Put the tool's own arguments in an object under "arguments".`, name, str.ClipChars(stray[0].Key, maxEchoedName))
	}
	var ok bool
	if call.Arguments, ok = objectOf(outer.Get("arguments")); !ok {
		return call, refuse(`"arguments" must be a JSON object, such as {"id": 1}.`)
	}
	if call.Arguments == nil {
		call.Arguments = json.RawMessage("{}")
	}
	return call, nil
}

// objectOf accepts an object, nothing, or an object in a string, as some clients send it.
func objectOf(value json.RawMessage) (json.RawMessage, bool) {
	if rawjson.IsString(value) {
		if value = bytes.TrimSpace([]byte(rawjson.String(value))); len(value) > 0 && !rawjson.Valid(value) {
			return nil, false
		}
	}
	if rawjson.IsNull(value) {
		return nil, true
	}
	return value, rawjson.IsObject(value)
}

// Resolve finds the tool that a call names, and checks that the caller may run
// it by this route and with these arguments. It counts what it refuses.
func (v *View) Resolve(call Call) (*catalog.Tool, *Refusal) {
	t := v.Lookup(call.Name)
	if t != nil && t.AppOnly && call.Via != "" {
		t = nil
	}
	if t == nil {
		// A forbidden tool must read exactly like a missing one.
		return nil, v.Deny(v.catalog.Tools.Lookup(call.Name), "Unknown tool: "+str.ClipChars(call.Name, maxEchoedName)+v.suggest(call.Name))
	}
	if call.Via == CallReadOnlyTool && !t.ReadOnly {
		return t, v.Deny(t, t.Name+" is not marked read-only. Run it with call_tool.")
	}
	if call.Via != "" && t.Interactive && v.engine.cfg.ClientConfirms {
		return t, v.Deny(t, t.Name+" needs the user's confirmation. It is listed, so call it directly by its name.")
	}
	if missing := t.Missing(call.Arguments); len(missing) > 0 && !t.Builtin { // which have coded errors of their own
		v.Tally.Call(t.Name, 0, true)
		return t, refuse("%s lacks required arguments: %s.\n%s", t.Name, strings.Join(missing, ", "), SchemaNote(t))
	}
	return t, nil
}

// Deny counts a denial of t, if there is such a tool, and returns it as a refusal.
func (v *View) Deny(t *catalog.Tool, message string) *Refusal {
	if t != nil {
		v.Tally.Add(usage.Denials, t.Name, 1)
	}
	return &Refusal{Message: message, Denied: t}
}

// suggest names permitted tools that share the bare name, or that it misspells.
func (v *View) suggest(name string) string {
	if len(name) > maxEchoedName {
		return ""
	}
	docs := v.Tools.Spelled(name)
	if len(docs) == 0 {
		var names []string
		for _, t := range v.Tools.Tools {
			names = append(names, t.Name, t.Original)
		}
		docs = v.Tools.Named(rank.Nearest(name, names))
	}
	var names []string
	for _, doc := range docs[:min(len(docs), maxSuggestions)] {
		names = append(names, v.Tools.Tools[doc].Name)
	}
	if len(names) == 0 {
		return ""
	}
	return "\nDid you mean " + strings.Join(names, " or ") + "?"
}
