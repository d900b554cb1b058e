package dense

import (
	"cmp"
	"math"
	"slices"

	"github.com/mcpack-dev/mcpack/internal/search/kernel"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

// A tool's evidence is the sum of three things, in the units of a [scale]: how like the query
// its views are, how near its words come to each word of the query, and its keyword score.
// More weight on the last two favours requests that use the tool's own words over paraphrases.
const (
	wholeWeight    = 0.5
	sentenceWeight = 0.2
	nameWeight     = 0.1
	serverWeight   = 0.2

	wordWeight    = 1.1
	keywordWeight = 0.08 // for a keyword score divided by the highest that a word's rarity can be
	// Where words are not matched, keywords stand in for them.
	loneKeywordWeight = 0.12
)

// A tool fits if its evidence reaches a bar. A higher bar sends more hopeless requests away
// empty, and more far-fetched paraphrases with them.
const (
	usualBar = 1.4 // for usualWords and usualTools
	// No tool matches all of a long request, so the bar falls with the logarithm of its length.
	usualWords, barPerWords = 3, 0.6
	// The best of a few wrong tools is worse than the best of many, so a small catalogue has a lower bar.
	usualTools, barPerTools = 1000, 0.13
	// Without word matches there is less evidence to be had.
	barWithoutWords = 0.65
	// lowestBar keeps out what is no more like the request than any text is.
	lowestBar = 0.25
	// tailShare is the part of the bar that a tool needs to follow one that fits.
	tailShare = 0.5
)

// closeRival is the lack of evidence, against the best hit, that makes a score 0.85 of it.
// A larger one gives more hits their schemas, which spends tokens to save a second search.
const closeRival = 0.12

// maxMatchedWords leaves one lane of the matrix multiply for the query itself.
const maxMatchedWords = kernel.Lanes - 1

// rank returns the best tools. vectors are the query's, then its words'.
func (t *table) rank(q query, vectors [][]float32, keyword []rank.Hit, limit int) []rank.Hit {
	cosines, words := t.cosines(vectors), len(vectors)-1
	hits := make([]rank.Hit, len(t.tools))
	for doc := range hits {
		hits[doc] = rank.Hit{Doc: doc, Score: t.meaning(&t.tools[doc], cosines, words)}
	}
	tools, weight := float64(len(hits)), keywordWeight
	bar := usualBar - barPerWords*math.Log(float64(max(len(q.words), usualWords))/usualWords) +
		barPerTools*math.Log(min(tools, usualTools)/usualTools)
	if words == 0 {
		weight, bar = loneKeywordWeight, bar-barWithoutWords
	}
	bar = max(bar, lowestBar)
	for _, k := range keyword {
		hits[k.Doc].Score += weight * k.Score / math.Log1p(tools)
	}

	hits = slices.DeleteFunc(hits, func(h rank.Hit) bool { return h.Score < tailShare*bar })
	slices.SortFunc(hits, func(a, b rank.Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Doc-b.Doc) })
	if len(hits) == 0 || hits[0].Score < bar {
		return nil
	}
	best := hits[0].Score
	hits = slices.Clone(hits[:min(limit, len(hits))])
	for i := range hits {
		hits[i].Score = math.Pow(0.85, (best-hits[i].Score)/closeRival)
	}
	return hits
}

// blend is a query's cosine with a tool, from that with each of its views.
func blend(cosine func(view int) float64) float64 {
	return wholeWeight*cosine(wholeView) + sentenceWeight*cosine(sentenceView) +
		nameWeight*cosine(nameView) + serverWeight*cosine(serverView)
}

// meaning is a tool's evidence, but for keywords.
func (t *table) meaning(tool *toolTexts, cosines kernel.Panel, words int) float64 {
	evidence := t.scale.text(blend(func(view int) float64 { return float64(cosines[t.rows[tool.views[view]]][0]) }))
	if words == 0 {
		return evidence
	}
	var nearest [kernel.Lanes]float32
	for _, word := range tool.words {
		for lane, cosine := range cosines[t.rows[word]][:words+1] {
			if cosine > nearest[lane] {
				nearest[lane] = cosine
			}
		}
	}
	var sum float64
	for _, cosine := range nearest[1 : words+1] {
		sum += max(t.scale.word(float64(cosine)), -1)
	}
	return evidence + wordWeight*sum/float64(words)
}
