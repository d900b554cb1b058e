package markdown

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

const digits = "0123456789"

func (d *Document) hasDigit(n dom.ID) bool {
	for c := n; c < d.End(n); c++ {
		if d.Tag(c) == dom.Text && strings.ContainsFunc(d.Source(c), unicode.IsDigit) {
			return true
		}
	}
	return false
}

// countNumbers returns how many numbers the text of n holds.
func (d *Document) countNumbers(n dom.ID) int {
	count := 0
	for field := range strings.FieldsFuncSeq(d.Text(n), func(r rune) bool { return !unicode.IsDigit(r) && r != '.' && r != ',' }) {
		if strings.ContainsAny(field, digits) {
			count++
		}
	}
	return count
}

// partNumbers keeps the digits that start text node n from running on from those of the node before,
// where the page sets the two apart: as cents, or as numbers of their own.
func (w *writer) partNumbers(n dom.ID, text string) {
	if w.digitsOf == dom.Root || w.space || w.breaks > 0 || text == "" {
		return
	}
	first, _ := utf8.DecodeRuneInString(text)
	if !unicode.IsDigit(first) {
		// Another price, a discount such as "-20%", or a label.
		isDiscount := strings.ContainsRune("-−+", first) && strings.Contains(text, "%")
		isLabel := unicode.IsUpper(first) && len(text) > len("kWh") && unicode.IsLower(rune(text[1]))
		w.space = unicode.Is(unicode.Sc, first) && strings.ContainsAny(text, digits) || (isDiscount || isLabel) && w.setApart(w.digitsOf, n)
		return
	}
	const reach = 40 // bytes: more than any amount has
	line := bytes.TrimRight(w.line[max(len(w.line)-reach, 0):], "*")
	before := bytes.TrimRight(line, digits+".,")
	whole := string(line[len(before):])
	twoDigits := len(text)-len(strings.TrimLeft(text, digits)) == 2
	hasCents := len(whole) > 3 && !isDigit(whole[len(whole)-3])
	switch {
	case twoDigits && whole != "" && !hasCents && w.areCents(n, endsInCurrency(before)):
		point := "."
		if strings.Contains(whole, ".") {
			point = ","
		}
		w.literal(point)
	case w.setApart(w.digitsOf, n), twoDigits && endsInCurrency(before) && w.Tag(w.Parent(n)) == atom.Span && !w.Contains(w.Parent(n), w.digitsOf):
		w.space = true
	}
}

func endsInCurrency(line []byte) bool {
	last, _ := utf8.DecodeLastRune(bytes.TrimRight(bytes.TrimSuffix(line, []byte("</sup>")), " *"))
	return unicode.Is(unicode.Sc, last)
}

// areCents reports whether text node n is in an element named as the cents of a price or, after an amount of money,
// is set small or ends an element named as a price.
func (w *writer) areCents(n dom.ID, afterMoney bool) bool {
	for e := w.Parent(n); !w.Contains(e, w.digitsOf); e = w.Parent(e) {
		class := w.Attr(e, "class")
		if dom.HasWord(class, "cents", "cent", "pence", "fraction", "decimal", "decimals", "mantissa") && w.TextSize(e) <= len("99 EUR") {
			return true
		}
		if afterMoney && w.TextSize(e) == 2 && (w.Tag(e) == atom.Small || dom.HasWord(class, "small", "xs", "sm", "minor") || strings.Contains(w.Attr(e, "style"), "font-size")) {
			return true
		}
		price := w.Parent(e)
		if afterMoney && w.End(e) == w.End(price) && w.TextSize(price) <= len("US$1,000,00099") && w.isBox(e) && dom.HasWord(w.Attr(price, "class"), "price") {
			return true
		}
	}
	return false
}

