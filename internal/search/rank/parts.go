package rank

import (
	"cmp"
	"math"
	"slices"
)

// A Part is one word of a query as [Index.Search] reads it, for a caller that weighs a few documents further.
type Part struct {
	Word string
	// Rarity is how much the word tells. One that no document has is as rare as can be.
	Rarity float64

	index    *Index
	readings concept
}

// Parts returns the words of query that say something, in order and without repeats.
func (x *Index) Parts(query string) (parts []Part) {
	words := x.queryWords(query)
	concepts := make([]concept, len(words))
	for i, w := range words {
		concepts[i] = x.readings(w)
	}
	x.phrases(words, concepts)
	onlyFillers := !slices.ContainsFunc(words, func(w queryWord) bool { return !IsFiller(w.text) })
	for i, w := range words {
		repeats := slices.ContainsFunc(words[:i], func(earlier queryWord) bool { return earlier.stem == w.stem })
		if repeats || IsFiller(w.text) && !onlyFillers || w.kind == extra && len(concepts[i]) == 0 {
			continue
		}
		p := Part{Word: w.text, Rarity: math.Pow(math.Log(2+2*float64(x.size)), rarityPower), index: x, readings: concepts[i]}
		if len(p.readings) > 0 {
			p.Rarity = float64(p.readings[0].idf)
		}
		parts = append(parts, p)
	}
	return parts
}

// Best is the strength of the best reading that any document has: 1 for the word itself, less
// for a synonym or a guess, and 0 for none.
func (p Part) Best() (strength float64) {
	for _, r := range p.readings {
		strength = max(strength, float64(r.weight))
	}
	return strength
}

// A Match is how a document has a part.
type Match struct {
	// Strength is that of its best reading, and Covering that of the best in a field with [Field.Coverage].
	Strength, Covering float64
	// Cover is the share of that coverage which the part earns.
	Cover float64
}

// In returns how a document has the part.
func (p Part) In(doc int) (m Match) {
	for _, r := range p.readings {
		postings := p.index.terms[r.term].postings
		i, ok := slices.BinarySearchFunc(postings, int32(doc), func(p posting, doc int32) int { return cmp.Compare(p.doc, doc) })
		if !ok {
			continue
		}
		m.Strength = max(m.Strength, float64(r.weight))
		if postings[i].cover > 0 {
			m.Covering, m.Cover = max(m.Covering, float64(r.weight)), max(m.Cover, float64(r.weight*postings[i].cover))
		}
	}
	return m
}
