package dense

import "github.com/mcpack-dev/mcpack/internal/search/kernel"

// The shares of a tool's views in its likeness to a query.
const (
	wholeWeight    = 0.5
	sentenceWeight = 0.25
	nameWeight     = 0.25
)

// maxMatchedWords leaves one lane of the matrix multiply for the query itself.
const maxMatchedWords = kernel.Lanes - 1

// A Likeness is how like one query each tool of a snapshot is, in the units of a [scale]: near 0
// for what is unrelated, and near 1 for a paraphrase or for the same word.
type Likeness struct {
	// Text is the query with its typos corrected and its abbreviations spelled out.
	Text string
	// Words are those of Text that were matched one by one. There are none with an endpoint.
	Words []string

	table   *table
	cosines kernel.Panel // by row: with the query, and then with each of Words
}

// blend is a query's cosine with a tool, from that with each of its views.
func blend(cosine func(view int) float64) float64 {
	return wholeWeight*cosine(wholeView) + sentenceWeight*cosine(sentenceView) + nameWeight*cosine(nameView)
}

func (l *Likeness) view(doc, view int) float64 {
	return float64(l.cosines[l.table.rows[l.table.tools[doc].views[view]]][0])
}

// Tool is the likeness of the whole query to a tool.
func (l *Likeness) Tool(doc int) float64 {
	return l.table.scale.text(blend(func(view int) float64 { return l.view(doc, view) }))
}

// Server is its likeness to the name and kind of a tool's server.
func (l *Likeness) Server(doc int) float64 { return l.table.scale.text(l.view(doc, serverView)) }

// Nearest returns, for each of Words, its likeness to the nearest word of a tool, and of the tool's name.
func (l *Likeness) Nearest(doc int) (anywhere, inName []float64) {
	tool := &l.table.tools[doc]
	return l.nearest(tool.words), l.nearest(tool.name)
}

func (l *Likeness) nearest(words []int32) []float64 {
	var best [kernel.Lanes]float32
	for _, word := range words {
		for lane, cosine := range l.cosines[l.table.rows[word]][:len(l.Words)+1] {
			if cosine > best[lane] {
				best[lane] = cosine
			}
		}
	}
	likeness := make([]float64, len(l.Words))
	for i := range likeness {
		likeness[i] = max(l.table.scale.word(float64(best[i+1])), -1)
	}
	return likeness
}

// Unasked returns, for each word of a tool's name, its likeness to the nearest of Words.
func (l *Likeness) Unasked(doc int) (likeness []float64) {
	for _, word := range l.table.tools[doc].name {
		var best float32
		for _, cosine := range l.cosines[l.table.rows[word]][1 : len(l.Words)+1] {
			best = max(best, cosine)
		}
		likeness = append(likeness, max(l.table.scale.word(float64(best)), -1))
	}
	return likeness
}
