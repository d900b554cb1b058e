package worker

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	maxStack = 64 << 20
	// MaxFailure is the most characters in a [Failure].
	MaxFailure = 400
	// watchEvery trades the watchdog's CPU against how far a worker can overshoot.
	watchEvery = 2 * time.Millisecond
	// orphanEvery is how long a worker can outlive a parent that was killed.
	orphanEvery = 100 * time.Millisecond
)

// Serve returns at once, unless this process is a worker of that kind. Then it
// runs work on the pipes from and to the parent, and exits.
func Serve(kind Kind, work func(in *bufio.Reader, out io.Writer) error) {
	if len(os.Args) != 2 || os.Args[1] != string(kind) {
		return
	}
	debug.SetMaxStack(maxStack)
	// Windows gives an orphan no new parent, so there the work must end by itself.
	if runtime.GOOS != "windows" {
		go followParent(os.Getppid())
	}
	err := work(bufio.NewReader(os.Stdin), os.Stdout)
	if status, ok := errors.AsType[Status](err); ok {
		Exit(status)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%.*s", MaxFailure, err.Error())
		os.Exit(exitFailed)
	}
	os.Exit(0)
}

// Exit ends a worker from any of its goroutines.
func Exit(status Status) { os.Exit(int(status)) }

func followParent(parent int) {
	for os.Getppid() == parent {
		time.Sleep(orphanEvery)
	}
	Exit(Late)
}

// LimitMemory ends this worker once [MemoryInUse] is over limit.
func LimitMemory(limit uint64) {
	// The collector works harder near the limit, so garbage does not count.
	debug.SetMemoryLimit(int64(limit / 4 * 3))
	go func() {
		for MemoryInUse() <= limit {
			time.Sleep(watchEvery)
		}
		os.Exit(exitMemory)
	}()
}

// MemoryInUse returns the bytes that the Go runtime holds.
func MemoryInUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}
