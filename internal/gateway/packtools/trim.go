package packtools

import (
	"runtime/debug"
	"sync"
	"time"
)

const (
	// A call that was quicker than heavyCall cannot have used much memory.
	heavyCall = 200 * time.Millisecond
	// trimDelay waits for a pause, so that a busy server does not collect on every call.
	trimDelay = 2 * time.Second
)

// trimmer hands memory back to the system after a PDF or a huge page. An idle
// Go process would keep those hundreds of megabytes for minutes.
type trimmer struct {
	mu    sync.Mutex
	timer *time.Timer
}

func (t *trimmer) after(callStart time.Time) {
	if time.Since(callStart) < heavyCall {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.timer != nil {
		t.timer.Stop()
	}
	t.timer = time.AfterFunc(trimDelay, debug.FreeOSMemory)
}
