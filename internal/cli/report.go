package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/cli/report"
	"github.com/mcpack-dev/mcpack/internal/gateway"
)

func (a *app) reportCommand() *cobra.Command {
	var t target
	var queries []string
	var file string
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "report [-- COMMAND…]",
		Short:   "Measure the tokens that searching saves, for a config or one server",
		Example: `  mcpack report --query "read a file" -- npx -y @modelcontextprotocol/server-filesystem .`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if rest := t.takeCommand(cmd, args); len(rest) > 0 {
				return usageErrorf("%q is not a flag; give a query with --query, and a server's command after --", rest[0])
			}
			cases, err := reportCases(queries, file)
			if err != nil {
				return &exitError{exitUsage, err}
			}
			g, err := a.loadForReport(cmd, &t)
			if err != nil {
				return err
			}
			r := report.Measure(cmd.Context(), g.View(), cases)
			r.AddLazy(g.ConversationCost)
			all := *g.Config()
			all.Expose = "all"
			if err := g.Reload(&all); err != nil {
				return err
			}
			r.AddAll(g.ConversationCost, clientNamedBy(all.Path))
			if asJSON {
				return a.printJSON(r)
			}
			return r.WriteTable(a.stdout)
		},
	}
	t.addServerFlags(cmd)
	cmd.Flags().StringArrayVar(&queries, "query", nil, "a `query` to measure; may be repeated")
	cmd.Flags().StringVar(&file, "queries", "", "a JSONL `file` of {\"query\", \"expect\"}; adds hit@1 and hit@5")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func reportCases(queries []string, file string) (cases []report.Case, err error) {
	for _, query := range queries {
		if strings.TrimSpace(query) == "" {
			return nil, errors.New("--query is empty; give a few words on what you want to do")
		}
		cases = append(cases, report.Case{Query: query})
	}
	if file == "" {
		return cases, nil
	}
	labelled, err := report.ReadCases(file)
	return append(cases, labelled...), err
}

// loadForReport measures searching even where the config lists everything.
func (a *app) loadForReport(cmd *cobra.Command, t *target) (*gateway.Gateway, error) {
	cfg, err := t.config(a)
	if err != nil {
		return nil, err
	}
	if len(cfg.MCPServers) == 0 {
		return nil, usageErrorf("there are no servers to measure; name a config with --config, or a server's command after --")
	}
	if cfg.Expose == "all" {
		cfg.Expose = "lazy"
	}
	g, err := a.openGateway(cfg, gateway.Options{Wrap: t.single(), Unrecorded: true})
	if err != nil {
		return nil, err
	}
	g.Load(cmd.Context(), false)
	if tools, _ := g.View().Tools.Baseline(); tools == 0 {
		return nil, errors.New("there are no tools to measure: no server listed any, or the role permits none")
	}
	g.AwaitSemantic(cmd.Context())
	return g, nil
}
