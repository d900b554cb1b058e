package office

import (
	"cmp"
	"html"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/document/bundle"
)

// deck is what the slides of a presentation share.
type deck struct {
	main    *part
	layouts map[string]*layout
	authors map[string]string
	footers map[string]bool // those written so far
}

// layout is a slide layout or a master, from which placeholders take their place and their bullets.
type layout struct {
	part         *part
	placeholders []*bundle.Node
	texts        []*bundle.Node // of its other shapes
	coversMaster bool
	bodyStyle    *bundle.Node
	master       *layout
}

func (f *file) readSlides(main *part) {
	d := &deck{main: main, layouts: map[string]*layout{}, footers: map[string]bool{}, authors: map[string]string{}}
	for _, kind := range [...]string{"commentAuthors", "authors"} {
		for author := range f.XML(main.first(kind)).Each("") {
			d.authors[author.Attr("id")] = author.Attr("name")
		}
	}
	f.paged(slices.Collect(f.XML(main.name).Child("sldIdLst").Each("sldId")), "slide", d.slide)
}

func (d *deck) slide(out *flow, number int, id *bundle.Node) {
	p := out.part(d.main.target(id))
	if !p.Need(p.name) {
		return
	}
	root := p.XML(p.name)
	s := &canvas{part: p, layout: d.layout(p.first("slideLayout")), footers: d.footers}
	tree := root.Child("cSld", "spTree")
	for shape := range tree.All("sp") {
		if s.title == nil && role(placeholder(shape)) == "title" {
			s.title = shape
		}
	}
	heading := "Slide " + strconv.Itoa(number)
	if isOff(root, "show") {
		heading += " (hidden)"
	}
	if title := p.drawnLines(s.title.Child("txBody")); title != "" {
		heading += ": " + title
	}
	if number == 1 { // the stored title is often that of the template
		p.Title = plainText(s.title.Child("txBody"))
	}
	out.block("h2", heading)
	s.shapes(out, tree)
	if !isOff(root, "showMasterSp") {
		s.background(out)
	}
	d.speakerNotes(out, p.first("notesSlide"))
	for comment := range p.XML(p.first("comments")).Each("cm") {
		d.comment(out, comment)
		for reply := range comment.All("reply") {
			d.comment(out, reply)
		}
	}
}

// isOff reads a switch that is on unless it says otherwise.
func isOff(n *bundle.Node, name string) bool { return n.Attr(name) != "" && !n.Is(name) }

func plainText(body *bundle.Node) string {
	var text strings.Builder
	for paragraph := range body.Each("p") {
		for n := range paragraph.Each("") {
			text.WriteString(cmp.Or(n.Child("t").Value(), " "))
		}
		text.WriteByte(' ')
	}
	return oneLine(text.String())
}

func (d *deck) speakerNotes(out *flow, name string) {
	if name == "" {
		return
	}
	c, notes := &canvas{part: out.part(name)}, out.inner()
	c.shapes(notes, c.XML(name).Child("cSld", "spTree"))
	if notes.html() != "" {
		out.label("Speaker notes")
		out.append(notes)
	}
}

func (d *deck) comment(out *flow, n *bundle.Node) {
	out.comment("", d.authors[n.Attr("authorId")], cmp.Or(n.Child("text").Value(), plainText(n.Child("txBody"))))
}

// comment writes a remark on a slide, or on a cell that about names in HTML.
func (f *flow) comment(about, author, text string) {
	if author != "" {
		about += " by " + html.EscapeString(author)
	}
	f.block("p", "Comment"+about+": "+html.EscapeString(text))
}

func (d *deck) layout(name string) *layout {
	if known, found := d.layouts[name]; found || name == "" {
		return known
	}
	d.layouts[name] = nil // for one that names itself as its master
	p, root := d.main.part(name), d.main.XML(name)
	l := &layout{part: p, bodyStyle: root.Child("txStyles", "bodyStyle"), coversMaster: isOff(root, "showMasterSp"), master: d.layout(p.first("slideMaster"))}
	for shape := range root.All("sp") {
		if placeholder(shape) != nil {
			l.placeholders = append(l.placeholders, shape)
		} else if shape.Find("r") != nil && !identity(shape).Child("cNvPr").Is("hidden") {
			l.texts = append(l.texts, shape.Child("txBody"))
		}
	}
	d.layouts[name] = l
	return l
}

// inherit returns the shapes behind a placeholder, nearest first, and their list styles.
func (l *layout) inherit(ph *bundle.Node) (shapes, styles []*bundle.Node) {
	if l == nil || ph == nil {
		return nil, nil
	}
	// A slide names a layout's placeholder by its index, and a layout a master's by its role.
	i := slices.IndexFunc(l.placeholders, func(shape *bundle.Node) bool {
		if l.master == nil {
			return role(placeholder(shape)) == role(ph)
		}
		return placeholder(shape).Int("idx", 0) == ph.Int("idx", 0)
	})
	if i >= 0 {
		shapes, styles = append(shapes, l.placeholders[i]), append(styles, l.placeholders[i].Child("txBody", "lstStyle"))
	}
	if role(ph) == "body" {
		styles = append(styles, l.bodyStyle)
	}
	moreShapes, moreStyles := l.master.inherit(ph)
	return append(shapes, moreShapes...), append(styles, moreStyles...)
}

func role(ph *bundle.Node) string {
	switch kind := ph.Attr("type"); kind {
	case "title", "ctrTitle":
		return "title"
	case "dt", "ftr", "hdr", "sldNum":
		return kind
	}
	return "body"
}
