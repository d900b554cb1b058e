package markdown

import (
	"bytes"
	"cmp"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

// isCodeBlock reports whether a code element without a pre is styled as a block of lines.
func (d *Document) isCodeBlock(n dom.ID) bool {
	parent := d.Parent(n)
	if d.TextSize(n) != d.TextSize(parent) || !dom.IsBlock(d.Tag(parent)) || isCell(d.Tag(parent)) {
		return false
	}
	for c := n + 1; c < d.End(n); c++ {
		if tag := d.Tag(c); tag == atom.Br || tag == atom.Div ||
			tag == dom.Text && d.Tag(parent) != atom.Li && strings.Contains(strings.TrimSpace(d.Source(c)), "\n") {
			return true
		}
	}
	return false
}

// isStyledCode reports whether an element that is monospaced, or keeps its white space, is a listing rather than a message or a poem.
func (d *Document) isStyledCode(n dom.ID) bool {
	const levels = 3
	var lines, indented bool
	spaced := d.looks[n].has(keepsSpaces)
	mono := d.Tag(n) == atom.Code || d.Tag(n) == atom.Samp || d.Tag(n) == atom.Tt || dom.HasWord(d.Attr(n, "class"), "code", "codeblock", "terminal", "console")
	for at, level := n, 0; level < levels; at, level = d.Parent(at), level+1 {
		mono = mono || d.looks[at].has(monospace)
	}
	for c := n + 1; c < d.End(n); c++ {
		switch tag := d.Tag(c); {
		case tag == atom.P, tag == atom.Pre, tag == atom.Table, isList(tag), dom.HeadingLevel(tag) > 0:
			return false
		case tag == dom.Text:
			inner := d.text[c] > d.text[n] && d.text[c+1] < d.text[d.End(n)]
			text := d.Source(c)
			if !inner {
				text = strings.TrimSpace(text)
			}
			lines = lines || strings.Contains(text, "\n")
			indented = indented || str.ContainsAny(text, "\n  ", "\n\t")
		case tag == atom.Br, tag == atom.Div:
			lines = true
			spaced = spaced || styleLook(d.Attr(c, "style")).has(keepsSpaces) || c+1 < d.End(n) && strings.HasPrefix(strings.TrimSpace(d.Source(c+1)), "&nbsp;&nbsp;")
		case d.TextSize(c) == d.TextSize(n):
			mono = mono || tag == atom.Code || styleLook(d.Attr(c, "style")).has(monospace)
		}
	}
	return lines && spaced && (mono || indented && d.looks[n].has(unwrapped))
}

// isLineNumbers reports whether an element with the class of a gutter holds only numbers.
func (d *Document) isLineNumbers(n dom.ID) bool {
	if tag := d.Tag(n); tag == atom.Pre || tag == atom.Code {
		return false
	}
	for c := n + 1; c < d.End(n); c++ {
		if d.Tag(c) == dom.Text && strings.Trim(d.Data(c), "0123456789 \t\r\n\u00a0") != "" {
			return false
		}
	}
	return true
}

// standsLikeGutter reports whether n, whatever its class, is set apart from the code that follows it on its line.
func (d *Document) standsLikeGutter(n dom.ID) bool {
	const maxDigits = 5
	line := d.Parent(n)
	if n != line+1 || d.TextSize(n) == 0 || d.TextSize(n) > maxDigits {
		return false
	}
	isBox := d.Tag(line) == atom.Div && d.End(n) < d.End(line) && d.Tag(d.End(n)) == atom.Div && d.End(d.End(n)) == d.End(line)
	return isBox || str.ContainsAny(d.Source(n), "user-select:none", "user-select: none", "select-none")
}

// language returns the language that code block n, its code element or its wrappers name.
func (d *Document) language(n dom.ID) string {
	const wrappers = 4
	if code := d.Find(n, atom.Code); code != dom.Root {
		if lang := d.languageOf(code, true); lang != "" {
			return lang
		}
	}
	for level, at := 0, n; level <= wrappers && at != dom.Root; level, at = level+1, d.Parent(at) {
		if d.TextSize(at) > 2*d.TextSize(n)+maxControl {
			break
		}
		if lang := d.languageOf(at, level <= 1); lang != "" {
			return lang
		}
	}
	return ""
}

// languageOf reads one element's attributes. With bare, a class that is just a language's name counts.
func (d *Document) languageOf(n dom.ID, bare bool) string {
	var found string
	for name, value := range d.Attrs(n) {
		switch name {
		case "data-lang", "data-language", "data-code-language", "data-enlighter-language", "data-tagsearch-lang", "language", "syntax":
			if lang := cleanLanguage(value); lang != "" {
				return lang
			}
		case "lang":
			if bare && isLanguage(value) {
				found = value
			}
		case "class":
			if lang := languageInClass(strings.ToLower(value), bare); lang != "" {
				found = lang
			}
		}
	}
	return found
}

func languageInClass(class string, bare bool) string {
	var found, previous string
	for c := range strings.FieldsSeq(class) {
		for _, prefix := range []string{"language-", "lang-", "lang:", "highlight-source-", "highlight-text-", "highlight-", "brush:", "src-"} {
			if rest, ok := strings.CutPrefix(c, prefix); ok && cleanLanguage(rest) != "" {
				return cleanLanguage(rest)
			}
		}
		if previous == "brush:" || previous == "sourcecode" && c != "numbersource" || bare && isLanguage(strings.TrimPrefix(c, "sp-")) {
			found = cleanLanguage(strings.TrimPrefix(c, "sp-"))
		}
		previous = c
	}
	return found
}

// cleanLanguage returns a name that is safe after a fence, or "" for one that names no language.
func cleanLanguage(name string) string {
	const longest = 24
	name = strings.ToLower(strings.TrimSuffix(name, ";"))
	switch name {
	case "default", "none", "plain", "plaintext", "undefined", "null", "auto", "generic", "override", "wrapper", "container", "code", "en":
		return ""
	}
	if len(name) > longest || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789+#-_.") != "" {
		return ""
	}
	return name
}

