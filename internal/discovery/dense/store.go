package dense

// A store holds a unit vector for each text, as the rows of one matrix. It only grows, so a
// table can read the rows that it knows without a lock.
type store struct {
	rows   map[string]int32
	width  int
	matrix []float32
	scale  *scale // nil until it is measured
}

func newStore() *store { return &store{rows: map[string]int32{}} }

func (s *store) vector(text string) []float32 {
	row, ok := s.rows[text]
	if !ok {
		return nil
	}
	return s.matrix[int(row)*s.width:][:s.width]
}

func (s *store) add(texts []string, vectors [][]float32) error {
	for i, v := range vectors {
		if s.width == 0 {
			s.width = len(v)
		}
		if len(v) != s.width {
			return errLength
		}
		s.rows[texts[i]] = int32(len(s.matrix) / s.width)
		s.matrix = append(s.matrix, v...)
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
	kept := &store{rows: map[string]int32{}, width: s.width, scale: s.scale}
	for text := range texts {
		if v := s.vector(text); v != nil {
			kept.rows[text] = int32(len(kept.rows))
			kept.matrix = append(kept.matrix, v...)
		}
	}
	return kept
}

// A table is a plan joined to its vectors. It is immutable.
type table struct {
	*plan
	rows   []int32 // for each text of the plan, its row of matrix
	width  int
	matrix []float32
	scale  scale
}

// table returns p's table, or nil if a vector or the scale is missing.
func (s *store) table(p *plan) *table {
	if s.scale == nil || len(s.missing(p, 1)) > 0 {
		return nil
	}
	t := &table{plan: p, rows: make([]int32, len(p.texts)), width: s.width, matrix: s.matrix, scale: *s.scale}
	for i, text := range p.texts {
		t.rows[i] = s.rows[text]
	}
	return t
}
