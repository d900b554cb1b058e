//go:build unix && !linux

package process

import "syscall"

// dieWithParent has no equivalent here; the watchdog does that job.
func dieWithParent(*syscall.SysProcAttr) {}
