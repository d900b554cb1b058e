package markdown

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

const (
	// maxRule is how far from a declaration the ends of its rule are sought.
	maxRule = 1000
	// maxAlike bounds the rules for one class or tag, and so the work for each element.
	maxAlike = 8
	// maxAncestors is how far up a selector's context is sought.
	maxAncestors = 12
)

// sheet holds the few rules of a page's style elements that give a [look], by the last class,
// id or tag of their selectors. It reads only selectors made of these three. It never hides
// anything, since a script may show it.
type sheet map[string][]styleRule

type styleRule struct {
	steps       []string // compound selectors and ">", outermost first
	specificity int
	look        look
}

func (s sheet) read(css string) {
	for at := 0; ; at++ {
		colon := strings.IndexByte(css[at:], ':')
		if colon < 0 {
			return
		}
		at += colon
		if !mayGiveLook(css[:at], css[at+1:]) {
			continue
		}
		before := css[max(at-maxRule, 0):at]
		open := strings.LastIndexByte(before, '{')
		rest, _, _ := strings.Cut(css[at:min(at+maxRule, len(css))], "}")
		if open >= 0 {
			start := strings.LastIndexAny(before[:open], "{};/") + 1
			s.add(before[start:open], styleLook(before[open+1:]+rest)&^hidden)
		}
		at += len(rest) - 1
	}
}

// mayGiveLook is a quick test of the text on each side of a colon, which spares reading nearly every rule.
func mayGiveLook(before, after string) bool {
	if len(before) < 3 {
		return false
	}
	switch before[len(before)-3:] {
	case "ion", "ine":
		return strings.HasPrefix(strings.TrimLeft(after, " "), "line-through")
	case "ign":
		return strings.HasPrefix(strings.TrimLeft(after, " "), "su")
	case "ace":
		return strings.HasPrefix(strings.TrimLeft(after, " "), "pre")
	case "yle", "ype":
		after = strings.TrimLeft(after, " ")
		return strings.HasPrefix(after, "lower-") || strings.HasPrefix(after, "upper-") || strings.HasPrefix(after, "decimal")
	}
	return false
}

func (s sheet) add(selectors string, l look) {
	// The commas inside :is(…) do not separate selectors.
	if l == 0 || strings.Contains(selectors, "(") {
		return
	}
	for selector := range strings.SplitSeq(selectors, ",") {
		steps := strings.Fields(strings.ReplaceAll(selector, ">", " > "))
		if len(steps) == 0 || strings.ContainsAny(selector, `:[+~*\@&`) {
			continue
		}
		last := steps[len(steps)-1]
		key := last[strings.LastIndexAny(last, ".#")+1:]
		if key == "" || len(s[key]) == maxAlike {
			continue
		}
		specificity := 100*strings.Count(selector, "#") + 10*strings.Count(selector, ".") + len(steps)
		s[key] = append(s[key], styleRule{steps, specificity, l})
		slices.SortStableFunc(s[key], func(a, b styleRule) int { return a.specificity - b.specificity })
	}
}

// look returns what the rules under key give to element n.
func (s sheet) look(t *dom.Tree, n dom.ID, key string) look {
	var l look
	for _, rule := range s[key] {
		if rule.selects(t, n) {
			l = l.with(rule.look)
		}
	}
	return l
}

func (r styleRule) selects(t *dom.Tree, n dom.ID) bool {
	reach := 1
	for _, step := range slices.Backward(r.steps) {
		// The html and body elements hold nothing in the tree, and everything in a browser.
		if step == "html" || step == "body" {
			continue
		}
		if step == ">" {
			reach = 1
			continue
		}
		for ; !matches(t, n, step); n = t.Parent(n) {
			if reach--; reach == 0 {
				return false
			}
		}
		n, reach = t.Parent(n), maxAncestors
	}
	return true
}

// matches reports whether n is what a compound selector such as "span.price.old" asks for.
func matches(t *dom.Tree, n dom.ID, compound string) bool {
	for compound != "" {
		end := strings.IndexAny(compound[1:], ".#") + 1
		if end == 0 {
			end = len(compound)
		}
		var ok bool
		switch part := compound[:end]; part[0] {
		case '.':
			ok = strings.Contains(t.Source(n), part[1:]) && hasClass(t.Attr(n, "class"), part[1:])
		case '#':
			ok = t.Attr(n, "id") == part[1:]
		default:
			ok = strings.EqualFold(t.Name(n), part)
		}
		if !ok {
			return false
		}
		compound = compound[end:]
	}
	return true
}

// readSheet gathers the rules of every style element that is not for print.
func readSheet(t *dom.Tree) sheet {
	s := sheet{}
	for n := range t.Len() {
		if t.Tag(n) == atom.Style && t.Attr(n, "media") != "print" {
			s.read(t.Script(n))
		}
	}
	return s
}

// lookOf returns the look of element n: from its classes' conventions, then the page's rules, then its own style.
func (s sheet) lookOf(t *dom.Tree, n dom.ID, at *attributes) look {
	var l look
	if tag := t.Tag(n); tag == atom.Ol || tag == atom.Li || tag == atom.Span || tag == atom.Small || tag == atom.P {
		l = s.look(t, n, tag.String())
	}
	for rest := at.class; rest != ""; {
		var class string
		class, rest, _ = strings.Cut(rest, " ")
		if more := classLook(class).with(s.look(t, n, class)); more != 0 {
			l = l.with(more)
		}
	}
	if at.id != "" {
		l = l.with(s.look(t, n, at.id))
	}
	if at.style != "" {
		l = l.with(styleLook(at.style))
	}
	return l
}
