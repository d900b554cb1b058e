package relevance

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpack-dev/mcpack/internal/discovery/dense"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

// Fit returns the signs of whether the first candidate does what was asked: its own, and the request's.
// The candidates must be in order.
func (c *Case) Fit() Signs {
	best := c.Candidates[0]
	s := best.Signs
	s[Bias], s[Length], s[Catalogue] = 1, math.Log(float64(max(len(c.parts), 1))), math.Log(float64(len(c.tools.Tools)))
	for _, p := range c.parts {
		s[Unknown] += flag(p.Best() == 0) / float64(len(c.parts))
		s[Unsaid] += flag(!c.tools.Keywords().Knows(p.Word)) / float64(len(c.parts))
	}
	var objects float64
	for _, p := range c.parts {
		objects += flag(isObject(p.Word))
	}
	for _, p := range c.parts {
		if isObject(p.Word) {
			m := p.In(best.Doc)
			s[ObjectSaid] += flag(m.Strength >= 0.85) / objects
			s[Missed] = max(s[Missed], c.terse*(1-m.Strength)*p.Rarity/math.Pow(math.Log(2+2*float64(len(c.tools.Tools))), 1.2))
		}
	}
	if c.Mode == ByWords {
		bestOf := make([]float64, len(c.likeness.Words))
		for _, k := range c.Candidates[:min(10, len(c.Candidates))] {
			a, _ := c.likeness.Nearest(k.Doc)
			for i := range a {
				bestOf[i] = max(bestOf[i], a[i])
			}
		}
		s[Stranger], s[Strangers] = c.terse*(1-slices.Min(bestOf)), 1-mean(bestOf)
	}
	for _, k := range c.Candidates[:min(20, len(c.Candidates))] {
		s[Standout] += (s[Meaning] - k.Signs[Meaning]) / float64(min(20, len(c.Candidates)))
	}
	s[Long] = 1 - c.terse
	s[LongMeaning], s[LongKeywords] = s[Long]*s[Meaning], s[Long]*s[Keywords]
	var rivals float64
	for _, k := range c.Candidates {
		rivals += math.Exp(k.score - best.score)
		s[BestMeaning] = max(s[BestMeaning], k.Signs[Meaning])
	}
	s[Lead] = 1 / rivals
	c.readNames(&s)
	return s
}

// places are the words before the name of where something is to be done.
var places = []string{"in", "on", "to", "from", "with", "via", "using", "into", "my", "our"}

// readNames looks for products that the request names and the tools lack.
func (c *Case) readNames(s *Signs) {
	fields := strings.FieldsFunc(c.text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, field := range fields {
		word := strings.ToLower(field)
		capital := i > 0 && strings.ContainsFunc(field, unicode.IsUpper) && strings.ContainsFunc(field, unicode.IsLower)
		placed := i > 0 && slices.Contains(places, strings.ToLower(fields[i-1]))
		product, doubtful := dense.IsProduct(word)
		if i > 0 && !product {
			if product, _ = dense.IsProduct(strings.ToLower(fields[i-1]) + word); product && c.has(strings.ToLower(fields[i-1])) == nowhere {
				s[ProductAway] = 1
			}
		}
		product = product && (!doubtful || capital || placed || i == 0)
		if !product && !capital {
			continue
		}
		switch where := c.has(word); {
		case product && where == nowhere:
			s[ProductAway] = 1
		case product && where == elsewhere:
			s[ProductOther] = 1
		case where == nowhere && !rank.IsFiller(word):
			s[NameAway] = 1 / float64(max(len(c.parts)-2, 1)) // a long request has names for its arguments
		}
	}
}

type whereabouts int

const (
	nowhere whereabouts = iota
	elsewhere
	inBest
)

// has tells which tools have a word, or another spelling of it.
func (c *Case) has(word string) (where whereabouts) {
	const leastSpelling = 0.85 // an abbreviation, but no synonym
	for _, p := range c.tools.Keywords().Parts(word) {
		if p.In(c.Candidates[0].Doc).Strength >= leastSpelling {
			return inBest
		} else if p.Best() >= leastSpelling {
			where = elsewhere
		}
	}
	return where
}
