package encoder

import (
	"errors"
	"math"
	"slices"

	"github.com/mcpack-dev/mcpack/internal/search/kernel"
)

const lanes = kernel.Lanes

// A span is the tokens [from, to) of a batch that belong to one text.
type span struct{ from, to int }

// A pass is the working memory for one batch. Texts lie end to end across the panels, without
// padding between them. Only attention looks beyond one token, and it keeps within a span, so a
// text's vector does not depend on its neighbours.
type pass struct {
	*Model
	spans []span

	// One panel after another, each of Width rows. Attention writes its result over q.
	x, q, k, v kernel.Panel

	inner, out, scores  kernel.Panel
	keys, values, zeros []float32 // for one head of one text
}

func resize[S ~[]E, E any](s S, n int) S { return slices.Grow(s[:0], n)[:n] }

// panel returns the i-th panel of a.
func (p *pass) panel(a kernel.Panel, i int) kernel.Panel { return a[i*p.Width:][:p.Width] }

// run returns the unit vector of each sequence of token ids.
func (p *pass) run(batch [][]int32) ([][]float32, error) {
	panels := p.start(batch)
	for l := range p.layers {
		layer := &p.layers[l]
		for i := range panels {
			x := p.panel(p.x, i)
			layer.query.multiply(p.panel(p.q, i), x)
			layer.key.multiply(p.panel(p.k, i), x)
			layer.value.multiply(p.panel(p.v, i), x)
		}
		for _, s := range p.spans {
			for head := range p.Heads {
				p.attend(s, head)
			}
		}
		for i := range panels {
			x := p.panel(p.x, i)
			layer.mix.multiply(p.out, p.panel(p.q, i))
			kernel.Add(x, p.out)
			p.normalize(x, layer.mixNorm)
			layer.up.multiply(p.inner, x)
			p.gelu.Apply(p.inner)
			layer.down.multiply(p.out, p.inner)
			kernel.Add(x, p.out)
			p.normalize(x, layer.downNorm)
		}
	}
	vectors := make([][]float32, len(batch))
	for i, s := range p.spans {
		if vectors[i] = p.pool(s); vectors[i] == nil {
			return nil, errors.New("the model's weights are damaged: its output is not a number")
		}
	}
	return vectors, nil
}

func (p *pass) normalize(x kernel.Panel, norm affine) {
	kernel.LayerNorm(x, norm.weight, norm.bias, p.Epsilon)
}

// start sizes the working memory, looks the tokens up, and returns the number of panels.
func (p *pass) start(batch [][]int32) int {
	tokens, longest := 0, 0
	p.spans = p.spans[:0]
	for _, ids := range batch {
		p.spans = append(p.spans, span{tokens, tokens + len(ids)})
		tokens, longest = tokens+len(ids), max(longest, len(ids))
	}
	panels, width := (tokens+lanes-1)/lanes, p.Width
	rows, head := panels*width, width/p.Heads
	p.x, p.q, p.k, p.v = resize(p.x, rows), resize(p.q, rows), resize(p.k, rows), resize(p.v, rows)
	p.inner, p.out, p.scores = resize(p.inner, p.Inner), resize(p.out, width), resize(p.scores, longest)
	p.keys, p.values = resize(p.keys, longest*head), resize(p.values, longest*head)
	p.zeros = resize(p.zeros, max(longest, head))

	clear(p.panel(p.x, panels-1)) // the unused lanes
	for i, ids := range batch {
		for position, id := range ids {
			t := p.spans[i].from + position
			x, word, place := p.panel(p.x, t/lanes), p.words[int(id)*width:], p.positions[position*width:]
			for f := range x {
				x[f][t%lanes] = word[f] + p.segments[f] + place[f]
			}
		}
	}
	for i := range panels {
		p.normalize(p.panel(p.x, i), p.inputNorm)
	}
	return panels
}

// attend runs one attention head over one text.
func (p *pass) attend(s span, head int) {
	size, length := p.Width/p.Heads, s.to-s.from
	rows := func(a kernel.Panel, i int) kernel.Panel { return p.panel(a, i)[head*size:][:size] }

	// Keys and values take the place of weights in MatMul, so they are copied into its layout.
	scale := float32(1 / math.Sqrt(float64(size)))
	for j := range length {
		t := s.from + j
		k, v, lane := rows(p.k, t/lanes), rows(p.v, t/lanes), t&(lanes-1)
		for f := range k {
			p.keys[j*size+f] = k[f][lane] * scale
			p.values[f*length+j] = v[f][lane]
		}
	}
	scores, out := p.scores[:length], p.out[:size]
	for i := s.from / lanes; i*lanes < s.to; i++ {
		q, from, to := rows(p.q, i), max(s.from-i*lanes, 0), min(s.to-i*lanes, lanes)
		kernel.MatMul(scores, p.keys, p.zeros, q)
		kernel.Softmax(scores, from, to)
		kernel.MatMul(out, p.values, p.zeros, scores)
		for f := range q {
			copy(q[f][from:to], out[f][from:to])
		}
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
