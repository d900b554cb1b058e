// Package str cuts and cleans text, without splitting a character.
package str

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Start returns the offset of the character that holds the byte at offset. A
// stray byte is a character of its own.
func Start(text string, offset int) int {
	for i := offset; i >= 0 && i < len(text) && offset-i < utf8.UTFMax; i-- {
		if utf8.RuneStart(text[i]) {
			return i
		}
	}
	return offset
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

// Clip shortens text to about limit bytes, and marks the cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return Head(text, limit) + "…"
}

// Chars returns the first n characters of text.
func Chars(text string, n int) string {
	for i := range text {
		if n--; n < 0 {
			return text[:i]
		}
	}
	return text
}

// ClipChars cuts text to at most limit characters, the last being an ellipsis.
func ClipChars(text string, limit int) string {
	if Chars(text, limit) == text {
		return text
	}
	return Chars(text, limit-1) + "…"
}

// ContainsAny reports whether any of parts is in text.
func ContainsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// Printable keeps a server's or a model's text from steering the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return '\uFFFD'
		}
		return r
	}, text)
}

// Roman writes a positive number in small Roman numerals.
func Roman(n int) (text string) {
	digits := [...]string{"m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"}
	for i, value := range [...]int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1} {
		text += strings.Repeat(digits[i], n/value)
		n %= value
	}
	return text
}
