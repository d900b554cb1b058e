// Package relevance orders tools for one request, and judges whether the best of them fits. Both are
// weighted sums of signs, whose weights bench/search fits to labelled requests.
package relevance

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/dense"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

const (
	// maxRelated bounds the words that are added to a request, which would drown it.
	maxRelated = 8
	// A short request is a command in need of more words. A long one says enough itself, and
	// its first verb is mostly chatter. These count the words that say something.
	shortRequest, longRequest = 4, 10
	// A score is this root of the odds against the best hit, so that a rival half as likely has 0.84.
	temper = 4
	// leastShare of the best score makes a hit. Below it a tool is almost never the one wanted.
	leastShare = 0.05
)

// A Mode is what a ranking has to go by.
type Mode int

// ByMeaning is for an embedder that is given whole texts only, and ByWords for one that matches word to word too.
const (
	ByKeyword Mode = iota
	ByMeaning
	ByWords
	Modes
)

// A Result is the best tools for a request.
type Result struct {
	// Hits are best first. A score is a share of the best.
	Hits []rank.Hit
	// Fits is false when the hits are only the nearest there are.
	Fits bool
	// Foreign says that the request is in a language that neither the tools nor the model speak.
	Foreign bool
	// State is Ready if meaning took part.
	State dense.State
}

// Score returns a tool's score, which is 0 if it is no hit.
func (r Result) Score(doc int) float64 {
	if i := slices.IndexFunc(r.Hits, func(h rank.Hit) bool { return h.Doc == doc }); i >= 0 {
		return r.Hits[i].Score
	}
	return 0
}

// Rank returns up to limit tools. With a nil index it goes by keyword.
func Rank(ctx context.Context, tools *catalog.Snapshot, index *dense.Index, text string, limit int) Result {
	c := Examine(ctx, tools, index, text, limit)
	r := Result{State: c.state, Foreign: (c.state != dense.Ready || !index.Multilingual()) && c.foreign}
	if len(c.Candidates) == 0 {
		return r
	}
	w := &weights[c.Mode]
	c.Order(w.order)
	for _, k := range c.Candidates[:min(limit, len(c.Candidates))] {
		if share := math.Exp((k.score - c.Candidates[0].score) / temper); share >= leastShare {
			r.Hits = append(r.Hits, rank.Hit{Doc: k.Doc, Score: share})
		}
	}
	r.Fits = c.Fit().Sum(w.fit) >= 0 && !c.misplaced()
	return r
}

// A Case is a request, and the tools that may answer it.
type Case struct {
	Mode       Mode
	Candidates []Candidate

	tools    *catalog.Snapshot
	state    dense.State
	text     string // in English, as far as it could be put so
	foreign  bool
	parts    []rank.Part
	terse    float64         // 1 for a short request, down to 0 for a long one
	likeness *dense.Likeness // nil by keyword
}

// A Candidate is a tool, and what speaks for and against it.
type Candidate struct {
	Doc   int
	Signs Signs
	score float64
}

// Examine finds at least limit candidates for a request, if there are so many, and reads their signs.
func Examine(ctx context.Context, tools *catalog.Snapshot, index *dense.Index, request string, limit int) *Case {
	text, foreign := inEnglish(request, tools)
	c := &Case{tools: tools, text: text, foreign: foreign, state: dense.Failed, parts: tools.Keywords().Parts(text)}
	c.terse = min(max(float64(longRequest-len(c.parts))/(longRequest-shortRequest), 0), 1)
	if index != nil {
		related := tools.Keywords().Related(text)
		related = related[:min(len(related), int(math.Ceil(c.terse*maxRelated)))]
		if text != request && index.Multilingual() { // it reads what the glossary lacks
			related = append([]string{request}, related...)
		}
		c.likeness, c.state = index.Compare(ctx, tools, text, related)
	}
	if c.likeness != nil {
		c.Mode = ByMeaning
		if len(c.likeness.Words) > 0 {
			c.Mode = ByWords
		}
	}
	c.gather(max(limit, candidates))
	c.readKeywords()
	c.readTools()
	if c.Mode == ByWords {
		c.readWords()
	}
	return c
}

// Order sorts the candidates by the weighted sum of their signs.
func (c *Case) Order(weights Signs) {
	for i := range c.Candidates {
		c.Candidates[i].score = c.Candidates[i].Signs.Sum(weights)
	}
	slices.SortFunc(c.Candidates, func(a, b Candidate) int { return cmp.Or(cmp.Compare(b.score, a.score), a.Doc-b.Doc) })
}
