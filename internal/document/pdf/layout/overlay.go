package layout

import (
	"math"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"
)

// typedSize is the size given to typed text that has no printed text beside it.
const typedSize = 10

// MarkLink makes the words in areas lead to target, if it is an address that a reader can follow.
func (p *Page) MarkLink(areas []Box, target string) {
	if strings.HasPrefix(target, "www.") {
		target = "http://" + target
	}
	scheme, _, _ := strings.Cut(strings.ToLower(target), ":")
	if !slices.Contains([]string{"http", "https", "ftp", "mailto", "tel"}, scheme) {
		return
	}
	if u, err := url.Parse(target); err == nil && u.User != nil {
		u.User = nil
		target = u.String()
	}
	for _, area := range areas {
		p.mark(area, func(w *Word) { w.Link = target })
	}
}

// MarkStruck strikes out the words in areas.
func (p *Page) MarkStruck(areas []Box) {
	for _, area := range areas {
		p.mark(area, func(w *Word) { w.Struck = true })
	}
}

// mark changes the words that are mostly in area, or else the word that area is a part of.
func (p *Page) mark(area Box, change func(*Word)) {
	var around *Word
	marked := false
	for i := range p.Words {
		switch w := &p.Words[i]; {
		case area.Holds(w.Box()):
			change(w)
			marked = true
		case w.Box().Holds(area):
			around = w
		}
	}
	if !marked && around != nil {
		change(around)
	}
}

// AddTyped puts text on the line of the nearest printed word beside box.
// Without one, it goes at the top of box on a page that is viewed at turn.
func (p *Page) AddTyped(box Box, turn int, text string) {
	if text == "" {
		return
	}
	typed := Word{Text: text, Turn: turn & 3, Font: Font{Size: typedSize}, Typed: true}
	typed.Y = box.Turned(turn).Top + typedSize
	nearest := math.Inf(1)
	for _, w := range p.Words {
		b := box.Turned(w.Turn)
		_, y := w.upright().centre()
		if w.Slanted || y < b.Top-w.Size/4 || y > b.Bottom+w.Size/4 {
			continue
		}
		// A caption inside the box is over the value, not beside it.
		isCaption := b.Holds(w.upright()) && !isBlankToFill(w.Text) && b.Height() > 2*w.Size
		distance := max(0, w.Left-b.Right, b.Left-w.Right) + 4*math.Abs(y-min((b.Top+b.Bottom)/2, b.Top+w.Size))
		if distance < nearest && !isCaption {
			nearest, typed.Turn, typed.Y, typed.Size = distance, w.Turn, w.Y, w.Size
		}
	}
	b := box.Turned(typed.Turn)
	typed.Left, typed.Right = b.Left, min(b.Right, b.Left+typed.Size/2*float64(utf8.RuneCountInString(text)))
	p.Words = slices.DeleteFunc(p.Words, func(w Word) bool {
		return w.Y == typed.Y && isBlankToFill(w.Text) && w.upright().across().overlap(b.across()) > 0
	})
	p.Words = append(p.Words, typed)
}

// isBlankToFill reports the line or the empty square that a form prints where a value goes.
func isBlankToFill(text string) bool { return text != "." && strings.Trim(text, "_.…☐□") == "" }
