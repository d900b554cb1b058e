package dashboard

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"github.com/mcpack-dev/mcpack/internal/cli/roster"
	"github.com/mcpack-dev/mcpack/internal/store/activity"
	"github.com/mcpack-dev/mcpack/internal/store/health"
)

// shownCalls is a few screens of them. mcpack log has the rest.
const shownCalls = 100

// status is how things stand now, for all clients.
type status struct {
	Configs []string `json:"configs,omitempty"`
	// Servers come with the worst off first.
	Servers    []labelled        `json:"servers,omitempty"`
	Held       []Change          `json:"held,omitempty"`
	SearchesIn map[string]string `json:"searches_in,omitempty"`
	Problems   []string          `json:"problems,omitempty"`
}

type labelled struct {
	roster.Server
	Label string `json:"label"`
	Sent  int    `json:"sent_tokens,omitempty"`
}

func newStatus(c Catalog) status {
	s := status{Configs: c.Configs, Held: c.Held, SearchesIn: c.SearchesIn, Problems: c.Problems}
	for _, server := range c.Servers {
		s.Servers = append(s.Servers, labelled{server, server.Label, server.SentTokens})
	}
	// Those that work keep their places as they start and stop, so that the page stays still.
	rank := map[health.State]int{health.Failing: -2, health.NeedsLogin: -1, health.Unknown: 1, health.Disabled: 2}
	slices.SortStableFunc(s.Servers, func(a, b labelled) int {
		return cmp.Or(cmp.Compare(rank[a.State], rank[b.State]), cmp.Compare(a.Name, b.Name))
	})
	return s
}

// calls are the latest, oldest first, each script's own after it.
type calls struct {
	Calls   []activity.Line `json:"calls"`
	More    bool            `json:"more"`
	Problem string          `json:"problem,omitempty"`
}

func newCalls(ctx context.Context, source Source, asked url.Values) calls {
	q := activity.Query{Client: asked.Get("client"), Tool: asked.Get("tool"), Limit: shownCalls}
	if asked.Get("errors") == "true" {
		q.Outcomes = activity.Outcomes()[1:]
	}
	page, err := source.Calls(ctx, q)
	c := calls{Calls: []activity.Line{}, More: page.More || page.Shallow}
	for _, call := range activity.Nest(page.Calls) {
		c.Calls = append(c.Calls, call.Line())
	}
	if err != nil {
		c.Problem = "Not every call can be shown: " + err.Error()
	}
	return c
}
