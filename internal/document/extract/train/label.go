package train

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/document/extract"
	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
)

const (
	// A block weighs its share of the reference, as it does in a page's F1. Adding blockWeight
	// words to each makes headings count; adding pageWeight to the page damps tiny references.
	blockWeight = 1.5
	pageWeight  = 150
	maxWeight   = 0.2
	// strayShare of a page's other words join the divisor of a stray block's weight. F1 cannot fall
	// below zero, so a short reference must not make all the rest of its page weigh without bound.
	strayShare = 0.25
	// recallBias favours content on pages other than articles, whose references often list only a part of it.
	recallBias = 1.5
	// The pages of a corpus smaller than fullCorpus weigh more, up to maxBoost times, so that it is heard.
	fullCorpus, maxBoost = 300, 3
	// minF1 keeps the stray blocks of a page that is wholly wrong from weighing nothing.
	minF1 = 0.1
	// snippetWeight is the weight of a block that holds a snippet.
	snippetWeight = 0.06
)

// Example is a page whose blocks are labelled.
type Example struct {
	*Sample
	page *classify.Page
	// labels says how far each block is main content, from 0 to 1; weights, how much that matters.
	labels, weights []float32
	// With a reference text: its words, those of each block, and those of each block that it has.
	reference   float32
	sizes, hits []float32
	boost       float32 // of its corpus
}

// Label labels the samples that there is something to learn from.
func Label(samples []*Sample) []*Example {
	sizes := map[string]float32{}
	for _, s := range samples {
		sizes[s.Corpus]++
	}
	var examples []*Example
	for _, s := range samples {
		page := extract.Blocks(s.HTML)
		if page == nil || len(page.Blocks) == 0 {
			continue
		}
		e := &Example{Sample: s, page: page, labels: make([]float32, len(page.Blocks)), weights: make([]float32, len(page.Blocks))}
		blocks := make([][]string, len(page.Blocks))
		for i := range blocks {
			blocks[i] = words(strings.ToLower(page.Text(i)))
		}
		if s.Text == "" && e.labelBySnippets(blocks) || s.Text != "" && e.labelByText(blocks) {
			e.boost = min(max(fullCorpus/sizes[s.Corpus], 1), maxBoost)
			for i := range e.weights {
				e.weights[i] *= e.boost
			}
			examples = append(examples, e)
		}
	}
	return examples
}

type trigram [3]string

// labelByText reports false if the page lacks most of its reference.
func (e *Example) labelByText(blocks [][]string) bool {
	text := strings.ToLower(e.Text)
	reference := words(text)
	grams, bag, lines := map[trigram]int{}, map[string]int{}, map[string]bool{}
	for i, w := range reference {
		if bag[w]++; i >= 2 {
			grams[trigram(reference[i-2:i+1])]++
		}
	}
	for line := range strings.Lines(text) {
		lines[strings.Join(words(line), " ")] = true
	}
	covered := cover(blocks, grams, lines)

	// The reference's words go first to the blocks that match best, in the best company, so that
	// a menu entry or a teaser does not take the label of the heading that it repeats.
	var found int
	e.reference, e.sizes, e.hits = float32(len(reference)), make([]float32, len(blocks)), make([]float32, len(blocks))
	for _, i := range byConfidence(covered) {
		block, hits, fresh := blocks[i], 0, 0
		for j := 2; j < len(block); j++ {
			if g := trigram(block[j-2 : j+1]); grams[g] > 0 {
				grams[g]--
				fresh++
			}
		}
		for j, w := range block {
			if covered[i][j] && bag[w] > 0 && (len(block) < 4 || 5*fresh >= len(block)-2) {
				bag[w]--
				hits++
			}
		}
		e.labels[i] = float32(hits) / float32(max(len(block), 1))
		e.sizes[i], e.hits[i] = float32(len(block)), float32(hits)
		found += hits
	}
	content := float32(len(reference)) + pageWeight
	rest := float32(len(slices.Concat(blocks...)) - found)
	for i, block := range blocks {
		if len(block) == 0 {
			continue
		}
		size := float32(len(block)) + blockWeight
		lost, stray := e.labels[i]*size/content, (1-e.labels[i])*size/(content+strayShare*rest)
		if e.genre() != classify.Article {
			lost *= recallBias
		}
		e.labels[i], e.weights[i] = lost/(lost+stray), min(lost+stray, maxWeight)
	}
	return 2*found > len(reference)
}

