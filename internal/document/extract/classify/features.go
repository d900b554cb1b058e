package classify

// Scene is a page with one round's scores, from which the next round's features come.
type Scene struct {
	*Page
	priors []prior
	genre  [GenreCount]float32
	scores []float32

	content, markup, text sums // words, weighted by the scores and by each half of the prior
	core                  Range
	before, after         [2][]float32 // the mean score nearby, at two reaches
	paths, styles         []tally
	deckContent           []float32
	topPath               tally
	sure                  []Range // the nearest confident prose on each side
}

// tally sums over a class of look-alikes.
type tally struct{ blocks, words, content, links float32 }

func (t *tally) add(b *Block, score float32) {
	t.blocks++
	t.words += b.size()
	t.content += b.size() * score
	t.links += float32(b.LinkWords)
}

// NewScene prepares the features of p's blocks, of which there must be at least one.
func NewScene(p *Page, view Priors, scores []float32) *Scene {
	n, priors := len(p.Blocks), view.blocks
	s := &Scene{Page: p, genre: view.genre, priors: priors, scores: scores, paths: make([]tally, p.paths), styles: make([]tally, p.styles)}
	s.content = newSums(n, func(i int) float32 { return p.Blocks[i].size() * scores[i] })
	s.markup = newSums(n, func(i int) float32 { return p.Blocks[i].size() * priors[i].markup })
	s.text = newSums(n, func(i int) float32 { return p.Blocks[i].size() * priors[i].text })
	s.deckContent = make([]float32, len(p.decks))
	for i := range p.Blocks {
		s.deckContent[p.places[i].card.deck] += p.Blocks[i].size() * scores[i]
		s.paths[p.places[i].path].add(&p.Blocks[i], scores[i])
		s.styles[p.places[i].style].add(&p.Blocks[i], scores[i])
	}
	for _, t := range s.paths {
		if t.content > s.topPath.content {
			s.topPath = t
		}
	}
	s.core = p.Elements[p.Core(scores)].Blocks
	for k, decay := range [2]float32{0.6, 0.92} {
		s.before[k], s.after[k] = s.smooth(0, 1, decay), s.smooth(n-1, -1, decay)
	}
	s.findSure()
	return s
}

// Core returns the element that holds the most content for the least else.
func (p *Page) Core(scores []float32) int {
	gain := newSums(len(p.Blocks), func(i int) float32 { return p.Blocks[i].size() * (scores[i] - 0.4) })
	core := 0
	for i := range p.Elements {
		if gain.over(p.Elements[i].Blocks) >= gain.over(p.Elements[core].Blocks) {
			core = i
		}
	}
	return core
}

// smooth returns, for each block, the mean score of those met before it on a walk from start.
func (s *Scene) smooth(start, step int, decay float32) []float32 {
	means := make([]float32, len(s.Blocks))
	var content, words float32
	for i := start; i >= 0 && i < len(means); i += step {
		means[i] = content / (words + 1)
		size := min(s.Blocks[i].size(), 40)
		content, words = content*decay+size*s.scores[i], words*decay+size
	}
	return means
}

func (s *Scene) findSure() {
	const far = 1 << 20
	s.sure = make([]Range, len(s.Blocks))
	isSure := func(i int) bool { return s.scores[i] > 0.7 && s.Blocks[i].Words >= 12 }
	last := int32(-far)
	for i := range s.sure {
		if s.sure[i].From = last; isSure(i) {
			last = int32(i)
		}
	}
	last = far
	for i := len(s.sure) - 1; i >= 0; i-- {
		if s.sure[i].To = last; isSure(i) {
			last = int32(i)
		}
	}
}

// Features appends the features of block i to row.
func (s *Scene) Features(row []float32, i int) []float32 {
	row = append(append(row, s.facts...), s.genre[:]...)
	row = s.ownFeatures(row, i)
	row = s.placeFeatures(row, i)
	row = s.neighbourFeatures(row, i)
	row = s.cardFeatures(row, i)
	row = s.topicFeatures(row, i)
	return s.containerFeatures(row, i)
}

func (s *Scene) ownFeatures(row []float32, i int) []float32 {
	b, pr := &s.Blocks[i], &s.priors[i]
	perWord, perLetter, perSample := 1/b.size(), 1/float32(b.letters+1), 1/min(b.size(), maxWords)
	row = append(row, s.scores[i], pr.markup, pr.text, pr.joint, pr.special, pr.own, pr.worst, pr.best,
		b.size(), float32(b.LinkWords)/float32(max(b.Words, 1)), float32(b.links), float32(b.Level), float32(b.last),
		float32(b.letters)*perWord, float32(b.upper)*perLetter, float32(b.digits)*perLetter,
		float32(b.commas)*perWord, float32(b.stops)*perWord, float32(b.symbols)*perWord, float32(b.common)*perWord,
		float32(b.bold)*perWord, float32(b.italic)*perWord, float32(b.inTitle)*perSample, float32(b.inSummary)*perSample,
		float32(b.images), float32(b.controls))
	for zone := range zoneCount {
		row = append(row, float32(b.Zone>>zone&1))
	}
	return row
}

