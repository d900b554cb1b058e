// Package kernel owns the arithmetic of a transformer: a matrix multiply with AVX2/FMA, NEON
// and plain Go versions, and the steps around it.
//
// Everything works on a Panel, which holds Lanes tokens side by side. With tokens along the
// vector registers, weights are read in the order in which a model file stores them, so they
// can stay memory-mapped, and no step needs a sum across a register.
package kernel

// Lanes is the number of tokens in a Panel: two AVX2 registers, or four NEON registers.
const Lanes = 16

// tileRows is the number of outputs that the vector kernels compute at once. Six rows of
// accumulators, with their operands, fill the register file on both architectures.
const tileRows = 6

// A Panel holds one feature a row, and one token a column.
type Panel [][Lanes]float32

// MatMul sets dst to w·x + bias. w has len(dst) rows of len(x) values, and bias has one value
// for each row. dst and x must not overlap.
func MatMul(dst Panel, w, bias []float32, x Panel) {
	rows, depth := len(dst), len(x)
	w, bias = w[:rows*depth], bias[:rows] // the assembly checks no bounds
	if rows < tileRows || depth == 0 || !vectorized() {
		matMulGo(dst, w, bias, x)
		return
	}
	for r := 0; r < rows; r += tileRows {
		r := min(r, rows-tileRows) // a short last tile overlaps the one before it
		tile(&dst[r], &w[r*depth], &bias[r], &x[0], depth)
	}
}

func matMulGo(dst Panel, w, bias []float32, x Panel) {
	const block = 8 // accumulators that the compiler keeps in registers
	for r := range dst {
		row, b := w[r*len(x):][:len(x)], bias[r]
		for lane := 0; lane < Lanes; lane += block {
			s0, s1, s2, s3, s4, s5, s6, s7 := b, b, b, b, b, b, b, b
			for k, weight := range row {
				v := (*[block]float32)(x[k][lane:])
				s0 += weight * v[0]
				s1 += weight * v[1]
				s2 += weight * v[2]
				s3 += weight * v[3]
				s4 += weight * v[4]
				s5 += weight * v[5]
				s6 += weight * v[6]
				s7 += weight * v[7]
			}
			*(*[block]float32)(dst[r][lane:]) = [block]float32{s0, s1, s2, s3, s4, s5, s6, s7}
		}
	}
}
