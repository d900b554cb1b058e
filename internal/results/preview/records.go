package preview

import (
	"strings"
	"unicode"
)

// recordLines is how far above a field the start of its record is looked for.
const recordLines = 200

// fieldName returns the name in a line such as "State: up" or "state | up", or "".
func fieldName(line string) string {
	const longest = 40
	line = strings.TrimLeft(line, " \t-")
	end := strings.IndexAny(line[:min(len(line), longest)], ":|=")
	if end <= 0 || !unicode.IsLetter(rune(line[0])) || end+1 < len(line) && line[end+1] != ' ' && line[end] != '=' {
		return ""
	}
	return strings.TrimSpace(line[:end])
}

// firstField returns the name of the first field, or "" if most lines are not fields of records.
func (v *logView) firstField() (first string) {
	lines, fields := min(len(v.shapeOf), recordLines), 0
	for i := range lines {
		if name := fieldName(v.line(i)); name != "" {
			fields++
			if first == "" {
				first = name
			}
		}
	}
	if fields*2 < lines {
		return ""
	}
	return first
}

// owners returns the lines that say whose field line i is: the first of its
// record, and the one with its name. Without them it would read as a field of
// whichever record was shown last.
func (v *logView) owners(i int) []int {
	if v.opening == "" || fieldName(v.line(i)) == "" {
		return nil
	}
	named := i
	for at := i; at >= max(i-recordLines, 0); at-- {
		line := v.line(at)
		name := strings.ToLower(fieldName(line))
		if name == "id" || name == "title" || strings.HasSuffix(name, "name") {
			named = at
		}
		opens := indent(line) == 0 && (name == "" || strings.HasPrefix(line, "- ") || strings.EqualFold(name, v.opening))
		if opens || at == 0 || v.line(at-1) == "" {
			return []int{at, named}
		}
	}
	return []int{named}
}
