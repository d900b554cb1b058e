package cli

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
)

func TestNarrowedPatternsMatchTheSameTools(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(letters string, most int) (text string) {
		for range 1 + random.IntN(most) {
			text += string(letters[random.IntN(len(letters))])
		}
		return text
	}
	matched := 0
	for range 20000 {
		pattern, prefix, tool := word("ab__**?", 7), word("ab", 2)+"__", word("ab_", 3)
		want := policy.Glob(pattern, prefix+tool)
		if got := slices.ContainsFunc(afterPrefix(pattern, prefix), func(rest string) bool { return policy.Glob(rest, tool) }); got != want {
			t.Fatalf("%q on %q + %q: got %v", pattern, prefix, tool, got)
		}
		if want {
			matched++
		}
	}
	if matched < 1000 {
		t.Errorf("only %d patterns matched", matched)
	}
}
