//go:build !purego

package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFixedTilesGiveTheSameBits(t *testing.T) {
	if !vectorized() {
		t.Skip("this processor lacks AVX2")
	}
	const rows, depth, panels = 31, 96, 3
	r := rand.New(rand.NewPCG(1, 2))
	w, bias := random(r, rows*depth), random(r, rows)
	var f fixedPoint
	f.load(randomPanel(r, panels*depth), depth)
	want := make(Panel, panels*rows)
	if !f.apply(want, w, bias) {
		t.Fatal("the work was declined")
	}
	t.Log("tiles:", len(fixedTiles()))
	for i, tile := range fixedTiles() {
		got := make(Panel, len(want))
		f.tile = tile
		f.apply(got, w, bias)
		if !slices.Equal(got, want) {
			t.Errorf("tile %d differs from the first", i)
		}
	}
}
