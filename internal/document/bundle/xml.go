package bundle

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxNodes bounds the memory of one tree. A Word table of 100,000 cells has about a million.
	maxNodes = 3_000_000
	// maxDepth bounds every recursion over a tree.
	maxDepth = 256
	// maxToken bounds one text or tag, which the decoder holds several times over. Excel allows 32,767 characters in a cell.
	maxToken = 16 << 20
)

// XML returns the root element of a part, or nil if there is none.
func (b *Bundle) XML(name string) *Node { return b.Stream(name, "", nil) }

// Stream is [Bundle.XML] for a part that may be long. Each child of an element
// named parent is passed to each as soon as it is read, and is left out of the tree.
func (b *Bundle) Stream(name, parent string, each func(*Node)) *Node {
	var root *Node
	b.read(name, func(r io.Reader) (err error) {
		root, err = b.parse(r, parent, each)
		return err
	})
	return root
}

func newDecoder(r io.Reader) *xml.Decoder {
	d := xml.NewDecoder(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	d.Strict = false
	d.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf") { // its mark has been obeyed already
			return r, nil
		}
		return charset.NewReaderLabel(label, r)
	}
	return d
}

func (b *Bundle) parse(r io.Reader, parent string, each func(*Node)) (*Node, error) {
	ahead := &io.LimitedReader{R: r, N: maxToken}
	d := newDecoder(ahead)
	var top Node
	var text []byte
	open, held, kept := []*Node{&top}, 0, 0
	for b.err == nil {
		token, err := d.RawToken()
		if ahead.N == 0 {
			b.Fail(ErrTooLarge)
		}
		ahead.N = maxToken
		if errors.Is(err, io.EOF) && len(open) == 1 && len(top.Children) > 0 {
			return top.Children[0], nil
		}
		if err != nil {
			return nil, err
		}
		switch t := token.(type) {
		case xml.StartElement:
			open, text = append(open, &Node{Name: t.Name.Local, attrs: t.Attr}), text[:0]
			held++
			if held > maxNodes || len(open) > maxDepth {
				b.Fail(ErrTooLarge)
			}
			if t.Name.Local == parent {
				kept = held
			}
		case xml.CharData:
			text = append(text, t...)
		case xml.EndElement:
			if len(open) == 1 || open[len(open)-1].Name != t.Name.Local {
				return nil, ErrBroken
			}
			n, above := open[len(open)-1], open[len(open)-2]
			if len(n.Children) == 0 {
				n.Text = string(text)
			}
			open = open[:len(open)-1]
			above.adopt(n)
			if each != nil && above.Name == parent {
				for _, child := range above.Children {
					each(child)
				}
				above.Children, held = above.Children[:0], kept
				b.Fail(b.ctx.Err())
			}
		}
	}
	return nil, b.err
}

// adopt adds child to n. Of content that Office wrote twice, for new readers and for old, it takes the first.
func (n *Node) adopt(child *Node) {
	switch {
	case child.Name != "AlternateContent":
		n.Children = append(n.Children, child)
	case len(child.Children) > 0:
		n.Children = append(n.Children, child.Children[0].Children...)
	}
}
