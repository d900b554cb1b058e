package gateway

import (
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/config/secrets"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// maxNoticeCause bounds the cause in a notice, which every search repeats.
const maxNoticeCause = 160

// A backend is an upstream server as one config sees it.
type backend struct {
	*upstream.Server
	def      config.Server
	prefix   string
	readOnly policy.Set
	log      *slog.Logger

	// Guarded by the setup's lock.
	parsed   []json.RawMessage
	tools    []*catalog.Tool
	problems []string
}

// catalog returns what is on offer now. The tools are indexed again only if some changed.
func (s *setup) catalog() *discovery.Catalog {
	s.mu.Lock()
	defer s.mu.Unlock()
	changes := s.changes.Load()
	if s.current != nil && s.asOf == changes {
		return s.current
	}
	next, changed := &discovery.Catalog{}, s.current == nil
	var parsing sync.WaitGroup
	for _, b := range s.backends {
		status := b.Status()
		server := discovery.Server{Name: b.Name, Prefix: b.prefix, Known: status.Listing != nil, Trouble: b.trouble(status)}
		if server.Known {
			server.Instructions = status.Listing.Instructions
			if listed := status.Listing.Lists[rpc.ListTools]; !b.has(listed) {
				changed = true
				parsing.Go(func() { b.parse(listed) })
			}
		}
		next.Servers = append(next.Servers, server)
	}
	if parsing.Wait(); changed {
		tools := slices.Clone(s.builtins)
		for _, b := range s.backends {
			tools = append(tools, b.tools...)
		}
		next.Tools = catalog.New(tools)
	} else {
		next.Tools = s.current.Tools
	}
	s.current, s.asOf = next, changes
	return next
}

// loginName is the server's name, or its URL if it is in no config.
func (b *backend) loginName() string {
	if b.prefix == "" {
		return secrets.Of(b.def).Mask(b.def.URL)
	}
	return strings.TrimSuffix(b.prefix, "__")
}

func (b *backend) trouble(status upstream.Status) string {
	switch {
	case status.State == upstream.NeedsLogin:
		return "needs a login; the user must run: mcpack login " + b.loginName()
	case status.State == upstream.Down:
		return "is down: " + str.ClipChars(status.Failure.Cause, maxNoticeCause)
	case status.Listing == nil:
		return "is starting"
	}
	return ""
}

// has reports whether b.tools came from this very list.
func (b *backend) has(listed []json.RawMessage) bool {
	return len(listed) == len(b.parsed) && (len(listed) == 0 || &listed[0] == &b.parsed[0])
}

func (b *backend) parse(listed []json.RawMessage) {
	b.parsed, b.tools, b.problems = listed, nil, nil
	seen := map[string]bool{}
	for _, def := range listed {
		t, err := catalog.Parse(def)
		switch {
		case err != nil:
			b.problem("a tool is left out: its " + strings.TrimPrefix(err.Error(), "tool "))
		case seen[t.Original]:
			b.problem("the tool " + t.Original + " is listed twice; the first counts")
		case b.offers(t.Original):
			if seen[t.Original] = true; t.Fault != "" {
				b.problem("the tool " + t.Original + " takes any arguments, because " + t.Fault)
			}
			b.tools = append(b.tools, b.adopt(t))
		}
	}
}

func (b *backend) problem(text string) {
	b.problems = append(b.problems, text)
	b.log.Warn(text)
}

func (b *backend) offers(name string) bool {
	return (b.def.IncludeTools == nil || slices.Contains(b.def.IncludeTools, name)) && !slices.Contains(b.def.ExcludeTools, name)
}

// adopt gives a tool its public name and its read-only mark. The patterns sit
// in the server's own entry, so they match with or without the prefix.
func (b *backend) adopt(t *catalog.Tool) *catalog.Tool {
	bare := *t
	t.Server, t.Name = b.Name, discovery.WrappedName(b.prefix+t.Original)
	marked := t.ReadOnly || b.readOnly.Has(t) || b.readOnly.Has(&bare)
	t.ReadOnly = marked && !b.readOnly.Denies(t) && !b.readOnly.Denies(&bare)
	return t
}

// mayHavePinned reports whether tools/list depends on this server's tools.
func (b *backend) mayHavePinned(pinned policy.Set) bool {
	if b.prefix == "" && slices.Equal(pinned.Allowed(), config.Default().Pinned) {
		return false // the default pin is for a built-in tool
	}
	return pinned.Reaches(b.prefix) != policy.Never
}

// identity is as much of the server as a role is judged against.
func (b *backend) identity() discovery.Server {
	return discovery.Server{Name: b.Name, Prefix: b.prefix}
}
