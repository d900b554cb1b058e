package sqlite

import (
	"bufio"
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/netguard"
	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// legacyName marks ctxpack's history as imported. The mark outlives a reset.
const legacyName = "ctxpack"

type legacyHistory struct {
	path        string
	withQueries bool
}

// ImportOnce names ctxpack's history (~/.ctxpack/stats.jsonl). If it exists when
// the database is opened, and none was imported before, its runs become the
// local owner's. The file is only read. Call this before any other method.
func (s *Store) ImportOnce(path string, withQueries bool) {
	s.legacy = legacyHistory{path, withQueries}
}

func (s *Store) importLegacy(ctx context.Context, db *sql.DB) error {
	if s.legacy.path == "" {
		return nil
	}
	var done bool
	imported := func(q querier) error {
		return q.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM imports WHERE name = ?)`, legacyName).Scan(&done)
	}
	if err := whileBusy(ctx, func() error { return imported(db) }); err != nil || done {
		return err
	}
	totals, runs, err := s.legacy.read()
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			s.opts.Log.Warn("ctxpack's history is not imported", "path", s.legacy.path, "error", err)
		}
		return nil
	}
	// Reading a long history may have used up the caller's time, and would again at each try.
	ctx = context.WithoutCancel(ctx)
	return transact(ctx, db, func(tx *sql.Tx) error {
		if err := imported(tx); err != nil || done {
			return err
		}
		if _, err := tx.ExecContext(ctx, `INSERT INTO imports VALUES (?)`, legacyName); err != nil {
			return err
		}
		if err := s.addCounters(ctx, tx, totals); err != nil {
			return err
		}
		return s.addRuns(ctx, tx, "", runs...)
	})
}

// read returns the counters of all runs, and the last runs themselves.
func (h legacyHistory) read() (usage.Counters, []usage.PackRun, error) {
	info, err := os.Stat(h.path)
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, errors.New("it is not a file")
	}
	f, err := os.Open(h.path)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	totals := usage.Counters{}
	var runs []usage.PackRun
	for lines := bufio.NewReader(f); ; {
		line, err := lines.ReadBytes('\n')
		if run, ok := h.parse(line); ok {
			totals.Add(run.Counters())
			if runs = append(runs, run); len(runs) == 2*store.PackRuns {
				runs = slices.Delete(runs, 0, store.PackRuns)
			}
		}
		if errors.Is(err, io.EOF) {
			return totals, runs, nil
		}
		if err != nil {
			return nil, nil, err
		}
	}
}

func (h legacyHistory) parse(line []byte) (usage.PackRun, bool) {
	var entry struct {
		Source    string `json:"source_url"`
		Title     string `json:"title"`
		Query     string `json:"query"`
		FetchedAt string `json:"fetched_at"`
		// A count that is negative or absurdly large marks a corrupt line.
		Stats *struct {
			Raw   uint32 `json:"raw_html_tokens"`
			Clean uint32 `json:"clean_text_tokens"`
			Final uint32 `json:"final_tokens"`
		} `json:"stats"`
	}
	if json.Unmarshal(bytes.TrimPrefix(line, []byte("\uFEFF")), &entry) != nil || entry.Stats == nil {
		return usage.PackRun{}, false
	}
	at, err := time.Parse(time.RFC3339, entry.FetchedAt)
	if err != nil || at.Unix() < 0 {
		at = time.Unix(0, 0) // it counts in the totals only
	}
	if now := time.Now(); at.After(now) { // or it would never expire
		at = now
	}
	if !h.withQueries {
		entry.Query = ""
	}
	source := netguard.Redact(entry.Source)
	if entry.Title == entry.Source {
		entry.Title = source
	}
	return store.KeptRun(usage.PackRun{
		Source: source, Title: entry.Title, Query: entry.Query, At: at,
		RawTokens: int(entry.Stats.Raw), CleanTokens: int(entry.Stats.Clean), FinalTokens: int(entry.Stats.Final),
	}), true
}
