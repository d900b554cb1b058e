package outline

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

// keyLetters is how much of a block's start tells it from its neighbours.
const keyLetters = 32

// maxNames is how many ids of one block are put in order of nearness.
const maxNames = 16

// A spot is a block of an HTML page, with the ids that lead to it.
type spot struct {
	key           string
	names         []string
	heading, term bool
}

// anchors finds where a page's ids fall in its Markdown. It lines the two up by
// their text: first the headings, and then other blocks between their headings.
func anchors(tree *dom.Tree, markdown string) []Place {
	headings, others := lineOffsets(markdown)
	spots := spotsOf(tree)
	offsets, from := make([]int, len(spots)), 0
	for i, s := range spots {
		offsets[i] = -1
		if at, found := firstFrom(headings[s.key], from); s.heading && found {
			offsets[i], from = at, at+1
		}
	}
	limits, limit := make([]int, len(spots)), len(markdown)
	for i := range slices.Backward(spots) {
		if offsets[i] >= 0 {
			limit = offsets[i]
		}
		limits[i] = limit
	}
	var places []Place
	from = 0
	for i, s := range spots {
		if at, found := firstFrom(others[s.key], from); offsets[i] < 0 && found && at < limits[i] {
			offsets[i] = at
		}
		if offsets[i] < 0 {
			continue
		}
		from = offsets[i] + 1
		for _, name := range s.names {
			places = append(places, Place{name, offsets[i], !s.heading && !s.term})
		}
	}
	return places
}

func firstFrom(sorted []int, from int) (int, bool) {
	i, _ := slices.BinarySearch(sorted, from)
	if i == len(sorted) {
		return 0, false
	}
	return sorted[i], true
}

// lineOffsets returns where the lines with each key start.
func lineOffsets(markdown string) (headings, others map[string][]int) {
	headings, others = map[string][]int{}, map[string][]int{}
	offset := 0
	for line := range strings.Lines(markdown) {
		text, into := strings.TrimLeft(line, "> "), others
		text = text[listMarkerLen(text):]
		if level, _ := atxHeading(text); level > 0 {
			into = headings
		}
		if strings.HasPrefix(text, "|") {
			text, _, _ = strings.Cut(text[1:], " | ")
		}
		if key := string(appendKey(nil, dropLineLinks(text))); key != "" {
			into[key] = append(into[key], offset)
		}
		offset += len(line)
	}
	return headings, others
}

func appendKey(key []byte, text string) []byte {
	for _, r := range text {
		if len(key) >= keyLetters {
			break
		}
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			key = append(key, string(r)...)
		}
	}
	return key
}

// spotsOf lists the headings and terms of a page, and the other blocks that an id leads to.
func spotsOf(tree *dom.Tree) (spots []spot) {
	var key []byte
	var names []string // of the block being read, the nearest to its text first
	var inside dom.ID  // the heading or term being read
	endBlock := func() {
		if len(key) == 0 {
			return
		}
		if inside != dom.Root || len(names) > 0 {
			tag := tree.Tag(inside)
			spots = append(spots, spot{string(key), names, dom.HeadingLevel(tag) > 0, tag == atom.Dt})
		}
		key, names = nil, nil
	}
	for n := dom.Root + 1; n < tree.Len(); n++ {
		tag := tree.Tag(n)
		if inside != dom.Root && !tree.Contains(inside, n) {
			endBlock()
			inside = dom.Root
		}
		switch {
		case tag == dom.Text:
			key = appendKey(key, tree.Data(n))
			continue
		case tag == dom.Raw, tag == dom.Marker:
			continue
		case inside == dom.Root && (dom.IsBlock(tag) || tag == atom.Br || tag == atom.Td):
			endBlock()
		}
		if dom.HeadingLevel(tag) > 0 || tag == atom.Dt {
			inside = n
		}
		name := tree.Attr(n, "id")
		if tag == atom.A && name == "" {
			name = tree.Attr(n, "name")
		}
		switch {
		case name == "":
		case len(key) == 0 && tag != atom.Span && (inside == dom.Root || inside == n) && len(names) < maxNames:
			names = slices.Insert(names, 0, name)
		case len(key) > 0 && inside == dom.Root && tree.End(n) == n+1 && !dom.IsBlock(tag) && opensNext(tree, n):
			endBlock()
			names = append(names, name)
		default:
			names = append(names, name)
		}
	}
	endBlock()
	return spots
}

// opensNext reports whether an empty anchor stands just before a block, to which it then belongs.
func opensNext(tree *dom.Tree, n dom.ID) bool {
	const lookahead = 8
	for next := n + 1; next < min(n+lookahead, tree.Len()); next++ {
		if tree.Tag(next) == dom.Text && strings.TrimSpace(tree.Source(next)) != "" {
			return false
		}
		if dom.IsBlock(tree.Tag(next)) {
			return true
		}
	}
	return false
}
