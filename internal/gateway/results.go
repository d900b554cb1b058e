package gateway

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/results"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

func (x *exchange) shrink(ctx context.Context, view *discovery.View, tool *catalog.Tool, call discovery.Call, raw json.RawMessage) json.RawMessage {
	out := x.shrinker.Shrink(ctx, results.Call{
		Owner: x.req.Owner, Name: tool.Name, Tool: tool.Original, Description: tool.Description, Arguments: call.Arguments, Budget: x.setup.budget(tool),
	}, raw)
	if out.ID != "" {
		view.Tally.Add(usage.Shrunk, "", 1)
		view.Tally.Add(usage.OriginalTokens, "", out.OriginalTokens)
		view.Tally.Add(usage.PreviewTokens, "", out.SentTokens)
	}
	return out.Result
}

func (x *exchange) readResult(ctx context.Context, call discovery.Call, start time.Time) (json.RawMessage, error) {
	if reader := x.farReader(ctx, call); reader != "" {
		call.Name = reader
		return x.run(ctx, call, start)
	}
	permitted := func(name string) bool {
		if !x.setup.roles.Configured() {
			return true
		}
		view, err := x.viewWith(ctx, name) // another replica may have made the result
		return err == nil && view.Tools.Lookup(name) != nil
	}
	out := x.shrinker.Read(ctx, x.req.Owner, call.Arguments, permitted, x.setup.cfg.Results.MaxTokens)
	tally := x.view().Tally
	tally.Add(usage.Reads, "", 1)
	if tally.Add(usage.ReadTokens, "", out.SentTokens); out.ID == "" {
		x.observe(call.Name, Failed, start)
	} else {
		x.observe(call.Name, OK, start)
	}
	return out.Result, nil
}

// noteFarResult remembers a result that an upstream mcpack has stored. Its
// preview tells the model to call read_result, which then means that server's.
func (x *exchange) noteFarResult(ctx context.Context, tool *catalog.Tool, result json.RawMessage) {
	if id, b := rawjson.ObjectOf(rawjson.Field(result, "_meta")).Object("mcpack/result").Text("id"), x.setup.backend(tool.Server); id != "" && b != nil {
		reader := map[string]string{"reader": discovery.WrappedName(b.prefix + discovery.ReadResultTool)}
		_ = x.opts.Store.SaveSession(ctx, x.req.Owner, farKey(id), reader, x.setup.cfg.Results.TTL) // the tool can still be called by that name
	}
}

// farReader returns the upstream tool that has the result, or "" if it is ours.
func (x *exchange) farReader(ctx context.Context, call discovery.Call) string {
	fields, _ := x.opts.Store.LoadSession(ctx, x.req.Owner, farKey(rawjson.ObjectOf(call.Arguments).Text("id")), x.setup.cfg.Results.TTL)
	return fields["reader"]
}

// farKey leaves out the suffix that picks a view of a result, such as ".json".
func farKey(id string) string {
	id, _, _ = strings.Cut(id, ".")
	return "far_" + catalog.Digest([]byte(id))
}
