package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// ResetUsage implements [store.Store]. What it erases is in none of the files afterwards.
func (s *Store) ResetUsage(ctx context.Context, scope store.Scope) error {
	where, args := within(scope)
	return s.use(ctx, func(db *sql.DB) error {
		err := transact(ctx, db, func(tx *sql.Tx) error {
			for _, table := range []string{"counters", "packs", "calls"} {
				if _, err := tx.ExecContext(ctx, `DELETE FROM `+table+` WHERE `+where, args...); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		if err := scrub(ctx, db); err != nil {
			return fmt.Errorf("the history is reset, but traces of it may remain in the file; reset it again: %w", err)
		}
		return nil
	})
}

// scrub leaves no trace of deleted rows. secure_delete alone misses the copies
// that stay behind when rows move between pages, and those in the log.
func scrub(ctx context.Context, db *sql.DB) error {
	err := whileBusy(ctx, func() error {
		_, err := db.ExecContext(ctx, `VACUUM`)
		return err
	})
	if err != nil {
		return err
	}
	return whileBusy(ctx, func() error {
		var busy, logged, moved int
		err := db.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &logged, &moved)
		if err == nil && busy != 0 {
			return errLogInUse
		}
		return err
	})
}

// tidyIfDue removes what has expired. Reads leave such things out by themselves,
// so a failure here harms no caller, and it does not wait long for a lock.
func (s *Store) tidyIfDue(ctx context.Context, db *sql.DB) {
	const patience = time.Second
	now, due := time.Now(), s.nextTidy.Load()
	if now.UnixNano() < due || !s.nextTidy.CompareAndSwap(due, now.Add(tidyEvery).UnixNano()) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := s.tidy(ctx, db); err != nil {
		s.opts.Log.Debug("expired data stays for now", "path", s.Path(), "error", err)
	}
}

func (s *Store) tidy(ctx context.Context, db *sql.DB) error {
	const oldDays, oldRuns = `counters WHERE day > 0 AND day < ?`, `packs WHERE at < ?`
	cutoff := s.opts.Cutoff()
	// Mostly there is nothing to do, and finding that out needs no write lock.
	var needed bool
	err := db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM `+oldDays+`) OR EXISTS (SELECT 1 FROM `+oldRuns+`) OR EXISTS (SELECT 1 FROM calls WHERE newest < ?2)
		OR EXISTS (SELECT 1 FROM results WHERE expires <= ?3) OR EXISTS (SELECT 1 FROM records WHERE expires <= ?3)`, usage.DayOf(cutoff), cutoff.UnixMicro(), time.Now().UnixMicro()).Scan(&needed)
	if err != nil || !needed {
		return err
	}
	var old usage.Counters
	err = transact(ctx, db, func(tx *sql.Tx) (err error) {
		if old, err = scanCounters(ctx, tx, `DELETE FROM `+oldDays+` RETURNING `+counterColumns, usage.DayOf(cutoff)); err != nil {
			return err
		}
		if err := s.addCounters(ctx, tx, old); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM `+oldRuns, cutoff.UnixMicro()); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM calls WHERE newest < ?`, cutoff.UnixMicro()); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM records WHERE expires <= ?`, time.Now().UnixMicro()); err != nil {
			return err
		}
		return s.expireResults(ctx, tx)
	})
	if err != nil || len(old) == 0 { // so the file is rewritten at most once a day
		return err
	}
	return scrub(ctx, db)
}
