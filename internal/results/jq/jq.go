// Package jq runs jq filters under limits that hold. A filter can allocate
// gigabytes or compute for hours inside one built-in, where nothing in its own
// process can stop it, so each one runs in a child process of this program.
package jq

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/itchyny/gojq"

	"github.com/mcpack-dev/mcpack/internal/base/worker"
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
	// Text is one JSON value, unless Stream or Table says otherwise.
	Text string `json:"-"`
	// Stream says that Text is several JSON values. The filter gets an array of
	// them, or each in turn if it cannot take an array.
	Stream bool
	// Table says that Text is tables. The filter gets an array of objects keyed by
	// the header, or an array of those if there are several.
	Table bool
	// Comma is how a gateway of the first release says Table.
	Comma rune `json:",omitempty"`
}

// Output is what a filter wrote: compact JSON, one value a line.
type Output struct {
	Text string
	// Cut says that the filter was stopped at MaxOutput.
	Cut bool
}

// A Runner runs filters. The program's main must call Serve.
type Runner struct {
	program *worker.Program
	timeout time.Duration
	memory  uint64
}

// NewRunner returns a Runner with the default limits.
func NewRunner() *Runner {
	return &Runner{program: worker.Self(), timeout: defaultTimeout, memory: defaultMemory}
}

// Run applies filter to input.
func (r *Runner) Run(ctx context.Context, filter string, input Input) (Output, error) {
	if len(filter) > maxFilter {
		return Output{}, fmt.Errorf("the filter is longer than %d bytes", maxFilter)
	}
	if _, err := gojq.Parse(filter); err != nil {
		return Output{}, fmt.Errorf("the filter is not valid: %w", err)
	}
	timeout := r.timeout + time.Duration(len(input.Text)>>20)*timePerMB
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, ErrTime)
	defer cancel()
	text, err := r.exchange(ctx, job{Filter: filter, Input: input, Timeout: timeout, Memory: r.memory})
	if failure, ok := errors.AsType[worker.Failure](err); ok {
		return Output{}, FilterError(failure)
	}
	switch {
	case err == nil, errors.Is(err, worker.Cut):
		return Output{Text: strings.TrimSuffix(text, "\n"), Cut: err != nil}, nil
	case errors.Is(err, worker.Late):
		return Output{}, ErrTime
	case errors.Is(err, worker.ErrMemory):
		return Output{}, ErrMemory
	}
	return Output{}, err
}

func (r *Runner) exchange(ctx context.Context, j job) (string, error) {
	header, err := json.Marshal(j)
	if err != nil {
		return "", err
	}
	w, err := r.program.Start(ctx, kind)
	if err != nil {
		return "", err
	}
	// The worker reads everything before it writes. If a pipe breaks, Wait says why.
	_, _ = w.In.Write(append(header, '\n'))
	_, _ = io.WriteString(w.In, j.Input.Text)
	w.In.Close()
	var out strings.Builder
	_, _ = io.Copy(&out, w.Out)
	return out.String(), w.Wait()
}
