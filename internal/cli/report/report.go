// Package report measures what searching saves over listing, for one catalogue
// and a set of queries.
package report

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// sampleQueries is how many queries are made up when none are given.
const sampleQueries = 5

// maxAbsentChars bounds the list of labels that name no tool.
const maxAbsentChars = 300

// A Size is what a list or a reply costs. Tokens are characters/4.
type Size struct {
	Tools  int `json:"tools"`
	Chars  int `json:"chars"`
	Tokens int `json:"tokens"`
}

func sizeOf(tools, chars int) Size {
	return Size{tools, chars, int(math.Round(float64(chars) / usage.CharsPerToken))}
}

func (s Size) plus(other Size) Size { return sizeOf(s.Tools+other.Tools, s.Chars+other.Chars) }

// A Comparison is a cost without and with mcpack. The reduction is negative for a loss.
type Comparison struct {
	Before           Size    `json:"before"`
	After            Size    `json:"after"`
	ReductionPercent float64 `json:"reduction_percent"`
}

func compare(before, after Size) Comparison {
	return Comparison{before, after, usage.Percent(before.Chars-after.Chars, before.Chars)}
}

// A Row is one query, asked in a new session.
type Row struct {
	Query string `json:"query"`
	Comparison
	// Hits are the tools that came back, best first.
	Hits []string `json:"hits"`
}

// Accuracy is the share of the labelled queries for which an expected tool came first, or among five.
type Accuracy struct {
	Queries int     `json:"queries"`
	HitAt1  float64 `json:"hit@1"`
	HitAt5  float64 `json:"hit@5"`
}

// A Report is the whole measurement.
type Report struct {
	// Clients is the measure to go by. Queries, Aggregate and Net count whole definitions, as MCPack does.
	Clients []ClientCost `json:"clients"`

	Queries []Row `json:"queries"`
	// Sampled says that the queries were made from tools' names, for want of any others.
	Sampled bool `json:"sampled,omitempty"`
	// Aggregate sets all the replies against one full list for each.
	Aggregate Comparison `json:"aggregate"`
	// List is mcpack's own tools/list.
	List Size `json:"list"`
	// Net is a conversation with one search: the full list against ours and a mean reply.
	Net Comparison `json:"net"`
	// BreakEven is how many searches a conversation can make and still save.
	BreakEven int `json:"break_even_searches"`
	// ExposeAllCheaper is for the config's client, or else for one that sends every definition.
	ExposeAllCheaper bool      `json:"expose_all_cheaper"`
	Accuracy         *Accuracy `json:"accuracy,omitempty"`
	Notices          []string  `json:"notices,omitempty"`

	advised string // the client that ExposeAllCheaper is for
}

// Measure asks each query of view. With no cases it makes some up.
func Measure(ctx context.Context, view *discovery.View, cases []Case) *Report {
	defs := view.Definitions()
	r := &Report{Queries: []Row{}, Sampled: len(cases) == 0, List: sizeOf(len(defs), utf8.RuneCount(rawjson.Array(defs)))}
	if r.Sampled {
		cases = sample(view.Tools.Filter(func(t *catalog.Tool) bool { return !t.Builtin }))
	}
	full := sizeOf(view.Tools.Baseline())
	var before, after Size
	for _, c := range cases {
		reply := view.Search(ctx, discovery.Query{Text: c.Query})
		row := Row{Query: c.Query, Hits: []string{}, Comparison: compare(full, sizeOf(len(reply.Tools), utf8.RuneCountInString(reply.Text())))}
		for _, t := range reply.Tools {
			row.Hits = append(row.Hits, t.Name)
		}
		for _, m := range reply.More {
			row.Hits = append(row.Hits, m.Name)
		}
		r.Queries, r.Notices = append(r.Queries, row), reply.Notices
		before, after = before.plus(full), after.plus(row.After)
	}
	n := max(len(cases), 1)
	mean := sizeOf((after.Tools+n/2)/n, after.Chars/n)
	r.Aggregate, r.Net = compare(before, after), compare(full, r.List.plus(mean))
	r.BreakEven = max(full.Chars-r.List.Chars, 0) / max(mean.Chars, 1)
	r.Accuracy = accuracy(view.Tools, cases, r.Queries)
	if absent := absentTools(view.Tools, cases); absent != nil {
		r.Notices = append(r.Notices, "these expected tools do not exist: "+str.ClipChars(strings.Join(absent, ", "), maxAbsentChars))
	}
	return r
}

func absentTools(tools *catalog.Snapshot, cases []Case) (absent []string) {
	for _, c := range cases {
		for _, name := range c.Expect {
			exists := tools.Lookup(name) != nil || slices.ContainsFunc(tools.Tools, func(t *catalog.Tool) bool { return expected(t, []string{name}) })
			if !exists && !slices.Contains(absent, name) {
				absent = append(absent, name)
			}
		}
	}
	return absent
}

// sample spreads its queries evenly over the catalogue.
func sample(tools *catalog.Snapshot) (cases []Case) {
	n := min(sampleQueries, len(tools.Tools))
	for i := range n {
		t := tools.Tools[(2*i+1)*len(tools.Tools)/(2*n)]
		cases = append(cases, Case{Query: cmp.Or(strings.Join(rank.Words(t.Original), " "), t.Original)})
	}
	return cases
}

func accuracy(tools *catalog.Snapshot, cases []Case, rows []Row) *Accuracy {
	var a Accuracy
	for i, c := range cases {
		if len(c.Expect) == 0 {
			continue
		}
		a.Queries++
		place := slices.IndexFunc(rows[i].Hits, func(name string) bool { return expected(tools.Lookup(name), c.Expect) })
		if place == 0 {
			a.HitAt1++
		}
		if place >= 0 && place < 5 {
			a.HitAt5++
		}
	}
	if a.Queries == 0 {
		return nil
	}
	a.HitAt1, a.HitAt5 = a.HitAt1/float64(a.Queries), a.HitAt5/float64(a.Queries)
	return &a
}

// expected lets one file of labels serve a config, where names have a prefix, and a single server, where they have none.
func expected(t *catalog.Tool, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return name == t.Name || name == t.Original || t.Name == t.Original && t.Server != "" && strings.HasSuffix(name, "__"+t.Name)
	})
}
