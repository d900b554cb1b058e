package train

import (
	"math"
	"math/rand/v2"

	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
)

const (
	linearEpochs = 5
	linearRate   = 0.08
	// linearDamping slows the weights of rare tokens, which would otherwise memorise their sites.
	linearDamping = 0.002
)

// adagrad is a linear model in training. It takes one step for each page.
type adagrad struct {
	slots   [classify.Buckets]slot
	touched []uint32
}

type slot struct{ weight, gradient, squares [2]float32 }

func fitLinear(examples []*Example) *classify.Linear {
	a := new(adagrad)
	rng := rand.New(rand.NewPCG(1, 1))
	for range linearEpochs {
		for _, i := range rng.Perm(len(examples)) {
			a.learn(examples[i])
		}
	}
	l := &classify.Linear{Genres: *fitGenres(examples)}
	for t := range l.Blocks {
		for k, w := range a.slots[t].weight {
			l.Blocks[t][k] = quantise(w / classify.WeightUnit)
		}
	}
	return l
}

func (a *adagrad) sum(p *classify.Page, r classify.Range) (sum [2]float32) {
	for _, t := range p.Tokens[r.From:r.To] {
		sum[0] += a.slots[t].weight[0]
		sum[1] += a.slots[t].weight[1]
	}
	return [2]float32{sum[0] * r.Scale(), sum[1] * r.Scale()}
}

func (a *adagrad) blame(p *classify.Page, r classify.Range, errs [2]float32) {
	if errs == [2]float32{} {
		return
	}
	scale := r.Scale()
	for _, t := range p.Tokens[r.From:r.To] {
		g := &a.slots[t].gradient
		if *g == [2]float32{} {
			a.touched = append(a.touched, t)
		}
		g[0] += errs[0] * scale
		g[1] += errs[1] * scale
	}
}

// learn sums the weights down the page's tree, and the errors back up it.
func (a *adagrad) learn(e *Example) {
	const alone, joint = classify.Alone, classify.Joint
	p := e.page
	sums, errs := make([][2]float32, len(p.Elements)), make([][2]float32, len(p.Elements))
	for i := 1; i < len(p.Elements); i++ {
		own, up := a.sum(p, p.Elements[i].Tokens), sums[p.Elements[i].Parent]
		sums[i] = [2]float32{own[0] + up[0], own[1] + up[1]}
	}
	for i := range p.Blocks {
		if e.weights[i] == 0 {
			continue
		}
		b := &p.Blocks[i]
		miss := func(logOdds float32) float32 { return e.weights[i] * (classify.Sigmoid(logOdds) - e.labels[i]) }
		text, markup := a.sum(p, b.Tokens), sums[b.Element]
		both := miss(text[joint] + markup[joint])
		a.blame(p, b.Tokens, [2]float32{alone: miss(text[alone]), joint: both})
		errs[b.Element][alone] += miss(markup[alone])
		errs[b.Element][joint] += both
	}
	for i := len(p.Elements) - 1; i > 0; i-- {
		el := &p.Elements[i]
		a.blame(p, el.Tokens, errs[i])
		errs[el.Parent][0] += errs[i][0]
		errs[el.Parent][1] += errs[i][1]
	}
	for _, t := range a.touched {
		s := &a.slots[t]
		for k, g := range s.gradient {
			s.squares[k] += g * g
			s.weight[k] -= linearRate * g / float32(math.Sqrt(float64(s.squares[k]+linearDamping)))
		}
		s.gradient = [2]float32{}
	}
	a.touched = a.touched[:0]
}
