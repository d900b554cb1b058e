package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func random(r *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(r.NormFloat64())
	}
	return values
}

func randomPanel(r *rand.Rand, rows int) Panel {
	p := make(Panel, rows)
	for i := range p {
		p[i] = [Lanes]float32(random(r, Lanes))
	}
	return p
}

func near(got float32, want, tolerance float64) bool { return math.Abs(float64(got)-want) <= tolerance }

func TestMatMul(t *testing.T) {
	t.Log("vector instructions:", vectorized())
	r := rand.New(rand.NewPCG(1, 2))
	for name, multiply := range map[string]func(Panel, []float32, int, []float32, Panel){"best": MatMulStrided, "plain": matMulGo} {
		for _, rows := range []int{0, 1, 5, 6, 7, 12, 17, 32} {
			for _, depth := range []int{0, 1, 2, 3, 33, 384} {
				stride := depth + r.IntN(3)
				w, bias, x := random(r, rows*stride), random(r, rows), randomPanel(r, depth)
				guarded := randomPanel(r, rows+2)
				before, after, dst := guarded[0], guarded[rows+1], guarded[1:rows+1]
				multiply(dst, w, stride, bias, x)
				if guarded[0] != before || guarded[rows+1] != after {
					t.Fatalf("%s %d×%d wrote outside dst", name, rows, depth)
				}
				for row := range dst {
					for lane, got := range dst[row] {
						want := float64(bias[row])
						for k := range x {
							want += float64(w[row*stride+k]) * float64(x[k][lane])
						}
						if !near(got, want, 2e-4) {
							t.Fatalf("%s %d×%d: [%d][%d] = %v, want %v", name, rows, depth, row, lane, got, want)
						}
					}
				}
			}
		}
	}
}

func TestLinear(t *testing.T) {
	const panels = 3
	r := rand.New(rand.NewPCG(1, 2))
	var l Linear
	for _, rows := range []int{3, 12, 13, 40} {
		for _, depth := range []int{31, 32, 384, 4096, 4128} {
			w, bias, x := random(r, rows*depth), random(r, rows), randomPanel(r, panels*depth)
			// The extremes for integers: nothing, all in one value, and a token parallel to a row.
			clear(w[:2*depth])
			w[depth+1] = -1e6
			for k := range depth {
				x[k][0], x[k][1], x[k][2] = 0, w[depth+k], 1e-6*w[2*depth+k]
			}
			guarded := make(Panel, panels*rows+1)
			l.Load(x, depth)
			l.Apply(guarded, w, bias)
			if guarded[panels*rows] != [Lanes]float32{} {
				t.Fatalf("%d×%d wrote outside dst", rows, depth)
			}
			for i := range panels * rows {
				for lane, got := range guarded[i] {
					var wx, ww, xx float64
					for k := range depth {
						a, b := float64(w[i%rows*depth+k]), float64(x[i/rows*depth+k][lane])
						wx, ww, xx = wx+a*b, ww+a*a, xx+b*b
					}
					if want := wx + float64(bias[i%rows]); !near(got, want, 1e-4+1e-4*math.Sqrt(ww*xx)) {
						t.Fatalf("%d×%d: [%d][%d] = %v, want %v", rows, depth, i, lane, got, want)
					}
				}
			}
		}
	}
}

func TestLinearDoesNotHideDamage(t *testing.T) {
	const rows, depth = 12, 32
	r := rand.New(rand.NewPCG(1, 2))
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		w, x, dst := random(r, rows*depth), randomPanel(r, depth), make(Panel, rows)
		w[5], x[9][3] = float32(bad), float32(bad)
		var l Linear
		l.Load(x, depth)
		l.Apply(dst, w, make([]float32, rows))
		if near(dst[0][0], 0, math.MaxFloat32) || near(dst[1][3], 0, math.MaxFloat32) || !near(dst[1][0], 0, 100) {
			t.Errorf("%v gave %v", bad, dst[:2])
		}
	}
}

