package httpserve

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	// backlogGrace lets the connections that the kernel has already accepted be taken.
	backlogGrace = 100 * time.Millisecond
	// quietPeriod is how long an idle connection is kept in case a request is on its way.
	quietPeriod = 500 * time.Millisecond
	drainPoll   = 20 * time.Millisecond
)

// drain stops serving without failing a request. http.Server.Shutdown alone
// would drop those that race it: on a kept-alive connection, or in the backlog.
func (s *Server) drain(server *http.Server, conns *connections, endStreams func()) {
	cfg := s.gateway.Config().HTTP
	s.draining.Store(true) // /readyz fails, and each response closes its connection
	s.log.Info("draining", "timeout", cfg.DrainTimeout.String())
	time.Sleep(cfg.DrainDelay)

	turnAwayNew(s.listener)
	time.Sleep(backlogGrace)
	s.listener.Close()
	endStreams()

	ctx, cancel := context.WithTimeout(context.Background(), cfg.DrainTimeout)
	defer cancel()
	for ctx.Err() == nil && !conns.quiet() {
		time.Sleep(drainPoll)
	}
	if _ = server.Shutdown(ctx); ctx.Err() != nil {
		s.log.Warn("calls were still running at the end of http.drainTimeout, and are cut off")
	}
}

// connections knows whether anything is going on.
type connections struct {
	mu      sync.Mutex
	states  map[net.Conn]http.ConnState
	changed time.Time
}

func (c *connections) track(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.states == nil {
		c.states = map[net.Conn]http.ConnState{}
	}
	if c.states[conn], c.changed = state, time.Now(); state == http.StateClosed || state == http.StateHijacked {
		delete(c.states, conn)
	}
}

func (c *connections) quiet() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.states) == 0 || time.Since(c.changed) > quietPeriod
}
