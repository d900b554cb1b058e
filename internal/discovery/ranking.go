package discovery

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/dense"
	"github.com/mcpack-dev/mcpack/internal/discovery/relevance"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

const (
	// minDepth is how many hits a ranking keeps at least, of which a reply shows the first few.
	minDepth = 30
	// A step says less than its request: "comment on it" goes with the issue that was just created.
	// These lift a step's hit for its share of the whole request, and for sharing a server with the rest.
	wholeLift, serverLift = 0.6, 0.3
	// borneShare of the whole request bears out the hit of such a step.
	borneShare    = 0.7
	maxEchoedStep = 80
)

// A hit is a ranked tool.
type hit struct {
	tool *catalog.Tool
	// score is a share of the best hit's.
	score float64
	// named marks a tool that the query names, and namesake a further one with that name.
	named, namesake bool
	// step marks the best tool for one step of the request.
	step bool
}

// A ranking is the hits for a query, best first. Those that are named, or are for a step, lead.
type ranking struct {
	hits []hit
	// weak says that the hits are only the nearest, and that none fits.
	weak bool
	// foreign says that the query is in a language which the search does not read.
	foreign bool
}

func (r *ranking) add(h hit) {
	if !slices.ContainsFunc(r.hits, func(other hit) bool { return other.tool == h.tool }) {
		r.hits = append(r.hits, h)
	}
}

// rank orders tools for a query, and adds its notices to the reply.
func (v *View) rank(ctx context.Context, tools *catalog.Snapshot, text string, reply *Reply) (r ranking) {
	names := readNames(tools, text)
	if len(names.unknown) > 0 {
		reply.Notices = append(reply.Notices, "no tool is named "+joinWithin(names.unknown))
	}
	if len([]rune(text)) == maxQueryChars && strings.HasSuffix(text, "…") {
		reply.Notices = append(reply.Notices, fmt.Sprintf("only the first %d characters of the query were read", maxQueryChars))
	}
	whole := v.match(ctx, tools, text, reply)
	r.addNamed(tools, names, whole)
	if !names.only {
		v.addSteps(ctx, &r, tools, text, whole, reply)
	}
	r.weak = len(r.hits) == 0 && !whole.Fits
	r.foreign = whole.Foreign && len(names.found) == 0
	if names.only && len(names.found) > 1 && len(names.unknown) == 0 {
		return r // what is like a list of names is of no use
	}
	for _, h := range whole.Hits {
		r.add(hit{tool: tools.Tools[h.Doc], score: h.Score})
	}
	return r
}

// addNamed puts one tool for each name first, and then the others that share those names.
func (r *ranking) addNamed(tools *catalog.Snapshot, names naming, whole relevance.Result) {
	for _, docs := range names.found {
		if !names.only { // the other words choose among namesakes
			slices.SortStableFunc(docs, func(a, b int) int { return cmp.Compare(whole.Score(b), whole.Score(a)) })
		}
		r.add(hit{tool: tools.Tools[docs[0]], score: 1, named: true})
	}
	for _, docs := range names.found {
		for _, doc := range docs[1:] {
			r.add(hit{tool: tools.Tools[doc], score: 1, named: true, namesake: true})
		}
	}
}

// addSteps adds the best tool for each step of a request that has several.
func (v *View) addSteps(ctx context.Context, r *ranking, tools *catalog.Snapshot, text string, whole relevance.Result, reply *Reply) {
	steps := splitSteps(text)
	if len(steps) > maxSteps {
		reply.Notices = append(reply.Notices, fmt.Sprintf("only the first %d steps were searched one by one", maxSteps))
		steps = steps[:maxSteps]
	}
	var best []hit
	var unserved []string
	for _, step := range steps {
		if len(readNames(tools, step).found) > 0 {
			continue
		}
		found := v.match(ctx, tools, step, reply)
		back := refersBack(step)
		inContext := func(h rank.Hit) float64 {
			t, lift := tools.Tools[h.Doc], 1.0
			if back {
				lift += wholeLift * whole.Score(h.Doc)
			}
			if len(best) > 0 && best[len(best)-1].tool.Server == t.Server || len(whole.Hits) > 0 && tools.Tools[whole.Hits[0].Doc].Server == t.Server {
				lift += serverLift
			}
			return h.Score * lift
		}
		if len(found.Hits) > 0 {
			doc := slices.MaxFunc(found.Hits, func(a, b rank.Hit) int { return cmp.Compare(inContext(a), inContext(b)) }).Doc
			// "Retry it" says too little to fit by itself.
			if found.Fits || back && whole.Fits && whole.Score(doc) >= borneShare {
				best = append(best, hit{tool: tools.Tools[doc], score: whole.Score(doc), step: true})
				continue
			}
		}
		unserved = append(unserved, fmt.Sprintf("no tool fits the step %q", str.ClipChars(step, maxEchoedStep)))
	}
	if len(best) == 0 && len(r.hits) == 0 {
		return // the request is judged as a whole
	}
	reply.Notices = append(reply.Notices, unserved...)
	// What looks like steps may be one job, so the tool that is best for all of it still leads.
	if len(r.hits) == 0 && whole.Fits {
		r.add(hit{tool: tools.Tools[whole.Hits[0].Doc], score: 1, step: true})
	}
	for _, h := range best {
		r.add(h)
	}
}

// match ranks tools for one request.
func (v *View) match(ctx context.Context, tools *catalog.Snapshot, text string, reply *Reply) relevance.Result {
	cfg := v.engine.cfg
	if cfg.Semantic != nil {
		v.engine.firstSearch.Do(func() {
			ctx, cancel := context.WithTimeout(ctx, cfg.SemanticWait)
			defer cancel()
			_ = cfg.Semantic.Wait(ctx, v.Tools) // the state below tells how it went
		})
	}
	found := relevance.Rank(ctx, tools, cfg.Semantic, text, max(minDepth, cfg.MaxResults))
	var notice string
	switch {
	case cfg.Semantic == nil:
	case found.State == dense.Building:
		notice = "the semantic index is still building; ranking is by keyword only"
	case found.State == dense.Failed && cfg.SemanticRequired:
		notice = "the semantic model is not available; ranking is by keyword only"
	}
	if notice != "" && !slices.Contains(reply.Notices, notice) {
		reply.Notices = append(reply.Notices, notice)
	}
	return found
}
