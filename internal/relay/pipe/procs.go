package pipe

import (
	"context"
	"os"
	"runtime"
	"time"
)

const (
	// period is also the longest that heavy work runs before it gets every processor.
	period = 100 * time.Millisecond
	// busyShare of one processor is more than one client's calls in a row can use.
	busyShare = 0.8
	// calmPeriods without such load narrow the process again.
	calmPeriods = 3
)

// AdaptProcessors keeps a lightly loaded process on one processor. With one to
// spare, Go wakes another thread each time one goroutine hands work to the next,
// and for a relayed call that costs as much as the work.
//
// It follows the load until ctx ends. It does nothing if GOMAXPROCS is set,
// or where the load cannot be read.
func AdaptProcessors(ctx context.Context) {
	if _, ok := cpuTime(); !ok || os.Getenv("GOMAXPROCS") != "" {
		return
	}
	defer runtime.SetDefaultGOMAXPROCS()
	follow(ctx, func() time.Duration {
		used, _ := cpuTime()
		return used
	}, func(wide bool) {
		if wide {
			runtime.SetDefaultGOMAXPROCS()
		} else {
			runtime.GOMAXPROCS(1)
		}
	})
}

// follow calls set at each change. The process starts wide.
func follow(ctx context.Context, used func() time.Duration, set func(wide bool)) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	then, usedThen := time.Now(), used()
	for calm := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		now, usedNow := time.Now(), used()
		if float64(usedNow-usedThen) > busyShare*float64(now.Sub(then)) {
			if calm >= calmPeriods {
				set(true)
			}
			calm = 0
		} else if calm++; calm == calmPeriods {
			set(false)
		}
		then, usedThen = now, usedNow
	}
}
