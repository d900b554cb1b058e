package extract

import "github.com/mcpack-dev/mcpack/internal/document/extract/classify"

// completeCards keeps the prices and particulars that go with a kept name in a shop or a listing.
func (s *selection) completeCards() {
	const maxBlocks, maxWords = 16, 100 // of a card
	if s.Genre[classify.Collection]+s.Genre[classify.Listing] < 0.5 {
		return
	}
	for i := 1; i < len(s.Elements); i++ {
		r := s.Elements[i].Blocks
		if r.To-r.From > maxBlocks {
			continue
		}
		named := false
		for b := r.From; b < r.To; b++ {
			named = named || s.keep[b] && (s.Blocks[b].LinkWords > 0 || s.Blocks[b].Level > 0)
		}
		if all, _ := s.words(r); !named || all > maxWords {
			continue
		}
		for b := r.From; b < r.To; b++ {
			s.keep[b] = s.keep[b] || s.scores[b] >= doubtful || s.Blocks[b].IsPrice()
		}
	}
}

// keepPrice keeps the price that follows the name of a product, and the one beside it if the item is on sale.
func (s *selection) keepPrice() {
	const reach = 12 // blocks
	if s.Genre[classify.Product] < 0.5 || s.Headline < 0 {
		return
	}
	for i := s.Headline + 1; i < min(s.Headline+reach, len(s.Blocks)); i++ {
		if b := &s.Blocks[i]; !b.IsPrice() || b.LinkWords > 0 || s.inLandmark(int32(i)) {
			continue
		}
		s.keep[i] = true
		if i+1 < len(s.Blocks) && s.Blocks[i+1].IsPrice() && s.Blocks[i+1].Hash != s.Blocks[i].Hash {
			s.keep[i+1] = true
		}
		return
	}
}
