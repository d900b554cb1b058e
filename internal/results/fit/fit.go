// Package fit measures text against a token budget, and cuts it to size without
// splitting a character. It counts o200k_base tokens exactly, because an estimate
// can be out by a factor of three on punctuation, ids or rare scripts.
package fit

import (
	"unicode/utf8"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/base/tokens"
)

// Count returns the exact number of tokens in text.
func Count(text string) int { return tokens.Count(text) }

// Over reports whether text holds more than budget tokens, in a time that depends
// on the budget and not on the text.
func Over(text string, budget int) bool {
	return len(text) > budget && tokens.Fit(text, budget) < len(text)
}

// maxBytes bounds a reply's length, because some clients cut results by
// characters: 8,000 tokens stay under their 40,000.
func maxBytes(budget int) int { return budget * 39 / 8 }

// Within reports whether text can be sent in a reply with room for budget tokens.
func Within(text string, budget int) bool {
	return len(text) <= budget || len(text) <= maxBytes(budget) && Count(text) <= budget
}

// Prefix returns a long beginning of text that is Within budget, ending at a
// line or a word where one is near. It holds at least one character.
func Prefix(text string, budget int) string {
	_, first := utf8.DecodeRuneInString(text)
	for first < len(text) && !utf8.RuneStart(text[first]) {
		first++
	}
	for limit := maxBytes(budget); ; {
		head := str.Head(text, limit)
		if len(head) <= first {
			return text[:first]
		}
		count := Count(head)
		if count <= budget {
			return head
		}
		// Aiming a little low saves most texts a third count.
		limit = int(0.99 * float64(len(head)) * float64(budget) / float64(count))
	}
}

// Render returns what render makes of the largest room, in bytes, at which its
// output is found to be Within budget. It reports false when no room is small enough.
func Render(budget int, render func(room int) string) (string, bool) {
	const (
		bytesPerToken = 3.5 // the first guess
		tries         = 8
	)
	room, best := bytesPerToken*float64(budget), ""
	for try := range tries {
		out := render(int(room))
		count := max(Count(out), len(out)*budget/max(maxBytes(budget), 1), 1)
		fits := count <= budget && len(out) <= maxBytes(budget)
		switch {
		case fits && (try > 0 || count > budget*5/6):
			return out, true
		case fits:
			best = out
			room *= min(0.95*float64(budget)/float64(count), 1.5)
		case best != "":
			return best, true
		default:
			room *= (0.95 - 0.05*float64(try)) * float64(budget) / float64(count)
		}
	}
	return "", false
}
