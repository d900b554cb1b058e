package passage

import (
	"slices"

	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

const (
	// closelyRead is how many of the best passages are read, for what an index cannot tell.
	closelyRead = 150
	// maxIndexed bounds an index that serves one query, which costs ten times a plain scan.
	maxIndexed = 8000
	// A passage gains up to these shares for having the query's words within
	// windowWords of each other, side by side in its order, and as it spells them.
	windowLift, pairLift, literalLift = 0.6, 0.5, 0.3
	windowWords                       = 14
)

// Found is the outcome of a search.
type Found struct {
	Matches []Match // best first
	// Unknown are the query's words that no passage has.
	Unknown []string
}

// Search ranks passages by their words, and then reads the best through text.
func (x *Index) Search(query string, text func(i int) Text) Found {
	clues := x.words.Clues(query)
	matches := x.keywords(clues)
	texts := make([]Text, min(len(matches), closelyRead))
	for i := range texts {
		texts[i] = text(matches[i].Passage)
	}
	literal := literalScores(query, len(texts), func(i int) Text { return texts[i] })
	for i, t := range texts {
		trace := x.words.Trace(clues, t.Title+"\n"+t.Body)
		matches[i].Closeness = bestWindow(clues, trace)
		lift := 1 + windowLift*matches[i].Closeness + pairLift*pairs(clues, trace) + literalLift*literal[i]
		matches[i].Score *= lift * (1 - t.Discount)
	}
	sortMatches(matches[:len(texts)])
	found := Found{Matches: matches}
	for _, clue := range clues {
		if len(clue.Finds) == 0 {
			found.Unknown = append(found.Unknown, clue.Word)
		}
	}
	return found
}

// Among ranks passages that have no index, for one query. It also finds what is no word, and
// puts first those that hold the query just as it is spelled: an id, a path or a message means that very string.
func Among(query string, count int, text func(i int) Text) []Match {
	all := make([]Match, count)
	for i, score := range literalScores(query, count, text) {
		all[i] = Match{Passage: i, Score: score}
	}
	if count > maxIndexed {
		sortMatches(all)
		slices.SortFunc(all[:maxIndexed], func(a, b Match) int { return a.Passage - b.Passage })
	}
	size, listed := min(count, maxIndexed), func(i int) Text { return text(all[i].Passage) }
	ranked := NewIndex(Words(size, listed).Lookup(), []Page{{End: size}}).Search(query, listed).Matches
	for _, m := range ranked {
		all[m.Passage].Score += m.Score / ranked[0].Score
		all[m.Passage].Coverage = m.Coverage
	}
	all = slices.DeleteFunc(all, func(m Match) bool { return m.Score <= hint })
	sortMatches(all)
	return all
}

// bestWindow returns the largest share of the query that stands within a few words.
func bestWindow(clues []rank.Clue, trace []int) (best float64) {
	counts, weight := make([]int, len(clues)), 0.0
	for i, clue := range trace {
		if clue >= 0 {
			if counts[clue] == 0 {
				weight += clues[clue].Weight
			}
			counts[clue]++
		}
		if i >= windowWords && trace[i-windowWords] >= 0 {
			left := trace[i-windowWords]
			counts[left]--
			if counts[left] == 0 {
				weight -= clues[left].Weight
			}
		}
		best = max(best, weight)
	}
	return best / totalWeight(clues)
}

// pairs returns the share of the query whose words have the same neighbour in the passage.
func pairs(clues []rank.Clue, trace []int) (share float64) {
	var seen []int
	for i := 1; i < len(trace); i++ {
		if first := trace[i-1]; first >= 0 && trace[i] == first+1 && !slices.Contains(seen, first) {
			seen = append(seen, first)
			share += (clues[first].Weight + clues[first+1].Weight) / 2
		}
	}
	return share / totalWeight(clues)
}
