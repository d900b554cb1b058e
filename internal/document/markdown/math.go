package markdown

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

// maxFormula bounds the search for the delimiter that closes TeX in prose.
const maxFormula = 2000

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
	if w.Tag(n) != atom.Math {
		m = w.Find(n, atom.Math)
	}
	var tex string
	switch {
	case m != dom.Root:
		display = display || w.Attr(m, "display") == "block"
		tex = w.sourceOf(m)
	case w.Tag(n) == atom.Script:
		tex = w.Script(n)
	case w.Tag(n) == atom.Img:
		tex = w.Attr(n, "alt")
	default:
		tex = w.Text(n)
		if before, inner, after, block := cutTeX(tex); inner != "" && before == "" && after == "" {
			tex, display = inner, display || block
		}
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
	if inner, ok := strings.CutPrefix(tex, `{\displaystyle `); ok {
		return strings.TrimSuffix(inner, "}")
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

// mathML translates presentation MathML to LaTeX. Symbols stay as Unicode, which TeX engines accept.
func (d *Document) mathML(n dom.ID) string {
	if d.Tag(n) == dom.Text {
		return strings.Trim(d.Data(n), " \t\r\n\u2061\u2062\u2063")
	}
	var args []string
	for c := range d.Children(n) {
		if d.Tag(c) != dom.Raw && (d.Tag(c) != dom.Text || d.TextSize(c) > 0) {
			args = append(args, d.mathML(c))
		}
	}
	all := strings.Join(args, "")
	switch name := d.Name(n); {
	case name == "annotation", name == "annotation-xml", name == "mphantom":
		return ""
	case name == "mi" && utf8.RuneCountInString(all) > 1:
		return `\mathrm{` + all + "}"
	case name == "mo" && (all == "{" || all == "}" || all == "%"):
		return `\` + all
	case name == "mtext":
		return `\text{` + all + "}"
	case name == "msqrt":
		return `\sqrt{` + all + "}"
	case name == "mfenced":
		return "(" + strings.Join(args, ",") + ")"
	case name == "mtable":
		return `\begin{matrix}` + strings.Join(args, ` \\ `) + `\end{matrix}`
	case name == "mtr":
		return strings.Join(args, " & ")
	case len(args) == 3 && (name == "msubsup" || name == "munderover"):
		return group(args[0]) + "_" + group(args[1]) + "^" + group(args[2])
	case len(args) == 2:
		return binaryMathML(name, args[0], args[1])
	}
	return all
}

func binaryMathML(name, a, b string) string {
	switch name {
	case "mfrac":
		return `\frac{` + a + "}{" + b + "}"
	case "mroot":
		return `\sqrt[` + b + "]{" + a + "}"
	case "msup":
		return group(a) + "^" + group(b)
	case "msub", "munder":
		return group(a) + "_" + group(b)
	case "mover":
		return `\overset{` + b + "}{" + a + "}"
	}
	return a + b
}

func group(tex string) string {
	if utf8.RuneCountInString(tex) == 1 {
		return tex
	}
	return "{" + tex + "}"
}
