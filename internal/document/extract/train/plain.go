package train

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || r == '_' }

func words(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return !isWordRune(r) })
}

var patterns = sync.OnceValue(func() (p struct{ fence, markup, number *regexp.Regexp }) {
	const target = `\((?:[^()\n]|\([^()\n]*\))*\)`
	p.fence = regexp.MustCompile("^([\\s>]*(?:[-*+]\\s+|\\d+[.)]\\s+)*)(`{3,})[^`]*$")
	p.markup = regexp.MustCompile(`^(?:!\[(?:\\.|[^\[\]\\])*\]` + target + `|\]` + target + `|\[![A-Z]+\]|</?(?:br|sup|sub)>)`)
	p.number = regexp.MustCompile(`^[ \t>]*\d+[.)][ \t]`)
	return p
})

// plainText returns the text of the extractor's Markdown without link targets,
// images and markup, as the benchmarks score it, and its code blocks.
func plainText(markdown string) (text string, code []string) {
	var out, block strings.Builder
	var fence string
	var indent int
	for line := range strings.SplitSeq(markdown, "\n") {
		var m []string
		if strings.Contains(line, "```") {
			m = patterns().fence.FindStringSubmatch(line)
		}
		switch {
		case fence == "" && m != nil:
			fence, indent = m[2], len(m[1])
		case fence == "":
			writeProse(&out, line[len(patterns().number.FindString(line)):])
		case m != nil && m[2] == fence:
			fence, code = "", append(code, block.String())
			block.Reset()
		default:
			out.WriteString(line)
			block.WriteString(line[min(indent, len(line)):] + "\n")
		}
		out.WriteByte('\n')
	}
	return out.String(), code
}

func writeProse(out *strings.Builder, line string) {
	for i := 0; i < len(line); i++ {
		switch c := line[i]; c {
		case '\\':
			if i+1 < len(line) && strings.IndexByte("_`[]<\\", line[i+1]) >= 0 {
				i++
			}
			out.WriteByte(line[i])
		case '`':
			ticks := line[i : len(line)-len(strings.TrimLeft(line[i:], "`"))]
			span, _, _ := strings.Cut(line[i+len(ticks):], ticks)
			out.WriteString(" " + span + " ")
			i += 2*len(ticks) + len(span) - 1
		case '!', ']', '[', '<':
			out.WriteByte(' ')
			i += max(len(patterns().markup.FindString(line[i:]))-1, 0)
		default:
			out.WriteByte(c)
		}
	}
}
