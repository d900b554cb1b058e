package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

// schemaVersion is kept as the database's user_version, and a later one locks an
// earlier mcpack out. So what an earlier one can ignore is an addition instead,
// and both can run on one database. Either needs a fixture in testdata.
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

// additions are applied in order. Each is known by the table that it makes.
var additions = [...]struct{ table, sql string }{{"records", `
CREATE TABLE records (owner TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, expires INTEGER, UNIQUE (owner, key));
CREATE INDEX records_by_expiry ON records (owner, expires);
ALTER TABLE results ADD COLUMN owner TEXT NOT NULL DEFAULT '';`}, {"calls", `
CREATE TABLE calls (
	id INTEGER PRIMARY KEY AUTOINCREMENT, owner TEXT NOT NULL, newest INTEGER NOT NULL, count INTEGER NOT NULL,
	total INTEGER NOT NULL, -- of the owner's calls, up to and with this batch
	body BLOB NOT NULL
);
CREATE INDEX calls_by_owner ON calls (owner);
CREATE INDEX calls_by_time ON calls (newest);`}}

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
	var steps []string
	err := whileBusy(ctx, func() (err error) {
		// The journal mode is stored in the file, so it is set only in one that is ours to change.
		if steps, err = missingSteps(ctx, db); err != nil {
			return err
		}
		_, err = db.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
		return err
	})
	if err != nil || steps == nil {
		return err
	}
	return transact(ctx, db, func(tx *sql.Tx) error {
		steps, err := missingSteps(ctx, tx) // another process may have been first
		if err != nil || steps == nil {
			return err
		}
		_, err = tx.ExecContext(ctx, strings.Join(steps, ""))
		return err
	})
}

func missingSteps(ctx context.Context, q querier) (steps []string, err error) {
	version, err := checkVersion(ctx, q)
	if err != nil {
		return nil, err
	}
	if version < 1 {
		steps = append(steps, schemaV1)
	}
	for _, a := range additions {
		var made bool
		if err := q.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = ?)`, a.table).Scan(&made); err != nil {
			return nil, err
		}
		if !made {
			steps = append(steps, a.sql)
		}
	}
	return steps, nil
}
