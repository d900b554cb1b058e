package document

import (
	"encoding/json"
	"slices"
	"strings"
)

// sniffBytes is how much of a text is searched for signs of its format.
const sniffBytes = 64 << 10

// isJSON also takes JSON lines, by their first.
func isJSON(text string) bool {
	text = strings.TrimSpace(text)
	if text == "" || text[0] != '{' && text[0] != '[' {
		return false
	}
	first, _, more := strings.Cut(text, "\n")
	return more && text[0] == '{' && json.Valid([]byte(first)) || json.Valid([]byte(text))
}

// isHTMLDocument reports whether text opens as a whole page does.
func isHTMLDocument(text string) bool {
	for {
		text = strings.TrimLeft(text, " \t\r\n")
		switch {
		case strings.HasPrefix(text, "<!--"):
			_, text, _ = strings.Cut(text, "-->")
		case strings.HasPrefix(text, "<?"):
			_, text, _ = strings.Cut(text, ">")
		default:
			const doctype = "<!doctype html"
			return len(text) >= len(doctype) && strings.EqualFold(text[:len(doctype)], doctype) ||
				slices.Contains([]string{"html", "head", "body", "title", "meta"}, tagName(text))
		}
	}
}

// isHTMLFragment tells a piece of a page from Markdown, which may hold tags
// too, and is mangled if taken for HTML.
func isHTMLFragment(text string) bool {
	head := strings.TrimSpace(text[:min(len(text), sniffBytes)])
	if hasMarkdown(head) {
		return false
	}
	if name := tagName(head); name != "" {
		return strings.Contains(name, "-") && strings.Contains(head, "</") || slices.Contains(strings.Fields(
			"a address article aside b blockquote br button center code dd details div dl dt em figure font footer form "+
				"h1 h2 h3 h4 h5 h6 header hr i iframe img label li link main nav noscript ol p picture pre script section "+
				"small span strong style svg table tbody td template th thead tr u ul"), name) ||
			closesBlock(head)
	}
	return !strings.Contains(head, "`") && closesBlock(head)
}

func closesBlock(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc([]string{"</p>", "</div>", "</li>", "</td>", "</h1>", "</h2>", "</body>"},
		func(tag string) bool { return strings.Contains(text, tag) })
}

// hasMarkdown looks for a heading, a fence, a list or a link outside the
// elements whose text is verbatim.
func hasMarkdown(text string) bool {
	verbatim, afterBlank := 0, true
	for line := range strings.Lines(strings.ToLower(text)) {
		if verbatim <= 0 {
			marks, _, spaced := strings.Cut(line, " ")
			plain := !strings.Contains(line, "<")
			if spaced && marks != "" && strings.HasPrefix("######", marks) || strings.HasPrefix(line, "```") ||
				plain && afterBlank && (strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ") || strings.HasPrefix(line, "| ")) ||
				plain && strings.Contains(line, "](http") {
				return true
			}
		}
		for _, name := range [...]string{"pre", "code", "script", "style", "textarea"} {
			verbatim += strings.Count(line, "<"+name) - strings.Count(line, "</"+name)
		}
		afterBlank = strings.TrimSpace(line) == ""
	}
	return false
}

// tagName returns the name of the start tag that text opens with, in lower case.
func tagName(text string) string {
	if !strings.HasPrefix(text, "<") {
		return ""
	}
	head := text[1:min(len(text), 64)]
	end := strings.IndexAny(head, " \t\r\n/>")
	if end < 0 || strings.ContainsAny(head[:end], ":@!?") {
		return ""
	}
	return strings.ToLower(head[:end])
}
