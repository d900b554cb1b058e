package script

import (
	"bufio"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	"modernc.org/quickjs"

	"github.com/mcpack-dev/mcpack/internal/base/worker"
)

var (
	//go:embed prelude.js
	prelude string
	//go:embed values.js
	values string
)

const (
	// maxDepth is in calls. With more, the engine would overflow a worker's Go stack before it noticed.
	maxDepth = 4000
	maxStart = 16 * MaxCode
)

// Serve must be called at the start of main, and in the TestMain of tests that
// run scripts. In a worker it runs the script and exits; otherwise it returns at once.
func Serve() { worker.Serve(kind, work) }

// An engine is the worker's side of a script. It frees nothing, since its process is about to end.
type engine struct {
	vm  *quickjs.VM
	out *bufio.Writer
	// left is how much longer it may compute. The gateway's clock cannot bound
	// that, since it stops for a question whether or not the script waits.
	left time.Duration
}

func work(in *bufio.Reader, out io.Writer) error {
	var job start
	m, err := readMessage(in, maxStart)
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(m.body), &job); err != nil {
		return err
	}
	vm, err := quickjs.NewVM()
	if err != nil {
		return err
	}
	// Beside this, Go holds only the stack and copies of the value that is passing.
	vm.SetMemoryLimit(uintptr(job.Memory))
	vm.SetMaxStackSize(maxDepth)
	e := &engine{vm: vm, out: bufio.NewWriter(out), left: job.Timeout}
	err = e.run(job, in)
	if errors.Is(err, worker.ErrMemory) || isOutOfMemory(err) {
		return message{op: opMemory}.write(e.out)
	}
	if fault, ok := errors.AsType[*quickjs.Error](err); ok {
		return message{opThrow, fault.LineNumber, describe(fault)}.write(e.out)
	}
	return err
}

// isOutOfMemory knows that an engine with no room for an error throws null.
func isOutOfMemory(err error) bool {
	return err != nil && (err.Error() == "null" || err.Error() == "OOM" || strings.Contains(err.Error(), "out of memory"))
}

func describe(fault *quickjs.Error) string {
	if fault.Name == "SyntaxError" {
		return fault.Error() + ". The code must be plain JavaScript, with no types and no imports."
	}
	return fault.Error()
}

// run gives the script its answers one by one. The gateway kills the worker when it hears of the script's end.
func (e *engine) run(job start, in *bufio.Reader) error {
	deliver, err := e.load(job)
	if err != nil {
		return err
	}
	err = e.turn(deliver, func() error {
		main, err := e.vm.EvalValue(functionOf(job.Code, e.compiles), quickjs.EvalGlobal)
		if err != nil {
			return err
		}
		_, err = deliver.Call(quickjs.UndefinedValue, string(opStart), 0, main)
		return err
	})
	for err == nil {
		var m message
		m, err = readMessage(in, job.Memory)
		if err != nil {
			break
		}
		err = e.turn(deliver, func() error {
			_, err := deliver.Call(quickjs.UndefinedValue, string(m.op), m.number, m.body, m.op == opJSON && hasLongNumber(m.body))
			return err
		})
	}
	return err
}

// load runs the prelude, and returns its function that takes messages.
func (e *engine) load(job start) (quickjs.Value, error) {
	functions := webFunctions()
	functions["send"] = func(args []any) (any, error) {
		number, _ := args[1].(int)
		return nil, message{op(text(args, 0)), number, text(args, 2)}.write(e.out)
	}
	functions["hasLongNumber"] = func(args []any) (any, error) { return hasLongNumber(text(args, 0)), nil }
	functions["toolNames"] = func([]any) (any, error) { return job.Tools, nil }
	for name, f := range functions {
		if err := e.vm.RegisterHostFunc("host_"+name, f); err != nil {
			return quickjs.Value{}, err
		}
	}
	// What eval runs has another file name in a stack than the script has, which tells their lines apart.
	return e.vm.CallValue("(source => (0, eval)(source))", `"use strict";`+values+prelude)
}

func text(args []any, i int) string {
	s, _ := args[i].(string)
	return s
}

func (e *engine) compiles(source string) bool {
	_, err := e.vm.Compile(source, quickjs.EvalGlobal)
	return err == nil
}

// turn runs step and all that follows from it, and then tells the prelude that nothing is left to run.
func (e *engine) turn(deliver quickjs.Value, step func() error) error {
	began := time.Now()
	late := time.AfterFunc(e.left, func() { worker.Exit(worker.Late) })
	defer func() {
		late.Stop()
		e.left -= time.Since(began)
	}()
	err := step()
	for jobs := 1; jobs > 0 && err == nil; {
		jobs, err = e.vm.ExecutePendingJobs()
	}
	if err != nil {
		return err
	}
	_, err = deliver.Call(quickjs.UndefinedValue, "idle")
	return err
}
