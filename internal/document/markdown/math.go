package markdown

import (
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

// maxFormula bounds the search for the delimiter that closes TeX in prose.
const maxFormula = 2000

// isMath reports whether element n is a formula.
func (a *analyzer) isMath(n dom.ID, at *attributes, h hint) bool {
	switch tag := a.Tag(n); {
	case tag == atom.Math, h == hintMath && a.isFormula(n), (at.tex || h == hintMath) && a.texInAttribute(n) != "":
		return true
	case tag == atom.Img:
		return !a.looks[n].has(hidden) && a.isFormulaImage(n, at.class)
	case tag == dom.Custom:
		name := a.Name(n)
		return strings.HasSuffix(name, ":math") || name == "mjx-container" && a.isFormula(n) || namesMath(name) && a.texInAttribute(n) != ""
	}
	return false
}

func mayHoldTeX(attribute string) bool {
	switch strings.TrimPrefix(attribute, "data-") {
	case "math", "tex", "latex", "katex", "formula", "equation", "expr", "expression", "original-tex", "tex-source", "latex-source", "math-source", "equation-content":
		return true
	}
	return false
}

// texInAttribute returns the source that a typeset formula keeps in an attribute, or "".
func (d *Document) texInAttribute(n dom.ID) string {
	isNamed := namesMath(d.Name(n) + " " + d.Attr(n, "class") + " " + d.Attr(n, "data-type"))
	for name := range d.Attrs(n) {
		generic := name == "data-value" || name == "data-source" || name == "data-content" || name == "data-original" || name == "aria-label" || name == "title"
		if !mayHoldTeX(name) && (!generic || !isNamed) {
			continue
		}
		switch tex := strings.TrimSpace(d.Attr(n, name)); tex {
		case "", "true", "false", "inline", "block", "display":
		default:
			// Spreadsheets and templates keep their own formulas under some of these names.
			sure := dom.HasWord(name, "math", "tex", "latex", "katex") || isNamed && !generic || name == "data-value"
			if (sure || isTeX(tex)) && !isCell(d.Tag(n)) && d.TextSize(n) <= maxFormula && d.Find(n, atom.P) == dom.Root {
				return tex
			}
		}
	}
	return ""
}

func namesMath(names string) bool {
	return dom.HasWord(names, "math", "maths", "tex", "latex", "katex", "mathjax", "formula", "equation", "eqn", "codecogs", "mimetex", "mathtex")
}

// isTeX reports whether text has a command, a power or the delimiters of TeX.
func isTeX(text string) bool {
	if len(text) > 2 && text[0] == '$' && text[len(text)-1] == '$' && strings.Trim(text, "$ -–") != "" || str.ContainsAny(text, "_{", "^{") {
		return true
	}
	for i := range len(text) - 1 {
		command := text[i] == '\\' && (text[i+1] >= 'a' && text[i+1] <= 'z' || text[i+1] == '(' || text[i+1] == '[' || i == 0)
		power := text[i] == '^' && i > 0 && isAlnum(text[i+1])
		if command || power {
			return !str.ContainsAny(text, `:\`, ".png", ".jpg", ".gif")
		}
	}
	return false
}

// isFormulaImage reports whether the description of image n is the formula that it shows.
func (d *Document) isFormulaImage(n dom.ID, class string) bool {
	const maxWord = 4 // a longer word, outside a command, makes it a description in prose
	alt := d.Attr(n, "alt")
	if alt == "" || isTeX(alt) {
		return alt != ""
	}
	for word := range strings.FieldsFuncSeq(alt, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) > maxWord {
			return false
		}
	}
	src := d.Attr(n, "src")
	isSum := strings.ContainsAny(alt, "=+_<>") && !strings.HasPrefix(src, "data:")
	return namesMath(class) || (isSum || len(alt) == 1) && (namesMath(src) || dom.HasWord(src, "eq")) || strings.Contains(alt, " = ")
}

// isFormula reports whether n, which has a class such as "math", holds exactly one formula.
func (d *Document) isFormula(n dom.ID) bool {
	if m := d.Find(n, atom.Math); m != dom.Root {
		tag := d.Tag(n)
		return tag == atom.Span || tag == dom.Custom || d.TextSize(n) == d.TextSize(m)
	}
	if d.Tag(n) == atom.Img {
		return d.Attr(n, "alt") != ""
	}
	if d.End(n) != n+2 || d.Tag(n+1) != dom.Text {
		return false
	}
	return d.Tag(n) == atom.Span || strings.Contains(d.Source(n+1), `\`)
}

func (w *writer) formula(n dom.ID) {
	display := dom.IsBlock(w.Tag(n)) || str.ContainsAny(w.Attr(n, "class")+w.Attr(n, "type"), "display", "block") || w.Attr(n, "display") == "true"
	m := n
	if w.Tag(n) != atom.Math && !strings.HasSuffix(w.Name(n), ":math") {
		m = w.Find(n, atom.Math)
	}
	tex := w.texInAttribute(n)
	switch {
	case tex != "":
		display = display || m != dom.Root && w.Attr(m, "display") == "block"
	case m != dom.Root:
		display = display || w.Attr(m, "display") == "block"
		tex = w.sourceOf(m)
	case w.Tag(n) == atom.Script:
		tex = w.Script(n)
	case w.Tag(n) == atom.Img:
		tex = strings.TrimSpace(w.Attr(n, "alt"))
	default:
		tex = w.Text(n)
	}
	if before, inner, after, block := cutTeX(tex); inner != "" && before == "" && after == "" {
		tex, display = inner, display || block
	}
	if inner, ok := strings.CutPrefix(tex, `{\displaystyle `); ok {
		tex = strings.TrimSuffix(inner, "}")
	}
	if strings.HasPrefix(tex, "$") {
		tex = strings.Trim(tex, "$")
	}
	w.tex(tex, display)
}

// sourceOf returns the TeX that math element m was made from, or else a translation of its MathML.
func (d *Document) sourceOf(m dom.ID) string {
	tex := d.Attr(m, "alttext")
	if a := d.Find(m, atom.Annotation); a != dom.Root && strings.Contains(strings.ToLower(d.Attr(a, "encoding")), "tex") {
		tex = d.Text(a)
	}
	if tex != "" {
		return tex
	}
	return d.mathML(m)
}

func (w *writer) tex(tex string, display bool) {
	if tex = strings.Join(strings.Fields(tex), " "); tex == "" {
		return
	}
	if w.flat == inCell {
		tex = strings.ReplaceAll(tex, "|", `\|`)
	}
	if !display || w.flat != notFlat {
		w.literal("$" + tex + "$")
		return
	}
	w.endParagraph()
	w.writeBlock("$$" + tex + "$$")
}

// cutTeX finds the first formula that s leaves for MathJax to typeset. Without one, tex is empty.
func cutTeX(s string) (before, tex, after string, display bool) {
	for i := 0; i+1 < len(s); i++ {
		var closing string
		switch s[i : i+2] {
		case `\(`:
			closing = `\)`
		case `\[`:
			closing = `\]`
		case "$$":
			closing = "$$"
		default:
			continue
		}
		end := strings.Index(s[i+2:min(len(s), i+maxFormula)], closing)
		if end < 0 {
			break
		}
		// Price ranges such as "$$ to $$$" are not TeX.
		if tex = s[i+2 : i+2+end]; closing != "$$" || strings.ContainsAny(tex, `\^_=`) {
			return s[:i], tex, s[i+4+end:], closing != `\)`
		}
	}
	return s, "", "", false
}
