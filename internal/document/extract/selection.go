package extract

import (
	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/document/dom"
	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
	"github.com/mcpack-dev/mcpack/internal/document/markdown"
)

// Scores, from 0 to 1.
const (
	// threshold is the score from which a block is kept. The scores already
	// count lost content as worse than a stray line.
	threshold = 0.5
	// outsideMain replaces it outside a main element that holds the headline.
	outsideMain = 0.65
	// A plausible block counts towards the content that a page is expected to have.
	plausible = 0.12
	// A doubtful block is kept in good company.
	doubtful = 0.25
	// A likely heading is kept with nothing under it, and a certain block although it is a repeat.
	likely, certain = 0.7, 0.9
)

// Sizes, in words.
const (
	// minContent is the least that the classifier must find for its verdict to stand.
	minContent = 30
	// maxIntroduction is the most that a page may say and still be an index of its links.
	maxIntroduction = 150
	// minRepeat is the shortest passage whose repeat is no coincidence.
	minRepeat = 10
	// maxPanel is the largest tab of a shop or a listing that is kept whatever its score. Larger ones, such as reviews, are judged by block.
	maxPanel = 150
)

// wantedRecall is the share of the expected content that is kept at any cost in precision.
const wantedRecall = 0.5

// selection is the classifier's verdict on each block, as the rules amend it.
type selection struct {
	*classify.Page
	scores  []float32
	keep    []bool
	bylines []byline
}

// selectContent omits from the page's document all but its main content, and returns its headline, if any.
func selectContent(p *classify.Page, scores []float32) dom.ID {
	s := selection{Page: p, scores: scores, keep: make([]bool, len(scores))}
	cut := s.cutoff()
	marked := p.Headline >= 0 && p.Blocks[p.Headline].Zone&classify.InMain != 0
	for i, score := range scores {
		s.keep[i] = score >= cut && (!marked || p.Blocks[i].Zone&classify.InMain != 0 || score >= outsideMain)
	}
	s.keepIfBare()
	headline := dom.Root
	if p.Headline >= 0 {
		s.keep[p.Headline] = true
		headline = p.Elements[p.Blocks[p.Headline].Element].Node
	}
	s.keepIndex()
	s.keepRunningText()
	s.completeCards()
	s.keepPrice()
	s.dropControls()
	s.dropRepeats()
	s.dropCopy()
	s.keepStructures()
	s.matchHeadings()
	s.keepIfUnsure()
	s.markPosts()
	s.keepDefinitions()
	s.keepNotes()
	s.apply()
	return headline
}

// cutoff returns the threshold, lowered on a page where the classifier is unsure until it expects to keep enough of the content.
func (s *selection) cutoff() float32 {
	const steps = 50
	var expected [steps + 1]float32 // words of content, by score
	var total float32
	for i, score := range s.scores {
		if score >= plausible {
			expected[int(score*steps)] += score * float32(s.Blocks[i].Words)
			total += score * float32(s.Blocks[i].Words)
		}
	}
	step, missing := steps+1, total*wantedRecall
	for ; step > 0 && missing > 0; step-- {
		missing -= expected[step-1]
	}
	return min(float32(step)/steps, threshold)
}

// words returns how many words a range of blocks has, and how many of them are kept.
func (s *selection) words(r classify.Range) (all, kept int32) {
	for i := r.From; i < r.To; i++ {
		if all += s.Blocks[i].Words + 1; s.keep[i] {
			kept += s.Blocks[i].Words + 1
		}
	}
	return all, kept
}

func (s *selection) isKept(i int32) bool { return i >= 0 && int(i) < len(s.keep) && s.keep[i] }

func (s *selection) keepAll(r classify.Range) {
	for i := r.From; i < r.To; i++ {
		s.keep[i] = true
	}
}

func (s *selection) inLandmark(i int32) bool {
	zone := s.Blocks[i].Zone
	if zone&(classify.InMain|classify.InArticle) != 0 {
		zone &^= classify.InHeader
	}
	return zone&landmarks != 0
}

// apply omits the dropped blocks, and the images and rules that do not stand among kept ones.
func (s *selection) apply() {
	d := s.Doc
	keptBefore := make([]int32, len(s.keep)+1)
	for i, keep := range s.keep {
		if keptBefore[i+1] = keptBefore[i]; keep {
			keptBefore[i+1]++
		}
	}
	for i := 1; i < len(s.Elements); i++ {
		e := &s.Elements[i]
		// A figure's image may stay although its caption goes.
		figure := d.Tag(e.Node) == atom.Figure && s.isKept(e.Blocks.From-1) && s.isKept(e.Blocks.To)
		if keptBefore[e.Blocks.From] == keptBefore[e.Blocks.To] && !figure {
			d.Omit(e.Node)
		}
	}
	next := int32(0) // the first block that does not end before n
	for n := dom.Root; n < d.Len(); n++ {
		for int(next) < len(s.Blocks) && s.Blocks[next].To < n {
			next++
		}
		inside := int(next) < len(s.Blocks) && s.Blocks[next].From <= n
		switch tag, role := d.Tag(n), d.Role(n); {
		case role == markdown.Omitted:
			n = d.End(n) - 1
		case inside && !s.keep[next] && (tag == dom.Text || tag == atom.Img || role == markdown.Math),
			!inside && (tag == atom.Img || tag == atom.Hr) && !s.illustrates(n, next):
			d.Omit(n)
		}
	}
}

// illustrates reports whether node n, which comes before block next, is among the content.
func (s *selection) illustrates(n dom.ID, next int32) bool {
	beside := func(i int32) bool {
		return s.isKept(i) && s.Doc.Contains(s.Doc.Parent(s.Doc.Parent(n)), s.Blocks[i].From)
	}
	caption := int(next) < len(s.Blocks) && s.Blocks[next].Zone&classify.InFigure != 0
	return s.isKept(next-1) && (s.isKept(next) || caption) || s.Doc.Tag(n) == atom.Img && (beside(next-1) || beside(next) && s.isKept(next-1))
}
