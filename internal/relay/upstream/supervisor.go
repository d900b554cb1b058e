package upstream

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/relay/vault"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

const (
	firstBackoff = 250 * time.Millisecond
	maxBackoff   = 30 * time.Second
	// A call sits out a backoff up to maxBackoffWait, and fails at once on a longer one.
	maxBackoffWait = time.Second
)

// backoff is the pause after a number of failures in a row. The first costs none.
func backoff(failures int) time.Duration {
	if failures < 2 {
		return 0
	}
	return min(firstBackoff<<min(failures-2, 10), maxBackoff)
}

// A supervisor keeps one connection: it starts it on need, backs off while that
// fails, and stops it when idle.
type supervisor struct {
	*target
	lists *lists
	// private marks one caller's own, whose later lists may tell of that caller.
	private       bool
	subscriptions subscriptions

	mu       sync.Mutex
	conn     *conn
	starting chan struct{} // closed when the start under way is over
	want     dialect       // the generation to use, if it speaks both
	failure  *Failure      // of the latest start
	trouble  *Failure      // a death or a lost request, until the next start or answer
	failures int           // starts and deaths since the last answer
	retryAt  time.Time
	idleness
}

func newSupervisor(l *lists, private bool, want dialect) *supervisor {
	s := &supervisor{target: l.target, lists: l, private: private, want: want}
	if problem := s.settings.Load().Problem; problem != "" {
		s.failure = &Failure{Server: s.Name, Cause: problem}
	}
	return s
}

func (s *supervisor) status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := Status{State: Stopped, Failure: s.failure}
	switch {
	case s.failure != nil && s.failure.Unauthorized:
		status.State = NeedsLogin
	case s.failure != nil:
		status.State = Down
	case s.starting != nil:
		status.State = Starting
	case s.conn != nil && s.conn.alive():
		status.State = Running
	}
	return status
}

func (s *supervisor) running() *conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn != nil && s.conn.alive() {
		return s.conn
	}
	return nil
}

// start makes sure that there is a connection, and that it has listed its tools.
func (s *supervisor) start(ctx context.Context) error {
	s.hold()
	defer s.release()
	_, err := s.connection(ctx)
	return err
}

// connection returns a live connection. All callers share one start.
func (s *supervisor) connection(ctx context.Context) (*conn, error) {
	for waited := false; ; {
		s.mu.Lock()
		s.noteDeath()
		c, failure, pause := s.conn, s.failure, time.Until(s.retryAt)
		if c == nil && !waited && pause <= 0 {
			s.begin()
		}
		starting := s.starting
		hopeless := s.settings.Load().Problem != ""
		s.mu.Unlock()

		switch {
		case c != nil:
			return c, nil
		case s.ctx.Err() != nil:
			return nil, s.explain(nil, errStopped)
		case starting != nil && !waited:
			select {
			case <-starting:
				waited = true
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		case failure != nil && (waited || hopeless):
			return nil, failure
		case waited:
			return nil, s.explain(nil, errors.New("it exited right after starting"))
		case pause > maxBackoffWait:
			return nil, backingOff(failure, pause)
		case !sleep(ctx, pause):
			return nil, ctx.Err()
		}
	}
}

func backingOff(last *Failure, pause time.Duration) *Failure {
	f := *last
	f.Cause += fmt.Sprintf("; the next try is in %s", pause.Round(time.Second))
	return &f
}

// noteDeath forgets a connection that has died, and counts that against the server.
func (s *supervisor) noteDeath() {
	c := s.conn
	if c == nil || c.alive() || !s.background(c.close) {
		return
	}
	s.conn = nil
	failure := s.explain(c, context.Cause(c.ctx))
	s.log.Warn("the server is gone; the next call starts it again", "cause", failure.Cause, "stderr", failure.Stderr)
	s.remember(failure)
	s.setTrouble(failure)
	s.countFailure()
	if backoff(s.failures) > maxBackoffWait {
		s.failure = failure
		s.background(s.changed)
	}
}

func (s *supervisor) countFailure() {
	s.failures++
	s.retryAt = time.Now().Add(backoff(s.failures))
}

func (s *supervisor) answered() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures = 0
	if s.trouble != nil {
		s.setTrouble(nil)
	}
}

