package markdown

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

func isAlnum(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c) }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isBlank(c byte) bool { return c <= ' ' }

// text writes prose, with white space collapsed. It escapes only what a
// Markdown parser would take for markup, since every backslash costs a token.
func (w *writer) text(s string) {
	for i := 0; i < len(s); {
		c, size := s[i], 1
		switch {
		case isAlnum(c):
			for i+size < len(s) && isAlnum(s[i+size]) {
				size++
			}
		case isBlank(c):
			w.space = true
			i++
			continue
		case c >= utf8.RuneSelf:
			var r rune
			r, size = utf8.DecodeRuneInString(s[i:])
			if space := unicode.IsSpace(r); space || r == '\u200b' || r == '\ufeff' || r == '\u00ad' {
				w.space = w.space || space
				i += size
				continue
			}
		}
		w.begin()
		if !isAlnum(c) && w.isMarkup(c, s[i+1:]) {
			w.line = append(w.line, '\\')
		}
		w.line = append(w.line, s[i:i+size]...)
		i += size
	}
}

// isMarkup reports whether c needs a backslash here. What follows the text
// node is not known, so an empty rest is taken for the worst.
func (w *writer) isMarkup(c byte, rest string) bool {
	line := w.line[w.lineStart:]
	first := len(line) == 0 && w.flat == notFlat
	previous, next := byte(' '), byte('*')
	if len(line) > 0 {
		previous = line[len(line)-1]
	}
	if rest != "" {
		next = rest[0]
	}
	switch c {
	case '`':
		return true
	case '\\':
		return !isAlnum(next) && next != ' '
	case '*':
		return first || previous != ' ' || next != ' '
	case '_':
		// After a letter it could only close emphasis, and none is ever opened.
		return !isAlnum(previous) && (first || next != ' ')
	case '~':
		return next == '~' || previous == '~' || previous != ' ' && !isDigit(next)
	case '<':
		return rest == "" || isAlnum(next) && !isDigit(next) || next == '/' || next == '!' || next == '?'
	case '&':
		return startsReference(rest)
	case '|':
		return w.flat == inCell || first
	case '[', ']':
		return w.inLink
	case '(':
		return previous == ']'
	case ':':
		return previous == ']' && line[0] == '[' || first && next == '-'
	case '>', '=':
		return first
	case '#', '-', '+':
		return first && !isAlnum(next)
	case '.', ')':
		return w.flat == notFlat && (rest == "" || isBlank(next) || next >= utf8.RuneSelf) && isListNumber(line)
	}
	return false
}

func isListNumber(line []byte) bool {
	const maxDigits = 9
	return len(line) > 0 && len(line) <= maxDigits && len(bytes.TrimLeft(line, "0123456789")) == 0
}

// startsReference reports whether s, after an ampersand, would be read as a character reference.
func startsReference(s string) bool {
	s = strings.TrimPrefix(s, "#")
	i := 0
	for i < len(s) && isAlnum(s[i]) {
		i++
	}
	return i > 0 && i < len(s) && s[i] == ';'
}
