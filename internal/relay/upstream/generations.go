package upstream

import (
	"context"
	"sync/atomic"
)

// A server that speaks both generations is not the same in each: a tool that
// asks in mid-call works only in the legacy one, and its rounds of questions
// pass untouched only in the modern one. So each client gets its own generation,
// as it would by connecting directly.

// A pair is the supervisors of one server. The second exists only once clients
// of both generations have shared it.
type pair struct {
	first  *supervisor
	second atomic.Pointer[supervisor]
	holds  int // guarded by the server's lock
}

func newPair(l *lists, private bool) *pair { return &pair{first: newSupervisor(l, private, "")} }

func (p *pair) members() []*supervisor {
	if second := p.second.Load(); second != nil {
		return []*supervisor{p.first, second}
	}
	return []*supervisor{p.first}
}

// connection returns a live connection, or nil.
func (p *pair) connection() *conn {
	if c, second := p.first.running(), p.second.Load(); c != nil || second == nil {
		return c
	}
	return p.second.Load().running()
}

func (p *pair) status() Status {
	status := p.first.status()
	if status.State == Stopped && p.connection() != nil {
		status.State = Running
	}
	return status
}

// needs returns the generation that a client needs, or "" if either will do.
func needs(who Caller) dialect {
	switch {
	case who.Modern:
		return modernDialect
	case who.Capabilities.Has("elicitation") || who.Capabilities.Has("sampling"):
		return legacyDialect
	}
	return ""
}

// choose returns the supervisor for a caller, held until its release.
func (p *pair) choose(ctx context.Context, who Caller) (*supervisor, error) {
	sup, need := p.first, needs(who)
	if protocol := sup.settings.Load().Protocol; need == "" || sup.opts.Legacy != nil || protocol != "" && protocol != "auto" {
		sup.hold()
		return sup, nil
	}
	if sup.lists.spoken() == "" || sup.status().State == Starting {
		if err := sup.start(ctx); err != nil { // to learn what it speaks
			return nil, err
		}
	}
	if sup.lists.spoken() != bothDialects {
		sup.hold()
		return sup, nil
	}
	if sup.holdIn(need, p.second.Load() == nil) {
		return sup, nil
	}
	p.second.CompareAndSwap(nil, newSupervisor(sup.lists, sup.private, need))
	sup = p.second.Load()
	sup.hold()
	return sup, nil
}

// holdIn holds s if it is in that generation. If allowed to, it changes over where no client would lose by it.
func (s *supervisor) holdIn(need dialect, mayChange bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if (need == legacyDialect) != (s.want == legacyDialect) {
		if !mayChange || s.used || s.busy > 0 || s.starting != nil {
			return false
		}
		s.stopIfIdle()
		s.want = need
	}
	s.busy++
	return true
}
