// Package classify cuts a page into blocks of text and gives each the
// probability that it is main content.
//
// A linear model over hashed class names and words gives a first score. Two
// rounds of boosted trees then refine it, each seeing the previous scores of a
// block's neighbours, containers and look-alikes. Package train fits all three.
package classify

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/document/dom"
	"github.com/mcpack-dev/mcpack/internal/document/markdown"
)

// Zone is a set of the kinds of element that enclose a block.
type Zone uint32

// The zones.
const (
	InMain Zone = 1 << iota
	InArticle
	InNav
	InAside
	InHeader
	InFooter
	InDialog
	InForm
	InList
	InFigure
	InCaption
	InQuote
	InTable
	InCode
	InHeading
	InFolded
	InHidden
	InComments
	InBody
	zoneCount = iota
)

// Block is a run of text that no block-level element interrupts, a row of a data table, or a code block.
type Block struct {
	// From and To are its first and last nodes.
	From, To dom.ID
	// Element is the innermost element around all of it, as an index of [Page.Elements].
	Element int32
	// Level is its heading level, or 0.
	Level int32
	Zone  Zone
	Counts
	// Hash is equal for blocks of the same words.
	Hash uint32
	// Tokens is the range of [Page.Tokens] that describes its text.
	Tokens Range

	owner  dom.ID
	link   dom.ID // its first
	last   byte
	inData [dataKinds]float32 // the share of it that the structured data repeats
}

// Counts measures a block's text.
type Counts struct {
	Words, LinkWords int32

	letters, upper, digits, commas, stops, symbols, prices int32
	links, bold, italic, common, inTitle, inSummary        int32
	images, controls                                       int32 // since the block before
}

// Range is a half-open range of indexes.
type Range struct{ From, To int32 }

// Element is an element that holds at least one block.
type Element struct {
	Node dom.ID
	// Parent is an index of [Page.Elements], which lists parents first. The root is its own.
	Parent int32
	Blocks Range
	// Tokens is the range of [Page.Tokens] that describes its tag and names.
	Tokens Range

	// Named says that it has a class or an id.
	Named bool
	// Path is equal for elements with the same tags and first classes, on them and above them.
	Path uint32

	zone          Zone
	named, headed topic // by its names and its ancestors', and by the lines that they start with
	depth         int32
	group         int32  // itself or its nearest ancestor that holds several blocks
	outer         int32  // its nearest ancestor that holds more blocks than it does
	style         uint32 // equal for elements with the same tag and first class
}

// Page is a document cut into blocks.
type Page struct {
	Doc      *markdown.Document
	Meta     Meta
	Blocks   []Block
	Elements []Element
	// Genre is the probability of each kind of page, once the page is scored.
	Genre [GenreCount]float32
	// Tokens holds hashed features, as indexes of the linear model's weights.
	Tokens []uint32

	title, summary wordSet
	data           *pageData
	about          Range // the tokens of its metadata
	layout
}

// Segment cuts doc into blocks. It returns nil if there are more than limit.
func Segment(doc *markdown.Document, meta Meta, limit int) *Page {
	p := &Page{Doc: doc, Meta: meta, title: newWordSet(meta.Title), summary: newWordSet(meta.Description), data: readData(&meta)}
	expected := min(int(doc.Len())/6, limit)
	p.Blocks, p.Tokens = make([]Block, 0, expected), make([]uint32, 0, 32*expected)
	s := segmenter{Page: p, limit: limit, sample: maxWords}
	s.walk(dom.Root, style{})
	if s.end(); len(p.Blocks) > limit {
		return nil
	}
	p.findElements()
	if len(p.Blocks) > 0 {
		p.measure()
		p.describePage()
	}
	return p
}

type segmenter struct {
	*Page
	limit   int
	sample  int // how many of a block's words to keep
	block   Block
	words   []uint32 // the hashes of its first words
	heading []uint32 // and of the last heading's
	breaks  int
}

// style is what a text node inherits.
type style struct {
	link                dom.ID
	level               int32
	bold, italic, whole bool // whole: inside a row or a code block, which is not cut further
}

func (s *segmenter) walk(parent dom.ID, st style) {
	d := s.Doc
	for n := parent + 1; n < d.End(parent) && len(s.Blocks) <= s.limit; n = d.End(n) {
		tag, role := d.Tag(n), d.Role(n)
		switch {
		case tag == atom.Img || tag == atom.Svg:
			s.block.images++
		case tag == atom.Input || tag == atom.Select || tag == atom.Textarea || tag == atom.Button:
			s.block.controls++
		case tag == atom.Br && !st.whole:
			if s.breaks++; s.breaks > 1 {
				s.end()
			}
		}
		switch {
		case role == markdown.Omitted:
			if dom.IsBlock(tag) && !st.whole {
				s.end()
			}
		case role == markdown.Math:
			s.add(n, "x", st)
		case role == markdown.Code && d.TextSize(n) == 0:
			s.field(n, st)
		case tag == dom.Text:
			if d.TextSize(n) > 0 {
				s.add(n, d.Source(n), st)
			}
		case role == markdown.Table && !st.whole:
			s.table(n, st)
		default:
			s.element(n, st)
		}
	}
}

