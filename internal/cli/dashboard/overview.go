package dashboard

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/cli/clients"
	"github.com/mcpack-dev/mcpack/internal/store/health"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// The chart has a bar a day. Fewer than a week of them look like a fault, and more than a year's cannot be told apart.
const (
	minChartDays = 7
	maxChartDays = 366
)

// overview is all that the page shows of one period.
type overview struct {
	Config    string          `json:"config"`
	Savings   usage.Savings   `json:"savings"`
	Analytics usage.Analytics `json:"analytics"`
	Days      []day           `json:"days"`
	// Earlier is the part of the savings that lies before Days.
	Earlier int64        `json:"earlier"`
	Servers []serverCost `json:"servers,omitempty"`
	// Tools come with the costliest first.
	Tools []Tool `json:"tools,omitempty"`
	// Problems say which part could not be read. The rest is shown all the same.
	Problems []string `json:"problems,omitempty"`

	// Focus is the part that the page's choice of a client narrows.
	Focus focus `json:"focus"`
}

// A serverCost is a server as the overview has always given it. Its state is empty when all is well.
type serverCost struct {
	Name    string `json:"name"`
	Client  string `json:"client,omitempty"`
	State   string `json:"state"`
	Problem string `json:"problem"`
	Tools   int    `json:"tools"`
	Tokens  int    `json:"tokens"`
}

// A day holds the tokens that were saved on it, by how.
type day struct {
	Date      string `json:"date"`
	Discovery int64  `json:"discovery"`
	Results   int64  `json:"results"`
	Pages     int64  `json:"pages"`
}

// newOverview sums up the last days up to today, or all time if days is 0.
func newOverview(ctx context.Context, source Source, today usage.Day, days int, client string) overview {
	var o overview
	counters, err := source.Usage(ctx)
	if err != nil {
		o.Problems = append(o.Problems, "The history cannot be read: "+err.Error())
	}
	catalog := source.Catalog(ctx)
	o.Problems, o.Config, o.Tools = append(o.Problems, catalog.Problems...), strings.Join(catalog.Configs, ", "), costliestFirst(catalog.Tools)
	for _, s := range catalog.Servers {
		if s.Mode != clients.Direct && s.State != health.Disabled {
			state := map[health.State]string{health.Failing: "down", health.NeedsLogin: "needs login", health.Starting: "starting"}[s.State]
			o.Servers = append(o.Servers, serverCost{s.Name, string(s.Client), state, s.Cause, s.Tools, s.Tokens})
		}
	}
	slices.SortStableFunc(o.Servers, func(a, b serverCost) int { return cmp.Compare(b.Tokens, a.Tokens) })

	first := today - usage.Day(cmp.Or(days, minChartDays)) + 1
	if days > 0 {
		counters = counters.Where(func(k usage.Key) bool { return k.Day >= first })
	}
	var names, pinned []string
	for _, tool := range o.Tools {
		if names = append(names, tool.Name); tool.Pinned {
			pinned = append(pinned, tool.Name)
		}
	}
	o.Savings, o.Analytics = counters.Savings(), counters.Analytics(names, pinned)

	byDay := counters.ByDay()
	for d := range byDay {
		if d > today-maxChartDays {
			first = min(first, d)
		}
	}
	for d := first; d <= today; d++ {
		s := byDay[d].Savings()
		o.Days = append(o.Days, day{d.String(), s.Discovery.SavedTokens, s.Results.SavedTokens, s.SavedTokens})
	}
	o.Earlier = counters.Where(func(k usage.Key) bool { return k.Day < first }).Savings().TotalSavedTokens
	o.Focus = newFocus(counters, catalog, client, first, today)
	return o
}

// costliestFirst has each name once, however many clients have the tool.
func costliestFirst(tools []Tool) []Tool {
	seen := map[string]bool{}
	once := slices.DeleteFunc(slices.Clone(tools), func(t Tool) bool {
		again := seen[t.Name]
		seen[t.Name] = true
		return again
	})
	slices.SortStableFunc(once, func(a, b Tool) int { return cmp.Compare(b.Tokens, a.Tokens) })
	return once
}
