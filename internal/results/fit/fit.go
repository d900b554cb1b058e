// Package fit measures text against a token budget, and cuts it to size without
// splitting a character. It counts o200k_base tokens exactly, because an estimate
// can be out by a factor of three on punctuation, ids or rare scripts.
package fit

import (
	"strings"
	"unicode"
	"unicode/utf8"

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
		head := Head(text, limit)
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

// Head returns at most limit bytes from the start of text, ending at a line or
// a word if that gives up no more than a tenth of them.
func Head(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	limit = max(limit, 0)
	floor := limit - limit/10
	for _, breaks := range []string{"\n", " \t,;>"} {
		if i := strings.LastIndexAny(text[floor:limit], breaks); i >= 0 {
			return text[:floor+i+1]
		}
	}
	end := Start(text, limit)
	for at := end; at >= floor && at > 0; at = Start(text, at-1) {
		if !joined(text[:at], text[at:]) {
			return text[:at]
		}
	}
	return text[:end]
}

// joined reports whether a reader sees the runes on both sides of a cut as one.
func joined(before, after string) bool {
	const zeroWidthJoiner = '\u200d'
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return last == '\r' && next == '\n' || last == zeroWidthJoiner || next == zeroWidthJoiner ||
		unicode.In(next, unicode.M, unicode.Sk)
}

// Start returns the offset of the character that holds the byte at offset.
func Start(text string, offset int) int {
	for offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}

// Clip shortens text to about limit bytes, and marks the cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return Head(text, limit) + "…"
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
