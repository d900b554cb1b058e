package markdown

import (
	"bytes"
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

// CodeText returns the lines of code block n, without line numbers and copy buttons.
func (d *Document) CodeText(n dom.ID) string {
	text := string(d.appendCode(nil, n))
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	text = strings.TrimRight(strings.ReplaceAll(text, "\u00a0", " "), " \t\n")
	indent := len(text) - len(strings.TrimLeft(text, " \t\n"))
	return text[strings.LastIndexByte(text[:indent], '\n')+1:]
}

func (d *Document) appendCode(b []byte, n dom.ID) []byte {
	afterLine := false // a line element has just ended its line
	for c := range d.Children(n) {
		switch tag := d.Tag(c); {
		case tag == dom.Text && d.Tag(n) == atom.Xmp:
			b = append(b, d.Source(c)...)
		case tag == dom.Text:
			text := d.Data(c)
			if afterLine {
				text = strings.TrimPrefix(strings.TrimPrefix(text, "\r"), "\n")
			}
			b, afterLine = append(b, text...), false
		case tag == atom.Br:
			if !afterLine {
				b = append(b, '\n')
			}
			afterLine = false
		case tag == dom.Raw || tag == atom.Button || tag == atom.Svg || tag == atom.Textarea:
		default:
			b, afterLine = d.appendCodeElement(b, c)
		}
	}
	return b
}

// appendCodeElement also reports whether it ended a line that had no line break of its own.
func (d *Document) appendCodeElement(b []byte, n dom.ID) (_ []byte, endedLine bool) {
	class := d.Attr(n, "class")
	if h := classHint(class); (h == hintGutter || d.standsLikeGutter(n)) && d.isLineNumbers(n) || h == hintControl || h == hintScreenReader {
		return b, false
	}
	tag := d.Tag(n)
	isLine := dom.IsBlock(tag) && !isCell(tag) || hasClass(class, "line") || hasClass(class, "block") || hasClass(class, "code-line")
	if dom.IsBlock(tag) && !isCell(tag) && len(b) > 0 && b[len(b)-1] != '\n' {
		b = append(b, '\n')
	}
	start := len(b)
	b = d.appendCode(b, n)
	if isLine && !bytes.HasSuffix(b[start:], []byte("\n")) {
		return append(b, '\n'), true
	}
	return b, false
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
	text := w.CodeText(n)
	if text == "" {
		return
	}
	w.endParagraph()
	if w.flat != notFlat {
		w.codeSpan(text)
		w.endParagraph()
		return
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
	w.writeBlock(fence + w.language(n) + "\n" + text + "\n" + fence)
}

func (w *writer) inlineCode(n dom.ID) {
	var b []byte
	for c := n + 1; c < w.End(n); c++ {
		switch tag := w.Tag(c); {
		case w.Role(c) == Omitted:
			c = w.End(c) - 1
		case w.Role(c) != Plain || dom.IsBlock(tag) || tag == atom.A && w.TextSize(c) == w.TextSize(n) && w.Tag(n) != atom.A:
			w.codeAround(n, c)
			return
		case tag == dom.Text:
			b = append(b, w.Data(c)...)
		case tag == atom.Br:
			b = append(b, ' ')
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
