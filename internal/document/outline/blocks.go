package outline

import (
	"iter"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/document/pdf"
)

// Block is a stretch of Markdown that is read as one: a heading, a paragraph, a
// list, a table or fenced code, with the blank lines after it.
type Block struct {
	Start, End int
	Level      int    // of a heading, and otherwise zero
	Title      string // of a heading
	OpenFence  string // set when the text ends inside fenced code
}

// LeadsIn reports whether b belongs with what follows it.
func (b Block) LeadsIn(text string) bool {
	return b.Level > 0 || strings.HasPrefix(text[b.Start:], pdf.MarkerPrefix)
}

// Blocks cuts all of text into blocks. An indented line never starts one, which
// keeps indented code, and the parts of a list item, together.
func Blocks(text string) iter.Seq[Block] {
	return func(yield func(Block) bool) {
		b := Block{End: len(FrontMatter(text))}
		ended, lines := b.End > 0, 0 // whether b takes only blank and indented lines now; how many it has
		for line := range strings.Lines(text[b.End:]) {
			switch level, title := atxHeading(line); {
			case b.OpenFence != "":
				if closesFence(line, b.OpenFence) {
					b.OpenFence, ended = "", true
				}
			case isBlank(line):
				ended = b.End > b.Start && (ended || lines > 0)
			case !ended && lines == 1 && underlineLevel(line) > 0 && !isListItem(text[b.Start:]):
				b.Level, b.Title, ended = underlineLevel(line), strings.TrimSpace(text[b.Start:b.End]), true
			default:
				fence := opensFence(line)
				indented := line[0] == '\t' || strings.HasPrefix(line, "  ")
				if b.End > b.Start && (ended && b.Level > 0 || !indented && (ended || level > 0 || fence != "")) {
					if !yield(b) {
						return
					}
					b, lines = Block{Start: b.End, End: b.End}, 0
				}
				if lines == 0 && !indented {
					b.Level, b.Title = level, title
				}
				b.OpenFence, ended = fence, b.Level > 0
				lines++
			}
			b.End += len(line)
		}
		if b.End > b.Start {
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

// FrontMatter returns the YAML header that text starts with, if any.
func FrontMatter(text string) string {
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

// Title returns the title in the front matter, or else the first top-level heading.
func Title(text string) string {
	const titleBytes = 64 << 10 // how far a heading is looked for
	for line := range strings.Lines(FrontMatter(text)) {
		if title, ok := strings.CutPrefix(line, "title:"); ok {
			return strings.Trim(title, " \t\r\n\"'")
		}
	}
	for b := range Blocks(text[:min(len(text), titleBytes)]) {
		if b.Level == 1 {
			return DropLinks(b.Title)
		}
	}
	return ""
}

// Seam returns the last place up to offset, the start of a line in b, at which b can be cut: never inside a table or a listing.
func (b Block) Seam(text string, offset int) int {
	seam, at, fence := b.Start, b.Start, ""
	for line := range strings.Lines(text[b.Start:b.End]) {
		if at > offset {
			break
		}
		if fence == "" && !strings.HasPrefix(line, "|") {
			seam = at
		}
		fence, at = fenceAfter(line, fence), at+len(line)
	}
	return seam
}

// fenceAfter returns the fence that is open after line, given the one that was open before it.
func fenceAfter(line, fence string) string {
	switch {
	case fence == "":
		return opensFence(line)
	case closesFence(line, fence):
		return ""
	}
	return fence
}
