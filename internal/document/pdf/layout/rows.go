package layout

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Gaps and shifts, in font sizes.
const (
	// wordGap is the least gap that reads as a space.
	wordGap = 0.15
	// cellGap parts two cells. Spaces in justified prose can be as wide, but do not line up.
	cellGap = 0.8
	// numberGap parts two numbers, and is more than the space in "100 000".
	numberGap = 0.45
	// baselineSlack is how far apart the baselines of one row may be.
	baselineSlack = 0.35
)

// row is the words on one baseline, from left to right.
type row struct {
	words []Word
	span
	y, size float64
}

// rowsOf sorts words into rows, from the top down.
func rowsOf(words []Word) []row {
	words = slices.Clone(words)
	slices.SortStableFunc(words, func(a, b Word) int { return cmp.Compare(a.Y, b.Y) })
	var rows []row
	for len(words) > 0 {
		n, first := 1, words[0]
		for n < len(words) && words[n].Y-first.Y <= baselineSlack*min(first.Size, words[n].Size) {
			n++
		}
		rows, words = append(rows, newRow(words[:n:n])), words[n:]
	}
	return rows
}

func newRow(words []Word) row {
	slices.SortStableFunc(words, func(a, b Word) int { return cmp.Compare(a.Left, b.Left) })
	r := row{words: words, span: extent(words)}
	longest := slices.MaxFunc(words, func(a, b Word) int { return len(a.Text) - len(b.Text) })
	r.y, r.size = longest.Y, longest.Size
	return r
}

func (r row) top() float64    { return r.y - ascent*r.size }
func (r row) bottom() float64 { return r.y + descent*r.size }

func (r row) isTable() bool {
	return slices.ContainsFunc(r.words, func(w Word) bool { return w.table != nil })
}

func wordsOf(rows []row) []Word {
	var words []Word
	for _, r := range rows {
		words = append(words, r.words...)
	}
	return words
}

func extent(words []Word) span {
	s := span{math.Inf(1), math.Inf(-1)}
	for _, w := range words {
		s = s.union(span{w.Left, w.Right})
	}
	return s
}

// phrase is words of a row that stand close together.
type phrase struct {
	words []Word
	span
	text        string
	first, last int // in a table, the columns that it covers
}

func newPhrase(words []Word) phrase {
	return phrase{words: words, span: extent(words), text: plainText(inReadingOrder(words))}
}

// cut parts r wherever apart holds of two neighbours.
func (r row) cut(apart func(a, b Word) bool) []phrase {
	var phrases []phrase
	start := 0
	for i := 1; i <= len(r.words); i++ {
		if i == len(r.words) || apart(r.words[i-1], r.words[i]) {
			phrases, start = append(phrases, newPhrase(r.words[start:i:i])), i
		}
	}
	return phrases
}

// gap returns the room between two words of a row, in font sizes.
func gap(a, b Word) float64 { return max(b.Left-a.Right, a.Left-b.Right) / min(a.Size, b.Size) }

func areApart(a, b Word) bool {
	switch g := gap(a, b); {
	case g <= numberGap:
		return false
	case a.Mono && b.Mono:
		return g > 1.5*monoWidth
	case bulletLen(a.Text) == len(a.Text) && a.Text != "●" && !isNumber(b.Text), isCurrency(a.Text) && isNumber(b.Text):
		return g > 8
	default:
		return g > cellGap || isNumber(a.Text) && isNumber(b.Text) && !strings.HasSuffix(a.Text, ",")
	}
}

func areSpaced(a, b Word) bool {
	// Words that are printed over each other are two words, though an accent over a letter is not.
	isOverlaid := gap(a, b) < -numberGap && isAlphanumeric(lastRune(a.Text)) && isAlphanumeric(firstRune(b.Text)) && b.script == onBaseline && a.script == onBaseline
	if gap(a, b) > wordGap || isOverlaid || a.Typed || b.Typed {
		return true
	}
	// PDFium moves the spaces of right-to-left text about.
	return b.Spaced && b.order == a.order+1 && !a.isRightToLeft() && !b.isRightToLeft()
}

func plainText(words []Word) string {
	if len(words) == 1 {
		return words[0].Text
	}
	var b strings.Builder
	for i, w := range words {
		if i > 0 && areSpaced(words[i-1], w) {
			b.WriteByte(' ')
		}
		b.WriteString(w.Text)
	}
	return b.String()
}

// isNumber reports a figure, with its signs and at most a short unit or mark.
func isNumber(text string) bool {
	digits, letters := 0, 0
	for _, r := range text {
		switch {
		case unicode.IsDigit(r):
			digits++
		case unicode.IsLetter(r) && digits == 0:
			return false
		case unicode.IsLetter(r):
			letters++
		}
	}
	return digits > 0 && letters <= 2
}

func isCurrency(text string) bool {
	r, size := utf8.DecodeRuneInString(text)
	return size == len(text) && unicode.Is(unicode.Sc, r)
}

func startsLower(text string) bool { return unicode.IsLower(firstRune(text)) }

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}
