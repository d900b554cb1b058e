package sqlite

import (
	"context"
	"database/sql"
	"time"

	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// AddUsage implements [usage.Sink].
func (s *Store) AddUsage(ctx context.Context, c usage.Counters) error {
	if len(c) == 0 {
		return nil
	}
	return s.write(ctx, func(tx *sql.Tx) error { return s.addCounters(ctx, tx, c) })
}

func (s *Store) addCounters(ctx context.Context, tx *sql.Tx, c usage.Counters) error {
	add, err := tx.PrepareContext(ctx, `INSERT INTO counters VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET n = n + excluded.n`)
	if err != nil {
		return err
	}
	defer add.Close()
	missed := map[string]bool{}
	for k, n := range store.KeptCounters(c, s.opts.Cutoff()) {
		if _, err := add.ExecContext(ctx, k.Day, k.Owner, k.Role, k.Metric, k.Name, n); err != nil {
			return err
		}
		if k.Metric == usage.MissedQuery {
			missed[k.Owner] = true
		}
	}
	for owner := range missed {
		_, err := tx.ExecContext(ctx, `DELETE FROM counters WHERE owner = ?1 AND metric = ?2 AND (day, role, name) IN (
			SELECT day, role, name FROM counters WHERE owner = ?1 AND metric = ?2 ORDER BY n DESC, day DESC LIMIT -1 OFFSET ?3)`,
			owner, usage.MissedQuery, store.MissedQueries)
		if err != nil {
			return err
		}
	}
	return nil
}

// Usage implements [store.Store].
func (s *Store) Usage(ctx context.Context, scope store.Scope) (usage.Counters, error) {
	var c usage.Counters
	where, args := within(scope)
	err := s.read(ctx, func(db *sql.DB) (err error) {
		c, err = scanCounters(ctx, db, `SELECT `+counterColumns+` FROM counters WHERE `+where, args...)
		return err
	})
	if err != nil {
		return nil, err
	}
	return store.KeptCounters(c, s.opts.Cutoff()), nil
}

const counterColumns = `day, owner, role, metric, name, n`

func scanCounters(ctx context.Context, q querier, query string, args ...any) (usage.Counters, error) {
	c := usage.Counters{}
	return c, eachRow(ctx, q, func(rows *sql.Rows) error {
		var k usage.Key
		var n int64
		err := rows.Scan(&k.Day, &k.Owner, &k.Role, &k.Metric, &k.Name, &n)
		c[k] = n
		return err
	}, query, args...)
}

func within(scope store.Scope) (where string, args []any) {
	if scope.Everyone {
		return `true`, nil
	}
	return `owner = ?`, []any{scope.Owner}
}

// RecordPack implements [store.Store].
func (s *Store) RecordPack(ctx context.Context, run usage.PackRun) error {
	run = store.KeptRun(run)
	return s.write(ctx, func(tx *sql.Tx) error {
		if err := s.addCounters(ctx, tx, run.Counters()); err != nil {
			return err
		}
		return s.addRuns(ctx, tx, run.Owner, run)
	})
}

const packColumns = `owner, at, source, title, query, raw_tokens, clean_tokens, final_tokens`

func (s *Store) addRuns(ctx context.Context, tx *sql.Tx, owner string, runs ...usage.PackRun) error {
	for _, r := range runs {
		if r.At.Before(s.opts.Cutoff()) {
			continue
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO packs (`+packColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
			owner, r.At.UnixMicro(), r.Source, r.Title, r.Query, r.RawTokens, r.CleanTokens, r.FinalTokens)
		if err != nil {
			return err
		}
	}
	_, err := tx.ExecContext(ctx, `DELETE FROM packs WHERE id IN (
		SELECT id FROM packs WHERE owner = ? ORDER BY at DESC, id DESC LIMIT -1 OFFSET ?)`, owner, store.PackRuns)
	return err
}

// RecentPacks implements [store.Store].
func (s *Store) RecentPacks(ctx context.Context, scope store.Scope, limit int) ([]usage.PackRun, error) {
	var runs []usage.PackRun
	where, args := within(scope)
	args = append(args, s.opts.Cutoff().UnixMicro(), max(limit, 0))
	err := s.read(ctx, func(db *sql.DB) error {
		runs = []usage.PackRun{}
		return eachRow(ctx, db, func(rows *sql.Rows) error {
			var r usage.PackRun
			var at int64
			err := rows.Scan(&r.Owner, &at, &r.Source, &r.Title, &r.Query, &r.RawTokens, &r.CleanTokens, &r.FinalTokens)
			r.At = time.UnixMicro(at).UTC()
			runs = append(runs, r)
			return err
		}, `SELECT `+packColumns+` FROM packs WHERE `+where+` AND at >= ? ORDER BY at DESC, id DESC LIMIT ?`, args...)
	})
	return runs, err
}
