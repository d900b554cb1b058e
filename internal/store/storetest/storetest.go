// Package storetest is the one test suite that every store passes.
package storetest

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/session"
)

// Open returns another store on the same data, as a restart or a replica would.
type Open func(store.Options) store.Store

// A Backend runs one test on empty data. It may do so under a fake clock.
type Backend func(t *testing.T, test func(*testing.T, Open))

// brief is the life of things that are meant to expire. Under a real clock, tests
// only wait for it to pass, and never depend on being quicker.
const brief = 50 * time.Millisecond

// awkward holds text that a careless key, path, pattern or query would mistake for syntax.
const awkward = "a:b/../*?[x]{y}'\";--%s\x00\n日本"

// Run runs the suite.
func Run(t *testing.T, backend Backend) {
	runAll(t, backend, map[string]func(*testing.T, Open){
		"sessions": sessions, "session expiry": sessionExpiry, "rate limit": rateLimit,
		"results": results, "result expiry": resultExpiry, "result space": resultSpace, "result shares": resultShares,
		"records": records, "record races": recordRaces,
		"counters": counters, "concurrent counters": concurrentCounters, "packs": packs, "reset": reset,
		"retention": retention, "missed query bound": missedQueryBound, "closed": closed,
		"calls": calls, "call retention": callRetention, "call bound": callBound,
	})
}

// RunBulk runs the part of the suite that fills a store, which is too slow for every test run.
func RunBulk(t *testing.T, backend Backend) {
	runAll(t, backend, map[string]func(*testing.T, Open){"session bound": sessionBound, "large result": largeResult, "pack bound": packBound, "record bound": recordBound})
}

func runAll(t *testing.T, backend Backend, tests map[string]func(*testing.T, Open)) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			backend(t, func(t *testing.T, open Open) {
				test(t, func(opts store.Options) store.Store {
					s := open(opts)
					t.Cleanup(func() { s.Close() })
					return s
				})
			})
		})
	}
}

// Must ends the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func load(t *testing.T, s store.Store, owner, key string, ttl time.Duration) map[string]string {
	t.Helper()
	fields, err := s.LoadSession(t.Context(), owner, key, ttl)
	Must(t, err)
	return fields
}

func sessions(t *testing.T, open Open) {
	s := open(store.Options{})
	Must(t, s.SaveSession(t.Context(), "a:b", "c", map[string]string{"x": "1", awkward: awkward}, time.Hour))
	Must(t, s.SaveSession(t.Context(), "a:b", "c", map[string]string{"x": "2", "y": ""}, time.Hour))
	Must(t, s.SaveSession(t.Context(), "a:b", "c", nil, time.Hour))
	equal(t, "merged fields", load(t, s, "a:b", "c", time.Hour), map[string]string{"x": "2", "y": "", awkward: awkward})
	for _, other := range [][2]string{{"", "c"}, {"a", "b:c"}, {"a:b", "d"}} {
		equal(t, fmt.Sprint("fields of ", other), load(t, s, other[0], other[1], time.Hour), nil)
	}
}

func sessionExpiry(t *testing.T, open Open) {
	s, fields := open(store.Options{}), map[string]string{"x": "1"}
	Must(t, s.SaveSession(t.Context(), "", "long", fields, time.Hour))
	Must(t, s.SaveSession(t.Context(), "", "short", fields, brief))
	Must(t, s.SaveSession(t.Context(), "", "loaded", fields, time.Hour))
	equal(t, "a live session", load(t, s, "", "loaded", brief), fields)
	time.Sleep(2 * brief)
	equal(t, "an expired session", load(t, s, "", "short", time.Hour), nil)
	equal(t, "a session whose life a load set", load(t, s, "", "loaded", time.Hour), nil)
	equal(t, "a session with a longer life", load(t, s, "", "long", time.Hour), fields)
}

func sessionBound(t *testing.T, open Open) {
	s, fields := open(store.Options{}), map[string]string{"x": "1"}
	Must(t, s.SaveSession(t.Context(), "quiet", "0", fields, time.Hour))
	for i := range session.MaxPerOwner + 1 {
		Must(t, s.SaveSession(t.Context(), "busy", fmt.Sprint(i), fields, time.Hour))
		if i == 100 {
			load(t, s, "busy", "0", time.Hour)
		}
	}
	equal(t, "the least recently used session", load(t, s, "busy", "1", time.Hour), nil)
	equal(t, "the next one", load(t, s, "busy", "2", time.Hour), fields)
	equal(t, "an older one that was used", load(t, s, "busy", "0", time.Hour), fields)
	equal(t, "another owner's", load(t, s, "quiet", "0", time.Hour), fields)
}

