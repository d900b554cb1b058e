package usage

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

const (
	// maxMissedQueries is how many of the commonest missed queries are reported.
	maxMissedQueries = 50
	// A pinned tool's schema is paid for on every connection and saves a search
	// where it is needed, so it pays once about half of them fetch it.
	pinShare    = 0.5
	minPinCalls = 5
)

// Analytics is how the tools were used.
type Analytics struct {
	Searches int64 `json:"searches"`
	Misses   int64 `json:"searches_without_hit"`
	Calls    int64 `json:"calls"`
	Errors   int64 `json:"errors"`
	Denials  int64 `json:"denials"`
	// The latency percentiles are upper bounds of histogram buckets.
	LatencyMeanMs float64 `json:"latency_mean_ms"`
	LatencyP50Ms  int64   `json:"latency_p50_ms"`
	LatencyP95Ms  int64   `json:"latency_p95_ms"`

	// TopTools are the tools that were called or denied, most called first.
	TopTools      []ToolUsage  `json:"top_tools"`
	NeverUsed     []string     `json:"never_used"`
	WorthPinning  []string     `json:"worth_pinning"`
	MissedQueries []QueryCount `json:"missed_queries"`
}

// ToolUsage is one tool's share of the calls.
type ToolUsage struct {
	Name          string  `json:"name"`
	Calls         int64   `json:"calls"`
	Errors        int64   `json:"errors"`
	Denials       int64   `json:"denials"`
	LatencyMeanMs float64 `json:"latency_mean_ms"`
}

// A QueryCount is a search that found nothing, and how often.
type QueryCount struct {
	Query string `json:"query"`
	Count int64  `json:"count"`
}

// Analytics sums the counters up. tools are the names in today's catalogue, and
// pinned those that are listed already.
func (c Counters) Analytics(tools, pinned []string) Analytics {
	t := c.totals()
	a := Analytics{
		Searches: t[Searches], Misses: t[Misses], Calls: t[Calls], Errors: t[Errors], Denials: t[Denials],
		LatencyMeanMs: meanMs(t[CallMicros], t[Calls]),
		TopTools:      []ToolUsage{}, NeverUsed: []string{}, WorthPinning: []string{}, MissedQueries: []QueryCount{},
	}
	histogram := c.byName(Latency)
	a.LatencyP50Ms, a.LatencyP95Ms = percentile(histogram, t[Latency], 0.5), percentile(histogram, t[Latency], 0.95)

	calls, errs, denials, micros, sent := c.byName(Calls), c.byName(Errors), c.byName(Denials), c.byName(CallMicros), c.byName(SchemasSent)
	seen := maps.Clone(denials)
	maps.Copy(seen, calls)
	for name := range seen {
		a.TopTools = append(a.TopTools, ToolUsage{name, calls[name], errs[name], denials[name], meanMs(micros[name], calls[name])})
	}
	slices.SortFunc(a.TopTools, func(x, y ToolUsage) int { return cmp.Or(cmp.Compare(y.Calls, x.Calls), cmp.Compare(x.Name, y.Name)) })

	for _, name := range tools {
		needed := float64(min(sent[name], calls[name]))
		switch {
		case calls[name] == 0:
			a.NeverUsed = append(a.NeverUsed, name)
		case calls[name] >= minPinCalls && needed >= pinShare*float64(t[Connections]) && !slices.Contains(pinned, name):
			a.WorthPinning = append(a.WorthPinning, name)
		}
	}

	for query, n := range c.byName(MissedQuery) {
		a.MissedQueries = append(a.MissedQueries, QueryCount{query, n})
	}
	slices.SortFunc(a.MissedQueries, func(x, y QueryCount) int { return cmp.Or(cmp.Compare(y.Count, x.Count), cmp.Compare(x.Query, y.Query)) })
	a.MissedQueries = a.MissedQueries[:min(len(a.MissedQueries), maxMissedQueries)]
	return a
}

// ByRole splits the counters by role, leaving out callers that had none.
func (c Counters) ByRole() map[string]Counters {
	roles := splitBy(c, func(k Key) string { return k.Role })
	delete(roles, "")
	return roles
}

// ByDay splits the counters by day.
func (c Counters) ByDay() map[Day]Counters { return splitBy(c, func(k Key) Day { return k.Day }) }

func splitBy[G comparable](c Counters, group func(Key) G) map[G]Counters {
	groups := map[G]Counters{}
	for k, n := range c {
		g := group(k)
		if groups[g] == nil {
			groups[g] = Counters{}
		}
		groups[g][k] = n
	}
	return groups
}

func (c Counters) byName(m Metric) map[string]int64 {
	sums := map[string]int64{}
	for k, n := range c {
		if k.Metric == m {
			sums[k.Name] += n
		}
	}
	return sums
}

func meanMs(micros, calls int64) float64 { return float64(micros/max(calls, 1)) / 1000 }

func percentile(histogram map[string]int64, total int64, share float64) int64 {
	var below int64
	for _, bound := range latencyBounds {
		if below += histogram[strconv.FormatInt(bound, 10)]; below > 0 && float64(below) >= share*float64(total) {
			return bound
		}
	}
	return 0
}
