package pack

import (
	"iter"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/document/pdf"
)

// block is a stretch of Markdown that is read as one: a heading, a paragraph, a
// list, a table or fenced code, with the blank lines after it.
type block struct {
	start, end int
	level      int    // of a heading, and otherwise zero
	title      string // of a heading
	openFence  string // set when the text ends inside fenced code
}

// leadsIn reports whether b belongs with what follows it.
func (b block) leadsIn(text string) bool {
	return b.level > 0 || strings.HasPrefix(text[b.start:], pdf.MarkerPrefix)
}

// blocks cuts all of text into blocks. An indented line never starts one, which
// keeps indented code, and the parts of a list item, together.
func blocks(text string) iter.Seq[block] {
	return func(yield func(block) bool) {
		b := block{end: len(frontMatter(text))}
		ended, lines := b.end > 0, 0 // whether b takes only blank and indented lines now; how many it has
		for line := range strings.Lines(text[b.end:]) {
			switch level, title := atxHeading(line); {
			case b.openFence != "":
				if closesFence(line, b.openFence) {
					b.openFence, ended = "", true
				}
			case isBlank(line):
				ended = b.end > b.start && (ended || lines > 0)
			case !ended && lines == 1 && underlineLevel(line) > 0 && !isListItem(text[b.start:]):
				b.level, b.title, ended = underlineLevel(line), strings.TrimSpace(text[b.start:b.end]), true
			default:
				fence := opensFence(line)
				indented := line[0] == '\t' || strings.HasPrefix(line, "  ")
				if b.end > b.start && (ended && b.level > 0 || !indented && (ended || level > 0 || fence != "")) {
					if !yield(b) {
						return
					}
					b, lines = block{start: b.end, end: b.end}, 0
				}
				if lines == 0 && !indented {
					b.level, b.title = level, title
				}
				b.openFence, ended = fence, b.level > 0
				lines++
			}
			b.end += len(line)
		}
		if b.end > b.start {
			yield(b)
		}
	}
}

func isBlank(line string) bool { return strings.TrimLeft(line, " \t\r\n") == "" }

func isListItem(text string) bool { return listMarkerLen(text) > 0 }

func listMarkerLen(s string) int {
	n := len(s) - len(strings.TrimLeft(s, "0123456789"))
	marks := "-*+"
	if n > 0 {
		marks = ".)"
	}
	if len(s) > n+1 && strings.IndexByte(marks, s[n]) >= 0 && s[n+1] == ' ' {
		return n + 2
	}
	return 0
}

func atxHeading(line string) (level int, title string) {
	line = strings.TrimPrefix(line, " ")
	rest := strings.TrimLeft(line, "#")
	level = len(line) - len(rest)
	if level == 0 || level > 6 || rest == "" || rest[0] != ' ' && rest[0] != '\t' {
		return 0, ""
	}
	title = strings.TrimSpace(rest)
	if open := strings.TrimRight(title, "#"); strings.HasSuffix(open, " ") {
		title = strings.TrimSpace(open)
	}
	return level, title
}

// underlineLevel returns the level that a line of = or - gives the line above it.
func underlineLevel(line string) int {
	switch line = strings.TrimRight(line, " \r\n"); {
	case len(line) < 2:
	case strings.Trim(line, "=") == "":
		return 1
	case strings.Trim(line, "-") == "":
		return 2
	}
	return 0
}

// opensFence returns the fence that line opens, with the indentation that a closing one may have.
func opensFence(line string) string {
	s := strings.TrimLeft(line, " \t")
	for n := listMarkerLen(s); n > 0; n = listMarkerLen(s) {
		s = strings.TrimLeft(s[n:], " ")
	}
	if !strings.HasPrefix(s, "```") && !strings.HasPrefix(s, "~~~") {
		return ""
	}
	info := strings.TrimLeft(s, s[:1])
	if s[0] == '`' && strings.Contains(info, "`") {
		return "" // a code span
	}
	return strings.Repeat(" ", len(line)-len(s)) + s[:len(s)-len(info)]
}

func closesFence(line, fence string) bool {
	marks, s := strings.TrimLeft(fence, " "), strings.TrimLeft(line, " \t")
	return strings.HasPrefix(s, marks) && len(line)-len(s) < len(fence)-len(marks)+4 && isBlank(strings.TrimLeft(s, marks[:1]))
}

// frontMatter returns the YAML header that text starts with, if any.
func frontMatter(text string) string {
	end := 0
	for line := range strings.Lines(text) {
		isRule := strings.TrimRight(line, " \r\n") == "---"
		switch {
		case end == 0 && !isRule, end > 0 && end <= len("---\r\n") && !strings.Contains(line, ":"):
			return ""
		case end > 0 && isRule:
			return text[:end+len(line)]
		}
		end += len(line)
	}
	return ""
}

// markdownTitle returns the title in the front matter, or else the first top-level heading.
func markdownTitle(text string) string {
	const titleBytes = 64 << 10 // how far a heading is looked for
	for line := range strings.Lines(frontMatter(text)) {
		if title, ok := strings.CutPrefix(line, "title:"); ok {
			return strings.Trim(title, " \t\r\n\"'")
		}
	}
	for b := range blocks(text[:min(len(text), titleBytes)]) {
		if b.level == 1 {
			return dropLinks(b.title)
		}
	}
	return ""
}
