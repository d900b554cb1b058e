// Package passage ranks the passages of a text, or of many pages, against a
// question. It knows nothing of how they were cut or will be shown.
package passage

import (
	"cmp"
	"math"
	"slices"

	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

// Text is a passage as the search sees it.
type Text struct {
	// Title is its own heading or term, and Context is what stands above that.
	Title, Context, Body string
	// Discount, from 0 to 1, marks down a passage that seldom holds an answer, such as a list of links.
	Discount float64
}

// A Match is a passage, by its position, that has some of a query.
type Match struct {
	Passage int
	Score   float64
	// Coverage is the share of the query that the passage has, with rare words counting most.
	// Closeness is the share that it has within a few words, if it was among the best.
	Coverage, Closeness float64
}

// A Page is a run of passages.
type Page struct {
	// End is the position after its last passage.
	End int
	// Discount is as for [Text], and marks down all its passages.
	Discount float64
}

// An Index holds the words of passages, but not their text.
type Index struct {
	words *rank.Lookup
	pages []Page
}

// Words indexes count passages. text is called concurrently.
func Words(count int, text func(i int) Text) *rank.Index {
	fields := []rank.Field{{Weight: 2, LengthNorm: 0.4, Coverage: 0.2}, {Weight: 0.7, LengthNorm: 0.3}, {Weight: 1, LengthNorm: 0.5}}
	return rank.New(fields, count, func(i, field int) string {
		t := text(i)
		return [...]string{t.Title, t.Context, t.Body}[field]
	})
}

// NewIndex groups indexed passages into pages.
func NewIndex(words *rank.Lookup, pages []Page) *Index { return &Index{words, pages} }

// Page returns the page that a passage is on.
func (x *Index) Page(passage int) int {
	page, _ := slices.BinarySearchFunc(x.pages, passage+1, func(p Page, end int) int { return p.End - end })
	return page
}

func (x *Index) start(page int) int {
	if page == 0 {
		return 0
	}
	return x.pages[page-1].End
}

const (
	// pageLift is what a passage gains at most from a page that is about the
	// question, since a passage seldom repeats what its page is about.
	pageLift = 0.8
	// coverageLift is what it gains at most from having all of the question.
	coverageLift = 0.3
	// A page's score is BM25 with passages for words; these are its k1 and b.
	pageSaturation, pageLengthNorm = 2, 0.6
)

// tally is what one passage has of a query.
type tally struct {
	score, cover, weight float64
	best                 rank.Find // of the clue being added
}

// Keywords ranks passages by their words alone, and by those of their pages.
func (x *Index) Keywords(query string) []Match { return x.keywords(x.words.Clues(query)) }

func (x *Index) keywords(clues []rank.Clue) []Match {
	tallies, pages := make([]tally, x.start(len(x.pages))), make([]float64, len(x.pages))
	for _, clue := range clues {
		x.add(clue, tallies, pages)
	}
	total, bestPage := totalWeight(clues), slices.Max(append(pages, math.SmallestNonzeroFloat64))
	var matches []Match
	for i, t := range tallies {
		if t.score > 0 {
			coverage := t.weight / total
			page := x.Page(i)
			score := t.score * (1 + t.cover) * (1 + coverageLift*coverage) * (1 + pageLift*pages[page]/bestPage) * (1 - x.pages[page].Discount)
			matches = append(matches, Match{Passage: i, Score: score, Coverage: coverage})
		}
	}
	sortMatches(matches)
	return matches
}

// add counts a clue once for each passage that has it, by its best reading there.
func (x *Index) add(clue rank.Clue, tallies []tally, pages []float64) {
	var touched []int32
	for _, f := range clue.Finds {
		if int(f.Doc) >= len(tallies) {
			continue
		}
		best := &tallies[f.Doc].best
		if best.Strength == 0 {
			touched = append(touched, f.Doc)
		}
		best.Score, best.Cover, best.Strength = max(best.Score, f.Score), max(best.Cover, f.Cover), max(best.Strength, f.Strength)
	}
	counts := map[int]float64{}
	for _, i := range touched {
		t := &tallies[i]
		t.score += float64(t.best.Score)
		t.cover += float64(t.best.Cover)
		t.weight += clue.Weight * float64(t.best.Strength)
		counts[x.Page(int(i))] += float64(t.best.Strength)
		t.best = rank.Find{}
	}
	meanSize := float64(len(tallies)) / float64(len(pages))
	for page, count := range counts {
		size := float64(x.pages[page].End-x.start(page)) / meanSize
		pages[page] += clue.Weight * count / (count + pageSaturation*(1-pageLengthNorm+pageLengthNorm*size))
	}
}

func totalWeight(clues []rank.Clue) (total float64) {
	for _, clue := range clues {
		total += clue.Weight
	}
	return total
}

func sortMatches(matches []Match) {
	slices.SortFunc(matches, func(a, b Match) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Passage-b.Passage) })
}
