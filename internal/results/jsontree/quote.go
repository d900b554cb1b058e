package jsontree

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Unquote returns the text of a JSON string.
//
// JavaScript servers that cut a string in the middle of an emoji send half of a
// surrogate pair. Unquote keeps such a half in the three bytes that WTF-8 gives
// it, and Quote writes it back. Bytes that are not UTF-8 become U+FFFD, as they
// would in any client.
func Unquote(quoted string) string {
	if len(quoted) < 2 {
		return ""
	}
	s := quoted[1 : len(quoted)-1]
	if !utf8.ValidString(s) {
		s = strings.Map(func(r rune) rune { return r }, s)
	}
	if strings.IndexByte(s, '\\') < 0 {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	for {
		i := strings.IndexByte(s, '\\')
		if i < 0 {
			out.WriteString(s)
			return out.String()
		}
		out.WriteString(s[:i])
		r, n := escape(s[i:])
		if n == 0 {
			r, n = '\\', 1
		}
		s = s[i+n:]
		if !utf16.IsSurrogate(r) {
			out.WriteRune(r)
		} else if low, n := escape(s); utf16.DecodeRune(r, low) != utf8.RuneError {
			out.WriteRune(utf16.DecodeRune(r, low))
			s = s[n:]
		} else {
			out.Write([]byte{0xED, 0x80 | byte(r>>6&0x3F), 0x80 | byte(r&0x3F)})
		}
	}
}

// escape decodes the escape at the start of s. Its length is 0 if there is none.
func escape(s string) (r rune, length int) {
	if len(s) < 2 || s[0] != '\\' {
		return 0, 0
	}
	if i := strings.IndexByte(`n"\/trbf`, s[1]); i >= 0 {
		return rune("\n\"\\/\t\r\b\f"[i]), 2
	}
	if s[1] == 'u' && len(s) >= 6 {
		if code, err := strconv.ParseUint(s[2:6], 16, 16); err == nil {
			return rune(code), 6
		}
	}
	return 0, 0
}

// Quote returns text as a JSON string, escaping no more than it must.
func Quote(text string) string {
	var out strings.Builder
	out.Grow(len(text) + len(text)/8 + 2)
	out.WriteByte('"')
	for i := 0; i < len(text); {
		r, n := utf8.DecodeRuneInString(text[i:])
		switch short := strings.IndexByte("\n\"\\\t\r", text[i]); {
		case short >= 0:
			out.WriteByte('\\')
			out.WriteByte(`n"\tr`[short])
		case r < ' ':
			fmt.Fprintf(&out, `\u%04x`, r)
		case n == 1 && text[i] == 0xED && i+2 < len(text) && text[i+1]&0xE0 == 0xA0 && text[i+2]&0xC0 == 0x80:
			fmt.Fprintf(&out, `\u%04x`, 0xD000|rune(text[i+1]&0x3F)<<6|rune(text[i+2]&0x3F))
			n = 3
		default:
			out.WriteRune(r)
		}
		i += n
	}
	out.WriteByte('"')
	return out.String()
}
