package kernel

import (
	"math"
	"sync"
)

// Add adds src to dst.
func Add(dst, src Panel) { add(dst, src[:len(dst)]) }

// LayerNorm gives each token of x zero mean and unit variance, then scales and shifts it.
func LayerNorm(x Panel, scale, shift []float32, epsilon float64) {
	layerNorm(x, scale[:len(x)], shift[:len(x)], epsilon)
}

// Softmax turns each lane's range of x into probabilities, and zeroes the rest of the lane.
func Softmax(x Panel, ranges *Ranges) { softmax(x, ranges) }

// GELU replaces each value of x by x·Φ(x).
func GELU(x Panel) { gelu(x) }

// Widen sets dst to src times unit.
func Widen(dst []float32, src []int16, unit float32) { widen(dst[:len(src)], src, unit) }

func widenGo(dst []float32, src []int16, unit float32) {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] = float32(v) * unit
	}
}

func addGo(dst, src Panel) {
	for r := range dst {
		d, s := &dst[r], &src[r]
		for i := range d {
			d[i] += s[i]
		}
	}
}

func layerNormGo(x Panel, scale, shift []float32, epsilon float64) {
	var mean, spread [Lanes]float32
	for r := range x {
		for i, v := range &x[r] {
			mean[i] += v
		}
	}
	for i := range mean {
		mean[i] /= float32(len(x))
	}
	for r := range x {
		for i, v := range &x[r] {
			spread[i] += (v - mean[i]) * (v - mean[i])
		}
	}
	for i, sum := range spread {
		spread[i] = float32(1 / math.Sqrt(float64(sum)/float64(len(x))+epsilon))
	}
	for r := range x {
		row, a, b := &x[r], scale[r], shift[r]
		for i, v := range row {
			row[i] = (v-mean[i])*spread[i]*a + b
		}
	}
}

// Ranges are the rows [From, To) that count for each lane. None may be empty.
type Ranges struct{ From, To [Lanes]int32 }

func softmaxGo(x Panel, ranges *Ranges) {
	for lane := range Lanes {
		from, to := int(ranges.From[lane]), int(ranges.To[lane])
		inside := x[from:to]
		top, sum := inside[0][lane], float32(0)
		for r := range inside {
			if v := inside[r][lane]; v > top {
				top = v
			}
		}
		for r := range inside {
			e := expNegative(inside[r][lane] - top)
			inside[r][lane], sum = e, sum+e
		}
		share := 1 / sum
		for r := range inside {
			inside[r][lane] *= share
		}
		for _, outside := range [...]Panel{x[:from], x[to:]} {
			for r := range outside {
				outside[r][lane] = 0
			}
		}
	}
}

// expFloor is where e**x is taken for 0. Smaller results are worth nothing, and would make
// denormals, which are slow.
const expFloor = -40

// expNegative is e**x for x <= 0, to about five digits, at a fraction of math.Exp's cost.
func expNegative(x float32) float32 {
	if x < expFloor {
		return 0
	}
	n := int32(x*math.Log2E - 0.5)
	r := x - float32(n)*math.Ln2
	series := 1 + r*(1+r*(1.0/2+r*(1.0/6+r*(1.0/24+r*(1.0/120)))))
	return series * math.Float32frombits(uint32(n+127)<<23) // n is at least expFloor/ln 2
}

const (
	geluLimit = 8   // beyond it GELU is 0 or x, to float32's precision
	geluSteps = 128 // samples a unit: 8 kB in all, for an error under 1e-5
)

// phiSamples are interpolated, because math.Erf would cost more than the matrix multiplies do.
var phiSamples = sync.OnceValue(func() *[2*geluLimit*geluSteps + 2]float32 {
	phi := new([2*geluLimit*geluSteps + 2]float32)
	for i := range phi {
		phi[i] = float32(math.Erfc((geluLimit-float64(i)/geluSteps)/math.Sqrt2) / 2)
	}
	return phi
})

func geluGo(x Panel) {
	phi := phiSamples()
	for r := range x {
		row := &x[r]
		for i, v := range row {
			if v > -geluLimit && v < geluLimit {
				at := (v + geluLimit) * geluSteps
				n := int(at)
				row[i] = v * (phi[n] + (at-float32(n))*(phi[n+1]-phi[n]))
			} else if v < 0 {
				row[i] = 0
			}
		}
	}
}
