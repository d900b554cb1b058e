//go:build integration

package encoder

import (
	"testing"

	"github.com/mcpack-dev/mcpack/internal/search/hub"
)

func TestDefaultModelMatchesSentenceTransformers(t *testing.T) {
	client, err := hub.FromEnv()
	if err != nil {
		t.Fatal(err)
	}
	dir, ok := client.Find(hub.SentenceTransformer(hub.DefaultRepo))
	if !ok {
		t.Fatal("the default model is missing; run `mcpack model pull`")
	}
	cases := readReference(t, "all-MiniLM-L6-v2")
	if testing.Short() { // for an emulator
		cases = cases[:3]
	}
	matchReference(t, load(t, dir), cases)
}
