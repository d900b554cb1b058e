// Package script runs a model's JavaScript, which calls tools and passes data
// between them. The engine is QuickJS, in a worker process that is killed at any
// limit. It reaches nothing but what its [Host] answers.
package script

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/worker"
)

// ToolName is the name of the tool that runs scripts.
const ToolName = "run_script"

const (
	// MaxCode is the longest script, in bytes.
	MaxCode = 1 << 20
	// Scripts at once, each a process that may use its whole memory limit. One that waits for the user counts.
	maxRunning, maxOwnRunning = 32, 8
)

// Definition returns the tool's definition, without its name. It is in every conversation, so it is brief.
func Definition() json.RawMessage {
	return json.RawMessage(`{"description":"Run JavaScript that calls tools, to move or join big data or repeat a call. You get only what it returns. ` +
		`E.g. const rows = await tools.db__query({sql}); await tools.fs__write({path, content: JSON.stringify(rows)}); return rows.length",` +
		`"inputSchema":{"type":"object","properties":{"code":{"type":"string"}},"required":["code"]},"_meta":{"anthropic/alwaysLoad":true}}`)
}

// A Host is a script's world. Its methods are called side by side.
type Host interface {
	// Call calls a tool. It returns soon after ctx ends.
	Call(ctx context.Context, name string, arguments json.RawMessage) Answer
	// Stored returns the text of a stored result.
	Stored(ctx context.Context, id string) (string, error)
}

// An Answer is how a call ended.
type Answer struct {
	Value Value
	// Err is thrown in the script.
	Err error
	// Ran is false for a call that was refused, and so had no effect.
	Ran, ReadOnly bool
}

// Limits bound one script.
type Limits struct {
	Timeout  time.Duration
	MaxCalls int
	MemoryMB int
	// AtOnce is how many calls run side by side. Further ones wait.
	AtOnce int
}

// A Job is a script and all that it runs with.
type Job struct {
	Owner string
	Code  string
	// Tools are the names that the script finds listed in its tools object.
	Tools []string
	Host  Host
	// Clock is new for each job. Its host pauses it to ask the user.
	Clock *Clock
	Limits
}

// A Runner runs scripts. The program's main must call [Serve].
type Runner struct {
	program *worker.Program
	queue   *worker.Queue
}

// NewRunner returns a Runner. It starts nothing.
func NewRunner() *Runner {
	return &Runner{program: worker.Self(), queue: worker.NewQueue(maxRunning, maxOwnRunning)}
}

// Run runs a script, and returns once it and all its calls have ended.
func (r *Runner) Run(ctx context.Context, job Job) Report {
	if len(job.Code) > MaxCode {
		return Report{Err: fmt.Errorf("it is longer than the limit of %d MB; have it fetch its data from a tool", MaxCode>>20)}
	}
	var report Report
	turn, cancel := context.WithTimeout(ctx, job.Timeout)
	defer cancel()
	err := r.queue.Do(turn, job.Owner, func() error {
		report = run(ctx, r.program, job)
		return nil
	})
	switch {
	case err == nil:
		return report
	case ctx.Err() != nil:
		return Report{Err: errCancelled}
	}
	return Report{Err: fmt.Errorf("it did not start, because %d scripts may run at once for one caller and %d in all; try again when one has ended", maxOwnRunning, maxRunning)}
}

var errCancelled = errors.New("it was cancelled")

// ErrLate is in the error of a script that took too long.
var ErrLate = errors.New("it ran past the time limit")

func (l Limits) errTime() error {
	return fmt.Errorf("%w of %s (scripts.timeout); do less in one script, and make slow calls side by side with Promise.all", ErrLate, l.Timeout)
}

func (l Limits) errMemory() error {
	return fmt.Errorf("it ran out of memory at the limit of %d MB (scripts.memoryMB); work on the data in parts", l.MemoryMB)
}

func (l Limits) errCalls() error {
	return fmt.Errorf("it passed the limit of %d calls (scripts.maxCalls); split the work among several scripts", l.MaxCalls)
}
