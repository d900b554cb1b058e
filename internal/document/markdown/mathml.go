package markdown

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

// mathName returns the name of a MathML element without its namespace prefix.
func (d *Document) mathName(n dom.ID) string {
	name := d.Name(n)
	return name[strings.IndexByte(name, ':')+1:]
}

// mathML translates MathML to LaTeX. Symbols stay as Unicode, which TeX engines accept.
func (d *Document) mathML(n dom.ID) string {
	if d.Tag(n) == dom.Text {
		return escapeTeX(strings.Trim(d.Data(n), " \t\r\n\u2061\u2062\u2063\u2064"))
	}
	var args []string
	var parts []dom.ID
	for c := range d.Children(n) {
		if d.Tag(c) != dom.Raw && (d.Tag(c) != dom.Text || d.TextSize(c) > 0) {
			args, parts = append(args, d.mathML(c)), append(parts, c)
		}
	}
	switch name := d.mathName(n); name {
	case "annotation", "annotation-xml", "mphantom":
		return ""
	case "mspace":
		return `\ `
	case "mi", "mo", "mn":
		return mathToken(name, strings.Join(args, ""), d.Attr(n, "mathvariant"))
	case "mtext", "ms":
		return `\text{` + d.mathText(n) + "}"
	case "msqrt":
		return `\sqrt{` + joinTeX(args) + "}"
	case "menclose":
		return enclosed(d.Attr(n, "notation"), joinTeX(args))
	case "mfenced":
		return d.fenced(n, args)
	case "mtable":
		return `\begin{matrix}` + strings.Join(args, ` \\ `) + `\end{matrix}`
	case "mtr", "mlabeledtr":
		return strings.Join(args, " & ")
	case "mmultiscripts":
		return d.multiscripts(parts, args)
	case "maction":
		return cmp.Or(args...)
	case "apply":
		if len(args) > 0 {
			return cmp.Or(args[0], `\operatorname{`+d.mathName(parts[0])+"}") + "(" + strings.Join(args[1:], ",") + ")"
		}
	case "msubsup", "munderover":
		if len(args) == 3 {
			return group(args[0]) + "_" + group(args[1]) + "^" + group(args[2])
		}
	case "mfrac", "mroot", "msup", "msub", "mover", "munder":
		if len(args) == 2 {
			return d.binaryMathML(n, args[0], args[1])
		}
	}
	for i := 1; i+1 < len(args); i++ {
		if args[i-1] == "(" && args[i+1] == ")" {
			if binomial, ok := asBinomial(args[i]); ok {
				args[i-1], args[i], args[i+1] = "", binomial, ""
			}
		}
	}
	return joinTeX(args)
}

// mathText returns the words in a formula, with the spaces around them.
func (d *Document) mathText(n dom.ID) string {
	if d.End(n) == n+2 && d.Tag(n+1) == dom.Text {
		return escapeTeX(d.Data(n + 1))
	}
	return escapeTeX(d.Text(n))
}

// stacked is a fraction without its bar.
const stacked = `\genfrac{}{}{0pt}{}`

// asBinomial returns what tex means between parentheses, if it is nothing but a stacked pair.
func asBinomial(tex string) (string, bool) {
	pair, ok := strings.CutPrefix(tex, stacked)
	depth, groups := 0, 0
	for i := 0; ok && i < len(pair); i++ {
		switch {
		case pair[i] == '{':
			depth++
		case depth == 0:
			return "", false
		case pair[i] == '\\':
			i++
		case pair[i] == '}':
			if depth--; depth == 0 {
				groups++
			}
		}
	}
	return `\binom` + pair, groups == 2
}

