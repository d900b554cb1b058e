package cli

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/cli/clients"
	"github.com/mcpack-dev/mcpack/internal/cli/report"
	"github.com/mcpack-dev/mcpack/internal/gateway"
)

// The states of a listed server.
const (
	stateReady    = "ready"
	stateUnknown  = "unknown" // mcpack has not seen it start
	stateFailed   = "failed"
	stateDisabled = "disabled"
)

// A listedServer is one line of mcpack list.
type listedServer struct {
	Name string `json:"name"`
	// Client is empty for a config that is no client's.
	Client clients.Client `json:"client"`
	Scope  clients.Scope  `json:"scope,omitempty"`
	Mode   clients.Mode   `json:"mode"`
	State  string         `json:"state"`
	Tools  int            `json:"tools"`
	Tokens int            `json:"tokens"`
	Error  string         `json:"error,omitempty"`

	label string
}

func (a *app) listCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show the servers of every client, without starting any",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.list(asJSON) },
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) list(asJSON bool) error {
	a.logLevel = cmp.Or(a.logLevel, "error") // the list says all that the warnings would
	setUps, err := a.setUps()
	if err != nil {
		return err
	}
	var partial error
	all := []listedServer{}
	for _, u := range setUps {
		servers, err := a.listSetUp(u)
		if all = append(all, servers...); err != nil {
			fmt.Fprintf(a.stderr, "mcpack: the servers of %s cannot all be listed: %s\n", u.Label(), str.Printable(err.Error()))
			partial = &exitError{status: exitFailure}
		}
	}
	if asJSON {
		return cmp.Or(a.printJSON(all), partial)
	}
	return cmp.Or(a.printServers(all), partial)
}

func (a *app) listSetUp(u clients.SetUp) ([]listedServer, error) {
	known := map[string]gateway.ServerInfo{}
	g, err := a.openSetUp(u)
	if err == nil {
		for _, info := range g.Servers() {
			known[info.Name] = info
		}
	}
	var all []listedServer
	for _, s := range u.Servers {
		line := listedServer{Name: s.Name, Client: u.Client, Scope: u.Scope, Mode: s.Mode, State: stateUnknown, label: u.Label()}
		if s.Off {
			line.State = stateDisabled
		} else if s.Mode != clients.Direct && s.ClientOnly == "" {
			line.describe(known[s.Name])
		}
		all = append(all, line)
	}
	return all, cmp.Or(u.Err, err)
}

func (l *listedServer) describe(info gateway.ServerInfo) {
	l.Tools, l.Tokens = len(info.Tools), info.Tokens
	switch failure := cmp.Or(info.Failure, info.LastFailure); {
	case failure != nil:
		l.State, l.Error = stateFailed, strings.TrimSpace(failure.Cause+"\n"+failure.Stderr)
	case info.Listing != nil:
		l.State = stateReady
	}
}

func (a *app) printServers(all []listedServer) error {
	if len(all) == 0 {
		_, err := fmt.Fprintln(a.stdout, "There are no servers. Bring in your clients' with mcpack init, or give one to mcpack add.")
		return err
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tCLIENT\tMODE\tSTATE\tTOOLS\tTOKENS")
	var errors strings.Builder
	for _, s := range all {
		name, tools, tokens := strings.Join(strings.Fields(str.Printable(s.Name)), " "), "-", "-"
		if s.State == stateReady || s.Tools > 0 {
			tools, tokens = report.Count(s.Tools), report.Count(s.Tokens)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", name, s.label, s.Mode, s.State, tools, tokens)
		if s.Error != "" {
			fmt.Fprintf(&errors, "\n%s in %s: %s\n", name, s.label, strings.ReplaceAll(str.Printable(s.Error), "\n", "\n  "))
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprint(a.stdout, errors.String())
	return err
}
