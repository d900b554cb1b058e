package office

import (
	"html"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/mcpack-dev/mcpack/internal/document/bundle"
)

// formula returns an equation, or a paragraph of them, as HTML that holds its TeX.
func formula(n *bundle.Node) string {
	if n.Name == "oMath" {
		return `<math alttext="` + html.EscapeString(tex(n)) + `"></math>`
	}
	var all strings.Builder
	for equation := range n.All("oMath") {
		all.WriteString(`<math display="block" alttext="` + html.EscapeString(tex(equation)) + `"></math>`)
	}
	return all.String()
}

// tex translates Office's mathematics. Symbols stay as Unicode, as they do in a web page's formulas.
func tex(n *bundle.Node) string {
	if n == nil || strings.HasSuffix(n.Name, "Pr") {
		return ""
	}
	arg := func(name string) string { return tex(n.Child(name)) }
	// An option that is there but empty means no character, rather than the usual one.
	option := func(name, usual string) string {
		if set := n.Child(n.Name+"Pr", name); set != nil {
			return set.Attr("val")
		}
		return usual
	}
	switch n.Name {
	case "del", "moveFrom":
		return ""
	case "r":
		return mathRun(n)
	case "f":
		if option("type", "") == "noBar" {
			return "{" + arg("num") + ` \atop ` + arg("den") + "}"
		}
		return `\frac{` + arg("num") + "}{" + arg("den") + "}"
	case "sSup", "sSub", "sSubSup":
		return braced(arg("e")) + script("_", arg("sub")) + script("^", arg("sup"))
	case "sPre":
		return "{}" + script("_", arg("sub")) + script("^", arg("sup")) + braced(arg("e"))
	case "rad":
		if degree := arg("deg"); degree != "" {
			return `\sqrt[` + degree + "]{" + arg("e") + "}"
		}
		return `\sqrt{` + arg("e") + "}"
	case "nary":
		return operator(option("chr", "∫")) + script("_", arg("sub")) + script("^", arg("sup")) + " " + arg("e")
	case "d":
		return escapeTeX(option("begChr", "(")) + texOfEach(n, "e", option("sepChr", "|")) + escapeTeX(option("endChr", ")"))
	case "func":
		return arg("fName") + " " + braced(arg("e"))
	case "limLow":
		return braced(arg("e")) + script("_", arg("lim"))
	case "limUpp":
		return `\overset{` + arg("lim") + "}{" + arg("e") + "}"
	case "acc":
		return accent(option("chr", "\u0302")) + "{" + arg("e") + "}"
	case "groupChr":
		return accent(option("chr", "⏟")) + "{" + arg("e") + "}"
	case "bar":
		if option("pos", "bot") == "top" {
			return `\overline{` + arg("e") + "}"
		}
		return `\underline{` + arg("e") + "}"
	case "m":
		return `\begin{matrix}` + texOfEach(n, "mr", ` \\ `) + `\end{matrix}`
	case "mr":
		return texOfEach(n, "e", " & ")
	case "eqArr":
		return `\begin{aligned}` + strings.ReplaceAll(texOfEach(n, "e", ` \\ `), `\&`, "&") + `\end{aligned}`
	}
	return texOfEach(n, "", "")
}

func texOfEach(n *bundle.Node, name, separator string) string {
	var parts []string
	for c := range n.Each(name) {
		parts = append(parts, tex(c))
	}
	return strings.Join(parts, separator)
}

func mathRun(r *bundle.Node) string {
	// PowerPoint writes x as the mathematical italic 𝑥.
	text := strings.Map(func(c rune) rune {
		if c >= '𝐴' && c <= '𝑧' || c >= '𝛢' && c <= '𝜛' || c == 'ℎ' {
			c, _ = utf8.DecodeRuneInString(norm.NFKC.String(string(c)))
		}
		return c
	}, r.Join("t"))
	switch text {
	case "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "log", "ln", "exp", "lim", "min", "max", "det":
		return ` \` + text + " "
	}
	if isOn(r.Find("nor")) {
		return `\text{` + escapeTeX(text) + "}"
	}
	return escapeTeX(text)
}

func escapeTeX(text string) string {
	var out strings.Builder
	for _, c := range text {
		switch {
		case c == '\\':
			out.WriteString(`\backslash `)
		case strings.ContainsRune("{}%$#&_", c):
			out.WriteString(`\` + string(c))
		default:
			out.WriteRune(c)
		}
	}
	return out.String()
}

func braced(tex string) string {
	if utf8.RuneCountInString(tex) == 1 {
		return tex
	}
	return "{" + strings.TrimSpace(tex) + "}"
}

// script braces even one digit, which a digit after it would otherwise seem to join.
func script(mark, tex string) string {
	if tex == "" {
		return ""
	}
	return mark + "{" + strings.TrimSpace(tex) + "}"
}

func operator(sign string) string {
	switch sign {
	case "∑":
		return `\sum`
	case "∏":
		return `\prod`
	case "∫":
		return `\int`
	}
	return sign
}

func accent(sign string) string {
	switch sign {
	case "\u0302":
		return `\hat`
	case "\u0303":
		return `\tilde`
	case "\u0304", "\u0305":
		return `\bar`
	case "\u0307":
		return `\dot`
	case "\u0308":
		return `\ddot`
	case "\u20d7":
		return `\vec`
	case "⏟":
		return `\underbrace`
	case "⏞":
		return `\overbrace`
	}
	return `\overset{` + sign + "}"
}
