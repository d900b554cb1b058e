package sqlite

import (
	"context"
	"database/sql"
	"time"

	"github.com/mcpack-dev/mcpack/internal/store/activity"
)

// AddCalls implements [activity.Store].
func (s *Store) AddCalls(ctx context.Context, batches []activity.Batch) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		var id int64
		if err := tx.QueryRowContext(ctx, `SELECT max(?, coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'calls'), 0))`, time.Now().UnixMicro()).Scan(&id); err != nil {
			return err
		}
		totals := map[string]int64{}
		for _, b := range batches {
			total, known := totals[b.Owner]
			if !known {
				err := tx.QueryRowContext(ctx, `SELECT coalesce((SELECT total FROM calls WHERE owner = ? ORDER BY id DESC LIMIT 1), 0)`, b.Owner).Scan(&total)
				if err != nil {
					return err
				}
			}
			id++
			totals[b.Owner] = total + int64(b.Count)
			_, err := tx.ExecContext(ctx, `INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?)`, id, b.Owner, b.Newest, b.Count, totals[b.Owner], b.Body)
			if err != nil {
				return err
			}
		}
		for owner, total := range totals {
			_, err := tx.ExecContext(ctx, `DELETE FROM calls WHERE owner = ?1 AND id < (
				SELECT id FROM calls WHERE owner = ?1 AND total > ?2 ORDER BY id LIMIT 1)`, owner, total-activity.Kept)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Calls implements [activity.Store].
func (s *Store) Calls(ctx context.Context, w activity.Window) (batches []activity.Batch, err error) {
	// The plus keeps SQLite from going by the index of times, and sorting all that it finds.
	where, args := `id > ? AND id < ? AND +newest >= ?`, []any{w.After, w.Before, s.opts.Cutoff().UnixMicro()}
	if w.Owner != "" {
		where, args = where+` AND owner = ?`, append(args, w.Owner)
	}
	err = s.read(ctx, func(db *sql.DB) error {
		batches = nil
		return eachRow(ctx, db, func(rows *sql.Rows) error {
			var b activity.Batch
			err := rows.Scan(&b.ID, &b.Owner, &b.Newest, &b.Count, &b.Body)
			batches = append(batches, b)
			return err
		}, `SELECT id, owner, newest, count, body FROM calls WHERE `+where+` ORDER BY id DESC LIMIT ?`, append(args, w.Limit)...)
	})
	return batches, err
}
