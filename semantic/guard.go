package semantic

import (
	"context"
	"math"
	"sync/atomic"
	"time"
)

const (
	canary = "A fixed sentence whose vector tells one model from another."
	// sameModel is the least cosine between two runs of one model; batching and GPUs add noise.
	sameModel = 0.99
	// recheckAfter spares one run of indexing all checks but the first.
	recheckAfter = time.Minute
)

// A modelGuard stands in for a remote model's digest. The model behind a URL and a name can be
// swapped, and its vectors must not be mixed with those of the old one.
type modelGuard struct {
	checked atomic.Pointer[time.Time]
}

// check returns c, emptied if another model filled it, or nil if it cannot be trusted.
func (g *modelGuard) check(ctx context.Context, c *cache, embed func([]string) ([][]float32, error)) (*cache, error) {
	if at := g.checked.Load(); c == nil || at != nil && time.Since(*at) < recheckAfter {
		return c, nil
	}
	texts := []string{canary}
	live, err := embed(texts)
	if err != nil {
		return nil, err
	}
	stored := make([][]float32, 1)
	if c.fill(texts, stored); cosine(stored[0], live[0]) < sameModel {
		if c.discard() != nil {
			return nil, nil
		}
		if _, err := c.through(ctx, texts, func([]string) ([][]float32, error) { return live, nil }); err != nil {
			return nil, err
		}
	}
	g.checked.Store(new(time.Now()))
	return c, nil
}

// cosine is 0 for vectors that cannot be compared.
func cosine(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range min(len(a), len(b)) {
		x, y := float64(a[i]), float64(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	if len(a) != len(b) || aa*bb == 0 {
		return 0
	}
	return ab / math.Sqrt(aa*bb)
}
