package pipe

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestWidthFollowsTheLoad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var used atomic.Int64
		var narrow atomic.Bool
		go follow(t.Context(), func() time.Duration { return time.Duration(used.Load()) }, func(wide bool) { narrow.Store(!wide) })
		time.Sleep(period / 2)
		for i, step := range []struct {
			load   float64
			narrow bool
		}{{0, false}, {0.5, false}, {0.5, true}, {0.5, true}, {1, false}, {0, false}, {2, false}, {0, false}, {0, false}, {0, true}} {
			used.Add(int64(step.load * float64(period)))
			if time.Sleep(period); narrow.Load() != step.narrow {
				t.Errorf("after period %d, narrow is %v", i, narrow.Load())
			}
		}
	})
}

func TestAnIdleProcessIsNotWatchedUntilStirred(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var looks, used atomic.Int64
		var narrow atomic.Bool
		go follow(t.Context(), func() time.Duration { looks.Add(1); return time.Duration(used.Load()) }, func(wide bool) { narrow.Store(!wide) })
		time.Sleep(time.Second)
		before := looks.Load()
		time.Sleep(time.Hour)
		if looks.Load() != before || !narrow.Load() {
			t.Fatalf("idle for an hour: %d looks, and narrow is %v", looks.Load()-before, narrow.Load())
		}
		stir()
		time.Sleep(period / 2)
		used.Add(int64(period))
		time.Sleep(period)
		if narrow.Load() {
			t.Error("heavy work after a rest stayed on one processor")
		}
	})
}
