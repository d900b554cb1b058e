package rank

import (
	"cmp"
	"slices"
)

// Each further concept that a document matches, up to maxBreadth in all, lifts
// its score by breadthLift: meeting more of a request beats repeating part of it.
const (
	breadthLift = 0.15
	maxBreadth  = 4
)

// A cell is one document's running score.
type cell struct {
	score, cover    float32
	best, bestCover float32 // what the current concept has added so far
	concept         int32   // which concept best belongs to, from 1
	matched         int32
}

type tally struct {
	cells   []cell
	touched []int32
}

func newTally(size int) *tally { return &tally{cells: make([]cell, size)} }

// add scores one concept. A document counts only its best reading of it, so a
// tool that says "delete" and "remove" is not twice as good a match for either.
func (t *tally) add(x *Index, number int32, c concept) {
	for _, r := range c {
		gain := r.weight * r.idf
		for _, p := range x.terms[r.term].postings {
			cell := &t.cells[p.doc]
			if cell.concept != number {
				if cell.concept == 0 {
					t.touched = append(t.touched, p.doc)
				}
				cell.matched++
				cell.concept, cell.best, cell.bestCover = number, 0, 0
			}
			if s := gain * p.impact; s > cell.best {
				cell.score += s - cell.best
				cell.best = s
			}
			if s := r.weight * p.cover; s > cell.bestCover {
				cell.cover += s - cell.bestCover
				cell.bestCover = s
			}
		}
	}
}

// drain returns the best limit documents and leaves the tally empty.
func (t *tally) drain(limit int) []Hit {
	hits := make([]Hit, 0, min(2*limit, len(t.touched)))
	var floor float64
	for _, doc := range t.touched {
		c := t.cells[doc]
		t.cells[doc] = cell{}
		score := float64(c.score * (1 + c.cover) * (1 + breadthLift*float32(min(c.matched, maxBreadth)-1)))
		if score < floor {
			continue
		}
		if hits = append(hits, Hit{int(doc), score}); len(hits) == 2*limit {
			hits = best(hits, limit)
			floor = hits[limit-1].Score
		}
	}
	t.touched = t.touched[:0]
	return best(hits, limit)
}

func best(hits []Hit, limit int) []Hit {
	slices.SortFunc(hits, func(a, b Hit) int {
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return a.Doc - b.Doc
	})
	return hits[:min(limit, len(hits))]
}

// Search returns at most limit matching documents, best first. Ties keep the
// order of the input.
func (x *Index) Search(query string, limit int) []Hit {
	if limit = min(limit, x.size); limit <= 0 {
		return nil
	}
	t := x.scratch.Get().(*tally)
	defer x.scratch.Put(t)
	for i, c := range x.concepts(query) {
		t.add(x, int32(i+1), c)
	}
	return t.drain(limit)
}
