package rank

import (
	"slices"
	"strings"
	"sync"
)

// Words returns text's words in lower case, with identifiers split.
func Words(text string) (words []string) {
	s := splitter{emit: func(word []byte, kind wordKind) {
		if kind == plain {
			words = append(words, string(word))
		}
	}}
	s.split(text)
	return words
}

// SpellOut returns the full form of an abbreviation, and any other word as it is.
func SpellOut(word string) string {
	if full, ok := fullForms()[word]; ok {
		return full
	}
	return word
}

var fullForms = sync.OnceValue(func() map[string]string {
	forms := map[string]string{}
	for line := range strings.SplitSeq(strings.TrimSpace(abbreviations), "\n") {
		group := strings.Split(line, ", ")
		for _, word := range group {
			forms[word] = slices.MaxFunc(group, func(a, b string) int { return len(a) - len(b) })
		}
	}
	return forms
})

// Knows reports whether any document has a lower-case word, give or take its ending.
func (x *Index) Knows(word string) bool {
	_, ok := x.stems[stem(word)]
	return ok
}

// Stem returns a lower-case word without its English ending.
func Stem(word string) string { return stem(word) }
