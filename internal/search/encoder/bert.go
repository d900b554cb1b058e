package encoder

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"weak"

	"github.com/mcpack-dev/mcpack/internal/search/kernel"
)

const lanes = kernel.Lanes

// A span is the tokens [from, to) of a batch that belong to one text.
type span struct{ from, to int }

// A window is the tokens that one panel attends to, and which of them each of its lanes may see.
type window struct {
	span
	ranges kernel.Ranges
}

// A pass is the working memory for one batch. Texts lie end to end across the panels, without
// padding between them. Only attention looks beyond one token, and it keeps within a span, so a
// text's vector does not depend on its neighbours.
type pass struct {
	*Model
	spans   []span
	windows []window // one for each panel
	linear  kernel.Linear

	// One panel after another. Attention writes its result over q, and k then serves as scratch.
	x, q, k, v kernel.Panel // of Width rows
	inner      kernel.Panel // of Inner rows

	scores              kernel.Panel
	keys, values, zeros []float32 // for one head
	word                []float32
}

// spares are passes that can be used again until the next garbage collection. A sync.Pool would
// keep one for each processor that an indexing goroutine has run on, at several megabytes each.
type spares struct {
	mu     sync.Mutex
	passes []weak.Pointer[pass]
}

func (s *spares) take(m *Model) *pass {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.passes) > 0 {
		last := len(s.passes) - 1
		p := s.passes[last].Value()
		s.passes = s.passes[:last]
		if p != nil {
			return p
		}
	}
	return &pass{Model: m}
}

func (s *spares) put(p *pass) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.passes = append(s.passes, weak.Make(p))
}

func resize[S ~[]E, E any](s S, n int) S { return slices.Grow(s[:0], n)[:n] }

// panel returns the i-th panel of a.
func (p *pass) panel(a kernel.Panel, i int) kernel.Panel { return a[i*p.Width:][:p.Width] }

// run returns the unit vector of each sequence of token ids.
func (p *pass) run(batch [][]int32) ([][]float32, error) {
	p.arrange(batch)
	if err := p.lookUp(batch); err != nil {
		return nil, err
	}
	for l := range p.layers {
		layer := &p.layers[l]
		p.linear.Load(p.x, p.Width)
		p.apply(p.q, layer.query)
		p.apply(p.k, layer.key)
		p.apply(p.v, layer.value)
		for head := range p.Heads {
			p.attend(head)
		}
		p.linear.Load(p.q, p.Width)
		p.addResidual(layer.mix, layer.mixNorm)

		p.linear.Load(p.x, p.Width)
		p.apply(p.inner, layer.up)
		kernel.GELU(p.inner)
		p.linear.Load(p.inner, p.Inner)
		p.addResidual(layer.down, layer.downNorm)
	}
	vectors := make([][]float32, len(batch))
	for i, s := range p.spans {
		if vectors[i] = p.pool(s); vectors[i] == nil {
			return nil, errors.New("the model's weights are damaged: its output is not a number")
		}
	}
	return vectors, nil
}

func (p *pass) apply(dst kernel.Panel, layer affine) { p.linear.Apply(dst, layer.weight, layer.bias) }

// addResidual adds layer's output to x, and normalises the sum.
func (p *pass) addResidual(layer, norm affine) {
	p.apply(p.k, layer)
	kernel.Add(p.x, p.k)
	p.normalize(norm)
}

func (p *pass) normalize(norm affine) {
	for i := range p.windows {
		kernel.LayerNorm(p.panel(p.x, i), norm.weight, norm.bias, p.Epsilon)
	}
}

// arrange places the texts, and sizes the working memory.
func (p *pass) arrange(batch [][]int32) {
	tokens := 0
	p.spans = p.spans[:0]
	for _, ids := range batch {
		p.spans = append(p.spans, span{tokens, tokens + len(ids)})
		tokens += len(ids)
	}
	panels := (tokens + lanes - 1) / lanes
	tokens = panels * lanes
	p.windows = resize(p.windows, panels)
	spans := p.spans
	for t := range tokens {
		if t == spans[0].to && len(spans) > 1 { // unused lanes stay with the last text
			spans = spans[1:]
		}
		s, w, lane := spans[0], &p.windows[t/lanes], t%lanes
		if lane == 0 {
			w.from = s.from
		}
		w.to = max(s.to, w.from+kernel.TileRows) // so that every text is rounded alike
		w.ranges.From[lane], w.ranges.To[lane] = int32(s.from-w.from), int32(s.to-w.from)
	}

	rows, head := panels*p.Width, p.Width/p.Heads
	p.x, p.q, p.k, p.v = resize(p.x, rows), resize(p.q, rows), resize(p.k, rows), resize(p.v, rows)
	p.inner, p.scores = resize(p.inner, panels*p.Inner), resize(p.scores, tokens)
	p.keys, p.values = resize(p.keys, tokens*head), resize(p.values, tokens*head)
	p.zeros, p.word = resize(p.zeros, max(tokens, head)), resize(p.word, p.Width)
}

// lookUp sets x to the tokens' embeddings.
func (p *pass) lookUp(batch [][]int32) error {
	clear(p.panel(p.x, len(p.windows)-1)) // the unused lanes
	for i, ids := range batch {
		for position, id := range ids {
			if err := p.words.Row(p.word, int(id)); err != nil {
				return fmt.Errorf("%w: %w", errUnreadable, err)
			}
			t := p.spans[i].from + position
			x, place := p.panel(p.x, t/lanes), p.positions[position*p.Width:]
			for f := range x {
				x[f][t%lanes] = p.word[f] + p.segments[f] + place[f]
			}
		}
	}
	p.normalize(p.inputNorm)
	return nil
}

// attend runs one attention head.
func (p *pass) attend(head int) {
	size, tokens := p.Width/p.Heads, len(p.windows)*lanes
	rows := func(a kernel.Panel, i int) kernel.Panel { return p.panel(a, i)[head*size:][:size] }

	// Keys and values take the place of weights in MatMul, so they are copied into its layout.
	scale := float32(1 / math.Sqrt(float64(size)))
	for i := range p.windows {
		k, v := rows(p.k, i), rows(p.v, i)
		for lane := range lanes {
			key := p.keys[(i*lanes+lane)*size:][:len(k)]
			for f := range k {
				key[f] = k[f][lane] * scale
			}
		}
		for f := range v {
			copy(p.values[f*tokens+i*lanes:], v[f][:])
		}
	}
	for i := range p.windows {
		w := &p.windows[i]
		q, scores := rows(p.q, i), p.scores[:w.to-w.from]
		kernel.MatMul(scores, p.keys[w.from*size:], p.zeros, q)
		kernel.Softmax(scores, &w.ranges)
		kernel.MatMulStrided(q, p.values[w.from:], tokens, p.zeros, scores)
	}
}

// pool reduces a text's tokens to a unit vector, or to nil if they have no finite length.
func (p *pass) pool(s span) []float32 {
	if p.poolFirst {
		s.to = s.from + 1
	}
	vector := make([]float32, p.Width)
	for t := s.from; t < s.to; t++ {
		x := p.panel(p.x, t/lanes)
		for f := range x {
			vector[f] += x[f][t%lanes]
		}
	}
	var square float64
	for _, v := range vector {
		square += float64(v) * float64(v)
	}
	if square == 0 || math.IsNaN(square) || math.IsInf(square, 0) {
		return nil
	}
	scale := float32(1 / math.Sqrt(square))
	for f := range vector {
		vector[f] *= scale
	}
	return vector
}
