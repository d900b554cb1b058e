package rank

import "strings"

// phraseLift multiplies the score of a section that holds the query word for
// word, which is how people look for an id, a path or an error message.
const phraseLift = 1.5

// A Section is a titled stretch of a page or a result.
type Section struct {
	Title, Body string
}

// Sections returns the sections that match query, best first.
func Sections(query string, sections []Section) []Hit {
	fields := []Field{{Weight: 3, LengthNorm: 0.3, Coverage: 0.3}, {Weight: 1, LengthNorm: 0.6}}
	hits := New(fields, len(sections), func(doc, field int) string {
		if field == 0 {
			return sections[doc].Title
		}
		return sections[doc].Body
	}).Search(query, len(sections))

	phrase := strings.ToLower(strings.TrimSpace(query))
	for i, h := range hits {
		s := sections[h.Doc]
		if strings.Contains(strings.ToLower(s.Title), phrase) || strings.Contains(strings.ToLower(s.Body), phrase) {
			hits[i].Score *= phraseLift
		}
	}
	return best(hits, len(hits))
}
