//go:build purego || !amd64

package kernel

// fixedPoint declines all work: NEON multiplies 16-bit integers no quicker than floats.
type fixedPoint struct{}

func (fixedPoint) load(Panel, int) {}

func (fixedPoint) apply(Panel, []float32, []float32) bool { return false }
