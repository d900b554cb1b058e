package gateway

import (
	"context"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
)

// resolve finds a call's tool and checks the call. A cached definition may be
// out of date, so a server that was stopped is started, and the call checked again.
func (x *exchange) resolve(ctx context.Context, call discovery.Call) (*discovery.View, *catalog.Tool, *discovery.Refusal) {
	start := time.Now()
	view, err := x.viewWith(ctx, call.Name)
	if err != nil {
		return nil, nil, &discovery.Refusal{Message: err.Error()}
	}
	tool, refusal := view.Resolve(call)
	if refusal != nil || tool.Builtin {
		return view, tool, refusal
	}
	b := x.setup.backend(tool.Server)
	if b.Status().State == upstream.Running {
		return view, tool, nil
	}
	if err := b.Start(ctx); err != nil {
		view.Tally.Call(tool.Name, time.Since(start), true)
		return view, tool, &discovery.Refusal{Message: err.Error()}
	}
	view = x.view()
	tool, refusal = view.Resolve(call)
	return view, tool, refusal
}

// viewWith returns the caller's view, once any server that may have the named
// tool has listed its own. It waits for no other server.
func (x *exchange) viewWith(ctx context.Context, name string) (*discovery.View, error) {
	view := x.view()
	// A bare name may turn out to be shared with a server that is still starting.
	if t := view.Tools.Lookup(name); t != nil && (t.Name == name || t.Original != name) {
		return view, nil
	}
	for _, b := range x.setup.backends {
		if !strings.HasPrefix(name, b.prefix) {
			continue
		}
		if b.Status().Listing != nil {
			b.Await(ctx)
			return x.view(), nil
		}
		if x.setup.roles.Set(x.setup.roleOf(x.req.Identity)).Reaches(b.prefix) == policy.Never {
			return view, nil
		}
		if err := b.Start(ctx); err != nil && view.MayUse(b.identity()) {
			return nil, err
		}
		return x.view(), nil
	}
	x.setup.await(ctx)
	return x.view(), nil
}
