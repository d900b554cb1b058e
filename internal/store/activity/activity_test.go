package activity

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// memory is a store with no bound, which counts the calls that are read from it.
type memory struct {
	batches []Batch
	err     error
	read    int
}

func (m *memory) AddCalls(_ context.Context, batches []Batch) error {
	if m.err != nil {
		return m.err
	}
	for _, b := range batches {
		b.ID = time.Now().UnixMicro() + int64(len(m.batches))
		m.batches = append(m.batches, b)
	}
	return nil
}

func (m *memory) Calls(_ context.Context, w Window) (found []Batch, err error) {
	for _, b := range slices.Backward(m.batches) {
		if b.ID > w.After && b.ID < w.Before && len(found) < w.Limit {
			found, m.read = append(found, b), m.read+b.Count
		}
	}
	return found, nil
}

func (m *memory) add(age time.Duration, tools ...string) {
	var calls []Call
	for _, tool := range tools {
		calls = append(calls, Call{Tool: tool, Start: time.Now().Add(-age).UnixMicro()})
	}
	_ = m.AddCalls(context.Background(), []Batch{NewBatch(calls...)})
	time.Sleep(time.Second)
}

func tools(calls []Call) string {
	var names []string
	for _, c := range calls {
		names = append(names, c.Tool)
	}
	return strings.Join(names, " ")
}

func TestCallsThatAreStoredLateHideNoNewerOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m memory
		m.add(0, "a", "b")
		m.add(0, "c")
		m.add(time.Hour, "late1", "late2", "late3")
		m.add(2*time.Hour, "later")
		for want, q := range map[string]Query{
			"b c": {Limit: 2}, "a b c": {Since: time.Now().Add(-time.Minute)}, "later late1 late2 late3 a b c": {}, "late2": {Tool: "l*2"},
		} {
			if page, err := Read(t.Context(), &m, q); tools(page.Calls) != want || page.More != (q.Limit > 0) || err != nil {
				t.Errorf("%+v: %s (more: %v, %v), want %s", q, tools(page.Calls), page.More, err, want)
			}
		}
	})
}

func TestAReadIsBoundedAndSaysWhatItLeftOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m memory
		m.add(0, `rare "<é>"`)
		for range 4 * maxDepth / batchSize {
			m.add(0, slices.Repeat([]string{"common"}, batchSize)...)
		}
		m.batches = append(m.batches, Batch{ID: time.Now().UnixMicro(), Newest: time.Now().UnixMicro(), Count: 7, Body: []byte(`{"version":2,"calls":[{}]}`)})
		if page, _ := Read(t.Context(), &m, Query{Limit: 10}); len(page.Calls) != 10 || page.Unread != 7 || m.read > firstWindow*batchSize {
			t.Errorf("%d calls and %d unread, from %d", len(page.Calls), page.Unread, m.read)
		}
		if page, _ := Read(t.Context(), &m, Query{Limit: 10, Tool: "rare"}); !page.Shallow || m.read > 3*maxDepth {
			t.Errorf("%+v, from %d", page, m.read)
		}
		if page, _ := Read(t.Context(), &m, Query{Tool: `"<é>"`}); page.Shallow || len(page.Calls) != 1 {
			t.Errorf("with no limit: %+v", page)
		}
	})
}

func TestAnOutageKeepsTheNewestCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := &memory{err: errors.New("locked")}
		var said []string
		r := NewRecorder(m, func(trouble string) { said = append(said, trouble) })
		for i := range maxWaiting + batchSize {
			if r.Add(Call{Owner: fmt.Sprint(i % 2), Tool: fmt.Sprint(i)}); i == batchSize-1 {
				time.Sleep(time.Second)
			}
		}
		time.Sleep(time.Minute)
		r.flushing.Lock()
		m.err = nil
		r.flushing.Unlock()
		r.Flush()
		if left := r.Close(); left != nil {
			t.Errorf("%d batches are left", len(left))
		}
		page, _ := Read(t.Context(), m, Query{Caller: "0"})
		if len(page.Calls) != maxWaiting/2 || page.Calls[0].Tool != fmt.Sprint(batchSize) {
			t.Errorf("%d calls, from %+v", len(page.Calls), page.Calls[0])
		}
		if len(said) != 3 || !strings.Contains(said[0], "locked") || !strings.Contains(said[1], "only the newest") || said[2] != "" {
			t.Errorf("it said %q", said)
		}
	})
}

func TestNest(t *testing.T) {
	calls := []Call{{Tool: "orphan", Parent: "x"}, {Tool: "s", ID: "s"}, {Tool: "other"}, {Tool: "s1", Parent: "s"}, {Tool: "s2", Parent: "s"}}
	if got := tools(Nest(calls)); got != "orphan s s1 s2 other" {
		t.Error(got)
	}
}
