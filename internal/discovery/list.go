package discovery

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
)

// The names of the tools that mcpack itself answers.
const (
	SearchTool       = "search_tools"
	CallTool         = "call_tool"
	CallReadOnlyTool = "call_readonly_tool"
	ReadResultTool   = "read_result"
)

// WrappedName returns the name that a wrapped server's tool goes by: its own,
// unless that is one of ours.
func WrappedName(name string) string {
	switch name {
	case SearchTool, CallTool, CallReadOnlyTool, ReadResultTool:
		return "upstream__" + name
	}
	return name
}

// maxNamesChars bounds a run of names in a description or a hint. It fits about
// 40 servers, and every conversation pays for it.
const maxNamesChars = 450

// Claude Code defers tools behind its own search unless they opt out, which
// would put a search in front of the search.
const alwaysLoad = `"_meta":{"anthropic/alwaysLoad":true}`

const callSchema = `"inputSchema":{"type":"object","properties":{"name":{"type":"string"},"arguments":{"type":"object","additionalProperties":true}},"required":["name"]}`

const (
	callDefinition = `{"name":"call_tool","description":"Run a tool that search_tools found, with arguments that fit its schema.",` +
		callSchema + `,` + alwaysLoad + `}`
	callReadOnlyDefinition = `{"name":"call_readonly_tool","description":"Like call_tool, for tools with readOnlyHint. Prefer it for those.",` +
		callSchema + `,"annotations":{"readOnlyHint":true},` + alwaysLoad + `}`
	searchDefinition = `{"name":"search_tools","description":%s,"inputSchema":{"type":"object","properties":{` +
		`"query":{"type":"string","description":"What you want to do, in English, or exact tool names"},` +
		`"server":{"type":"string","description":"Narrows to it; alone, lists its tools"},"offset":{"type":"integer"},"limit":{"type":"integer"},` +
		`"session_id":{"type":"string","description":"From your last search"},"refresh":{"type":"boolean"}}},` +
		`"annotations":{"readOnlyHint":true},` + alwaysLoad + `}`
)

// Instructions is the guidance for a server's instructions. Some clients show
// only the first 240 characters.
func (e *Engine) Instructions() string {
	switch e.cfg.Expose {
	case Lazy:
		return "Most tools here are not listed. Call search_tools with what you want to do, then run a result with call_tool, " +
			"or call_readonly_tool if it is read-only. Search before you conclude that no tool exists."
	case SearchOnly:
		return "Most tools here are not listed. Call search_tools with what you want to do, then call a result by its name."
	}
	return ""
}

// List returns the definitions for tools/list, and counts their cost. They
// never depend on what was searched or called.
func (v *View) List() []json.RawMessage {
	defs := v.Definitions()
	connection := v.caller.Connection
	if connection == nil {
		connection = &Connection{}
	}
	_, baseline := v.Tools.Baseline()
	connection.count(v.Tally, baseline, utf8.RuneCount(rawjson.Array(defs)))
	if cfg := v.engine.cfg; cfg.Semantic != nil && cfg.SemanticWait == 0 && cfg.Expose != All {
		cfg.Semantic.Warm(v.Tools)
	}
	return defs
}

// Definitions is [View.List] without its side effects.
func (v *View) Definitions() []json.RawMessage {
	cfg := v.engine.cfg
	var defs []json.RawMessage
	switch cfg.Expose {
	case SearchOnly:
		return append(defs, v.searchDefinition("call them by name"))
	case Lazy:
		defs = append(defs, v.searchDefinition("run them with call_tool"), json.RawMessage(callDefinition), json.RawMessage(callReadOnlyDefinition))
	}
	if cfg.Own != nil {
		defs = append(defs, cfg.Own(v)...)
	}
	apps := ShowsApps(v.caller.Capabilities)
	for doc, t := range v.permitted.Tools {
		// A client renders the views, and lets them call the tools, only of what it finds listed.
		if listed := v.engine.Lists(t) && !t.AppOnly || apps && (t.AppOnly || t.ViewURI != ""); !listed {
			continue
		}
		def := t.Definition().With("name", rawjson.Quote(v.listedName(doc)))
		if cfg.Shrinks != nil && cfg.Shrinks(t) {
			def = def.Without("outputSchema") // a preview could not conform to it
		}
		defs = append(defs, def.JSON())
	}
	return defs
}

// Shadows reports whether a server's tool has the very name of one of ours, as it can with verbatim names.
func (v *View) Shadows(name string) bool {
	if !v.engine.cfg.VerbatimNames {
		return false
	}
	t := v.catalog.Tools.Lookup(name)
	return t != nil && t.Name == name
}

func (v *View) listedName(doc int) string {
	switch t := v.permitted.Tools[doc]; {
	case v.engine.cfg.VerbatimNames:
		return t.Name
	case t.AppOnly && WrappedName(t.Original) == t.Original && v.permitted.Lookup(t.Original) == t:
		return t.Original // which is the name that its view calls
	}
	return v.permitted.ListedName(doc)
}

// Lists reports whether t is listed under its own name, to those who may use it.
func (e *Engine) Lists(t *catalog.Tool) bool {
	return e.cfg.Expose == All || e.cfg.Expose == Lazy && (e.cfg.Pinned.Has(t) || t.Interactive && e.cfg.ClientConfirms)
}

func (v *View) searchDefinition(then string) json.RawMessage {
	again := "its exact name, or with refresh"
	if v.engine.cfg.FullDetail {
		again = "with refresh"
	}
	text := "Find tools that are not listed and get their schemas, then " + then +
		". A schema is sent once (later: loaded: true); to get it again, search " + again + "."
	if names := v.serverNames(); len(names) > 0 {
		text += " Servers: " + joinWithin(names) + "."
	}
	return fmt.Appendf(nil, searchDefinition, rawjson.Quote(text))
}

func (v *View) serverNames() (names []string) {
	for _, s := range v.servers() {
		names = append(names, s.Name)
	}
	return names
}

// joinWithin joins as many names as fit the budget, and counts the rest.
func joinWithin(names []string) string { return joinUpTo(names, maxNamesChars) }

func joinUpTo(names []string, budget int) string {
	size := 0
	for i, name := range names {
		if size += len(name) + len(", "); size > budget {
			return strings.Join(append(names[:i:i], fmt.Sprintf("and %d more", len(names)-i)), ", ")
		}
	}
	return strings.Join(names, ", ")
}
