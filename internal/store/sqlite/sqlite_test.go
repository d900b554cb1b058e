package sqlite

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/activity"
	"github.com/mcpack-dev/mcpack/internal/store/storetest"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

var (
	must     = storetest.Must
	everyone = store.Scope{Everyone: true}
)

func backend(t *testing.T, test func(*testing.T, storetest.Open)) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		test(t, func(opts store.Options) store.Store { return New(dir, opts) })
	})
}

func TestSuite(t *testing.T) { storetest.Run(t, backend) }

func open(t *testing.T, dir string, opts store.Options) *Store {
	s := New(dir, opts)
	t.Cleanup(func() { s.Close() })
	return s
}

// direct opens the database as another program would.
func direct(t *testing.T, s *Store) *sql.DB {
	db, err := sql.Open("sqlite", s.Path())
	must(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	return db
}

// files returns the content of every file under dir, by its path there.
func files(t *testing.T, dir string) map[string][]byte {
	all := map[string][]byte{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && !strings.HasSuffix(path, "-shm") { // it holds no data, and Windows locks it
			all[path], err = os.ReadFile(filepath.Join(dir, path))
		}
		return err
	}))
	return all
}

func onDisk(t *testing.T, dir, text string) bool {
	for _, data := range files(t, dir) {
		if bytes.Contains(data, []byte(text)) {
			return true
		}
	}
	return false
}

func TestOpensAtFirstNeedAndAgainAfterAFailure(t *testing.T) {
	dir, ctx := filepath.Join(t.TempDir(), "my data #1 100%"), t.Context()
	s := open(t, dir, store.Options{})
	must(t, s.SaveSession(ctx, "", "s", map[string]string{"x": "1"}, time.Hour))
	_, err := s.Allow(ctx, "", 1)
	must(t, errors.Join(err, s.AddUsage(ctx, nil)))
	if _, err := os.Stat(dir); err == nil {
		t.Fatal("the folder was made before it was needed")
	}
	must(t, os.WriteFile(dir, nil, 0o600))
	if err := s.Ping(ctx); err == nil || !strings.Contains(err.Error(), "MCPACK_HOME") {
		t.Errorf("with a file in the folder's place: %v", err)
	}
	must(t, os.Remove(dir))
	must(t, s.RecordPack(ctx, usage.PackRun{Source: "a page"}))
	if !onDisk(t, dir, "a page") {
		t.Error("the run is not in the folder")
	}
}

func TestFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no modes")
	}
	dir := filepath.Join(t.TempDir(), "data")
	for range 2 {
		s := New(dir, store.Options{})
		must(t, s.PutResult(t.Context(), "", "id", []byte("body")))
		seen := 0
		must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			if seen++; err == nil && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has the mode %v", path, info.Mode())
			}
			return err
		}))
		if seen != 6 {
			t.Errorf("%d entries, want two folders, a result, the database and its two logs", seen)
		}
		must(t, errors.Join(s.Close(), os.Chmod(s.Path(), 0o644)))
	}
}

// The fixture was written by schema version 1, and must open for as long as users may have one.
func TestVersion1(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	synctest.Test(t, func(t *testing.T) { // the fixture's times are those of the fake clock
		s := open(t, dir, store.Options{})
		s.ImportOnce(writeHistory(t, line("https://example.com/again", time.Now())), true)
		run := usage.PackRun{Owner: "ann", Source: "https://example.com/", Title: "Example", Query: "limits", At: time.Now(), RawTokens: 100, CleanTokens: 20, FinalTokens: 10}
		want := run.Counters()
		want[usage.Key{Day: usage.DayOf(time.Now()), Owner: "ann", Role: "dev", Metric: usage.Calls, Name: "files__read"}] = 3
		counters, err1 := s.Usage(t.Context(), everyone)
		runs, err2 := s.RecentPacks(t.Context(), everyone, 10)
		body, _, err3 := s.GetResult(t.Context(), "ann", "res_1")
		must(t, errors.Join(err1, err2, err3, s.RecordPack(t.Context(), run)))
		if diff := cmp.Diff([]any{want, []usage.PackRun{run}, "a result"}, []any{counters, runs, string(body)}); diff != "" {
			t.Error(diff)
		}

		// The additions are there, and the release can still use the database beside us.
		must(t, s.PutRecord(t.Context(), "ann", "key", []byte("value"), 0))
		must(t, s.AddCalls(t.Context(), []activity.Batch{activity.NewBatch(activity.Call{Tool: "a", Start: time.Now().UnixMicro()})}))
		var version int
		db := direct(t, s)
		_, err := db.Exec(`INSERT OR REPLACE INTO results (file, size, expires) VALUES ('f', 1, 1)`)
		must(t, errors.Join(err, db.QueryRow(`PRAGMA user_version`).Scan(&version)))
		if version != 1 {
			t.Errorf("version %d locks the release out", version)
		}
	})
}

