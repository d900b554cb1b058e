package layout

import (
	"slices"
	"strings"
	"unicode"
)

// IsRightToLeft reports a letter of Hebrew, Arabic or a script written as they are.
func IsRightToLeft(r rune) bool {
	return (0x590 <= r && r < 0x900 || 0xFB1D <= r && r < 0xFE00 || 0xFE70 <= r && r < 0xFF00) && unicode.IsLetter(r)
}

func (w Word) isRightToLeft() bool { return strings.ContainsFunc(w.Text, IsRightToLeft) }

func (w Word) isLeftToRight() bool {
	return strings.ContainsFunc(w.Text, unicode.IsLetter) && !w.isRightToLeft()
}

func mostlyRightToLeft(words []Word) bool {
	if !slices.ContainsFunc(words, Word.isRightToLeft) {
		return false
	}
	return count(words, Word.isRightToLeft) >= count(words, Word.isLeftToRight)
}

// inReadingOrder takes the words of a line from left to right, and returns them as they are read.
func inReadingOrder(words []Word) []Word {
	if !slices.ContainsFunc(words, Word.isRightToLeft) {
		return words
	}
	words = slices.Clone(words)
	main, against := Word.isLeftToRight, Word.isRightToLeft
	if mostlyRightToLeft(words) {
		slices.Reverse(words)
		main, against = against, main
	}
	for i := 0; i < len(words); i++ {
		if !against(words[i]) {
			continue
		}
		last := i
		for j := i; j < len(words) && !main(words[j]); j++ {
			if against(words[j]) {
				last = j
			}
		}
		slices.Reverse(words[i : last+1])
		i = last
	}
	return words
}
