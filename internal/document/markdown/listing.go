package markdown

import (
	"bytes"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

// listing is the text of a code block, without what a highlighter has added to it.
type listing struct {
	*Document
	text    []byte
	changes []change
	header  dom.ID // a bar that names the language or the file
}

// change is a part of a listing that is marked as removed or added.
type change struct {
	from, to int
	sign     byte
}

// CodeText returns the lines of code block n, without line numbers, pop-ups and copy buttons.
func (d *Document) CodeText(n dom.ID) string {
	text, _, _ := d.readCode(n)
	return text
}

// readCode also returns the text of the block's header, and whether the lines were given the signs of a diff.
func (d *Document) readCode(n dom.ID) (text, header string, isDiff bool) {
	l := listing{Document: d}
	if text = d.codeOutsideText(n); text == "" {
		l.header = d.codeHeader(n)
		l.children(n)
		text, isDiff = l.withSigns()
	}
	if l.header != dom.Root {
		bar := listing{Document: d}
		bar.children(l.header)
		header = strings.Join(strings.Fields(string(bar.text)), " ")
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	text = strings.TrimRight(strings.ReplaceAll(text, "\u00a0", " "), " \t\n")
	indent := len(text) - len(strings.TrimLeft(text, " \t\n"))
	return text[strings.LastIndexByte(text[:indent], '\n')+1:], header, isDiff
}

func (l *listing) children(n dom.ID) {
	afterLine := false // a line element has just ended its line
	for c := range l.Children(n) {
		switch tag := l.Tag(c); {
		case tag == dom.Text && l.Tag(n) == atom.Xmp:
			l.text = append(l.text, l.Source(c)...)
		case tag == dom.Text:
			text := l.Data(c)
			if afterLine {
				text = strings.TrimPrefix(strings.TrimPrefix(text, "\r"), "\n")
			}
			l.text, afterLine = append(l.text, text...), false
		case tag == atom.Br:
			if !afterLine {
				l.text = append(l.text, '\n')
			}
			afterLine = false
		case c == l.header:
			afterLine = true
		case tag == dom.Raw || tag == atom.Button || tag == atom.Svg || tag == atom.Textarea || tag == atom.Template:
		default:
			afterLine = l.element(c)
		}
	}
}

// element reports whether it ended a line that had no line break of its own.
func (l *listing) element(n dom.ID) (endedLine bool) {
	class, tag := l.Attr(n, "class"), l.Tag(n)
	if h := classHint(class); (h == hintGutter || l.standsLikeGutter(n)) && l.isLineNumbers(n) || h == hintControl || h == hintScreenReader {
		return false
	}
	isBlock := dom.IsBlock(tag) && !isCell(tag)
	isLine := isBlock || isLineClass(class)
	if l.isPopup(n, class) {
		return false
	}
	if isBlock && len(l.text) > 0 && l.text[len(l.text)-1] != '\n' {
		l.text = append(l.text, '\n')
	}
	start := len(l.text)
	l.text = append(l.text, l.scriptSign(n, l.text)...)
	if text := l.protectedText(n); text != "" {
		l.text = append(l.text, text...)
	} else {
		l.children(n)
	}
	if sign := l.changeSign(n, class); sign != 0 {
		l.changes = append(l.changes, change{start, len(l.text), sign})
	}
	if isLine && !bytes.HasSuffix(l.text[start:], []byte("\n")) {
		l.text = append(l.text, '\n')
		return true
	}
	return false
}

func isLineClass(class string) bool {
	return hasClass(class, "line") || hasClass(class, "block") || hasClass(class, "code-line")
}

// scriptSign returns what stands in code, where no tag can, for a raised or lowered element after the given text.
func (d *Document) scriptSign(n dom.ID, before []byte) string {
	if len(before) == 0 || isBlank(before[len(before)-1]) || d.TextSize(n) == 0 {
		return ""
	}
	switch d.Tag(n) {
	case atom.Sup:
		return "^"
	case atom.Sub:
		return "_"
	}
	return ""
}

// isPopup reports whether n, inside code, shows only while the pointer is over a token.
func (d *Document) isPopup(n dom.ID, class string) bool {
	source := d.Source(n)
	if !str.ContainsAny(source, "op", "tip", "Tip", "over", "hidden", "none") {
		return false
	}
	_, isPopover := d.Lookup(n, "popover")
	if isPopover || d.Attr(n, "role") == "tooltip" {
		return true
	}
	parent := d.Parent(n)
	_, isHidden := d.Lookup(n, "hidden")
	if isHidden || styleLook(d.Attr(n, "style")).has(hidden) {
		// Folded lines are still part of the listing.
		return !isLineClass(class) && (!dom.IsBlock(d.Tag(n)) || d.Tag(parent) == atom.Span) && d.TextSize(n) < d.TextSize(parent) || namesPopup(class)
	}
	if !namesPopup(class) || dom.HasWord(class, "has", "with", "trigger", "target", "anchor") {
		return false
	}
	// The same names go to the element around both a token and its pop-up.
	inner := 0
	for c := range d.Children(n) {
		if namesPopup(d.Attr(c, "class")) || d.Attr(c, "role") == "tooltip" {
			inner += d.TextSize(c)
		}
	}
	if inner > 0 && inner < d.TextSize(n) {
		return false
	}
	besideToken := d.Tag(parent) != atom.Code && d.Tag(parent) != atom.Pre && d.TextSize(n) < d.TextSize(parent) &&
		!dom.IsBlock(d.Tag(parent)) && !isLineClass(d.Attr(parent, "class"))
	return besideToken || dom.HasWord(class, "content", "container", "text", "tooltiptext", "body", "info", "popup")
}

func namesPopup(class string) bool {
	return dom.HasWord(class, "popup", "popover", "popper", "tooltip", "tooltiptext", "hovercard", "quickinfo") ||
		dom.HasWord(class, "hover") && !strings.Contains(class, "hover:") && dom.HasWord(class, "info", "card", "content", "type", "doc", "docs", "box")
}

// changeSign returns '-' for an element that is marked as removed, '+' for one that is added, and otherwise 0.
func (d *Document) changeSign(n dom.ID, class string) byte {
	names := class
	if strings.Contains(d.Source(n), "data-") {
		for name, value := range d.Attrs(n) {
			if strings.HasPrefix(name, "data-") && (value == "" || value == "true" || dom.HasWord(name, "diff", "type", "change", "highlight")) {
				names += " " + name + " " + value + " "
			}
		}
	}
	switch tag := d.Tag(n); {
	case dom.HasWord(class, "char"):
		// It only points out what differs in a line, whose own mark or pane says which version it is.
	case tag == atom.Del, tag == atom.S, tag == atom.Strike, class == "gd", strings.Contains(names, " - "),
		dom.HasWord(names, "del", "deleted", "deletion", "remove", "removed", "minus") && !dom.HasWord(names, "operator", "keyword"):
		return '-'
	case tag == atom.Ins, class == "gi", strings.Contains(names, " + "),
		dom.HasWord(names, "ins", "inserted", "insertion", "add", "added", "addition", "plus") && !dom.HasWord(names, "operator", "keyword"):
		return '+'
	}
	return 0
}

// withSigns returns the listing as a unified diff if only its colours say that some of it is removed.
// One that only gains lines is true as it stands.
func (l *listing) withSigns() (text string, isDiff bool) {
	if len(l.changes) == 0 {
		return string(l.text), false
	}
	signs := make([]byte, len(l.text))
	for _, c := range l.changes {
		for i := c.from; i < c.to; i++ {
			signs[i] = c.sign
		}
	}
	var out []byte
	var removes, unsigned bool
	for line := range bytes.Lines(l.text) {
		marks := signs[:len(line)]
		signs = signs[len(line):]
		line = bytes.TrimRight(line, "\r\n")
		before, after := without(line, marks, '+'), without(line, marks, '-')
		if len(before) == len(line) && len(after) == len(line) {
			out = append(append(append(out, ' '), line...), '\n')
			continue
		}
		removes = removes || len(after) < len(line)
		for i, version := range [2][]byte{before, after} {
			if bare := bytes.TrimSpace(version); len(bare) > 0 {
				unsigned = unsigned || bare[0] != "-+"[i] && bare[0] != "<>"[i]
				out = append(append(append(out, "-+"[i]), version...), '\n')
			}
		}
	}
	if !removes || !unsigned {
		return string(l.text), false
	}
	return string(out), true
}

func without(line, marks []byte, sign byte) []byte {
	var kept []byte
	for i, c := range line {
		if marks[i] != sign {
			kept = append(kept, c)
		}
	}
	return kept
}

// codeHeader returns the bar at the top of code block n that names its language or its file, if it has one.
func (d *Document) codeHeader(n dom.ID) dom.ID {
	first := n + 1
	for first < d.End(n) && (d.TextSize(first) == 0 || d.TextSize(first) == d.TextSize(n) || d.Tag(first) == atom.Button) {
		if d.Tag(first) == atom.Button {
			first = d.End(first) - 1
		}
		first++
	}
	if first == d.End(n) || d.Tag(first) == dom.Text || d.Tag(first) == atom.Code || d.TextSize(first) > maxControl {
		return dom.Root
	}
	class := d.Attr(first, "class")
	isBar := dom.IsBlock(d.Tag(first)) && !dom.HasWord(class, "line")
	code := d.Find(n, atom.Code)
	beforeCode := code >= d.End(first) && d.text[code]-d.text[d.End(first)] <= int32(len("Copy code")) && d.text[d.End(n)]-d.text[d.End(code)] <= int32(len("Copy code"))
	named := dom.HasWord(class, "header", "head", "toolbar", "bar", "title", "label", "lang", "language", "filename", "caption") && !dom.HasWord(class, "token", "hljs")
	if isBar && (beforeCode || named) || beforeCode && named || (beforeCode || named) && isLanguage(strings.ToLower(d.Text(first))) {
		return first
	}
	return dom.Root
}
