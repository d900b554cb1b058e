package site

import (
	"cmp"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/base/tokens"
	"github.com/mcpack-dev/mcpack/internal/search/passage"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

const (
	// A question is answered if one of its judged best passages has enough of it. The more passages
	// there are, the more is asked, since one is likelier to have some of the words by chance.
	judged                       = 10
	smallCorpus, largeCorpus     = 10, 10_000
	smallCoverage, largeCoverage = 0.3, 0.5
	// familiarCoverage stands for largeCoverage if every word of the question is somewhere in the text.
	familiarCoverage = 0.45
	// weakShare is the share of the best score below which a passage is not worth its tokens.
	weakShare = 0.3
	// An answer often follows or precedes the words that find it, so a match's neighbours get these shares of its score.
	nextShare, previousShare = 0.7, 0.5
	// sameShare is the share of its pairs of words that makes a passage a copy of those shown.
	sameShare = 0.75
	// nearestShown is how many places a reply without a match names.
	nearestShown = 3
)

// Answer is the outcome of a search.
type Answer struct {
	// Excerpts are best first. There are none if nothing fits.
	Excerpts []Excerpt
	// Text is the whole reply.
	Text string
}

// An Excerpt is a run of passages.
type Excerpt struct {
	Address  string
	Headings []string
	Text     string
}

func (e Excerpt) heading() string {
	if len(e.Headings) == 0 {
		return e.Address + "\n"
	}
	return e.Address + "\n" + strings.Join(e.Headings, " > ") + "\n"
}

func (e Excerpt) String() string { return e.heading() + "\n" + e.Text + "\n\n---\n" }

func (c *corpus) fits(found passage.Found) bool {
	size := math.Log(float64(c.size())/smallCorpus) / math.Log(largeCorpus/smallCorpus)
	large := largeCoverage
	if len(found.Unknown) == 0 {
		large = familiarCoverage
	}
	least := smallCoverage + (large-smallCoverage)*min(max(size, 0), 1)
	best := found.Matches[:min(len(found.Matches), judged)]
	return slices.ContainsFunc(best, func(m passage.Match) bool { return m.Coverage >= least })
}

func (c *corpus) answer(found passage.Found, fits bool, budget int) *Answer {
	notes := c.notes
	if unknown := found.Unknown; len(unknown) > 0 {
		notes = slices.Insert(notes, 1, "Found nowhere: "+str.Clip(strings.Join(unknown, ", "), titleBytes)+".")
	}
	closing := clipTokens(strings.Join(notes, " "), budget/2)
	budget -= tokens.Count(closing) + 1
	if !fits {
		return &Answer{Text: c.noMatch(found.Matches, budget) + closing}
	}
	for chosen := c.choose(found.Matches, budget); ; chosen = chosen[:len(chosen)-1] {
		a := &Answer{Excerpts: c.excerpts(chosen)}
		if len(chosen) == 1 {
			a.Excerpts[0] = shorten(a.Excerpts[0], budget)
		}
		for _, e := range a.Excerpts {
			a.Text += e.String()
		}
		if len(chosen) == 1 || tokens.Count(a.Text) <= budget {
			a.Text = clipTokens(a.Text, budget) + closing
			return a
		}
	}
}

func clipTokens(text string, budget int) string {
	if tokens.Fit(text, budget) == len(text) {
		return text
	}
	return text[:tokens.Fit(text, max(budget-2, 0))] + "…"
}

func shorten(e Excerpt, budget int) Excerpt {
	if tokens.Count(e.String()) > budget {
		e.Headings = e.Headings[max(len(e.Headings)-1, 0):]
		e.Text = clipTokens(e.Text, budget-tokens.Count(Excerpt{e.Address, e.Headings, "…"}.String()))
	}
	return e
}

func (c *corpus) noMatch(matches []passage.Match, budget int) string {
	text, lead := "No match. Try other words, or another source.\n", "Nearest, with only some of the words:\n"
	for _, m := range matches[:min(len(matches), nearestShown)] {
		entry := lead + c.excerpt(m.Passage, m.Passage).heading()
		if !strings.Contains(text, entry[len(lead):]) && tokens.Count(text+entry) <= budget {
			text, lead = text+entry, ""
		}
	}
	return text
}

// choose returns the passages that fill budget, best first. It takes the first whatever its size.
func (c *corpus) choose(matches []passage.Match, budget int) (chosen []int) {
	candidates := c.withNeighbours(matches)
	shown := map[[2]string]bool{}
	for _, m := range candidates {
		if m.Score < weakShare*candidates[0].Score {
			break
		}
		i, body := m.Passage, c.passage(m.Passage).Body
		joins := slices.Contains(chosen, i-1) && c.continues(i) || slices.Contains(chosen, i+1) && c.continues(i+1)
		if slices.Contains(chosen, i) || m.Coverage == 0 && !joins {
			continue
		}
		cost := tokens.Count(body)
		if !joins {
			cost = tokens.Count(c.excerpt(i, i).String())
		}
		pairs := wordPairs(body)
		if len(chosen) > 0 && (cost > budget || !joins && isCopy(pairs, shown)) {
			continue
		}
		for _, pair := range pairs {
			shown[pair] = true
		}
		chosen, budget = append(chosen, i), budget-cost
	}
	return chosen
}

// withNeighbours adds, with no coverage, the passages around the best matches.
func (c *corpus) withNeighbours(matches []passage.Match) []passage.Match {
	const considered, widened = 40, 3
	candidates := slices.Clone(matches[:min(len(matches), considered)])
	for _, m := range matches[:min(len(matches), widened)] {
		for i, score := m.Passage+1, m.Score*nextShare; c.continues(i) && score > weakShare*m.Score; i, score = i+1, score*nextShare*nextShare {
			candidates = append(candidates, passage.Match{Passage: i, Score: score})
		}
		if c.continues(m.Passage) {
			candidates = append(candidates, passage.Match{Passage: m.Passage - 1, Score: m.Score * previousShare})
		}
	}
	slices.SortStableFunc(candidates, func(a, b passage.Match) int { return cmp.Compare(b.Score, a.Score) })
	return candidates
}

// continues reports whether passage i goes on from the one before, under the same address.
func (c *corpus) continues(i int) bool {
	if i >= c.size() || !c.passage(i).Continues {
		return false
	}
	fragment := c.passage(i).Fragment
	return !strings.HasPrefix(fragment, "page=") || fragment == c.passage(i-1).Fragment
}

func wordPairs(text string) (pairs [][2]string) {
	previous := ""
	for _, word := range rank.Words(text) {
		pairs, previous = append(pairs, [2]string{previous, word}), word
	}
	return pairs
}

// isCopy spots the same text on another page or in another format. A copy with
// a number of its own is none: the number may be the answer.
func isCopy(pairs [][2]string, shown map[[2]string]bool) bool {
	count := 0
	for _, pair := range pairs {
		if shown[pair] {
			count++
		} else if strings.ContainsAny(pair[1], "0123456789") {
			return false
		}
	}
	return float64(count) >= sameShare*float64(len(pairs))
}

// excerpts joins the chosen passages that follow one another.
func (c *corpus) excerpts(chosen []int) (excerpts []Excerpt) {
	done := map[int]bool{}
	for _, i := range chosen {
		first, last := i, i
		for slices.Contains(chosen, first-1) && c.continues(first) {
			first--
		}
		for slices.Contains(chosen, last+1) && c.continues(last+1) {
			last++
		}
		if !done[first] {
			excerpts, done[first] = append(excerpts, c.excerpt(first, last)), true
		}
	}
	return excerpts
}

func (c *corpus) excerpt(first, last int) Excerpt {
	p, on := c.passage(first), c.pages[c.pageOf(first)]
	if !p.Continues {
		p.Term = "" // the text starts with it
	}
	if len(p.Headings) > 1 {
		on.Title = "" // the first heading says as much
	}
	e := Excerpt{Address: c.address(on.Name), Headings: trailOf(on, p), Text: p.Lead}
	if p.Fragment != "" && !isRouted(e.Address) {
		e.Address += "#" + (&url.URL{Fragment: p.Fragment}).EscapedFragment()
	}
	for i := first; i <= last; i++ {
		e.Text += c.passage(i).Body
	}
	e.Text = strings.Trim(e.Text+c.passage(last).Tail, "\r\n")
	return e
}
