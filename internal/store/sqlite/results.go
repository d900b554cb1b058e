package sqlite

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/mcpack-dev/mcpack/internal/store"
)

// Bodies are files, so that a big one holds no lock while it is written, and its
// space returns as soon as it is removed. They are renamed and removed only
// under the database's write lock.

// orphanAge is longer than any write takes, so an unindexed file this old was left by a crash.
const orphanAge = time.Hour

func (s *Store) resultsDir() string { return filepath.Join(s.dir, "results") }

// resultFile binds a result to its owner, and keeps a made-up id out of paths.
func resultFile(owner, id string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d:%s%s", len(owner), owner, id))
	return hex.EncodeToString(sum[:])
}

// PutResult implements [store.Store].
func (s *Store) PutResult(ctx context.Context, owner, id string, body []byte) error {
	if err := s.opts.CheckResult(body); err != nil {
		return err
	}
	if err := s.Ping(ctx); err != nil { // a newer mcpack's folder is not ours to write in
		return err
	}
	s.orphans.Do(func() { s.removeOrphans(ctx) })
	temp, err := writeTemp(s.resultsDir(), body)
	defer os.Remove(temp)
	if err != nil {
		return fmt.Errorf("cannot store the result: %w", err)
	}
	file := resultFile(owner, id)
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO results (file, owner, size, expires) VALUES (?, ?, ?, ?)`,
			file, owner, len(body), time.Now().Add(s.opts.ResultTTL).UnixMicro())
		if err != nil {
			return err
		}
		if err := s.makeRoom(ctx, tx); err != nil {
			return err
		}
		return os.Rename(temp, filepath.Join(s.resultsDir(), file))
	})
}

func writeTemp(dir string, body []byte) (path string, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	f, err := os.CreateTemp(dir, "tmp-")
	if err != nil {
		return "", err
	}
	_, err = f.Write(body)
	return f.Name(), errors.Join(err, f.Close())
}

// GetResult implements [store.Store].
func (s *Store) GetResult(ctx context.Context, owner, id string) ([]byte, bool, error) {
	file := resultFile(owner, id)
	var size int
	var body []byte
	err := s.read(ctx, func(db *sql.DB) error {
		return db.QueryRowContext(ctx, `SELECT size FROM results WHERE file = ? AND expires > ?`, file, time.Now().UnixMicro()).Scan(&size)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	if body, err = os.ReadFile(filepath.Join(s.resultsDir(), file)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, false, fmt.Errorf("cannot read the stored result: %w", err)
	}
	// Bodies are not synced to disk, so a power cut can leave one short.
	if err != nil || len(body) != size {
		return nil, false, nil
	}
	return body, true, nil
}

// makeRoom removes expired results, and then others until the rest fit.
func (s *Store) makeRoom(ctx context.Context, tx *sql.Tx) error {
	if err := s.expireResults(ctx, tx); err != nil {
		return err
	}
	var total int64
	if err := tx.QueryRowContext(ctx, `SELECT coalesce(sum(size), 0) FROM results`).Scan(&total); err != nil || total <= s.opts.MaxResultBytes {
		return err
	}
	var kept []store.Kept
	err := eachRow(ctx, tx, func(rows *sql.Rows) error {
		var k store.Kept
		err := rows.Scan(&k.Name, &k.Owner, &k.Size)
		kept = append(kept, k)
		return err
	}, `SELECT file, owner, size FROM results ORDER BY id`)
	if err != nil {
		return err
	}
	files, err := store.Evictions(kept, s.opts.MaxResultBytes)
	for _, file := range files {
		err = errors.Join(err, s.removeResults(ctx, tx, `file = ?`, file))
	}
	return err
}

func (s *Store) expireResults(ctx context.Context, tx *sql.Tx) error {
	return s.removeResults(ctx, tx, `expires <= ?`, time.Now().UnixMicro())
}

func (s *Store) removeResults(ctx context.Context, tx *sql.Tx, where string, arg any) error {
	return eachRow(ctx, tx, func(rows *sql.Rows) error {
		var file string
		if err := rows.Scan(&file); err != nil {
			return err
		}
		// Windows refuses while the file is being read; it is then an orphan.
		_ = os.Remove(filepath.Join(s.resultsDir(), filepath.Base(file)))
		return nil
	}, `DELETE FROM results WHERE `+where+` RETURNING file`, arg)
}

// removeOrphans removes the old files of ours that the index does not know.
func (s *Store) removeOrphans(ctx context.Context) {
	entries, _ := os.ReadDir(s.resultsDir())
	unknown := map[string]fs.DirEntry{}
	for _, e := range entries {
		if isResultFile(e.Name()) {
			unknown[e.Name()] = e
		}
	}
	err := s.read(ctx, func(db *sql.DB) error {
		return eachRow(ctx, db, func(rows *sql.Rows) error {
			var file string
			err := rows.Scan(&file)
			delete(unknown, file)
			return err
		}, `SELECT file FROM results`)
	})
	if err != nil {
		return
	}
	for name, e := range unknown {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > orphanAge {
			_ = os.Remove(filepath.Join(s.resultsDir(), name))
		}
	}
}

// isResultFile spares the user's own files when MCPACK_HOME is a folder that already had a "results".
func isResultFile(name string) bool {
	sum, err := hex.DecodeString(name)
	temp, _ := filepath.Match("tmp-[0-9]*[0-9]", name)
	return temp || err == nil && len(sum) == sha256.Size
}
