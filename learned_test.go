package mcpack_test

import (
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpack-dev/mcpack"
)

func TestRankingLearns(t *testing.T) {
	start := func(opts mcpack.Options) (client, *mcpack.Handle) {
		server := mcp.NewServer(impl, nil)
		addEcho(server, "create_issue", "Create an issue.")
		addEcho(server, "create_ticket", "Create a ticket for an issue.")
		handle, err := mcpack.Wrap(server, &opts)
		if err != nil {
			t.Fatal(err)
		}
		return connect(t, server, "2026-07-28"), handle
	}
	prefersTickets := func(c client) bool {
		return strings.HasPrefix(c.call("search_tools", `{"query":"create an issue"}`), `{"tools":[{"name":"create_ticket"`)
	}
	for opts, learns := range map[*mcpack.Options]bool{{}: true, {LearnDir: t.TempDir()}: true, {NoLearning: true}: false, {OmitQueries: true}: false} {
		c, handle := start(*opts)
		for range 3 {
			prefersTickets(c)
			c.call("create_ticket", "{}")
		}
		if restarted, _ := start(*opts); prefersTickets(c) != learns || prefersTickets(restarted) != (opts.LearnDir != "") {
			t.Errorf("%+v: the ranking is wrong", *opts)
		}
		if err := handle.Forget(); err != nil || prefersTickets(c) {
			t.Errorf("%+v: not forgotten: %v", *opts, err)
		}
	}
}
