package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
)

const (
	genreEpochs = 8
	genreRate   = 6
	// rareBoost makes the other kinds heard among the articles, which are two pages in three.
	rareBoost = 3
)

// genre returns the index of the sample's type. An unknown type counts as an article.
func (s *Sample) genre() int {
	types := [classify.GenreCount]string{
		classify.Article: "article", classify.Documentation: "documentation", classify.Forum: "forum", classify.Product: "product",
		classify.Collection: "collection", classify.Listing: "listing", classify.Service: "service",
	}
	return max(slices.Index(types[:], s.Type), 0)
}

// fitGenres fits the softmax by stochastic gradient descent.
func fitGenres(examples []*Example) *classify.Genres {
	features, scales := make([][]uint16, len(examples)), make([]float32, len(examples))
	for i, e := range examples {
		features[i], scales[i] = e.page.Vocabulary()
	}
	weights := new([classify.GenreBuckets][classify.GenreCount]float32)
	rng := rand.New(rand.NewPCG(4, 4))
	for epoch := range genreEpochs {
		rate := genreRate * (1 - float32(epoch)/genreEpochs)
		for _, i := range rng.Perm(len(examples)) {
			var sums [classify.GenreCount]float32
			for _, t := range features[i] {
				for k, w := range &weights[t] {
					sums[k] += w
				}
			}
			errs := classify.Softmax(sums, scales[i])
			errs[examples[i].genre()]--
			step := rate * scales[i]
			if examples[i].genre() != classify.Article {
				step *= rareBoost
			}
			for _, t := range features[i] {
				for k, err := range &errs {
					weights[t][k] -= step * err
				}
			}
		}
	}
	g := new(classify.Genres)
	for t := range g {
		for k, w := range weights[t] {
			g[t][k] = quantise(w / classify.GenreUnit)
		}
	}
	return g
}

func quantise(steps float32) int8 { return int8(min(max(math.Round(float64(steps)), -127), 127)) }
