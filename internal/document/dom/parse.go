package dom

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

const (
	// maxDepth bounds the tree's height, and with it every search of the open
	// elements and every recursion over the tree. Deeper elements are kept
	// empty, and their content follows them.
	maxDepth = 192
	// maxWrapperDepth flattens mere wrappers sooner, which leaves room for the
	// lists and tables that come after hundreds of unclosed tags.
	maxWrapperDepth = 128
)

type parser struct {
	Tree
	open       []ID
	flattened  map[atom.Atom]int // elements past the depth limit that await their end tag
	unclosed   []atom.Atom       // raw-text elements of which no end tag is left
	badQuotes  bool              // a quote ran to the end of the input, so tags end at the first ">"
	pre        int               // open elements that keep white space
	foreign    int               // open svg and math elements
	paragraphs int               // open p elements
	atBoundary bool              // the last token was a block's tag, so white space means nothing
}

// Parse builds the tree of src, which must be shorter than 4 GB. It accepts
// any input. The html, head and body elements are void: they keep their
// attributes, and their content follows them.
func Parse(src string) *Tree {
	p := parser{open: make([]ID, 1, maxDepth), flattened: map[atom.Atom]int{}, atBoundary: true}
	p.src = src
	p.nodes = make([]node, 1, estimateNodes(src))
	text := 0
	for i := indexFrom(src, 0, "<"); i+1 < len(src); i = indexFrom(src, i, "<") {
		if c := src[i+1]; !isLetter(c) && c != '/' && c != '!' && c != '?' {
			i++
			continue
		}
		p.text(text, i)
		i = p.markup(i)
		text = i
	}
	p.text(text, len(src))
	p.closeFrom(0)
	return &p.Tree
}

// estimateNodes sizes the tree so that it is seldom copied, which on a large page would double the peak memory.
func estimateNodes(src string) int {
	const large = 1 << 20
	tags := strings.Count(src, "<")
	if len(src) < large {
		return tags*9/8 + 8
	}
	texts := strings.Count(src, ">") - strings.Count(src, "><")
	return min(tags-strings.Count(src, "</")+texts, len(src)/2)*33/32 + 8
}

// markup consumes the tag or comment at i and returns the position after it.
func (p *parser) markup(i int) int {
	s := p.src
	switch rest := s[i+1:]; {
	case isLetter(rest[0]):
		return p.startTag(i + 1)
	case len(rest) > 1 && rest[0] == '/' && isLetter(rest[1]):
		end := nameEnd(s, i+2)
		p.endTag(s[i+2 : end])
		return min(p.tagEnd(end)+1, len(s))
	case strings.HasPrefix(rest, "!--"):
		end := commentEnd(s, i)
		if c := s[i:end]; c == "<!--$-->" || c == "<!--$?-->" || c == "<!--$!-->" || c == "<!--/$-->" {
			p.add(Marker, i+4, end-3)
		}
		return end
	}
	return min(indexFrom(s, i, ">")+1, len(s))
}

// tagEnd keeps a quote that never closes from swallowing the rest of the page.
func (p *parser) tagEnd(i int) int {
	if !p.badQuotes {
		if end := tagEnd(p.src, i); end < len(p.src) {
			return end
		}
		p.badQuotes = true
	}
	return indexFrom(p.src, i, ">")
}

func (p *parser) top() ID { return p.open[len(p.open)-1] }

func (p *parser) add(tag atom.Atom, from, to int) ID {
	id := p.Len()
	p.nodes = append(p.nodes, node{tag: tag, parent: p.top(), end: id + 1, from: uint32(from), to: uint32(to)})
	return id
}

func (p *parser) text(from, to int) {
	if from == to || p.atBoundary && p.pre == 0 && skipSpace(p.src[:to], from) == to && !p.isIndent(from, to) {
		return
	}
	p.add(Text, from, to)
	p.atBoundary = false
}

// isIndent reports whether white space opens a div and stays on its line. A style may make it the indent of a line of code.
func (p *parser) isIndent(from, to int) bool {
	return p.top() == p.Len()-1 && p.Tag(p.top()) == atom.Div && p.src[from:to] != " " && !strings.ContainsAny(p.src[from:to], "\r\n")
}

func (p *parser) startTag(from int) int {
	s := p.src
	afterName := nameEnd(s, from)
	to := p.tagEnd(afterName)
	if to == len(s) {
		p.text(from-1, to)
		return to
	}
	name := s[from:afterName]
	tag := lookupTag(name)
	block := IsBlock(tag)
	p.closeImplied(tag, block)
	id := p.add(tag, from, to)
	p.atBoundary = block
	selfClosed := s[to-1] == '/'
	switch {
	case isVoid(tag), tag == atom.Html, tag == atom.Head, tag == atom.Body:
	case selfClosed && (p.foreign > 0 || !block) && (tag != atom.Script || !isScriptBody(s[to+1:])):
		// Browsers ignore the slash outside svg and math, but XHTML pages mean it.
	case holdsRawText(tag):
		return p.rawText(id, name, to+1)
	case len(p.open) >= maxDepth, len(p.open) >= maxWrapperDepth && isWrapper(tag):
		p.flattened[tag]++
	default:
		p.open = append(p.open, id)
		p.count(tag, 1)
	}
	return to + 1
}

