package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/cli/clients"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

// A serverEdit plans a change to the server of that name in one set-up.
type serverEdit func(u clients.SetUp, h clients.Host, name string) (*clients.Plan, error)

func (a *app) manageCommands() []*cobra.Command {
	return []*cobra.Command{
		a.listCommand(), a.addCommand(),
		a.editCommand("remove", "Take a server out of every client that has it", clients.SetUp.Remove),
		a.editCommand("enable", "Turn a server on again", clients.SetUp.Enable),
		a.editCommand("disable", "Turn a server off, and keep its settings", clients.SetUp.Disable),
	}
}

func (a *app) editCommand(verb, short string, change serverEdit) *cobra.Command {
	var dryRun, project bool
	cmd := &cobra.Command{
		Use:   verb + " NAME",
		Short: short,
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			host, err := a.host()
			if err != nil {
				return err
			}
			setUps, err := a.holding(args[0], project)
			if err != nil {
				return err
			}
			return a.edit(setUps, nil, dryRun, func(u clients.SetUp) (*clients.Plan, error) { return change(u, host, args[0]) })
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the change and stop")
	cmd.Flags().BoolVar(&project, "project", false, "change the working folder's servers, and not the user's")
	return cmd
}

// editable returns the set-ups that change unless a project is asked for.
func (a *app) editable() (clients.Host, []clients.SetUp, error) {
	host, err := a.host()
	if err != nil {
		return host, nil, err
	}
	setUps, err := a.setUps()
	return host, slices.DeleteFunc(setUps, func(u clients.SetUp) bool { return u.Scope != clients.User }), err
}

// holding returns the set-ups that have a server of that name, or may have.
func (a *app) holding(name string, project bool) ([]clients.SetUp, error) {
	setUps, err := a.setUps()
	if err != nil {
		return nil, err
	}
	var found []clients.SetUp
	var others []string
	hint := "see mcpack list"
	for _, u := range setUps {
		has := false
		for _, s := range u.Servers {
			has, others = has || s.Name == name, append(others, s.Name)
		}
		switch inScope := project == (u.Scope != clients.User); {
		case inScope && (has || u.Err != nil): // a config that does not load may be mended by this very change
			found = append(found, u)
		case has && !project:
			hint = "for the one of this project, add --project"
		}
	}
	if nearest := rank.Nearest(name, others); nearest != "" && nearest != name {
		hint = "did you mean " + nearest + "?"
	}
	if len(found) == 0 {
		return nil, usageErrorf("there is no server named %q; %s", name, hint)
	}
	return found, nil
}

// edit plans a change for every set-up, and makes it only if it is possible for all.
func (a *app) edit(setUps []clients.SetUp, notes []string, dryRun bool, plan func(clients.SetUp) (*clients.Plan, error)) error {
	var plans []*clients.Plan
	for _, u := range setUps {
		p, err := plan(u)
		if err != nil {
			hint := ""
			if len(setUps) > 1 {
				hint = " To change only some clients, name them with --client."
			}
			return usageErrorf("%s: %s. Nothing was changed.%s", u.Label(), str.Printable(err.Error()), hint)
		}
		plans = append(plans, p)
	}
	var restart []string
	for i, p := range plans {
		if !dryRun {
			if _, err := p.Apply(); err != nil {
				return fmt.Errorf("%s: %w", setUps[i].Label(), err)
			}
		}
		for _, s := range p.Steps {
			fmt.Fprintf(a.stdout, "%s: %s\n", setUps[i].Label(), str.Printable(fmt.Sprint(s.Action, " ", s.Server, ", ", s.Detail)))
		}
		if !p.Changes() && setUps[i].Err != nil {
			return fmt.Errorf("%s: %w", setUps[i].Label(), setUps[i].Err)
		}
		if !p.Changes() {
			fmt.Fprintf(a.stdout, "%s: nothing to change\n", setUps[i].Label())
		}
		if p.NeedsRestart() {
			restart = append(restart, p.Client.Title())
		}
		for _, note := range p.Notes {
			notes = append(notes, setUps[i].Label()+": "+note)
		}
	}
	for _, note := range notes {
		fmt.Fprintf(a.stdout, "Note: %s\n", str.Printable(note))
	}
	if dryRun {
		fmt.Fprintln(a.stdout, "This was a dry run, so nothing was changed.")
	} else if len(restart) > 0 {
		fmt.Fprintf(a.stdout, "To pick up the change, restart %s.\n", strings.Join(slices.Compact(restart), ", "))
	}
	return nil
}
