package classify

import (
	"math"
	"math/bits"
	"slices"
)

// The kinds of page. A row of cards is the content of a listing, but not of an article.
const (
	Article = iota
	Documentation
	Forum
	Product
	Collection
	Listing
	Service
	GenreCount
)

const (
	// GenreBuckets is the number of features that the tokens are folded into.
	GenreBuckets = 1 << 15
	// GenreUnit is the value of one step of a stored weight.
	GenreUnit = 1.0 / 16
)

// Genres holds the quantised weights of a softmax over the kinds of page.
type Genres [GenreBuckets][GenreCount]int8

// Vocabulary returns the distinct genre features of p's markup and short blocks, and what each counts for.
func (p *Page) Vocabulary() (features []uint16, scale float32) {
	const shortBlock = 8
	var seen [GenreBuckets / 64]uint64
	add := func(r Range) {
		for _, t := range p.Tokens[r.From:r.To] {
			if t %= GenreBuckets; seen[t/64]>>(t%64)&1 == 0 {
				seen[t/64] |= 1 << (t % 64)
				features = append(features, uint16(t))
			}
		}
	}
	const chrome = InNav | InFooter | InDialog
	for i := range p.Elements {
		if e := &p.Elements[i]; e.zone&chrome == 0 {
			add(e.Tokens)
		}
	}
	for i := range p.Blocks {
		if b := &p.Blocks[i]; b.Words <= shortBlock && b.Zone&chrome == 0 {
			add(b.Tokens)
		}
	}
	add(p.about)
	return features, float32(1 / math.Sqrt(float64(len(features)+1)))
}

// Guess returns the probability of each kind of page.
func (g *Genres) Guess(p *Page) [GenreCount]float32 {
	features, scale := p.Vocabulary()
	var sums [GenreCount]float32
	for _, t := range features {
		for k, w := range &g[t%GenreBuckets] {
			sums[k] += float32(w)
		}
	}
	return Softmax(sums, scale*GenreUnit)
}

// Softmax turns scaled scores into probabilities.
func Softmax(scores [GenreCount]float32, scale float32) [GenreCount]float32 {
	top := slices.Max(scores[:])
	var total float32
	for k, s := range scores {
		scores[k] = float32(math.Exp(float64((s - top) * scale)))
		total += scores[k]
	}
	for k := range scores {
		scores[k] /= total
	}
	return scores
}

// describePage makes tokens of what the page says about itself. Each stands several
// times, under different salts, to hold its own among the page's hundreds.
func (p *Page) describePage() {
	const copies = 4
	start := len(p.Tokens)
	m := &p.Meta
	p.describeNames(new(Element), m.bodyClass, int32(start+4*maxNames))
	p.describeNames(new(Element), m.path(), int32(len(p.Tokens)+maxNames))
	p.token(saltPage, hashString(m.kind))
	for _, t := range m.types {
		p.token(saltPage, hashString(t))
	}
	facts := p.shopFacts()
	for i, fact := range facts {
		size := uint32(bits.Len32(uint32(fact)))
		p.token(saltFact, mix(uint32(i), size))
		p.token(saltFact, mix(uint32(i+len(facts)), size/2))
	}
	own := slices.Clone(p.Tokens[start:])
	p.Tokens = p.Tokens[:start]
	for _, t := range own {
		for i := range uint32(copies) {
			p.token(saltPage+i, t)
		}
	}
	p.about = Range{int32(start), int32(len(p.Tokens))}
}
