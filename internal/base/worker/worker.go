// Package worker runs code that cannot be trusted to stop in a child process of
// this same program, where limits on time and memory hold whatever it does.
//
// A parent and its worker have a pipe in each direction for as long as the
// worker runs. What they say on them is their own affair.
package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/mcpack-dev/mcpack/internal/base/str"
)

// A Kind is the argument that starts a kind of worker. It should look like a
// flag, so that a program that does not serve it refuses it, and should hold the
// version of what is said on the pipes.
type Kind string

// ErrMemory reports a worker that went over its limit, or overflowed its stack.
var ErrMemory = errors.New("the worker ran out of memory")

// A Failure is the text of the error that a worker's function returned.
type Failure string

func (f Failure) Error() string { return string(f) }

// A Status is an error that passes from a worker to its parent as it is.
type Status int

func (s Status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// The statuses of a worker that stops itself.
const (
	// Cut says that it had written enough.
	Cut Status = 11
	// Late says that its time was up.
	Late Status = 12
)

// The other exit statuses. All are clear of those of the Go runtime.
const (
	exitFailed = 10 // standard error says why
	exitMemory = 13
)

// A Process is a running worker.
type Process struct {
	In  io.WriteCloser
	Out io.Reader

	ctx     context.Context
	cmd     *exec.Cmd
	stderr  bytes.Buffer
	release func()
}

// Start starts a worker, which is killed when ctx ends. The program's main must
// call [Serve] for that kind, and the caller must call Wait.
func (p *Program) Start(ctx context.Context, kind Kind) (*Process, error) {
	path, release, err := p.locate()
	if err != nil {
		return nil, fmt.Errorf("cannot find this program to start a worker; restart it: %w", err)
	}
	w := &Process{ctx: ctx, cmd: exec.CommandContext(ctx, path, string(kind)), release: release}
	if err := w.start(); err != nil {
		release()
		return nil, fmt.Errorf("cannot start a worker: %w", err)
	}
	return w, nil
}

func (w *Process) start() (err error) {
	w.cmd.Args[0], w.cmd.Stderr = os.Args[0], &w.stderr
	// The worker inherits no secrets. It has two threads so that its watchdog
	// runs beside the work. The race detector would otherwise pause its exit.
	w.cmd.Env = []string{"GOMAXPROCS=2", "GOTRACEBACK=none", "GORACE=atexit_sleep_ms=0"}
	if w.In, err = w.cmd.StdinPipe(); err != nil {
		return err
	}
	if w.Out, err = w.cmd.StdoutPipe(); err != nil {
		return err
	}
	return w.cmd.Start()
}

// Wait returns once the worker has ended, and closes Out. Its error is a
// [Failure], a [Status], [ErrMemory], the cause of the context's end, or a crash.
func (w *Process) Wait() error {
	defer w.release()
	err := w.cmd.Wait()
	switch status := w.cmd.ProcessState.ExitCode(); {
	case status == 0:
		return nil
	case Status(status) == Cut, Status(status) == Late:
		return Status(status)
	case w.ctx.Err() != nil:
		return context.Cause(w.ctx)
	case status == exitFailed:
		return Failure(w.stderr.String())
	case status == exitMemory, str.ContainsAny(w.stderr.String(), "stack overflow", "out of memory"):
		return ErrMemory
	}
	return fmt.Errorf("the worker failed: %w", err)
}
