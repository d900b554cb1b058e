//go:build unix && !linux

package process

import "syscall"

// dieWithParent has no equivalent here; the watchdog does that job.
func dieWithParent(*syscall.SysProcAttr) {}

// brand has no use without Linux's /proc.
func brand(int, uint64) {}
