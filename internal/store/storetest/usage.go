package storetest

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

const day = 24 * time.Hour

func everyone() store.Scope { return store.Scope{Everyone: true} }

func today(owner string, m usage.Metric, name string) usage.Key {
	return usage.Key{Day: usage.DayOf(time.Now()), Owner: owner, Metric: m, Name: name}
}

func run(owner, source string, age time.Duration) usage.PackRun {
	return usage.PackRun{
		Owner: owner, Source: source, Title: awkward, Query: "q", At: time.Now().Add(-age).Truncate(time.Microsecond),
		RawTokens: 100, CleanTokens: 20, FinalTokens: 10,
	}
}

func usageOf(t *testing.T, s store.Store, scope store.Scope) usage.Counters {
	t.Helper()
	c, err := s.Usage(t.Context(), scope)
	Must(t, err)
	return c
}

func packsOf(t *testing.T, s store.Store, scope store.Scope, limit int) []usage.PackRun {
	t.Helper()
	runs, err := s.RecentPacks(t.Context(), scope, limit)
	Must(t, err)
	return runs
}

func counters(t *testing.T, open Open) {
	s := open(store.Options{})
	equal(t, "usage at first", usageOf(t, s, everyone()), nil)
	local, odd, missed := today("", usage.Calls, "x"), today(awkward, usage.Calls, awkward), today(awkward, usage.MissedQuery, awkward)
	odd.Role = awkward
	const beyondFloat = 1<<53 + 1
	Must(t, s.AddUsage(t.Context(), nil))
	Must(t, s.AddUsage(t.Context(), usage.Counters{local: beyondFloat, odd: 2, missed: 1}))
	Must(t, s.AddUsage(t.Context(), usage.Counters{local: 2, odd: -5, missed: 1}))
	Must(t, s.Close())

	s = open(store.Options{})
	equal(t, "the local usage", usageOf(t, s, store.Scope{}), usage.Counters{local: beyondFloat + 2})
	equal(t, "an owner's usage", usageOf(t, s, store.Scope{Owner: awkward}), usage.Counters{odd: -3, missed: 2})
	equal(t, "a stranger's usage", usageOf(t, s, store.Scope{Owner: "*"}), nil)
	equal(t, "everyone's usage", usageOf(t, s, everyone()), usage.Counters{local: beyondFloat + 2, odd: -3, missed: 2})
}

func concurrentCounters(t *testing.T, open Open) {
	stores, key := []store.Store{open(store.Options{}), open(store.Options{})}, today("", usage.Calls, "x")
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			for range 10 {
				equal(t, "the error of an addition", stores[i%2].AddUsage(t.Context(), usage.Counters{key: 1}), nil)
			}
		})
	}
	wg.Wait()
	equal(t, "the sum", usageOf(t, stores[0], everyone()), usage.Counters{key: 80})
}

func packs(t *testing.T, open Open) {
	s := open(store.Options{})
	first, second, third := run("", "first", 3*time.Hour), run("ann", "second", 2*time.Hour), run("", "third", time.Hour)
	for _, r := range []usage.PackRun{third, first, second, second} {
		Must(t, s.RecordPack(t.Context(), r))
	}
	equal(t, "the local runs", packsOf(t, s, store.Scope{}, 10), []usage.PackRun{third, first})
	equal(t, "the newest runs", packsOf(t, s, everyone(), 3), []usage.PackRun{third, second, second})
	equal(t, "no runs", packsOf(t, s, everyone(), 0), nil)
	saved := usageOf(t, s, everyone()).Savings()
	equal(t, "the totals", []int64{saved.Runs, saved.RawInputTokens, saved.CleanTextTokens, saved.FinalTokens}, []int64{4, 400, 80, 40})

	Must(t, s.RecordPack(t.Context(), usage.PackRun{Owner: "bob", Title: strings.Repeat("日", 100_000)}))
	if got := packsOf(t, s, store.Scope{Owner: "bob"}, 1); len(got) != 1 || got[0].Title != strings.Repeat("日", 682) {
		t.Error("a long title is not cut at a character")
	}
}

