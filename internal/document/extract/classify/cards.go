package classify

// A card is one of several look-alike elements of a few blocks each: a product in a grid, a review, a teaser.
const (
	minCards      = 3
	maxCardBlocks = 40
)

// deck is a class of cards.
type deck struct {
	cards, priced, pictured, linked, rows float32 // rows: the elements that hold its cards
	words, linkWords, listed              float32 // listed: words that the structured data has as an item's
	span                                  Range
	parent                                int32 // of its last card
}

// card is the card that a block lies in.
type card struct {
	blocks  Range
	deck    int32 // 0 for none
	ordinal int32
}

// findCards gives each block the outermost card around it.
func (p *Page) findCards() {
	isCandidate := func(e *Element) bool {
		blocks := e.Blocks.To - e.Blocks.From
		return blocks >= 2 && blocks <= maxCardBlocks && p.Elements[e.Parent].Blocks != e.Blocks
	}
	// Sections are look-alikes too, but of very different lengths.
	type class struct{ members, blocks, squares, deck int32 }
	classes := map[uint32]class{}
	for i := range p.Elements {
		if e := &p.Elements[i]; isCandidate(e) {
			c, n := classes[e.Path], e.Blocks.To-e.Blocks.From
			classes[e.Path] = class{members: c.members + 1, blocks: c.blocks + n, squares: c.squares + n*n}
		}
	}
	p.decks = make([]deck, 1)
	var end int32
	for i := range p.Elements {
		e := &p.Elements[i]
		if e.Blocks.From < end || !isCandidate(e) {
			continue
		}
		c := classes[e.Path]
		if c.members < minCards || 4*int64(c.squares)*int64(c.members) > 5*int64(c.blocks)*int64(c.blocks) {
			continue
		}
		if c.deck == 0 {
			c.deck = int32(len(p.decks))
			classes[e.Path] = c
			p.decks = append(p.decks, deck{span: e.Blocks, parent: -1})
		}
		d := &p.decks[c.deck]
		for b := e.Blocks.From; b < e.Blocks.To; b++ {
			p.places[b].card = card{e.Blocks, c.deck, int32(d.cards)}
		}
		d.add(p, e)
		end = e.Blocks.To
	}
	for i := range p.decks {
		if d := &p.decks[i]; p.Blocks[d.span.From].Zone&(InNav|InFooter|InHeader) == 0 && d.words > p.decks[p.mainDeck].words {
			p.mainDeck = int32(i)
		}
	}
}

func (d *deck) add(p *Page, e *Element) {
	r := e.Blocks
	d.cards++
	d.priced += flag(p.prices.over(r) > 0)
	d.pictured += flag(p.images.over(r) > 0)
	d.linked += flag(p.linkWords.over(r) > 0)
	d.rows += flag(e.Parent != d.parent)
	d.words += p.words.over(r)
	d.linkWords += p.linkWords.over(r)
	d.listed += p.inData[ofItems].over(r)
	d.span.To, d.parent = r.To, e.Parent
}

// shopFacts describes what tells a product from a grid of them, and both from other pages.
// Only the guess of the kind of page sees these: the trees would use them to tell the training pages apart.
func (p *Page) shopFacts() []float32 {
	const far = 100 // blocks
	main := &p.decks[p.mainDeck]
	var pricedCards, inCards, toPrice, toDeck float32
	for _, d := range p.decks {
		pricedCards, inCards = pricedCards+d.priced, inCards+d.words
	}
	for i := p.Headline + 1; toPrice < far; i, toPrice = i+1, toPrice+1 {
		if i < len(p.Blocks) && p.Blocks[i].IsPrice() && p.places[i].card.deck == 0 {
			break
		}
	}
	if int(main.span.From) > p.Headline {
		toDeck = p.words[main.span.From] - p.words[p.Headline+1]
	}
	return []float32{
		main.cards, main.priced, 100 * main.words / p.words.total(), pricedCards, 100 * inCards / p.words.total(), toPrice, toDeck,
		float32(p.data.items), p.inData[ofSubject].total(),
	}
}

// cardFeatures describes the card that block i lies in, and its deck.
func (s *Scene) cardFeatures(row []float32, i int) []float32 {
	c := &s.places[i].card
	if c.deck == 0 {
		return append(row, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, -1, -1, 0, -1, -1, -1)
	}
	d, content := &s.decks[c.deck], s.deckContent[c.deck]
	perCard := 1 / d.cards
	return append(row, d.cards, d.priced*perCard, d.pictured*perCard, d.linked*perCard, d.rows, d.words*perCard, d.linkWords/d.words,
		d.listed/d.words, d.words/(s.decks[s.mainDeck].words+1), d.words/s.words.over(d.span),
		content/d.words, content/(s.content.total()+1), s.mean(c.blocks), s.content.total()-content,
		float32(c.ordinal), float32(int32(i)-c.blocks.From), s.linkWords[i]-s.linkWords[c.blocks.From])
}
