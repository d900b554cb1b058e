package kernel

import "math"

// Add adds src to dst.
func Add(dst, src Panel) {
	for r := range dst {
		d, s := &dst[r], &src[r]
		for i := range d {
			d[i] += s[i]
		}
	}
}

// LayerNorm gives each token of x zero mean and unit variance, then scales and shifts it.
func LayerNorm(x Panel, scale, shift []float32, epsilon float64) {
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

// Softmax turns columns [from, to) of x into probabilities, and zeroes the others.
func Softmax(x Panel, from, to int) {
	var top, sum [Lanes]float32
	top = x[0]
	for r := range x {
		for i, v := range &x[r] {
			if v > top[i] {
				top[i] = v
			}
		}
	}
	for r := range x {
		row := &x[r]
		for i := from; i < to; i++ {
			row[i] = expNegative(row[i] - top[i])
			sum[i] += row[i]
		}
	}
	for i := from; i < to; i++ {
		sum[i] = 1 / sum[i]
	}
	for r := range x {
		row := &x[r]
		for i := range row {
			row[i] *= sum[i]
		}
	}
}

// expNegative is e**x for x <= 0, to about five digits, at a fraction of math.Exp's cost.
func expNegative(x float32) float32 {
	// Smaller results are worth nothing, and would make denormals, which are slow.
	const floor = -40
	if x < floor {
		return 0
	}
	n := int32(x*math.Log2E - 0.5)
	r := x - float32(n)*math.Ln2
	series := 1 + r*(1+r*(1.0/2+r*(1.0/6+r*(1.0/24+r*(1.0/120)))))
	return series * math.Float32frombits(uint32(n+127)<<23) // n is at least floor/ln 2
}

const (
	geluLimit = 8   // beyond it GELU is 0 or x, to float32's precision
	geluSteps = 128 // samples a unit: 8 kB in all, for an error under 1e-5
)

// GELU is the activation x·Φ(x). It interpolates Φ, because math.Erf would cost more than
// the matrix multiplies do.
type GELU struct {
	phi [2*geluLimit*geluSteps + 2]float32
}

// NewGELU samples the curve.
func NewGELU() *GELU {
	g := new(GELU)
	for i := range g.phi {
		g.phi[i] = float32(math.Erfc((geluLimit-float64(i)/geluSteps)/math.Sqrt2) / 2)
	}
	return g
}

// Apply replaces each value of x by its activation.
func (g *GELU) Apply(x Panel) {
	for r := range x {
		row := &x[r]
		for i, v := range row {
			if v > -geluLimit && v < geluLimit {
				at := (v + geluLimit) * geluSteps
				n := int(at)
				row[i] = v * (g.phi[n] + (at-float32(n))*(g.phi[n+1]-g.phi[n]))
			} else if v < 0 {
				row[i] = 0
			}
		}
	}
}
