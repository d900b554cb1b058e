package dense

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxQuery     = 1000 // characters; a pasted page says what it is about well before that
	maxWordBytes = 32   // anything longer is an id or a hash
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

func parseQuery(text string) query {
	text = clip(text, maxQuery)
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
	for _, word := range words(text) {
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

// spaced writes an identifier as words.
func spaced(identifier string) string { return strings.Join(words(identifier), " ") }

// words splits text into lower-case words, also at the joints of getUser and HTTPServer.
func words(text string) (list []string) {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }) {
		start, prev := 0, rune(0)
		for i, r := range run {
			next, _ := utf8.DecodeRuneInString(run[i+utf8.RuneLen(r):])
			if unicode.IsUpper(r) && (unicode.IsLower(prev) || i > 0 && unicode.IsLower(next) && run[i+1:] != "s") {
				list, start = append(list, strings.ToLower(run[start:i])), i
			}
			prev = r
		}
		list = append(list, strings.ToLower(run[start:]))
	}
	return list
}
