// Package store is the contract between the gateway and the places where it
// keeps state. The back ends are its sub-packages.
package store

import (
	"context"
	"log/slog"
	"time"

	"github.com/mcpack-dev/mcpack/internal/store/activity"
	"github.com/mcpack-dev/mcpack/internal/store/session"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// A Store holds sessions, records, big results, rate limits, calls and usage. It is safe for
// concurrent use, and for use by several processes at once. An owner is the
// name of an authenticated caller, or empty for the local user.
type Store interface {
	session.Store
	usage.Sink
	activity.Store
	Records

	// PutResult stores body whole, or returns an error.
	PutResult(ctx context.Context, owner, id string, body []byte) error
	// GetResult does not find a result that has expired or is another owner's.
	GetResult(ctx context.Context, owner, id string) (body []byte, found bool, err error)

	// Allow takes one request from an owner's allowance of perMinute. When none
	// is left it says how long to wait.
	Allow(ctx context.Context, owner string, perMinute int) (wait time.Duration, err error)

	// RecordPack adds a run to the history, and its counters to the usage.
	RecordPack(ctx context.Context, run usage.PackRun) error
	// RecentPacks returns up to limit runs in scope, newest first.
	RecentPacks(ctx context.Context, scope Scope, limit int) ([]usage.PackRun, error)
	// Usage returns the counters in scope.
	Usage(ctx context.Context, scope Scope) (usage.Counters, error)
	// ResetUsage erases the counters, calls and packs in scope.
	ResetUsage(ctx context.Context, scope Scope) error

	// Ping reports whether the store can be used now.
	Ping(ctx context.Context) error
	// CheckWrite finds a store that can be read and not written. It keeps and evicts nothing.
	CheckWrite(ctx context.Context) error
	Close() error
}

// A Scope selects one owner's usage, or everyone's.
type Scope struct {
	Owner    string
	Everyone bool
}

// Options bound what a store keeps.
type Options struct {
	ResultTTL time.Duration
	// MaxResultBytes is the total size of stored results. See [Evictions].
	MaxResultBytes int64
	// Retention is how long daily counters, calls and pack runs are kept. See [usage.Key.Expired].
	Retention time.Duration
	Log       *slog.Logger
}