func reset(t *testing.T, open Open) {
	s := open(store.Options{})
	for _, owner := range []string{"", "ann", "bob"} {
		Must(t, s.RecordPack(t.Context(), run(owner, "page", 0)))
		Must(t, s.RecordPack(t.Context(), run(owner, "old page", 400*day)))
		Must(t, s.AddUsage(t.Context(), usage.Counters{today(owner, usage.MissedQuery, "q"): 1}))
	}
	Must(t, s.PutResult(t.Context(), "ann", "id", []byte("kept")))
	others := usageOf(t, s, everyone()).Where(func(k usage.Key) bool { return k.Owner != "ann" })
	Must(t, s.ResetUsage(t.Context(), store.Scope{Owner: "ann"}))
	equal(t, "usage after one owner's reset", usageOf(t, s, everyone()), others)
	equal(t, "that owner's runs", packsOf(t, s, store.Scope{Owner: "ann"}, 10), nil)
	equal(t, "the number of others' runs", len(packsOf(t, s, everyone(), 10)), 2)

	Must(t, s.ResetUsage(t.Context(), everyone()))
	equal(t, "usage after a whole reset", usageOf(t, s, everyone()), nil)
	equal(t, "runs after a whole reset", packsOf(t, s, everyone(), 10), nil)
	wantResult(t, s, "ann", "id", []byte("kept"))
}

func retention(t *testing.T, open Open) {
	long := open(store.Options{Retention: 100 * day})
	calls, missed := today("ann", usage.Calls, "x"), today("ann", usage.MissedQuery, "q")
	ago := func(k usage.Key, days usage.Day) usage.Key { k.Day -= days; return k }
	Must(t, long.AddUsage(t.Context(), usage.Counters{calls: 1, ago(calls, 20): 2, ago(calls, 30): 4, ago(calls, 200): 8, missed: 1, ago(missed, 20): 1}))
	recent, old := run("ann", "recent", 0), run("ann", "old", 20*day)
	Must(t, long.RecordPack(t.Context(), recent))
	Must(t, long.RecordPack(t.Context(), old))
	equal(t, "runs within retention", packsOf(t, long, everyone(), 10), []usage.PackRun{recent, old})

	want := recent.Counters()
	want.Add(usage.Counters{calls: 1, ago(calls, calls.Day): 14, missed: 1})
	for k, n := range old.Counters() {
		want[ago(k, k.Day)] = n
	}
	short := open(store.Options{Retention: 10 * day})
	Must(t, short.AddUsage(t.Context(), usage.Counters{calls: 1}))
	want[calls]++
	// The longer retention shows what is still stored, not just what is reported.
	for _, s := range []store.Store{short, long} {
		equal(t, "usage after expiry", usageOf(t, s, everyone()), want)
		equal(t, "runs after expiry", packsOf(t, s, everyone(), 10), []usage.PackRun{recent})
	}
}

func missedQueryBound(t *testing.T, open Open) {
	s := open(store.Options{})
	common, rare, other := today("ann", usage.MissedQuery, "common"), today("ann", usage.MissedQuery, "rare"), today("bob", usage.MissedQuery, "q")
	common.Day, rare.Day = common.Day-1, rare.Day-1
	Must(t, s.AddUsage(t.Context(), usage.Counters{common: 5, rare: 1, other: 1}))
	flood := usage.Counters{}
	for i := range store.MissedQueries + 100 {
		flood[today("ann", usage.MissedQuery, fmt.Sprint(i))] = 1
	}
	Must(t, s.AddUsage(t.Context(), flood))
	got := usageOf(t, s, everyone())
	equal(t, "the number of missed queries", len(got), store.MissedQueries+1)
	equal(t, "a common, a rare and another owner's query", []int64{got[common], got[rare], got[other]}, []int64{5, 0, 1})
}

func packBound(t *testing.T, open Open) {
	s := open(store.Options{})
	Must(t, s.RecordPack(t.Context(), run("bob", "page", day)))
	Must(t, s.RecordPack(t.Context(), run("ann", "oldest", time.Hour)))
	for range store.PackRuns {
		Must(t, s.RecordPack(t.Context(), run("ann", "page", 0)))
	}
	runs := packsOf(t, s, everyone(), 2*store.PackRuns)
	equal(t, "the number of runs kept", len(runs), store.PackRuns+1)
	equal(t, "the oldest run of the busy owner", runs[len(runs)-2].Source, "page")
	equal(t, "the number of runs counted", usageOf(t, s, everyone()).Savings().Runs, store.PackRuns+2)
}
