package dom

import (
	"iter"
	"strings"
)

// words yields the words of class names and the like: "price__wasPrice" has price, was and Price.
func words(names string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < len(names); {
			if !isLetter(names[i]) {
				i++
				continue
			}
			start := i
			for i++; i < len(names) && isLetter(names[i]) && (names[i] >= 'a' || names[i-1] < 'a'); i++ {
			}
			if !yield(names[start:i]) {
				return
			}
		}
	}
}

// HasWord reports whether class names, or the like, hold one of the lower-case words,
// however they are joined: by dashes, underscores or capitals.
func HasWord(names string, wanted ...string) bool {
	for word := range words(names) {
		for _, w := range wanted {
			if len(w) == len(word) && w[0] == word[0]|0x20 && strings.EqualFold(w, word) {
				return true
			}
		}
	}
	return false
}
