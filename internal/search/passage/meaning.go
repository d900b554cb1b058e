package passage

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/mcpack-dev/mcpack/internal/base/str"
)

const (
	// reordered is how many matches a model reads, and embeddedBytes how much of each: a local one takes tens of milliseconds over a passage.
	reordered, embeddedBytes = 24, 700
	// meaningLift is what the nearest of them in meaning gains over the farthest.
	meaningLift = 0.8
)

// An Embedder turns text into vectors that are near when the meanings are.
type Embedder interface {
	EmbedQuery(ctx context.Context, text string) ([]float32, error)
	EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error)
}

// Reorder lifts those of the best matches that are near the query in meaning. On an error it changes nothing.
func Reorder(ctx context.Context, model Embedder, query string, matches []Match, text func(i int) Text) error {
	matches = matches[:min(len(matches), reordered)]
	if len(matches) < 2 {
		return nil
	}
	texts := make([]string, len(matches))
	for i, m := range matches {
		t := text(m.Passage)
		texts[i] = str.Head(t.Title+"\n"+t.Body, embeddedBytes)
	}
	wanted, err := model.EmbedQuery(ctx, query)
	if err != nil {
		return err
	}
	vectors, err := model.EmbedDocuments(ctx, texts)
	if err != nil {
		return err
	}
	if len(vectors) != len(texts) || slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) != len(wanted) }) {
		return errors.New("the embedder's vectors do not fit the texts")
	}
	nearness := make([]float64, len(vectors))
	for i, v := range vectors {
		nearness[i] = cosine(wanted, v)
	}
	low, high := slices.Min(nearness), slices.Max(nearness)
	if high > low {
		for i := range matches {
			matches[i].Score *= 1 + meaningLift*(nearness[i]-low)/(high-low)
		}
		sortMatches(matches)
	}
	return nil
}

func cosine(a, b []float32) float64 {
	var dot, aa, bb float64
	for i := range a {
		dot, aa, bb = dot+float64(a[i]*b[i]), aa+float64(a[i]*a[i]), bb+float64(b[i]*b[i])
	}
	return dot / max(math.Sqrt(aa*bb), math.SmallestNonzeroFloat32)
}
