package layout

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	// Reach is how many pages either way are searched for a header. Books alternate theirs.
	Reach = 2
	// marginShare is the share of a page's height where running headers and footers stand.
	marginShare = 0.12
	// titleScale is how much larger than the body a line must be to stay, however often it repeats.
	titleScale = 1.35
	// maxFrontMatter is the most pages that come before the one numbered 1.
	maxFrontMatter = 50
)

// margin is a row that stands apart at the top or the bottom of a page.
type margin struct {
	row
	phrases []phrase
	isHead  bool
}

// inner returns the height of the page between its margins.
func (c *canvas) inner() span {
	return span{c.box.Top + marginShare*c.box.Height(), c.box.Bottom - marginShare*c.box.Height()}
}

func (c *canvas) margins() []margin {
	const maxRows, maxPhrases = 2, 3
	rows := rowsOf(c.words)
	inner := c.inner()
	var sizes []float64
	for _, r := range rows {
		if inner.holds(r.y) {
			sizes = append(sizes, r.size)
		}
	}
	isApart := func(i, j int) bool {
		return j < 0 || j >= len(rows) || math.Abs(rows[i].y-rows[j].y) >= 1.8*rows[i].size
	}
	var found []margin
	for i, r := range rows {
		isHead := r.y < inner.from && i < maxRows && (isApart(i, i+1) || i == 0 && isApart(1%len(rows), 2) && rows[1%len(rows)].y < inner.from)
		isFoot := r.y > inner.to && i >= len(rows)-maxRows && (isApart(i, i-1) || i == len(rows)-1 && isApart(i-1, i-2) && rows[i-1].y > inner.to)
		if !isHead && !isFoot || len(sizes) == 0 || r.size > titleScale*max(typedSize, quantile(sizes, 0.5)) {
			continue
		}
		phrases := r.cut(func(a, b Word) bool { return gap(a, b) > cellGap })
		isInGrid := count(c.down, func(d rule) bool { return d.holds(r.y) && r.holds(d.at) && d.length() > 3*r.size }) > 0
		if len(phrases) <= maxPhrases && !isInGrid {
			found = append(found, margin{r, phrases, isHead})
		}
	}
	return found
}

// setAsideRunning takes page numbers, and the headers and footers that repeat, out of words. The first of each header is kept.
func (a *Arrangement) setAsideRunning(words []Word, margins []margin, number int, near []*Sheet, full bool) []Word {
	gone := map[int]bool{}
	for _, m := range margins {
		var kept []Word
		isRunning, repeats := false, true
		for _, p := range m.phrases {
			seenAt := func(distance int) bool { return m.recurs(p, number, near[Reach+distance], distance) }
			earlier := seenAt(-1) || seenAt(-2) && !m.hasVariant(p, near[Reach-1])
			recurs := earlier || seenAt(1) || seenAt(2)
			isFolio := recurs && isPageNumber(p.text) && !m.recursVerbatim(p, near)
			isRunning, repeats = isRunning || isFolio, repeats && recurs
			if full || !isFolio && !earlier {
				kept = append(kept, p.words...)
			}
		}
		if !isRunning && !repeats {
			continue
		}
		for _, w := range m.words {
			gone[w.order] = true
		}
		switch {
		case len(kept) == 0:
		case m.isHead && repeats && !isRunning && len(kept) == len(m.words) && len(m.phrases) > 1 && !full:
			// It may be the header of a table that each page repeats.
			for _, w := range m.words {
				delete(gone, w.order)
			}
		case m.isHead:
			a.head = append(a.head, part{rows: []row{newRow(kept)}})
		default:
			a.foot = append(a.foot, part{rows: []row{newRow(kept)}})
		}
	}
	return slices.DeleteFunc(words, func(w Word) bool { return gone[w.order] })
}

// level returns the phrases that other has at the height of m.
func (m margin) level(other *Sheet) (phrases []phrase) {
	if other == nil {
		return nil
	}
	for _, o := range other.margins {
		if math.Abs(o.y-m.y) < m.size/2 {
			phrases = append(phrases, o.phrases...)
		}
	}
	return phrases
}

// recurs reports whether the page so far away has p too, with at most its page number changed.
func (m margin) recurs(p phrase, number int, other *Sheet, distance int) bool {
	return slices.ContainsFunc(m.level(other), func(o phrase) bool {
		return o.text == p.text || isRoman(p.text) && isRoman(o.text) || turnsPage(p.text, o.text, number, distance)
	})
}

func (m margin) recursVerbatim(p phrase, near []*Sheet) bool {
	return slices.ContainsFunc(slices.Concat(m.level(near[Reach-1]), m.level(near[Reach+1])), func(o phrase) bool { return o.text == p.text })
}

// hasVariant reports whether other has p with different figures, so that p is news again.
func (m margin) hasVariant(p phrase, other *Sheet) bool {
	words, _ := splitNumbers(p.text)
	return slices.ContainsFunc(m.level(other), func(o phrase) bool {
		otherWords, _ := splitNumbers(o.text)
		return slices.Equal(words, otherWords) && !isPageNumber(p.text)
	})
}

// turnsPage reports that two texts differ in one number alone, which counts the pages.
// An invoice's number may also rise by one a page, and is content.
func turnsPage(text, other string, number, distance int) bool {
	words, numbers := splitNumbers(text)
	otherWords, otherNumbers := splitNumbers(other)
	if !slices.Equal(words, otherWords) {
		return false
	}
	changes := 0
	for i, n := range numbers {
		if n == otherNumbers[i] {
			continue
		}
		before, after := strings.ToLower(strings.TrimSpace(words[i])), strings.TrimSpace(words[i+1])
		isNamed := slices.ContainsFunc(pageWords(), func(w string) bool { return before == w || strings.HasSuffix(before, " "+w) })
		isSetOff := (before == "" || strings.ContainsRune("-–—|·•", lastRune(before)) && (len(before) <= 3 || strings.HasSuffix(words[i], " "))) &&
			(after == "" || strings.ContainsRune("-–—|·•/", firstRune(after)))
		isLast := n == number && (after == "" || before == "") && strings.Count(text, " ") >= 3
		if otherNumbers[i]-n != distance || !isNamed && !isLast && (!isSetOff || n > number+maxFrontMatter || n < number-maxFrontMatter) {
			return false
		}
		changes++
	}
	return changes == 1
}

func pageWords() []string { return []string{"page", "p.", "pg", "pg.", "seite", "página", "pagina"} }

// splitNumbers returns the numbers in text, and the text before, between and after them.
func splitNumbers(text string) (words []string, numbers []int) {
	for {
		i := strings.IndexAny(text, digits)
		if i < 0 {
			return append(words, text), numbers
		}
		rest := strings.TrimLeft(text[i:], digits)
		n, _ := strconv.Atoi(text[i : len(text)-len(rest)])
		words, numbers, text = append(words, text[:i]), append(numbers, n), rest
	}
}

// isPageNumber reports text that says nothing but which page this is.
func isPageNumber(text string) bool {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
	return isRoman(text) || strings.ContainsAny(text, digits) && all(words, func(w string) bool { return slices.Contains(append(pageWords(), "p", "of", "von", "de", "sur"), w) })
}

func isRoman(text string) bool { return text != "" && strings.Trim(text, "ivxl") == "" }
