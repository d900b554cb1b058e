//go:build integration && unix

package redis

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/activity"
	"github.com/mcpack-dev/mcpack/internal/store/redis/redistest"
	"github.com/mcpack-dev/mcpack/internal/store/storetest"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// patient keeps a busy machine from looking like an outage.
const patient = "?read_timeout=20s"

func TestSuite(t *testing.T) {
	backend := func(t *testing.T, test func(*testing.T, storetest.Open)) {
		server := redistest.Start(t)
		test(t, func(opts store.Options) store.Store { return open(t, server.URL+patient, opts) })
	}
	storetest.Run(t, backend)
	storetest.RunBulk(t, backend)
}

func TestReplicasShareSessionsAndLimits(t *testing.T) {
	server, ctx := redistest.Start(t), t.Context()
	a, b := open(t, server.URL+patient, store.Options{}), open(t, server.URL+patient, store.Options{})
	storetest.Must(t, a.SaveSession(ctx, "ann", "s", map[string]string{"x": "1"}, time.Hour))
	if fields, err := b.LoadSession(ctx, "ann", "s", time.Hour); err != nil || fields["x"] != "1" {
		t.Errorf("the other replica loads %v, %v", fields, err)
	}
	first, _ := a.Allow(ctx, "ann", 1)
	if second, _ := b.Allow(ctx, "ann", 1); first != 0 || second == 0 {
		t.Errorf("the waits are %v and %v, want only the second to wait", first, second)
	}
}

func TestCallsThatAreSentAgainCountOnce(t *testing.T) {
	s := open(t, redistest.Start(t).URL+patient, store.Options{})
	batch := []activity.Batch{activity.NewBatch(activity.Call{Tool: "a", Start: time.Now().UnixMicro()})}
	storetest.Must(t, errors.Join(s.AddCalls(t.Context(), batch), s.AddCalls(t.Context(), batch)))
	if page, err := activity.Read(t.Context(), s, activity.Query{}); len(page.Calls) != 1 {
		t.Errorf("%+v, %v", page, err)
	}
}

func TestKeys(t *testing.T) {
	s, ctx := open(t, redistest.Start(t).URL+patient, store.Options{MaxResultBytes: 10}), t.Context()
	for name, err := range useAll(ctx, s) {
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	storetest.Must(t, s.PutResult(ctx, "ann", "second", []byte("0123456789")))
	keys, err := s.link.client().Keys(ctx, "*").Result()
	storetest.Must(t, err)
	if len(keys) == 0 {
		t.Fatal("no keys")
	}
	for _, key := range keys {
		kind, _, _ := strings.Cut(strings.TrimPrefix(key, "mcpack:v1:"), ":")
		expires := s.link.client().PTTL(ctx, key).Val() > 0
		if !strings.HasPrefix(key, "mcpack:v1:") || !expires && kind != "results" || strings.HasSuffix(key, ":first") || kind == "packs" || kind == "missed" || kind == "calls" {
			t.Errorf("the key %q is left after a reset and an eviction (expires: %v)", key, expires)
		}
	}
}

// useAll calls each method that needs the server, a reset last.
func useAll(ctx context.Context, s *Store) map[string]error {
	errs := map[string]error{"Ping": s.Ping(ctx)}
	errs["SaveSession"] = s.SaveSession(ctx, "ann", "s", map[string]string{"x": "1"}, time.Hour)
	_, errs["LoadSession"] = s.LoadSession(ctx, "ann", "s", time.Hour)
	errs["PutResult"] = s.PutResult(ctx, "ann", "first", []byte("body"))
	_, _, errs["GetResult"] = s.GetResult(ctx, "ann", "first")
	errs["AddUsage"] = s.AddUsage(ctx, usage.Counters{{Day: usage.DayOf(time.Now()), Owner: "ann", Metric: usage.MissedQuery}: 1})
	errs["RecordPack"] = s.RecordPack(ctx, usage.PackRun{Owner: "ann"})
	_, errs["RecentPacks"] = s.RecentPacks(ctx, store.Scope{Owner: "ann"}, 1)
	_, errs["Usage"] = s.Usage(ctx, store.Scope{Owner: "ann"})
	errs["AddCalls"] = s.AddCalls(ctx, []activity.Batch{activity.NewBatch(activity.Call{Owner: "ann", Start: time.Now().UnixMicro()})})
	_, errs["Calls"] = activity.Read(ctx, s, activity.Query{})
	errs["ResetUsage"] = s.ResetUsage(ctx, store.Scope{Everyone: true})
	return errs
}

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) count(s string) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.Count(b.text.String(), s)
}

