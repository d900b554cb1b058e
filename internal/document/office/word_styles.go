package office

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/document/bundle"
)

// maxAncestors ends a chain of styles that are based on each other.
const maxAncestors = 16

type styles struct {
	byID   map[string]*style
	normal *style
}

// style is a named set of properties. A nil style has none.
type style struct {
	id    string
	name  string         // in lower case. Word keeps those of its own styles in English, and translates the ids.
	chain []*bundle.Node // its own definition, then those that it is based on
}

func readStyles(root *bundle.Node) styles {
	nodes := map[string]*bundle.Node{}
	for n := range root.Each("style") {
		nodes[n.Attr("styleId")] = n
	}
	delete(nodes, "")
	all := styles{byID: map[string]*style{}}
	for n := range root.Each("style") {
		s := &style{id: n.Attr("styleId"), name: styleName(n)}
		for at := n; at != nil && len(s.chain) < maxAncestors; at = nodes[at.Child("basedOn").Attr("val")] {
			s.chain = append(s.chain, at)
		}
		all.byID[s.id] = s
		if n.Is("default") && n.Attr("type") == "paragraph" {
			all.normal = s
		}
	}
	delete(all.byID, "")
	return all
}

func styleName(n *bundle.Node) string { return strings.ToLower(n.Child("name").Attr("val")) }

// of returns the style of a paragraph, which is never nil.
func (s styles) of(props *bundle.Node) *style {
	id := props.Child("pStyle").Attr("val")
	if id == "" && s.normal != nil {
		return s.normal
	}
	return cmp.Or(s.byID[id], &style{id: id, name: strings.ToLower(id)})
}

// prop returns a property, which may be inherited.
func (s *style) prop(path ...string) *bundle.Node {
	for i := 0; s != nil && i < len(s.chain); i++ {
		if found := s.chain[i].Child(path...); found != nil {
			return found
		}
	}
	return nil
}

// heading returns the level of a paragraph that has this style and props, or zero.
func (s *style) heading(props *bundle.Node) int {
	const bodyText = 9
	outline := cmp.Or(props.Child("outlineLvl"), s.prop("pPr", "outlineLvl")).Int("val", -1)
	switch {
	case outline >= bodyText:
		return 0
	case outline >= 0:
		return outline + 1
	case s.name == "title":
		return 1
	}
	level := numberAfter(s.name, "heading")
	for i := 0; level == 0 && i < len(s.chain); i++ {
		level = numberAfter(styleName(s.chain[i]), "heading")
	}
	return level
}

// listDepth returns the nesting of styles such as "List Bullet 2", each of which is a list of its own to Word.
func (s *style) listDepth() int {
	if s.prop("pPr", "numPr", "ilvl") != nil {
		return 0
	}
	return max(numberAfter(s.name, "list bullet"), numberAfter(s.name, "list number"), 1) - 1
}

func numberAfter(name, prefix string) int {
	rest, found := strings.CutPrefix(name, prefix)
	if !found {
		return 0
	}
	number, _ := strconv.Atoi(strings.TrimSpace(rest))
	return max(number, 0)
}

func (s *style) isQuote() bool {
	return s.name == "quote" || s.name == "intense quote" || s.name == "block text" || s.name == "quotations"
}

func (s *style) isCode() bool {
	return s.name == "code" || s.name == "source code" || s.name == "code block" || strings.Contains(s.name, "preformatted")
}
