package dense

import (
	"math"

	"github.com/mcpack-dev/mcpack/internal/search/kernel"
)

const (
	// blockRows is how many vectors are allocated at once, so that growing copies nothing.
	blockRows = 16 * kernel.TileRows
	// unit is what 1 stands for in a matrix. Sixteen bits halve the memory, and move a cosine by about 1e-5.
	unit = 1.0 / math.MaxInt16
)

// A matrix has unit vectors for rows. It only grows, so a copy can read the rows that it knows
// without a lock.
type matrix struct {
	width, height int
	blocks        [][]int16
}

func (m *matrix) row(i int32) []int16 {
	return m.blocks[i/blockRows][int(i%blockRows)*m.width:][:m.width]
}

// grow adds a row of zeros, and returns its number.
func (m *matrix) grow() int32 {
	if m.height%blockRows == 0 {
		m.blocks = append(m.blocks, make([]int16, blockRows*m.width))
	}
	m.height++
	return int32(m.height - 1)
}

// cosines returns, for each row, its cosine with each of vectors.
func (m *matrix) cosines(vectors [][]float32) kernel.Panel {
	x := make(kernel.Panel, m.width)
	for lane, v := range vectors {
		for f := range x {
			x[f][lane] = v[f]
		}
	}
	// Every tile is whole, so that a row is rounded alike wherever it stands.
	const tile = kernel.TileRows
	cosines := make(kernel.Panel, m.height+tile)
	wide, zeros := make([]float32, tile*m.width), make([]float32, tile)
	for at := 0; at < m.height; at += tile {
		kernel.Widen(wide, m.blocks[at/blockRows][at%blockRows*m.width:][:min(tile, m.height-at)*m.width], unit)
		kernel.MatMul(cosines[at:at+tile], wide, zeros, x)
	}
	return cosines[:m.height]
}

// A store holds a vector for each text.
type store struct {
	matrix
	rows  map[string]int32
	scale *scale // nil until it is measured
}

func newStore() *store { return &store{rows: map[string]int32{}} }

// vector returns a copy of text's vector, or nil.
func (s *store) vector(text string) []float32 {
	row, ok := s.rows[text]
	if !ok {
		return nil
	}
	v := make([]float32, s.width)
	kernel.Widen(v, s.row(row), unit)
	return v
}

func (s *store) add(texts []string, vectors [][]float32) error {
	for i, v := range vectors {
		if s.width == 0 {
			s.width = len(v)
		}
		if len(v) != s.width {
			return errLength
		}
		at := s.grow()
		s.rows[texts[i]] = at
		row := s.row(at)
		for f, value := range v {
			row[f] = int16(math.RoundToEven(float64(value) / unit))
		}
	}
	return nil
}

// missing returns up to limit of p's texts that have no vector yet.
func (s *store) missing(p *plan, limit int) (texts []string) {
	for _, text := range p.texts {
		if _, ok := s.rows[text]; !ok {
			if texts = append(texts, text); len(texts) == limit {
				break
			}
		}
	}
	return texts
}

// only returns a new store with just the given texts.
func (s *store) only(texts map[string]bool) *store {
	kept := &store{rows: map[string]int32{}, matrix: matrix{width: s.width}, scale: s.scale}
	for text := range texts {
		if row, ok := s.rows[text]; ok {
			at := kept.grow()
			kept.rows[text] = at
			copy(kept.row(at), s.row(row))
		}
	}
	return kept
}

// A table is a plan joined to its vectors. It is immutable.
type table struct {
	*plan
	matrix
	rows  []int32 // for each text of the plan, its row of matrix
	scale scale
}

// table returns p's table, or nil if a vector or the scale is missing.
func (s *store) table(p *plan) *table {
	if s.scale == nil || len(s.missing(p, 1)) > 0 {
		return nil
	}
	t := &table{plan: p, rows: make([]int32, len(p.texts)), matrix: s.matrix, scale: *s.scale}
	for i, text := range p.texts {
		t.rows[i] = s.rows[text]
	}
	return t
}
