package dashboard

import (
	"maps"
	"slices"

	"github.com/mcpack-dev/mcpack/internal/store/activity"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// A focus is one client's share of a period, or all clients'. Its savings are
// against what a client would have sent to its model, and its tools have their full names.
type focus struct {
	// Clients are all those that made calls.
	Clients []string             `json:"clients,omitempty"`
	Savings usage.ContextSavings `json:"savings"`
	Days    []day                `json:"days"`
	Earlier int64                `json:"earlier"`

	Calls    int64             `json:"calls"`
	Errors   int64             `json:"errors"`
	Denials  int64             `json:"denials"`
	TopTools []usage.ToolUsage `json:"top_tools"`
	// Unused are those of the Offered tools that had no call, the costliest first.
	Unused  []Tool `json:"unused,omitempty"`
	Offered int    `json:"offered"`
}

func newFocus(counters usage.Counters, catalog Catalog, client string, first, today usage.Day) focus {
	byClient, unattributed := activity.ByClient(counters)
	f := focus{Clients: slices.Sorted(maps.Keys(byClient))}
	everyone := maps.Clone(unattributed)
	for _, own := range byClient {
		everyone.Add(own)
	}
	used := everyone
	if client != "" {
		name := usage.ClientNamed(client).Name
		used, counters = byClient[client], counters.Where(func(k usage.Key) bool { return k.Name == name })
	}
	a := used.Analytics(nil, nil)
	f.Calls, f.Errors, f.Denials, f.TopTools = a.Calls, a.Errors, a.Denials, a.TopTools

	f.Savings = counters.Savings().Context
	f.Earlier = counters.Where(func(k usage.Key) bool { return k.Day < first }).Savings().Context.Saved
	byDay := counters.ByDay()
	for d := first; d <= today; d++ {
		s := byDay[d].Savings().Context
		f.Days = append(f.Days, day{d.String(), s.Schemas.Saved, s.Results.Saved, s.Pages.Saved})
	}

	// A tool that is wrongly called unused may get denied, so a call that may have been to it counts.
	called := func(c usage.Counters, name string) bool { return c[usage.Key{Metric: usage.Calls, Name: name}] > 0 }
	offered := costliestFirst(toolsOf(catalog.Tools, client))
	for _, t := range offered {
		callers := used
		if t.Client == "" {
			callers = everyone // they share its config
		}
		if !called(callers, t.Name) && !called(unattributed, t.Name) && !called(unattributed, t.Original) {
			f.Unused = append(f.Unused, t)
		}
	}
	slices.SortStableFunc(f.Unused, func(a, b Tool) int { return b.SentTokens - a.SentTokens })
	f.Offered = len(offered)
	return f
}

// toolsOf returns the tools that a client is offered. One with no config of its own uses config.json.
func toolsOf(tools []Tool, client string) []Tool {
	owner := client
	if !slices.ContainsFunc(tools, func(t Tool) bool { return t.Client == client }) {
		owner = ""
	}
	return slices.DeleteFunc(slices.Clone(tools), func(t Tool) bool { return t.Denied || client != "" && t.Client != owner })
}
