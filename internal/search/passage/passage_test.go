package passage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

func of(texts ...Text) func(int) Text { return func(i int) Text { return texts[i] } }

func positions(matches []Match) (order []int) {
	for _, m := range matches {
		order = append(order, m.Passage)
	}
	return order
}

func TestStoredIndexRanksAlike(t *testing.T) {
	text := of(
		Text{Body: "The size of a page is unrelated to how long the server keeps its many kinds of entries around in the shared cache."},
		Text{Title: "Tuning", Body: "The cache size is 64 pages by default."},
		Text{Body: "cache size", Discount: 0.9},
		Text{Body: "Nothing of the kind."},
	)
	words := Words(4, text)
	stored, err := rank.Decode(words.Encode())
	if err != nil {
		t.Fatal(err)
	}
	for _, lookup := range []*rank.Lookup{words.Lookup(), stored} {
		found := NewIndex(lookup, []Page{{End: 2}, {End: 4}}).Search("what is the cahce size in zebras?", text)
		if !slices.Equal(positions(found.Matches), []int{1, 0, 2}) || !slices.Equal(found.Unknown, []string{"zebras"}) || found.Matches[0].Coverage >= 1 {
			t.Errorf("got %+v", found)
		}
	}
	vocabulary, postings := words.Encode()
	for cut := range len(vocabulary) {
		if _, err := rank.Decode(vocabulary[:cut], postings); err == nil {
			t.Errorf("an index that ends after %d bytes was opened", cut)
		}
	}
}

func TestAmongFindsTheVeryString(t *testing.T) {
	const count, wanted = 2 * maxIndexed, 2*maxIndexed - 5
	text := func(i int) Text { return Text{Body: fmt.Sprintf("GET /orders/%d/items/%d -> ok", i, count-i)} }
	if got := Among(fmt.Sprintf("/orders/%d/items/5", wanted), count, text); got[0].Passage != wanted {
		t.Errorf("the best is %+v", got[0])
	}
	if got := Among("->", count, text); len(got) != count {
		t.Errorf("what is no word has %d matches", len(got))
	}
	if got := Among("zebra", 0, text); len(got) != 0 {
		t.Errorf("no passages have %d matches", len(got))
	}
}

// topics is a model that knows one meaning.
type topics struct{ err error }

func (topics) EmbedQuery(context.Context, string) ([]float32, error) { return []float32{1, 0}, nil }

func (m topics) EmbedDocuments(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		vectors = append(vectors, []float32{float32(strings.Count(text, "near")), 1})
	}
	return vectors, m.err
}

func TestReorder(t *testing.T) {
	text := of(Text{Body: "far"}, Text{Body: "near"}, Text{Body: "near, but with few of the words"})
	matches := []Match{{Passage: 0, Score: 10}, {Passage: 1, Score: 9}, {Passage: 2, Score: 1}}
	if err := Reorder(t.Context(), topics{errors.New("broken")}, "q", matches, text); err == nil || matches[0].Passage != 0 {
		t.Errorf("a broken model gave %v and %v", err, matches)
	}
	if err := Reorder(t.Context(), topics{}, "q", matches, text); err != nil || !slices.Equal(positions(matches), []int{1, 0, 2}) {
		t.Errorf("got %v and %v", err, matches)
	}
}
