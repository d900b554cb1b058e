package cli

import (
	"context"
	"slices"

	"github.com/mcpack-dev/mcpack/internal/cli/clients"
)

func canHook(p *clients.Plan) bool { return p.CanHook }

// offer asks about the extras. Only a person is asked, so that answers in a pipe keep their order.
func (r *initRun) offer(ctx context.Context, plans []*clients.Plan) {
	if !isTerminal(r.stdin) {
		return
	}
	if slices.ContainsFunc(plans, canHook) {
		r.printf("A hook can preview the big outputs of Claude Code's own commands. It never changes or denies a command.\n")
		r.options.Hook, _ = r.ask(ctx, "Install it?")
	}
}

// mentionOffers says how to get the extras that were not taken.
func (r *initRun) mentionOffers(plans []*clients.Plan) {
	if slices.ContainsFunc(plans, canHook) {
		r.printf("  Preview the big outputs of Claude Code's own commands:  mcpack init --hook\n")
	}
}
