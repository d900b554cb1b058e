package upstream

import (
	"context"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

// A server that speaks both generations is not the same in each: a tool that
// asks in mid-call works only in the legacy one, and its rounds of questions
// pass untouched only in the modern one. So each client gets its own generation,
// as it would by connecting directly. If clients of both kinds share a gateway,
// that takes a second connection, the twin.

// wanted is the generation to start in. The caller holds the lock.
func (s *Server) wanted() dialect {
	if s.opts.Legacy != nil && s.opts.Legacy() {
		return legacyDialect
	}
	return s.want
}

// needs returns the generation that a client needs, or "" if either will do.
func needs(modern bool, capabilities rawjson.Object) dialect {
	switch {
	case modern:
		return modernDialect
	case capabilities.Has("elicitation") || capabilities.Has("sampling"):
		return legacyDialect
	}
	return ""
}

// holdFor returns s or its twin, kept from being stopped until its release, and the timeout of a call.
func (s *Server) holdFor(ctx context.Context, modern bool, capabilities rawjson.Object) (*Server, time.Duration, error) {
	need := needs(modern, capabilities)
	s.mu.Lock()
	defer s.mu.Unlock()
	choosing := s.opts.Legacy == nil && need != "" && (s.def.Protocol == "" || s.def.Protocol == "auto")
	if choosing && !s.used && (s.dialect == "" || s.starting != nil) {
		s.mu.Unlock()
		err := s.Start(ctx) // to learn what it speaks
		if s.mu.Lock(); err != nil {
			return nil, 0, err
		}
	}
	if choosing && s.dialect == bothDialects && (need == legacyDialect) != (s.want == legacyDialect) {
		if s.twin != nil || s.used || s.busy > 0 || s.ctx.Err() != nil {
			return s.other(need).holdFor(ctx, false, nil)
		}
		s.stopIfIdle() // no client has used it, so nothing is lost
		s.want = need
	}
	s.busy++
	s.used = true
	return s, s.def.Timeout, nil
}

// other returns the twin, making it if need be. The caller holds the lock.
func (s *Server) other(want dialect) *Server {
	if s.twin != nil {
		return s.twin
	}
	opts := s.opts
	opts.CacheDir = ""
	twin := New(s.Name, s.def, opts)
	twin.ctx, twin.cancel = context.WithCancel(s.ctx)
	twin.listing, twin.dialect, twin.want = s.listing, s.dialect, want
	published := s.listing
	twin.opts.Changed = func() { // whichever of the two changed its lists last is believed
		listing := twin.Status().Listing
		s.mu.Lock()
		if listing != published {
			s.listing, published = listing, listing
		}
		s.mu.Unlock()
		s.changed()
	}
	s.twin = twin
	return twin
}
