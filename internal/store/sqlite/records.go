package sqlite

import (
	"bytes"
	"context"
	"database/sql"
	"time"

	"github.com/mcpack-dev/mcpack/internal/store"
)

// live selects an owner's record by key and the time now. One kept for good has no expiry.
const live = `owner = ? AND key = ? AND (expires IS NULL OR expires > ?)`

// PutRecord implements [store.Records].
func (s *Store) PutRecord(ctx context.Context, owner, key string, value []byte, ttl time.Duration) error {
	return s.write(ctx, func(tx *sql.Tx) error { return putRecord(ctx, tx, owner, key, value, ttl) })
}

func putRecord(ctx context.Context, tx *sql.Tx, owner, key string, value []byte, ttl time.Duration) error {
	expires := sql.NullInt64{Int64: time.Now().Add(ttl).UnixMicro(), Valid: ttl != 0}
	if _, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)`, owner, key, value, expires); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `DELETE FROM records WHERE rowid IN (
		SELECT rowid FROM records WHERE owner = ? AND expires IS NOT NULL ORDER BY expires DESC LIMIT -1 OFFSET ?)`, owner, store.ExpiringRecords)
	return err
}

// GetRecord implements [store.Records].
func (s *Store) GetRecord(ctx context.Context, owner, key string) (value []byte, err error) {
	err = s.read(ctx, func(db *sql.DB) error {
		return scanRecord(ctx, db, `SELECT value FROM records WHERE `+live, owner, key, &value)
	})
	return value, err
}

// TakeRecord implements [store.Records].
func (s *Store) TakeRecord(ctx context.Context, owner, key string) ([]byte, error) {
	var value []byte
	err := s.write(ctx, func(tx *sql.Tx) error {
		return scanRecord(ctx, tx, `DELETE FROM records WHERE `+live+` RETURNING value`, owner, key, &value)
	})
	if err != nil {
		return nil, err // the record may still be there for another to take
	}
	return value, nil
}

// SwapRecord implements [store.Records].
func (s *Store) SwapRecord(ctx context.Context, owner, key string, old, value []byte) (bool, error) {
	var current []byte
	err := s.write(ctx, func(tx *sql.Tx) error {
		if err := scanRecord(ctx, tx, `SELECT value FROM records WHERE `+live, owner, key, &current); err != nil || !bytes.Equal(current, old) {
			return err
		}
		return putRecord(ctx, tx, owner, key, value, 0)
	})
	return err == nil && bytes.Equal(current, old), err
}

func scanRecord(ctx context.Context, q querier, query, owner, key string, value *[]byte) error {
	return eachRow(ctx, q, func(rows *sql.Rows) error { return rows.Scan(value) }, query, owner, key, time.Now().UnixMicro())
}
