package gateway

import (
	"context"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
)

// resolve finds a call's tool and checks the call. A cached definition may be
// out of date, so a server that was stopped is started, and the call checked again.
func (v *visit) resolve(ctx context.Context, call discovery.Call) (*discovery.View, *catalog.Tool, *discovery.Refusal) {
	start := time.Now()
	view, err := v.viewWith(ctx, call.Name)
	if err != nil {
		v.trail.unstarted(err)
		return nil, nil, &discovery.Refusal{Message: err.Error()}
	}
	if t := view.Lookup(call.Name); (t == nil || call.Via == discovery.CallReadOnlyTool && !t.ReadOnly) && v.recheck(ctx) {
		view = v.view() // the user has just approved something
	}
	tool, refusal := view.Resolve(call)
	if refusal != nil || tool.Builtin {
		return view, tool, refusal
	}
	b := v.setup.backend(tool.Server)
	if b.Serves(v.caller.Caller) {
		return view, tool, nil
	}
	if err := b.Start(ctx, v.caller.Caller); err != nil {
		v.trail.unstarted(err)
		view.Tally.Call(tool.Name, time.Since(start), true)
		return view, tool, &discovery.Refusal{Message: err.Error()}
	}
	view = v.view()
	tool, refusal = view.Resolve(call)
	return view, tool, refusal
}

// viewWith returns the caller's view, once any server that may have the named
// tool has listed its own. It waits for no other server.
func (v *visit) viewWith(ctx context.Context, name string) (*discovery.View, error) {
	view := v.view()
	// A bare name, or that of our search_docs, may turn out to be shared with a server that is still starting.
	if t := view.Lookup(name); t != nil && (t.Name == name || t.Original != name) && (!t.Builtin || name != docsTool) {
		return view, nil
	}
	for _, b := range v.setup.backends {
		if !strings.HasPrefix(name, b.prefix) {
			continue
		}
		if b.Status().Listing != nil {
			b.Freshen()
			b.Await(ctx)
			if v.view().Lookup(name) == nil && v.setup.roles.Set(v.role()).Reaches(b.prefix) != policy.Never {
				b.relist(ctx) // it may have gained the tool
			}
			return v.view(), nil
		}
		if v.setup.roles.Set(v.role()).Reaches(b.prefix) == policy.Never {
			return view, nil
		}
		if err := b.Start(ctx, v.caller.Caller); err != nil && view.MayUse(b.identity()) {
			return nil, err
		}
		return v.view(), nil
	}
	v.setup.await(ctx)
	return v.view(), nil
}
