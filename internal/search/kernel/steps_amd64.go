//go:build !purego

package kernel

import "math"

func add(dst, src Panel) {
	if len(dst) == 0 || !vectorized() {
		addGo(dst, src)
		return
	}
	addAVX2(&dst[0], &src[0], len(dst))
}

func layerNorm(x Panel, scale, shift []float32, epsilon float64) {
	if len(x) == 0 || !vectorized() {
		layerNormGo(x, scale, shift, epsilon)
		return
	}
	layerNormAVX2(&x[0], &scale[0], &shift[0], len(x), 1/float32(len(x)), float32(epsilon))
}

func softmax(x Panel, ranges *Ranges) {
	if !vectorized() {
		softmaxGo(x, ranges)
		return
	}
	for _, lane := range [...]int{0, Lanes / 2} {
		softmaxAVX2(&x[0][lane], &ranges.From[lane], &ranges.To[lane], len(x), &expTerms)
	}
}

func gelu(x Panel) {
	if len(x) == 0 || !vectorized() {
		geluGo(x)
		return
	}
	geluAVX2(&x[0], len(x), &geluTerms)
}

func widen(dst []float32, src []int16, unit float32) {
	done := 0
	if rows := len(src) / Lanes; rows > 0 && vectorized() {
		widenAVX2(&dst[0], &src[0], rows, unit)
		done = rows * Lanes
	}
	widenGo(dst[done:], src[done:], unit)
}

// expTerms are the constants of expNegative, after a value that stands for minus infinity.
var expTerms = [...]float32{-math.MaxFloat32, expFloor, math.Log2E, math.Ln2, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1}

// geluTerms are p's coefficients from the highest down, where 1-Φ(x) = 0.5/p(x)**16 for x >= 0,
// and then 0.5 and the limit. That is formula 7.1.28 of Abramowitz and Stegun, at x/√2.
var geluTerms = [...]float32{
	0.0000430638 / 8, 0.0002765672 / (4 * math.Sqrt2), 0.0001520143 / 4, 0.0092705272 / (2 * math.Sqrt2),
	0.0422820123 / 2, 0.0705230784 / math.Sqrt2, 1, 0.5, geluLimit,
}

// In all of these, rows must be positive.

//go:noescape
func addAVX2(dst, src *[Lanes]float32, rows int)

//go:noescape
func layerNormAVX2(x *[Lanes]float32, scale, shift *float32, rows int, perRow, epsilon float32)

// softmaxAVX2 does half the lanes.
//
//go:noescape
func softmaxAVX2(x *float32, from, to *int32, rows int, terms *[9]float32)

//go:noescape
func geluAVX2(x *[Lanes]float32, rows int, terms *[9]float32)

//go:noescape
func widenAVX2(dst *float32, src *int16, rows int, unit float32)
