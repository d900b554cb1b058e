// Package dom parses HTML into a flat tree.
//
// It is not a conforming HTML parser. It follows the standard's tokenizer and
// its implied end tags, but never moves a node, so text stays in source order.
// In return any input takes linear time, nesting has no limit, and a node is a
// few integers that point into the source.
package dom

import (
	"html"
	"iter"
	"strings"

	"golang.org/x/net/html/atom"
)

// ID is a node's position in document order. The descendants of n are the
// nodes after n and before [Tree.End].
type ID = int32

// Root is the document node. Searches return it when they find nothing.
const Root ID = 0

// Tags of the nodes that have no atom.
const (
	// Text is character data.
	Text atom.Atom = iota + 1<<31
	// Raw is the content of a script, a style sheet or the like.
	Raw
	// Marker is a comment that delimits a React Suspense boundary. Other comments are not kept.
	Marker
	// Custom is an element of any other name.
	Custom
)

type node struct {
	tag         atom.Atom
	parent, end ID
	from, to    uint32 // the text, or the start tag without its brackets
}

// Tree is a parsed document.
type Tree struct {
	src   string
	nodes []node
}

// Len returns the number of nodes.
func (t *Tree) Len() ID { return ID(len(t.nodes)) }

// Tag returns what kind of node n is.
func (t *Tree) Tag(n ID) atom.Atom { return t.nodes[n].tag }

// Retag makes element n count as another kind, as its ARIA role may ask.
func (t *Tree) Retag(n ID, tag atom.Atom) { t.nodes[n].tag = tag }

// Parent returns the parent of n. Root is its own parent.
func (t *Tree) Parent(n ID) ID { return t.nodes[n].parent }

// End returns the first node after n that is not inside it.
func (t *Tree) End(n ID) ID { return t.nodes[n].end }

// Contains reports whether inner is n or lies inside it.
func (t *Tree) Contains(n, inner ID) bool { return n <= inner && inner < t.End(n) }

// Source returns a node's text, or an element's start tag, as it was written.
func (t *Tree) Source(n ID) string { return t.src[t.nodes[n].from:t.nodes[n].to] }

// Name returns an element's name in lower case.
func (t *Tree) Name(n ID) string {
	s := t.Source(n)
	return strings.ToLower(s[:nameEnd(s, 0)])
}

// Children yields the children of n.
func (t *Tree) Children(n ID) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for c := n + 1; c < t.End(n) && yield(c); c = t.End(c) {
		}
	}
}

// Find returns the first descendant of n with the given tag.
func (t *Tree) Find(n ID, tag atom.Atom) ID {
	for c := n + 1; c < t.End(n); c++ {
		if t.Tag(c) == tag {
			return c
		}
	}
	return Root
}

// Data returns a text node's characters, with references decoded.
func (t *Tree) Data(n ID) string { return html.UnescapeString(t.Source(n)) }

// Script returns the content of a raw-text element such as script.
func (t *Tree) Script(n ID) string {
	if t.End(n) == n+1 {
		return ""
	}
	return t.Source(n + 1)
}

// Text returns the text inside n, with white space collapsed.
func (t *Tree) Text(n ID) string {
	var b strings.Builder
	for c := n; c < t.End(n); c++ {
		switch tag := t.Tag(c); {
		case tag == Text:
			b.WriteString(t.Data(c))
		case tag == atom.Br || IsBlock(tag):
			b.WriteByte(' ')
		}
	}
	return strings.Join(strings.Fields(b.String()), " ")
}

// Attrs yields an element's attributes: names in lower case, values as written.
func (t *Tree) Attrs(n ID) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		if tag := t.Tag(n); tag >= Text && tag != Custom {
			return
		}
		s := t.Source(n)
		for i := nameEnd(s, 0); i < len(s); {
			var name, value string
			name, value, i = nextAttr(s, i)
			if name != "" && !yield(strings.ToLower(name), value) {
				return
			}
		}
	}
}

// Lookup returns an attribute's decoded value, and whether it is there.
func (t *Tree) Lookup(n ID, name string) (string, bool) {
	for k, v := range t.Attrs(n) {
		if k == name {
			return unescapeAttr(v), true
		}
	}
	return "", false
}

// Attr returns an attribute's decoded value, or "".
func (t *Tree) Attr(n ID, name string) string {
	v, _ := t.Lookup(n, name)
	return v
}

// Rearrange returns a copy of t in which the children of moves[n] stand in the
// place of each key n, and the elements that held them are gone. A key whose
// value is Root is removed.
func (t *Tree) Rearrange(moves map[ID]ID) *Tree {
	out := &Tree{src: t.src, nodes: make([]node, 1, len(t.nodes))}
	pending := make(map[ID]bool, len(moves))
	for _, holder := range moves {
		pending[holder] = holder != Root
	}
	var copyChildren func(from, parent ID, depth int)
	copyChildren = func(from, parent ID, depth int) {
		for c := range t.Children(from) {
			holder, replaced := moves[c]
			_, held := pending[c]
			switch {
			case replaced && pending[holder] && depth < maxDepth:
				pending[holder] = false
				copyChildren(holder, parent, depth+1)
			case !replaced && !held:
				id, n := out.Len(), t.nodes[c]
				n.parent = parent
				out.nodes = append(out.nodes, n)
				copyChildren(c, id, depth+1)
				out.nodes[id].end = out.Len()
			}
		}
	}
	copyChildren(Root, Root, 0)
	// Content whose place was never reached goes last rather than missing.
	for n := range t.Len() {
		if pending[n] {
			pending[n] = false
			copyChildren(n, Root, 0)
		}
	}
	out.nodes[Root].end = out.Len()
	return out
}
