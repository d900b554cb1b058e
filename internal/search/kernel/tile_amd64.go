//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func vectorized() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA }

// tile computes TileRows rows of MatMul. depth must be positive.
//
//go:noescape
func tile(dst *[Lanes]float32, w, bias *float32, x *[Lanes]float32, depth, stride int)
