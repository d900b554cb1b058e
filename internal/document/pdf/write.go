package pdf

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// monoWidth is the width of a character of a monospaced font, in font sizes.
const monoWidth = 0.6

func writeHeading(out *strings.Builder, b block, level int) {
	out.WriteString(strings.Repeat("#", level) + " " + b[0].text)
	for i, l := range b[1:] {
		out.WriteString(joint(b[i], l) + l.text)
	}
}

// writeParagraph joins lines that were wrapped, and keeps the breaks that were meant.
func writeParagraph(out *strings.Builder, b block, keepBreaks bool) {
	right := math.Inf(-1)
	for _, l := range b {
		right = max(right, l.right)
	}
	for i, l := range b {
		text, startsLine := withoutLeader(l.text), i == 0
		if i > 0 {
			prev := b[i-1]
			startsLine = !prev.hyphenated && (keepBreaks || endsEarly(prev, l, right))
			if startsLine {
				out.WriteByte('\n')
			} else {
				out.WriteString(joint(prev, l))
			}
		}
		if n := bulletLen(text); startsLine && n > 0 {
			text = "- " + strings.TrimLeft(text[n:], " ")
		} else if bare := strings.TrimLeft(text, " "); startsLine && opensMarkup(bare) {
			text = `\` + bare
		}
		out.WriteString(text)
	}
	if b[len(b)-1].hyphenated {
		out.WriteByte('-')
	}
}

// opensMarkup reports text that would be read as a heading, a fence or a page marker.
func opensMarkup(text string) bool {
	for _, prefix := range []string{"#", "```", "~~~", "<!--", "---", "==="} {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// endsEarly reports whether prev was ended on purpose: it is a row, or the next word had room on it.
func endsEarly(prev, next line, right float64) bool {
	if isSpread(prev) || isSpread(next) || hasLeader(prev.text) {
		return true
	}
	word, _, _ := strings.Cut(next.text, " ")
	if rest := strings.TrimLeft(word, "0123456789"); rest != word && (rest == "." || rest == ")") {
		return true // a numbered item
	}
	first, _ := utf8.DecodeRuneInString(word)
	switch {
	case next.y > prev.y, unicode.IsLower(first) && !endsSentence(prev.text):
		return false
	case isUnspaced(first):
		word = string(first)
	}
	return right-prev.right > next.size*(monoWidth*float64(len(word))+2)
}

// joint returns what stands between two wrapped lines.
func joint(prev, next line) string {
	last, _ := utf8.DecodeLastRuneInString(prev.text)
	first, _ := utf8.DecodeRuneInString(next.text)
	switch {
	case prev.hyphenated:
		// Typesetters split plain words, not names or words that have a hyphen already.
		word := prev.text[strings.LastIndexByte(prev.text, ' ')+1:]
		if strings.ContainsAny(word, "-/") || unicode.IsLower(last) != unicode.IsLower(first) || !unicode.IsLetter(first) {
			return "-"
		}
		return ""
	case isUnspaced(last) && isUnspaced(first):
		return ""
	}
	return " "
}

func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) || 0x3000 <= r && r < 0x3100 || 0xFF00 <= r && r < 0xFF66
}

func withoutLeader(text string) string {
	for _, leader := range []string{". . . . .", "......"} {
		if before, after, ok := strings.Cut(text, leader); ok {
			return strings.TrimRight(before, ". ") + " … " + strings.TrimLeft(after, ". ")
		}
	}
	return text
}

// writeCode fences a listing, and rebuilds its indentation and blank lines from where its lines stand.
func writeCode(out *strings.Builder, b block) {
	const maxIndent = 80
	left, fence := b[0].left, "```"
	for _, l := range b {
		left = min(left, l.left)
		for strings.Contains(l.text, fence) {
			fence += fence
		}
	}
	out.WriteString(fence + "\n")
	for i, l := range b {
		if i > 0 && b[i-1].y-l.y > 1.9*l.size {
			out.WriteByte('\n')
		}
		indent := int(math.Round((l.left - left) / (monoWidth * l.size)))
		out.WriteString(strings.Repeat(" ", max(0, min(indent, maxIndent))) + l.text)
		if l.hyphenated {
			out.WriteByte('-')
		}
		out.WriteByte('\n')
	}
	out.WriteString(fence)
}
