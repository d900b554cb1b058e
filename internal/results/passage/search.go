// Package passage finds the parts of a long text that answer a query. It cuts
// the text along its own structure, and gives each part's offset in the original.
package passage

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/results/content"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

const (
	// maxTerms bounds the passes that one query makes over the text.
	maxTerms = 16
	// weakShare is the share of the best score below which a match waits for the
	// next page, and does not fill this one.
	weakShare = 0.25
	// maxRanked bounds the ranker's index, which costs ten times a plain scan.
	maxRanked = 8000
	// hint is a score that can put a passage on the shortlist, but is no match.
	hint = 0.001
	// maxPassages is the number above which small records share a passage, so
	// that millions of tiny ones do not take gigabytes.
	maxPassages = 250_000
)

// A passage is the unit of search.
type passage struct {
	offset int
	// title says where the passage stands: a heading, or a path into JSON.
	title string
	body  string
	// header names the columns of a row. It is shown whenever it changes.
	header string
	// continues says that this passage is the direct sequel of the one before.
	continues bool
}

// Matches are the passages that match a query, best first.
type Matches struct {
	passages []passage
	order    []int
	scores   []float64 // by passage
}

// Search ranks the passages of doc.
func Search(doc content.Doc, query string) Matches {
	var m Matches
	if doc.Quoted {
		doc = content.Doc{Text: doc.Text, Kind: content.Text}
	}
	switch doc.Kind {
	case content.JSON, content.Python, content.YAML:
		m.passages = splitJSON(doc)
	case content.Diff:
		m.passages = splitDiff(doc)
	case content.HTML:
		m.passages = splitHTML(doc.Text)
	case content.Table:
		m.passages = splitTables(doc)
	case content.Log:
		m.passages = splitLog(doc.Text)
	default:
		m.passages = splitText(doc.Text)
	}
	m.order, m.scores = order(m.passages, query)
	if len(m.order) == 0 && (doc.Kind == content.HTML || doc.Kind == content.YAML || doc.Kind == content.Python) {
		// The query may be about the markup, a script or a comment.
		return Search(content.Doc{Text: doc.Text, Kind: content.Text}, query)
	}
	return m
}

// Len counts the matches.
func (m Matches) Len() int { return len(m.order) }

// order ranks passages by their words, and lifts those that hold the query's
// terms just as it spells them: an id, a path or a message means that very string.
func order(passages []passage, query string) (order []int, scores []float64) {
	scores = literalScores(passages, query)
	candidates := shortlist(scores)
	sections := make([]rank.Section, len(candidates))
	for i, c := range candidates {
		sections[i] = rank.Section{Title: passages[c].title, Body: passages[c].body}
	}
	hits := rank.Sections(query, sections)
	for _, hit := range hits {
		scores[candidates[hit.Doc]] += hit.Score / hits[0].Score
	}
	return best(scores, func(score float64) bool { return score > hint }), scores
}

// shortlist returns the passages to rank: all of them, or of a huge text the
// most promising.
func shortlist(scores []float64) []int {
	candidates := best(scores, func(float64) bool { return true })
	candidates = candidates[:min(len(candidates), maxRanked)]
	slices.Sort(candidates)
	return candidates
}

