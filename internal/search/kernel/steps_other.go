//go:build purego || !amd64

package kernel

func add(dst, src Panel) { addGo(dst, src) }

func layerNorm(x Panel, scale, shift []float32, epsilon float64) {
	layerNormGo(x, scale, shift, epsilon)
}

func softmax(x Panel, ranges *Ranges) { softmaxGo(x, ranges) }

func gelu(x Panel) { geluGo(x) }

func widen(dst []float32, src []int16, unit float32) { widenGo(dst, src, unit) }
