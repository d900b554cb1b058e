// Package gloss puts into English the words of software and business in a request that is in
// another language. A small multilingual model knows everyday words, but takes "rama" and
// "ブランチ" for part of a tree and a late breakfast.
package gloss

import (
	_ "embed" // for the terms
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

//go:embed terms.txt
var termsText string

// All in letters.
const (
	minStem   = 4 // a shorter term must be the whole word
	maxEnding = 5 // more finds further forms of a word, and more words that only begin alike
	maxJoiner = 3 // of a word that may stand within a phrase, such as "de"
	maxTerm   = 24
)

// meanings has the English words for each term.
var meanings = sync.OnceValue(func() map[string][]string {
	m := map[string][]string{}
	for line := range strings.Lines(termsText) {
		english, terms, ok := strings.Cut(line, ":")
		if !ok || line[0] == '#' {
			continue
		}
		for term := range strings.FieldsSeq(normal(terms)) {
			if !slices.Contains(m[term], english) {
				m[term] = append(m[term], english)
			}
		}
	}
	return m
})

func normal(text string) string { return strings.ToLower(rank.Fold(text)) }

// A Word is a part of a request, with what it may mean in English if that is known.
type Word struct {
	Text    string
	English []string
}

// Read cuts text into words, in lower case and without accents. A word that is familiar, such as
// a product's name, is not taken for a longer form of a term.
func Read(text string, familiar func(word string) bool) (words []Word) {
	runs := split(normal(text))
	for len(runs) > 0 {
		run, used := runs[0], 1
		if first, _ := utf8.DecodeRuneInString(run); rank.Unspaced(first) {
			words = append(words, scan([]rune(run))...)
		} else if english, n := phrase(runs); n > 0 {
			words, used = append(words, Word{strings.Join(runs[:n], " "), english}), n
		} else if familiar(run) {
			words = append(words, Word{run, meanings()[run]})
		} else {
			words = append(words, inflected(run)...)
		}
		runs = runs[used:]
	}
	return words
}

// split returns the runs of letters and digits, and ends one where the script changes.
func split(text string) (runs []string) {
	script := func(r rune) int {
		return slices.Index([]bool{rank.Unspaced(r), r < utf8.RuneSelf || unicode.Is(unicode.Latin, r)}, true)
	}
	for _, field := range strings.FieldsFunc(text, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) }) {
		for field != "" {
			first, _ := utf8.DecodeRuneInString(field)
			end := strings.IndexFunc(field, func(r rune) bool { return script(r) != script(first) })
			if end < 0 {
				end = len(field)
			}
			runs, field = append(runs, field[:end]), field[end:]
		}
	}
	return runs
}

// articles are what Arabic joins to the front of a word: "the", and "with", "for" and "and".
var articles = []string{"", "ال", "بال", "وال", "لل", "ب", "ل", "و"}

// stems returns what word may be a form of, likeliest first.
func stems(word string) (all []string) {
	for _, article := range articles {
		bare, ok := strings.CutPrefix(word, article)
		if !ok {
			continue
		}
		all = append(all, bare)
		letters := []rune(bare)
		for n := len(letters) - 1; n >= max(minStem, len(letters)-maxEnding); n-- {
			all = append(all, string(letters[:n]))
		}
	}
	return all
}

// phrase returns the meaning of the phrase that opens runs, and how many of them it takes.
func phrase(runs []string) (english []string, used int) {
	for used = 2; used <= min(len(runs), 4); used++ {
		last := runs[used-1]
		for _, a := range stems(runs[0]) {
			for _, b := range stems(last) {
				if english := meanings()[a+"_"+b]; english != nil {
					return english, used
				}
			}
		}
		if utf8.RuneCountInString(last) > maxJoiner {
			break
		}
	}
	return nil, 0
}

// inflected reads a word as a form of a term, or else as a compound, as German writes them.
func inflected(word string) []Word {
	whole, stemSize := Word{Text: word}, 0
	for _, stem := range stems(word) {
		if english := meanings()[stem]; english != nil {
			whole.English, stemSize = english, utf8.RuneCountInString(stem)
			break
		}
	}
	if letters := []rune(word); len(letters) >= 2*minStem && len(letters) <= 2*maxTerm {
		if parts, covered := compound(letters); covered > stemSize && 2*covered >= len(letters) {
			return parts
		}
	}
	return []Word{whole}
}

// compound returns the terms within word, and how many of its letters they have.
func compound(word []rune) (parts []Word, covered int) {
	for len(word) > 0 {
		english, n := longest(word, minStem)
		if n > 0 {
			parts, covered = append(parts, Word{string(word[:n]), english}), covered+n
		}
		word = word[max(n, 1):]
	}
	return parts, covered
}

// scan cuts text that has no spaces into terms, and the stretches between them.
func scan(run []rune) (words []Word) {
	for at := 0; at <= len(run); {
		english, n := longest(run[at:], 1)
		if n == 0 && at < len(run) {
			at++
			continue
		}
		if at > 0 {
			words = append(words, Word{Text: string(run[:at])})
		}
		if n == 0 {
			break
		}
		words = append(words, Word{string(run[at : at+n]), english})
		run, at = run[at+n:], 0
	}
	return words
}

// longest returns the longest term of at least least letters that opens text, and its length.
func longest(text []rune, least int) (english []string, n int) {
	for n = min(len(text), maxTerm); n >= least; n-- {
		if english := meanings()[string(text[:n])]; english != nil {
			return english, n
		}
	}
	return nil, 0
}
