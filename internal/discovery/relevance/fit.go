package relevance

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpack-dev/mcpack/internal/discovery/dense"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

const (
	// rivals is how many candidates the best must stand out from.
	rivals = 20
	// oneProduct is how many tools may well be all of one product.
	oneProduct = 100
)

// Fit returns the signs of whether the first candidate does what was asked: its own, and the request's.
// The candidates must be in order.
func (c *Case) Fit() Signs {
	s := c.Candidates[0].Signs
	s[Bias], s[Length], s[Catalogue] = 1, math.Log(float64(max(len(c.parts), 1))), math.Log(float64(len(c.tools.Tools)))
	for _, p := range c.parts {
		if isObject(p.Word) && p.Best() == 0 && len(c.tools.Keywords().Thesaurus()[rank.Stem(p.Word)]) > 0 {
			s[LedAway] = c.terse
		}
	}
	if c.likeness != nil {
		s[Topic] = c.likeness.Topic()
		next := c.Candidates[:min(rivals, len(c.Candidates))]
		for _, k := range next {
			s[Standout] += (s[Meaning] - k.Signs[Meaning]) / float64(len(next))
		}
	}
	for _, p := range productsIn(c.text) {
		switch c.has(p.name) {
		case nowhere:
			s[ProductAway] = 1
			if c.nameless() {
				s[ProductAway] = 0.5
			}
		case elsewhere:
			s[ProductOther] = 1
		case inBest:
		}
	}
	return s
}

// nameless is true in the library, whose tools may be a product's and never say so.
func (c *Case) nameless() bool {
	t := c.tool(c.Candidates[0])
	return t.Server == "" && !t.Builtin && len(c.tools.Tools) <= oneProduct
}

// misplaced reports whether a request is for a product that no tool mentions, as in "a Jira issue"
// and "an issue in Jira". Then nothing fits, however like it another product's tool is.
func (c *Case) misplaced() bool {
	best := c.Candidates[0]
	if c.terse < 0.5 || c.nameless() || best.Signs[ServerNamed] > 0 {
		return false
	}
	return slices.ContainsFunc(productsIn(c.text), func(p product) bool {
		owns := slices.ContainsFunc(c.parts, func(part rank.Part) bool { return part.Word == p.next && part.In(best.Doc).Covering > 0 })
		return (p.placed || owns) && c.has(p.name) == nowhere
	})
}

// After one of places a product is where something is to be done, and after one of subjects only what it is about.
var (
	places   = []string{"in", "on", "to", "from", "with", "via", "using", "into", "my", "our"}
	subjects = []string{"about", "for", "regarding", "mentioning", "containing", "called", "named", "titled", "saying"}
)

// A product is a well-known one in a request. Of a name with two words, the second stands for it.
type product struct {
	name, next string
	placed     bool
}

func productsIn(text string) (products []product) {
	fields := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	word := func(i int) string {
		if i < 0 || i >= len(fields) {
			return ""
		}
		return strings.ToLower(fields[i])
	}
	subject := false
	for i, field := range fields {
		is, doubtful := dense.IsProduct(word(i))
		pair, _ := dense.IsProduct(word(i-1) + word(i))
		pair = pair && i > 0
		placed := i == 0 && !rank.IsVerb(word(i)) || slices.Contains(places, word(i-1)) || pair && slices.Contains(places, word(i-2))
		marked := placed || i > 0 && field != word(i) || i > 0 && (word(i-1) == "a" || word(i-1) == "an") && i+1 < len(fields)
		subject = subject && !placed || slices.Contains(subjects, word(i))
		if !subject && (is && (!doubtful || marked) || pair) {
			products = append(products, product{word(i), word(i + 1), placed && (i > 0 || !doubtful)})
		}
	}
	return products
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
