package classify

import (
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
)

// layout is what the features need to know of a page, whatever the scores.
type layout struct {
	// Headline is the block that is most likely the page's title, or -1.
	Headline int

	words, linkWords, prose, headings, prices, images, repeats sums
	places                                                     []place
	paths, styles                                              int32 // how many distinct ones there are
	inData                                                     [dataKinds]sums
	described                                                  int // the block that says most of what the page describes itself with, or -1
	decks                                                      []deck
	mainDeck                                                   int32 // the largest outside the site's frame
	facts                                                      []float32
}

// place relates a block to the others.
type place struct {
	path, style     int32 // its classes of look-alikes
	copies, earlier int32 // the blocks with the same words: all, and those before it
	twin            int32 // the last block before it with the same words, or -1
	heading         int32 // the last heading before it, or -1
	section         Range // the blocks from that heading to the next; for a heading, those under it
	card            card
	under           topic // of the headings above it
}

// sums holds running totals over the blocks.
type sums []float32

func newSums(n int, value func(i int) float32) sums {
	s := make(sums, n+1)
	for i := range n {
		s[i+1] = s[i] + value(i)
	}
	return s
}

func (s sums) over(r Range) float32 { return s[r.To] - s[r.From] }

func (s sums) total() float32 { return s[len(s)-1] }

// size is a block's words, counted so that one without any still weighs something.
func (b *Block) size() float32 { return float32(b.Words) + 0.5 }

func (b *Block) isProse() bool { return b.Words >= 15 && 3*b.LinkWords < b.Words && b.stops > 0 }

// IsPrice reports whether the block is a few words around an amount of money.
func (b *Block) IsPrice() bool { return b.prices > 0 && b.digits > 0 && b.Words < 12 }

func flag(b bool) float32 {
	if b {
		return 1
	}
	return 0
}

func (p *Page) measure() {
	blocks, n := p.Blocks, len(p.Blocks)
	p.words = newSums(n, func(i int) float32 { return blocks[i].size() })
	p.linkWords = newSums(n, func(i int) float32 { return float32(blocks[i].LinkWords) })
	p.prose = newSums(n, func(i int) float32 { return blocks[i].size() * flag(blocks[i].isProse()) })
	p.headings = newSums(n, func(i int) float32 { return flag(blocks[i].Level > 0) })
	p.prices = newSums(n, func(i int) float32 { return flag(blocks[i].IsPrice()) })
	p.images = newSums(n, func(i int) float32 { return flag(blocks[i].images > 0) })
	for kind := range p.inData {
		p.inData[kind] = newSums(n, func(i int) float32 { return blocks[i].size() * blocks[i].inData[kind] })
	}
	p.findLookAlikes()
	p.findSections()
	p.findHeadline()
	p.findCards()
	p.findDescribed()

	m := &p.Meta
	body := strings.ToLower(m.bodyClass)
	p.facts = []float32{
		p.words.total(), p.prose.total() / p.words.total(), p.prices.total(),
		flag(m.kind == "article") + flag(m.published) + flag(m.declares("Article", "BlogPosting")) + flag(strings.Contains(body, "single-post")),
		flag(strings.Contains(m.kind, "product")) + flag(m.declares("Product", "ProductGroup")),
		flag(m.declares("CollectionPage", "ItemList") || str.ContainsAny(body, "collection", "category", "archive")),
		flag(m.declares("ForumPosting", "QAPage") || str.ContainsAny(m.Canonical, "forum", "thread", "topic", "/t/", "question", "discuss", "community")),
		float32(strings.Count(m.path(), "-")),
	}
}

