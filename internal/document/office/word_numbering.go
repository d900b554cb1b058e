package office

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/bundle"
)

// listLevels is how many Word and PowerPoint have.
const listLevels = 9

// numbering counts the items of lists, since a Word file stores no numbers.
type numbering struct{ lists map[string]*wordList }

type wordList struct {
	levels [listLevels]*bundle.Node
	// restarts are used up by the first item of each level.
	restarts [listLevels]*bundle.Node
	// Lists of one definition go on from each other, so they share a count.
	*counts
}

type counts [listLevels]struct {
	value   int
	started bool
}

func readNumbering(root *bundle.Node, styles styles) *numbering {
	definitions, uses := map[string]*bundle.Node{}, map[string]*bundle.Node{}
	for n := range root.Each("abstractNum") {
		definitions[n.Attr("abstractNumId")] = n
	}
	for n := range root.Each("num") {
		uses[n.Attr("numId")] = n
	}
	definitionOf := func(id string) *bundle.Node { return definitions[uses[id].Child("abstractNumId").Attr("val")] }

	all, shared := &numbering{lists: map[string]*wordList{}}, map[*bundle.Node]wordList{}
	for id, use := range uses {
		definition := definitionOf(id)
		if link := definition.Child("numStyleLink"); link != nil {
			definition = definitionOf(styles.byID[link.Attr("val")].prop("pPr", "numPr", "numId").Attr("val"))
		}
		l, found := shared[definition]
		if !found {
			l.counts = new(counts)
			for level := range definition.Each("lvl") {
				l.levels[clampLevel(level.Int("ilvl", 0))] = level
			}
			shared[definition] = l
		}
		for override := range use.Each("lvlOverride") {
			i := clampLevel(override.Int("ilvl", 0))
			l.levels[i], l.restarts[i] = cmp.Or(override.Child("lvl"), l.levels[i]), override.Child("startOverride")
		}
		all.lists[id] = &l
	}
	return all
}

func clampLevel(level int) int { return min(max(level, 0), listLevels-1) }

// next counts a paragraph, and returns its level and its label, which is empty for a bullet.
func (n *numbering) next(props *bundle.Node, style *style) (level int, label string, isItem bool) {
	id := cmp.Or(props.Child("numPr", "numId"), style.prop("pPr", "numPr", "numId")).Attr("val")
	l := n.lists[id]
	if l == nil || id == "0" {
		return 0, "", false
	}
	level = style.prop("pPr", "numPr", "ilvl").Int("val", 0)
	for i, definition := range l.levels {
		if style.id != "" && definition.Child("pStyle").Attr("val") == style.id {
			level = i
		}
	}
	level = clampLevel(props.Child("numPr", "ilvl").Int("val", level))
	l.count(level)
	if l.levels[level].Child("numFmt").Attr("val") == "bullet" {
		return level, "", true
	}
	label = l.label(level)
	return level, label, label != ""
}

func (l *wordList) count(level int) {
	for i := range l.counts {
		switch c := &l.counts[i]; {
		case i > level:
			// A level starts again after any above it, unless it names the deepest that does this.
			c.started = c.started && level >= l.levels[i].Child("lvlRestart").Int("val", listLevels)
		case l.restarts[i] != nil && (i == level || !c.started):
			c.value, c.started, l.restarts[i] = l.restarts[i].Int("val", 1), true, nil
		case !c.started:
			c.value, c.started = l.levels[i].Child("start").Int("val", 0), true
		case i == level:
			c.value++
		}
	}
}

// label fills in a pattern such as "%1.%2)".
func (l *wordList) label(level int) string {
	const longest = 255
	label := str.Chars(l.levels[level].Child("lvlText").Attr("val"), longest)
	for i := range level + 1 {
		format := l.levels[i].Child("numFmt").Attr("val")
		if isOn(l.levels[level].Child("isLgl")) && format != "decimalZero" {
			format = "decimal"
		}
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(i+1), numeral(l.counts[i].value, format))
	}
	return strings.TrimSpace(label)
}

// numeral writes n in one of Word's formats, or in digits if it is another.
func numeral(n int, format string) string {
	const largest = 3999 // of Roman numerals
	digits := strconv.Itoa(n)
	switch {
	case format == "none", format == "bullet":
		return ""
	case n < 1 || n > largest:
		return digits
	case strings.HasPrefix(format, "upper"):
		return strings.ToUpper(numeral(n, "lower"+format[len("upper"):]))
	case format == "lowerLetter":
		return strings.Repeat(string(rune('a'+(n-1)%26)), (n-1)/26+1)
	case format == "lowerRoman":
		return str.Roman(n)
	case format == "decimalZero" && n < 10:
		return "0" + digits
	case format == "decimalEnclosedCircle" && n <= 20:
		return string('①' + rune(n-1))
	case format == "ordinal" && n%10 >= 1 && n%10 <= 3 && n/10%10 != 1:
		return digits + [...]string{"st", "nd", "rd"}[n%10-1]
	case format == "ordinal":
		return digits + "th"
	}
	return digits
}
