package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
)

const (
	// bins is how many values of a feature a split can tell apart.
	bins = 64
	// rowsPerTree is about how many rows each tree sees. They are drawn by the size of their gradient.
	rowsPerTree = 40_000
	// featureShare is the share of the features that each tree may use.
	featureShare = 0.25
	// ridge and minLeaf are in units of one page's weight: a leaf must rest on several pages.
	ridge   = 1
	minLeaf = 0.25
)

// table holds training rows, with each feature reduced to the bin of its quantile.
type table struct {
	edges           [][]float32 // for each feature; a value's bin is the number of edges below it
	cells           []uint8
	labels, weights []float32
}

func newTable(rows []float32, labels, weights []float32) *table {
	const sampleSize = 20_000
	width := len(rows) / len(labels)
	t := &table{edges: make([][]float32, width), cells: make([]uint8, len(rows)), labels: labels, weights: weights}
	var sample []float32
	for f := range width {
		sample = sample[:0]
		for r := 0; r < len(labels); r += len(labels)/sampleSize + 1 {
			sample = append(sample, rows[r*width+f])
		}
		slices.Sort(sample)
		for b := range bins - 1 {
			t.edges[f] = append(t.edges[f], sample[(b+1)*len(sample)/bins])
		}
		t.edges[f] = slices.Compact(t.edges[f])
	}
	for i, v := range rows {
		edges, bin := t.edges[i%width], 0
		for step := bins / 2; step > 0; step /= 2 {
			if bin+step <= len(edges) && edges[bin+step-1] < v {
				bin += step
			}
		}
		t.cells[i] = uint8(bin)
	}
	return t
}

func (t *table) row(r int) []uint8 { return t.cells[r*len(t.edges) : (r+1)*len(t.edges)] }

// moments are sums of the loss's first and second derivatives.
type moments struct{ g, h float32 }

func (m moments) minus(o moments) moments { return moments{m.g - o.g, m.h - o.h} }

func (m moments) gain() float32 { return m.g * m.g / (m.h + ridge) }

type drawn struct {
	row int
	moments
}

type histogram [][bins]moments

// grower builds one tree.
type grower struct {
	*table
	features []int
	rate     float32
	tree     classify.Tree
	splitBin [1 << classify.Depth]uint8
}

// boost fits trees to the logistic loss.
func (t *table) boost(trees int, rate float32) classify.Forest {
	rng := rand.New(rand.NewPCG(2, 2))
	forest := make(classify.Forest, trees)
	logOdds := make([]float32, len(t.labels))
	all := make([]moments, len(t.labels))
	var rows []drawn
	for i := range forest {
		var total float32
		for r := range all {
			p := classify.Sigmoid(logOdds[r])
			all[r] = moments{t.weights[r] * (p - t.labels[r]), t.weights[r] * p * (1 - p)}
			total += all[r].importance()
		}
		rows = rows[:0]
		for r, m := range all {
			if chance := min(m.importance()*rowsPerTree/total, 1); rng.Float32() < chance {
				rows = append(rows, drawn{r, moments{m.g / chance, m.h / chance}})
			}
		}
		g := grower{table: t, rate: rate, features: rng.Perm(len(t.edges))[:int(featureShare*float64(len(t.edges)))]}
		slices.Sort(g.features)
		g.grow(1, rows, g.histogram(rows))
		forest[i] = g.tree
		for r := range logOdds {
			logOdds[r] += g.predict(t.row(r))
		}
	}
	return forest
}

func (m moments) importance() float32 { return max(m.g, -m.g) + m.h }

func (g *grower) predict(row []uint8) float32 {
	k := 1
	for range classify.Depth {
		right := 0
		if row[g.tree.Feature[k]] > g.splitBin[k] {
			right = 1
		}
		k = 2*k + right
	}
	return g.tree.Leaf[k-1<<classify.Depth]
}

func (g *grower) histogram(rows []drawn) histogram {
	hist := make(histogram, len(g.features))
	for _, d := range rows {
		row := g.row(d.row)
		for j, f := range g.features {
			m := &hist[j][row[f]%bins]
			m.g += d.g
			m.h += d.h
		}
	}
	return hist
}

// grow fills in node k and those below it. A node with no useful split sends every row left.
func (g *grower) grow(k int, rows []drawn, hist histogram) {
	var total moments
	for _, d := range rows {
		total = moments{total.g + d.g, total.h + d.h}
	}
	if k >= 1<<classify.Depth {
		g.tree.Leaf[k-1<<classify.Depth] = -g.rate * total.g / (total.h + ridge)
		return
	}
	g.split(k, total, hist)
	left := 0
	for i, d := range rows {
		if g.row(d.row)[g.tree.Feature[k]] <= g.splitBin[k] {
			rows[left], rows[i] = d, rows[left]
			left++
		}
	}
	sides := [2][]drawn{rows[:left], rows[left:]}
	var hists [2]histogram
	if 2*k < 1<<classify.Depth {
		// Only the smaller side is counted; the other is what remains.
		small := 0
		if left > len(rows)/2 {
			small = 1
		}
		hists[small], hists[1-small] = g.histogram(sides[small]), hist
		for j := range hist {
			for b := range bins {
				hist[j][b] = hist[j][b].minus(hists[small][j][b])
			}
		}
	}
	g.grow(2*k, sides[0], hists[0])
	g.grow(2*k+1, sides[1], hists[1])
}

func (g *grower) split(k int, total moments, hist histogram) {
	g.tree.Above[k], g.splitBin[k] = math.MaxFloat32, bins
	best := total.gain()
	for j, f := range g.features {
		var left moments
		for b, edge := range g.edges[f] {
			left = moments{left.g + hist[j][b].g, left.h + hist[j][b].h}
			right := total.minus(left)
			if gain := left.gain() + right.gain(); left.h >= minLeaf && right.h >= minLeaf && gain > best {
				best = gain
				g.tree.Feature[k], g.tree.Above[k], g.splitBin[k] = uint8(f), edge, uint8(b)
			}
		}
	}
}
