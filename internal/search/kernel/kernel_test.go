package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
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
	for name, multiply := range map[string]func(Panel, []float32, []float32, Panel){"best": MatMul, "plain": matMulGo} {
		for _, rows := range []int{0, 1, 5, 6, 7, 12, 17, 32} {
			for _, depth := range []int{0, 1, 2, 3, 33, 384} {
				w, bias, x := random(r, rows*depth), random(r, rows), randomPanel(r, depth)
				guarded := randomPanel(r, rows+2)
				before, after, dst := guarded[0], guarded[rows+1], guarded[1:rows+1]
				multiply(dst, w, bias, x)
				if guarded[0] != before || guarded[rows+1] != after {
					t.Fatalf("%s %d×%d wrote outside dst", name, rows, depth)
				}
				for row := range dst {
					for lane, got := range dst[row] {
						want := float64(bias[row])
						for k := range x {
							want += float64(w[row*depth+k]) * float64(x[k][lane])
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

func TestGELU(t *testing.T) {
	g := NewGELU()
	for v := float32(-12); v < 12; v += 0.0137 {
		x := Panel{{v, math.Nextafter32(geluLimit, 0), float32(math.NaN())}}
		g.Apply(x)
		if want := float64(v) * math.Erfc(-float64(v)/math.Sqrt2) / 2; !near(x[0][0], want, 1e-5) {
			t.Fatalf("GELU(%v) = %v, want %v", v, x[0][0], want)
		}
		if !near(x[0][1], geluLimit, 1e-5) || !math.IsNaN(float64(x[0][2])) {
			t.Fatalf("at the edges: %v", x[0][1:3])
		}
	}
}

func TestSoftmax(t *testing.T) {
	x := Panel{{5, 1000, -3, 5}, {5, 998, -200, 5}, {5, 1001.5, -4, 5}}
	want := [][]float64{{0, 0.178030, 0.731059, 0}, {0, 0.024094, 0, 0}, {0, 0.797876, 0.268941, 0}}
	Softmax(x, 1, 3)
	for row := range want {
		for lane, p := range want[row] {
			if !near(x[row][lane], p, 1e-5) {
				t.Errorf("[%d][%d] = %v, want %v", row, lane, x[row][lane], p)
			}
		}
	}
}

func TestLayerNorm(t *testing.T) {
	x := Panel{{1, 7}, {3, 7}}
	LayerNorm(x, []float32{2, 3}, []float32{10, 20}, 1e-12)
	if x[0][0] != 8 || x[1][0] != 23 || x[0][1] != 10 || x[1][1] != 20 {
		t.Errorf("got %v", x)
	}
}

func BenchmarkMatMul(b *testing.B) {
	const rows, depth = 1536, 384
	r := rand.New(rand.NewPCG(1, 2))
	w, bias, x, dst := random(r, rows*depth), random(r, rows), randomPanel(r, depth), make(Panel, rows)
	for i, multiply := range []func(Panel, []float32, []float32, Panel){matMulGo, MatMul} {
		b.Run(fmt.Sprint("vectorized=", i == 1 && vectorized()), func(b *testing.B) {
			for b.Loop() {
				multiply(dst, w, bias, x)
			}
			b.ReportMetric(2*rows*depth*Lanes*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
		})
	}
}
