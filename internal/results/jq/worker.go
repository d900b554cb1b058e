package jq

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"time"

	"github.com/itchyny/gojq"
)

// workerFlag starts a worker. It looks like a flag so that a program that does
// not call Serve refuses it, and does not run as usual.
const workerFlag = "--jq-worker-v1"

// A worker's exit statuses, clear of those of the Go runtime.
const (
	exitFailed = 10 + iota // standard error says why
	exitCut
	exitTime
	exitMemory
)

const (
	maxStack   = 64 << 20
	maxMessage = 400
	// watchEvery trades the watchdog's CPU against how far a filter can overshoot.
	watchEvery = 2 * time.Millisecond
)

// A job is the first line of a worker's input. Input.Text follows it.
type job struct {
	Filter  string
	Input   Input
	Timeout time.Duration
	Memory  uint64
}

// Serve returns at once, unless a Runner started this process. Then it runs one
// filter and exits.
func Serve() {
	if len(os.Args) != 2 || os.Args[1] != workerFlag {
		return
	}
	out := bufio.NewWriter(os.Stdout)
	err := errors.Join(work(bufio.NewReader(os.Stdin), out), out.Flush())
	switch {
	case errors.Is(err, errCut):
		os.Exit(exitCut)
	case err != nil:
		fmt.Fprintf(os.Stderr, "%.*s", maxMessage, err.Error())
		os.Exit(exitFailed)
	}
	os.Exit(0)
}

var errCut = errors.New("the output is too long")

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
	time.AfterFunc(j.Timeout, func() { os.Exit(exitTime) })
	debug.SetMaxStack(maxStack)

	values, err := load(in, j.Input)
	if err != nil {
		return fmt.Errorf("cannot read the result: %w", err)
	}
	go watch(3*memoryInUse() + j.Memory)

	query, err := gojq.Parse(j.Filter)
	if err != nil {
		return err
	}
	// With no options, gojq has no environment, no further inputs and no modules.
	code, err := gojq.Compile(query)
	if err != nil {
		return err
	}
	p := printer{code: code, out: out}
	if !j.Input.Stream && j.Input.Comma == 0 {
		return p.run(values[:1])
	}
	err = p.run([]any{values})
	if err != nil && p.written == 0 {
		if again := p.run(values); again == nil || errors.Is(again, errCut) {
			return again
		}
	}
	return err
}

// watch ends the process once it holds more than limit bytes.
func watch(limit uint64) {
	// The collector works harder near the limit, so garbage does not count.
	debug.SetMemoryLimit(int64(limit / 4 * 3))
	for range time.Tick(watchEvery) {
		if memoryInUse() > limit {
			os.Exit(exitMemory)
		}
	}
}

func memoryInUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}

// A printer writes a filter's outputs, up to MaxOutput.
type printer struct {
	code    *gojq.Code
	out     io.Writer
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
		return errors.Join(errCut, err)
	}
	p.written += len(line)
	_, err = p.out.Write(line)
	return err
}

// load reads the values of a stream, or the rows of a table.
func load(in io.Reader, input Input) ([]any, error) {
	if input.Comma != 0 {
		return loadTable(in, input.Comma)
	}
	decoder := json.NewDecoder(in)
	decoder.UseNumber()
	var values []any
	for len(values) == 0 || decoder.More() {
		var value any
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

func loadTable(in io.Reader, comma rune) ([]any, error) {
	table := csv.NewReader(in)
	table.Comma, table.LazyQuotes, table.FieldsPerRecord = comma, true, -1
	header, err := table.Read()
	if err != nil {
		return nil, err
	}
	header[0] = strings.TrimPrefix(header[0], "\ufeff")
	rows := []any{}
	for {
		cells, err := table.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, err
		}
		row := make(map[string]any, len(cells))
		for i, cell := range cells {
			name := ""
			if i < len(header) {
				name = header[i]
			}
			if _, taken := row[name]; taken || name == "" {
				name = fmt.Sprintf("%s_%d", name, i+1)
			}
			row[name] = cell
		}
		rows = append(rows, row)
	}
}
