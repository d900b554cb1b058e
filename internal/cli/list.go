package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/cli/report"
	"github.com/mcpack-dev/mcpack/internal/cli/roster"
	"github.com/mcpack-dev/mcpack/internal/gateway"
)

func (a *app) listCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show the servers of every client and their health, without starting any",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.list(cmd.Context(), asJSON) },
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) list(ctx context.Context, asJSON bool) error {
	a.logLevel = cmp.Or(a.logLevel, "error") // the list says all that the warnings would
	setUps, err := a.setUps()
	if err != nil {
		return err
	}
	var partial error
	reports, err := a.liveReports(ctx, setUps)
	if err != nil {
		fmt.Fprintln(a.stderr, "mcpack:", str.Printable(err.Error()))
	}
	all := []roster.Server{}
	for _, u := range setUps {
		var infos []gateway.ServerInfo
		g, err := a.openSetUp(u)
		if err == nil {
			infos = g.Servers()
		}
		all = append(all, roster.Of(u, infos, reports)...)
		if err := cmp.Or(u.Err, err); err != nil {
			fmt.Fprintf(a.stderr, "mcpack: the servers of %s cannot all be listed: %s\n", u.Label(), str.Printable(err.Error()))
			partial = &exitError{status: exitFailure}
		}
	}
	all = append(all, a.strays(setUps, reports)...)
	if asJSON {
		return cmp.Or(a.printJSON(all), partial)
	}
	return cmp.Or(a.printServers(all), partial)
}

func (a *app) printServers(all []roster.Server) error {
	if len(all) == 0 {
		_, err := fmt.Fprintln(a.stdout, "There are no servers. Bring in your clients' with mcpack init, or give one to mcpack add.")
		return err
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tCLIENT\tMODE\tSTATE\tTOOLS\tTOKENS")
	var faults strings.Builder
	for _, s := range all {
		name, label, tools, tokens := oneLine(s.Name), oneLine(s.Label), "-", "-"
		if s.Listed {
			tools, tokens = report.Count(s.Tools), report.Count(s.Tokens)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", name, label, s.Mode, s.State, tools, tokens)
		if !s.State.Bad() {
			continue
		}
		fmt.Fprintf(&faults, "\n%s in %s", name, label)
		if s.Host != "" {
			fmt.Fprintf(&faults, " on %s", oneLine(s.Host))
		}
		if !s.Since.IsZero() {
			fmt.Fprintf(&faults, ", at %s", s.Since.Local().Format(time.DateTime))
		}
		fmt.Fprintf(&faults, ": %s\n", strings.ReplaceAll(str.Printable(s.Account()+"\nRemedy: "+s.Remedy), "\n", "\n  "))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprint(a.stdout, faults.String())
	return err
}
