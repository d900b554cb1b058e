package upstream

import (
	"fmt"
	"io"
	"log/slog"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/relay/pipe"
	"github.com/mcpack-dev/mcpack/internal/relay/process"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

const (
	// More of stderr is kept than shown, so that a secret is masked whole before the cut.
	stderrKept  = 32 << 10
	stderrShown = 800
	// drainGrace is how long output may keep coming after the program has exited.
	drainGrace = time.Second
)

// A Program is a server that runs here.
type Program interface {
	// Pipes returns its standard input and output.
	Pipes() (pipe.Writer, io.ReadCloser)
	// Status waits for its end, and says how that came.
	Status() string
	// Stop ends it, and returns when it is gone.
	Stop()
}

type child struct{ *process.Process }

func (c child) Pipes() (pipe.Writer, io.ReadCloser) {
	return pipe.NewWriter(c.Stdin), struct {
		io.Reader
		io.Closer
	}{pipe.NewReader(c.Stdout), c.Stdout}
}

func launchProcess(c process.Command) (Program, error) {
	p, err := process.Start(c)
	return child{p}, err
}

type stdioTransport struct {
	conn    *conn
	process Program
	stdout  io.ReadCloser
	stdin   pipe.Writer
	stderr  *stderrTail
	outbox  *outbox
}

func dialStdio(c *conn, def config.Server, launch func(process.Command) (Program, error)) error {
	if launch == nil {
		launch = launchProcess
	}
	t := &stdioTransport{conn: c, stderr: &stderrTail{conn: c}, outbox: newOutbox()}
	var err error
	t.process, err = launch(process.Command{Name: def.Command, Args: def.Args, Env: def.Env, Unset: def.Withheld, Dir: def.Cwd, Stderr: t.stderr})
	if err != nil {
		return err
	}
	c.transport = t
	t.stdin, t.stdout = t.process.Pipes()
	drained := make(chan struct{})
	go t.read(drained)
	go t.outbox.run(c.ctx, t.write)
	go t.watch(drained)
	return nil
}

// send writes on the caller's goroutine as far as it can without waiting, which is nearly always all.
func (t *stdioTransport) send(m *rpc.Message, c *call) {
	t.outbox.add(m.Line(), c, func(line []byte, c *call) []byte { return t.transfer(t.stdin.TryWrite, line, c) })
}

func (t *stdioTransport) write(line []byte, c *call) { t.transfer(t.stdin.Write, line, c) }

// transfer returns what is left to write.
func (t *stdioTransport) transfer(write func([]byte) (int, error), line []byte, c *call) []byte {
	n, err := write(line)
	if err == nil {
		return line[n:]
	}
	if n == 0 && c != nil {
		c.sent.Store(false)
	}
	go t.process.Stop() // watch reports how it ended
	return nil
}

func (t *stdioTransport) read(drained chan<- struct{}) {
	lines := rpc.NewLineReader(t.stdout, rpc.MaxMessage)
	for {
		line, err := lines.Next()
		if err == nil {
			t.conn.receive(line, nil)
			runtime.Gosched() // the reply goes before the look for another, and a flood shares the processor
		} else if !t.conn.skip(err, nil) {
			close(drained)
			t.process.Stop()
			return
		}
	}
}

func (t *stdioTransport) watch(drained <-chan struct{}) {
	status := t.process.Status()
	select {
	case <-drained:
	case <-time.After(drainGrace):
	}
	t.conn.end(fmt.Errorf("it exited (%s)", status))
	t.stdout.Close()
}

func (t *stdioTransport) close() { t.process.Stop() }

// A stderrTail keeps the end of a server's stderr, and logs its lines for debugging.
type stderrTail struct {
	conn *conn

	mu     sync.Mutex
	text   []byte
	logged int // how much of text has been logged
}

func (s *stderrTail) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text = append(s.text, p...)
	if s.conn.log.Enabled(s.conn.ctx, slog.LevelDebug) {
		for line := range strings.Lines(string(s.text[s.logged:])) {
			if strings.HasSuffix(line, "\n") {
				s.logged += len(line)
				s.conn.log.Debug("stderr", "text", s.conn.mask(strings.TrimSpace(line)))
			}
		}
	}
	if extra := len(s.text) - stderrKept; extra > stderrKept {
		s.text, s.logged = append(s.text[:0], s.text[extra:]...), max(s.logged-extra, 0)
	}
	return len(p), nil
}

// String returns the last lines, masked.
func (s *stderrTail) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	text := strings.TrimSpace(s.conn.mask(string(s.text)))
	if len(text) > stderrShown {
		text = "…" + text[len(text)-stderrShown:]
	}
	return strings.ToValidUTF8(text, "")
}
