// Package sqlite is the embedded store. Usage, calls, pack history, records and an index of
// stored results are in one database that many processes share; the results
// themselves are files beside it. Sessions and rate limits stay in memory.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/session"
)

const (
	databaseName = "mcpack.db"
	// maxLockWait is how long to wait for other processes when the context sets no earlier deadline.
	maxLockWait = 10 * time.Second
	// tidyEvery trades how long expired data stays on disk against extra transactions.
	tidyEvery = time.Minute
	// maxConnections lets reads pass a write that waits for its lock. Each has its own page cache.
	maxConnections = 4
)

// settings apply to every connection. SQLite's own wait for a lock ignores
// contexts, so it is short and whileBusy does the rest. Transactions take the
// write lock at once, because upgrading a read lock can fail without waiting.
const settings = "mode=rw&_txlock=immediate&_pragma=busy_timeout(50)&_pragma=synchronous(normal)" +
	"&_pragma=secure_delete(on)&_pragma=temp_store(memory)&_pragma=journal_size_limit(4194304)"

var errClosed = errors.New("the store is closed")

// A Store is a [store.Store] in a folder.
type Store struct {
	session.Memory
	store.Limiter

	dir    string
	opts   store.Options
	legacy legacyHistory

	opening chan struct{} // a lock on db and closed that a context can give up on
	db      *sql.DB
	closed  bool

	nextTidy atomic.Int64 // in Unix nanoseconds
	orphans  sync.Once
}

var _ store.Store = (*Store)(nil)

// New returns the store in dataDir. It touches no file until one is needed, and
// tries again at each need for as long as it cannot be opened.
func New(dataDir string, opts store.Options) *Store {
	return &Store{dir: dataDir, opts: opts.WithDefaults(), opening: make(chan struct{}, 1)}
}

// Path returns the database's file.
func (s *Store) Path() string { return filepath.Join(s.dir, databaseName) }

// Ping implements [store.Store].
func (s *Store) Ping(ctx context.Context) error {
	return s.read(ctx, func(*sql.DB) error { return nil })
}

// Close implements [store.Store].
func (s *Store) Close() error {
	s.opening <- struct{}{}
	defer func() { <-s.opening }()
	if s.closed = true; s.db == nil {
		return nil
	}
	return s.db.Close()
}

// read runs query, again if the database was locked.
func (s *Store) read(ctx context.Context, query func(*sql.DB) error) error {
	return s.use(ctx, func(db *sql.DB) error {
		return whileBusy(ctx, func() error {
			if _, err := checkVersion(ctx, db); err != nil {
				return err
			}
			return query(db)
		})
	})
}

// write runs change in a transaction.
func (s *Store) write(ctx context.Context, change func(*sql.Tx) error) error {
	return s.use(ctx, func(db *sql.DB) error { return transact(ctx, db, change) })
}

func (s *Store) use(ctx context.Context, do func(*sql.DB) error) error {
	db, err := s.database(ctx)
	if err == nil {
		s.tidyIfDue(ctx, db)
		err = do(db)
	}
	switch code := errorCode(err); {
	case err == nil:
		return nil
	case code == codes.SQLITE_CORRUPT || code == codes.SQLITE_NOTADB:
		return fmt.Errorf("%s is damaged; move it away to start a new history: %w", s.Path(), err)
	case code == codes.SQLITE_FULL:
		return fmt.Errorf("%s cannot grow; free some space on its disk: %w", s.Path(), err)
	case code == codes.SQLITE_BUSY:
		return fmt.Errorf("%s is locked by another process; try again: %w", s.Path(), err)
	}
	return fmt.Errorf("%s: %w", s.Path(), err)
}

func (s *Store) database(ctx context.Context) (*sql.DB, error) {
	select {
	case s.opening <- struct{}{}:
		defer func() { <-s.opening }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	var err error
	switch {
	case s.closed:
		err = errClosed
	case s.db == nil:
		s.db, err = s.open(ctx)
	}
	return s.db, err
}

func (s *Store) open(ctx context.Context) (*sql.DB, error) {
	path, err := filepath.Abs(s.Path())
	if err == nil {
		err = createPrivate(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot be created; set MCPACK_HOME to a folder that you can write: %w", err)
	}
	name := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: settings}
	db, err := sql.Open("sqlite", name.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(maxConnections)
	if err = migrate(ctx, db); err == nil {
		err = s.importLegacy(ctx, db)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// createPrivate makes the database's file, whose mode SQLite gives to its log
// files too. It never opens one that exists: closing it would drop every POSIX
// lock that this process holds on it.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		return f.Close()
	}
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	// A copy from a backup may have lost its mode. Some file systems have none to set.
	for _, name := range []string{path, path + "-wal", path + "-shm"} {
		if info, err := os.Stat(name); err == nil && info.Mode().Perm()&0o077 != 0 {
			_ = os.Chmod(name, info.Mode().Perm()&0o700)
		}
	}
	return nil
}

// transact runs change once it has the write lock. The version is checked every
// time, since a newer mcpack may upgrade the database while this one runs.
func transact(ctx context.Context, db *sql.DB, change func(*sql.Tx) error) error {
	var tx *sql.Tx
	err := whileBusy(ctx, func() (err error) {
		// Were the context to end during the commit, the caller could not tell whether to try again.
		if err = ctx.Err(); err == nil {
			tx, err = db.BeginTx(context.WithoutCancel(ctx), nil)
		}
		return err
	})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if _, err := checkVersion(ctx, tx); err != nil {
		return err
	}
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

var errLogInUse = errors.New("another process is still reading the write-ahead log")

func whileBusy(ctx context.Context, try func() error) error {
	for deadline := time.Now().Add(maxLockWait); ; {
		err := try()
		if busy := errorCode(err) == codes.SQLITE_BUSY || errors.Is(err, errLogInUse); !busy || time.Now().After(deadline) {
			return err
		}
		select {
		case <-time.After(rand.N(10 * time.Millisecond)): // at random, so that racing processes fall out of step
		case <-ctx.Done():
			return err
		}
	}
}

// errorCode returns SQLite's primary result code, or 0 for any other error.
func errorCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

// A querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func eachRow(ctx context.Context, q querier, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
