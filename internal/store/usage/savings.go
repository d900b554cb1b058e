package usage

import "math"

// Baseline states what the method of MCPack and ctxpack measures against. It is more than most clients send.
const Baseline = "every permitted tool's definition once a connection, whole results, and raw pages"

// Savings is the reply of the stats tool. The top-level figures are for
// packing. Every saving is net and signed: a loss is negative.
type Savings struct {
	// Context is the saving to quote. The other fields are by the method of MCPack and ctxpack; see [Baseline].
	Context ContextSavings `json:"context"`

	Runs             int64   `json:"runs"`
	RawInputTokens   int64   `json:"raw_input_tokens"`
	CleanTextTokens  int64   `json:"clean_text_tokens"`
	FinalTokens      int64   `json:"final_tokens"`
	SavedTokens      int64   `json:"saved_tokens"`
	ReductionPercent float64 `json:"reduction_percent"`

	Discovery        DiscoverySavings `json:"discovery"`
	Results          ResultSavings    `json:"results"`
	TotalSavedTokens int64            `json:"total_saved_tokens"`
	Baseline         string           `json:"baseline"`
}

// DiscoverySavings is what searching saved over listing. Tokens are characters/4.
type DiscoverySavings struct {
	Connections    int64 `json:"connections"`
	BaselineTokens int64 `json:"baseline_tokens"`
	ListTokens     int64 `json:"list_tokens"`
	SearchTokens   int64 `json:"search_tokens"`
	SavedTokens    int64 `json:"saved_tokens"`
}

// ResultSavings is what previews saved over whole results.
type ResultSavings struct {
	Shrunk         int64 `json:"shrunk"`
	OriginalTokens int64 `json:"original_tokens"`
	PreviewTokens  int64 `json:"preview_tokens"`
	Reads          int64 `json:"reads"`
	ReadTokens     int64 `json:"read_tokens"`
	SavedTokens    int64 `json:"saved_tokens"`
}

// CharsPerToken converts the sizes of schemas, which are too many to count exactly.
const CharsPerToken = 4

// Savings adds the counters up.
func (c Counters) Savings() Savings {
	t := c.totals()
	d := DiscoverySavings{Connections: t[Connections], BaselineTokens: t[BaselineChars] / CharsPerToken,
		ListTokens: t[ListChars] / CharsPerToken, SearchTokens: t[SearchChars] / CharsPerToken}
	d.SavedTokens = d.BaselineTokens - d.ListTokens - d.SearchTokens
	r := ResultSavings{Shrunk: t[Shrunk], OriginalTokens: t[OriginalTokens], PreviewTokens: t[PreviewTokens], Reads: t[Reads], ReadTokens: t[ReadTokens]}
	r.SavedTokens = r.OriginalTokens - r.PreviewTokens - r.ReadTokens
	packed := t[PackRaw] - t[PackFinal]
	return Savings{
		Context: c.contextSavings(), Runs: t[PackRuns], RawInputTokens: t[PackRaw], CleanTextTokens: t[PackClean], FinalTokens: t[PackFinal],
		SavedTokens: packed, ReductionPercent: Percent(packed, t[PackRaw]),
		Discovery: d, Results: r, TotalSavedTokens: packed + d.SavedTokens + r.SavedTokens, Baseline: Baseline,
	}
}

// Percent returns part as a percentage of whole, to one decimal; 0 if whole is.
func Percent[N int | int64](part, whole N) float64 {
	if whole == 0 {
		return 0
	}
	return math.Round(1000*float64(part)/float64(whole)) / 10
}
