package dense

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestStoreKeepsCosines(t *testing.T) {
	const width, count = 20, 2*blockRows + 1
	r := rand.New(rand.NewPCG(1, 2))
	var texts []string
	vectors, err := checked(count, func() (vectors [][]float32, _ error) {
		for i := range count {
			v := make([]float32, width)
			for f := range min(i+1, width) { // the first has all its length in one value
				v[f] = float32(r.NormFloat64())
			}
			texts, vectors = append(texts, strconv.Itoa(i)), append(vectors, v)
		}
		return vectors, nil
	})
	s := newStore()
	if err != nil || s.add(texts, vectors) != nil {
		t.Fatal("cannot fill the store")
	}
	queries := [][]float32{vectors[0], vectors[count-1]}
	cosines := s.cosines(queries)
	for i, v := range vectors {
		for lane, q := range queries {
			if got, want := float64(cosines[s.rows[texts[i]]][lane]), dot(v, q); math.Abs(got-want) > 1e-4 {
				t.Fatalf("row %d: cosine %v, want %v", i, got, want)
			}
		}
	}
	last := texts[count-1]
	kept := s.only(map[string]bool{last: true, "absent": true})
	if got := kept.cosines(queries); len(got) != 1 || got[0] != cosines[count-1] || !slices.Equal(kept.vector(last), s.vector(last)) {
		t.Errorf("alone, a row has cosines %v, and among others %v", got, cosines[count-1])
	}
}
