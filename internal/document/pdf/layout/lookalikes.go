package layout

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// isPlausible tells a table from a list, a form, equations and prose, all of which may fall into columns.
// A table without rules over and under it has to make a better case.
func (t *table) isPlausible(lines []tableLine, ruled bool) bool {
	full, width := t.fullRows(), len(t.columns)
	spanning, cells := 0, 0
	for _, r := range t.rows[t.headerRows:] {
		spanning += count(r, func(c cell) bool { return c.repeat })
		cells += count(r, cell.isOwn)
	}
	hasFigures := false
	for col := 1; col < width; col++ {
		hasFigures = hasFigures || t.mostOf(col, t.headerRows, isNumber)
	}
	isTag := func(c cell) bool { // an equation's number, or the kind of a definition
		text := c.text()
		return width == 2 && firstRune(text) == '(' && isMarker(text) || firstRune(text) == '[' && len(text) > len("[x]") && unicode.IsLetter(firstRune(text[1:]))
	}
	switch {
	case full < 2, t.fill() < 1.5*minFill, 3*spanning > cells, t.isPlot():
		return false
	case width == 2 && all(t.column(0), func(c cell) bool { return c.isEmpty() || isMarker(c.text()) }) && !hasFigures:
		return false
	case width == 2 && t.mostOf(0, 0, func(text string) bool { return isMarker(text) && !isNumber(text) || strings.HasSuffix(text, ":") }):
		return false
	case 3*count(lines, tableLine.isFormula) >= len(lines) && (!ruled || !hasFigures):
		return false
	case ruled:
		return true
	case 2*count(t.column(width-1), isTag) > full, !areFlush(lines, width), 8*spanning > cells:
		return false
	case hasFigures:
		return full > 2 || width > 2 && t.fill() > 0.8
	}
	return full > 2 && 2*full > len(t.rows) || width > 2 && t.fill() == 1 && t.rows[0][0].isBold()
}

// mostOf reports whether most of the cells of a column, from a row on, pass a test.
func (t *table) mostOf(col, from int, is func(string) bool) bool {
	cells := filter(t.column(col)[from:], cell.isOwn)
	return 3*count(cells, func(c cell) bool { return is(c.text()) }) > 2*len(cells)
}

// areFlush reports that the cells of each column but the first share their left edge, their right edge or their centre.
// Figures are taken on trust, as they may share a decimal point.
func areFlush(lines []tableLine, columns int) bool {
	last := make([]*phrase, columns)
	flush, ragged := 0, 0
	for _, l := range lines {
		for i, p := range l.phrases {
			above := last[p.first]
			last[p.first] = &l.phrases[i]
			switch {
			case above == nil, p.first == 0:
			case isNumber(p.text), min(math.Abs(p.from-above.from), math.Abs(p.to-above.to), math.Abs(p.middle()-above.middle())) < l.size/5:
				flush++
			default:
				ragged++
			}
		}
	}
	return flush >= 2*ragged
}

// isFormula reports an equation, or a statement of a program.
func (l tableLine) isFormula() bool {
	return strings.ContainsRune(";{}", lastRune(l.words[len(l.words)-1].Text)) ||
		slices.ContainsFunc(l.words, func(w Word) bool { return w.Text == "=" || w.Text == "//" || w.Text == "≡" || w.Text == ":=" })
}

// isJustified reports a line of prose that was stretched: all its spaces are as wide as each other.
func (l tableLine) isJustified() bool {
	if !l.isSplit() || len(l.words) < 4 || l.words[0].Mono || 3*count(l.words, func(w Word) bool { return isNumber(w.Text) }) > len(l.words) {
		return false
	}
	var gaps []float64
	for i := 1; i < len(l.words); i++ {
		gaps = append(gaps, gap(l.words[i-1], l.words[i]))
	}
	usual := quantile(gaps, 0.5)
	return usual > numberGap && usual < 3 && 10*count(gaps, func(g float64) bool { return math.Abs(g-usual) < usual/8 }) >= 7*len(gaps)
}

// areContents reports titles with page numbers, which dots lead to or which never fall.
func areContents(lines []tableLine) bool {
	entries, led, falls, others, previous := 0, 0, 0, 0, 0
	for _, l := range lines {
		text := l.words[len(l.words)-1].Text
		page, err := strconv.Atoi(text)
		isPage := err == nil && page >= 0 || isRoman(text)
		switch {
		case isPage && l.led:
			led++
		case !l.isSplit(), slices.Contains(pageWords(), strings.ToLower(text)):
		case !isPage, len(l.phrases) > 3, isNumber(l.phrases[len(l.phrases)-2].text):
			others++
		case page < previous:
			falls++
		default:
			entries++
		}
		if isPage && l.isSplit() {
			previous = page
		}
	}
	return led > others && led > 0 || entries >= 2 && 10*(falls+others) <= entries
}

// isListing reports code, or a program's output, whose parts line up. A table that was typed has figures, and in
// a page that is otherwise typeset it has little else.
func (c *canvas) isListing(lines []tableLine, t *table) bool {
	isTyped := func(words []Word) bool { return 10*count(words, func(w Word) bool { return w.Mono }) > 9*len(words) }
	var words []Word
	for _, l := range lines {
		words = append(words, l.words...)
	}
	if !isTyped(words) {
		return false
	}
	figures, code, places := 0, 0, len(t.rows)*len(t.columns)
	for _, r := range t.rows {
		figures += count(r, cell.isNumber)
		code += count(r, func(c cell) bool { return strings.ContainsAny(c.text(), "=;{}_|<>") })
	}
	if len(t.columns) < 3 || len(t.rows) < 3 || 20*code > places {
		return true
	}
	return 5*figures < places || !isTyped(c.words) && 5*figures < 3*places
}

// isMarker reports what opens an item of a list: a bullet, "3.", "(b)", "2.1" or "[Kn84]".
func isMarker(text string) bool {
	if text == "" || len(text) > 12 || strings.Contains(text, " ") {
		return false
	}
	core := strings.Trim(text, "().")
	switch {
	case text[0] == '[' && lastRune(text) == ']', strings.Trim(core, digits+".") == "" && !isYear(core):
		return true
	case core != text:
		return len(core) == 1 || strings.Trim(strings.ToLower(core), "ivx") == ""
	}
	return len([]rune(text)) == 1 && (text == "o" || !unicode.IsLetter(firstRune(text)))
}