func (s *segmenter) element(n dom.ID, st style) {
	d := s.Doc
	breaks := !st.whole && d.Breaks(n)
	switch d.Tag(n) {
	case atom.A:
		st.link = n
		s.block.links++
	case atom.B, atom.Strong:
		st.bold = true
	case atom.I, atom.Em:
		st.italic = true
	}
	if breaks {
		s.end()
		if level := d.Heading(n); level > 0 {
			st.level, st.whole = int32(level), true
		}
		st.whole = st.whole || d.Role(n) == markdown.Code
	}
	s.walk(n, st)
	if breaks {
		s.end()
	}
}

// field adds a code block whose lines are not in text nodes, such as a read-only field.
func (s *segmenter) field(n dom.ID, st style) {
	text := s.Doc.CodeText(n)
	if !st.whole {
		s.end()
	}
	if text == "" {
		return
	}
	s.add(n, text, st)
	if !st.whole {
		s.block.owner = n
		s.end()
	}
}

func (s *segmenter) table(n dom.ID, st style) {
	st.whole = true
	for c := range s.Doc.Children(n) {
		s.end()
		switch tag := s.Doc.Tag(c); {
		case s.Doc.Role(c) == markdown.Omitted || len(s.Blocks) > s.limit:
		case tag == atom.Thead || tag == atom.Tbody || tag == atom.Tfoot:
			s.table(c, st)
		default:
			s.walk(c, st)
		}
	}
	s.end()
}

// add appends node n to the current block.
func (s *segmenter) add(n dom.ID, text string, st style) {
	b, d := &s.block, s.Doc
	if b.From == dom.Root {
		b.From, b.owner, b.Level = n, d.Parent(n), st.level
	}
	for !d.Contains(b.owner, n) {
		b.owner = d.Parent(b.owner)
	}
	b.To, s.breaks = n, 0
	before := b.Words
	s.count(text)
	words := b.Words - before
	if st.link != dom.Root {
		b.LinkWords += words
		if b.link == dom.Root {
			b.link = st.link
		}
	}
	if st.bold {
		b.bold += words
	}
	if st.italic {
		b.italic += words
	}
}

func (s *segmenter) end() {
	if s.block.From == dom.Root {
		return
	}
	s.describeBlock()
	s.Blocks = append(s.Blocks, s.block)
	s.block, s.words = Block{}, s.words[:0]
}

// findElements lists the ancestors of the blocks, and gives each block its zone.
func (p *Page) findElements() {
	d := p.Doc
	p.Elements = make([]Element, 1, 2*len(p.Blocks)+1)
	var at int32
	var fresh []dom.ID
	for i := range p.Blocks {
		b := &p.Blocks[i]
		for !d.Contains(p.Elements[at].Node, b.owner) {
			at = p.Elements[at].Parent
		}
		fresh = fresh[:0]
		for n := b.owner; n != p.Elements[at].Node; n = d.Parent(n) {
			fresh = append(fresh, n)
		}
		titled := false
		for j := len(fresh) - 1; j >= 0; j-- {
			p.Elements = append(p.Elements, p.describeElement(fresh[j], at, int32(i)))
			at = int32(len(p.Elements) - 1)
			if !titled && p.isTitled(fresh[j], i) {
				p.describeTitle(&p.Elements[at], i)
				titled = true
			}
		}
		b.Element, b.Zone = at, p.Elements[at].zone
		p.Elements[at].Blocks.To = int32(i + 1)
	}
	for i := len(p.Elements) - 1; i > 0; i-- {
		parent := &p.Elements[p.Elements[i].Parent].Blocks
		parent.To = max(parent.To, p.Elements[i].Blocks.To)
	}
	for i := 1; i < len(p.Elements); i++ {
		e := &p.Elements[i]
		parent := &p.Elements[e.Parent]
		if e.outer = e.Parent; parent.Blocks == e.Blocks {
			e.outer = parent.outer
		}
		if e.group = int32(i); e.Blocks.To-e.Blocks.From == 1 {
			e.group = e.outer
		}
	}
}

// Text returns the text of block i, with a space wherever a reader would see one.
func (p *Page) Text(i int) string {
	var text strings.Builder
	d := p.Doc
	for n := p.Blocks[i].From; n <= p.Blocks[i].To; n++ {
		switch tag := d.Tag(n); {
		case d.Role(n) == markdown.Omitted:
			n = d.End(n) - 1
		case tag == atom.Br || dom.IsBlock(tag):
			text.WriteByte(' ')
		case tag == dom.Text:
			if d.Apart(n) {
				text.WriteByte(' ')
			}
			text.WriteString(d.Data(n))
		}
	}
	return text.String()
}

// ZoneOf returns the zone that an element with this tag and ARIA role opens.
func ZoneOf(tag atom.Atom, role string) Zone {
	switch role {
	case "main":
		return InMain
	case "article":
		return InArticle
	case "navigation", "menu", "menubar", "search":
		return InNav
	case "complementary":
		return InAside
	case "banner":
		return InHeader
	case "contentinfo":
		return InFooter
	case "dialog", "alertdialog":
		return InDialog
	}
	switch tag {
	case atom.Main:
		return InMain
	case atom.Article:
		return InArticle
	case atom.Nav:
		return InNav
	case atom.Aside:
		return InAside
	case atom.Header:
		return InHeader
	case atom.Footer:
		return InFooter
	case atom.Dialog:
		return InDialog
	case atom.Form, atom.Label, atom.Button:
		return InForm
	case atom.Li, atom.Dl:
		return InList
	case atom.Figure:
		return InFigure
	case atom.Figcaption:
		return InCaption
	case atom.Blockquote:
		return InQuote
	case atom.Details:
		return InFolded
	case atom.Noscript:
		return InHidden
	}
	return 0
}
