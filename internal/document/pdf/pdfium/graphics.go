package pdfium

import "github.com/mcpack-dev/mcpack/internal/document/pdf/layout"

const (
	// ruleWidth is the thickest bar that counts as a line.
	ruleWidth = 3.5
	// Past these a page is a map or a plot, and no more of its paths are looked at.
	maxObjects, maxSegments = 30_000, 30_000
	// maxPathSegments is more than the grid of a table has, when it is drawn as one path.
	maxPathSegments = 5000
	maxNesting      = 8
)

// PDFium's kinds of page object and of path segment.
const (
	objectPath, objectImage, objectForm = 2, 3, 5
	segmentCurve, segmentMove           = 1, 2
)

type matrix [6]float64

func (m matrix) point(x, y float64) layout.Box {
	return pointBox(finite(m[0]*x+m[2]*y+m[4]), finite(m[1]*x+m[3]*y+m[5]))
}

// then returns m followed by n.
func (m matrix) then(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3], m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

// graphics gathers a page's rules, shades, drawings and pictures.
type graphics struct {
	*module
	page              *layout.Page
	objects, segments int
}

func (d *Document) readGraphics(handle uint32, page *layout.Page) {
	g := graphics{module: d.module, page: page}
	for i := range min(d.count("FPDFPage_CountObjects", handle), maxObjects) {
		g.object(d.call("FPDFPage_GetObject", handle, i), matrix{1, 0, 0, 1, 0, 0}, 0)
	}
}

func (g *graphics) object(handle uint32, outer matrix, depth int) {
	g.objects++
	switch g.call("FPDFPageObj_GetType", handle) {
	case objectPath:
		g.path(handle, outer)
	case objectImage:
		box := g.bounds(handle, outer)
		g.page.ImageArea += box.Width() * box.Height()
	case objectForm:
		inner, count := g.matrix(handle).then(outer), g.count("FPDFFormObj_CountObjects", handle)
		for i := uint32(0); i < count && depth < maxNesting && g.objects < maxObjects; i++ {
			g.object(g.call("FPDFFormObj_GetObject", handle, i), inner, depth+1)
		}
	}
}

func (g *graphics) matrix(handle uint32) (m matrix) {
	g.call("FPDFPageObj_GetMatrix", handle, g.out)
	for i := range m {
		m[i] = g.float(uint32(i))
	}
	return m
}

func (g *graphics) bounds(handle uint32, outer matrix) layout.Box {
	g.call("FPDFPageObj_GetBounds", handle, g.out, g.out+4, g.out+8, g.out+12)
	return outer.point(g.float(0), g.float(1)).Union(outer.point(g.float(2), g.float(3)))
}

func isThin(b layout.Box) bool { return min(b.Width(), b.Height()) <= ruleWidth }

func (g *graphics) path(handle uint32, outer matrix) {
	box := g.bounds(handle, outer)
	if isThin(box) {
		g.addRule(box)
		return
	}
	count := g.count("FPDFPath_CountSegments", handle)
	if count > maxPathSegments || g.segments > maxSegments {
		g.page.Drawings = append(g.page.Drawings, box)
		return
	}
	g.segments += int(count)
	g.call("FPDFPath_GetDrawMode", handle, g.out, g.out+4)
	stroked := g.word(1) != 0
	g.call("FPDFPageObj_GetFillColor", handle, g.out, g.out+4, g.out+8, g.out+12)
	colour := g.word(0)<<16 | g.word(1)<<8 | g.word(2)
	m := g.matrix(handle).then(outer)
	var f figure
	for i := range count {
		segment := g.call("FPDFPath_GetPathSegment", handle, i)
		kind := g.call("FPDFPathSegment_GetType", segment)
		g.call("FPDFPathSegment_GetPoint", segment, g.out, g.out+4)
		at := m.point(g.float(0), g.float(1))
		if kind == segmentMove || i == 0 {
			g.addFigure(f, stroked, colour)
			f = figure{box: at, at: at}
			continue
		}
		f.extend(at, kind == segmentCurve)
	}
	g.addFigure(f, stroked, colour)
}

// figure is a part of a path that is drawn without lifting the pen.
type figure struct {
	box, at layout.Box
	sides   []layout.Box // those that run across or down
	bent    float64      // the length of the rest
}

func (f *figure) extend(to layout.Box, curved bool) {
	side := f.at.Union(to)
	if curved || min(side.Width(), side.Height()) > 1 {
		f.bent += side.Width() + side.Height()
	} else {
		f.sides = append(f.sides, side)
	}
	f.box, f.at = f.box.Union(to), to
}

func (g *graphics) addFigure(f figure, stroked bool, colour uint32) {
	switch {
	case isThin(f.box):
		g.addRule(f.box)
	case f.bent > (f.box.Width()+f.box.Height())/2: // more than rounded corners
		g.page.Drawings = append(g.page.Drawings, f.box)
	case stroked || len(f.sides) > 5: // a frame may be filled between two outlines
		for _, side := range f.sides {
			g.addRule(side)
		}
	default:
		g.page.Shades = append(g.page.Shades, layout.Shade{Box: f.box, Colour: colour})
	}
}

func (g *graphics) addRule(b layout.Box) {
	if b.Width() != b.Height() {
		g.page.Rules = append(g.page.Rules, b)
	}
}
