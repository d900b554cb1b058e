package storetest

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/store"
)

func wantRecord(t *testing.T, s store.Store, owner, key, want string) {
	t.Helper()
	got, err := s.GetRecord(t.Context(), owner, key)
	Must(t, err)
	if string(got) != want || want == "" && got != nil {
		t.Errorf("record %q of %q is %q, want %q", key, owner, got, want)
	}
}

func records(t *testing.T, open Open) {
	s, other := open(store.Options{}), open(store.Options{})
	Must(t, s.PutRecord(t.Context(), awkward, awkward, []byte(awkward), 0))
	Must(t, s.PutRecord(t.Context(), "a", "b:c", []byte("first"), brief))
	Must(t, s.PutRecord(t.Context(), "a", "b:c", []byte("second"), time.Hour))
	Must(t, s.PutRecord(t.Context(), "a", "brief", []byte("gone"), brief))
	time.Sleep(2 * brief)
	wantRecord(t, other, awkward, awkward, awkward)
	wantRecord(t, other, "a", "b:c", "second")
	wantRecord(t, other, "a:b", "c", "")
	wantRecord(t, other, "a", "brief", "")
	for _, missing := range [][2]string{{"a", "brief"}, {"", "b:c"}} {
		taken, err := other.TakeRecord(t.Context(), missing[0], missing[1])
		Must(t, err)
		equal(t, "a missing record, taken", taken, nil)
	}
}

func recordRaces(t *testing.T, open Open) {
	replicas := []store.Store{open(store.Options{}), open(store.Options{})}
	winners := func(try func(store.Store) (bool, error)) int32 {
		var won atomic.Int32
		var all sync.WaitGroup
		for i := range 6 {
			all.Go(func() {
				ok, err := try(replicas[i%2])
				equal(t, "the error in a race", err, nil)
				if ok {
					won.Add(1)
				}
			})
		}
		all.Wait()
		return won.Load()
	}
	for _, step := range [][2]string{{"", "one"}, {"one", "two"}} {
		equal(t, "swaps that won", winners(func(s store.Store) (bool, error) {
			return s.SwapRecord(t.Context(), "", "key", []byte(step[0]), []byte(step[1]))
		}), 1)
	}
	equal(t, "takes that won", winners(func(s store.Store) (bool, error) {
		value, err := s.TakeRecord(t.Context(), "", "key")
		return string(value) == "two", err
	}), 1)
	wantRecord(t, replicas[0], "", "key", "")
}

func recordBound(t *testing.T, open Open) {
	s := open(store.Options{})
	Must(t, s.PutRecord(t.Context(), "ann", "lasting", []byte("x"), 0))
	Must(t, s.PutRecord(t.Context(), "bob", "0", []byte("x"), time.Hour))
	for i := range store.ExpiringRecords + 1 {
		Must(t, s.PutRecord(t.Context(), "ann", fmt.Sprint(i), []byte("x"), time.Hour+time.Duration(i)*time.Second))
	}
	wantRecord(t, s, "ann", "0", "")
	for _, kept := range [][2]string{{"ann", "1"}, {"ann", "lasting"}, {"bob", "0"}} {
		wantRecord(t, s, kept[0], kept[1], "x")
	}
}
