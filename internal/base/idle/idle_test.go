package idle

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestTimerRunsOnceForEachPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var timer Timer
		var runs atomic.Int32
		tidy := func() { runs.Add(1) }
		for range 5 {
			timer.After(tidy)
			time.Sleep(pause / 2)
		}
		busy := runs.Load()
		time.Sleep(time.Hour)
		paused := runs.Load()
		timer.After(tidy)
		timer.Stop()
		time.Sleep(time.Hour)
		if busy != 0 || paused != 1 || runs.Load() != 1 {
			t.Errorf("%d runs while busy, %d after a pause, %d after Stop", busy, paused, runs.Load())
		}
	})
}
