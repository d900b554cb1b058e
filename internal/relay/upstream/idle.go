package upstream

import (
	"cmp"
	"time"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// linger is how long a server that was started only to be listed stays up, in case a call follows.
const linger = time.Minute

// idleness is what decides when a supervisor stops its connection. Its lock guards it.
type idleness struct {
	busy int // leases
	history
	// rested says that a connection which had served a client was stopped, and no call has come since.
	rested bool
	// abandoned says that its one client is gone.
	abandoned bool
	idle      *time.Timer
}

// history is what a connection has done for clients, and so what state it may hold.
type history struct{ used, wrote bool }

func (s *supervisor) hold() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.busy++
}

func (s *supervisor) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.busy--
	s.watchIdle()
}

// use notes a client's request, and reports whether it is the first call since an idle stop.
func (s *supervisor) use(req *Request) (restarted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.used = true
	if req.Method != rpc.CallTool {
		return false
	}
	restarted = s.rested
	s.wrote, s.rested = s.wrote || !req.ReadOnly, false
	return restarted
}

func (s *supervisor) abandon() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.abandoned = true
	s.watchIdle()
}

func (s *supervisor) reconsiderIdle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watchIdle()
}

// idleLimit returns how long the connection may go unused; 0 for ever.
func (s *supervisor) idleLimit() time.Duration {
	settings := s.settings.Load()
	limit := settings.IdleTimeout
	if limit == 0 && !s.wrote && settings.Type == config.Stdio {
		limit = settings.StopIdle
	}
	switch {
	case s.abandoned:
		return time.Nanosecond
	case !s.used:
		return min(cmp.Or(limit, linger), linger)
	case s.private:
		return cmp.Or(limit, isolatedIdle)
	}
	return limit
}

// watchIdle sets the timer that stops an unused server.
func (s *supervisor) watchIdle() {
	if s.idle != nil {
		s.idle.Stop()
		s.idle = nil
	}
	limit := s.idleLimit()
	if s.busy > 0 || s.conn == nil || limit == 0 || s.ctx.Err() != nil {
		return
	}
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

func (s *supervisor) stopIfIdle() {
	if s.busy == 0 && s.conn != nil && s.background(s.conn.close) {
		s.rested = s.rested || s.used
		s.conn, s.history = nil, history{}
		s.healthChanged()
	}
}

// stopIfUnused stops a connection that no client has had a use for.
func (s *supervisor) stopIfUnused() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.used {
		s.stopIfIdle()
	}
}
