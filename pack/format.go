package pack

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/document/fetch"
)

type format int

const (
	formatMarkdown format = iota
	formatText            // prose, code or logs, where # starts no heading
	formatJSON
	formatHTML
	formatPDF
)

// sniffBytes is how much of a text is searched for signs of its format.
const sniffBytes = 64 << 10

// identify returns the format of res, and its body, decoded unless it is a PDF.
func identify(res *fetch.Resource) (format, string, error) {
	// Readers allow junk before a PDF's signature, but a text may also just mention it.
	head := res.Body[:min(len(res.Body), 1024)]
	labelled := labelledFormat(res)
	if strings.HasPrefix(strings.TrimLeft(head, "\ufeff \t\r\n"), "%PDF-") || labelled == formatPDF && strings.Contains(head, "%PDF-") {
		return formatPDF, res.Body, nil
	}
	text, err := res.Text()
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n") // old Mac line ends would make it all one line
	}
	switch {
	case labelled == formatPDF && (err != nil || !isHTMLDocument(text)): // a login page may stand in for it
		return formatPDF, res.Body, nil
	case err != nil:
		return 0, "", err
	case isJSON(text):
		return formatJSON, text, nil
	case labelled == formatHTML && strings.ContainsAny(text, "<&"), labelled == formatPDF:
		return formatHTML, text, nil
	case labelled == formatHTML:
		return formatMarkdown, text, nil
	case labelled != unlabelled:
		return labelled, text, nil
	case isHTMLDocument(text), (res.Handed || path.Ext(res.Path) == "") && isHTMLFragment(text):
		return formatHTML, text, nil
	case path.Ext(res.Path) != "":
		return formatText, text, nil
	}
	return formatMarkdown, text, nil
}

const unlabelled format = -1

// labelledFormat returns what the media type or else the extension claims.
func labelledFormat(res *fetch.Resource) format {
	switch res.MediaType {
	case "text/html", "application/xhtml+xml":
		return formatHTML
	case "text/markdown", "text/x-markdown":
		return formatMarkdown
	case "application/pdf":
		return formatPDF
	case "application/json":
		return formatJSON
	}
	ext := strings.ToLower(path.Ext(res.Path))
	switch {
	case fetch.IsHTMLExtension(ext):
		return formatHTML
	case fetch.IsMarkdownExtension(ext), res.MediaType == "text/plain" && (ext == "" || strings.HasPrefix(path.Base(res.Path), "llms")):
		return formatMarkdown
	case ext == ".pdf":
		return formatPDF
	case ext == ".json", ext == ".jsonl", ext == ".ndjson":
		return formatJSON
	case res.MediaType == "text/plain":
		return formatText
	}
	return unlabelled
}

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
			level, _ := atxHeading(line)
			plain := !strings.Contains(line, "<")
			if level > 0 && line[0] == '#' || strings.HasPrefix(line, "```") ||
				plain && afterBlank && (strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ") || strings.HasPrefix(line, "| ")) ||
				plain && strings.Contains(line, "](http") {
				return true
			}
		}
		for _, name := range [...]string{"pre", "code", "script", "style", "textarea"} {
			verbatim += strings.Count(line, "<"+name) - strings.Count(line, "</"+name)
		}
		afterBlank = isBlank(line)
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