func escapeTeX(text string) string {
	if !strings.ContainsAny(text, `{}%#&$_\`) {
		return text
	}
	return strings.NewReplacer("{", `\{`, "}", `\}`, "%", `\%`, "#", `\#`, "&", `\&`, "$", `\$`, "_", `\_`, `\`, `\backslash `).Replace(text)
}

// joinTeX keeps two numbers in a row from reading as one.
func joinTeX(args []string) string {
	var b []byte
	for _, arg := range args {
		if arg != "" && len(b) > 0 && isDigit(arg[0]) && isDigit(b[len(b)-1]) {
			b = append(b, `\,`...)
		}
		b = append(b, arg...)
	}
	return string(b)
}

func mathToken(name, text, variant string) string {
	switch variant {
	case "bold", "bold-italic":
		return `\mathbf{` + text + "}"
	case "double-struck":
		return `\mathbb{` + text + "}"
	case "script":
		return `\mathcal{` + text + "}"
	case "fraktur":
		return `\mathfrak{` + text + "}"
	}
	if name != "mn" && utf8.RuneCountInString(text) > 1 && isAlnum(text[0]) {
		return `\mathrm{` + text + "}"
	}
	return text
}

func (d *Document) binaryMathML(n dom.ID, a, b string) string {
	switch d.mathName(n) {
	case "mfrac":
		thickness, err := strconv.ParseFloat(strings.TrimRight(d.Attr(n, "linethickness"), "ptxemcin% "), 64)
		if err == nil && thickness == 0 {
			return stacked + "{" + a + "}{" + b + "}"
		}
		return `\frac{` + a + "}{" + b + "}"
	case "mroot":
		return `\sqrt[` + b + "]{" + a + "}"
	case "msup":
		return group(a) + "^" + group(b)
	case "mover":
		return cmp.Or(accent(b), `\overset{`+b+"}") + "{" + a + "}"
	case "munder":
		if accent(b) == `\overline` {
			return `\underline{` + a + "}"
		}
		if b == "⏟" || b == "︸" {
			return `\underbrace{` + a + "}"
		}
	}
	return group(a) + "_" + group(b)
}

// accent returns the command that sets mark over a formula, if there is one.
func accent(mark string) string {
	switch mark {
	case "¯", "‾", "―", "—", "−", "-", "ˉ", `\_`, "\u0304", "\u0305", "\u0332":
		return `\overline`
	case "→", "\u20d7":
		return `\vec`
	case "^", "ˆ", "\u0302":
		return `\hat`
	case "~", "˜", "\u0303":
		return `\tilde`
	case "˙", ".", "\u0307":
		return `\dot`
	case "¨", "\u0308":
		return `\ddot`
	case "⏞", "︷":
		return `\overbrace`
	}
	return ""
}

func enclosed(notation, tex string) string {
	command := `\enclose{` + cmp.Or(notation, "longdiv") + "}"
	switch {
	case notation == "top":
		command = `\overline`
	case notation == "bottom":
		command = `\underline`
	case notation == "radical":
		command = `\sqrt`
	case strings.HasSuffix(notation, "box"):
		command = `\boxed`
	case strings.HasSuffix(notation, "strike"):
		command = `\cancel`
	}
	return command + "{" + tex + "}"
}

func (d *Document) fenced(n dom.ID, args []string) string {
	attribute := func(name, otherwise string) string {
		if value, ok := d.Lookup(n, name); ok {
			return strings.Join(strings.Fields(value), "")
		}
		return otherwise
	}
	open, closing, separators := attribute("open", "("), attribute("close", ")"), []rune(attribute("separators", ","))
	if len(args) == 1 && open == "(" && closing == ")" {
		if binomial, ok := asBinomial(args[0]); ok {
			return binomial
		}
	}
	for i := 1; i < len(args) && len(separators) > 0; i++ {
		args[i] = string(separators[min(i, len(separators))-1]) + args[i]
	}
	return escapeTeX(open) + joinTeX(args) + escapeTeX(closing)
}

// multiscripts writes a base with pairs of scripts after it and, as for an isotope, before it.
func (d *Document) multiscripts(parts []dom.ID, args []string) string {
	var sides [2]string
	side, position := 0, 0
	for i := 1; i < len(args); i++ {
		if d.mathName(parts[i]) == "mprescripts" {
			side, position = 1, 0
			continue
		}
		if position%2 == 0 && (side == 1 || position > 0) {
			sides[side] += "{}"
		}
		if args[i] != "" {
			sides[side] += "_^"[position%2:][:1] + "{" + args[i] + "}"
		}
		position++
	}
	return sides[1] + group(cmp.Or(args...)) + sides[0]
}

func group(tex string) string {
	if utf8.RuneCountInString(tex) == 1 {
		return tex
	}
	return "{" + tex + "}"
}