func TestForeignDatabasesAreLeftAlone(t *testing.T) {
	for want, write := range map[string]func(*Store) error{
		"newer mcpack": func(s *Store) error {
			db := direct(t, s)
			_, err := db.Exec(`CREATE TABLE future (x); PRAGMA user_version = 99`)
			return errors.Join(err, db.Close())
		},
		"is damaged": func(s *Store) error { return os.WriteFile(s.Path(), bytes.Repeat([]byte("junk"), 2000), 0o600) },
	} {
		dir := t.TempDir()
		s := open(t, dir, store.Options{})
		must(t, write(s))
		before := files(t, dir)
		for _, err := range []error{s.Ping(t.Context()), s.PutResult(t.Context(), "", "id", []byte("x")), s.ResetUsage(t.Context(), everyone)} {
			if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), s.Path()) {
				t.Errorf("got %v, want %q and the path", err, want)
			}
		}
		if !cmp.Equal(before, files(t, dir)) {
			t.Errorf("%s: the folder has changed", want)
		}
	}
}

func TestUpgradeByAnotherProcess(t *testing.T) {
	s := open(t, t.TempDir(), store.Options{})
	must(t, s.Ping(t.Context()))
	_, err := direct(t, s).Exec(`PRAGMA user_version = 2`)
	must(t, err)
	if err := s.RecordPack(t.Context(), usage.PackRun{}); !errors.Is(err, ErrNewerSchema) {
		t.Errorf("got %v", err)
	}
}

func TestLockedDatabase(t *testing.T) {
	s := open(t, t.TempDir(), store.Options{})
	must(t, s.Ping(t.Context()))
	other := direct(t, s)
	_, err := other.Exec(`BEGIN IMMEDIATE`)
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if err := s.RecordPack(ctx, usage.PackRun{}); err == nil {
		t.Error("a write passed another's lock")
	}
	_, err = s.Usage(t.Context(), everyone)
	must(t, err)
	_, err = other.Exec(`ROLLBACK`)
	must(t, errors.Join(err, s.RecordPack(t.Context(), usage.PackRun{})))
	if c, _ := s.Usage(t.Context(), everyone); c.Savings().Runs != 1 {
		t.Errorf("%d runs, want 1", c.Savings().Runs)
	}
}

func TestErasedHistoryIsGone(t *testing.T) {
	for name, erase := range map[string]func(*testing.T, *Store){
		"reset": func(t *testing.T, s *Store) { must(t, s.ResetUsage(t.Context(), store.Scope{Owner: "ann"})) },
		"expiry": func(t *testing.T, s *Store) {
			time.Sleep(3 * 24 * time.Hour)
			must(t, s.Ping(t.Context()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				dir, opts := t.TempDir(), store.Options{Retention: 24 * time.Hour}
				s := open(t, dir, opts)
				must(t, open(t, dir, opts).Ping(t.Context())) // another process keeps the log in being
				for i := range 12 {
					owner := []string{"ann", "bob"}[i%2]
					text := fmt.Sprint(owner, "'s secret ", strings.Repeat("x", i*700%2000))
					must(t, s.RecordPack(t.Context(), usage.PackRun{Owner: owner, Source: text}))
					must(t, s.AddCalls(t.Context(), []activity.Batch{activity.NewBatch(activity.Call{Owner: owner, Tool: text, Start: time.Now().UnixMicro()})}))
					must(t, s.AddUsage(t.Context(), usage.Counters{{Day: usage.DayOf(time.Now()), Owner: owner, Metric: usage.MissedQuery, Name: text}: 1}))
				}
				if !onDisk(t, dir, "ann's secret") {
					t.Fatal("the history is not on disk to begin with")
				}
				if erase(t, s); onDisk(t, dir, "ann's secret") {
					t.Error("the history is still on disk")
				}
			})
		})
	}
}

func TestSpaceIsGivenBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, t.TempDir(), store.Options{MaxResultBytes: 3000, ResultTTL: time.Hour})
		for i := range 10 {
			must(t, s.PutResult(t.Context(), "", fmt.Sprint(i), make([]byte, 1000)))
		}
		if n := len(files(t, s.resultsDir())); n != 3 {
			t.Errorf("%d files, want 3", n)
		}
		time.Sleep(time.Hour)
		must(t, s.Ping(t.Context()))
		if n := len(files(t, s.resultsDir())); n != 0 {
			t.Errorf("%d files after their expiry", n)
		}
	})
}

func TestAfterACrash(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, store.Options{})
	for _, id := range []string{"whole", "short", "missing"} {
		must(t, s.PutResult(t.Context(), "", id, []byte("body")))
	}
	path := func(name string) string { return filepath.Join(s.resultsDir(), name) }
	must(t, errors.Join(os.Truncate(path(resultFile("", "short")), 2), os.Remove(path(resultFile("", "missing")))))
	stays := map[string]bool{"tmp-123": false, resultFile("", "unindexed"): false, "notes.txt": true, resultFile("", "whole"): true}
	for name := range stays {
		must(t, errors.Join(os.WriteFile(path(name), []byte("body"), 0o600), os.Chtimes(path(name), time.Time{}, time.Now().Add(-2*orphanAge))))
	}
	must(t, os.WriteFile(path("tmp-456"), nil, 0o600)) // another process is writing it
	stays["tmp-456"] = true

	s = open(t, dir, store.Options{})
	must(t, s.PutResult(t.Context(), "", "new", []byte("body")))
	for name, want := range stays {
		if _, err := os.Stat(path(name)); (err == nil) != want {
			t.Errorf("%s: %v; want it to stay: %v", name, err, want)
		}
	}
	for id, want := range map[string]bool{"whole": true, "short": false, "missing": false} {
		if _, found, err := s.GetResult(t.Context(), "", id); found != want || err != nil {
			t.Errorf("the %s result: %v, %v", id, found, err)
		}
	}
}
