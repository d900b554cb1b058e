package rank

import (
	"math"
	"slices"
)

// A Clue is one word of a query, with the documents that have it in any of its
// readings. It is for a caller that does its own adding up.
type Clue struct {
	Word string
	// Weight is how much the word tells. One that no document has weighs as the rarest would.
	Weight float64
	// Finds has an entry for each document and reading.
	Finds []Find

	readings concept
}

// A Find is a document that has a clue.
type Find struct {
	Doc int32
	// Score is what it adds under BM25, and Cover its share of [Field.Coverage].
	Score, Cover float32
	// Strength is 1 for the word itself, and less for a synonym or a guess.
	Strength float32
}

// Clues returns the words of query that say something, in order and without repeats.
func (l *Lookup) Clues(query string) []Clue {
	x := l.index
	words := x.queryWords(query)
	concepts := make([]concept, len(words))
	for i, w := range words {
		concepts[i] = x.readings(w)
	}
	x.phrases(words, concepts)
	onlyFillers := !slices.ContainsFunc(words, func(w queryWord) bool { return !IsFiller(w.text) })
	var clues []Clue
	for i, w := range words {
		repeats := slices.ContainsFunc(words[:i], func(earlier queryWord) bool { return earlier.stem == w.stem })
		if repeats || IsFiller(w.text) && !onlyFillers || w.kind == extra && len(concepts[i]) == 0 {
			continue
		}
		clues = append(clues, l.clue(w.text, concepts[i]))
	}
	return clues
}

func (l *Lookup) clue(word string, c concept) Clue {
	clue := Clue{Word: word, Weight: math.Pow(math.Log(2+2*float64(l.index.size)), rarityPower), readings: c}
	if len(c) > 0 {
		clue.Weight = float64(c[0].idf)
	}
	for _, r := range c {
		for _, p := range l.postingsOf(r.term) {
			clue.Finds = append(clue.Finds, Find{p.doc, r.weight * r.idf * p.impact, r.weight * p.cover, r.weight})
		}
	}
	return clue
}

// Trace returns, for each word of text that is no filler, which of clues it is, or -1.
func (l *Lookup) Trace(clues []Clue, text string) (trace []int) {
	s := splitter{emit: func(word []byte, kind wordKind) {
		id, known := l.index.words[string(word)]
		clue := slices.IndexFunc(clues, func(c Clue) bool {
			return known && slices.ContainsFunc(c.readings, func(r reading) bool { return r.term == id && r.weight > relativeWeight })
		})
		if clue >= 0 || kind == plain && !IsFiller(string(word)) {
			trace = append(trace, clue)
		}
	}}
	s.split(text)
	return trace
}
