package storetest

import (
	"fmt"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/activity"
)

func addCall(t *testing.T, s store.Store, owner, tool string, age time.Duration) {
	t.Helper()
	Must(t, s.AddCalls(t.Context(), []activity.Batch{activity.NewBatch(activity.Call{Owner: owner, Tool: tool, Start: time.Now().Add(-age).UnixMicro()})}))
}

func readCalls(t *testing.T, s store.Store, q activity.Query) (tools []string, page activity.Page) {
	t.Helper()
	page, err := activity.Read(t.Context(), s, q)
	Must(t, err)
	for _, c := range page.Calls {
		tools = append(tools, c.Owner+"/"+c.Tool)
	}
	return tools, page
}

func calls(t *testing.T, open Open) {
	s, other := open(store.Options{}), open(store.Options{})
	addCall(t, s, "", "a", 3*time.Second)
	addCall(t, other, awkward, awkward, 2*time.Second)
	got, first := readCalls(t, other, activity.Query{})
	equal(t, "everyone's calls", got, []string{"/a", awkward + "/" + awkward})
	addCall(t, s, "ann", "b", time.Second)
	got, _ = readCalls(t, other, activity.Query{After: first.Cursor})
	equal(t, "the calls since", got, []string{"ann/b"})
	got, _ = readCalls(t, s, activity.Query{Caller: awkward})
	equal(t, "one caller's", got, []string{awkward + "/" + awkward})

	Must(t, s.ResetUsage(t.Context(), store.Scope{}))
	got, last := readCalls(t, other, activity.Query{})
	equal(t, "the calls after the local user's reset", got, []string{awkward + "/" + awkward, "ann/b"})
	Must(t, s.ResetUsage(t.Context(), store.Scope{Everyone: true}))
	got, _ = readCalls(t, other, activity.Query{})
	equal(t, "the calls after a reset", got, nil)
	addCall(t, s, "", "c", 0)
	got, _ = readCalls(t, other, activity.Query{After: last.Cursor})
	equal(t, "what one who follows gets after a reset", got, []string{"/c"})
}

func callRetention(t *testing.T, open Open) {
	s := open(store.Options{})
	addCall(t, s, "", "old", 3*time.Hour)
	addCall(t, s, "", "new", 0)
	for i := range 20 { // more than a read's first window
		addCall(t, s, "", fmt.Sprint("late", i), 2*time.Hour)
	}
	short := open(store.Options{Retention: time.Hour})
	got, _ := readCalls(t, short, activity.Query{})
	equal(t, "the calls within the retention", got, []string{"/new"})
	addCall(t, short, "", "newer", 0)
	got, _ = readCalls(t, s, activity.Query{Tool: "old"})
	equal(t, "an expired call", got, nil)
}

func callBound(t *testing.T, open Open) {
	const size = 100
	s, start := open(store.Options{}), time.Now().Add(-time.Minute).UnixMicro()
	addCall(t, s, "quiet", "rare", time.Hour)
	for round := range 3 {
		var batches []activity.Batch
		for i := round * activity.Kept / 2; i < (round+1)*activity.Kept/2; i += size {
			some := make([]activity.Call, size)
			for j := range some {
				some[j] = activity.Call{Owner: "busy", Tool: fmt.Sprint(i + j), Start: start + int64(i+j)}
			}
			batches = append(batches, activity.NewBatch(some...))
		}
		Must(t, s.AddCalls(t.Context(), batches))
	}
	got, _ := readCalls(t, s, activity.Query{})
	equal(t, "the count of calls", len(got), activity.Kept+1)
	equal(t, "the oldest", got[:2], []string{"quiet/rare", fmt.Sprint("busy/", activity.Kept/2)})
}
