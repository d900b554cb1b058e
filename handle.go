package mcpack

import (
	"time"

	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/dense"
	"github.com/mcpack-dev/mcpack/internal/store/session"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// A Handle reports on a wrapped or built server. Its figures are kept in memory,
// from the start. It is safe for concurrent use.
type Handle struct {
	engine   *discovery.Engine
	binding  *binding
	sessions *session.Memory
	usage    *usage.Recorder
	semantic *dense.Index
	learned  *learnedRecords
}

// Stats is the size of a server, and what discovery has saved. Tokens are
// characters/4.
type Stats struct {
	// Tools is the number of tools as of the latest request.
	Tools    int
	Sessions int
	// BaselineTokens is the cost of listing every permitted tool, once a connection.
	BaselineTokens int64
	// SentTokens is the cost of mcpack's own list and of its search replies.
	SentTokens int64
	// SavedTokens is the difference. It is negative when mcpack cost more.
	SavedTokens int64
}

// Analytics is how the tools were used. Arguments and results are never recorded.
type Analytics struct {
	Searches int64
	// Misses are the searches that found nothing.
	Misses int64
	Calls  int64
	Errors int64
	// Denials are calls of tools that exist but were not allowed.
	Denials int64
	// The percentiles are upper bounds: 1, 2, 5, 10, 20 ms and so on.
	LatencyP50, LatencyP95 time.Duration

	// TopTools are the tools that were called or denied, most called first.
	TopTools  []ToolUsage
	NeverUsed []string
	// WorthPinning are the tools that most connections search for and call.
	WorthPinning []string
	// MissedQueries counts the commonest searches that found nothing.
	MissedQueries map[string]int64

	// ByRole holds the same figures for each role. It is nil within those.
	ByRole map[string]Analytics
}

// ToolUsage is one tool's share of the calls.
type ToolUsage struct {
	Name                   string
	Calls, Errors, Denials int64
	MeanLatency            time.Duration
}

// Stats returns the current figures.
func (h *Handle) Stats() Stats {
	d := h.usage.Pending().Savings().Discovery
	return Stats{
		Tools: len(h.binding.catalog().Tools.Tools), Sessions: h.sessions.Sessions(),
		BaselineTokens: d.BaselineTokens, SentTokens: d.ListTokens + d.SearchTokens, SavedTokens: d.SavedTokens,
	}
}

// Analytics returns the current figures, overall and by role.
func (h *Handle) Analytics() Analytics {
	counters, tools := h.usage.Pending(), h.binding.catalog().Tools
	all := publicAnalytics(h.engine.Analytics(counters, tools))
	all.ByRole = map[string]Analytics{}
	for role, own := range h.engine.AnalyticsByRole(counters, tools) {
		all.ByRole[role] = publicAnalytics(own)
	}
	return all
}

func publicAnalytics(a usage.Analytics) Analytics {
	out := Analytics{
		Searches: a.Searches, Misses: a.Misses, Calls: a.Calls, Errors: a.Errors, Denials: a.Denials,
		LatencyP50: time.Duration(a.LatencyP50Ms) * time.Millisecond, LatencyP95: time.Duration(a.LatencyP95Ms) * time.Millisecond,
		NeverUsed: a.NeverUsed, WorthPinning: a.WorthPinning, MissedQueries: map[string]int64{},
	}
	for _, t := range a.TopTools {
		out.TopTools = append(out.TopTools, ToolUsage{t.Name, t.Calls, t.Errors, t.Denials, time.Duration(t.LatencyMeanMs * float64(time.Millisecond))})
	}
	for _, q := range a.MissedQueries {
		out.MissedQueries[q.Query] = q.Count
	}
	return out
}

// Close stops background work, which is the building of the semantic index. It
// does not close the server, and roles stay in force. It may be called again.
func (h *Handle) Close() error {
	if h.semantic != nil {
		h.semantic.Close()
	}
	return nil
}
