package health

import (
	"log/slog"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

func TestJudge(t *testing.T) {
	at := func(state State, second int64) Condition { return Condition{State: state, Since: time.Unix(second, 0)} }
	far := at(Failing, 1)
	far.Host = "replica"
	for name, c := range map[string]struct {
		known Condition
		live  []Condition
		want  State
	}{
		"no gateway":                         {at(Failing, 1), nil, Failing},
		"a gateway that has not tried":       {at(Failing, 1), []Condition{at(Idle, 2)}, Failing},
		"a variable that only it has":        {Condition{State: Failing}, []Condition{at(Idle, 2)}, Idle},
		"one of two runs it":                 {at(Failing, 1), []Condition{at(Idle, 3), at(Running, 2)}, Running},
		"it failed since another started it": {Condition{State: Idle}, []Condition{at(Running, 1), at(NeedsLogin, 2)}, NeedsLogin},
		"another has started it since":       {Condition{State: Idle}, []Condition{at(Failing, 1), at(Running, 2)}, Running},
		"on another machine":                 {Condition{State: Idle}, []Condition{far, at(Running, 2)}, Failing},
	} {
		if got := Judge(c.known, c.live).State; got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestAReportCountsWhileItsLockIsHeld(t *testing.T) {
	folder := Folder{t.TempDir()}
	synctest.Test(t, func(t *testing.T) {
		collected := 0
		b := NewBeacon(folder, nil, slog.New(slog.DiscardHandler), func() Report {
			collected++
			return Report{Servers: []Server{{Name: "a", Condition: Condition{State: Running}}}}
		})
		b.Changed()
		b.Changed()
		time.Sleep(24 * time.Hour)
		b.publishing.Lock()
		defer b.publishing.Unlock()
		if reports, err := Gather(t.Context(), folder); len(reports) != 1 || reports[0].Servers[0].Since.IsZero() || collected != 1 || err != nil {
			t.Fatalf("after a day and %d reports: %+v, %v", collected, reports, err)
		}
		b.lock.Close() // as the end of its process does
		reports, err := Gather(t.Context(), folder)
		if left, _ := os.ReadDir(folder.Dir); len(reports)+len(left) > 0 || err != nil {
			t.Errorf("of a dead gateway: %+v, %v, %v", reports, left, err)
		}
	})
}
