package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/cli/report"
	"github.com/mcpack-dev/mcpack/internal/gateway"
	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

const (
	// shownRows is how many entries of each list the table shows. The JSON has all.
	shownRows   = 10
	recentPacks = 20
)

// stats is the stats tool's reply, with what only the operator may see.
type stats struct {
	usage.Savings
	Analytics   usage.Analytics            `json:"analytics"`
	ByRole      map[string]usage.Analytics `json:"by_role,omitempty"`
	RecentPacks []usage.PackRun            `json:"recent_packs,omitempty"`
}

func (a *app) statsCommand() *cobra.Command {
	var asJSON, reset bool
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Show what was saved, and how the tools were used",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := a.readStats(cmd.Context())
			if err == nil && asJSON {
				err = a.printJSON(s)
			} else if err == nil {
				err = s.writeTable(a.stdout)
			}
			if err == nil && reset {
				return a.reset(cmd.Context(), a.stderr, false)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&reset, "reset", false, "erase the history after showing it")
	return cmd
}

func (a *app) resetCommand() *cobra.Command {
	var yes, learned bool
	cmd := &cobra.Command{
		Use:   "reset --yes",
		Short: "Erase the history of savings and usage",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !yes && learned {
				return usageErrorf("this erases what search has learned for good; to do that, run: mcpack reset --learned --yes")
			} else if !yes {
				return usageErrorf("this erases the history of savings and usage for good; to do that, run: mcpack reset --yes")
			}
			return a.reset(cmd.Context(), a.stdout, learned)
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "really erase it")
	cmd.Flags().BoolVar(&learned, "learned", false, "erase only what search has learned")
	return cmd
}

func (a *app) reset(ctx context.Context, out io.Writer, learnedOnly bool) error {
	cfg, err := a.settings()
	if err != nil {
		return err
	}
	erase, done := gateway.Erase, "The history is erased."
	if learnedOnly {
		erase, done = gateway.Forget, "What search has learned is erased."
	}
	st, err := a.openStore(cfg)
	if err == nil {
		err = erase(ctx, st, store.Scope{Everyone: true})
	}
	if dirs, _ := a.dirs(); err == nil { // they were found for the store
		err = os.RemoveAll(gateway.SpoolOf(cfg, dirs).Dir)
	}
	if err != nil {
		return fmt.Errorf("the history was not erased: %w", err)
	}
	_, err = fmt.Fprintln(out, done)
	return err
}

// readStats takes the catalogue from the cache, and starts no server.
func (a *app) readStats(ctx context.Context) (*stats, error) {
	cfg, err := a.settings()
	if err != nil {
		return nil, err
	}
	g, err := a.openGateway(cfg, gateway.Options{Unrecorded: true})
	if err != nil {
		return nil, err
	}
	everyone := store.Scope{Everyone: true}
	counters, err := a.store.Usage(ctx, everyone)
	if err != nil {
		return nil, fmt.Errorf("the history cannot be read: %w", err)
	}
	s := &stats{Savings: counters.Savings(), Analytics: g.Analytics(counters), ByRole: g.AnalyticsByRole(counters)}
	s.RecentPacks, err = a.store.RecentPacks(ctx, everyone, recentPacks)
	return s, err
}

func (s *stats) writeTable(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintf(table, "Runs: %s\n\n", report.Count(s.Runs))
	writeContext(table, s.Context)
	s.writeFirstMethod(table)
	if a := s.Analytics; a.Searches+a.Calls+a.Denials > 0 {
		writeAnalytics(table, a)
	}
	return table.Flush()
}

func writeContext(table io.Writer, c usage.ContextSavings) {
	n := report.Count[int64]
	row := func(label string, b usage.Balance) {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", label, n(b.Without), n(b.With), report.Saving(b))
	}
	fmt.Fprintln(table, "Tokens that reached the model\tWithout\tWith\tSaved")
	for _, client := range c.ByClient {
		row(fmt.Sprintf("%s (connections: %s)", client.Client, n(client.Connections)), client.Balance)
		for _, part := range []struct {
			label string
			usage.Balance
		}{{"tool schemas", client.Schemas}, {"big results", client.Results}, {"packed pages", client.Pages}} {
			if part.Balance != (usage.Balance{}) {
				row("  "+part.label, part.Balance)
			}
		}
	}
	row("All clients", c.Balance)
	for i, client := range c.ByClient {
		if i == 0 {
			fmt.Fprintln(table, "\nSavings are net. Without mcpack, the model would have had:")
		}
		fmt.Fprintf(table, "  %s: %s\n", client.Client, client.Baseline)
	}
	if c.Uncounted > 0 {
		fmt.Fprintf(table, "This leaves out the connections that an earlier release recorded (%s).\n", n(c.Uncounted))
	}
	if c.Schemas.Saved < 0 {
		fmt.Fprintln(table, "Tool schemas show a loss. mcpack report says whether another way to list them costs less.")
	}
}

func (s *stats) writeFirstMethod(table io.Writer) {
	n, d, r := report.Count[int64], s.Discovery, s.Results
	row := func(label string, before, saved int64, note string) {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%.1f%%\t%s\n", label, n(before), n(before-saved), n(saved), usage.Percent(saved, before), note)
	}
	fmt.Fprintf(table, "\nBy MCPack's and ctxpack's method, whose baseline is more than clients send (%s):\n\n", s.Baseline)
	fmt.Fprintln(table, "Tokens\tWithout\tWith\tSaved\t\t")
	row("Tool schemas", d.BaselineTokens, d.SavedTokens, "connections: "+n(d.Connections))
	row("Big results", r.OriginalTokens, r.SavedTokens, "stored: "+n(r.Shrunk)+", reads: "+n(r.Reads))
	row("Packed pages", s.RawInputTokens, s.SavedTokens, "")
	row("Total", d.BaselineTokens+r.OriginalTokens+s.RawInputTokens, s.TotalSavedTokens, "")
}

func writeAnalytics(table io.Writer, a usage.Analytics) {
	n := report.Count[int64]
	fmt.Fprintf(table, "\nSearches: %s (%s with no hit). Calls: %s (errors: %s). Denials: %s.\n", n(a.Searches), n(a.Misses), n(a.Calls), n(a.Errors), n(a.Denials))
	if a.Calls > 0 {
		fmt.Fprintf(table, "Latency: half within %s ms, 95%% within %s ms.\n", n(a.LatencyP50Ms), n(a.LatencyP95Ms))
	}
	for i, t := range a.TopTools[:min(len(a.TopTools), shownRows)] {
		if i == 0 {
			fmt.Fprintln(table, "\nTop tools\tCalls\tErrors\tDenials\tMean ms")
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%.1f\n", str.Printable(t.Name), n(t.Calls), n(t.Errors), n(t.Denials), t.LatencyMeanMs)
	}
	var missed []string
	for _, q := range a.MissedQueries {
		missed = append(missed, fmt.Sprintf("%q (%d)", q.Query, q.Count))
	}
	for _, list := range []struct {
		label   string
		entries []string
	}{{"Worth pinning", a.WorthPinning}, {"Never used", a.NeverUsed}, {"Searches with no hit", missed}} {
		if more := len(list.entries) - shownRows; more > 0 {
			list.entries = append(list.entries[:shownRows:shownRows], fmt.Sprintf("and %s more", report.Count(more)))
		}
		if len(list.entries) > 0 {
			fmt.Fprintf(table, "\n%s: %s\n", list.label, str.Printable(strings.Join(list.entries, ", ")))
		}
	}
}
