package downstream

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// lastCallGrace is how long running requests get to finish once input has
// ended, so that requests piped in from a file get their answers.
const lastCallGrace = 2 * time.Second

type stdioConn struct {
	client  *Client
	load    *load
	running sync.WaitGroup
	waiting atomic.Bool
	idle    chan func() // to a worker that is waiting

	mu  sync.Mutex
	out io.Writer
}

// ServeStdio serves one client until its input ends or ctx does.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	conn := &stdioConn{client: s.newClient(ctx, true), load: newLoad(), out: out, idle: make(chan func())}
	c := conn.client
	defer c.close()
	ended := make(chan error, 1)
	go func() {
		err := conn.read(in)
		defer time.AfterFunc(lastCallGrace, c.close).Stop()
		conn.running.Wait()
		ended <- err
	}()
	go conn.writeNotices()
	select {
	case err := <-ended:
		return err
	case <-c.ctx.Done():
		return nil
	}
}

func (s *stdioConn) read(in io.Reader) error {
	lines := rpc.NewLineReader(in, rpc.MaxMessage)
	for {
		line, err := lines.Next()
		var tooLarge *rpc.TooLargeError
		switch {
		case errors.As(err, &tooLarge):
			s.refuse(tooLarge)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		default:
			s.receive(bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))))
		}
	}
}

// refuse fails the one exchange that an oversized message belongs to.
func (s *stdioConn) refuse(tooLarge *rpc.TooLargeError) {
	m := &rpc.Message{ID: tooLarge.ID, Error: rpc.Errorf(rpc.CodeInvalidRequest, "%v", tooLarge)}
	if tooLarge.Request || tooLarge.ID == nil {
		_ = s.send(m) // a failed write ends the client
	} else {
		s.client.take(m)
	}
}

func (s *stdioConn) receive(line []byte) {
	if len(line) == 0 {
		return
	}
	r := Request{send: s.send}
	if s.load.full() && !needsNoResponse(line) && !s.load.await(s.client.ctx) {
		r.refusal = rpc.Errorf(rpc.CodeInternal, "too many requests are running (the limits are %d, and %d MB); wait for some, or cancel them", maxRunning, maxHeld>>20)
	}
	var work func()
	batch := splitBatch(line)
	if batch != nil {
		run := s.client.acceptBatch(batch, r)
		work = func() { _ = s.write(run()) }
	} else if run := s.client.acceptData(line, r); run != nil {
		work = func() {
			if response := run(); response != nil {
				_ = s.send(response)
			}
		}
	}
	switch requests, size := max(len(batch), 1), len(line); {
	case work == nil:
	case r.refusal != nil:
		work() // here, so that a client that does not read is not read from
	default:
		s.load.add(requests, size)
		s.start(func() {
			work()
			s.load.remove(requests, size)
		})
	}
}

// needsNoResponse tells answers and cancellations, which running requests wait for.
func needsNoResponse(line []byte) bool {
	m, err := rpc.Parse(line)
	return err == nil && !m.IsRequest()
}

// start runs work beside the reader. One worker waits around for the next,
// because growing a new goroutine's stack is a tenth of the cost of a call.
func (s *stdioConn) start(work func()) {
	s.running.Add(1)
	select {
	case s.idle <- work:
		runtime.Gosched() // the request goes before the look for another
	default:
		go s.work(work)
	}
}

func (s *stdioConn) work(work func()) {
	for work != nil {
		work()
		if s.running.Done(); !s.waiting.CompareAndSwap(false, true) {
			return
		}
		select {
		case work = <-s.idle:
		case <-s.client.ctx.Done():
			work = nil
		}
		s.waiting.Store(false)
	}
}

func (s *stdioConn) writeNotices() {
	for {
		select {
		case m := <-s.client.notices:
			_ = s.send(m)
		case <-s.client.ctx.Done():
			return
		}
	}
}

func (s *stdioConn) send(m *rpc.Message) error { return s.write(m.Line()) }

// write ends the client if it fails, since nobody is reading any more.
func (s *stdioConn) write(line []byte) error {
	if line == nil {
		return nil
	}
	s.load.add(0, len(line))
	defer s.load.remove(0, len(line))
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.out.Write(line)
	if err != nil {
		s.client.close()
	}
	return err
}
