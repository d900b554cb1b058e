package office

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// section is one of the parts, between semicolons, of a number format.
// excelize ignores their conditions and the one for zero, and would show 0 in
// `[=1]"Yes";[=0]"No"` as Yes. So it is only ever given the section that applies.
type section struct {
	code     string
	operator string // of its condition, if it has one
	limit    float64
	// signs are its characters that are neither quoted nor in brackets.
	signs string
}

var formatToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)"[^"]*"|[\\_*].|\[([<>=]+)\s*(-?[\d.]+)\]|\[[^\]]*\]|general|.`)
})

// generalMark stands for General in a section, beside which excelize drops all text.
const generalMark = "\ue000"

func sectionsOf(code string) []section {
	all := make([]section, 1)
	for _, found := range formatToken().FindAllStringSubmatch(code, -1) {
		switch token, s := found[0], &all[len(all)-1]; {
		case token == ";":
			all = append(all, section{})
		case found[1] != "":
			s.operator = found[1]
			s.limit, _ = strconv.ParseFloat(found[2], 64)
		case strings.EqualFold(token, "general"):
			s.code += `"` + generalMark + `"`
		case token == "?" && !strings.Contains(code, "/"): // outside a fraction it only pads
			s.code += strings.Repeat("#", min(len(strings.Trim(s.signs, " ?")), 1))
		case len(token) == 1:
			s.code, s.signs = s.code+token, s.signs+token
		default:
			s.code += strings.ReplaceAll(token, ";", ",") // excelize would end the section there
		}
	}
	for i, s := range all {
		// For a date that names no language, excelize searches all that it knows, which is slow.
		if strings.ContainsAny(s.signs, "ydYD") && !strings.Contains(s.code, "[$") {
			all[i].code = "[$-409]" + s.code
		}
	}
	if last := len(all) - 1; last > 0 && strings.Contains(all[last].signs, "@") {
		return all[:last]
	}
	return all[:min(len(all), 3)] // a fourth is for text
}

// pick returns the section for value, and the value to put into it: one for negative numbers writes its own sign.
func pick(all []section, value float64) (section, float64) {
	for i, s := range all {
		switch {
		case s.operator == "" && i == len(all)-1:
			if i == 1 && all[0].operator == "" {
				return s, -value
			}
			return s, value
		case s.operator != "":
		case i == 1:
			s.operator = "<"
		case len(all) == 2:
			s.operator = ">="
		default:
			s.operator = ">"
		}
		if !s.holds(value) {
			continue
		}
		if s.limit <= 0 && (s.operator == "<" || s.operator == "<=") {
			return s, -value
		}
		return s, value
	}
	return section{code: "General", signs: "@"}, value
}

func (s section) holds(value float64) bool {
	return value < s.limit && strings.Contains(s.operator, "<") ||
		value > s.limit && strings.Contains(s.operator, ">") ||
		value == s.limit && strings.Contains(s.operator, "=")
}
