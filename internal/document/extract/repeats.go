package extract

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
)

// dropControls drops the labels of a form, and the "Reply" or "Read more" that every post or card has.
func (s *selection) dropControls() {
	const maxWords, minCopies = 4, 3
	for i := range s.Blocks {
		b := &s.Blocks[i]
		if b.Words > maxWords || b.Level > 0 || s.scores[i] >= likely {
			continue
		}
		label := s.Doc.Tag(s.Elements[b.Element].Node) == atom.Label
		if label || b.LinkWords > 0 && b.LinkWords == b.Words && s.Copies(i) >= minCopies {
			s.keep[i] = false
		}
	}
}

// dropRepeats drops a passage that the page repeats in other markup, as for another screen size or in a pull quote.
// Entries of a reference or a listing that share a sentence are set alike, and stay.
// On a page that sells one thing, they are the copies that make a carousel endless.
func (s *selection) dropRepeats() {
	hasSlides := s.Genre[classify.Product]+s.Genre[classify.Service] >= 0.5
	for i := 0; i < len(s.Blocks); i++ {
		twin, alike := s.Twin(i)
		if twin < 0 || alike && !hasSlides || !s.keep[twin] {
			continue
		}
		var words int32
		end := i
		for ; end < len(s.Blocks) && twin < i && s.keep[twin] && s.Blocks[end].Hash == s.Blocks[twin].Hash; end, twin = end+1, twin+1 {
			words += s.Blocks[end].Words
		}
		for b := i; b < end && words >= minRepeat; b++ {
			s.keep[b] = s.keep[b] && (s.scores[b] > certain || s.Blocks[b].Zone&(classify.InCode|classify.InTable) != 0)
		}
		i = end - 1
	}
}

// dropCopy drops one long block that says again what the other kept blocks say,
// such as an article's text laid out once more for crawlers or screen readers.
func (s *selection) dropCopy() {
	const minWords, maxWords = 100, 10_000 // the second bounds the search
	longest := 0
	for i := range s.Blocks {
		if s.keep[i] && s.Blocks[i].Zone&(classify.InCode|classify.InTable) == 0 && (!s.keep[longest] || s.Blocks[i].Words > s.Blocks[longest].Words) {
			longest = i
		}
	}
	size := s.Blocks[longest].Words
	if _, kept := s.words(s.Elements[0].Blocks); size < minWords || size > maxWords || 4*size < kept {
		return
	}
	squeeze := func(i int) string { return strings.Join(strings.Fields(s.Text(i)), "") }
	text := squeeze(longest)
	var said int32
	for i := range s.Blocks {
		if twin, _ := s.Twin(i); s.keep[i] && twin < 0 && s.Blocks[i].Words >= minRepeat && s.Blocks[i].Words < size && strings.Contains(text, squeeze(i)) {
			said += s.Blocks[i].Words
		}
	}
	s.keep[longest] = s.keep[longest] && 5*said < 4*size
}
