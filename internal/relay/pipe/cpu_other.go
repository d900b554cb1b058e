//go:build !unix

package pipe

import "time"

func cpuTime() (time.Duration, bool) { return 0, false }
