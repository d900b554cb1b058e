// Package tokens counts o200k_base tokens. The vocabulary is embedded, and is
// indexed on first use.
package tokens

import "github.com/mcpack-dev/mcpack/internal/base/str"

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

// Fit returns the length of a longest beginning of text that holds at most
// budget tokens. It ends between characters and, where it can, between words.
// The time depends on the budget, not on the length of text.
func Fit(text string, budget int) int {
	if budget < len(text)/longestToken {
		text = text[:str.Start(text, max(0, budget)*longestToken)]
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
				piece = piece[:str.Start(piece, len(piece)*max(0, budget)/n)]
			}
			return end + len(piece)
		}
		end, budget = end+len(piece), budget-n
	}
	return end
}
