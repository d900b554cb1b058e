package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/cli/clients"
	"github.com/mcpack-dev/mcpack/internal/config/keychain"
)

func canHook(p *clients.Plan) bool { return p.CanHook }

func clearKeys(plans []*clients.Plan) string {
	var names []string
	for _, p := range plans {
		names = append(names, p.ClearKeys...)
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}

// offer asks about the extras. Only a person is asked, so that answers in a pipe keep their order.
func (r *initRun) offer(ctx context.Context, plans []*clients.Plan) {
	if !isTerminal(r.stdin) {
		return
	}
	if slices.ContainsFunc(plans, canHook) {
		r.printf("A hook can preview the big outputs of Claude Code's own commands. It never changes or denies a command.\n")
		r.options.Hook, _ = r.ask(ctx, "Install it?")
	}
	if keys := clearKeys(plans); keys != "" {
		r.printf("These keys are written in the clear: %s.\n", keys)
		r.options.Keychain, _ = r.ask(ctx, "Move them into the system's keychain?")
		if !r.options.Keychain {
			return
		}
		if err := keychain.Check(ctx); err != nil {
			r.options.Keychain = false
			r.printf("The keys stay where they are: %v.\n", err)
		}
	}
}

// mentionOffers says how to get the extras that were not taken.
func (r *initRun) mentionOffers(plans []*clients.Plan) {
	if slices.ContainsFunc(plans, canHook) {
		r.printf("  Preview the big outputs of Claude Code's own commands:  mcpack init --hook\n")
	}
	if keys := clearKeys(plans); keys != "" {
		r.printf("  Move %s into the keychain:  mcpack init --keychain\n", keys)
	}
}
