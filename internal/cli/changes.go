package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/gateway"
	"github.com/mcpack-dev/mcpack/internal/gateway/trust"
)

// A watched server is one whose definitions are on record.
type watched struct {
	trust.Name
	*trust.Guard
}

// watched returns the servers of the config, if replicas share its store, or else all of this machine's.
func (a *app) watched() (servers []watched, err error) {
	cfg, err := a.settings()
	if err != nil {
		return nil, err
	}
	dirs, err := a.dirs()
	if err != nil {
		return nil, err
	}
	shared, err := a.openStore(cfg)
	if err != nil {
		return nil, err
	}
	keeper := gateway.Keeper(cfg, dirs, shared)
	var names []trust.Name
	if files, local := keeper.(trust.Files); local {
		names, err = files.Names()
	} else {
		for _, name := range slices.Sorted(maps.Keys(cfg.MCPServers)) {
			names = append(names, trust.Name{Client: a.client, Server: name})
		}
	}
	for _, name := range names {
		if a.client == "" || a.client == name.Client {
			servers = append(servers, watched{name, trust.NewGuard(keeper, name)})
		}
	}
	return servers, err
}

// A shownChange is a change with its server.
type shownChange struct {
	Client string `json:"client"`
	Server string `json:"server"`
	trust.Change
	Held bool `json:"held"`
}

func (w watched) show(changes []trust.Change) (shown []shownChange) {
	for _, c := range changes {
		c.Proposed = nil
		shown = append(shown, shownChange{w.Client, w.Label(), c, c.State == trust.Held})
	}
	return shown
}

func (a *app) changesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "changes",
		Short: "Show how servers have changed their tools, and which changes are held",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			servers, unread := a.watched()
			all := []shownChange{}
			for _, w := range servers {
				changes, err := w.Changes(cmd.Context())
				all, unread = append(all, w.show(changes)...), errors.Join(unread, err)
			}
			// The held ones come last, where a terminal leaves them in sight.
			rank := map[bool]int{true: 1}
			slices.SortStableFunc(all, func(a, b shownChange) int { return cmp.Or(rank[a.Held]-rank[b.Held], a.Time.Compare(b.Time)) })
			if asJSON {
				return errors.Join(a.printJSON(all), unread)
			}
			if len(all) == 0 && unread == nil {
				fmt.Fprintln(a.stdout, "No server has changed its definitions since they were first listed.")
			}
			a.printChanges(all)
			return unread
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// names returns what has changed, and the arguments of the mcpack approve that accepts it.
func (c shownChange) names() (subject, target string) {
	subject, target = c.Server+"__"+c.Tool, c.Server+"__"+c.Tool
	if c.Tool == "" {
		subject, target = c.Server+" (instructions)", c.Server
	}
	// A tool's name is the server's text, and must not end up in a command that the user copies.
	if strings.ContainsFunc(c.Tool, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.", r)
	}) {
		subject, target = strconv.QuoteToASCII(subject), c.Server
	}
	if c.Client != "" {
		subject, target = subject+" in "+c.Client, target+" --client "+c.Client
	}
	return subject, target
}

func (a *app) printChanges(changes []shownChange) {
	for _, c := range changes {
		subject, target := c.names()
		lines := append([]string{fmt.Sprintf("%s  %s: %s, %s", c.Time.Local().Format(time.DateTime), subject, c.Kind, c.State)}, strings.Split(c.Diff, "\n")...)
		if c.Held {
			lines = append(lines, "Held because "+strings.Join(c.Reasons, "; ")+".", "To accept it: mcpack approve "+target)
		}
		fmt.Fprintf(a.stdout, "%s\n\n", str.Printable(strings.Join(lines, "\n  ")))
	}
}

func (a *app) approveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "approve SERVER[__TOOL]",
		Short: "Accept the held changes of a server, or of one of its tools",
		Args:  cobra.ExactArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return a.approve(cmd.Context(), args[0]) },
	}
}

func (a *app) approve(ctx context.Context, target string) error {
	servers, failure := a.watched()
	known, done := false, false
	for _, w := range servers {
		tool, named := strings.CutPrefix(target, w.Label()+"__")
		if target == w.Label() {
			tool = ""
		} else if !named || tool == "" {
			continue
		}
		approved, reset, err := w.Approve(ctx, tool)
		known, done, failure = true, done || reset || approved != nil, errors.Join(failure, err)
		if err != nil {
			continue
		}
		if reset {
			fmt.Fprintf(a.stdout, "The damaged record of %s is set aside, and the server is trusted as it is now.\n", str.Printable(w.Label()))
		}
		a.printChanges(w.show(approved))
	}
	switch {
	case failure != nil || done:
		return failure
	case known:
		_, err := fmt.Fprintf(a.stdout, "Nothing is held for %s.\n", str.Printable(target))
		return err
	}
	return usageErrorf("no server is known as %q; mcpack changes lists what is held", target)
}
