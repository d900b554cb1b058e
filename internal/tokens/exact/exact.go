// Package exact counts o200k_base tokens. The vocabulary is embedded, and is
// indexed on first use.
package exact

import "unicode/utf8"

// Count returns the number of o200k_base tokens in text, in linear time.
// Special tokens count as ordinary text. An unbroken run of over 64 KB (one
// word, or nothing but punctuation or spaces) is counted in parts, which may
// be off by a token at each seam.
func Count(text string) int {
	if text == "" {
		return 0
	}
	m := merger{vocabulary: loadVocabulary()}
	return m.count(text)
}

// Sampling counts windows of windowBytes, one from each of as many equal strata.
// More windows narrow the error, and cost time on every large page.
const (
	windows     = 192
	windowBytes = 160

	// sampleAbove is the size from which sampling saves enough to be worth a
	// figure that is not exact.
	sampleAbove = 48 << 10
)

// Sample returns the number of tokens in text in bounded time. A small text is
// counted; a large one is estimated from windows spread over it, and estimated
// is then true. The same text always gives the same figure.
func Sample(text string) (count int, estimated bool) {
	if len(text) <= sampleAbove {
		return Count(text), false
	}
	m := merger{vocabulary: loadVocabulary()}
	stratum := len(text) / windows
	var tokens, bytes int64
	for i := range windows {
		// The place varies, so that rows of one length are not all met at one column.
		jitter := int(uint32(i+1) * 0x9E3779B1 >> 8) //nolint:gosec // Wrapping is the point.
		start := i*stratum + jitter%(stratum-windowBytes)
		t, b := m.window(text, start)
		tokens, bytes = tokens+int64(t), bytes+int64(b)
	}
	return int(tokens * int64(len(text)) / bytes), true
}

// window counts the tokens of about windowBytes of text from start. Cutting a
// token in two would count it twice, so the cost of a short lead-in, which
// starts with the same cut, is taken off.
func (m *merger) window(text string, start int) (tokens, bytes int) {
	const leadIn = 16
	from := runeStart(text, max(0, start-leadIn))
	start = runeStart(text, start)
	end := runeStart(text, start+windowBytes)
	return m.count(text[from:end]) - m.count(text[from:start]), end - start
}

func runeStart(s string, i int) int {
	for back := 0; back < utf8.UTFMax-1 && i > 0 && i < len(s) && !utf8.RuneStart(s[i]); back++ {
		i--
	}
	return i
}

// Fit returns the length of a longest beginning of text that holds at most
// budget tokens. It ends between characters and, where it can, between words.
// The time depends on the budget, not on the length of text.
func Fit(text string, budget int) int {
	if budget < len(text)/longestToken {
		text = text[:runeStart(text, max(0, budget)*longestToken)]
	}
	m := merger{vocabulary: loadVocabulary()}
	end := 0
	for end < len(text) {
		piece := text[end : end+pieceLen(text[end:])]
		n := m.countPiece(piece)
		if n > budget {
			if end > 0 && len(piece) <= shortPiece {
				return end
			}
			for ; n > budget && piece != ""; n = m.count(piece) {
				piece = piece[:runeStart(piece, len(piece)*max(0, budget)/n)]
			}
			return end + len(piece)
		}
		end, budget = end+len(piece), budget-n
	}
	return end
}
