package gateway

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/store/health"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// report is the gateway's word to other processes. It parses no definition, since an idle gateway may never need to.
func (g *Gateway) report() health.Report {
	s := g.setup.Load()
	r := health.Report{Client: g.opts.Client, Wrap: g.opts.Wrap, Trouble: *cmp.Or(g.unrecorded.Load(), new(string))}
	if s.cfg.Path != "" {
		r.Config, _ = filepath.Abs(s.cfg.Path) // it fails only with no working folder
	}
	if opener := g.opener.Load(); opener != nil {
		r.Greeted = g.clientName(opener.Info)
	}
	for _, b := range s.backends {
		status := b.Health()
		server := health.Server{Name: b.Name, Condition: b.condition(status.State, status.Failure)}
		if status.Listing != nil {
			chars := 0
			for _, def := range status.Listing.Lists[rpc.ListTools] {
				chars += len(def) + len(",")
			}
			server.Tools, server.Tokens = len(status.Listing.Lists[rpc.ListTools]), chars/usage.CharsPerToken
		}
		r.Servers = append(r.Servers, server)
	}
	return r
}

// healthChanged has the report published again, if there is a client to whom it matters.
func (g *Gateway) healthChanged() {
	if g.serving() && g.setup.Load() != nil {
		g.beacon.Changed()
	}
}

// known is a server's condition by its last start in any process, whoever runs it now.
func (b *backend) known() health.Condition {
	status, failure := b.Status(), b.LastFailure()
	switch {
	case failure != nil || status.State == upstream.Starting:
		return b.condition(status.State, failure)
	case status.Listing == nil:
		return health.Condition{State: health.Unknown}
	}
	return health.Condition{State: health.Idle}
}

// condition splits a failure into its cause and its next step, which follows a semicolon.
func (b *backend) condition(state upstream.State, f *upstream.Failure) health.Condition {
	switch {
	case f == nil && state == upstream.Running:
		return health.Condition{State: health.Running}
	case f == nil && state == upstream.Starting:
		return health.Condition{State: health.Starting}
	case f == nil:
		return health.Condition{State: health.Idle}
	case f.Unauthorized:
		return health.Condition{State: health.NeedsLogin, Since: f.At, Cause: "it needs a login", Remedy: "run mcpack login " + b.loginName() + ", or correct the token in its headers"}
	}
	cause, remedy, _ := strings.Cut(f.Cause, "; ")
	usual := "check its url and headers"
	if b.def.Type == config.Stdio {
		usual = "run its command in a terminal, with its args and env, and mend what it reports"
	}
	return health.Condition{State: health.Failing, Since: f.At, Cause: cause, Stderr: f.Stderr, Remedy: cmp.Or(remedy, usual)}
}
