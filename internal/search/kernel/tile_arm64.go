//go:build !purego

package kernel

// NEON is part of every arm64 processor.
func vectorized() bool { return true }

// tile computes TileRows rows of MatMul. depth must be positive.
//
//go:noescape
func tile(dst *[Lanes]float32, w, bias *float32, x *[Lanes]float32, depth, stride int)
