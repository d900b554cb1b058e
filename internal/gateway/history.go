package gateway

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/redis"
	"github.com/mcpack-dev/mcpack/internal/store/sqlite"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// OpenStore returns the store that cfg names. It touches nothing until first need.
func OpenStore(cfg *config.Config, dirs config.Dirs, log *slog.Logger) (store.Store, error) {
	opts := store.Options{ResultTTL: cfg.Results.TTL, MaxResultBytes: int64(cfg.Results.MaxMB) << 20, Retention: cfg.Usage.Retention, Log: log}
	if cfg.Store != "" {
		return redis.New(cfg.Store, opts)
	}
	embedded := sqlite.New(dirs.Data, opts)
	if home, err := os.UserHomeDir(); err == nil {
		embedded.ImportOnce(filepath.Join(home, ".ctxpack", "stats.jsonl"), cfg.Usage.RecordQueries)
	}
	return embedded, nil
}

// History is a store as the pack tools see it: each caller has only its own part.
type History struct {
	Store         store.Store
	RecordQueries bool

	flush func() // writes the counts that are still in memory
}

// RecordPack adds a run.
func (h History) RecordPack(ctx context.Context, run usage.PackRun) error {
	if !h.RecordQueries {
		run.Query = ""
	}
	return h.Store.RecordPack(ctx, run)
}

// Savings adds up an owner's history.
func (h History) Savings(ctx context.Context, owner string) (usage.Savings, error) {
	counters, err := h.Store.Usage(ctx, h.scope(owner))
	return counters.Savings(), err
}

// Reset erases an owner's history.
func (h History) Reset(ctx context.Context, owner string) error {
	return Erase(ctx, h.Store, h.scope(owner))
}

// Erase removes the history in scope, and what was learned from it.
func Erase(ctx context.Context, st store.Store, scope store.Scope) error {
	if err := Forget(ctx, st, scope); err != nil {
		return err
	}
	return st.ResetUsage(ctx, scope)
}

// Forget removes what the ranking has learned in scope.
func Forget(ctx context.Context, st store.Store, scope store.Scope) error {
	counters, err := st.Usage(ctx, scope) // whoever has searched is among them
	owners := map[string]bool{scope.Owner: true}
	for key := range counters {
		owners[key.Owner] = true
	}
	for owner := range owners {
		if err == nil {
			_, err = st.TakeRecord(ctx, owner, discovery.LearnedKey)
		}
	}
	return err
}

func (h History) scope(owner string) store.Scope {
	if h.flush != nil {
		h.flush()
	}
	return store.Scope{Owner: owner}
}
