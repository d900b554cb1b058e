package classify

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
)

const (
	// Depth is the height of every tree.
	Depth = 6
	// Settled is the probability below which a block skips the later rounds, which saves most of their time.
	Settled = 0.015

	// magic starts a stored model. Change it whenever the tokens, the features or the layout change.
	magic = "mcpack extractor 2\n"
)

// Tree is a complete binary tree. Node 1 is the root, and node k has children 2k and 2k+1.
type Tree struct {
	Feature [1 << Depth]uint8
	// Above is the value that a feature must exceed to go to the second child.
	Above [1 << Depth]float32
	Leaf  [1 << Depth]float32
}

// Row holds a block's features. Its size spares the trees a bounds check.
type Row [256]float32

// Forest is a sum of trees, in log-odds.
type Forest []Tree

func (t *Tree) step(row *Row, k uint) uint {
	k %= 1 << Depth
	var right uint
	if row[t.Feature[k]] > t.Above[k] {
		right = 1
	}
	return 2*k + right
}

// Predict returns the log-odds for row.
func (f Forest) Predict(row *Row) float32 {
	const leaves = 1 << Depth
	var sum float32
	// Four trees at a time, since each step waits for the one before it.
	for ; len(f) >= 4; f = f[4:] {
		t := (*[4]Tree)(f)
		a, b, c, d := uint(1), uint(1), uint(1), uint(1)
		for range Depth {
			a, b, c, d = t[0].step(row, a), t[1].step(row, b), t[2].step(row, c), t[3].step(row, d)
		}
		sum += t[0].Leaf[a%leaves] + t[1].Leaf[b%leaves] + t[2].Leaf[c%leaves] + t[3].Leaf[d%leaves]
	}
	for i := range f {
		k := uint(1)
		for range Depth {
			k = f[i].step(row, k)
		}
		sum += f[i].Leaf[k%leaves]
	}
	return sum
}

// Refine returns the next round's scores. Those below floor stay as they are.
func (f Forest) Refine(s *Scene, floor float32) []float32 {
	scores := make([]float32, len(s.scores))
	var row Row
	for i, score := range s.scores {
		if scores[i] = score; score >= floor {
			s.Features(row[:0], i)
			scores[i] = Sigmoid(f.Predict(&row))
		}
	}
	return scores
}

// Model is a trained classifier.
type Model struct {
	Linear      *Linear
	First, Last Forest
}

// Score returns the probability that each block of p is main content.
func (m *Model) Score(p *Page) []float32 {
	if len(p.Blocks) == 0 {
		return nil
	}
	priors := m.Linear.Priors(p)
	p.Genre = priors.genre
	scores := m.First.Refine(NewScene(p, priors, priors.Probabilities()), 0)
	return m.Last.Refine(NewScene(p, priors, scores), Settled)
}

const linearSize = Heads*Buckets + GenreCount*GenreBuckets

// weights yields the weights in their stored order.
func (l *Linear) weights() iter.Seq[*int8] {
	return func(yield func(*int8) bool) {
		for i := range Heads * Buckets {
			if !yield(&l.Blocks[i/Heads][i%Heads]) {
				return
			}
		}
		for i := range GenreCount * GenreBuckets {
			if !yield(&l.Genres[i/GenreCount][i%GenreCount]) {
				return
			}
		}
	}
}

// MarshalBinary returns the stored form of m.
func (m *Model) MarshalBinary() ([]byte, error) {
	data := []byte(magic)
	for w := range m.Linear.weights() {
		data = append(data, byte(*w))
	}
	for _, f := range []Forest{m.First, m.Last} {
		var err error
		if data, err = binary.Append(binary.LittleEndian.AppendUint16(data, uint16(len(f))), binary.LittleEndian, f); err != nil {
			return nil, fmt.Errorf("encode trees: %w", err)
		}
	}
	return data, nil
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (m *Model) UnmarshalBinary(data []byte) error {
	data, ok := bytes.CutPrefix(data, []byte(magic))
	if !ok || len(data) < linearSize {
		return errors.New("not an extractor model of this version: train it again")
	}
	m.Linear = new(Linear)
	for w := range m.Linear.weights() {
		*w, data = int8(data[0]), data[1:]
	}
	for _, f := range []*Forest{&m.First, &m.Last} {
		if len(data) < 2 {
			return errors.New("the extractor model is cut short")
		}
		*f = make(Forest, binary.LittleEndian.Uint16(data))
		n, err := binary.Decode(data[2:], binary.LittleEndian, *f)
		if err != nil {
			return fmt.Errorf("the extractor model is cut short: %w", err)
		}
		data = data[2+n:]
	}
	return nil
}
