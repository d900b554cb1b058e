package rank

import (
	"slices"
	"strings"
)

// What each indirect reading of a query word is worth, against 1 for the word
// itself. Higher values find more and let more near misses outrank true hits.
const (
	abbreviationWeight = 0.9
	actWeight          = 0.8
	synonymWeight      = 0.6
	typoWeight         = 0.7
	lexiconWeight      = 0.5
	prefixWeight       = 0.6
	relativeWeight     = 0.5
	extraWeight        = 0.4
	fillerWeight       = 0.15
)

// maxQueryWords bounds the work that a pasted page can cause.
const maxQueryWords = 128

// A reading is one indexed term that a part of the query may mean.
type reading struct {
	term        int32
	weight, idf float32
}

// A concept is all the readings of one part of the query.
type concept []reading

// says reports whether r would only repeat the concept, as "new" does after "add".
func (c concept) says(r reading) bool {
	return slices.ContainsFunc(c, func(own reading) bool { return own.term == r.term && own.weight >= min(r.weight, actWeight) })
}

type queryWord struct {
	text, stem string
	kind       wordKind
}

func (x *Index) concepts(query string) []concept {
	words := x.queryWords(query)
	concepts := make([]concept, len(words))
	for i, w := range words {
		concepts[i] = x.readings(w)
	}
	concepts = append(concepts, x.phrases(words, concepts)...)
	return dropFillers(words, concepts)
}

func (x *Index) queryWords(query string) []queryWord {
	var words []queryWord
	s := splitter{emit: func(word []byte, kind wordKind) {
		if len(words) < maxQueryWords {
			words = append(words, queryWord{string(word), stem(string(word)), kind})
		}
	}}
	s.split(query)
	return words
}

// readings finds what one word may mean: itself, its equivalents, its relatives
// and, when the index has neither it nor an equivalent, what it begins or misspells.
func (x *Index) readings(w queryWord) concept {
	weight := float32(1)
	if w.kind == extra && !isASCII(w.text) {
		weight = extraWeight
	}
	c := x.with(nil, w.stem, weight)
	for _, e := range x.table()[w.stem] {
		if len(e.stems) == 1 {
			c = x.with(c, e.stems[0], e.weight)
		}
	}
	if len(c) == 0 && w.kind == plain && !IsFiller(w.text) && x.table()[w.stem] == nil {
		c = x.guesses(w.text)
	}
	c = x.relatives(c, w)
	for _, r := range c {
		if r.weight == actWeight {
			c[0].idf = min(c[0].idf, r.idf)
		}
	}
	// A rare synonym must not outscore the common word that was asked for.
	for i := range c {
		c[i].idf = min(c[i].idf, c[0].idf)
	}
	return c
}

func (x *Index) with(c concept, stem string, weight float32) concept {
	if id, ok := x.stems[stem]; ok {
		c = append(c, reading{id, weight, x.terms[id].idf})
	}
	return c
}

// phrases handles meanings that span words. "pr" gains concepts for "pull" and
// "request"; "pull request" gains "pr", and "check out" gains "checkout", as a
// further reading of each word.
func (x *Index) phrases(words []queryWord, concepts []concept) (added []concept) {
	for i, w := range words {
		var spelled []concept
		for _, e := range x.table()[w.stem] {
			if len(e.stems) == 1 {
				continue
			}
			for j, s := range e.stems {
				if j == len(spelled) {
					spelled = append(spelled, nil)
				}
				spelled[j] = x.with(spelled[j], s, e.weight)
			}
		}
		added = append(added, spelled...)
		if i == 0 || w.kind != plain || words[i-1].kind != plain || !isASCII(w.text) {
			continue
		}
		prev := words[i-1]
		var joined concept
		if i+1 == len(words) || words[i+1].kind != extra {
			joined = x.with(nil, stem(prev.text+w.text), abbreviationWeight)
		}
		for _, e := range x.phraseAt(words, i) {
			if len(e.stems) == 1 {
				joined = x.with(joined, e.stems[0], e.weight)
			} else if e.led {
				for _, s := range e.stems {
					joined = x.with(joined, s, e.weight)
				}
			}
		}
		for _, r := range joined {
			if IsFiller(prev.text) || IsFiller(w.text) {
				added = append(added, concept{r})
				continue
			}
			r.weight *= 0.7 // it is counted for both words
			concepts[i-1], concepts[i] = append(concepts[i-1], r), append(concepts[i], r)
		}
	}
	return added
}

// phraseAt returns the equivalents of the phrases that end with words[i]. One filler may stand
// within a phrase, as in "switch the branch".
func (x *Index) phraseAt(words []queryWord, i int) []equivalent {
	table, last := x.table(), " "+words[i].stem
	found := table[words[i-1].stem+last]
	if i > 1 && IsFiller(words[i-1].text) {
		found = slices.Concat(found, table[words[i-2].stem+last], table[words[i-2].stem+" "+words[i-1].stem+last])
	}
	return found
}

// dropFillers removes repeats and words such as "the". Fillers that can name a
// tool (get_me, list_all) stay as tie-breakers, but match nothing by themselves
// unless the query has no other words.
func dropFillers(words []queryWord, concepts []concept) []concept {
	onlyFillers := !slices.ContainsFunc(words, func(w queryWord) bool { return !IsFiller(w.text) })
	var kept, weak []concept
	for i, c := range concepts {
		switch {
		case len(c) == 0 || slices.ContainsFunc(kept, func(k concept) bool { return k.says(c[0]) }):
		case onlyFillers || i >= len(words) || !IsFiller(words[i].text):
			kept = append(kept, c)
		case strings.Contains(tieBreakers, " "+words[i].text+" "):
			weak = append(weak, concept{{c[0].term, fillerWeight, c[0].idf}})
		}
	}
	if len(kept) == 0 {
		return nil
	}
	return append(kept, weak...)
}

func (x *Index) table() Thesaurus {
	if x.Thesaurus != nil {
		return x.Thesaurus()
	}
	return thesaurus()
}

// Related returns the documents' own words and phrases for what query says in other words.
func (x *Index) Related(query string) (related []string) {
	words := x.queryWords(query)
	for i, w := range words {
		found := x.table()[w.stem]
		if i > 0 {
			found = slices.Concat(x.phraseAt(words, i), found)
		}
		for _, e := range found {
			said := func(stem string) bool {
				return slices.ContainsFunc(words, func(w queryWord) bool { return w.stem == stem })
			}
			absent := func(stem string) bool { return x.with(nil, stem, 1) == nil }
			if e.led && !slices.ContainsFunc(e.stems, absent) && !said(e.stems[0]) && !slices.Contains(related, e.text) {
				related = append(related, e.text)
			}
		}
	}
	return related
}