// rawText reads the content of element id, up to its end tag.
func (p *parser) rawText(id ID, name string, from int) int {
	tag := p.Tag(id)
	if slices.Contains(p.unclosed, tag) {
		return from
	}
	to := rawEnd(p.src, from, name)
	if tag == atom.Script {
		to = scriptEnd(p.src, from, to)
	}
	if to == len(p.src) && tag != atom.Script && tag != atom.Style {
		// It would hide the rest of the page, so it counts as empty.
		p.unclosed = append(p.unclosed, tag)
		return from
	}
	kind := Raw
	if tag == atom.Title || tag == atom.Xmp {
		kind = Text
	}
	p.nodes[p.add(kind, from, to)].parent = id
	p.nodes[id].end = p.Len()
	return min(indexFrom(p.src, to, ">")+1, len(p.src))
}

func (p *parser) count(tag atom.Atom, delta int) {
	switch tag {
	case atom.Pre, atom.Listing, atom.Code:
		p.pre += delta
	case atom.Svg, atom.Math:
		p.foreign += delta
	case atom.P:
		p.paragraphs += delta
	}
}

// closeFrom closes the open element at the given depth and all inside it.
func (p *parser) closeFrom(depth int) {
	for _, id := range p.open[depth:] {
		p.nodes[id].end = p.Len()
		p.count(p.Tag(id), -1)
	}
	p.open = p.open[:depth]
	if depth < maxWrapperDepth && len(p.flattened) > 0 {
		clear(p.flattened)
	}
}

// closeNearest closes the innermost open element that has one of the tags,
// unless it meets an element that stops the search.
func (p *parser) closeNearest(stops func(atom.Atom) bool, tags ...atom.Atom) bool {
	for depth := len(p.open) - 1; depth > 0; depth-- {
		tag := p.Tag(p.open[depth])
		if slices.Contains(tags, tag) {
			p.closeFrom(depth)
			return true
		}
		if stops(tag) {
			break
		}
	}
	return false
}

func endsItemSearch(tag atom.Atom) bool {
	return IsBlock(tag) && tag != atom.Div && tag != atom.P && tag != atom.Address || tag == atom.Template
}

func endsTableSearch(tag atom.Atom) bool { return tag == atom.Table || tag == atom.Template }

func endsInlineSearch(tag atom.Atom) bool { return IsBlock(tag) || tag == atom.Template }

func endsListSearch(tag atom.Atom) bool { return isScope(tag) || tag == atom.Ul || tag == atom.Ol }

func never(atom.Atom) bool { return false }

// closeImplied closes the elements that a start tag ends.
func (p *parser) closeImplied(tag atom.Atom, block bool) {
	if block && p.foreign > 0 {
		p.closeNearest(func(t atom.Atom) bool { return t == atom.Foreignobject }, atom.Svg, atom.Math)
	}
	if block && p.paragraphs > 0 {
		p.closeNearest(func(t atom.Atom) bool { return isScope(t) || t == atom.Button }, atom.P)
	}
	switch tag {
	case atom.Li:
		p.closeNearest(endsItemSearch, atom.Li)
	case atom.Dd, atom.Dt:
		p.closeNearest(endsItemSearch, atom.Dd, atom.Dt)
	case atom.Td, atom.Th:
		p.closeNearest(endsTableSearch, atom.Td, atom.Th, atom.Caption, atom.Colgroup)
	case atom.Tr:
		p.closeNearest(endsTableSearch, atom.Td, atom.Th, atom.Caption, atom.Colgroup)
		p.closeNearest(endsTableSearch, atom.Tr)
	case atom.Thead, atom.Tbody, atom.Tfoot:
		p.closeNearest(endsTableSearch, atom.Tr, atom.Caption, atom.Colgroup)
		p.closeNearest(endsTableSearch, atom.Thead, atom.Tbody, atom.Tfoot)
	case atom.A, atom.Button, atom.Option, atom.Select, atom.Rt, atom.Rp:
		p.closeNearest(endsInlineSearch, tag)
	case atom.Body:
		p.closeNearest(never, atom.Noscript)
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		if HeadingLevel(p.Tag(p.top())) > 0 {
			p.closeFrom(len(p.open) - 1)
		}
	}
	if top := p.Tag(p.top()); block && (top == atom.Option || top == atom.Select) {
		p.closeNearest(endsInlineSearch, atom.Select)
	}
}

func (p *parser) endTag(name string) {
	tag := lookupTag(name)
	block := IsBlock(tag)
	closed := true
	switch {
	case len(p.flattened) > 0 && p.flattened[tag] > 0:
		p.flattened[tag]--
		if block {
			p.add(tag, 0, 0)
		}
	case tag == Custom:
		p.closeCustom(name)
	case tag == p.Tag(p.top()):
		p.closeFrom(len(p.open) - 1)
	case tag == atom.Br:
		p.add(tag, 0, 0)
	case tag == atom.P:
		if !p.closeNearest(isScope, tag) {
			p.add(tag, 0, 0)
		}
	case tag == atom.Template:
		p.closeNearest(never, tag)
	case tag == atom.Li:
		closed = p.closeNearest(endsListSearch, tag)
	case isTablePart(tag):
		closed = p.closeNearest(endsTableSearch, tag)
	case HeadingLevel(tag) > 0:
		closed = p.closeNearest(isScope, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6)
	case tag == atom.Form || !block && isWrapper(tag):
		// These close no block: what follows a misplaced one still belongs to that block.
		closed = p.closeNearest(endsInlineSearch, tag)
	default:
		closed = p.closeNearest(isScope, tag)
	}
	p.atBoundary = block && closed
}

func (p *parser) closeCustom(name string) {
	for depth := len(p.open) - 1; depth > 0 && !isScope(p.Tag(p.open[depth])); depth-- {
		s := p.Source(p.open[depth])
		if len(s) >= len(name) && strings.EqualFold(s[:len(name)], name) && nameEnd(s[:min(len(name)+1, len(s))], 0) == len(name) {
			p.closeFrom(depth)
			return
		}
	}
}
