// Package idle gives memory back once work has paused. It costs one wake-up for each pause, and
// none while nothing happens.
package idle

import (
	"runtime/debug"
	"sync"
	"time"
)

// pause is long enough that a busy process does not tidy up after every call.
const pause = 2 * time.Second

// A Timer runs a function when work has paused. Its zero value is ready for use.
type Timer struct {
	mu    sync.Mutex // held while the function runs
	timer *time.Timer
}

// After runs tidy after a pause, unless After or Stop is called first.
func (t *Timer) After(tidy func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stop()
	var timer *time.Timer
	timer = time.AfterFunc(pause, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.timer == timer {
			tidy()
		}
	})
	t.timer = timer
}

// Stop returns once the function neither runs nor is due.
func (t *Timer) Stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stop()
}

func (t *Timer) stop() {
	if t.timer != nil {
		t.timer.Stop()
		t.timer = nil
	}
}

// FreeHeap hands the heap's free memory to the system. An idle Go process would keep it for minutes.
// It returns at once, so that a call which arrives meanwhile does not wait for its Timer.
func FreeHeap() { go debug.FreeOSMemory() }
