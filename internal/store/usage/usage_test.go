package usage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

type sink struct {
	mu     sync.Mutex
	stuck  bool
	stored Counters
}

func (s *sink) AddUsage(ctx context.Context, c Counters) error {
	if s.set(nil) {
		<-ctx.Done()
		return errors.New("stuck")
	}
	s.stored.Add(c)
	return nil
}

func (s *sink) set(stuck *bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if stuck != nil {
		s.stuck = *stuck
	}
	return s.stuck
}

func TestAStuckStoreDelaysNoCallAndLosesNoCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &sink{stuck: true, stored: Counters{}}
		r := NewRecorder(s, slog.New(slog.DiscardHandler))
		start := time.Now()
		for range 20 {
			r.For("", "").Call("a", time.Millisecond, false)
			time.Sleep(time.Second)
		}
		if waited := time.Since(start) - 20*time.Second; waited != 0 {
			t.Errorf("recording waited %s", waited)
		}
		s.set(new(false))
		time.Sleep(time.Minute)
		if r.Close(); s.stored.totals()[Calls] != 20 {
			t.Errorf("stored %v", s.stored)
		}
	})
}

func TestMissedQueriesAreBounded(t *testing.T) {
	r := NewRecorder(nil, nil)
	for i := range 2 * maxPendingQueries {
		r.For("", "").Add(MissedQuery, fmt.Sprint(i), 1)
	}
	r.For("", "").Add(MissedQuery, "0", 1)
	if got := r.Pending(); len(got) != maxPendingQueries || got[Key{Metric: MissedQuery, Name: "0"}] != 2 {
		t.Errorf("%d queries are held", len(got))
	}
}

func TestAnalyticsAndSavings(t *testing.T) {
	r := NewRecorder(nil, nil)
	tally := r.For("", "dev")
	for i := range 10 {
		tally.Call("often", 3*time.Millisecond, i == 0)
		tally.Call("listed", 3*time.Millisecond, false)
	}
	tally.Call("slow", 4*time.Second, false)
	tally.add(count{Connections, "", 10}, count{SchemasSent, "often", 6}, count{SchemasSent, "listed", 9}, count{Denials, "barred", 1},
		count{BaselineChars, "", 400}, count{ListChars, "", 1200}, count{SearchChars, "", 800},
		count{OriginalTokens, "", 9000}, count{PreviewTokens, "", 1000}, count{ReadTokens, "", 500})

	got := r.Pending().Analytics([]string{"barred", "listed", "often", "slow"}, []string{"listed"})
	want := Analytics{
		Calls: 21, Errors: 1, Denials: 1, LatencyMeanMs: 193.333, LatencyP50Ms: 5, LatencyP95Ms: 5,
		TopTools:  []ToolUsage{{"listed", 10, 0, 0, 3}, {"often", 10, 1, 0, 3}, {"slow", 1, 0, 0, 4000}, {"barred", 0, 0, 1, 0}},
		NeverUsed: []string{"barred"}, WorthPinning: []string{"often"}, MissedQueries: []QueryCount{},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	if s := r.Pending().Savings(); s.Discovery.SavedTokens != -400 || s.Results.SavedTokens != 7500 || s.TotalSavedTokens != 7100 {
		t.Errorf("savings = %+v", s)
	}
}
