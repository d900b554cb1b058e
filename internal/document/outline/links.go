package outline

import (
	"iter"
	"strings"
)

// DropLinks replaces the inline links and images of Markdown with their text. Code is left alone.
func DropLinks(text string) string {
	if !strings.Contains(text, "](") {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	fence, inIndentedCode, afterBlank := "", false, true
	for line := range strings.Lines(text) {
		indented := line[0] == '\t' || strings.HasPrefix(line, "    ")
		inIndentedCode = indented && (inIndentedCode || afterBlank && !isListItem(strings.TrimLeft(line, " \t")))
		unquoted := line
		for strings.HasPrefix(unquoted, ">") {
			unquoted = strings.TrimPrefix(unquoted[1:], " ")
		}
		if fence != "" {
			if closesFence(unquoted, fence) {
				fence = ""
			}
		} else if fence = opensFence(unquoted); fence == "" && !inIndentedCode {
			line = dropLineLinks(line)
		}
		out.WriteString(line)
		afterBlank = isBlank(line)
	}
	return out.String()
}

func dropLineLinks(line string) string {
	if !strings.Contains(line, "](") {
		return line
	}
	var opens []int // of brackets that are not closed yet
	drop := make([]bool, len(line))
	ticks := 0 // the length of the run that opened the code span we are in
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '`':
			n := len(line[i:]) - len(strings.TrimLeft(line[i:], "`"))
			switch ticks {
			case 0:
				ticks = n
			case n:
				ticks = 0
			}
			i += n - 1
		case ticks > 0:
		case c == '\\':
			i++
		case c == '[':
			opens = append(opens, i)
		case c == ']' && len(opens) > 0:
			open := opens[len(opens)-1]
			opens = opens[:len(opens)-1]
			n := targetLen(line[i+1:])
			if n == 0 {
				continue
			}
			drop[open] = true
			if open > 0 && line[open-1] == '!' {
				drop[open-1] = true
			}
			for j := i; j <= i+n; j++ {
				drop[j] = true
			}
			i += n
		}
	}
	kept := make([]byte, 0, len(line))
	for i := range len(line) {
		if !drop[i] {
			kept = append(kept, line[i])
		}
	}
	return string(kept)
}

// targetLen returns the length of the "(target)" that s starts with, or zero.
func targetLen(s string) int {
	const maxDepth = 4 // also keeps a line of unclosed targets linear
	if !strings.HasPrefix(s, "(") {
		return 0
	}
	for i, depth := 0, 0; i < len(s) && depth <= maxDepth; i++ {
		switch s[i] {
		case '\\':
			i++
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// Links yields the text and the target of each inline link in Markdown.
func Links(text string) iter.Seq2[string, string] {
	return func(yield func(text, target string) bool) {
		for {
			before, after, found := strings.Cut(text, "](")
			if !found {
				return
			}
			open, n := strings.LastIndexByte(before, '['), targetLen(text[len(before)+1:min(len(text), len(before)+maxTarget)])
			text = after
			if open < 0 || n == 0 {
				continue
			}
			target, _, _ := strings.Cut(after[:n-2], ` "`)
			if !yield(before[open+1:], strings.Trim(target, "<> ")) {
				return
			}
		}
	}
}

// maxTarget is longer than any address that is worth following.
const maxTarget = 2048