func TestGELU(t *testing.T) {
	for _, activate := range []func(Panel){GELU, geluGo} {
		for v := float32(-40); v < 40; v += 0.0137 {
			x := Panel{{}, {0: math.Nextafter32(geluLimit, 0), 1: float32(math.NaN()), 15: v}}
			activate(x)
			if want := float64(v) * math.Erfc(-float64(v)/math.Sqrt2) / 2; !near(x[1][15], want, 1e-5) {
				t.Fatalf("GELU(%v) = %v, want %v", v, x[1][15], want)
			}
			if !near(x[1][0], geluLimit, 1e-5) || !math.IsNaN(float64(x[1][1])) {
				t.Fatalf("at the edges: %v", x[1][:2])
			}
		}
	}
}

func TestSoftmax(t *testing.T) {
	const rows = 9
	r := rand.New(rand.NewPCG(1, 2))
	for _, normalize := range []func(Panel, *Ranges){Softmax, softmaxGo} {
		for _, spread := range []float32{1, 10, 1000} {
			x := randomPanel(r, rows)
			var ranges Ranges
			for lane := range Lanes {
				ranges.From[lane] = r.Int32N(rows)
				ranges.To[lane] = rows - r.Int32N(rows-ranges.From[lane])
				for row := range x {
					x[row][lane] *= spread
				}
			}
			got := slices.Clone(x)
			normalize(got, &ranges)
			for lane := range Lanes {
				from, to := int(ranges.From[lane]), int(ranges.To[lane])
				for row := range x {
					var sum float64
					for _, other := range x[from:to] {
						sum += math.Exp(float64(other[lane]) - float64(x[row][lane]))
					}
					if inside := from <= row && row < to; inside && !near(got[row][lane], 1/sum, 1e-5) || !inside && got[row][lane] != 0 {
						t.Errorf("[%d][%d] = %v, for rows %d to %d and a share of %v", row, lane, got[row][lane], from, to, 1/sum)
					}
				}
			}
		}
	}
}

func TestAddAndLayerNorm(t *testing.T) {
	for _, c := range []struct {
		add       func(dst, src Panel)
		normalize func(Panel, []float32, []float32, float64)
	}{{Add, LayerNorm}, {addGo, layerNormGo}} {
		x := Panel{{0: 1, 1: 7, 15: 4}, {0: 1, 1: 7}}
		c.add(x, Panel{{15: 5}, {0: 2, 15: 5}})
		c.normalize(x, []float32{2, 3}, []float32{10, 20}, 1e-12)
		if x[0][0] != 8 || x[1][0] != 23 || x[0][1] != 10 || x[1][1] != 20 || x[0][15] != 12 || x[1][15] != 17 {
			t.Errorf("got %v", x)
		}
	}
}

func TestWiden(t *testing.T) {
	for size := range 3 * Lanes {
		src, want := make([]int16, size), make([]float32, size+1)
		for i := range src {
			src[i] = int16(-32768 + 1391*i)
			want[i] = float32(src[i]) / 4
		}
		got := make([]float32, size+1)
		if Widen(got, src, 0.25); !slices.Equal(got, want) {
			t.Errorf("%v, want %v", got, want)
		}
	}
}

func BenchmarkMultiply(b *testing.B) {
	const rows, depth, panels = 1536, 384, 16
	r := rand.New(rand.NewPCG(1, 2))
	w, bias, x, dst := random(r, rows*depth), random(r, rows), randomPanel(r, panels*depth), make(Panel, panels*rows)
	run := func(name string, tokens int, multiply func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				multiply()
			}
			b.ReportMetric(float64(2*rows*depth*tokens)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "Gop/s")
		})
	}
	var l Linear
	run("plain", Lanes, func() { matMulGo(dst[:rows], w, depth, bias, x[:depth]) })
	run("MatMul", Lanes, func() { MatMul(dst[:rows], w, bias, x[:depth]) })
	run("Linear", panels*Lanes, func() { l.Load(x, depth); l.Apply(dst, w, bias) })
}