func isLanguage(name string) bool {
	switch name {
	case "bash", "c", "clojure", "console", "cpp", "csharp", "css", "dart", "diff", "dockerfile", "elixir", "erlang", "go",
		"graphql", "haskell", "html", "http", "ini", "java", "javascript", "js", "json", "jsx", "kotlin", "lua", "makefile",
		"markdown", "mermaid", "nginx", "perl", "php", "powershell", "python", "r", "ruby", "rust", "scala", "scss", "sh",
		"shell", "sql", "swift", "toml", "ts", "tsx", "typescript", "xml", "yaml", "zig":
		return true
	}
	return false
}

// backticks returns a run of backticks, at least least long, that is longer than any in text.
func backticks(text string, least int) string {
	run := 0
	for i := range len(text) {
		if text[i] != '`' {
			run = 0
			continue
		}
		run++
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

func (w *writer) codeBlock(n dom.ID) {
	text, header, isDiff := w.readCode(n)
	if text == "" {
		return
	}
	w.endParagraph()
	if w.flat != notFlat {
		w.codeSpan(text)
		w.endParagraph()
		return
	}
	language := w.language(n)
	if named := strings.ToLower(header); isLanguage(named) || named == language {
		language = cmp.Or(language, named)
	} else {
		w.text(header)
		w.endParagraph()
	}
	switch {
	case isDiff:
		language = "diff"
	case w.isDiagram(n) && isMermaid(text):
		language = "mermaid"
	case w.isDiagram(n):
		language = ""
	}
	// Code steps out of a callout, so that it can be copied without a ">" on every line.
	frames := w.frames
	if last := len(frames) - 1; last >= 0 && frames[last].callout {
		if alert := frames[last].alert; alert != "" {
			frames[last].alert = ""
			w.writeBlock(alert)
		}
		w.frames = frames[:last]
		defer func() { w.frames, frames[last] = frames, frame{marker: "> ", indent: "> ", callout: true} }()
	}
	fence := backticks(text, 3)
	w.writeBlock(fence + language + "\n" + text + "\n" + fence)
}

func (w *writer) inlineCode(n dom.ID) {
	var b []byte
	for c := n + 1; c < w.End(n); c++ {
		switch tag := w.Tag(c); {
		case tag == dom.Text && w.Role(c) == Plain:
			b = append(b, w.Data(c)...)
		case w.Role(c) == Omitted || w.isPopup(c, w.Attr(c, "class")):
			c = w.End(c) - 1
		case w.protectedText(c) != "":
			b = append(b, w.protectedText(c)...)
			c = w.End(c) - 1
		case w.Role(c) != Plain || dom.IsBlock(tag) || w.isStruck(c) || tag == atom.A && w.TextSize(c) == w.TextSize(n) && w.Tag(n) != atom.A:
			w.codeAround(n, c)
			return
		case tag == atom.Br:
			b = append(b, ' ')
		default:
			b = append(b, w.scriptSign(c, b)...)
		}
	}
	w.codeSpan(string(b))
}

// codeAround writes a code element that holds more than text: a link, or whole blocks.
func (w *writer) codeAround(n, inner dom.ID) {
	if w.Tag(inner) == atom.A && w.Role(inner) == Plain {
		w.link(inner, func() { w.inlineCode(inner) })
		return
	}
	w.children(n)
}

func (w *writer) codeSpan(text string) {
	code := strings.Join(strings.Fields(text), " ")
	w.space = w.space || text != strings.TrimLeft(text, " \t\n")
	if code == "" {
		return
	}
	ticks := backticks(code, 1)
	if code[0] == '`' || code[len(code)-1] == '`' {
		code = " " + code + " "
	}
	if w.flat == inCell {
		code = strings.ReplaceAll(code, "|", `\|`)
	}
	// Two spans that touch would read as one with a longer delimiter.
	w.space = w.space || bytes.HasSuffix(w.line, []byte("`"))
	w.literal(ticks + code + ticks)
	w.space = text != strings.TrimRight(text, " \t\n")
}
