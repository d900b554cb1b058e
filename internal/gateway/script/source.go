package script

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A script's code becomes the body of this function, on its first line, so that
// lines keep their numbers. $last is given its last expression or its default export.
const (
	head = "(async function ($last) {"
	foot = "\n;return typeof $last === 'function' ? $last(tools) : $last})"
	keep = ";$last = "
)

// A parser says whether source is well-formed. Asking the engine saves having a
// second parser of JavaScript, which would disagree with it.
type parser func(source string) bool

func (p parser) body(code string) bool { return p(head + code + foot) }

// statements is body for code that must not end inside a comment.
func (p parser) statements(code string) bool { return p(head + code + "})") }

// functionOf turns a script, in any of the forms that models write, into a function expression.
func functionOf(code string, p parser) string {
	code = unfenced(strings.TrimPrefix(code, "\ufeff"))
	if strings.HasPrefix(code, "#!") {
		code = "//" + code
	}
	code, hasDefault := p.withoutExports(code)
	if !hasDefault {
		code = p.keepingLast(code)
	}
	return head + p.withBigInts(code) + foot
}

func unfenced(code string) string {
	fence := regexp.MustCompile("(?is)^(\\s*)```+(?:[ \t]*(?:javascript|typescript|node|m?js|ts)\\b)?(.*?)```+\\s*$")
	return fence.ReplaceAllString(code, "$1$2")
}

// withoutExports changes only the word export that the parser stumbles on, and none in a string.
func (p parser) withoutExports(code string) (_ string, hasDefault bool) {
	for at, export := 0, regexp.MustCompile(`\bexport[ \t]+(default\b)?`); ; {
		m := export.FindStringSubmatchIndex(code[at:])
		if m == nil {
			return code, hasDefault
		}
		before, after := code[:at+m[0]], code[at+m[1]:]
		switch {
		case !p.statements(before):
			at += m[1]
		case m[2] < 0:
			code, at = before+after, len(before)
		default:
			code, at, hasDefault = before+keep+after, len(before), true
		}
	}
}

// keepingLast has the last statement's value kept, if it is an expression, or a
// function that is evidently meant to be run.
func (p parser) keepingLast(code string) string {
	declaration := regexp.MustCompile(`^(?:(?:async\s+)?function\s+|(const|let|var)\s+)([\w$]+)(\s*=\s*(?:async\b|function\b|\(\w*\)\s*=>))?`)
	starts := statementStarts(code)
	for i, at := range slices.Backward(starts) {
		before, rest := code[:at], code[at:]
		if !p.divides(before, rest) {
			continue
		}
		m := declaration.FindStringSubmatch(rest)
		if m == nil || m[1] != "" && m[3] == "" {
			if !strings.HasPrefix(rest, "class ") && p.body(before+keep+rest) {
				return before + keep + rest
			}
			return code
		}
		isFirst := !slices.ContainsFunc(starts[:i], func(at int) bool { return p.statements(code[:at]) })
		isLone := isFirst && !slices.ContainsFunc(starts[i+1:], func(at int) bool { return p.divides(code[:at], code[at:]) })
		if isLone || m[2] == "main" && len(regexp.MustCompile(`\bmain\s*[(=]`).FindAllString(code, 2)) == 1 {
			return code + "\n" + keep + m[2]
		}
		// A helper may follow the expression that uses it.
	}
	return code
}

// statementStarts returns the offsets at which a statement may start.
func statementStarts(code string) (starts []int) {
	boundary := true
	for i := range len(code) {
		c, rest := code[i], code[i:]
		if c == ' ' || c == '\t' || c == '\r' {
			continue
		}
		if boundary && !strings.ContainsRune("\n;,.)]}", rune(c)) && !strings.HasPrefix(rest, "//") && !strings.HasPrefix(rest, "/*") {
			starts = append(starts, i)
		}
		boundary = c == '\n' || c == ';' || c == '}' || strings.HasSuffix(code[:i+1], "*/")
	}
	return starts
}

// divides reports whether one top-level statement ends with before, and another starts with rest.
func (p parser) divides(before, rest string) bool {
	// The rest is tried first since it fails at once, where a long script's beginning takes time.
	if !p.body(rest) && !p.body(keep+rest) || !p.statements(before) {
		return false
	}
	continues := strings.ContainsRune("([`+-/", rune(rest[0])) && p.statements(before+".x")
	return !continues
}

// withBigInts marks as BigInts the integer literals that a number would round, as
// they are in results. Round ones are factors and not ids, and stay numbers.
func (p parser) withBigInts(code string) string {
	const maxSafe = 1<<53 - 1
	literals := regexp.MustCompile(`[\w$.]*\d{16}[\w$.]*`).FindAllStringIndex(code, -1)
	for _, m := range slices.Backward(literals) {
		digits, before, after := code[m[0]:m[1]], code[:m[1]], code[m[1]:]
		n, _ := strconv.ParseUint(digits, 10, 64) // 0 if it is not all digits, and the largest if it is too long
		if n <= maxSafe || strings.HasSuffix(digits, "000000") {
			continue
		}
		// An @ is at home only in a string, a comment or a pattern.
		if !p.body(before+"@"+after) && p.body(before+"n"+after) {
			code = before + "n" + after
		}
	}
	return code
}
