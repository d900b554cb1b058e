// Package markdown writes an HTML tree as GitHub-flavoured Markdown.
//
// [Analyze] first decides what each element means: a code block, a formula, a
// tab, a data table, or interface that no reader needs. A caller may then
// [Document.Omit] more nodes before it asks for [Document.Markdown].
package markdown

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

// Role is what a node means to the writer, where its tag alone does not say.
type Role uint8

// The roles. Nodes inside an omitted node, code or math have none.
const (
	// Plain nodes are written as their tag says.
	Plain Role = iota
	// Omitted nodes are not written, and neither is anything inside them.
	Omitted
	// Code is a block of preformatted text.
	Code
	// Math is a formula.
	Math
	// Table is a table of data, as opposed to one that lays out the page.
	Table
	// Panel is the content of one tab.
	Panel
	// Callout is an admonition: a note, tip or warning.
	Callout
	// Label is the title of a callout.
	Label
	// Post is one of a series of messages, which a rule sets off from what precedes it.
	Post
)

// Document is a tree with the role of each node.
type Document struct {
	*dom.Tree
	roles  []Role
	text   []int32           // bytes of text before each node
	labels map[dom.ID]dom.ID // the tab that names a panel
	looks  []look
	notes  []Note
}

// Analyze finds the role of every node in t.
func Analyze(t *dom.Tree) *Document {
	d := &Document{Tree: t, roles: make([]Role, t.Len()), looks: make([]look, t.Len()), text: make([]int32, t.Len()+1)}
	for n := range t.Len() {
		d.text[n+1] = d.text[n]
		if t.Tag(n) == dom.Text {
			d.text[n+1] += int32(len(strings.TrimSpace(t.Source(n))))
		}
	}
	a := analyzer{Document: d, sheet: readSheet(t), controlled: map[string]bool{}, marks: map[string]dom.ID{}}
	for n := dom.Root + 1; n < t.Len(); {
		if t.Tag(n) != dom.Text {
			d.roles[n] = a.role(n)
		}
		if r := d.roles[n]; r == Omitted || r == Code || r == Math {
			n = t.End(n)
		} else {
			n++
		}
	}
	d.labels = a.tabs.pair(d)
	return d
}

// Role returns the role of n.
func (d *Document) Role(n dom.ID) Role { return d.roles[n] }

// Omit leaves n and everything inside it out of the Markdown.
func (d *Document) Omit(n dom.ID) { d.roles[n] = Omitted }

// MarkPost gives a plain element the role [Post].
func (d *Document) MarkPost(n dom.ID) {
	if d.roles[n] == Plain {
		d.roles[n] = Post
	}
}

// TextSize returns about how many bytes of text n holds, omitted or not.
func (d *Document) TextSize(n dom.ID) int { return int(d.text[d.End(n)] - d.text[n]) }

// Breaks reports whether n starts and ends a paragraph.
func (d *Document) Breaks(n dom.ID) bool {
	r := d.roles[n]
	return r == Code || r == Panel || r == Callout || r == Label || dom.IsBlock(d.Tag(n))
}

// Heading returns the heading level of n, or 0.
func (d *Document) Heading(n dom.ID) int {
	// A heading this long is a tag that was never closed, or a styled paragraph.
	const maxHeading = 400
	if level := dom.HeadingLevel(d.Tag(n)); level > 0 && d.TextSize(n) <= maxHeading {
		return level
	}
	return 0
}

// within reports whether one of the nearest ancestors of n has a tag that matches.
func (d *Document) within(n dom.ID, levels int, match func(atom.Atom) bool) bool {
	for ; levels > 0 && n != dom.Root; levels-- {
		if n = d.Parent(n); match(d.Tag(n)) {
			return true
		}
	}
	return false
}

func hasClass(class, name string) bool {
	for c := range strings.FieldsSeq(class) {
		if c == name {
			return true
		}
	}
	return false
}
