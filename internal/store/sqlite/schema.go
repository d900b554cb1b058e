package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// schemaVersion is kept as the database's user_version. A change to the schema
// adds a step to migrate, and a fixture to testdata.
const schemaVersion = 1

// Times are Unix microseconds.
const schemaV1 = `
CREATE TABLE counters (
	day INTEGER NOT NULL, owner TEXT NOT NULL, role TEXT NOT NULL, metric TEXT NOT NULL, name TEXT NOT NULL,
	n INTEGER NOT NULL,
	PRIMARY KEY (day, owner, role, metric, name)
) WITHOUT ROWID;
CREATE INDEX counters_by_owner ON counters (owner, metric);

CREATE TABLE packs (
	id INTEGER PRIMARY KEY, owner TEXT NOT NULL, at INTEGER NOT NULL,
	source TEXT NOT NULL, title TEXT NOT NULL, query TEXT NOT NULL,
	raw_tokens INTEGER NOT NULL, clean_tokens INTEGER NOT NULL, final_tokens INTEGER NOT NULL
);
CREATE INDEX packs_by_owner ON packs (owner, at);
CREATE INDEX packs_by_time ON packs (at);

CREATE TABLE results (id INTEGER PRIMARY KEY, file TEXT NOT NULL UNIQUE, size INTEGER NOT NULL, expires INTEGER NOT NULL);
CREATE INDEX results_by_expiry ON results (expires, size);

CREATE TABLE imports (name TEXT PRIMARY KEY) WITHOUT ROWID;

PRAGMA user_version = 1;`

// ErrNewerSchema means that the database belongs to a later version of mcpack.
var ErrNewerSchema = errors.New("written by a newer mcpack")

func checkVersion(ctx context.Context, q querier) (version int, err error) {
	if err = q.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version); err == nil && version > schemaVersion {
		err = fmt.Errorf("%w (schema %d, and this one reads up to %d); upgrade mcpack, or set MCPACK_HOME to another folder",
			ErrNewerSchema, version, schemaVersion)
	}
	return version, err
}

func migrate(ctx context.Context, db *sql.DB) error {
	var version int
	err := whileBusy(ctx, func() (err error) {
		// The journal mode is stored in the file, so it is set only in one that is ours to change.
		if version, err = checkVersion(ctx, db); err == nil {
			_, err = db.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
		}
		return err
	})
	if err != nil || version == schemaVersion {
		return err
	}
	return transact(ctx, db, func(tx *sql.Tx) error {
		version, err := checkVersion(ctx, tx) // another process may have been first
		if err == nil && version < 1 {
			_, err = tx.ExecContext(ctx, schemaV1)
		}
		return err
	})
}
