package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
	"github.com/mcpack-dev/mcpack/internal/results"
)

// wholeKey, in a request's _meta, says that a script of another mcpack reads the result.
const wholeKey = "mcpack/whole"

// wantsWhole reports whether the caller is a script, which parses what it gets.
// Codex's cut for themselves what they print.
func (v *visit) wantsWhole() bool {
	return v.meta.Bool(wholeKey) || strings.HasPrefix(v.meta.Text("callId"), "exec-")
}

// shrink replaces a big result by a preview, where it is the model that reads it.
func (v *visit) shrink(ctx context.Context, tool *catalog.Tool, call discovery.Call, raw json.RawMessage) json.RawMessage {
	if v.wantsWhole() {
		return raw
	}
	if call.Via != "" || !discovery.ShowsApps(v.caller.Capabilities) {
		return v.preview(ctx, tool, call, raw)
	}
	// A view knows its server's tools by their bare names, and a model by the listed ones.
	if fromView := tool.AppOnly || call.Name == tool.Original && call.Name != tool.Name; fromView {
		return raw
	}
	if tool.ViewURI == "" {
		return v.preview(ctx, tool, call, raw)
	}
	// The view draws the structured content or, if there is none, the content.
	result := rawjson.ObjectOf(raw)
	if !result.Has("structuredContent") {
		return raw
	}
	rest := v.preview(ctx, tool, call, result.Without("structuredContent").JSON())
	return rawjson.ObjectOf(rest).With("structuredContent", result.Get("structuredContent")).JSON()
}

func (v *visit) preview(ctx context.Context, tool *catalog.Tool, call discovery.Call, raw json.RawMessage) json.RawMessage {
	out := v.shrinker.Shrink(ctx, results.Call{
		Owner: v.caller.Owner, Name: tool.Name, Tool: tool.Original, Description: tool.Description, Arguments: call.Arguments, Budget: v.setup.budget(tool),
		Script: v.listedScript(),
	}, raw)
	if out.ID != "" {
		v.trail.tokens, v.trail.sent = out.OriginalTokens, out.SentTokens
		v.countPreview(out)
	}
	return out.Result
}

// budget returns the most tokens that a result of t may hold; 0 for any number.
func (s *setup) budget(t *catalog.Tool) int {
	b := s.backend(t.Server)
	if t.Builtin || b != nil && b.shadowsReader.Load() {
		return 0 // the built-in tools page for themselves, and a preview needs our read_result
	}
	budget, best := s.cfg.Results.MaxTokens, ""
	if b != nil && b.def.Results.MaxTokens != nil { // a task may outlast its server's entry
		budget = *b.def.Results.MaxTokens
	}
	for pattern, tokens := range s.cfg.Results.Tools {
		if cmp.Or(len(pattern)-len(best), strings.Compare(pattern, best)) > 0 && policy.Glob(pattern, t.Name) {
			budget, best = tokens, pattern
		}
	}
	return budget
}

func (s *setup) storesResults() bool {
	return s.cfg.Results.MaxTokens > 0 || slices.ContainsFunc(slices.Collect(maps.Values(s.cfg.Results.Tools)), func(n int) bool { return n > 0 }) ||
		slices.ContainsFunc(s.backends, func(b *backend) bool { return b.def.Results.MaxTokens != nil && *b.def.Results.MaxTokens > 0 })
}

func readResult(ctx context.Context, v *visit, call Call) (Result, error) {
	start := time.Now()
	if reader := v.farReader(ctx, call); reader != "" && reader != call.Name {
		call.Name = reader
		return v.invoke(ctx, call)
	}
	out := v.shrinker.WithModel(v.setup.passageModel()).Read(ctx, v.caller.Owner, call.Arguments, v.mayRead(ctx), v.setup.cfg.Results.MaxTokens)
	v.countRead(call.Call, out)
	outcome := OK
	if out.ID == "" {
		outcome = Failed
	}
	v.observe(call.Name, outcome, start)
	return Result{JSON: out.Result}, nil
}

// mayRead returns whether the caller may read what a tool of some name gave.
func (v *visit) mayRead(ctx context.Context) func(tool string) bool {
	return func(name string) bool {
		if !v.setup.roles.Configured() || name == outputOf(v.role()) {
			return true
		}
		view, err := v.viewWith(ctx, name) // another replica may have made the result
		return err == nil && view.Tools.Lookup(name) != nil
	}
}

// farID returns the id under which an upstream mcpack has stored a result, if it has.
func farID(result json.RawMessage) string {
	return rawjson.ObjectOf(rawjson.Field(result, "_meta")).Object("mcpack/result").Text("id")
}

// noteFarResult remembers a result that an upstream mcpack has stored. Its
// preview tells the model to call read_result, which then means that server's.
func (v *visit) noteFarResult(ctx context.Context, tool *catalog.Tool, result json.RawMessage) {
	if id, b := farID(result), v.setup.backend(tool.Server); id != "" && b != nil {
		reader := discovery.WrappedName(b.prefix + discovery.ReadResultTool)
		_ = v.opts.Store.PutRecord(ctx, v.caller.Owner, farKey(id), []byte(reader), v.setup.cfg.Results.TTL) // the tool can still be called by that name
	}
}

// farReader returns the upstream tool that has the result, or "" if it is ours.
func (v *visit) farReader(ctx context.Context, call Call) string {
	key := farKey(rawjson.ObjectOf(call.Arguments).Text("id"))
	if reader, _ := v.opts.Store.GetRecord(ctx, v.caller.Owner, key); reader != nil {
		return string(reader)
	}
	// The first release keeps these as sessions, and may be a replica beside this one.
	fields, _ := v.opts.Store.LoadSession(ctx, v.caller.Owner, key, v.setup.cfg.Results.TTL)
	return fields["reader"]
}

// farKey leaves out the suffix that picks a view of a result, such as ".json".
func farKey(id string) string {
	id, _, _ = strings.Cut(id, ".")
	return "far_" + catalog.Digest([]byte(id))
}