// setApart reports whether a style sheet is likely to part two text nodes that touch in the markup.
func (d *Document) setApart(before, after dom.ID) bool {
	left, right := before, after
	styled := false
	for !d.Contains(d.Parent(left), after) {
		left = d.Parent(left)
		styled = styled || d.isBox(left)
	}
	for !d.Contains(d.Parent(right), before) {
		right = d.Parent(right)
		styled = styled || d.isBox(right)
	}
	for between := d.End(left); between < right; between = d.End(between) {
		if tag := d.Tag(between); tag == atom.Img || tag == atom.Svg || tag == atom.Input || d.Role(between) != Plain && !d.looks[between].has(hidden) && d.TextSize(between) > 0 ||
			tag != atom.A && !d.looks[between].has(hidden) && d.isBox(between) {
			return true
		}
	}
	spans := d.Tag(left) == atom.Span && d.Tag(right) == atom.Span
	if spans && d.Source(left) == d.Source(right) && (d.TextSize(left) == 1 && d.TextSize(right) == 1 || d.Attr(left, "class") == "" && styled) {
		// A counter has an element for each digit, and an editor repeats one style on every run.
		return false
	}
	parent := d.Parent(left)
	return styled || spans && d.Tag(parent) != atom.P && d.isBox(parent)
}

// isBox reports whether element n may have a size or a margin of its own, unlike plain emphasis or a run of a word processor.
func (d *Document) isBox(n dom.ID) bool {
	switch d.Tag(n) {
	case atom.Mark, atom.Wbr:
		return false
	case atom.A, atom.Small, atom.Big, atom.Button, atom.Label, atom.Time, atom.Data, atom.Del, atom.S, atom.Strike, atom.Ins, dom.Custom:
		return true
	}
	class := d.Attr(n, "class")
	isRun := len(class) > 1 && strings.Trim(class[1:], digits+" c") == "" // as in "c12 c3"
	return class != "" && !isRun && !dom.HasWord(class, "highlight", "highlighted", "match") || d.looks[n].has(struck) ||
		str.ContainsAny(d.Attr(n, "style"), "font-size", "margin", "padding", "display", "float", "position", "vertical-align")
}

// spokenTwin returns the sibling that spells out for screen readers the number that n, which is hidden
// from them, shows in pieces. Only the sibling has the decimal point.
func (d *Document) spokenTwin(n dom.ID) dom.ID {
	const maxPrice, reach = 24, 40 // bytes; nodes
	if d.TextSize(n) > maxPrice || d.End(n)-n > reach {
		return dom.Root
	}
	shown, pieces := d.digitsIn(n)
	if pieces < 2 || d.Find(n, atom.Del) != dom.Root || d.Find(n, atom.S) != dom.Root {
		return dom.Root
	}
	previous := n - 1
	for previous > n-reach && previous > d.Parent(n) && (d.Parent(previous) != d.Parent(n) || d.TextSize(previous) == 0) {
		previous--
	}
	next := d.End(n)
	for next < min(n+reach, d.End(d.Parent(n))) && d.TextSize(next) == 0 {
		next = d.End(next)
	}
	for _, twin := range [2]dom.ID{previous, next} {
		if twin == d.Len() || d.Parent(twin) != d.Parent(n) || d.Tag(twin) == dom.Text || d.TextSize(twin) > maxControl || d.Attr(twin, "aria-hidden") == "true" {
			continue
		}
		if spoken, pieces := d.digitsIn(twin); pieces == 1 && spoken == shown {
			return twin
		}
	}
	return dom.Root
}

// digitsIn returns the digits of n's text, and how many text nodes they come from.
func (d *Document) digitsIn(n dom.ID) (all string, pieces int) {
	for c := n; c < d.End(n); c++ {
		if d.Tag(c) != dom.Text {
			continue
		}
		own := strings.Join(strings.FieldsFunc(d.Data(c), func(r rune) bool { return !unicode.IsDigit(r) }), "")
		if own != "" {
			all, pieces = all+own, pieces+1
		}
	}
	return all, pieces
}

// isDecimalPoint reports whether n holds just the point that a page leaves out between an amount and its small cents.
func (d *Document) isDecimalPoint(n dom.ID) bool {
	return d.TextSize(n) == 1 && strings.ContainsAny(d.Text(n), ".,") && d.Tag(n-1) == dom.Text && strings.TrimRight(d.Source(n-1), digits) != d.Source(n-1)
}
