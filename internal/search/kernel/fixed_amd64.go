//go:build !purego

package kernel

import (
	"slices"

	"golang.org/x/sys/cpu"
)

const (
	// fixedLength is the Euclidean length to which each token and each row of weights is scaled.
	// No value then overflows 16 bits, and by Cauchy–Schwarz no sum overflows 32.
	fixedLength = 32760 //nolint:unused // the assembly reads it, by way of roundingTerms

	fixedRows = 12   // outputs computed at once: enough to hide the multiplier's latency
	depthStep = 32   // weights rounded at once
	maxDepth  = 4096 // the widest layer of BERT-large
	// rowBytes is constant, so that one register addresses every row, and no multiple of a
	// page, so that the rows do not compete for one set of the cache.
	rowBytes = 2*maxDepth + 320
)

// pairs holds two consecutive features of each token, which one instruction multiplies and adds.
type pairs [Lanes][2]int16

// roundedRows are fixedRows rows of weights, and what an integer of each stands for.
type roundedRows struct {
	values [fixedRows][rowBytes / 2]int16
	units  [fixedRows]float32
}

// fixedPoint multiplies in 16-bit integers, which x86 does two to four times as fast as floats.
// It rounds a few rows of weights as it reaches them, and uses them for the whole batch. That
// costs a few percent, and spares a second copy of the model on disk or in memory.
type fixedPoint struct {
	depth int // 0 if the input was declined
	x     []pairs
	units Panel // what an integer stands for: a row for each panel
	rows  *roundedRows
	tile  fixedTile
}

// A fixedTile sets fixedRows rows of dst. It also fetches 32·depth bytes at ahead into the cache.
type fixedTile func(dst *[Lanes]float32, w *roundedRows, bias *float32, x *pairs, units *[Lanes]float32, depth int, ahead *float32)

// fixedTiles returns those that this processor has, quickest first. All give the same bits.
func fixedTiles() (tiles []fixedTile) {
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512VNNI {
		tiles = append(tiles, tileAVX512VNNI)
	}
	if cpu.X86.HasAVXVNNI {
		tiles = append(tiles, tileAVXVNNI)
	}
	return append(tiles, tileAVX2)
}

func (f *fixedPoint) load(x Panel, depth int) {
	if !vectorized() || depth%depthStep != 0 || depth > maxDepth {
		f.depth = 0
		return
	}
	if f.rows == nil {
		f.rows, f.tile = new(roundedRows), fixedTiles()[0]
	}
	panels := len(x) / depth
	f.depth, f.x, f.units = depth, slices.Grow(f.x[:0], len(x)/2)[:len(x)/2], slices.Grow(f.units[:0], panels)[:panels]
	for i := range panels {
		roundPanel(&f.x[i*depth/2], &f.units[i], &x[i*depth], depth)
	}
}

func (f *fixedPoint) apply(dst Panel, w, bias []float32) bool {
	rows, depth := len(bias), f.depth
	if depth == 0 || rows < fixedRows {
		return false
	}
	for r := 0; r < rows; r += fixedRows {
		r := min(r, rows-fixedRows) // a short last tile overlaps the one before it
		for i := range fixedRows {
			f.rows.units[i] = roundRow(&f.rows.values[i][0], &w[(r+i)*depth], depth)
		}
		for i := range f.units {
			ahead := min((r+fixedRows+8*min(i, 1))*depth, len(w)-1) // two tiles fetch the next rows
			f.tile(&dst[i*rows+r], f.rows, &bias[r], &f.x[i*depth/2], &f.units[i], depth, &w[ahead])
		}
	}
	return true
}

// roundingTerms are 1/fixedLength, 1, and a square that keeps a length of zero from dividing.
var roundingTerms = [...]float32{1.0 / fixedLength, 1, 1e-30} //nolint:unused // the assembly reads it

//go:noescape
func roundPanel(dst *pairs, units, x *[Lanes]float32, depth int)

//go:noescape
func roundRow(dst *int16, w *float32, depth int) (unit float32)

//go:noescape
func tileAVX2(dst *[Lanes]float32, w *roundedRows, bias *float32, x *pairs, units *[Lanes]float32, depth int, ahead *float32)

//go:noescape
func tileAVXVNNI(dst *[Lanes]float32, w *roundedRows, bias *float32, x *pairs, units *[Lanes]float32, depth int, ahead *float32)

//go:noescape
func tileAVX512VNNI(dst *[Lanes]float32, w *roundedRows, bias *float32, x *pairs, units *[Lanes]float32, depth int, ahead *float32)
