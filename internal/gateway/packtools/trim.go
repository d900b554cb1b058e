package packtools

import (
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/idle"
)

// A call that was quicker than heavyCall cannot have used much memory.
const heavyCall = 200 * time.Millisecond

// trimmer hands back the hundreds of megabytes that a PDF or a huge page can take.
type trimmer struct{ timer idle.Timer }

func (t *trimmer) after(callStart time.Time) {
	if time.Since(callStart) >= heavyCall {
		t.timer.After(idle.FreeHeap)
	}
}
