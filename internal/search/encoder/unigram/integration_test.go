//go:build integration

package unigram

import (
	"path/filepath"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/search/hub"
)

func TestMultilingualTokenizerMatchesHuggingFace(t *testing.T) {
	client, err := hub.FromEnv()
	if err != nil {
		t.Fatal(err)
	}
	dir, ok := client.Find(hub.SentenceTransformer(hub.MultilingualRepo))
	if !ok {
		t.Fatalf("the model is missing; run `mcpack model pull %s`", hub.MultilingualRepo)
	}
	matchReference(t, parse(t, filepath.Join(dir, "tokenizer.json")), "testdata/paraphrase-multilingual-MiniLM-L12-v2.json")
}
