// Package jq runs jq filters under limits that hold. A filter can allocate
// gigabytes or compute for hours inside one built-in, where nothing in its own
// process can stop it, so each one runs in a child process of this program.
package jq

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/itchyny/gojq"
)

const (
	// defaultTimeout is for the filter; timePerMB is added for loading its input.
	defaultTimeout = 5 * time.Second
	timePerMB      = 500 * time.Millisecond
	// defaultMemory is what a filter may use beyond three times its loaded input.
	defaultMemory = 256 << 20
	// MaxOutput is where a filter's output is cut off.
	MaxOutput = 4 << 20
	// maxFilter bounds the parser's work, which happens in this process.
	maxFilter = 16 << 10
	// maxWorkers bounds the memory of all filters together.
	maxWorkers = 2
)

// The limits that a filter can run into.
var (
	ErrTime   = errors.New("the filter ran out of time")
	ErrMemory = errors.New("the filter ran out of memory")
)

// A FilterError is an error that a well-formed filter raised.
type FilterError string

func (e FilterError) Error() string { return string(e) }

// Input is what a filter reads.
type Input struct {
	// Text is one JSON value, unless Stream or Comma says otherwise.
	Text string `json:"-"`
	// Stream says that Text is several JSON values. The filter gets an array of
	// them, or each in turn if it cannot take an array.
	Stream bool
	// Comma, if set, says that Text is a table with that separator. The filter
	// gets an array of objects keyed by the header.
	Comma rune
}

// Output is what a filter wrote: compact JSON, one value a line.
type Output struct {
	Text string
	// Cut says that the filter was stopped at MaxOutput.
	Cut bool
}

// A Runner runs filters, a few at a time. The program's main must call Serve.
type Runner struct {
	slots   chan struct{}
	timeout time.Duration
	memory  uint64
}

// NewRunner returns a Runner with the default limits.
func NewRunner() *Runner {
	return &Runner{slots: make(chan struct{}, maxWorkers), timeout: defaultTimeout, memory: defaultMemory}
}

// Run applies filter to input.
func (r *Runner) Run(ctx context.Context, filter string, input Input) (Output, error) {
	if len(filter) > maxFilter {
		return Output{}, fmt.Errorf("the filter is longer than %d bytes", maxFilter)
	}
	if _, err := gojq.Parse(filter); err != nil {
		return Output{}, fmt.Errorf("the filter is not valid: %w", err)
	}
	select {
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
	case <-ctx.Done():
		return Output{}, ctx.Err()
	}
	timeout := r.timeout + time.Duration(len(input.Text)>>20)*timePerMB
	return start(ctx, job{Filter: filter, Input: input, Timeout: timeout, Memory: r.memory})
}

func start(ctx context.Context, j job) (Output, error) {
	header, err := json.Marshal(j)
	if err != nil {
		return Output{}, err
	}
	self, err := os.Executable()
	if err != nil {
		return Output{}, fmt.Errorf("cannot start the jq worker: %w", err)
	}
	limited, cancel := context.WithTimeout(ctx, j.Timeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(limited, self, workerFlag)
	// The worker inherits no secrets. It has two threads so that its watchdog
	// runs beside the filter. The race detector would otherwise pause its exit.
	cmd.Env = []string{"GOMAXPROCS=2", "GOTRACEBACK=none", "GORACE=atexit_sleep_ms=0"}
	cmd.Stdin = io.MultiReader(bytes.NewReader(append(header, '\n')), strings.NewReader(j.Input.Text))
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err = cmd.Run()

	switch status := cmd.ProcessState.ExitCode(); {
	case err == nil || status == exitCut:
		return Output{Text: strings.TrimSuffix(stdout.String(), "\n"), Cut: status == exitCut}, nil
	case ctx.Err() != nil:
		return Output{}, ctx.Err()
	case limited.Err() != nil || status == exitTime:
		return Output{}, ErrTime
	case status == exitFailed:
		return Output{}, FilterError(stderr.String())
	case status == exitMemory || strings.Contains(stderr.String(), "stack overflow") || strings.Contains(stderr.String(), "out of memory"):
		return Output{}, ErrMemory
	}
	return Output{}, fmt.Errorf("the jq worker failed: %w", err)
}
