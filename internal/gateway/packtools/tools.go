// Package packtools is the pack, search_docs, pack_content, stats and reset_stats
// tools, free of any MCP SDK. It adds to package pack what a server needs: the
// choice of engine, the rules on files and folders, a cache for paging, and the history.
package packtools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/worker"
	"github.com/mcpack-dev/mcpack/internal/gateway/packtools/ctxpack"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
	"github.com/mcpack-dev/mcpack/pack"
)

// The values of Config.Engine.
const (
	EngineBuiltin = "builtin"
	EngineCtxpack = "ctxpack"
)

// History keeps each owner's runs. The local user is the empty owner.
type History interface {
	RecordPack(ctx context.Context, run usage.PackRun) error
	Savings(ctx context.Context, owner string) (usage.Savings, error)
	Reset(ctx context.Context, owner string) error
}

// Config sets up Tools. The zero value suits a server on stdio, without history or paging.
type Config struct {
	// Engine is EngineBuiltin, which empty means, or EngineCtxpack. Over HTTP it is always built in.
	Engine string
	// AllowDirs are folders in which any file may be opened.
	AllowDirs []string
	// OverHTTP says that callers are not the machine's own user. They get no
	// files outside AllowDirs and, without AllowPrivate, only public addresses.
	OverHTTP     bool
	AllowPrivate bool
	// MaxTokens is the page size for a call that gives none. Zero means the whole.
	MaxTokens int
	// Workplaces, unless nil, yields the folders that the client works in, which search_docs may search on stdio.
	Workplaces func(context.Context) iter.Seq[string]
	// CacheDir keeps the compiled PDF reader, fetched pages and indexes.
	CacheDir string
	// Browser may be nil, and belongs to the caller.
	Browser *pack.Browser
	// Embedder, unless nil, returns the model that reorders passages, or nil while there is none.
	Embedder func() pack.Embedder
	Logger   *slog.Logger
	History  History
}

// Tools serves the tools. It is safe for concurrent use.
type Tools struct {
	cfg      Config
	external ctxpack.Engine
	cache    cache
	trimmer  trimmer
	searches *worker.Queue
}

// New does no work until the first call.
func New(cfg Config) *Tools {
	if cfg.Logger == nil {
		cfg.Logger = slog.New(slog.DiscardHandler)
	}
	if cfg.OverHTTP && cfg.Engine == EngineCtxpack {
		cfg.Logger.Warn("ctxpack fetches without address checks, so the built-in engine is used over HTTP")
		cfg.Engine = EngineBuiltin
	}
	return &Tools{cfg: cfg, searches: worker.NewQueue(maxSearches, maxOwnSearches)}
}

// Call runs a tool for owner, and returns a whole CallToolResult. A failure is a result with isError.
func (t *Tools) Call(ctx context.Context, owner, name string, args json.RawMessage) (result json.RawMessage) {
	// One hostile page must not take down every server behind the gateway.
	defer func() {
		if cause := recover(); cause != nil {
			t.cfg.Logger.Error("a pack tool panicked", "tool", name, "cause", cause, "stack", string(debug.Stack()))
			result = failure(&pack.Error{Code: pack.CodeRuntime, Message: "mcpack failed on this input; read it another way, and please report it"})
		}
	}()
	var reply json.RawMessage
	var err error
	switch name {
	case "pack", "pack_content":
		reply, err = t.callPack(ctx, owner, name, args)
	case "search_docs":
		return t.callSearch(ctx, owner, args)
	case "stats":
		reply, err = t.stats(ctx, owner)
	case "reset_stats":
		reply, err = t.reset(ctx, owner)
	default:
		err = usageErrorf("there is no tool %q here; use pack, search_docs, pack_content, stats or reset_stats", name)
	}
	if err != nil {
		return failure(err)
	}
	return rpc.Result{Text: string(reply), Structured: reply}.JSON()
}

func (t *Tools) callPack(ctx context.Context, owner, name string, args json.RawMessage) (json.RawMessage, error) {
	req, err := parseRequest(name, args, t.cfg.MaxTokens)
	if err != nil {
		return nil, err
	}
	req.Owner = owner
	defer t.trimmer.after(time.Now())
	result, err := t.Pack(ctx, req)
	if err != nil {
		return nil, err
	}
	return result.JSON()
}

var errNoHistory = &pack.Error{Code: pack.CodeRuntime, Message: "no history is kept, because the store could not be opened; run mcpack doctor"}

func (t *Tools) stats(ctx context.Context, owner string) (json.RawMessage, error) {
	if t.cfg.History == nil {
		return nil, errNoHistory
	}
	savings, err := t.cfg.History.Savings(ctx, owner)
	if err != nil {
		return nil, t.historyError(err)
	}
	return rawjson.Encode(savings)
}

func (t *Tools) reset(ctx context.Context, owner string) (json.RawMessage, error) {
	if t.cfg.History == nil {
		return nil, errNoHistory
	}
	if err := t.cfg.History.Reset(ctx, owner); err != nil {
		return nil, t.historyError(err)
	}
	return json.RawMessage(`{"ok":true,"message":"The savings history was erased."}`), nil
}

// historyError keeps the cause, which may name the store's address, from the model.
func (t *Tools) historyError(err error) error {
	t.cfg.Logger.Warn("the history is not available", "error", err)
	return &pack.Error{Code: pack.CodeRuntime, Message: "the history is not available; try again, or run mcpack doctor", Retriable: true}
}

func usageErrorf(format string, args ...any) error {
	return &pack.Error{Code: pack.CodeUsage, Message: fmt.Sprintf(format, args...)}
}

func failure(err error) json.RawMessage {
	coded, ok := errors.AsType[*pack.Error](err)
	if !ok {
		coded = &pack.Error{Code: pack.CodeRuntime, Message: err.Error(), Retriable: true}
	}
	return rpc.Result{Text: coded.Error(), Structured: rawjson.Must(coded), IsError: true}.JSON()
}
