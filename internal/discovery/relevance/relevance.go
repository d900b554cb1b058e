// Package relevance orders tools for one request, and judges whether the best of them fits.
package relevance

import (
	"cmp"
	"context"
	"slices"

	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/dense"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

const (
	// candidates is how many keyword hits are weighed.
	candidates = 100
	// particleLift is what a small word that agrees with a tool adds to its score.
	particleLift = 0.25
)

// A Result is the best tools for a request.
type Result struct {
	// Hits are best first, and a score is a share of the best.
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
	r := Result{Hits: tools.Search(text, max(limit, candidates)), State: dense.Failed}
	if index != nil {
		r.Hits, r.State = index.Fuse(ctx, tools, text, r.Hits, limit)
	}
	r.Foreign = (r.State != dense.Ready || !index.Multilingual()) && isForeign(text, tools)
	asked := particlesOf(rank.Words(text))
	for i, h := range r.Hits {
		r.Hits[i].Score *= 1 + particleLift*agreement(asked, tools.Tools[h.Doc])
	}
	slices.SortStableFunc(r.Hits, func(a, b rank.Hit) int { return cmp.Compare(b.Score, a.Score) })
	r.Hits, r.Fits = r.Hits[:min(limit, len(r.Hits))], len(r.Hits) > 0
	for i := len(r.Hits) - 1; i >= 0; i-- {
		r.Hits[i].Score /= r.Hits[0].Score
	}
	return r
}