// weighedAt returns e with each block weighed by what a wrong verdict on it would cost the page's F1, given these scores.
// A page that they get far wrong, often for its odd reference, then sways the next round less.
func (e *Example) weighedAt(scores []float32) *Example {
	if e.reference == 0 {
		return e
	}
	var hits, kept float32
	for i, score := range scores {
		hits, kept = hits+score*e.hits[i], kept+score*e.sizes[i]
	}
	f1 := min(2*hits/(kept+e.reference), 1)
	weighed := *e
	weighed.labels, weighed.weights = make([]float32, len(scores)), make([]float32, len(scores))
	for i, size := range e.sizes {
		if size == 0 {
			continue
		}
		share, label := 2*(size+blockWeight)/(kept+e.reference+pageWeight), e.hits[i]/size
		lost, stray := label*share*(2-f1), (1-label)*share*max(f1, minF1)
		weighed.labels[i], weighed.weights[i] = lost/(lost+stray), min(lost+stray, maxWeight)*e.boost
	}
	return &weighed
}

// cover marks the words that are in a trigram of the reference, or in a block that is one of its lines.
func cover(blocks [][]string, grams map[trigram]int, lines map[string]bool) [][]bool {
	all := slices.Concat(blocks...)
	marks := make([]bool, len(all))
	for i := 2; i < len(all); i++ {
		if grams[trigram(all[i-2:i+1])] > 0 {
			marks[i-2], marks[i-1], marks[i] = true, true, true
		}
	}
	covered := make([][]bool, len(blocks))
	for i, block := range blocks {
		covered[i], marks = marks[:len(block)], marks[len(block):]
		if len(block) < 3 && lines[strings.Join(block, " ")] {
			for j := range block {
				covered[i][j] = true
			}
		}
	}
	return covered
}

// byConfidence orders the blocks by how much of them and of their surroundings is covered.
func byConfidence(covered [][]bool) []int {
	const reach = 4
	hits, total := make([]float64, len(covered)+1), make([]float64, len(covered)+1)
	for i, marks := range covered {
		hits[i+1], total[i+1] = hits[i], total[i]+float64(len(marks))
		for _, marked := range marks {
			if marked {
				hits[i+1]++
			}
		}
	}
	share := func(from, to int) float64 { return (hits[to] - hits[from]) / (total[to] - total[from] + 2) }
	order, confidence := make([]int, len(covered)), make([]float64, len(covered))
	for i := range order {
		order[i] = i
		confidence[i] = share(i, i+1) + share(max(i-reach, 0), min(i+reach+1, len(covered)))
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(confidence[b], confidence[a]) })
	return order
}

// labelBySnippets labels only the blocks that hold a snippet. It reports whether there are any.
func (e *Example) labelBySnippets(blocks [][]string) bool {
	texts := make([]string, len(blocks))
	for i, block := range blocks {
		texts[i] = strings.Join(block, " ")
	}
	found := false
	for label, snippets := range [][]string{e.Without, e.With} {
		for _, snippet := range snippets {
			snippet = strings.Join(words(strings.ToLower(snippet)), " ")
			var holders []int
			for i, text := range texts {
				if snippet != "" && strings.Contains(text, snippet) {
					holders = append(holders, i)
				}
			}
			if label == 1 && len(holders) > 1 {
				continue // only one of them need be content
			}
			for _, i := range holders {
				e.labels[i], e.weights[i], found = float32(label), snippetWeight/float32(len(holders)), true
			}
		}
	}
	return found
}
