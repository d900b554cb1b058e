package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

const (
	// maxIsolated bounds the processes of one server whose callers are kept apart.
	maxIsolated = 200
	// isolatedIdle stops a caller's own process, unless the server has an idleTimeout.
	isolatedIdle = 2 * time.Hour
)

// A Caller is whose request it is, and what their client declared.
type Caller struct {
	// Owner is the authenticated name, and Peer names the connection, if it lasts.
	Owner, Peer  string
	Modern       bool
	Capabilities rawjson.Object
	LogLevel     string
}

// A callerKey is who gets a process of their own: an owner or, where nobody has a name, a connection.
type callerKey struct{ owner, peer string }

// pairOf returns the pair that serves a caller, or nil if they have none yet. The caller holds the lock.
func (s *Server) pairOf(who Caller) (*pair, callerKey) {
	if !s.settings.Load().Isolate || s.opts.Legacy != nil {
		return s.shared, callerKey{}
	}
	key := callerKey{owner: who.Owner}
	if who.Owner == "" {
		key.peer = who.Peer
	}
	return s.isolated[key], key
}

// enter counts a hold on the server, and returns the caller's pair.
func (s *Server) enter(who Caller) (*pair, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p, key := s.pairOf(who)
	if p == nil {
		maps.DeleteFunc(s.isolated, func(_ callerKey, p *pair) bool {
			return len(s.isolated) >= maxIsolated && p.holds == 0 && p.connection() == nil
		})
		if len(s.isolated) >= maxIsolated {
			return nil, s.explain(nil, fmt.Errorf(`%d callers have a process of their own already; try again later, or give it a shorter "idleTimeout"`, maxIsolated))
		}
		p = newPair(s.lists, true)
		s.isolated[key] = p
	}
	s.holds++
	p.holds++
	return p, nil
}

func (s *Server) leave(p *pair) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holds--
	p.holds--
	s.closeIfUnused()
}

// Forget stops the process that a connection had to itself, now that it is gone.
func (s *Server) Forget(peer string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.isolated[callerKey{peer: peer}]; p != nil {
		for _, sup := range p.members() {
			sup.abandon()
		}
	}
}

func (s *Server) connectionOf(who Caller) *conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p, _ := s.pairOf(who); p != nil {
		return p.connection()
	}
	return nil
}

// Serves reports whether the server is running for a caller.
func (s *Server) Serves(who Caller) bool { return s.connectionOf(who) != nil }

// Start makes sure that the server is running for a caller, and has listed its tools.
func (s *Server) Start(ctx context.Context, who Caller) error {
	p, err := s.enter(who)
	if err != nil {
		return err
	}
	defer s.leave(p)
	sup, err := p.choose(ctx, who)
	if err != nil {
		return err
	}
	defer sup.release()
	_, err = sup.connection(ctx)
	return err
}

// A Lease keeps a caller's connection from being stopped, for being idle or by a
// reload, until it is released.
type Lease struct {
	server *Server
	pair   *pair
	sup    *supervisor
}

// Hold returns a lease, which must be released once.
func (s *Server) Hold(ctx context.Context, who Caller) (Lease, error) {
	p, err := s.enter(who)
	if err != nil {
		return Lease{}, err
	}
	sup, err := p.choose(ctx, who)
	if err != nil {
		s.leave(p)
		return Lease{}, err
	}
	return Lease{s, p, sup}, nil
}

// Release ends the lease.
func (l Lease) Release() {
	l.sup.release()
	l.server.leave(l.pair)
}

// A Link describes a live connection.
type Link struct {
	// ID is new for each process or session. It is empty for a remote server that has no sessions.
	ID     string
	Modern bool
}

// Connect starts the server if need be.
func (l Lease) Connect(ctx context.Context) (Link, error) {
	c, err := l.sup.connection(ctx)
	if err != nil {
		return Link{}, err
	}
	if _, remote := c.transport.(*streamableTransport); remote && c.modern() {
		return Link{Modern: true}, nil
	}
	return Link{c.id, c.modern()}, nil
}

// Do is [Server.Do] on the leased connection.
func (l Lease) Do(ctx context.Context, req *Request) (json.RawMessage, error) {
	restarted := l.sup.use(req)
	result, err := l.send(ctx, req)
	if restarted {
		return noteRestart(result, err)
	}
	return result, err
}

func (l Lease) send(ctx context.Context, req *Request) (json.RawMessage, error) {
	sup, timeout := l.sup, l.sup.settings.Load().Timeout
	if req.Method == rpc.TaskResult {
		timeout = 0 // it waits for as long as the task takes
	}
	for retried := false; ; retried = true {
		c, err := sup.connection(ctx)
		if err != nil {
			return nil, err
		}
		c.noteOwner(req.Owner)
		c.lowerLogLevel(ctx, req.LogLevel)
		result, err := c.do(ctx, req, timeout)
		var coded *rpc.Error
		switch {
		case err == nil:
			sup.answered()
			return result, nil
		case errors.As(err, &coded):
			sup.answered()
			return nil, sup.maskError(coded)
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case !errors.As(err, new(unsentError)):
			if !c.alive() {
				return nil, sup.explain(c, fmt.Errorf("%w during the call, which may have taken effect; the next call starts it again", err))
			}
			return nil, sup.lost(c, err)
		case retried:
			return nil, sup.lost(c, err)
		}
		c.end(err)
	}
}

// noteRestart tells a call that failed of what may be the reason. Even a
// read-only tool can leave state behind, such as an open database connection.
func noteRestart(raw json.RawMessage, err error) (json.RawMessage, error) {
	const note = "The server was stopped while idle and restarted for this call, so what earlier calls set up, such as a connection, is gone."
	switch err := err.(type) { //nolint:errorlint // send does not wrap these
	case *rpc.Error:
		return nil, &rpc.Error{Code: err.Code, Message: err.Message + "\n" + note, Data: err.Data}
	case *Failure:
		f := *err
		f.Cause += "\n" + note
		return nil, &f
	}
	if result := rawjson.ObjectOf(raw); result.Bool("isError") {
		return rpc.WithText(result, note).JSON(), nil
	}
	return raw, err
}
