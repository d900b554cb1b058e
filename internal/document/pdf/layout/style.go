package layout

import (
	"maps"
	"math"
	"slices"
)

// Style is what is usual in one document.
type Style struct {
	body     Font
	leading  float64   // the distance between lines, in font sizes
	headings []float64 // the sizes of headings, ascending
}

// Measure finds the style of a document from some of its pages.
func Measure(pages []*Arrangement) Style {
	var texts [][]line
	for _, a := range pages {
		for _, p := range a.body {
			texts = append(texts, linesOf(p.rows))
		}
	}
	s := Style{body: bodyFont(pages), leading: 1.2}
	leadings := map[float64]int{}
	for _, lines := range texts {
		for i := 1; i < len(lines); i++ {
			a, b := lines[i-1], lines[i]
			// A line that ends a sentence may end its paragraph, and says nothing of spacing within one.
			if step := (b.y - a.y) / b.Size; a.Size == s.body.Size && b.Size == a.Size && step > 0.8 && step < 2.6 && !endsSentence(a.text) {
				leadings[math.Round(step*20)/20]++
			}
		}
	}
	if len(leadings) > 0 {
		s.leading = commonest(leadings)
	}
	for _, lines := range texts {
		for _, b := range s.group(lines) {
			if s.isHeading(b) {
				s.headings = append(s.headings, b[0].Size)
			}
		}
	}
	slices.Sort(s.headings)
	s.headings = slices.Compact(s.headings)
	return s
}

func bodyFont(pages []*Arrangement) Font {
	// Tables are often set smaller than the text, and so count for less.
	const textWeight = 4
	sizes := map[float64]int{}
	var total, bold, mono int
	weigh := func(words []Word, weight int) {
		for _, w := range words {
			n := weight * len(w.Text)
			sizes[w.Size] += n
			total += n
			if w.Bold {
				bold += n
			}
			if w.Mono {
				mono += n
			}
		}
	}
	for _, a := range pages {
		if a.canvas != nil {
			weigh(a.canvas.words, 1)
		}
		for _, p := range a.body {
			weigh(wordsOf(p.rows), textWeight-1)
		}
	}
	return Font{Size: commonest(sizes), Bold: bold > total/2, Mono: mono > total*9/10}
}

func commonest(counts map[float64]int) (value float64) {
	for _, v := range slices.Sorted(maps.Keys(counts)) {
		if counts[v] > counts[value] {
			value = v
		}
	}
	return value
}

// level returns the level of a heading. One of a size that Measure did not see joins the next smaller.
func (s Style) level(size float64) int {
	return min(1+count(s.headings, func(h float64) bool { return h > size }), 6)
}
