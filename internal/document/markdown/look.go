package markdown

import (
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

// look is the part of an element's appearance that bears on what its text means.
type look uint16

const (
	hidden look = 1 << iota
	struck
	raised
	lowered
	keepsLines  // line breaks in its text show
	keepsSpaces // and so does indentation
	unwrapped   // and its lines never wrap
	foldsLines  // it undoes an ancestor's keepsLines
	monospace
	noted // a footnote, or its mark

	// The numbering of a list takes the remaining bits.
	numberingShift      = iota
	numberingBits  look = 7 << numberingShift
)

func (l look) has(some look) bool { return l&some != 0 }

// with returns l as a later or more specific rule amends it.
func (l look) with(later look) look {
	for _, group := range [...]look{numberingBits, keepsLines | keepsSpaces | unwrapped | foldsLines, raised | lowered} {
		if later.has(group) {
			l &^= group
		}
	}
	return l | later
}

// styleLook reads CSS declarations.
func styleLook(style string) look {
	var l look
	var relative bool
	var shift look
	for rule := range strings.SplitSeq(strings.ToLower(style), ";") {
		name, value, _ := strings.Cut(rule, ":")
		value, _, _ = strings.Cut(value, "!")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		switch name {
		case "position":
			relative = value == "relative"
		case "top":
			shift = shiftLook(value, lowered, raised)
		case "bottom":
			shift = shiftLook(value, raised, lowered)
		default:
			l = l.with(propertyLook(name, value))
		}
	}
	if relative && strings.Contains(style, "font-size") {
		return l.with(shift)
	}
	return l
}

func propertyLook(name, value string) look {
	switch name {
	case "display", "visibility":
		if value == "none" || value == "hidden" {
			return hidden
		}
	case "text-decoration", "text-decoration-line":
		if strings.Contains(value, "line-through") {
			return struck
		}
	case "vertical-align", "font-variant-position":
		switch value {
		case "super":
			return raised
		case "sub":
			return lowered
		}
		return shiftLook(value, raised, lowered)
	case "white-space", "white-space-collapse":
		return spacingLook(value)
	case "font-family", "font":
		if str.ContainsAny(value, "mono", "courier", "consolas", "menlo", "monaco") {
			return monospace
		}
	case "list-style", "list-style-type":
		for word := range strings.FieldsSeq(value) {
			if style := numberingNamed(word); style != inherited {
				return style.look()
			}
		}
	}
	return 0
}

// shiftLook reads a length that moves text off its line. A nudge of a pixel or two only aligns it.
func shiftLook(length string, positive, negative look) look {
	number := strings.TrimRight(length, "abcdefghijklmnopqrstuvwxyz%")
	if number == "" {
		return 0
	}
	size, _ := strconv.ParseFloat(number, 64)
	least := 4.0
	switch length[len(number):] {
	case "em", "rem":
		least = 0.25
	case "ex":
		least = 0.5
	case "%":
		least = 25
	}
	switch {
	case size >= least:
		return positive
	case size <= -least:
		return negative
	}
	return 0
}

func spacingLook(value string) look {
	switch value {
	case "pre":
		return keepsLines | keepsSpaces | unwrapped
	case "pre-wrap", "break-spaces", "preserve":
		return keepsLines | keepsSpaces
	case "pre-line", "preserve-breaks":
		return keepsLines
	case "normal", "nowrap", "collapse":
		return foldsLines
	}
	return 0
}

// classLook knows the utility classes of CSS frameworks and editors, whose style sheets are not in the page.
func classLook(class string) look {
	class = strings.TrimPrefix(class, "tw-")
	switch class {
	case "line-through", "text-decoration-line-through", "text-line-through", "strike", "strikethrough", "strike-through",
		"text-strike", "text-strikethrough", "struck", "a-text-strike", "ql-strike":
		return struck
	case "sup", "super", "superscript", "align-super", "exponent", "text-superscript":
		return raised
	case "subscript", "align-sub", "text-subscript":
		return lowered
	case "pre-wrap", "prewrap", "text-pre-wrap", "ws-pre-wrap", "pre-line", "preline", "text-pre-line", "ws-pre-line":
		return keepsLines
	case "font-mono", "font-monospace", "text-monospace", "text-mono", "monospace", "mono", "is-family-monospace":
		return monospace
	case "list-none", "list-unstyled":
		return bullets.look()
	case "loweralpha", "lower-alpha", "upperalpha", "upper-alpha", "lowerroman", "lower-roman", "upperroman", "upper-roman", "lowergreek":
		return numberingNamed(class).look()
	}
	if value, ok := strings.CutPrefix(class, "whitespace-"); ok {
		return spacingLook(value)
	}
	if value, ok := strings.CutPrefix(class, "list-"); ok {
		return numberingNamed(strings.Trim(value, "[]")).look()
	}
	return 0
}

// isStruck reports whether n is crossed out, or is named as the price that another has replaced.
func (d *Document) isStruck(n dom.ID) bool {
	const maxPrice = 40 // bytes, with a label
	if tag := d.Tag(n); tag == atom.Del || tag == atom.S || tag == atom.Strike || d.looks[n].has(struck) {
		return true
	}
	if size := d.TextSize(n); size == 0 || size > maxPrice || !d.hasDigit(n) {
		return false
	}
	for name, value := range d.Attrs(n) {
		if name == "data-a-strike" && value == "true" {
			return true
		}
		if name != "class" && name != "data-testid" && name != "data-price-type" {
			continue
		}
		for class := range strings.FieldsSeq(value) {
			if d.namesOldPrice(n, class) {
				return true
			}
		}
	}
	return false
}

func (d *Document) namesOldPrice(n dom.ID, class string) bool {
	crossed := dom.HasWord(class, "strike", "strikethrough", "strikeout", "striked", "struck", "through", "linethrough", "crossed")
	former := dom.HasWord(class, "old", "was", "compare", "original", "previous", "before", "former") &&
		(dom.HasWord(class, "price", "amount", "at") || class == "was" || class == "old")
	// A colon makes a utility class conditional, as in "hover:line-through".
	if !crossed && !former || strings.Contains(class, ":") || dom.HasWord(class, "no", "not", "has", "with", "click") || d.countNumbers(n) != 1 {
		return false
	}
	// Some shops give that name to the only price of an item that is not on sale.
	const levels, maxGroup = 3, 200
	around := n
	for range levels {
		if d.TextSize(d.Parent(around)) <= maxGroup {
			around = d.Parent(around)
		}
	}
	return crossed || d.countNumbers(around) > 1
}
