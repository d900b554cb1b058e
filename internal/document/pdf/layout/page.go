// Package layout turns the words and lines drawn on a page into Markdown, going
// by where they stand: columns, tables, paragraphs, headings and code. It knows
// nothing of the file format. Lengths are in points, and y grows downwards.
package layout

// Page is what is drawn on one page.
type Page struct {
	Box   Box
	Words []Word // in the order of drawing
	// Rules are the straight lines that run across or down.
	Rules []Box
	// Shades are filled rectangles, in the order of drawing.
	Shades []Shade
	// Drawings bound curves and slanted lines, which charts have and tables do not.
	Drawings []Box
	// ImageArea is how much of the page pictures cover, in square points.
	ImageArea float64
	Damaged   bool
}

// Shade is a filled rectangle.
type Shade struct {
	Box
	Colour uint32 // 0xRRGGBB
}

// Word is a stretch of text in one size, without spaces unless it is Typed.
type Word struct {
	Text string
	// Turn counts the quarter turns, anticlockwise, of the direction of writing.
	// Left, Right and the baseline Y hold once the page is turned to make the word upright.
	Turn           int
	Left, Right, Y float64
	Font
	Slanted bool // written at some other angle, as a watermark is
	Spaced  bool // the file has a space before it
	Typed   bool // the value of a field, or a note typed onto the page
	Struck  bool
	Link    string

	order  int
	script script
	table  *table // set on the stand-ins that hold a ruled table's place among the words
}

// Font is how a word is set.
type Font struct {
	Size       float64
	Bold, Mono bool
}

// The height of letters above and below the baseline, in font sizes.
const ascent, descent = 0.75, 0.2

// Box returns the word's place on the page as it is stored.
func (w Word) Box() Box { return w.upright().Turned(-w.Turn) }

func (w Word) upright() Box { return Box{w.Left, w.Y - ascent*w.Size, w.Right, w.Y + descent*w.Size} }

// Box is an upright rectangle.
type Box struct{ Left, Top, Right, Bottom float64 }

// Turned returns b on a page that was turned clockwise by so many quarters.
func (b Box) Turned(quarters int) Box {
	for range quarters & 3 {
		b = Box{-b.Bottom, b.Left, -b.Top, b.Right}
	}
	return b
}

// Union returns the smallest box around b and c.
func (b Box) Union(c Box) Box {
	return Box{min(b.Left, c.Left), min(b.Top, c.Top), max(b.Right, c.Right), max(b.Bottom, c.Bottom)}
}

// Holds reports whether the centre of c is in b.
func (b Box) Holds(c Box) bool {
	x, y := c.centre()
	return b.Left <= x && x <= b.Right && b.Top <= y && y <= b.Bottom
}

// Width returns the extent of b across.
func (b Box) Width() float64 { return b.Right - b.Left }

// Height returns the extent of b down.
func (b Box) Height() float64 { return b.Bottom - b.Top }

func (b Box) centre() (x, y float64) { return (b.Left + b.Right) / 2, (b.Top + b.Bottom) / 2 }

func (b Box) across() span { return span{b.Left, b.Right} }

// span is a stretch along one axis.
type span struct{ from, to float64 }

func (s span) length() float64        { return s.to - s.from }
func (s span) middle() float64        { return (s.from + s.to) / 2 }
func (s span) holds(x float64) bool   { return s.from <= x && x <= s.to }
func (s span) union(t span) span      { return span{min(s.from, t.from), max(s.to, t.to)} }
func (s span) intersect(t span) span  { return span{max(s.from, t.from), min(s.to, t.to)} }
func (s span) overlap(t span) float64 { return s.intersect(t).length() }
