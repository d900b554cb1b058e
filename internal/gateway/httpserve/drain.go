package httpserve

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/config"
)

const (
	// backlogGrace lets the handshakes that have begun finish.
	backlogGrace = 100 * time.Millisecond
	// quietPeriod is how long an idle connection is kept in case a request is on its way.
	quietPeriod = 500 * time.Millisecond
	drainPoll   = 20 * time.Millisecond
)

// drain stops serving without failing a request. http.Server.Shutdown alone
// would drop those that race it: on a kept-alive connection, or in the backlog.
func (s *Server) drain(cfg config.HTTP, server *http.Server, conns *connections, endStreams func()) {
	s.draining.Store(true) // /readyz fails, and each response closes its connection
	s.log.Info("draining", "timeout", cfg.DrainTimeout.String())
	time.Sleep(cfg.DrainDelay)

	turnAwayNew(s.listener)
	time.Sleep(backlogGrace)
	ctx, cancel := context.WithTimeout(context.Background(), cfg.DrainTimeout)
	defer cancel()
	for ctx.Err() == nil && backlogged(s.listener) { // a busy server accepts slowly
		time.Sleep(drainPoll)
	}
	s.listener.Close()
	endStreams()

	for quiet := false; !quiet && ctx.Err() == nil; quiet = conns.quiet() {
		time.Sleep(drainPoll) // first, as the last connection may not be tracked yet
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
