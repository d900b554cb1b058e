package train

import (
	"math"
	"math/rand/v2"

	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
)

const (
	linearEpochs = 5
	linearRate   = 0.06
	// dropShare of the tokens are hidden at each step, as a new site has many that the model never saw.
	dropShare = 0.25
	// linearDamping slows the weights of rare tokens, which would otherwise memorise their sites.
	linearDamping = 0.002
)

// adagrad is a linear model in training. It takes one step for each page.
type adagrad struct {
	slots   [classify.Buckets]slot
	touched []uint32
	lot     uint32 // decides which tokens the current page goes without
}

// heads holds a number for each of a token's weights.
type heads [classify.Heads]float32

func (h *heads) add(o *heads, scale float32) {
	h[0], h[1], h[2], h[3] = h[0]+o[0]*scale, h[1]+o[1]*scale, h[2]+o[2]*scale, h[3]+o[3]*scale
}

type slot struct{ weight, gradient, squares heads }

func fitLinear(examples []*Example) *classify.Linear {
	a := new(adagrad)
	rng := rand.New(rand.NewPCG(1, 1))
	for range linearEpochs {
		for _, i := range rng.Perm(len(examples)) {
			a.lot = rng.Uint32() | 1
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

func (a *adagrad) drops(token uint32) bool { return token*a.lot < dropShare*(1<<32) }

func (a *adagrad) sum(p *classify.Page, r classify.Range) (sum heads) {
	scale := r.Scale() / (1 - dropShare)
	for _, t := range p.Tokens[r.From:r.To] {
		if a.drops(t) {
			continue
		}
		sum.add(&a.slots[t].weight, scale)
	}
	return sum
}

func (a *adagrad) blame(p *classify.Page, r classify.Range, errs heads) {
	if errs == (heads{}) {
		return
	}
	scale := r.Scale() / (1 - dropShare)
	for _, t := range p.Tokens[r.From:r.To] {
		if a.drops(t) {
			continue
		}
		g := &a.slots[t].gradient
		if *g == (heads{}) {
			a.touched = append(a.touched, t)
		}
		g.add(&errs, scale)
	}
}

// learn sums the weights down the page's tree, and the errors back up it.
func (a *adagrad) learn(e *Example) {
	const alone, joint = classify.Alone, classify.Joint
	special := joint
	switch e.genre() {
	case classify.Product:
		special = classify.OnProduct
	case classify.Collection, classify.Listing:
		special = classify.OnGrid
	}
	p := e.page
	sums, errs := make([]heads, len(p.Elements)), make([]heads, len(p.Elements))
	for i := 1; i < len(p.Elements); i++ {
		sums[i] = a.sum(p, p.Elements[i].Tokens)
		sums[i].add(&sums[p.Elements[i].Parent], 1)
	}
	for i := range p.Blocks {
		if e.weights[i] == 0 {
			continue
		}
		b := &p.Blocks[i]
		miss := func(logOdds float32) float32 { return e.weights[i] * (classify.Sigmoid(logOdds) - e.labels[i]) }
		text, markup := a.sum(p, b.Tokens), sums[b.Element]
		both := miss(text[joint] + markup[joint])
		own := heads{alone: miss(text[alone]), joint: both}
		if special != joint {
			own[special] = miss(text[joint] + markup[joint] + text[special] + markup[special])
		}
		a.blame(p, b.Tokens, own)
		own[alone] = miss(markup[alone])
		errs[b.Element].add(&own, 1)
	}
	for i := len(p.Elements) - 1; i > 0; i-- {
		el := &p.Elements[i]
		a.blame(p, el.Tokens, errs[i])
		errs[el.Parent].add(&errs[i], 1)
	}
	for _, t := range a.touched {
		s := &a.slots[t]
		for k, g := range s.gradient {
			if g == 0 {
				continue
			}
			s.squares[k] += g * g
			s.weight[k] -= linearRate * g / float32(math.Sqrt(float64(s.squares[k]+linearDamping)))
		}
		s.gradient = heads{}
	}
	a.touched = a.touched[:0]
}