// topicFeatures says what block i is named and headed as, and how it stands to the headline and to the text of the structured data.
func (s *Scene) topicFeatures(row []float32, i int) []float32 {
	b := &s.Blocks[i]
	e := &s.Elements[b.Element]
	for t := range topicCount {
		row = append(row, float32(e.named>>t&1+e.headed>>t&1*2+s.places[i].under>>t&1))
	}
	group := s.Elements[s.Elements[e.group].outer].Blocks
	for kind, share := range b.inData {
		row = append(row, share, s.inData[kind].over(group)/s.words.over(group))
	}
	for _, anchor := range [2]int{s.Headline, s.described} {
		if anchor < 0 {
			row = append(row, -1, -1, -1e6)
			continue
		}
		around := e
		for anchor < int(around.Blocks.From) || anchor >= int(around.Blocks.To) {
			around = &s.Elements[around.outer]
		}
		row = append(row, s.words.over(around.Blocks)/s.words.total(), s.content.over(around.Blocks)/(s.content.total()+1), s.words[i]-s.words[anchor])
	}
	return row
}

// mean returns the mean score of a range's words.
func (s *Scene) mean(r Range) float32 { return s.content.over(r) / (s.words.over(r) + 0.1) }

func (s *Scene) placeFeatures(row []float32, i int) []float32 {
	at, pl := int32(i), &s.places[i]
	perContent := 1 / (s.content.total() + 1)
	fromHeadline, sinceHeadline, headingScore, headingText := float32(-1e6), float32(-1e6), float32(-1), float32(0)
	if s.Headline >= 0 {
		fromHeadline, sinceHeadline = float32(i-s.Headline), s.content[i]-s.content[s.Headline]
	}
	if pl.heading >= 0 {
		headingScore, headingText = s.scores[pl.heading], s.priors[pl.heading].text
	}
	twinScore, twinDistance := float32(-1), float32(0)
	twin, alike := s.Twin(i)
	if twin >= 0 {
		twinScore, twinDistance = s.scores[twin], float32(i-twin)
	}
	path, style := &s.paths[pl.path], &s.styles[pl.style]
	return append(row,
		s.content.total(), s.content.total()/s.words.total(), s.content.over(s.core)*perContent, s.mean(s.core),
		s.topPath.content*perContent, s.topPath.words/s.topPath.blocks, s.linkWords.over(s.core)/s.words.over(s.core),
		s.words[i]/s.words.total(), s.content[i]*perContent, s.content.total()-s.content[i+1],
		fromHeadline, sinceHeadline, float32(min(at-s.core.From, s.core.To-1-at)),
		float32(pl.copies), float32(pl.earlier), twinScore, twinDistance, flag(alike),
		headingScore, headingText, float32(at-pl.heading), s.mean(pl.section), s.words.over(pl.section),
		path.blocks, path.content/path.words, path.content*perContent, path.words/path.blocks, path.content/(s.topPath.content+1),
		style.content/style.words, style.content*perContent, style.links/style.words, style.blocks)
}

func (s *Scene) neighbourFeatures(row []float32, i int) []float32 {
	before, after := float32(int32(i)-s.sure[i].From), float32(s.sure[i].To-int32(i))
	row = append(row, s.before[0][i], s.after[0][i], s.before[1][i], s.after[1][i], min(s.before[0][i], s.after[0][i]),
		before, after, max(before, after))
	for _, j := range [2]int{i - 1, i + 1} {
		if j < 0 || j >= len(s.Blocks) {
			row = append(row, 0, 0, 0, 0, 0)
			continue
		}
		b := &s.Blocks[j]
		steps := s.Elements[s.Elements[b.Element].group].depth - s.Elements[s.Elements[s.Blocks[i].Element].group].depth
		row = append(row, s.scores[j], b.size(), float32(b.LinkWords)/b.size(), float32(b.Level), float32(steps))
	}
	return row
}

// containerFeatures describes the three smallest containers of block i, and the smallest that hold
// a tenth and a half of the content.
func (s *Scene) containerFeatures(row []float32, i int) []float32 {
	perContent := 1 / (s.content.total() + 1)
	first := &s.Elements[s.Elements[s.Blocks[i].Element].group]
	describe := func(e *Element) {
		r := e.Blocks
		perWord, blocks := 1/s.words.over(r), float32(r.To-r.From)
		row = append(row, s.content.over(r)*perWord, s.content.over(r)*perContent, s.linkWords.over(r)*perWord,
			s.text.over(r)*perWord, s.words.over(r)/blocks)
	}
	e := first
	for range 3 {
		r := e.Blocks
		describe(e)
		row = append(row, s.words.over(r), (s.words[i]-s.words[r.From])/s.words.over(r), s.images.over(r)/float32(r.To-r.From), s.repeats.over(r)/s.words.over(r))
		e = &s.Elements[e.outer]
	}
	e = first
	var steps float32
	for _, share := range [2]float32{0.1, 0.5} {
		branch := Range{int32(i), int32(i + 1)}
		for ; e != &s.Elements[0] && s.content.over(e.Blocks)*perContent < share; steps++ {
			branch, e = e.Blocks, &s.Elements[e.outer]
		}
		describe(e)
		r := e.Blocks
		row = append(row, steps, s.mean(branch), s.markup.over(r)/s.words.over(r), s.prices.over(r)/float32(r.To-r.From),
			flag(int(r.From) <= s.Headline && s.Headline < int(r.To)), s.words.over(r)/s.words.total(), s.headings.over(r), s.prose.over(r)/s.words.over(r))
	}
	return row
}