func (b *logBuffer) options() store.Options {
	return store.Options{Log: slog.New(slog.NewTextHandler(b, nil))}
}

func TestOutage(t *testing.T) {
	for name, outage := range map[string][2]func(*redistest.Server){
		"killed": {(*redistest.Server).Stop, (*redistest.Server).Restart},
		"hung":   {(*redistest.Server).Freeze, (*redistest.Server).Thaw},
	} {
		t.Run(name, func(t *testing.T) {
			var log logBuffer
			server, ctx := redistest.Start(t), t.Context()
			s := open(t, server.URL, log.options())
			storetest.Must(t, s.Ping(ctx))

			outage[0](server)
			var wg sync.WaitGroup
			for range 50 {
				wg.Go(func() { _ = s.Ping(ctx) })
			}
			wg.Wait()
			for method, err := range useAll(ctx, s) {
				// errNoReply would show that the call went to the network.
				if !errors.Is(err, ErrAway) || errors.Is(err, errNoReply) {
					t.Errorf("%s gave %v, want the breaker's error", method, err)
				}
			}
			first, err1 := s.Allow(ctx, "ann", 1)
			if second, err2 := s.Allow(ctx, "ann", 1); first != 0 || second == 0 || err1 != nil || err2 != nil {
				t.Errorf("the local limit gave %v, %v and %v, %v", first, err1, second, err2)
			}

			outage[1](server)
			eventually(t, "the store is back", func() bool { return s.Ping(ctx) == nil })
			for method, err := range useAll(ctx, s) {
				if err != nil {
					t.Errorf("%s gave %v afterwards", method, err)
				}
			}
			if warnings, returns := log.count("level=WARN"), log.count("is back"); warnings != 1 || returns != 1 {
				t.Errorf("%d warnings and %d returns are logged, want one of each", warnings, returns)
			}
		})
	}
}

func TestUsageCountsOnceWhenItsReplyIsLost(t *testing.T) {
	for name, resume := range map[string]func(*redistest.Server){
		"the batch ran":      (*redistest.Server).Thaw,
		"the batch was lost": (*redistest.Server).Restart,
	} {
		t.Run(name, func(t *testing.T) {
			server := redistest.Start(t, "--appendonly", "yes", "--appendfsync", "always")
			s := open(t, server.URL, store.Options{})
			recorder := usage.NewRecorder(s, slog.New(slog.DiscardHandler))
			count := func(n int) {
				recorder.For("ann", "").Add(usage.Searches, "", n)
				recorder.Flush()
			}
			count(1)
			server.Freeze()
			count(10)  // gets no reply
			count(100) // is refused by the breaker
			resume(server)
			eventually(t, "the store is back", func() bool { return s.Ping(t.Context()) == nil })
			count(1000)
			recorder.Close()
			c, err := s.Usage(t.Context(), store.Scope{Everyone: true})
			storetest.Must(t, err)
			if got := c.Analytics(nil, nil).Searches; got != 1111 {
				t.Errorf("the count is %d, want 1111", got)
			}
		})
	}
}

func TestPassword(t *testing.T) {
	var log logBuffer
	server := redistest.Start(t, "--requirepass", "right/one")
	storetest.Must(t, open(t, "valkey://:right%2Fone@"+server.Addr, store.Options{}).Ping(t.Context()))
	// A server without these commands repeats their arguments in its error.
	echoing := redistest.Start(t, "--rename-command", "AUTH", "", "--rename-command", "HELLO", "")
	for _, addr := range []string{server.Addr, echoing.Addr} {
		err := open(t, "redis://:hunter2@"+addr, log.options()).Ping(t.Context())
		if err == nil || strings.Contains(err.Error(), "hunter2") || log.count("hunter2") > 0 {
			t.Errorf("a wrong password gave %v", err)
		}
	}
}

func TestFullServerStaysReadable(t *testing.T) {
	s, ctx := open(t, redistest.Start(t, "--maxmemory", "8mb").URL+patient, store.Options{}), t.Context()
	storetest.Must(t, s.PutResult(ctx, "", "small", []byte("body")))
	if err := s.PutResult(ctx, "", "big", make([]byte, 20<<20)); err == nil || errors.Is(err, ErrAway) {
		t.Errorf("a result beyond the server's memory gave %v", err)
	}
	if _, found, err := s.GetResult(ctx, "", "small"); !found {
		t.Errorf("an earlier result is not found: %v", err)
	}
	eventually(t, "the memory is given back", func() bool { return s.PutResult(ctx, "", "next", make([]byte, 1<<20)) == nil })
}
