package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery"
)

func (a *app) searchCommand() *cobra.Command {
	var t target
	var server string
	var limit, offset int
	cmd := &cobra.Command{
		Use:     "search QUERY [-- COMMAND…]",
		Short:   "Show what search_tools would answer",
		Example: "  mcpack search create an issue\n  mcpack search --server github\n  mcpack search read a file -- npx -y @modelcontextprotocol/server-filesystem .",
		RunE: func(cmd *cobra.Command, args []string) error {
			query, err := discovery.ParseQuery(rawjson.Object{
				{Key: "query", Value: rawjson.Quote(strings.Join(t.takeCommand(cmd, args), " "))},
				{Key: "server", Value: rawjson.Quote(server)},
				{Key: "offset", Value: []byte(strconv.Itoa(offset))},
				{Key: "limit", Value: []byte(strconv.Itoa(limit))},
			}.JSON())
			if offset < 0 {
				return usageErrorf("--offset cannot be negative; take it from next_offset")
			}
			if err != nil {
				return usageErrorf(`search needs a query, such as: mcpack search "create an issue"`)
			}
			g, err := t.open(a)
			if err != nil {
				return err
			}
			g.Load(cmd.Context(), false)
			g.AwaitSemantic(cmd.Context())
			reply := g.Search(cmd.Context(), query)
			if isTerminal(a.stdout) {
				return a.printJSON(reply)
			}
			_, err = fmt.Fprintln(a.stdout, reply.Text())
			return err
		},
	}
	t.addServerFlags(cmd)
	cmd.Flags().IntVar(&limit, "limit", 0, "the most hits to show (default 5)")
	cmd.Flags().StringVar(&server, "server", "", "search this server's tools or, with no query, list them")
	cmd.Flags().IntVar(&offset, "offset", 0, "pass over this many tools, as next_offset says")
	return cmd
}
