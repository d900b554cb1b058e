package discovery

import (
	"cmp"
	"context"
	"hash/crc32"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

// More lift mends more rewordings, and takes the first place from more tools that deserve it.
const (
	// evidence is how many choices decide. Older ones give way, so that a caller can change its mind.
	evidence = 3
	// halfLife is the age at which a choice counts half.
	halfLife = 21 * 24 * time.Hour
	// sameLift is for a query that is asked again. It grows with the square of the choices, so that three outweigh all else.
	sameLift = 0.35
	// sameWords is the share of words from which two queries begin to be the same.
	sameWords = 0.75
	// bestLift is for the most alike choice, and nextLift for each of the next two, against 1 for the best hit.
	bestLift, nextLift = 0.45, 0.1
	// siblingShare of that is for passing another tool of the same server, which is seldom a second way to do one thing.
	siblingShare = 0.6
	// Searches begin to be alike at unlikeHits of their hits in common, and are wholly so at likeHits.
	unlikeHits, likeHits = 0.3, 0.7
	// traceHits and traceWords bound what is kept of a search.
	traceHits, traceWords = 10, 16
)

// A trace is what is kept of a search to know its like: checksums of the query's
// words, and of the names of its best hits in order. The hits carry the meaning
// of a query that shares no word with another.
type trace struct {
	Words []uint32 `json:"words"`
	Hits  []uint32 `json:"hits"`
}

func checksum(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) }

func checksums(text string) (sums []uint32) {
	for _, word := range rank.Words(text) {
		sum := checksum(rank.Stem(rank.SpellOut(word)))
		if !rank.IsFiller(word) && !slices.Contains(sums, sum) && len(sums) < traceWords {
			sums = append(sums, sum)
		}
	}
	return sums
}

func traceOf(query string, hits []hit) trace {
	t := trace{Words: checksums(query)}
	for _, h := range hits[:min(len(hits), traceHits)] {
		t.Hits = append(t.Hits, checksum(h.tool.Name))
	}
	return t
}

// ramp rises from 0 at low to 1 at high.
func ramp(x, low, high float64) float64 { return min(max((x-low)/(high-low), 0), 1) }

func (t trace) sameness(other trace) float64 {
	return ramp(cosine(t.Words, other.Words, func(int) float64 { return 1 }), sameWords, 1)
}

func (t trace) likeness(other trace) float64 {
	return ramp(cosine(t.Hits, other.Hits, func(place int) float64 { return 1 / math.Sqrt(float64(place+1)) }), unlikeHits, likeHits)
}

// says reports whether the query has all the words of a name.
func (t trace) says(name []uint32) bool {
	return len(name) > 0 && !slices.ContainsFunc(name, func(word uint32) bool { return !slices.Contains(t.Words, word) })
}

func cosine(a, b []uint32, weight func(place int) float64) float64 {
	var shared, ownA, ownB float64
	for i, sum := range a {
		ownA += weight(i) * weight(i)
		if j := slices.Index(b, sum); j >= 0 {
			shared += weight(i) * weight(j)
		}
	}
	for j := range b {
		ownB += weight(j) * weight(j)
	}
	if shared == 0 {
		return 0
	}
	return shared / math.Sqrt(ownA*ownB)
}

// support is how far the choices of one tool speak for it now.
type support struct {
	// same counts those that followed this query, and like has a share for each that followed a like one.
	same float64
	like []float64
}

// supportFor weighs choices, which come oldest first, for a search with this best hit.
func supportFor(now choice, best *catalog.Tool, choices []choice) map[string]support {
	tools, left, server := map[string]support{}, float64(evidence), checksums(best.Server)
	for _, c := range slices.Backward(choices) {
		if c.Role != now.Role || now.says(server) && !c.says(server) {
			continue // to name a server is to choose already
		}
		same, like := min(now.sameness(c.trace), left), now.likeness(c.trace)
		if left -= same; same+like == 0 {
			continue
		}
		fade := math.Exp2(-float64(max(now.At.Sub(c.At), 0)) / float64(halfLife))
		for _, name := range c.Tools {
			tools[name] = support{tools[name].same + same*fade, append(tools[name].like, like*fade)}
		}
	}
	return tools
}

func (s support) likeLift() (lift float64) {
	slices.SortFunc(s.like, func(a, b float64) int { return cmp.Compare(b, a) })
	for i, weight := range [evidence]float64{bestLift, nextLift, nextLift} {
		if i < len(s.like) {
			lift += weight * s.like[i]
		}
	}
	return lift
}

// prefer moves up the tools that the caller has chosen after like searches. It
// returns the search as it should be remembered, or nil if there is nothing to learn from it.
func (v *View) prefer(ctx context.Context, tools *catalog.Snapshot, query string, r *ranking) *search {
	learner := v.engine.cfg.Learner
	if learner == nil || v.caller.Anonymous || len(r.hits) == 0 || slices.ContainsFunc(r.hits, func(h hit) bool { return h.named }) {
		return nil
	}
	s, best := &search{choice: choice{ID: rand.Uint32(), Role: v.caller.Role, At: time.Now(), trace: traceOf(query, r.hits)}}, r.hits[0]
	supports := supportFor(s.choice, best.tool, learner.choices(ctx, v.caller.Owner))
	for _, h := range r.hits {
		s.ranked = append(s.ranked, h.tool.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(supports)) {
		if t := tools.Lookup(name); t != nil && t.Name == name && supports[name].same >= evidence-1 {
			r.add(hit{tool: t})
		}
	}
	// The floor keeps the steps of a request in their order.
	lead, floor := map[*catalog.Tool]float64{}, 1.0
	for i, h := range r.hits {
		own := supports[h.tool.Name]
		floor = min(floor, h.score)
		lead[h.tool] = floor + sameLift*own.same*own.same
		if own.like != nil && !best.step && (i == 0 || mayServe(query, s.trace, h.tool, best.tool)) {
			lift := own.likeLift()
			if i > 0 && h.tool.Server == best.tool.Server {
				lift *= siblingShare
			}
			lead[h.tool] += lift
		}
	}
	slices.SortStableFunc(r.hits, func(a, b hit) int { return cmp.Compare(lead[b.tool], lead[a.tool]) })
	for i := 0; r.hits[i].tool != best.tool; i++ {
		r.hits[i].step = best.step // so that the steps keep their room in the reply
	}
	if supports[r.hits[0].tool.Name].same > 1 {
		r.weak = false
	}
	return s
}

// mayServe is false where a query is plainly for something else than t, however like
// an earlier one: it has another kind of verb, or spells out another tool of t's server.
func mayServe(query string, asked trace, t, best *catalog.Tool) bool {
	want, does := actIn(query), actIn(t.Original)
	if want != rank.None && want != rank.Other && want == actIn(best.Original) && does != want && does != rank.None && does != rank.Other {
		return false
	}
	return t.Server != best.Server || !asked.says(checksums(best.Original)) || asked.says(checksums(t.Original))
}

func actIn(text string) rank.Act {
	for _, word := range rank.Words(text) {
		if act := rank.ActOf(word); act != rank.None {
			return act
		}
	}
	return rank.None
}
