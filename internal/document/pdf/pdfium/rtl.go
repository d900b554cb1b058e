package pdfium

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpack-dev/mcpack/internal/document/pdf/layout"
)

// glyph is the characters that one drawn shape stands for.
type glyph struct {
	chars []rune
	x     float64
}

// rightToLeftWord spells a word by where its glyphs stand. PDFium reverses whatever order they were drawn in, which
// is wrong for a file that draws them as they are read, and for the letters inside a ligature such as lam-alef.
func (t *textPage) rightToLeftWord(w layout.Word, start int, boxes []layout.Box) layout.Word {
	var glyphs, marks []glyph
	var origin layout.Box
	whole := boxes[0]
	for i, box := range boxes {
		r, at, upright := t.chars[start+i], t.origin(start+i), box.Turned(w.Turn)
		g := glyph{[]rune{r}, (upright.Left + upright.Right) / 2}
		switch last := len(glyphs) - 1; {
		case unicode.IsMark(r):
			marks = append(marks, g)
			continue
		case last >= 0 && at == origin:
			glyphs[last].chars = append(glyphs[last].chars, r)
		default:
			glyphs = append(glyphs, g)
		}
		origin, whole = at, whole.Union(box)
	}
	for _, g := range glyphs {
		if !g.isSpelledOut() {
			slices.Reverse(g.chars)
		}
	}
	slices.SortStableFunc(glyphs, func(a, b glyph) int { return cmp.Compare(b.x, a.x) })
	for _, mark := range marks {
		i, _ := slices.BinarySearchFunc(glyphs, mark.x, func(g glyph, x float64) int { return cmp.Compare(x, g.x) })
		if i == len(glyphs) || i > 0 && math.Abs(glyphs[i-1].x-mark.x) < math.Abs(glyphs[i].x-mark.x) {
			i--
		}
		glyphs[i].chars = append(glyphs[i].chars, mark.chars...)
	}
	return placed(w, whole, spell(glyphs))
}

// isSpelledOut reports a ligature that PDFium expanded itself, from a presentation form, and so has in order.
func (g glyph) isSpelledOut() bool {
	return len(g.chars) == 2 && g.chars[0] == 'ل' && strings.ContainsRune("اأإآ", g.chars[1]) || string(g.chars) == "الله" ||
		!slices.ContainsFunc(g.chars, layout.IsRightToLeft)
}

func (g glyph) runsLeftToRight() bool {
	return unicode.IsDigit(g.chars[0]) || unicode.IsLetter(g.chars[0]) && !layout.IsRightToLeft(g.chars[0])
}

// spell takes glyphs from right to left. Figures and Latin letters among them are read the other way.
func spell(glyphs []glyph) (chars []rune) {
	for i := 0; i < len(glyphs); i++ {
		last := i
		for j := i; glyphs[i].runsLeftToRight() && j < len(glyphs) && !layout.IsRightToLeft(glyphs[j].chars[0]); j++ {
			if glyphs[j].runsLeftToRight() {
				last = j
			}
		}
		for _, g := range slices.Backward(glyphs[i : last+1]) {
			chars = append(chars, g.chars...)
		}
		i = last
	}
	return chars
}
