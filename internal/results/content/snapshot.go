package content

import "strings"

// An Element is a line of a browser's accessibility snapshot, as Playwright writes
// it (- button "Pay" [ref=e7]) or Chrome DevTools does (uid=1_7 button "Pay").
type Element struct {
	Role string
	// Name is empty for an element that has none.
	Name string
	// Referable says that it has a reference, by which a tool can act on it.
	Referable bool
}

// ParseElement reports false for a line that is not an element.
func ParseElement(line string) (Element, bool) {
	line = strings.TrimSpace(line[:min(len(line), scanBytes)])
	var e Element
	rest, listed := strings.CutPrefix(line, "- ")
	if strings.HasPrefix(rest, "uid=") {
		_, rest, e.Referable = strings.Cut(rest, " ")
	} else {
		e.Referable = strings.Contains(rest, "[ref=") || strings.Contains(rest, "[ref_")
	}
	role, rest, _ := strings.Cut(strings.TrimLeft(rest, `'"`), " ")
	e.Role = strings.TrimSuffix(role, ":")
	if strings.HasPrefix(rest, `"`) {
		e.Name = rest[1:max(strings.LastIndexByte(rest, '"'), 1)]
	}
	return e, e.Role != "" && isWordByte(e.Role[0]) && (e.Referable || listed && e.Role == "heading")
}

// isSnapshot looks at the middle of text, since console messages may come first.
func isSnapshot(text string) bool {
	const sample, minElements, linesPerElement = 16 << 10, 8, 8
	start := max(len(text)-sample, 0) / 2
	lines, elements := 0, 0
	for _, line := range Lines(text[start:min(len(text), start+sample)]) {
		lines++
		// An audit log has uid=0 too, but no element ids of two parts.
		id, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		if e, ok := ParseElement(line); ok && e.Referable && (!strings.HasPrefix(id, "uid=") || strings.Contains(id, "_")) && !isLogLine(id) {
			elements++
		}
	}
	return elements >= minElements && elements*linesPerElement >= lines
}