func (p *Page) findLookAlikes() {
	p.places = make([]place, len(p.Blocks))
	paths, styles := map[uint32]int32{}, map[uint32]int32{}
	last := make(map[uint32]int32, len(p.Blocks))
	number := func(known map[uint32]int32, key uint32) int32 {
		id, ok := known[key]
		if !ok {
			id = int32(len(known))
			known[key] = id
		}
		return id
	}
	for i := range p.Blocks {
		b := &p.Blocks[i]
		e := &p.Elements[b.Element]
		p.places[i] = place{path: number(paths, e.Path), style: number(styles, p.Elements[e.group].Path), twin: -1}
		if twin, ok := last[b.Hash]; ok {
			p.places[i].twin, p.places[i].earlier = twin, p.places[twin].earlier+1
		}
		last[b.Hash] = int32(i)
	}
	for i := len(p.places) - 1; i >= 0; i-- {
		pl := &p.places[i]
		if pl.copies = max(pl.copies, pl.earlier+1); pl.twin >= 0 {
			p.places[pl.twin].copies = pl.copies
		}
	}
	p.repeats = newSums(len(p.Blocks), func(i int) float32 { return p.Blocks[i].size() * flag(p.places[i].twin >= 0) })
	p.paths, p.styles = int32(len(paths)), int32(len(styles))
}

func (p *Page) findSections() {
	heading := int32(-1)
	var topics [7]topic // of the open heading of each level, with those above it
	for i := range p.Blocks {
		p.places[i].heading, p.places[i].section.From = heading, heading+1
		if level := p.Blocks[i].Level; level > 0 {
			heading = int32(i)
			p.places[i].section.From = heading + 1
			open := topics[level-1]
			if level > 1 {
				open |= p.titleTopic(i)
			}
			for ; level <= 6; level++ {
				topics[level] = open
			}
		}
		p.places[i].under = topics[6]
	}
	var next [7]int32 // the next heading of each level or a higher one
	for level := range next {
		next[level] = int32(len(p.Blocks))
	}
	for i := len(p.Blocks) - 1; i >= 0; i-- {
		level := p.Blocks[i].Level
		if p.places[i].section.To = next[6]; level > 0 {
			p.places[i].section.To = next[level]
			for ; level <= 6; level++ {
				next[level] = int32(i)
			}
		}
	}
}

// findHeadline prefers an h1, and a heading that repeats the title element.
func (p *Page) findHeadline() {
	p.Headline = -1
	var best float32
	for i := range p.Blocks {
		b := &p.Blocks[i]
		if b.Level == 0 || b.Words == 0 {
			continue
		}
		match := float32(b.inTitle) / float32(min(b.Words, maxWords))
		score := match*float32(min(b.inTitle, 6)) + 4*flag(b.Level == 1) + flag(b.Zone&(InMain|InArticle) != 0) -
			3*flag(b.Zone&(InNav|InFooter|InAside|InDialog) != 0) - flag(b.LinkWords > 0)
		// A later heading must be clearly better: replies and teasers quote the title too.
		if score > max(best+1.5, 2.5) {
			p.Headline, best = i, score
		}
	}
}

func (p *Page) findDescribed() {
	p.described = -1
	best := float32(4) // words
	for i := range p.Blocks {
		b := &p.Blocks[i]
		if said := b.inData[ofSubject] * float32(min(b.Words, maxWords)); said > best && b.inData[ofSubject] > 0.6 && b.Level != 1 {
			p.described, best = i, said+2
		}
	}
}

// Copies returns how many blocks have the same words as block i, itself included.
func (p *Page) Copies(i int) int { return int(p.places[i].copies) }

// Twin returns the last block before i with the same words, or -1, and whether the two are set alike.
func (p *Page) Twin(i int) (twin int, alike bool) {
	twin = int(p.places[i].twin)
	return twin, twin >= 0 && p.places[twin].path == p.places[i].path
}

// Section returns the blocks under heading i, up to the next heading of its level or a higher one.
func (p *Page) Section(i int) Range { return p.places[i].section }

// HasLetters reports whether the block is more than numbers, signs and the initial that stands in for a portrait.
func (b *Block) HasLetters() bool { return b.letters > max(b.digits, 1) }

// IsName reports whether the block may be a person's name: a link or a bold line that is mostly letters.
func (b *Block) IsName() bool {
	return (b.LinkWords > 0 || b.bold > 0) && b.letters > max(2*b.digits, 1)
}
