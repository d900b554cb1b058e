package rank

import (
	"math/bits"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
)

// maxGuesses bounds how many words one prefix or typo may stand for.
const maxGuesses = 8

type spelling struct {
	word    string
	term    int32
	letters uint32
}

// letterSet is a cheap filter: one edit changes at most two of its bits.
func letterSet(word string) (set uint32) {
	for _, r := range word {
		set |= 1 << (r & 31)
	}
	return set
}

// guesses reads a word that the index lacks as a prefix or as a typo. Both keep
// the first letter, which people rarely get wrong.
func (x *Index) guesses(word string) (c concept) {
	length := utf8.RuneCountInString(word)
	if length < 3 || strings.ContainsAny(word, "0123456789") && length < 6 {
		return nil
	}
	_, firstSize := utf8.DecodeRuneInString(word)
	first, letters := word[:firstSize], letterSet(word)
	misspelt := !strings.ContainsAny(word, "0123456789")
	for _, s := range x.startingWith(first) {
		if len(c) == maxGuesses {
			break
		}
		switch {
		case misspelt && bits.OnesCount32(letters^s.letters) <= 3 && isTypo(word, s.word):
			c = append(c, reading{s.term, typoWeight, x.terms[s.term].idf})
		case strings.HasPrefix(s.word, word):
			c = append(c, reading{s.term, prefixWeight, x.terms[s.term].idf})
		}
	}
	// The commonest candidate is the likeliest, and no guess should beat it.
	for i := range c {
		if c[i].idf < c[0].idf {
			c[0], c[i] = c[i], c[0]
		}
	}
	return c
}

// relatives adds the words that stemming does not join to w although one grows
// out of the other: finance and financial, trip and tripplanner.
func (x *Index) relatives(c concept, w queryWord) concept {
	const minStem = 4
	if len(w.stem) < minStem || !isLetters(w.stem) || IsFiller(w.text) {
		return c
	}
	limit := len(c) + maxGuesses
	for _, s := range x.startingWith(w.stem[:minStem]) {
		t := &x.terms[s.term]
		related := strings.HasPrefix(s.word, w.stem) || len(t.stem) >= minStem && strings.HasPrefix(w.text, t.stem)
		if related && len(c) < limit && !slices.ContainsFunc(c, func(r reading) bool { return r.term == s.term }) {
			c = append(c, reading{s.term, relativeWeight, t.idf})
		}
	}
	return c
}

func (x *Index) startingWith(prefix string) []spelling {
	list := x.spellings()
	list = list[sort.Search(len(list), func(i int) bool { return list[i].word >= prefix }):]
	return list[:sort.Search(len(list), func(i int) bool { return !strings.HasPrefix(list[i].word, prefix) })]
}

// isTypo allows more edits the longer the word. Short words have many real
// neighbours (song, sing), so they may only swap letters or drop one.
func isTypo(typed, word string) bool {
	if d := len(typed) - len(word); d > 4 || d < -4 {
		return false
	}
	a, b := []rune(typed), []rune(word)
	switch {
	case len(a) >= 9:
		return withinEdits(a, b, 2)
	case len(a) >= 6:
		return withinEdits(a, b, 1)
	case len(a) == len(b):
		return letterSet(typed) == letterSet(word) && withinEdits(a, b, 1)
	default:
		return len(b) >= 4 && (len(a) < len(b) || letterSet(typed) == letterSet(word)) && withinEdits(a, b, 1)
	}
}

// withinEdits counts insertions, deletions, changes and swaps of neighbours.
func withinEdits(a, b []rune, edits int) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) == 0 || len(b) == 0 {
		return len(a)+len(b) <= edits
	}
	if edits == 0 {
		return false
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return swapped && withinEdits(a[2:], b[2:], edits-1) ||
		withinEdits(a[1:], b[1:], edits-1) || withinEdits(a[1:], b, edits-1) || withinEdits(a, b[1:], edits-1)
}

// Nearest returns the candidate that word most likely misspells, or "".
func Nearest(word string, candidates []string) string {
	typed := []rune(strings.ToLower(word))
	for edits := range min(len(typed)/3, 3) + 1 {
		for _, c := range candidates {
			if withinEdits(typed, []rune(strings.ToLower(c)), edits) {
				return c
			}
		}
	}
	return ""
}
