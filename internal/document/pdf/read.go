package pdf

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/mcpack-dev/mcpack/internal/base/str"
)

type page struct {
	lines  []line
	height float64
	broken bool
}

// line is a line of text. Lengths are in points, and y grows upwards.
type line struct {
	text           string
	left, right, y float64
	font
	hyphenated bool // it ended in a hyphen that splits a word, which text leaves out
}

type font struct {
	size       float64
	bold, mono bool
}

// softHyphen is what PDFium puts for a hyphen at the end of a line, and for the line break.
const softHyphen = 2

func read(ctx context.Context, lib pdfium.Pdfium, data string) (title string, pages []page, err error) {
	doc, err := lib.OpenDocument(&requests.OpenDocument{FileReader: strings.NewReader(data), FileReaderSize: int64(len(data))})
	if errors.Is(err, pdfiumerrors.ErrPassword) || errors.Is(err, pdfiumerrors.ErrSecurity) {
		return "", nil, ErrEncrypted
	} else if err != nil {
		return "", nil, ErrBroken
	}
	count, err := lib.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: doc.Document})
	if err != nil {
		return "", nil, ErrBroken
	}
	if meta, err := lib.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: doc.Document, Tag: "Title"}); err == nil {
		title = meta.Value
	}
	for i := 0; i < count.PageCount && ctx.Err() == nil; i++ {
		p, err := readPage(lib, requests.Page{ByIndex: &requests.PageByIndex{Document: doc.Document, Index: i}})
		p.broken = err != nil
		pages = append(pages, p)
	}
	return title, pages, nil
}

func readPage(lib pdfium.Pdfium, ref requests.Page) (page, error) {
	height, err := lib.FPDF_GetPageHeight(&requests.FPDF_GetPageHeight{Page: ref})
	if err != nil {
		return page{}, err
	}
	loaded, err := lib.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: ref})
	if err != nil {
		return page{}, err
	}
	t := textPage{lib, loaded.TextPage}
	defer lib.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: t.ref}) //nolint:errcheck // The sandbox is dropped soon.
	chars, err := t.chars()
	if err != nil {
		return page{}, err
	}
	p := page{height: height.Height}
	for start := 0; start < len(chars); {
		end := start
		for end < len(chars) && chars[end] != '\n' && chars[end] != softHyphen {
			end++
		}
		if l, ok := t.line(chars, start, end); ok {
			l.hyphenated = end < len(chars) && chars[end] == softHyphen
			p.lines = append(p.lines, l)
		}
		start = end + 1
	}
	return p, nil
}

// textPage asks PDFium about the characters of one page. Each question is a
// call into the sandbox, so place and font are asked of a few characters a line.
type textPage struct {
	lib pdfium.Pdfium
	ref references.FPDF_TEXTPAGE
}

// chars returns the page's characters, at the indexes that PDFium knows them by.
func (t textPage) chars() ([]rune, error) {
	count, err := t.lib.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: t.ref})
	if err != nil {
		return nil, err
	}
	chars := make([]rune, max(0, count.Count))
	for i := range chars {
		c, err := t.lib.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: t.ref, Index: i})
		if err != nil {
			return nil, err
		}
		chars[i] = rune(c.Unicode)
	}
	return chars, nil
}

// line describes chars[start:end], unless it is blank. A failed question leaves
// zeros, which costs layout and no text.
func (t textPage) line(chars []rune, start, end int) (line, bool) {
	var inked []int
	for i := start; i < end; i++ {
		if !unicode.IsSpace(chars[i]) && !unicode.IsControl(chars[i]) {
			inked = append(inked, i)
		}
	}
	if len(inked) == 0 {
		return line{}, false
	}
	first, middle, last := inked[0], inked[len(inked)/2], inked[len(inked)-1]
	fonts := []font{t.font(first), t.font(middle), t.font(last)}
	l := line{font: font{bold: true, mono: true}}
	for _, f := range fonts {
		l.bold, l.mono = l.bold && f.bold, l.mono && f.mono
	}
	// The median passes over a drop capital or a footnote mark.
	sizes := []float64{fonts[0].size, fonts[1].size, fonts[2].size}
	slices.Sort(sizes)
	l.size = sizes[1]
	if i := slices.IndexFunc(fonts, func(f font) bool { return !f.mono }); i >= 0 && slices.ContainsFunc(fonts, func(f font) bool { return f.mono }) {
		l.size = fonts[i].size // code in prose is often set smaller
	}
	l.left, l.y = t.origin(first)
	if fonts[0].size != l.size {
		_, l.y = t.origin(middle)
	}
	l.right, _ = t.origin(last)
	l.right += l.size / 2
	if l.mono && !slices.ContainsFunc(chars[start:first], func(r rune) bool { return r != ' ' }) && first > start {
		l.left, _ = t.origin(start) // indentation that is typed, rather than placed
		first = start
	}
	l.text = cleanText(chars[first : last+1])
	return l, l.text != ""
}

func (t textPage) origin(i int) (x, y float64) {
	o, err := t.lib.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: t.ref, Index: i})
	if err != nil {
		return 0, 0
	}
	return o.X, o.Y
}

func (t textPage) font(i int) (f font) {
	if size, err := t.lib.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: t.ref, Index: i}); err == nil {
		f.size = math.Abs(size.FontSize)
	}
	// Many writers set every font at size 1 and scale it.
	if m, err := t.lib.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: t.ref, Index: i}); err == nil {
		f.size *= math.Hypot(float64(m.Matrix.C), float64(m.Matrix.D))
	}
	f.size = math.Round(f.size*2) / 2
	if !(f.size >= 1 && f.size < 1e4) { // also NaN
		f.size = 1
	}
	if info, err := t.lib.FPDFText_GetFontInfo(&requests.FPDFText_GetFontInfo{TextPage: t.ref, Index: i}); err == nil {
		// Names tell more than flags, which writers seldom set, and which mark CJK fonts as fixed.
		name := strings.ToLower(info.FontName)
		f.bold = str.ContainsAny(name, "bold", "black", "heavy", "demi", "-medi", "cmbx", "sfbx")
		f.mono = str.ContainsAny(name, "mono", "courier", "consol", "menlo", "monaco", "typewriter", "cmtt", "sftt", "nimbusmon", "sourcecode", "firacode") &&
			!strings.Contains(name, "monotype")
	}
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
		case r == 0xF0B7: // Word's bullet, from the Symbol font
			b.WriteRune('•')
		case unicode.IsSpace(r):
			b.WriteByte(' ')
		case !unicode.IsControl(r) && !utf16.IsSurrogate(r) && r != 0xFFFE && r != '\u00ad':
			b.WriteRune(r)
		}
	}
	return b.String()
}
