package office

import (
	"cmp"
	"slices"

	"github.com/mcpack-dev/mcpack/internal/document/bundle"
)

// sameRow is how far apart the tops of shapes may be that are read side by side: 0.2 inch, in Office's units.
const sameRow = 182_880

// canvas is a slide, or the drawings over a sheet.
type canvas struct {
	*part
	layout  *layout
	title   *bundle.Node    // written already
	footers map[string]bool // those written so far; nil leaves all out
}

// identity returns a shape's first child, which holds its name and role.
func identity(shape *bundle.Node) *bundle.Node {
	for first := range shape.Each("") {
		return first
	}
	return nil
}

func placeholder(shape *bundle.Node) *bundle.Node { return identity(shape).Child("nvPr", "ph") }

func (c *canvas) shapes(out *flow, group *bundle.Node) {
	for _, shape := range c.inReadingOrder(group) {
		props := identity(shape).Child("cNvPr")
		if !c.shows(props.Is("hidden") && shape.Find("t") != nil) {
			continue
		}
		switch shape.Name {
		case "grpSp":
			c.shapes(out, shape)
		case "pic":
			c.note(pictureNote)
			out.block("p", picture(props))
		case "graphicFrame":
			for n := range shape.Child("graphic", "graphicData").Each("") {
				c.graphic(out, n)
			}
		default:
			c.text(out, shape)
		}
		if address := c.link(props.Child("hlinkClick"), ""); address != "" && !c.opts.NoLinks {
			l := line{file: c.file}
			l.text("Link", look{link: address})
			out.block("p", l.take())
		}
	}
}

func (c *canvas) text(out *flow, shape *bundle.Node) {
	ph, body := placeholder(shape), shape.Child("txBody")
	switch role(ph) {
	case "sldNum":
		return
	case "dt", "ftr", "hdr":
		if !c.isNew(body) {
			return
		}
	}
	_, styles := c.layout.inherit(ph)
	c.shapeText(out, body, styles)
}

// isNew reports whether text that may be on every slide has yet to be written.
func (c *canvas) isNew(body *bundle.Node) bool {
	text := plainText(body)
	if c.footers == nil || c.footers[text] && !c.opts.Full {
		return false
	}
	c.footers[text] = true
	return true
}

// background writes the text that a slide shows from its layout and its master.
func (c *canvas) background(out *flow) {
	for l := c.layout; l != nil; l = l.master {
		for _, body := range l.texts {
			if c.isNew(body) {
				l.part.shapeText(out, body, nil)
			}
		}
		if l.coversMaster {
			return
		}
	}
}

// inReadingOrder goes down the slide, and across each row, since shapes are
// stored in the order of drawing. A layout's placeholders alone are in order already.
func (c *canvas) inReadingOrder(group *bundle.Node) []*bundle.Node {
	type placed struct {
		shape *bundle.Node
		x, y  int
	}
	var all []placed
	loose := false
	for shape := range group.Each("") {
		if shape == c.title || !slices.Contains([]string{"sp", "grpSp", "pic", "graphicFrame"}, shape.Name) {
			continue
		}
		corner := cornerOf(shape)
		behind, _ := c.layout.inherit(placeholder(shape))
		for _, b := range behind {
			corner = cmp.Or(corner, cornerOf(b))
		}
		all = append(all, placed{shape, corner.Int("x", 0), corner.Int("y", 0)})
		loose = loose || placeholder(shape) == nil && (shape.Name == "graphicFrame" || shape.Find("t") != nil)
	}
	if loose {
		slices.SortStableFunc(all, func(a, b placed) int { return cmp.Compare(a.y, b.y) })
		for i := 1; i < len(all); i++ {
			if all[i].y-all[i-1].y <= sameRow {
				all[i].y = all[i-1].y
			}
		}
		slices.SortStableFunc(all, func(a, b placed) int { return cmp.Or(cmp.Compare(a.y, b.y), cmp.Compare(a.x, b.x)) })
	}
	shapes := make([]*bundle.Node, len(all))
	for i, p := range all {
		shapes[i] = p.shape
	}
	return shapes
}

func cornerOf(shape *bundle.Node) *bundle.Node {
	return cmp.Or(shape.Child("spPr"), shape.Child("grpSpPr"), shape).Child("xfrm", "off")
}
