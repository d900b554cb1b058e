package train

import (
	"math/rand/v2"

	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
)

const (
	// innerFolds is how many linear models are fitted to score pages that they have not seen.
	innerFolds = 4
	// The number of trees trades accuracy for the time that every page takes.
	firstTrees, firstRate = 40, 0.2
	lastTrees, lastRate   = 240, 0.06
	// fullRow is the weight from which a block is always a training row. Lighter ones are drawn by lot.
	fullRow = 0.006
)

// state is an example with the scores of the rounds so far.
type state struct {
	*Example
	priors classify.Priors
	scores []float32
}

// Fit trains a model. The same examples always give the same model.
//
// Each round learns from the scores that the round before gave to hosts it had
// not seen, since those are the scores that it will get in use.
func Fit(examples []*Example) *classify.Model {
	m := &classify.Model{Linear: fitLinear(examples)}
	states := make([]state, len(examples))
	for fold := range innerFolds {
		var others []*Example
		for _, e := range examples {
			if e.innerFold() != fold {
				others = append(others, e)
			}
		}
		linear := fitLinear(others)
		for i, e := range examples {
			if e.innerFold() == fold {
				priors := linear.Priors(e.page)
				states[i] = state{e, priors, priors.Probabilities()}
			}
		}
	}

	// The first round is the mean of two forests, each fitted to half of the hosts.
	var halves [2][]state
	for _, s := range states {
		halves[s.innerFold()%2] = append(halves[s.innerFold()%2], s)
	}
	forests := [2]classify.Forest{fitForest(halves[0], 0, firstTrees, firstRate), fitForest(halves[1], 0, firstTrees, firstRate)}
	for i, s := range states {
		states[i].scores = forests[1-s.innerFold()%2].Refine(s.scene(), 0)
		states[i].Example = s.weighedAt(states[i].scores)
	}
	m.First = append(forests[0], forests[1]...)
	for i := range m.First {
		for leaf := range m.First[i].Leaf {
			m.First[i].Leaf[leaf] /= 2
		}
	}
	m.Last = fitForest(states, classify.Settled, lastTrees, lastRate)
	return m
}

func (e *Example) innerFold() int { return int(e.hostHash() >> 12 % innerFolds) }

func (s state) scene() *classify.Scene { return classify.NewScene(s.page, s.priors, s.scores) }

func fitForest(states []state, floor float32, trees int, rate float32) classify.Forest {
	rng := rand.New(rand.NewPCG(3, 3))
	var rows, labels, weights []float32
	for _, s := range states {
		scene := s.scene()
		for i, weight := range s.weights {
			if s.scores[i] >= floor && rng.Float32()*fullRow < weight {
				rows = scene.Features(rows, i)
				labels, weights = append(labels, s.labels[i]), append(weights, max(weight, fullRow))
			}
		}
	}
	if len(labels) == 0 {
		return nil
	}
	return newTable(rows, labels, weights).boost(trees, rate)
}
