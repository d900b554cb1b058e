package dense

import (
	"strings"
	"unicode"

	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

const (
	maxQuery        = 1000 // characters; a pasted page says what it is about well before that
	maxAbbreviation = 4    // letters; a longer word is plain enough
	minCorrected    = 4    // letters; a shorter word is one slip from too many others
	maxWordBytes    = 32   // anything longer is an id or a hash
)

// fillers are the words of a request that say nothing about the tool that it needs.
const fillers = " a about am an and any are as at be by can could did do does find for from get give has have help how" +
	" i if in is it know like looking me my need of on or our please provide should so some tell that the there these" +
	" this those to tool want we what which with would you your "

// A query is a request, prepared for the embedder.
type query struct {
	text    string
	words   []string
	foreign bool // most of its letters are not Latin
}

// parseQuery puts each word of text through correct. A model reads typos, identifiers and
// developers' abbreviations badly.
func parseQuery(text string, correct func(word string) string) query {
	fields := strings.Fields(oneLine(text, maxQuery))
	for i, field := range fields {
		typed := strings.TrimFunc(field, unicode.IsPunct)
		word := strings.ToLower(typed)
		if full := rank.SpellOut(word); len(word) <= maxAbbreviation && full != word {
			fields[i] = strings.Replace(field, typed, full, 1)
		} else if isIdentifier(typed) {
			fields[i] = strings.Replace(field, typed, spaced(typed), 1)
		} else if meant := correct(word); meant != word {
			fields[i] = strings.Replace(field, typed, meant, 1)
		}
	}
	text = strings.Join(fields, " ")
	latin, other := 0, 0
	for _, r := range text {
		if unicode.Is(unicode.Latin, r) {
			latin++
		} else if unicode.IsLetter(r) {
			other++
		}
	}
	return query{text: frame + text, words: contentWords(text, maxQuery), foreign: other > latin}
}

// contentWords returns the first limit distinct words of text that carry meaning.
func contentWords(text string, limit int) (kept []string) {
	seen := map[string]bool{}
	for _, word := range rank.Words(text) {
		if seen[word] {
			continue
		}
		seen[word] = true
		if len(word) < 2 || len(word) > maxWordBytes || !strings.ContainsFunc(word, unicode.IsLetter) ||
			strings.Contains(fillers, " "+word+" ") {
			continue
		}
		if kept = append(kept, word); len(kept) == limit {
			break
		}
	}
	return kept
}

// isIdentifier is true of list_issues and listIssues, but not of GitHub or iPhone.
func isIdentifier(word string) bool {
	return strings.Contains(word, "_") || strings.IndexFunc(word, unicode.IsUpper) > 1
}

// spaced writes an identifier as words.
func spaced(identifier string) string { return strings.Join(rank.Words(identifier), " ") }

// A vocabulary counts the tools that use each word.
type vocabulary map[string]int32

// nearest returns word if it is in v, or else the commonest word of v that is one slip of the
// fingers away, or else word again.
func (v vocabulary) nearest(word string) string {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	if v[word] > 0 || len(word) < minCorrected || len(word) > maxWordBytes || strings.Trim(word, letters) != "" {
		return word
	}
	best := word
	try := func(candidate string) {
		if v[candidate] > v[best] {
			best = candidate
		}
	}
	for i := range len(word) + 1 {
		head, tail := word[:i], word[i:]
		for _, letter := range letters {
			try(head + string(letter) + tail)
			if tail != "" {
				try(head + string(letter) + tail[1:])
			}
		}
		if tail != "" {
			try(head + tail[1:])
		}
		if len(tail) > 1 {
			try(head + tail[1:2] + tail[:1] + tail[2:])
		}
	}
	return best
}
