// Package kernel owns the arithmetic of a transformer: a matrix multiply with AVX2/FMA, NEON
// and plain Go versions, a quicker one in 16-bit integers for x86, and the steps around them.
//
// Everything works on a Panel, which holds Lanes tokens side by side. With tokens along the
// vector registers, weights are read in the order in which a model file stores them, so they
// can stay memory-mapped, and no step needs a sum across a register.
package kernel

// Lanes is the number of tokens in a Panel: two AVX2 registers, or four NEON registers.
const Lanes = 16

// TileRows is the number of outputs that the vector kernels compute at once. Six rows of
// accumulators, with their operands, fill the register file on both architectures. Fewer rows
// are left to plain Go, which is slower and may round differently.
const TileRows = 6

// A Panel holds one feature a row, and one token a column.
type Panel [][Lanes]float32

// MatMul sets dst to w·x + bias. w has len(dst) rows of len(x) values, and bias has one value
// for each row. dst and x must not overlap.
func MatMul(dst Panel, w, bias []float32, x Panel) { MatMulStrided(dst, w, len(x), bias, x) }

// MatMulStrided is MatMul for a w whose rows start stride values apart.
func MatMulStrided(dst Panel, w []float32, stride int, bias []float32, x Panel) {
	rows, depth := len(dst), len(x)
	if rows < TileRows || depth == 0 || !vectorized() {
		matMulGo(dst, w, stride, bias, x)
		return
	}
	w, bias = w[:(rows-1)*stride+depth], bias[:rows] // the assembly checks no bounds
	for r := 0; r < rows; r += TileRows {
		r := min(r, rows-TileRows) // a short last tile overlaps the one before it
		tile(&dst[r], &w[r*stride], &bias[r], &x[0], depth, stride)
	}
}

func matMulGo(dst Panel, w []float32, stride int, bias []float32, x Panel) {
	const block = 8 // accumulators that the compiler keeps in registers
	for r := range dst {
		row, b := w[r*stride:][:len(x)], bias[r]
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
