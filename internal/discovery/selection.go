package discovery

import (
	"slices"

	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

// A schema saves a second search if its tool is the one wanted, and costs its
// length if not. Looser values here save searches and make every reply longer.
const (
	// The share of the best score that earns a schema rises from minShare to all
	// of it as the reply's schemas grow to schemaBudget characters.
	minShare     = 0.45
	schemaBudget = 5000
	// When the query spells out the best hit's name, only its ties earn one, within tieBudget.
	tieShare  = 0.98
	tieBudget = 3000
	// A keyword hit under weakShare is not mentioned once schemas would pass longReply.
	weakShare = 0.65
	longReply = 2500
)

// A place is where a hit goes in a reply.
type place int

const (
	inTools place = iota
	inMore
	nowhere
)

// A selection places hits, best first. It knows nothing of the session, so a
// repeated search shows the same tools.
type selection struct {
	ranking
	full, sure bool
	spent      int
}

// A ranking is the best hits. The first named of them have the query as their name.
type ranking struct {
	hits      []rank.Hit
	named     int
	byMeaning bool
}

func (s *selection) place(i, size int) place {
	total, share := s.spent+size, 0.0
	if s.named == 0 {
		share = s.hits[i].Score / s.hits[0].Score
	}
	switch {
	case i == 0 || s.full || i < s.named && total <= schemaBudget,
		s.sure && share >= tieShare && total <= tieBudget,
		!s.sure && share >= minShare+(1-minShare)*float64(total)/schemaBudget:
		s.spent = total
		return inTools
	case s.named == 0 && !s.byMeaning && share < weakShare && total > longReply:
		return nowhere
	}
	return inMore
}

// spellsOut reports whether every word of the query is in t's name, give or take its ending.
func spellsOut(query string, t *catalog.Tool) bool {
	const stem = 4
	name := rank.Words(t.Name)
	return !slices.ContainsFunc(rank.Words(query), func(word string) bool {
		return !rank.IsFiller(word) && !slices.ContainsFunc(name, func(part string) bool {
			return part == word || len(part) >= stem && len(word) >= stem && part[:stem] == word[:stem]
		})
	})
}
