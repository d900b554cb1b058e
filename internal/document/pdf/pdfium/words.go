package pdfium

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/pdf/layout"
)

// lineEndHyphen is what PDFium puts for a hyphen at the end of a line, and for the line break.
const lineEndHyphen = 2

// textPage asks PDFium about the characters of one page. Each question is a call
// into the sandbox, so most words are asked only about their two ends.
type textPage struct {
	*module
	handle uint32
	chars  []rune
	fonts  map[uint32]layout.Font
	object uint32      // the text object that was last asked about
	style  layout.Word // its font, direction and baseline
}

func (d *Document) words(page uint32) []layout.Word {
	t := textPage{module: d.module, handle: d.call("FPDFText_LoadPage", page), fonts: map[uint32]layout.Font{}}
	defer d.call("FPDFText_ClosePage", t.handle)
	t.readChars()
	var words []layout.Word
	for start := 0; start < len(t.chars); {
		end := t.wordEnd(start)
		if end == start {
			start++
			continue
		}
		for i, w := range t.pieces(start, end) {
			w.Spaced = i == 0 && start > 0 && t.chars[start-1] != '\n' && unicode.IsSpace(t.chars[start-1])
			if w.Text != "" {
				words = append(words, w)
			}
		}
		start = end
	}
	return words
}

// readChars gets the page's characters, at the indexes that PDFium knows them by. One call gives them all, unless
// it leaves some out, as it does control characters and those past 16 bits.
func (t *textPage) readChars() {
	const standIn = 0xFFFE // for a hyphen that ends a line, or a glyph without a character
	count := t.count("FPDFText_CountChars", t.handle)
	t.chars = make([]rune, count)
	if 2*(count+1) < outBytes && t.call("FPDFText_GetText", t.handle, 0, count, t.out) == count+1 {
		for i := range count {
			unit, _ := t.memory.ReadUint16Le(t.out + 2*i)
			t.chars[i] = rune(unit)
		}
	}
	for i, r := range t.chars {
		if r == 0 || r == standIn {
			t.chars[i] = rune(t.call("FPDFText_GetUnicode", t.handle, uint32(i)))
		}
	}
}

func (t *textPage) wordEnd(i int) int {
	for ; i < len(t.chars) && !unicode.IsSpace(t.chars[i]); i++ {
		if t.chars[i] == lineEndHyphen {
			return i + 1
		}
	}
	return i
}

// pieces returns the characters between two spaces as one word, or as several where their size or place changes.
func (t *textPage) pieces(start, end int) []layout.Word {
	w := t.styleAt(start)
	first := t.charBox(start)
	last, chars := first, t.chars[start:end]
	if end-start > 1 {
		last = t.charBox(end - 1)
	}
	if isVertical(chars, first, last) && w.Turn == 0 {
		w.Turn, w.Y = 3, -first.Left
		return []layout.Word{placed(w, first.Union(last), chars)}
	}
	oneObject := end-start == 1 || t.call("FPDFText_GetTextObject", t.handle, uint32(end-1)) == t.object
	stretched := first.Union(last).Turned(w.Turn).Width() > w.Size*float64(len(chars))*1.1
	if w.Slanted || oneObject && !stretched && !slices.ContainsFunc(chars, layout.IsRightToLeft) {
		return []layout.Word{placed(w, first.Union(last), chars)}
	}
	boxes := make([]layout.Box, len(chars))
	for i := range boxes {
		boxes[i] = t.charBox(start + i)
	}
	if slices.ContainsFunc(chars, layout.IsRightToLeft) {
		return []layout.Word{t.rightToLeftWord(w, start, boxes)}
	}
	var pieces []layout.Word
	from, box := 0, first
	for i := 1; i < len(chars); i++ {
		a, b := boxes[i-1].Turned(w.Turn), boxes[i].Turned(w.Turn)
		apart := max(b.Left-a.Right, a.Left-b.Right) > w.Size/2
		next := w
		if apart || math.Abs(a.Top-b.Top)+math.Abs(a.Bottom-b.Bottom) > w.Size/20 {
			next = t.styleAt(start + i)
		}
		moved := apart || next.Size != w.Size || next.Turn != w.Turn || math.Abs(next.Y-w.Y) > w.Size/10
		if moved && !unicode.IsMark(chars[i]) {
			pieces = append(pieces, placed(w, box, chars[from:i]))
			w, from, box = next, i, boxes[i]
		}
		box = box.Union(boxes[i])
	}
	return append(pieces, placed(w, box, chars[from:]))
}

