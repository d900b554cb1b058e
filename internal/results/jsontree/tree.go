// Package jsontree indexes JSON text in one pass, so that any value can be
// found by its place in the text and shown with its numbers and key order intact.
package jsontree

import (
	"iter"
	"math"
	"strings"
)

const (
	// maxDepth bounds the recursion of everything that walks a tree. Deeper
	// text is not treated as JSON.
	maxDepth = 500
	// maxMargin is how much other text may stand before or after the JSON, such
	// as "Found 300 rows:" or a code fence.
	maxMargin = 1024
)

// Kind is the type of a value.
type Kind string

// The kinds, named as jq names them.
const (
	Object Kind = "object"
	Array  Kind = "array"
	String Kind = "string"
	Number Kind = "number"
	Bool   Kind = "boolean"
	Null   Kind = "null"
)

// A Tree is the index of one JSON value, or of a stream of them.
type Tree struct {
	text  string
	nodes []node
	// Stream says that the text is several values in a row. Root is then an
	// array of them, which has no brackets in the text.
	Stream bool
}

// A node holds places in the text. A node's children follow it in Tree.nodes.
type node struct {
	key        int32 // the opening quote of a member's key; -1 for other values
	start, end int32
	next       int32 // index of the first node after this one's descendants
	spaces     int32 // bytes of white space between start and end
}

// A Value is one value in a Tree.
type Value struct {
	tree  *Tree
	index int32
}

// Find indexes the objects and arrays that make up text, apart from a short
// margin of other text at either end. It returns nil when text is not that.
func Find(text string) *Tree {
	if len(text) > math.MaxInt32 {
		return nil
	}
	// A try that gets far may have read the whole text, so those are few.
	farTries, margin := 3, text[:min(len(text), maxMargin)]
	for at := 0; farTries > 0; at++ {
		n := strings.IndexAny(margin[at:], "{[")
		if n < 0 {
			break
		}
		at += n
		p := parser{text: text, pos: at}
		if tree := p.stream(); tree != nil && tree.fills(text) {
			return tree
		}
		if p.pos > maxMargin {
			farTries--
		}
	}
	return nil
}

func (t *Tree) fills(text string) bool {
	before, after := t.Margins()
	return len(after) <= maxMargin && len(before)+len(after) < len(text)/2
}

// Margins returns the text that stands before and after the JSON.
func (t *Tree) Margins() (before, after string) {
	root := t.Root()
	return strings.TrimSpace(t.text[:root.Start()]), strings.TrimSpace(t.text[root.End():])
}

// Root returns the outermost value.
func (t *Tree) Root() Value {
	if t.Stream {
		return Value{t, 0}
	}
	return Value{t, 1}
}

func (v Value) node() *node { return &v.tree.nodes[v.index] }

// Start returns the offset of the value's first byte.
func (v Value) Start() int { return int(v.node().start) }

// End returns the offset just past the value.
func (v Value) End() int { return int(v.node().end) }

// KeyStart returns the offset of a member's key, or else that of the value.
func (v Value) KeyStart() int {
	if key := v.node().key; key >= 0 {
		return int(key)
	}
	return v.Start()
}

// Raw returns the value as it was written.
func (v Value) Raw() string { return v.tree.text[v.Start():v.End()] }

// Size returns the length of the value without its white space.
func (v Value) Size() int { return v.End() - v.Start() - int(v.node().spaces) }

// RawKey returns a member's key with its quotes, or "" for other values.
func (v Value) RawKey() string {
	key := v.node().key
	if key < 0 {
		return ""
	}
	return strings.TrimRight(v.tree.text[key:v.Start()], ": \t\r\n")
}

// Key returns a member's key, or "" for other values.
func (v Value) Key() string { return Unquote(v.RawKey()) }

// Text returns a string's text, and any other value as it was written.
func (v Value) Text() string {
	if v.Kind() == String {
		return Unquote(v.Raw())
	}
	return v.Raw()
}

// Kind returns the value's type.
func (v Value) Kind() Kind {
	if v.index == 0 {
		return Array
	}
	switch v.tree.text[v.Start()] {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Bool
	case 'n':
		return Null
	}
	return Number
}

// IsContainer reports whether the value is an object or an array.
func (v Value) IsContainer() bool {
	kind := v.Kind()
	return kind == Object || kind == Array
}

// Children yields an array's items or an object's members, with their positions.
func (v Value) Children() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		nodes := v.tree.nodes
		for n, i := 0, v.index+1; i < nodes[v.index].next; n, i = n+1, nodes[i].next {
			if !yield(n, Value{v.tree, i}) {
				return
			}
		}
	}
}

// Len counts the value's children.
func (v Value) Len() int {
	n := 0
	for range v.Children() {
		n++
	}
	return n
}

// Compact returns the value without its white space.
func (v Value) Compact() string {
	if v.index != 0 && v.node().spaces == 0 {
		return v.Raw()
	}
	return string(v.appendCompact(make([]byte, 0, v.Size())))
}

func (v Value) appendCompact(out []byte) []byte {
	if !v.IsContainer() {
		return append(out, v.Raw()...)
	}
	brackets := v.Brackets()
	out = append(out, brackets[0])
	for i, child := range v.Children() {
		if i > 0 {
			out = append(out, ',')
		}
		if key := child.RawKey(); key != "" {
			out = append(append(out, key...), ':')
		}
		out = child.appendCompact(out)
	}
	return append(out, brackets[1])
}

// Brackets returns the two characters that enclose a container.
func (v Value) Brackets() string {
	if v.Kind() == Object {
		return "{}"
	}
	return "[]"
}