func best(scores []float64, keep func(score float64) bool) []int {
	var order []int
	for i, score := range scores {
		if keep(score) {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	return order
}

// literalScores gives each passage up to 1 for the terms that it holds, with
// rare terms counting most, and 1 more for the whole query. A term's first
// letters earn a hint.
func literalScores(passages []passage, query string) []float64 {
	const stemBytes = 5
	phrase := strings.Trim(strings.ToLower(strings.TrimSpace(query)), "\"'`")
	terms := termsOf(phrase)
	scores := make([]float64, len(passages))
	held := make([]uint32, len(passages))
	counts := make([]int, len(terms))
	for i, p := range passages {
		body, title := strings.ToLower(p.body), strings.ToLower(p.title)
		scores[i] = occurrence(body, phrase)
		for t, term := range terms {
			if occurrence(body, term) == 1 || occurrence(title, term) == 1 {
				held[i] |= 1 << t
				counts[t]++
			} else if strings.Contains(body, term[:min(len(term), stemBytes)]) {
				scores[i] += hint / (maxTerms + 1)
			}
		}
	}
	weights, total := make([]float64, len(terms)), 0.0
	for t, n := range counts {
		if n > 0 {
			weights[t] = math.Log(1 + float64(len(passages))/float64(n))
			total += weights[t]
		}
	}
	for i := range scores {
		for t, weight := range weights {
			if held[i]&(1<<t) != 0 {
				scores[i] += weight / total
			}
		}
	}
	return scores
}

func termsOf(phrase string) []string {
	const punctuation = "\"'`,;:?!.()"
	var terms []string
	for term := range strings.FieldsSeq(phrase) {
		if term = strings.Trim(term, punctuation); term != "" && len(terms) < maxTerms && !isFiller(term) && !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	return terms
}

// isFiller reports a word that frames a question. In a log or a listing such
// words are rare, and would otherwise count as if they mattered.
func isFiller(word string) bool {
	const fillers = " a an and are at be by can did do does for from how i if in is it of on or that the this to was what when where which who why with "
	return strings.Contains(fillers, " "+word+" ")
}

// occurrence returns 1 if term stands in text as whole words, a little if it is
// only inside others, and otherwise 0.
func occurrence(text, term string) float64 {
	const inside = 0.1
	found := 0.0
	for from := 0; term != ""; found = inside {
		i := strings.Index(text[from:], term)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(term)
		if !insideWord(text, start) && !insideWord(text, end) {
			return 1
		}
		from = start + 1
	}
	return found
}

func insideWord(text string, at int) bool {
	isWord := func(c byte) bool { return 'a' <= c && c <= 'z' || '0' <= c && c <= '9' }
	return at > 0 && at < len(text) && isWord(text[at-1]) && isWord(text[at])
}

// Render shows the matches after the first skip in about room bytes. It returns
// how many it has gone through, the skipped ones included.
func (m Matches) Render(skip, room int) (text string, next int) {
	var parts []string
	header, headerRoom := "", room/4
	shown := map[int]bool{}
	for next = skip; next < len(m.order); next++ {
		i := m.order[next]
		if shown[i] {
			continue
		}
		if m.scores[i] < weakShare*m.scores[m.order[skip]] {
			break
		}
		first, last := m.widen(i, len(shown) == 0, shown, room/2)
		part := m.show(first, last)
		if own := m.passages[i].header; own != "" && own != header {
			part, header = str.Clip(own, headerRoom)+"\n\n"+part, own
		}
		if len(part) > room {
			if len(shown) > 0 {
				break
			}
			part = str.Clip(part, room)
		}
		for ; first <= last; first++ {
			shown[first] = true
		}
		parts, room = append(parts, part), room-len(part)
	}
	return strings.Join(parts, "\n\n"), next
}

// widen adds to a match the passages around it, since an answer often follows
// the words that find it. The best match gets the most.
func (m Matches) widen(i int, best bool, shown map[int]bool, room int) (first, last int) {
	first, last, room = i, i, room-len(m.passages[i].body)
	take := func(j, seam int) bool {
		if j < 0 || j >= len(m.passages) || shown[j] || !m.passages[seam].continues || len(m.passages[j].body) > room {
			return false
		}
		first, last, room = min(first, j), max(last, j), room-len(m.passages[j].body)
		return true
	}
	if take(i+1, i+1); best {
		take(i-1, i)
		take(last+1, last+1)
	}
	return first, last
}

func (m Matches) show(first, last int) string {
	const titleBytes = 160
	var out strings.Builder
	p := m.passages[first]
	fmt.Fprintf(&out, "[offset %d]", p.offset)
	if title := strings.TrimSpace(p.title); title != "" && !strings.HasPrefix(strings.TrimSpace(p.body), title) {
		out.WriteString(" " + str.Clip(title, titleBytes))
	}
	out.WriteByte('\n')
	for _, p := range m.passages[first : last+1] {
		out.WriteString(p.body)
	}
	return strings.TrimRight(out.String(), " \r\n")
}