// isVertical reports East Asian text whose upright characters run down the page.
func isVertical(chars []rune, first, last layout.Box) bool {
	const firstEastAsian = 0x3000
	return chars[0] >= firstEastAsian && last.Top-first.Top > first.Height()/2 && math.Abs(last.Left-first.Left) < first.Width()/2
}

func placed(w layout.Word, box layout.Box, chars []rune) layout.Word {
	box = box.Turned(w.Turn)
	w.Text, w.Left, w.Right = cleanText(chars), box.Left, box.Right
	// A font made of bitmaps may claim any size.
	if advance := box.Width() / float64(len(chars)); w.Size <= 2 && advance > 1.5*w.Size {
		w.Size = math.Round(min(box.Height(), 2*advance))
	}
	w.Size = max(w.Size, 1)
	return w
}

func (t *textPage) charBox(i int) layout.Box {
	t.call("FPDFText_GetLooseCharBox", t.handle, uint32(i), t.out)
	return t.box()
}

func (t *textPage) origin(i int) layout.Box {
	t.call("FPDFText_GetCharOrigin", t.handle, uint32(i), t.out, t.out+8)
	return pointBox(t.double(0), t.double(1))
}

// styleAt returns a word with the font, the direction and the baseline of a character.
func (t *textPage) styleAt(i int) layout.Word {
	const maxSkew = 0.1 // in quarter turns; a scan that went through OCR is a little askew
	index := uint32(i)
	object := t.call("FPDFText_GetTextObject", t.handle, index)
	if object == t.object && object != 0 {
		return t.style
	}
	w := layout.Word{Font: t.font(t.call("FPDFTextObj_GetFont", object))}
	size := finite(math.Float64frombits(t.call64("FPDFText_GetFontSize", t.handle, index)))
	t.call("FPDFText_GetMatrix", t.handle, index, t.out)
	// Many writers set every font at size 1 and scale it.
	w.Size = max(1, math.Round(2*math.Abs(size)*math.Hypot(t.float(2), t.float(3)))/2)
	turns := math.Atan2(size*t.float(1), size*t.float(0)) / (math.Pi / 2)
	w.Turn, w.Slanted = int(math.Round(turns))&3, math.Abs(turns-math.Round(turns)) > maxSkew
	w.Y = t.origin(i).Turned(w.Turn).Top
	t.object, t.style = object, w
	return w
}

func (t *textPage) font(handle uint32) layout.Font {
	f, known := t.fonts[handle]
	if known {
		return f
	}
	// Names tell more than flags, which writers seldom set, and which mark CJK fonts as fixed.
	name := strings.ToLower(string(t.bytes("FPDFFont_GetBaseFontName", handle)))
	f.Bold = str.ContainsAny(name, "bold", "black", "heavy", "demi", "-medi", "cmbx", "sfbx")
	f.Mono = str.ContainsAny(name, "mono", "courier", "consol", "menlo", "monaco", "typewriter", "cmtt", "cmsltt", "sftt", "nimbusmon", "sourcecode", "firacode") &&
		!strings.Contains(name, "monotype")
	t.fonts[handle] = f
	return f
}

// cleanText joins surrogate pairs, spells out ligatures and drops what does not print.
func cleanText(chars []rune) string {
	ligatures := [...]string{"ff", "fi", "fl", "ffi", "ffl", "st", "st"}
	var b strings.Builder
	for i, r := range chars {
		switch {
		case 0xD800 <= r && r < 0xDC00 && i+1 < len(chars):
			b.WriteRune(utf16.DecodeRune(r, chars[i+1]))
		case 'ﬀ' <= r && r <= 'ﬆ':
			b.WriteString(ligatures[r-'ﬀ'])
		case r == 0xF0B7, r == 0xF0A7: // Word's bullets, from the Symbol and Wingdings fonts
			b.WriteRune('•')
		case r == lineEndHyphen, r == '\u00ad' && (i+1 == len(chars) || !unicode.IsLetter(chars[i+1])):
			b.WriteByte('-') // some fonts name their only hyphen the soft one, and 10-20 is not 1020
		case unicode.IsSpace(r):
			b.WriteByte(' ')
		case !unicode.IsControl(r) && !utf16.IsSurrogate(r) && r != 0xFFFE && r != '\u00ad':
			b.WriteRune(r)
		}
	}
	return b.String()
}
