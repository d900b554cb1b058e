package extract

import (
	"sort"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/document/dom"
	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
	"github.com/mcpack-dev/mcpack/internal/document/markdown"
)

// keepRunningText keeps the doubtful paragraphs, lists and headings that stand among kept ones, in the same element.
func (s *selection) keepRunningText() {
	all, kept := make([]int32, len(s.Elements)), make([]int32, len(s.Elements))
	for i := 1; i < len(s.Elements); i++ {
		if e := &s.Elements[i]; isRunningText(s.Doc.Tag(e.Node)) {
			a, k := s.words(e.Blocks)
			all[e.Parent], kept[e.Parent] = all[e.Parent]+a, kept[e.Parent]+k
		}
	}
	for i := 1; i < len(s.Elements); i++ {
		e := &s.Elements[i]
		if !isRunningText(s.Doc.Tag(e.Node)) || 2*kept[e.Parent] < all[e.Parent] {
			continue
		}
		for b := e.Blocks.From; b < e.Blocks.To; b++ {
			plain := !e.Named && s.Blocks[b].LinkWords < s.Blocks[b].Words
			s.keep[b] = s.keep[b] || plain || s.scores[b] >= doubtful
		}
	}
}

func isRunningText(tag atom.Atom) bool {
	return tag == atom.P || tag == atom.Ul || tag == atom.Ol || tag == atom.Dl || tag == atom.Blockquote || dom.HeadingLevel(tag) > 0
}

// keepStructures keeps code, tables, tabs, callouts, formulas and lists whole, wherever they are part of the content.
func (s *selection) keepStructures() {
	core := s.Elements[s.Core(s.scores)].Blocks
	panels := map[int32]bool{} // the elements that hold a kept panel
	for pass := range 2 {
		for i := range s.Elements {
			e := &s.Elements[i]
			role, tag, r := s.Doc.Role(e.Node), s.Doc.Tag(e.Node), e.Blocks
			if role == markdown.Plain && tag != atom.Ul && tag != atom.Ol {
				continue
			}
			all, kept := s.words(r)
			inCore := core.From <= r.From && r.To <= core.To && (!s.inLandmark(r.From) || role == markdown.Callout)
			before, after := s.isKept(r.From-1), s.isKept(r.To)
			var keep bool
			switch role {
			case markdown.Code:
				keep = before || after || inCore && s.Blocks[r.From].Zone&classify.InComments == 0
			case markdown.Table:
				keep = 4*kept >= all || inCore && (before || after) && s.isMostlyText(r)
			case markdown.Callout:
				keep = 2*kept >= all || inCore && (before || after)
			case markdown.Panel:
				panels[e.Parent] = panels[e.Parent] || 2*kept >= all || inCore && before && all < maxPanel
				keep = pass == 1 && panels[e.Parent] && (all < maxPanel || s.Genre[classify.Article]+s.Genre[classify.Documentation] > 0.5) && s.isMostlyText(r)
			case markdown.Plain:
				keep = 2*kept >= all && s.isPlainList(e)
			}
			if keep {
				s.keepAll(r)
			}
		}
	}
}

func (s *selection) isMostlyText(r classify.Range) bool {
	var words, links int32
	for _, b := range s.Blocks[r.From:r.To] {
		words, links = words+b.Words, links+b.LinkWords
	}
	return 2*links <= words
}

// isPlainList reports whether the items of list e are lines of text, rather than cards or posts.
func (s *selection) isPlainList(e *classify.Element) bool {
	var items int32
	for n := e.Node; n < s.Doc.End(e.Node); n++ {
		if s.Doc.Tag(n) == atom.Li {
			items++
		}
	}
	return e.Blocks.To-e.Blocks.From <= items
}

// matchHeadings keeps a heading whose section is kept, and drops one that would head nothing.
func (s *selection) matchHeadings() {
	for i := int32(len(s.Blocks)) - 1; i >= 0; i-- {
		if s.Blocks[i].Level == 0 || int(i) == s.Headline {
			continue
		}
		all, kept := s.words(s.Section(int(i)))
		switch {
		case kept == 0 && all > 0 && s.scores[i] < likely && s.Blocks[i].LinkWords == 0:
			s.keep[i] = false
		case s.isKept(i+1) && 2*kept >= all && all > 0:
			s.keep[i] = true
		}
	}
}

// blocksOf returns the blocks that hold some of node n, or else the one that follows it.
func (s *selection) blocksOf(n dom.ID) classify.Range {
	from := sort.Search(len(s.Blocks), func(i int) bool { return s.Blocks[i].To >= n })
	to := sort.Search(len(s.Blocks), func(i int) bool { return s.Blocks[i].From >= s.Doc.End(n) })
	return classify.Range{From: int32(from), To: int32(min(max(to, from+1), len(s.Blocks)))}
}

// keepNotes keeps the footnotes that kept text refers to. A long bibliography, or pages of small print, are left to the classifier.
func (s *selection) keepNotes() {
	const maxBlocks = 8 // a longer target is a section
	var notes []classify.Range
	var missing int32
	for _, note := range s.Doc.Notes() {
		if r := s.blocksOf(note.Text); s.isKept(s.blocksOf(note.Mark).From) && r.To-r.From <= maxBlocks {
			all, kept := s.words(r)
			notes, missing = append(notes, r), missing+all-kept
		}
	}
	if _, kept := s.words(s.Elements[0].Blocks); missing > max(kept/5, maxIntroduction) {
		return
	}
	for _, r := range notes {
		s.keepAll(r)
	}
}

// keepDefinitions keeps the term of a kept meaning, and the start of the meaning of a kept term.
func (s *selection) keepDefinitions() {
	var term classify.Range
	for _, e := range s.Elements {
		switch tag := s.Doc.Tag(e.Node); {
		case tag == atom.Dt:
			term = e.Blocks
		case tag == atom.Dd && term.To == e.Blocks.From && term.To > 0:
			if _, kept := s.words(e.Blocks); kept > 0 {
				s.keepAll(term)
			} else if s.keep[term.From] {
				s.keep[term.To] = true
			}
		}
	}
}