func rateLimit(t *testing.T, open Open) {
	s := open(store.Options{})
	allow := func(owner string, perMinute int) time.Duration {
		wait, err := s.Allow(t.Context(), owner, perMinute)
		Must(t, err)
		return wait
	}
	for range 3 {
		equal(t, "the wait within the allowance", allow("ann", 3), 0)
	}
	for range 5 { // refusals cost nothing
		if wait := allow("ann", 3); wait <= 0 || wait > 20*time.Second {
			t.Errorf("the wait beyond the allowance is %v, want up to 20s", wait)
		}
	}
	equal(t, "another owner's wait", allow("bob", 3), 0)
	equal(t, "the wait with no limit", allow("ann", 0), 0)

	var wait time.Duration
	for i := 0; wait == 0; i++ {
		if wait = allow("eve", 300); i > 3000 {
			t.Fatal("the allowance never ran out")
		}
	}
	time.Sleep(wait)
	equal(t, "the wait after waiting", allow("eve", 300), 0)
}

func wantResult(t *testing.T, s store.Store, owner, id string, want []byte) {
	t.Helper()
	got, found, err := s.GetResult(t.Context(), owner, id)
	Must(t, err)
	if found != (want != nil) || !bytes.Equal(got, want) {
		t.Errorf("result %q of %q: found is %v with %d bytes, want %v with %d", id, owner, found, len(got), want != nil, len(want))
	}
}

func noise(size int) []byte {
	body := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(body)
	return body
}

func results(t *testing.T, open Open) {
	s := open(store.Options{})
	Must(t, s.PutResult(t.Context(), "a:b", "c", []byte("replaced")))
	Must(t, s.PutResult(t.Context(), "a:b", "c", noise(1000)))
	Must(t, s.PutResult(t.Context(), awkward, awkward, []byte(awkward)))
	Must(t, s.PutResult(t.Context(), "", "empty", nil))
	Must(t, s.Close())

	s = open(store.Options{})
	wantResult(t, s, "a:b", "c", noise(1000))
	wantResult(t, s, awkward, awkward, []byte(awkward))
	wantResult(t, s, "", "empty", []byte{})
	for _, other := range [][2]string{{"", "c"}, {"a", "b:c"}, {"a:", "bc"}, {"a:b", "d"}} {
		wantResult(t, s, other[0], other[1], nil)
	}
}

func resultExpiry(t *testing.T, open Open) {
	long, short := open(store.Options{MaxResultBytes: 250}), open(store.Options{MaxResultBytes: 250, ResultTTL: brief})
	Must(t, long.PutResult(t.Context(), "", "long", noise(100)))
	Must(t, short.PutResult(t.Context(), "", "short", noise(100)))
	time.Sleep(2 * brief)
	wantResult(t, long, "", "short", nil)
	// The expired one makes room, though it is not the oldest.
	Must(t, long.PutResult(t.Context(), "", "new", noise(100)))
	wantResult(t, short, "", "long", noise(100))
}

func resultSpace(t *testing.T, open Open) {
	s := open(store.Options{MaxResultBytes: 300})
	for _, id := range []string{"d", "c", "b", "a", "a", "a"} {
		Must(t, s.PutResult(t.Context(), "", id, noise(100)))
	}
	if err := s.PutResult(t.Context(), "", "huge", noise(301)); !errors.Is(err, store.ErrTooLarge) {
		t.Errorf("a result beyond the whole allowance gave %v", err)
	}
	wantResult(t, s, "", "d", nil)
	wantResult(t, s, "", "huge", nil)
	for _, id := range []string{"c", "b", "a"} {
		wantResult(t, s, "", id, noise(100))
	}
	Must(t, s.PutResult(t.Context(), "", "all", noise(300)))
	wantResult(t, s, "", "all", noise(300))
	wantResult(t, s, "", "a", nil)
}

func resultShares(t *testing.T, open Open) {
	s := open(store.Options{MaxResultBytes: 1000})
	put := func(owner string, size int, ids ...string) {
		for _, id := range ids {
			Must(t, s.PutResult(t.Context(), owner, id, noise(size)))
		}
	}
	put("a:nn", 100, "a")
	put("bob", 300, "1", "2", "3", "4", "5")
	wantResult(t, s, "a:nn", "a", noise(100))
	wantResult(t, s, "bob", "2", nil)
	if err := s.PutResult(t.Context(), "bob", "greedy", noise(950)); !errors.Is(err, store.ErrNoRoom) {
		t.Errorf("a result that needs another's share gave %v", err)
	}
	wantResult(t, s, "bob", "3", noise(300))

	// What bob borrowed comes back, but not his own half.
	put("a:nn", 100, "b", "c", "d", "e", "f", "g", "h")
	wantResult(t, s, "bob", "4", nil)
	wantResult(t, s, "bob", "5", noise(300))
	wantResult(t, s, "a:nn", "a", nil)
	wantResult(t, s, "a:nn", "b", noise(100))
}

func largeResult(t *testing.T, open Open) {
	body := bytes.Repeat(noise(1<<20+1), 70)
	Must(t, open(store.Options{}).PutResult(t.Context(), "", "large", body))
	wantResult(t, open(store.Options{}), "", "large", body)
}

func closed(t *testing.T, open Open) {
	Must(t, open(store.Options{}).Close()) // never used
	s := open(store.Options{})
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() { equal(t, "the error of a ping", s.Ping(t.Context()), nil) })
	}
	wg.Wait()
	Must(t, s.Close())
	if s.Ping(t.Context()) == nil {
		t.Error("a closed store answers a ping")
	}
}
