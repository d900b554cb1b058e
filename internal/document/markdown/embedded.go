package markdown

import (
	"encoding/hex"
	"html"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

// protectedPath is where Cloudflare points the links to addresses that it encodes.
const protectedPath = "/cdn-cgi/l/email-protection"

// protectedText returns the text that Cloudflare's script puts in the place of n, or "".
// It encodes whatever looks like an e-mail address, such as "react@19.1.0".
func (d *Document) protectedText(n dom.ID) string {
	if !strings.Contains(d.Source(n), "data-cfemail") {
		return ""
	}
	return unprotect(d.Attr(n, "data-cfemail"))
}

// unprotect decodes hexadecimal bytes, the first of which is a key for the rest.
func unprotect(encoded string) string {
	b, err := hex.DecodeString(encoded)
	if err != nil || len(b) < 2 {
		return ""
	}
	for i := range b[1:] {
		b[i+1] ^= b[0]
	}
	if !utf8.Valid(b[1:]) {
		return ""
	}
	return html.UnescapeString(string(b[1:]))
}

// isSnippet reports whether form field n offers its text for copying, rather than asking for some.
func (d *Document) isSnippet(n dom.ID) bool {
	_, fixed := d.Lookup(n, "readonly")
	if d.Tag(n) == atom.Textarea {
		_, disabled := d.Lookup(n, "disabled")
		fixed = fixed || disabled || d.Attr(n, "aria-readonly") == "true" || dom.HasWord(d.Attr(n, "class"), "code", "snippet")
	} else if fixed {
		kind := d.Attr(n, "type")
		fixed = (kind == "" || kind == "text" || kind == "url") && !dom.HasWord(d.Attr(n, "class")+" "+d.Attr(n, "id"), "share", "embed", "permalink", "select", "dropdown", "date")
	}
	if !fixed {
		return false
	}
	_, isHidden := d.Lookup(n, "hidden")
	if isHidden || styleLook(d.Attr(n, "style")).has(hidden) || d.Attr(n, "aria-hidden") == "true" || hasClass(d.Attr(n, "class"), "hidden") {
		return false
	}
	return strings.ContainsFunc(d.codeOutsideText(n), unicode.IsLetter)
}

// isDiagram reports whether n is a Mermaid diagram, as source or as drawn.
func (d *Document) isDiagram(n dom.ID) bool {
	source := d.Source(n)
	if !strings.Contains(source, "ermaid") {
		return d.Tag(n) == atom.Svg && strings.Contains(source, "aria-roledescription") && strings.Contains(source, "graphics-document")
	}
	switch d.Tag(n) {
	case atom.Script:
		return strings.Contains(d.Attr(n, "type"), "mermaid")
	case atom.Svg:
		return dom.HasWord(d.Attr(n, "id")+" "+d.Attr(n, "class"), "mermaid")
	case atom.Div, atom.Pre, atom.Figure, atom.Section, dom.Custom:
		_, hasSource := d.Lookup(n, "data-mermaid")
		if !hasSource && !dom.HasWord(d.Name(n)+" "+d.Attr(n, "class")+" "+d.Attr(n, "data-type"), "mermaid") {
			return false
		}
		// A wrapper leaves it to the element inside.
		return d.diagramSource(n) != "" || d.Tag(min(n+1, d.End(n)-1)) == dom.Text && isMermaid(d.Source(n+1)) ||
			d.Find(n, atom.Svg) != dom.Root && d.TextSize(d.Find(n, atom.Svg)) == d.TextSize(n)
	}
	return false
}

// isMermaid reports whether text starts as the source of a diagram does.
func isMermaid(text string) bool {
	for word := range strings.FieldsSeq(text) {
		word, _, _ = strings.Cut(strings.TrimRight(word, ";:"), "-v2")
		switch word {
		case "graph", "flowchart", "gantt", "pie", "journey", "gitGraph", "mindmap", "timeline", "quadrantChart", "kanban", "---":
			return true
		}
		return strings.HasSuffix(word, "Diagram") || strings.HasSuffix(word, "-beta") || strings.HasPrefix(word, "%%") || strings.HasPrefix(word, "C4")
	}
	return false
}

// diagramSource returns the source that a drawn diagram keeps in an attribute, or "".
func (d *Document) diagramSource(n dom.ID) string {
	for name, value := range d.Attrs(n) {
		if name != "class" && name != "id" && strings.ContainsAny(value, "\n;") && isMermaid(d.Attr(n, name)) {
			return d.Attr(n, name)
		}
	}
	return ""
}

// codeOutsideText returns the lines of a code block that are not its text: a field's value,
// or the source or else the labels of a diagram. For any other block it returns "".
func (d *Document) codeOutsideText(n dom.ID) string {
	switch {
	case d.Tag(n) == atom.Input:
		return d.Attr(n, "value")
	case d.Tag(n) == atom.Textarea, d.Tag(n) == atom.Script:
		return html.UnescapeString(d.Script(n))
	case !d.isDiagram(n):
		return ""
	}
	if source := d.diagramSource(n); source != "" || d.Tag(n) != atom.Svg && d.Find(n, atom.Svg) == dom.Root {
		return source
	}
	var labels []string
	for c := n + 1; c < d.End(n); c++ {
		if tag := d.Tag(c); tag != dom.Text && d.TextSize(c) > 0 && (tag == atom.Foreignobject || d.Name(c) == "text") {
			labels = append(labels, d.Text(c))
			c = d.End(c) - 1
		}
	}
	return strings.Join(labels, "\n")
}
