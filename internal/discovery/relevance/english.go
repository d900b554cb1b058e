package relevance

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/search/gloss"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

// inEnglish reports whether a request is in another language than the tools, and if so puts its
// terms into English. Words that have no translation stay, and so count against a fit.
func inEnglish(text string, tools *catalog.Snapshot) (english string, foreign bool) {
	knows := tools.Keywords().Knows
	foreign = isForeign(text, tools)
	if !foreign && !mayBeForeign(text, knows) {
		return text, false
	}
	var kept []string
	var translated, telling, unread int
	for _, w := range gloss.Read(text, knows) {
		known := knows(w.Text)
		switch {
		case known || w.English == nil && isGrammar(w.Text):
		case w.English == nil:
			unread++
		case isCognate(w):
			translated++
		default:
			translated, telling = translated+1, telling+1
		}
		for _, meaning := range w.English {
			if !slices.Contains(kept, meaning) {
				kept = append(kept, meaning)
			}
		}
		if (known || w.English == nil) && !isGrammar(w.Text) && !slices.Contains(kept, w.Text) {
			kept = append(kept, w.Text)
		}
	}
	// Two words, such as "Verzeichnis auflisten", may have no sign of a language but themselves.
	foreign = foreign || telling > unread
	if !foreign || translated == 0 {
		return text, foreign
	}
	return strings.Join(kept, " "), true
}

// mayBeForeign is true of a request in Latin letters that has a word which the tools lack, and none
// of English's small words or verbs. Other requests never need the glossary to be loaded.
func mayBeForeign(text string, knows func(word string) bool) bool {
	words := rank.Words(text)
	english := func(word string) bool {
		return len(word) > 2 && !isForeignWord()[word] && (rank.IsFiller(word) || rank.IsVerb(word))
	}
	return !strings.ContainsFunc(text, isOtherScript) && !slices.ContainsFunc(words, english) &&
		slices.ContainsFunc(words, func(word string) bool { return !knows(word) })
}

// isCognate reports whether a word begins as its translation does, and so may be English itself.
func isCognate(w gloss.Word) bool {
	const shared = 4 // letters
	return slices.ContainsFunc(w.English, func(meaning string) bool {
		return strings.HasPrefix(w.Text, meaning[:min(len(meaning), shared)])
	})
}

// isGrammar guesses whether a word only joins others. Japanese writes those in hiragana.
func isGrammar(word string) bool {
	const small = 3 // letters, in a script that has spaces
	first, _ := utf8.DecodeRuneInString(word)
	letters := utf8.RuneCountInString(word)
	return letters == 1 || isForeignWord()[word] || letters <= small && isOtherScript(first) && !rank.Unspaced(first) ||
		!strings.ContainsFunc(word, func(r rune) bool { return !unicode.Is(unicode.Hiragana, r) })
}
