package extract

import (
	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
)

// keepIfUnsure keeps all that is in no landmark when the classifier found next to nothing,
// as on an index of links or a page of a few lines.
func (s *selection) keepIfUnsure() {
	var open, kept int32
	hasMain := false
	for i := range s.Blocks {
		hasMain = hasMain || s.Blocks[i].Zone&classify.InMain != 0 && !s.inLandmark(int32(i))
	}
	candidate := func(i int) bool {
		if hasMain {
			return !s.inLandmark(int32(i)) && s.Blocks[i].Zone&classify.InMain != 0
		}
		return !s.inLandmark(int32(i)) && (i >= s.Headline || s.Blocks[i].LinkWords == 0)
	}
	for i := range s.Blocks {
		if candidate(i) {
			open += s.Blocks[i].Words + 1
		}
		if s.keep[i] {
			kept += s.Blocks[i].Words
		}
	}
	if kept >= minContent && kept >= min(open/20, 100) {
		return
	}
	for i := range s.Blocks {
		s.keep[i] = s.keep[i] || candidate(i) || open == 0
	}
}

// keepIfBare keeps nearly all of a document that has no site around it, such as a mail or a fragment.
func (s *selection) keepIfBare() {
	const maxMenu, boilerplate = 4, 0.05 // blocks that are only a link; a score
	var menus int
	for i := range s.Blocks {
		b := &s.Blocks[i]
		if b.LinkWords > 0 && b.LinkWords == b.Words {
			menus++
		}
		if s.inLandmark(int32(i)) || menus > maxMenu {
			return
		}
	}
	named := make([]bool, len(s.Elements))
	for i, e := range s.Elements {
		named[i] = e.Named || named[e.Parent]
	}
	for i := range s.Blocks {
		s.keep[i] = s.keep[i] || !named[s.Blocks[i].Element] || s.scores[i] >= boilerplate
	}
}

// keepIndex keeps the lists of links that follow the few words of an index page, with their headings.
func (s *selection) keepIndex() {
	if _, kept := s.words(s.Elements[0].Blocks); kept > maxIntroduction || kept > maxIntroduction/2 && s.Genre[classify.Article] > 0.5 {
		return
	}
	for i := range s.Elements {
		r := s.Elements[i].Blocks
		if tag := s.Doc.Tag(s.Elements[i].Node); tag != atom.Ul && tag != atom.Ol && tag != atom.Dl || s.inLandmark(r.From) {
			continue
		}
		if r.From > 0 && !s.keep[r.From-1] && (s.Blocks[r.From-1].Level > 0 || s.Blocks[r.From-1].Words <= 4 && s.Blocks[r.From-1].LinkWords == 0) {
			r.From--
		}
		if s.isKept(r.From - 1) {
			s.keepAll(r)
		}
	}
}
