package script

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/base/worker"
)

const (
	// What a script prints and returns is held in the gateway, and then previewed.
	maxOutput, maxLines = 16 << 20, 200_000
	maxTimers           = 10_000
	// lastCallsWait is how long a script that threw waits for its other calls, so
	// that its report can say how they ended.
	lastCallsWait = 2 * time.Second
)

// A session is the gateway's side of one running script.
type session struct {
	Job
	report Report
	lines  int

	pending sync.WaitGroup // calls and reads
	places  chan struct{}  // one for each of those that is running
	timers  atomic.Int32
	// held is the bytes of arguments that are not done with. They count as the script's memory.
	held atomic.Int64

	writing sync.Mutex
	in      *bufio.Writer
}

func run(ctx context.Context, program *worker.Program, job Job) Report {
	s := &session{Job: job, places: make(chan struct{}, job.AtOnce)}
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		if s.Clock.sleep(limited, s.Timeout) {
			stop(worker.Late)
		}
	}()
	err := s.converse(limited, program)
	close(s.Clock.over)
	if _, threw := errors.AsType[*thrown](err); threw {
		go func() {
			s.Clock.sleep(limited, lastCallsWait)
			stop(nil)
		}()
	} else {
		stop(nil)
	}
	s.pending.Wait()

	switch {
	case err == nil:
	case ctx.Err() != nil:
		err = errCancelled
	case errors.Is(err, worker.Late):
		err = s.errTime()
	case errors.Is(err, worker.ErrMemory):
		err = s.errMemory()
	}
	s.report.Err = err
	return s.report
}

// converse starts a worker and answers it, until the script ends.
func (s *session) converse(ctx context.Context, program *worker.Program) error {
	alive, kill := context.WithCancel(ctx)
	defer kill()
	w, err := program.Start(alive, kind)
	if err != nil {
		return err
	}
	s.in = bufio.NewWriter(w.In)
	s.send(message{op: opStart, body: string(rawjson.Must(start{s.Code, strings.Join(s.Tools, "\n"), s.Timeout, s.memory()}))})
	for out := bufio.NewReader(w.Out); ; {
		m, err := readMessage(out, s.memory())
		if err != nil && !errors.Is(err, worker.ErrMemory) {
			w.In.Close()
			return lost(w.Wait())
		}
		if err == nil {
			err = s.take(ctx, m)
		}
		if err != nil || m.op == opReturn {
			kill()
			_ = w.Wait() // it was killed
			return err
		}
	}
}

// lost explains the end of a worker that did not say how its script ended.
func lost(err error) error {
	if errors.Is(err, worker.Late) || errors.Is(err, worker.ErrMemory) {
		return err
	}
	return fmt.Errorf("its worker process was killed or crashed (%w); the system may be short of memory", err)
}

func (s *session) memory() uint64 { return uint64(s.MemoryMB) << 20 }

func (s *session) send(m message) {
	s.writing.Lock()
	defer s.writing.Unlock()
	_ = m.write(s.in) // the reader finds that the worker is gone
}

// take acts on a message without waiting. An error ends the script, which cannot catch it.
func (s *session) take(ctx context.Context, m message) error {
	switch m.op {
	case opCall, opStored:
		return s.request(ctx, m)
	case opSleep:
		return s.startTimer(ctx, m)
	case opPrint:
		return s.print(m.body + "\n")
	case opReturn:
		return s.print(m.body)
	case opMemory:
		return errors.New(strings.TrimSpace(m.body + " " + s.errMemory().Error()))
	}
	return newThrown(s.Code, m.number, m.body)
}

func (s *session) print(text string) error {
	s.lines++
	if len(s.report.output)+len(text) > maxOutput || s.lines > maxLines {
		return fmt.Errorf("its output passed the limit of %d MB or %d lines; return a summary, or hand the data to a tool", maxOutput>>20, maxLines)
	}
	s.report.output = append(s.report.output, text...)
	return nil
}

func (s *session) startTimer(ctx context.Context, m message) error {
	if s.timers.Add(1) > maxTimers {
		return fmt.Errorf("it passed the limit of %d timers at once", maxTimers)
	}
	ms, _ := strconv.ParseInt(m.body, 10, 32)
	go func() {
		defer s.timers.Add(-1)
		if s.Clock.sleep(ctx, time.Duration(ms)*time.Millisecond) {
			s.send(message{op: opText, number: m.number})
		}
	}()
	return nil
}

// request makes a call or a read in its turn, and sends the answer.
func (s *session) request(ctx context.Context, m message) error {
	if len(s.report.calls) == s.MaxCalls {
		return s.errCalls()
	}
	if uint64(s.held.Add(int64(len(m.body)))) > s.memory() {
		return worker.ErrMemory
	}
	c := &call{name: "result", arguments: m.body, state: notRun}
	ask := func() Answer { return s.stored(ctx, m.body) }
	if m.op == opCall {
		quoted, arguments, _ := strings.Cut(m.body, "\n")
		name := rawjson.String([]byte(quoted))
		c.name, c.arguments = name, arguments
		ask = func() Answer { return s.Host.Call(ctx, name, []byte(arguments)) }
	}
	c.name, c.arguments = str.ClipChars(c.name, maxShown), strings.Clone(str.ClipChars(c.arguments, maxShown))
	s.report.calls = append(s.report.calls, c)
	s.pending.Go(func() {
		s.places <- struct{}{}
		defer func() { <-s.places }()
		if !s.Clock.sleep(ctx, 0) || s.Clock.ended() {
			return
		}
		answer := ask()
		c.end(answer, ctx.Err() != nil)
		s.held.Add(-int64(len(m.body)))
		s.send(answer.message(m.number))
	})
	return nil
}

func (s *session) stored(ctx context.Context, id string) Answer {
	text, err := s.Host.Stored(ctx, id)
	return Answer{Value: valueOfText(text), Err: err, Ran: true, ReadOnly: true}
}

func (a Answer) message(number int) message {
	switch {
	case a.Err != nil:
		return message{opError, number, a.Err.Error()}
	case a.Value.IsJSON:
		return message{opJSON, number, a.Value.Text}
	}
	return message{opText, number, a.Value.Text}
}
