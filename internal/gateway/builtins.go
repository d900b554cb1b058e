package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/gateway/packtools"
	"github.com/mcpack-dev/mcpack/internal/gateway/script"
	"github.com/mcpack-dev/mcpack/internal/results"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// ownPrefix goes before the name of a tool of ours that a server's tool answers to.
const ownPrefix = "mcpack__"

// A builtin is a tool that the gateway answers itself.
type builtin struct {
	// tool is its entry in the catalogue, where roles and confirm apply to it. It
	// is nil for one that every caller has, and that the engine lists.
	tool *catalog.Tool
	run  func(context.Context, *visit, Call) (Result, error)
}

func (g *Gateway) builtinsOf(s *setup) (map[string]builtin, error) {
	table := map[string]builtin{discovery.ReadResultTool: {run: readResult}}
	if !s.transparent {
		table[discovery.SearchTool] = builtin{run: search}
	}
	cfg := s.cfg
	if g.opts.Wrap || !cfg.Pack.Enabled {
		return table, nil
	}
	if g.opts.Strangers && cfg.Pack.Engine != packtools.EngineBuiltin {
		return nil, fmt.Errorf("the %s engine fetches for itself, so it is not offered over HTTP; use the built-in engine", cfg.Pack.Engine)
	}
	pack := packtools.New(packtools.Config{
		Engine: cfg.Pack.Engine, AllowDirs: cfg.Pack.AllowDirs, OverHTTP: g.opts.Strangers, AllowPrivate: cfg.Pack.AllowPrivate,
		MaxTokens: cfg.Results.MaxTokens, CacheDir: g.opts.Dirs.Cache, Logger: g.log,
		Browser: s.browser, Workplaces: g.workplaces, Embedder: s.passageModel,
		History: History{Store: g.opts.Store, RecordQueries: cfg.Usage.RecordQueries, flush: func() { g.usage.Flush(); g.activity.Flush() }},
	})
	for _, def := range pack.Definitions() {
		t, err := catalog.Parse(rawjson.Compact(def))
		if err != nil {
			return nil, err
		}
		t.Builtin = true
		table[t.Name] = builtin{t, func(ctx context.Context, v *visit, call Call) (Result, error) {
			return Result{pack.Call(ctx, v.caller.Owner, t.Name, call.Arguments), t}, nil
		}}
	}
	return table, nil
}

// ownDefinitions lists the built-in tools that are neither in the catalogue nor the engine's.
func (s *setup) ownDefinitions(view *discovery.View) (defs []json.RawMessage) {
	if len(s.backends) > 0 && s.storesResults() && !view.Shadows(discovery.ReadResultTool) {
		defs = append(defs, results.Definition())
	}
	if name := s.scriptName(view); name != "" {
		named := rawjson.Object{{Key: "name", Value: rawjson.Quote(name)}}
		defs = append(defs, append(named, rawjson.ObjectOf(script.Definition())...).JSON())
	}
	return defs
}

func search(ctx context.Context, v *visit, call Call) (Result, error) {
	start := time.Now()
	query, err := discovery.ParseQuery(call.Arguments)
	if err != nil {
		v.observe(call.Name, Failed, start)
		return Result{JSON: rpc.ToolResult(err.Error(), true)}, nil
	}
	v.setup.await(ctx)
	v.recheck(ctx)
	defer v.observe(call.Name, OK, start)
	return Result{JSON: rpc.ToolResult(v.setup.search(ctx, query, v.view).Text(), false)}, nil
}
