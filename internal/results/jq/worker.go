package jq

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/itchyny/gojq"

	"github.com/mcpack-dev/mcpack/internal/base/worker"
)

// kind names what is said to a worker. A gateway that is running during an
// upgrade may start the newer binary, so that can be added to but not changed.
const kind worker.Kind = "--jq-worker-v1"

// A job is the first line of a worker's input. Input.Text follows it.
type job struct {
	Filter  string
	Input   Input
	Timeout time.Duration
	Memory  uint64
}

// Serve returns at once, unless a Runner started this process. Then it runs one
// filter and exits.
func Serve() { worker.Serve(kind, work) }

func work(in *bufio.Reader, out io.Writer) error {
	header, err := in.ReadBytes('\n')
	if err != nil {
		return err
	}
	var j job
	if err := json.Unmarshal(header, &j); err != nil {
		return err
	}
	// The parent kills a late worker. This is for when the parent has gone.
	time.AfterFunc(j.Timeout, func() { worker.Exit(worker.Late) })

	j.Input.Table = j.Input.Table || j.Input.Comma != 0
	values, err := load(in, j.Input)
	if err != nil {
		return fmt.Errorf("cannot read the result: %w", err)
	}
	worker.LimitMemory(3*worker.MemoryInUse() + j.Memory)

	query, err := gojq.Parse(j.Filter)
	if err != nil {
		return err
	}
	// Unless it is given them, gojq has no environment, no further inputs and no modules.
	code, err := gojq.Compile(query, gojq.WithFunction("fromtext", 0, 0, fromText))
	if err != nil {
		return err
	}
	p := printer{code: code, out: bufio.NewWriter(out)}
	defer p.out.Flush()
	if !j.Input.Stream && !j.Input.Table {
		return p.run(values[:1])
	}
	err = p.run([]any{values})
	if err != nil && p.written == 0 {
		if again := p.run(values); again == nil || errors.Is(again, worker.Cut) {
			return again
		}
	}
	return err
}

// A printer writes a filter's outputs, up to MaxOutput.
type printer struct {
	code    *gojq.Code
	out     *bufio.Writer
	written int
}

func (p *printer) run(inputs []any) error {
	for _, input := range inputs {
		outputs := p.code.Run(input)
		for value, ok := outputs.Next(); ok; value, ok = outputs.Next() {
			if halt, ok := value.(*gojq.HaltError); ok && halt.Value() == nil {
				return nil
			}
			if err := p.print(value); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *printer) print(value any) error {
	if err, ok := value.(error); ok {
		return err
	}
	line, err := gojq.Marshal(value)
	if err != nil {
		return err
	}
	line = append(line, '\n')
	if room := MaxOutput - p.written; len(line) > room {
		_, err := io.WriteString(p.out, strings.ToValidUTF8(string(line[:room]), ""))
		return errors.Join(worker.Cut, err)
	}
	p.written += len(line)
	_, err = p.out.Write(line)
	return err
}
