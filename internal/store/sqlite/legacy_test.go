package sqlite

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

func line(source string, at time.Time) string {
	return fmt.Sprintf(`{"source_url":%q,"title":null,"fetched_at":%q,"query":"limits",`+
		`"stats":{"raw_html_tokens":100,"clean_text_tokens":20,"final_tokens":10,"saved_tokens":90}}`, source, at.Format(time.RFC3339))
}

func writeHistory(t *testing.T, lines ...string) string {
	path := filepath.Join(t.TempDir(), "stats.jsonl")
	must(t, os.WriteFile(path, []byte(strings.Join(lines, "\r\n")), 0o600))
	return path
}

// imported opens dir anew, and returns the local owner's history.
func imported(t *testing.T, dir, history string, withQueries bool) (usage.Savings, []usage.PackRun) {
	s := open(t, dir, store.Options{})
	s.ImportOnce(history, withQueries)
	c, err1 := s.Usage(t.Context(), store.Scope{})
	runs, err2 := s.RecentPacks(t.Context(), store.Scope{}, 10*store.PackRuns)
	must(t, errors.Join(err1, err2))
	return c.Savings(), runs
}

func TestImport(t *testing.T) {
	dir, now := t.TempDir(), time.Now()
	history := writeHistory(t,
		"\uFEFF"+line("https://ann:hunter2@example.com/a?token=hunter2&page=2", now.Add(-time.Hour)),
		"", "null", "{}", `{"source_url": "cut sh`, "\x00\xff"+strings.Repeat("x", 1<<20),
		strings.Replace(line("negative", now), "100", "-100", 1),
		line("https://example.com/ancient", now.AddDate(-3, 0, 0)),
		`{"stats":{"raw_html_tokens":100,"clean_text_tokens":20,"final_tokens":10}}`,
		line("last", now))
	before := files(t, filepath.Dir(history))["stats.jsonl"]
	for range 2 {
		saved, runs := imported(t, dir, history, true)
		if saved.Runs != 4 || saved.SavedTokens != 360 || len(runs) != 2 || runs[0].Query != "limits" || runs[1].Source != "https://example.com/a?token=REDACTED&page=2" {
			t.Errorf("imported %+v and %+v", saved, runs)
		}
	}
	if onDisk(t, dir, "hunter2") || onDisk(t, dir, "ancient") {
		t.Error("a credential or an expired source is stored")
	}
	must(t, open(t, dir, store.Options{}).ResetUsage(t.Context(), everyone))
	if saved, _ := imported(t, dir, history, true); saved.Runs != 0 {
		t.Errorf("%d runs are back after a reset", saved.Runs)
	}
	if after := files(t, filepath.Dir(history)); len(after) != 1 || string(after["stats.jsonl"]) != string(before) {
		t.Error("the history's folder has changed")
	}
}

func TestImportWaitsForAReadableFile(t *testing.T) {
	dir := t.TempDir()
	for _, unusable := range []string{filepath.Join(dir, "missing"), dir} {
		if saved, _ := imported(t, dir, unusable, true); saved.Runs != 0 {
			t.Errorf("%d runs from %s", saved.Runs, unusable)
		}
	}
	const n = 2*store.PackRuns + 500
	var lines []string
	for i := range n {
		lines = append(lines, line(fmt.Sprint(i), time.Now()))
	}
	saved, runs := imported(t, dir, writeHistory(t, lines...), false)
	if saved.Runs != n || len(runs) != store.PackRuns || runs[0].Source != fmt.Sprint(n-1) || onDisk(t, dir, "limits") {
		t.Errorf("%d runs are counted and %d kept; the newest is %+v", saved.Runs, len(runs), runs[0])
	}
}
