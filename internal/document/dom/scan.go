package dom

import (
	"html"
	"strings"

	"golang.org/x/net/html/atom"
)

func isSpace(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f')
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

func skipSpace(s string, i int) int {
	for i < len(s) && isSpace(s[i]) {
		i++
	}
	return i
}

// nameEnd returns where the tag name that starts at i ends.
func nameEnd(s string, i int) int {
	for i < len(s) && !isSpace(s[i]) && s[i] != '/' && s[i] != '>' {
		i++
	}
	return i
}

// indexFrom returns the first position of sub at or after i, or len(s).
func indexFrom(s string, i int, sub string) int {
	if j := strings.Index(s[i:], sub); j >= 0 {
		return i + j
	}
	return len(s)
}

// nextAttr reads one attribute at i. At the end of the tag it does not advance past the ">".
func nextAttr(s string, i int) (name, value string, next int) {
	for i < len(s) && (isSpace(s[i]) || s[i] == '/') {
		i++
	}
	start := i
	for i < len(s) && !isSpace(s[i]) && s[i] != '/' && s[i] != '>' && (s[i] != '=' || i == start) {
		i++
	}
	name = s[start:i]
	if i = skipSpace(s, i); i == len(s) || s[i] != '=' {
		return name, "", i
	}
	if i = skipSpace(s, i+1); i < len(s) && (s[i] == '"' || s[i] == '\'') {
		end := indexFrom(s, i+1, s[i:i+1])
		return name, s[i+1 : end], min(end+1, len(s))
	}
	start = i
	for i < len(s) && !isSpace(s[i]) && s[i] != '>' {
		i++
	}
	return name, s[start:i], i
}

// tagEnd returns the position of the ">" of the tag whose attributes start at i, or len(s).
func tagEnd(s string, i int) int {
	for i < len(s) && s[i] != '>' {
		_, _, i = nextAttr(s, i)
	}
	return i
}

// commentEnd returns the position after the comment whose "<!--" is at i.
func commentEnd(s string, i int) int {
	for j := i + 4; j < len(s); j++ {
		j = indexFrom(s, j, ">")
		if j < len(s) && (s[j-2:j] == "--" || j >= i+7 && s[j-3:j] == "--!") {
			return j + 1
		}
	}
	return len(s)
}

// rawEnd returns where the end tag of a raw-text element starts, or len(s).
func rawEnd(s string, i int, name string) int {
	for ; ; i += 2 {
		i = indexFrom(s, i, "</")
		end := i + 2 + len(name)
		if end > len(s) {
			return len(s)
		}
		if strings.EqualFold(s[i+2:end], name) && nameEnd(s[:min(end+1, len(s))], end) == end {
			return i
		}
	}
}

// scriptEnd returns where a script ends, given its first end tag. In a script that is wrapped in a comment,
// as old pages do, that tag may close a script which this one writes.
func scriptEnd(s string, from, end int) int {
	if !strings.HasPrefix(s[skipSpace(s, from):], "<!--") {
		return end
	}
	for end < len(s) {
		body := strings.ToLower(s[from:end])
		if !strings.Contains(body, "<script") || strings.Contains(body, "-->") {
			break
		}
		from, end = end, rawEnd(s, end+1, "script")
	}
	return end
}

// isScriptBody reports whether s, which follows a script tag that closes itself, runs to the script's end tag all the same.
func isScriptBody(s string) bool {
	const longest = 1 << 16 // bounds the search
	s = s[:min(len(s), longest)]
	i := skipSpace(s, 0)
	if i == len(s) || s[i] == '<' {
		return false
	}
	next := indexFrom(s, i, "<script")
	return strings.Contains(s[:next], "</script")
}

func lookupTag(name string) atom.Atom {
	var lower [16]byte
	if len(name) > len(lower) {
		return Custom
	}
	for i := range len(name) {
		lower[i] = name[i]
		if isLetter(name[i]) {
			lower[i] |= 0x20
		}
	}
	if a := atom.Lookup(lower[:len(name)]); a != 0 {
		return a
	}
	return Custom
}

// unescapeAttr decodes only references that end in a semicolon, so that
// "?a=1&copy=2" stays a query string.
func unescapeAttr(s string) string {
	if !strings.Contains(s, "&") {
		return s
	}
	parts := strings.Split(s, "&")
	for i, part := range parts[1:] {
		parts[i+1] = "&" + part
		if name, rest, ok := strings.Cut(part, ";"); ok {
			if c := html.UnescapeString("&" + name + ";"); c == ";" || !strings.HasSuffix(c, ";") {
				parts[i+1] = c + rest
			}
		}
	}
	return strings.Join(parts, "")
}
