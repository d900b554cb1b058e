package pipe

import (
	"context"
	"io"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// period is also the longest that heavy work runs before it gets every processor.
	period = 100 * time.Millisecond
	// busyShare of one processor is more than one client's calls in a row can use.
	busyShare = 0.8
	// Under idleShare there is no load to follow, until something is read.
	idleShare = 0.02
	// calmPeriods without such load narrow the process again.
	calmPeriods = 3
)

// resting holds, while the load is not followed, the channel that ends the rest.
// Like the number of processors, it belongs to the whole process.
var resting atomic.Pointer[chan struct{}]

// stir says that there is work.
func stir() {
	if wake := resting.Load(); wake != nil && resting.CompareAndSwap(wake, nil) {
		close(*wake)
	}
}

// AdaptProcessors keeps a lightly loaded process on one processor. With one to
// spare, Go wakes another thread each time one goroutine hands work to the next,
// and for a relayed call that costs as much as the work.
//
// It follows the load until ctx ends, and sets no timer while the process is
// idle. It does nothing if GOMAXPROCS is set, or unless in came from [Standard]
// as a reader that can tell it of work.
func AdaptProcessors(ctx context.Context, in io.Reader) {
	if _, stirs := in.(*end); !stirs || os.Getenv("GOMAXPROCS") != "" {
		return
	}
	defer runtime.SetDefaultGOMAXPROCS()
	follow(ctx, cpuTime, func(wide bool) {
		if wide {
			runtime.SetDefaultGOMAXPROCS()
		} else {
			runtime.GOMAXPROCS(1)
		}
	})
}

// follow calls set at each change. The process starts wide.
func follow(ctx context.Context, used func() time.Duration, set func(wide bool)) {
	for calm := 0; ; {
		then, usedThen := time.Now(), used()
		select {
		case <-ctx.Done():
			return
		case <-time.After(period):
		}
		share := float64(used()-usedThen) / float64(time.Since(then))
		switch {
		case share > busyShare:
			if calm >= calmPeriods {
				set(true)
			}
			calm = 0
		case calm < calmPeriods:
			if calm++; calm == calmPeriods {
				set(false)
			}
		case share < idleShare:
			wake := make(chan struct{})
			resting.Store(&wake)
			select {
			case <-ctx.Done():
			case <-wake:
			}
		}
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
