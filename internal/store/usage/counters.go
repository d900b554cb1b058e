// Package usage counts what mcpack did and what that saved. Everything is an
// additive counter, so processes and replicas can share a store without locks.
// Arguments and results never come here.
package usage

import "time"

// A Metric names a kind of counter. The values are stored; never change one.
type Metric string

// Metrics of discovery. Sizes are in characters of compact JSON.
const (
	Connections   Metric = "connections"
	BaselineChars Metric = "baseline_chars"
	ListChars     Metric = "list_chars"
	SearchChars   Metric = "search_chars"
	Searches      Metric = "searches"
	Misses        Metric = "misses"
	MissedQuery   Metric = "missed_query" // named by the query
)

// Metrics of calls, named by the tool.
const (
	Calls       Metric = "calls"
	Errors      Metric = "errors"
	Denials     Metric = "denials"
	CallMicros  Metric = "call_micros"
	SchemasSent Metric = "schemas_sent"
	// Latency is a histogram over all tools, named by a bucket's upper bound in milliseconds.
	Latency Metric = "latency"
)

// Metrics of stored results and of packing. Sizes are in tokens.
const (
	Shrunk         Metric = "shrunk"
	OriginalTokens Metric = "original_tokens"
	PreviewTokens  Metric = "preview_tokens"
	Reads          Metric = "reads"
	ReadTokens     Metric = "read_tokens"
	PackRuns       Metric = "pack_runs"
	PackRaw        Metric = "pack_raw"
	PackClean      Metric = "pack_clean"
	PackFinal      Metric = "pack_final"
)

// A Day counts days since 1970 in UTC. Day 0 holds the totals of days that
// have passed out of retention.
type Day int32

// DayOf returns the day that t falls in.
func DayOf(t time.Time) Day { return Day(max(t.Unix()/secondsPerDay, 0)) }

func (d Day) String() string { return time.Unix(int64(d)*secondsPerDay, 0).UTC().Format(time.DateOnly) }

const secondsPerDay = 24 * 60 * 60

// A Key identifies a counter.
type Key struct {
	Day    Day
	Owner  string // the authenticated caller; empty for the local user
	Role   string
	Metric Metric
	Name   string
}

// Expired returns where a counter goes once its day has passed out of
// retention. Totals stay; what users typed does not.
func (k Key) Expired() (Key, bool) {
	k.Day = 0
	return k, k.Metric != MissedQuery
}

// Counters is a set of counts.
type Counters map[Key]int64

// Add adds other to c.
func (c Counters) Add(other Counters) {
	for k, n := range other {
		c[k] += n
	}
}

// Where returns the counters whose key keep accepts.
func (c Counters) Where(keep func(Key) bool) Counters {
	out := Counters{}
	for k, n := range c {
		if keep(k) {
			out[k] = n
		}
	}
	return out
}

func (c Counters) totals() map[Metric]int64 {
	sums := map[Metric]int64{}
	for k, n := range c {
		sums[k.Metric] += n
	}
	return sums
}

// A PackRun is one packed document. Source holds no credentials.
type PackRun struct {
	Owner       string    `json:"-"`
	Source      string    `json:"source_url"`
	Title       string    `json:"title"`
	Query       string    `json:"query"`
	At          time.Time `json:"fetched_at"`
	RawTokens   int       `json:"raw_html_tokens"`
	CleanTokens int       `json:"clean_text_tokens"`
	FinalTokens int       `json:"final_tokens"`
}

// Counters returns what the run adds to the totals.
func (r PackRun) Counters() Counters {
	key := func(m Metric) Key { return Key{Day: DayOf(r.At), Owner: r.Owner, Metric: m} }
	return Counters{key(PackRuns): 1, key(PackRaw): int64(r.RawTokens), key(PackClean): int64(r.CleanTokens), key(PackFinal): int64(r.FinalTokens)}
}
