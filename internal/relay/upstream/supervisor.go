package upstream

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

const (
	firstBackoff = 250 * time.Millisecond
	maxBackoff   = 30 * time.Second
	// A call sits out a backoff up to maxBackoffWait, and fails at once on a longer one.
	maxBackoffWait = time.Second
	// linger is how long a server that was started only to be listed stays up,
	// in case a call follows.
	linger = time.Minute
)

// backoff is the pause after a number of failures in a row. The first costs none.
func backoff(failures int) time.Duration {
	if failures < 2 {
		return 0
	}
	return min(firstBackoff<<min(failures-2, 10), maxBackoff)
}

func (s *Server) newConn() *conn {
	c := &conn{
		log: s.log, mask: s.masker.Mask, sole: s.opts.Sole, onEvent: s.event, extensions: s.opts.Extensions,
		clientInfo: rawjson.Must(map[string]string{"name": "mcpack", "version": s.opts.Version}),
		calls:      map[int64]*call{}, ended: map[string]endings{}, questions: map[string]context.CancelFunc{},
	}
	if c.sole == nil {
		c.sole = func() Client { return nil }
	}
	c.ctx, c.cancel = context.WithCancelCause(context.Background())
	return c
}

// Start makes sure that the server is running and has listed its tools.
func (s *Server) Start(ctx context.Context) error {
	s.mu.Lock()
	s.busy++
	s.mu.Unlock()
	defer s.release()
	_, err := s.connection(ctx)
	return err
}

// connection returns a live connection. All callers share one start.
func (s *Server) connection(ctx context.Context) (*conn, error) {
	for waited := false; ; {
		s.mu.Lock()
		s.noteDeath()
		c, failure, pause := s.conn, s.failure, time.Until(s.retryAt)
		if c == nil && !waited && pause <= 0 {
			s.begin()
		}
		starting := s.starting
		hopeless := s.def.Problem != ""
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
			return nil, s.backingOff(failure, pause)
		case !sleep(ctx, pause):
			return nil, ctx.Err()
		}
	}
}

func (s *Server) backingOff(last *Failure, pause time.Duration) *Failure {
	f := *last
	f.Cause += fmt.Sprintf("; the next try is in %s", pause.Round(time.Second))
	return &f
}

// noteDeath forgets a connection that has died, and counts that against the server.
func (s *Server) noteDeath() {
	c := s.conn
	if c == nil || c.alive() {
		return
	}
	s.conn = nil
	s.tasks.Go(c.close)
	failure := s.explain(c, context.Cause(c.ctx))
	s.log.Warn("the server is gone; the next call starts it again", "cause", failure.Cause, "stderr", failure.Stderr)
	if s.countFailure(); backoff(s.failures) > maxBackoffWait {
		s.failure = failure
		go s.changed()
	}
}

func (s *Server) countFailure() {
	s.failures++
	s.retryAt = time.Now().Add(backoff(s.failures))
}

func (s *Server) answered() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures = 0
}

// begin starts the server in the background, unless that is under way.
func (s *Server) begin() {
	if s.starting == nil && s.ctx.Err() == nil && s.def.Problem == "" {
		s.starting = make(chan struct{})
		s.tasks.Go(s.start)
	}
}

func (s *Server) start() {
	s.mu.Lock()
	def, known, want := s.def, s.dialect, s.wanted()
	s.mu.Unlock()
	s.changed()
	ctx, cancel := context.WithTimeoutCause(s.ctx, def.StartTimeout,
		fmt.Errorf(`it did not start within %s; raise its "startTimeout" if it needs longer`, def.StartTimeout))
	defer cancel()

	c, err := s.connect(ctx, def, known, want)
	if err == nil {
		if err = s.listFirst(ctx, c); err != nil {
			c.close()
		}
	}

	s.mu.Lock()
	if err == nil {
		s.conn, s.failure = c, nil
		s.adopt(c)
	} else if s.ctx.Err() == nil {
		s.failure = s.explain(c, err)
		if s.log.Warn("the server did not start", "cause", s.failure.Cause, "stderr", s.failure.Stderr); !s.failure.unauthorized {
			s.countFailure()
		}
		if ctx.Err() != nil { // a handshake that it does not know may have hung it
			s.dialect = map[dialect]dialect{"": legacyDialect}[known]
		}
	}
	starting, pending := s.starting, s.pending
	s.starting, s.pending = nil, nil
	s.watchIdle()
	s.mu.Unlock()
	s.changed()
	close(starting)
	pending.finish()
}

// adopt sets up what goes with a new connection.
func (s *Server) adopt(c *conn) {
	context.AfterFunc(c.ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.conn == c && s.ctx.Err() == nil {
			s.noteDeath()
		}
	})
	s.markStale(rpc.ListPrompts, rpc.ListResources, rpc.ListTemplates)
	go s.subscriptions.restore(c)
}

func (s *Server) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.busy--
	s.watchIdle()
}

// watchIdle sets the timer that stops an unused server.
func (s *Server) watchIdle() {
	if s.idle != nil {
		s.idle.Stop()
		s.idle = nil
	}
	limit := s.def.IdleTimeout
	if !s.used && (limit == 0 || limit > linger) {
		limit = linger
	}
	switch {
	case s.busy > 0:
	case s.retired:
		go s.closeAfter(s.twin)
	case s.conn != nil && limit > 0:
		var timer *time.Timer
		timer = time.AfterFunc(limit, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.idle == timer {
				s.stopIfIdle()
			}
		})
		s.idle = timer
	}
}

func (s *Server) stopIfIdle() {
	if s.busy == 0 && s.conn != nil && s.ctx.Err() == nil {
		s.tasks.Go(s.conn.close)
		s.conn, s.used = nil, false
	}
}

func (s *Server) changed() {
	if s.opts.Changed != nil {
		s.opts.Changed()
	}
}

// Retire closes the server once its running calls are over.
func (s *Server) Retire() {
	s.subscriptions.clear()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.retired = true; s.twin != nil {
		s.twin.Retire()
	}
	s.watchIdle()
}

func (s *Server) closeAfter(twin *Server) {
	if twin != nil {
		<-twin.Closed()
	}
	s.Close()
}

// Closed is closed when the server has been told to close.
func (s *Server) Closed() <-chan struct{} { return s.ctx.Done() }

// Close stops the server, and returns when its processes are gone.
func (s *Server) Close() {
	s.mu.Lock()
	s.cancel()
	for _, timer := range []*time.Timer{s.idle, s.aging} {
		if timer != nil {
			timer.Stop()
		}
	}
	if s.twin != nil {
		s.tasks.Go(s.twin.Close)
	}
	s.mu.Unlock()
	s.tasks.Wait()
	s.mu.Lock()
	c := s.conn
	s.mu.Unlock()
	if c != nil {
		c.close()
	}
	s.http.CloseIdleConnections()
}
