package bundle

import (
	"encoding/xml"
	"iter"
	"strconv"
	"strings"
)

// Node is an XML element. Names have no namespace, so strict and transitional
// Office files read alike. Every method takes a nil Node as an empty one.
type Node struct {
	Name     string
	Text     string // of an element without children
	Children []*Node
	attrs    []xml.Attr
}

// Attr returns the value of an attribute, or "".
func (n *Node) Attr(name string) string { return n.attr(name, false) }

// Ref is [Node.Attr] for an attribute with a prefix, such as r:id where there is an id too.
func (n *Node) Ref(name string) string { return n.attr(name, true) }

func (n *Node) attr(name string, prefixed bool) string {
	if n == nil {
		return ""
	}
	for _, a := range n.attrs {
		if a.Name.Local == name && a.Name.Space != "xmlns" && (!prefixed || a.Name.Space != "") {
			return a.Value
		}
	}
	return ""
}

// Int returns an attribute that is a number, or else otherwise.
func (n *Node) Int(name string, otherwise int) int {
	value := n.Attr(name)
	if value == "" {
		return otherwise
	}
	number, err := strconv.ParseInt(value, 10, 32)
	if err != nil {
		return otherwise
	}
	return int(number)
}

// Is reports whether an attribute is true.
func (n *Node) Is(name string) bool {
	value := n.Attr(name)
	return value == "1" || value == "true" || value == "on"
}

// Value returns the text of an element without children.
func (n *Node) Value() string {
	if n == nil {
		return ""
	}
	return n.Text
}

// Child follows a path of names, taking the first child of each.
func (n *Node) Child(path ...string) *Node {
	if n == nil || len(path) == 0 {
		return n
	}
	for _, c := range n.Children {
		if c.Name == path[0] {
			return c.Child(path[1:]...)
		}
	}
	return nil
}

// Each yields the children of that name, or all of them if name is empty.
func (n *Node) Each(name string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for i := 0; n != nil && i < len(n.Children); i++ {
			if c := n.Children[i]; (name == "" || c.Name == name) && !yield(c) {
				return
			}
		}
	}
}

// All yields the outermost descendants of that name.
func (n *Node) All(name string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(name, yield) }
}

func (n *Node) walk(name string, yield func(*Node) bool) bool {
	for c := range n.Each("") {
		if c.Name == name && !yield(c) || c.Name != name && !c.walk(name, yield) {
			return false
		}
	}
	return true
}

// Find returns the first descendant of that name.
func (n *Node) Find(name string) *Node {
	for found := range n.All(name) {
		return found
	}
	return nil
}

// Join returns the texts of the descendants of that name, run together.
func (n *Node) Join(name string) string {
	var text strings.Builder
	for found := range n.All(name) {
		text.WriteString(found.Text)
	}
	return text.String()
}
