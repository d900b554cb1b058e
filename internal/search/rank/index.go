// Package rank is the keyword ranker behind tool search, section ordering and
// result search: field-weighted BM25 over stemmed words, tolerant of typos,
// prefixes and developers' abbreviations. The same input gives the same order.
package rank

import (
	"math"
	"slices"
	"strings"
	"sync"
)

const (
	// saturation is BM25's k1: how long repeats of a word keep adding to a score.
	saturation = 1.2
	// rarityPower above 1 lets one telling word outweigh the chatter of a long request.
	rarityPower = 1.2
)

// A Field describes one part of every document.
type Field struct {
	Weight float64
	// LengthNorm is BM25's b, from 0 to 1: how much a long text is marked down.
	LengthNorm float64
	// Coverage lifts a document by up to this share when the query accounts for
	// all of the field's words, so that list_issues beats list_issue_types.
	Coverage float64
}

// A Hit is a matching document, by its position in the input.
type Hit struct {
	Doc   int
	Score float64
}

type posting struct {
	doc    int32
	impact float32 // saturated, field-weighted frequency
	cover  float32 // this term's share of the coverage lift
}

type term struct {
	stem     string
	postings []posting
	idf      float32
}

// An Index is immutable and safe for concurrent use.
type Index struct {
	// Thesaurus, if set before the first search, replaces the usual one.
	Thesaurus func() Thesaurus

	size  int
	terms []term
	stems map[string]int32 // stem to term
	words map[string]int32 // word as written to term

	spellings func() []spelling // sorted; built on the first search
	scratch   sync.Pool
}

// New indexes size documents. text returns one field of one document, and is called concurrently.
func New(fields []Field, size int, text func(doc, field int) string) *Index {
	x := &Index{size: size}
	x.spellings = sync.OnceValue(x.sortedSpellings)
	x.scratch.New = func() any { return newTally(size) }
	x.post(fields, x.merge(readShards(len(fields), size, text)))
	return x
}

// post turns the corpus into postings whose scores need only be added up.
func (x *Index) post(fields []Field, c corpus) {
	means := meanLengths(c.lengths, len(fields))
	x.reserve(c, len(fields))
	var start int32
	for i, end := range c.ends {
		doc, f, length := int32(i/len(fields)), fields[i%len(fields)], float64(max(c.lengths[i], 1))
		weight := float32(f.Weight / (1 - f.LengthNorm + f.LengthNorm*length/means[i%len(fields)]))
		for _, id := range c.terms[start:end] {
			cover := float32(f.Coverage / length)
			if id < 0 {
				id, cover = ^id, 0
			}
			t := &x.terms[id]
			if n := len(t.postings); n == 0 || t.postings[n-1].doc != doc {
				t.postings = append(t.postings, posting{doc: doc})
			}
			p := &t.postings[len(t.postings)-1]
			p.impact += weight
			p.cover += cover
		}
		start = end
	}
	for i := range x.terms {
		t := &x.terms[i]
		n := float64(len(t.postings))
		t.idf = float32(math.Pow(math.Log(1+(float64(x.size)-n+0.5)/(n+0.5)), rarityPower))
		for j := range t.postings {
			p := &t.postings[j]
			p.impact = p.impact * (saturation + 1) / (p.impact + saturation)
		}
	}
}

// reserve gives every term the room for its postings, in one allocation.
func (x *Index) reserve(c corpus, fields int) {
	counts, lastDoc := make([]int32, len(x.terms)), make([]int32, len(x.terms))
	var start, total int32
	for doc := range int32(x.size) {
		end := c.ends[int(doc+1)*fields-1]
		for _, id := range c.terms[start:end] {
			if id = max(id, ^id); lastDoc[id] != doc+1 {
				lastDoc[id] = doc + 1
				counts[id]++
				total++
			}
		}
		start = end
	}
	room := make([]posting, total)
	for i, n := range counts {
		x.terms[i].postings, room = room[:0:n], room[n:]
	}
}

// meanLengths averages each field over the documents that have it.
func meanLengths(lengths []int32, fields int) []float64 {
	sums, counts := make([]float64, fields), make([]float64, fields)
	for i, n := range lengths {
		if n > 0 {
			sums[i%fields] += float64(n)
			counts[i%fields]++
		}
	}
	for i := range sums {
		sums[i] = max(sums[i], 1) / max(counts[i], 1)
	}
	return sums
}

func (x *Index) sortedSpellings() []spelling {
	list := make([]spelling, 0, len(x.words))
	for word, id := range x.words {
		list = append(list, spelling{word, id, letterSet(word)})
	}
	slices.SortFunc(list, func(a, b spelling) int { return strings.Compare(a.word, b.word) })
	return list
}