// setTrouble notes what only [Server.Health] shows. The caller holds the lock.
func (s *supervisor) setTrouble(f *Failure) {
	s.trouble = f
	s.healthChanged()
}

// lost explains a request that got no answer. A remote server has no process whose
// end would tell of that, so it counts against it. A slow tool does not.
func (s *supervisor) lost(c *conn, err error) *Failure {
	f := s.explain(c, err)
	if _, local := c.transport.(*stdioTransport); !local && !f.TimedOut {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.setTrouble(f)
	}
	return f
}

// begin starts the server in the background, unless that is under way.
func (s *supervisor) begin() {
	if s.starting == nil && s.settings.Load().Problem == "" && s.background(s.open) {
		s.starting = make(chan struct{})
	}
}

// prepare begins a start that no call waits for, and has readers of the listing wait a while.
func (s *supervisor) prepare() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn != nil || s.starting != nil || time.Now().Before(s.retryAt) {
		return
	}
	s.begin()
	switch {
	case s.starting == nil:
	case s.failure == nil:
		s.lists.expect(firstWait)
	case s.failure.Unauthorized:
		s.lists.expect(refreshWait)
	}
}

func (s *supervisor) open() {
	s.mu.Lock()
	def, known, want := s.settings.Load().Server, s.lists.spoken(), s.want
	s.mu.Unlock()
	if s.opts.Legacy != nil && s.opts.Legacy() {
		want = legacyDialect
	}
	s.changed()
	ctx, cancel := context.WithTimeoutCause(s.ctx, def.StartTimeout,
		fmt.Errorf(`it did not start within %s; raise its "startTimeout" if it needs longer`, def.StartTimeout))
	defer cancel()

	var c *conn
	def, err := vault.ForStart(ctx, def, s.masker)
	if err == nil {
		c, err = dialer{s.target, s.event}.connect(ctx, def, known, want)
	}
	if err == nil {
		if err = s.lists.first(ctx, c); err != nil {
			c.close()
		}
	}
	var failure *Failure
	if err != nil && s.ctx.Err() == nil {
		failure = s.explain(c, err)
		s.log.Warn("the server did not start", "cause", failure.Cause, "stderr", failure.Stderr)
		if ctx.Err() != nil { // a handshake that it does not know may have hung it
			s.lists.setSpoken(map[dialect]dialect{"": legacyDialect}[known])
		}
	}
	if s.ctx.Err() == nil {
		s.remember(failure)
	}

	s.mu.Lock()
	s.failure, s.trouble = failure, nil
	if err == nil {
		s.adopt(c)
	} else if failure != nil && !failure.Unauthorized {
		s.countFailure()
	}
	starting := s.starting
	s.starting = nil
	s.watchIdle()
	pending := s.lists.takePending()
	s.mu.Unlock()
	s.changed()
	close(starting)
	pending.finish()
}

// adopt sets up what goes with a new connection.
func (s *supervisor) adopt(c *conn) {
	s.conn = c
	close(c.adopted)
	context.AfterFunc(c.ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.conn == c {
			s.noteDeath()
		}
	})
	if !s.private {
		s.lists.markStale(c, rpc.ListPrompts, rpc.ListResources, rpc.ListTemplates)
	}
	go s.subscriptions.restore(c)
}

// event handles a notification about the server as a whole. It must not block.
func (s *supervisor) event(c *conn, m *rpc.Message) {
	switch {
	case m.Method == rpc.ResourceUpdated:
		s.subscriptions.deliver(m.Params)
	case s.private:
	case m.Method == rpc.ToolsChanged:
		s.lists.expect(refreshWait)
		s.lists.markStale(c, rpc.ListTools)
	case m.Method == rpc.PromptsChanged:
		s.lists.markStale(c, rpc.ListPrompts)
	case m.Method == rpc.ResourcesChanged:
		s.lists.markStale(c, rpc.ListResources, rpc.ListTemplates)
	}
}

// close ends the connection, once no start is under way.
func (s *supervisor) close() {
	s.mu.Lock()
	c := s.conn
	s.watchIdle()
	s.mu.Unlock()
	if c != nil {
		c.close()
	}
}
