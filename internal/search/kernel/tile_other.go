//go:build purego || !(amd64 || arm64)

package kernel

func vectorized() bool { return false }

func tile(*[Lanes]float32, *float32, *float32, *[Lanes]float32, int, int) {
	panic("kernel: no vector instructions in this build")
}
