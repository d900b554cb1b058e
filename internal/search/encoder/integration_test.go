//go:build integration

package encoder

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/search/hub"
)

func installed(t testing.TB, repo string) string {
	client, err := hub.FromEnv()
	if err != nil {
		t.Fatal(err)
	}
	dir, ok := client.Find(hub.SentenceTransformer(repo))
	if !ok {
		t.Fatalf("the model is missing; run `mcpack model pull %s`", repo)
	}
	return dir
}

func TestDefaultModelMatchesSentenceTransformers(t *testing.T) {
	cases := readReference(t, "all-MiniLM-L6-v2")
	if testing.Short() { // for an emulator
		cases = cases[:3]
	}
	matchReference(t, load(t, installed(t, hub.DefaultRepo)), cases)
}

func TestMultilingualModelMatchesSentenceTransformers(t *testing.T) {
	if testing.Short() {
		t.Skip("-short is for an emulator, and this model has the same arithmetic as the default")
	}
	matchReference(t, load(t, installed(t, hub.MultilingualRepo)), readReference(t, "paraphrase-multilingual-MiniLM-L12-v2"))
}

func BenchmarkEmbed(b *testing.B) {
	m := load(b, installed(b, hub.DefaultRepo))
	for name, texts := range map[string][]string{
		"query": {"which test broke the nightly build"},
		"words": slices.Repeat([]string{"deployment", "kubernetes"}, 32),
		"tools": slices.Repeat([]string{"git blame", strings.Repeat("Show who last modified each line of a file. ", 6)}, 32),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := m.Embed(b.Context(), texts); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
