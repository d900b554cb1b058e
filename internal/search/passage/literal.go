package passage

import (
	"math"
	"slices"
	"strings"
)

const (
	// maxTerms bounds the passes that one query makes over the text.
	maxTerms = 16
	// hint is a score that can put a passage on a shortlist, but is no match.
	hint = 0.001
)

// literalScores gives each of count passages up to 1 for the terms that it holds, with
// rare terms counting most, and 1 more for the whole query. A term's first
// letters earn a hint.
func literalScores(query string, count int, text func(i int) Text) []float64 {
	const stemBytes = 5
	phrase := strings.Trim(strings.ToLower(strings.TrimSpace(query)), "\"'`")
	terms := termsOf(phrase)
	scores := make([]float64, count)
	held := make([]uint32, count)
	counts := make([]int, len(terms))
	for i := range count {
		p := text(i)
		body, title := strings.ToLower(p.Body), strings.ToLower(p.Title)
		scores[i] = occurrence(body, phrase)
		for t, term := range terms {
			if occurrence(body, term) == 1 || occurrence(title, term) == 1 {
				held[i] |= 1 << t
				counts[t]++
			} else if strings.Contains(body, term[:min(len(term), stemBytes)]) {
				scores[i] += hint / (maxTerms + 1)
			}
		}
	}
	weights, total := make([]float64, len(terms)), 0.0
	for t, n := range counts {
		if n > 0 {
			weights[t] = math.Log(1 + float64(count)/float64(n))
			total += weights[t]
		}
	}
	for i := range scores {
		for t, weight := range weights {
			if held[i]&(1<<t) != 0 {
				scores[i] += weight / total
			}
		}
	}
	return scores
}

func termsOf(phrase string) []string {
	const punctuation = "\"'`,;:?!.()"
	var terms []string
	for term := range strings.FieldsSeq(phrase) {
		if term = strings.Trim(term, punctuation); term != "" && len(terms) < maxTerms && !isFiller(term) && !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	return terms
}

// isFiller reports a word that frames a question. In a log or a listing such
// words are rare, and would otherwise count as if they mattered.
func isFiller(word string) bool {
	const fillers = " a an and are at be by can did do does for from how i if in is it of on or that the this to was what when where which who why with "
	return strings.Contains(fillers, " "+word+" ")
}

// occurrence returns 1 if term stands in text as whole words, a little if it is
// only inside others, and otherwise 0.
func occurrence(text, term string) float64 {
	const inside = 0.1
	found := 0.0
	for from := 0; term != ""; found = inside {
		i := strings.Index(text[from:], term)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(term)
		if !insideWord(text, start) && !insideWord(text, end) {
			return 1
		}
		from = start + 1
	}
	return found
}

func insideWord(text string, at int) bool {
	isWord := func(c byte) bool { return 'a' <= c && c <= 'z' || '0' <= c && c <= '9' }
	return at > 0 && at < len(text) && isWord(text[at-1]) && isWord(text[at])
}
