package tokens

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// class is a set of the character classes that o200k_base's pattern names.
type class uint8

const (
	upper  class = 1 << iota // may open a word: Lu, Lt, Lm, Lo, M
	lower                    // may close a word: Ll, Lm, Lo, M
	number                   // N
	space                    // white space
	symbol                   // neither letter, number nor white space
	prefix                   // may stand before a word: no letter, number or line break
)

// classAt returns the classes and the size of the character at s[i:], or
// zeros at the end.
func classAt(s string, i int) (class, int) {
	if i >= len(s) {
		return 0, 0
	}
	switch c := s[i]; {
	case c-'a' < 26:
		return lower, 1
	case c == ' ':
		return space | prefix, 1
	case c-'A' < 26:
		return upper, 1
	case c-'0' < 10:
		return number, 1
	case c == '\n', c == '\r':
		return space, 1
	case c == '\t', c == '\v', c == '\f':
		return space | prefix, 1
	case c < utf8.RuneSelf:
		return symbol | prefix, 1
	}
	r, size := utf8.DecodeRuneInString(s[i:])
	return classOf(r), size
}

func classOf(r rune) class {
	switch {
	case 0x4E00 <= r && r <= 0x9FFF: // the common Chinese characters, without a table search
		return upper | lower
	case unicode.IsLower(r):
		return lower
	case unicode.IsUpper(r), unicode.IsTitle(r):
		return upper
	case unicode.IsLetter(r):
		return upper | lower
	case unicode.IsMark(r):
		return upper | lower | symbol | prefix
	case unicode.IsNumber(r):
		return number
	case unicode.IsSpace(r):
		return space | prefix
	}
	return symbol | prefix
}

// pieceLen returns the length of the first piece of s, which is not empty.
// Tokens never span pieces. It matches as o200k_base's pattern does:
//
//	prefix? upper* lower+ contraction? | prefix? upper+ lower* contraction? |
//	number{1,3} | " "? symbol+ [\r\n/]* | space* [\r\n]+ | space+ (?!\S) | space+
func pieceLen(s string) int {
	first, size := classAt(s, 0)
	var second class
	if first&prefix != 0 {
		second, _ = classAt(s, size)
	}
	switch {
	case first&(upper|lower) != 0:
		// A mark is both prefix and letter, and matches the same text either
		// way, unless capitals follow it and no small letter follows them.
		return wordEnd(s, 0)
	case second&(upper|lower) != 0:
		return wordEnd(s, size)
	case first&number != 0:
		end := size
		for range 2 {
			if c, n := classAt(s, end); c&number != 0 {
				end += n
			}
		}
		return end
	case first&symbol != 0, s[0] == ' ' && second&symbol != 0:
		end := skip(s, size, symbol)
		for end < len(s) && (s[end] == '\n' || s[end] == '\r' || s[end] == '/') {
			end++
		}
		return end
	}
	return spaceEnd(s)
}

func wordEnd(s string, i int) int {
	caseless := 0 // the end of the last opening letter that may also close a word
	c, size := classAt(s, i)
	for ; c&upper != 0; c, size = classAt(s, i) {
		i += size
		if c&lower != 0 {
			caseless = i
		}
	}
	switch {
	case c&lower != 0:
		for i < len(s) && s[i]-'a' < 26 {
			i++
		}
		if i < len(s) && s[i] >= utf8.RuneSelf {
			i = skip(s, i, lower)
		}
	case caseless > 0:
		i = caseless
	}
	return i + contractionLen(s[i:])
}

func contractionLen(s string) int {
	if s == "" || s[0] != '\'' {
		return 0
	}
	// U+017F, the long s, folds to "s".
	for _, suffix := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d", "'\u017f"} {
		if len(s) >= len(suffix) && strings.EqualFold(s[:len(suffix)], suffix) {
			return len(suffix)
		}
	}
	return 0
}

// spaceEnd takes white space through its last line break or, when it has none,
// leaves its last character to what follows.
func spaceEnd(s string) int {
	end, last, lineEnd := 0, 0, 0
	for c, size := classAt(s, 0); c&space != 0; c, size = classAt(s, end) {
		last, end = end, end+size
		if c&prefix == 0 {
			lineEnd = end
		}
	}
	switch {
	case lineEnd > 0:
		return lineEnd
	case end < len(s) && last > 0:
		return last
	}
	return end
}

func skip(s string, i int, want class) int {
	for c, size := classAt(s, i); c&want != 0; c, size = classAt(s, i) {
		i += size
	}
	return i
}
