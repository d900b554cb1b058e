package encoder

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

type reference struct {
	Text   string
	IDs    []int32
	Vector []float32
}

func readReference(t *testing.T, name string) (cases []reference) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".json"))
	if err == nil {
		err = json.Unmarshal(data, &cases)
	}
	if err != nil || len(cases) == 0 {
		t.Fatalf("no reference: %v", err)
	}
	return cases
}

func load(t testing.TB, dir string) *Model {
	t.Helper()
	m, err := Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { m.Close() })
	return m
}

// matchReference compares each value, which is far stricter than a cosine.
func matchReference(t *testing.T, m *Model, cases []reference) {
	t.Helper()
	const tolerance = 5e-4 // the reference has four decimals, and x86 multiplies in 16 bits
	var texts []string
	for _, c := range cases {
		texts = append(texts, c.Text)
	}
	vectors, err := m.Embed(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range cases {
		if ids := m.tokenizer.Encode(c.Text, m.maxTokens); !slices.Equal(ids, c.IDs) {
			t.Errorf("%.40q: ids %v, want %v", c.Text, ids, c.IDs)
		}
		if !slices.EqualFunc(vectors[i], c.Vector, func(a, b float32) bool { return math.Abs(float64(a-b)) < tolerance }) {
			t.Errorf("%.40q: vector %v…, want %v…", c.Text, vectors[i][:4], c.Vector[:4])
		}
	}
}

// tinyWith copies the tiny model, and changes one file.
func tinyWith(t *testing.T, name string, change func(string) string) string {
	t.Helper()
	dir := t.TempDir()
	err := os.CopyFS(dir, os.DirFS("testdata/tiny"))
	old, _ := os.ReadFile(filepath.Join(dir, name)) // empty for a new file
	if err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(change(string(old))), 0o600)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func replace(old, text string) func(string) string {
	return func(s string) string { return strings.Replace(s, old, text, 1) }
}

func TestMatchesSentenceTransformers(t *testing.T) {
	matchReference(t, load(t, "testdata/tiny"), readReference(t, "tiny"))
	for _, pooling := range []string{`{"pooling_mode": "cls"}`, `{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}`} {
		dir := tinyWith(t, "1_Pooling/config.json", func(string) string { return pooling })
		matchReference(t, load(t, dir), readReference(t, "tiny-cls"))
	}
}

func TestVectorDoesNotDependOnBatchOrGoroutine(t *testing.T) {
	m := load(t, "testdata/tiny")
	var texts []string
	for i := range 40 {
		texts = append(texts, strings.Repeat("list the ", i%23)+"file")
	}
	together, err := m.Embed(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	var wg sync.WaitGroup
	for i, text := range texts {
		wg.Go(func() {
			if alone, err := m.Embed(t.Context(), []string{text}); err != nil || !slices.Equal(alone[0], together[i]) {
				t.Errorf("text %d differs on its own (error %v)", i, err)
			}
		})
	}
	wg.Wait()
}

func TestLoadRefusesBadModels(t *testing.T) {
	for _, c := range []struct {
		file        string
		change      func(string) string
		want        string
		unsupported bool
	}{
		{"config.json", replace(`"bert"`, `"mpnet"`), `model type "mpnet"`, true},
		{"config.json", replace(`"gelu"`, `"relu"`), `activation "relu"`, true},
		{"config.json", replace(`"num_attention_heads": 2`, `"num_attention_heads": 0`), "sizes", false},
		{"config.json", replace(`"num_hidden_layers": 2`, `"num_hidden_layers": 2000000000`), "layer.2.attention.self.query.weight is missing", false},
		{"config.json", replace(`"hidden_size": 20`, `"hidden_size": 40`), "has shape", false},
		{"config.json", replace(`{`, `<html>`), "config.json", false},
		{"modules.json", replace("models.Pooling", "models.Dense"), "Dense", true},
		{"1_Pooling/config.json", replace("mean_tokens", "max_tokens"), `pooling "max_tokens"`, true},
		{"tokenizer.json", replace("BertNormalizer", "Precompiled"), "WordPiece", true},
		{"tokenizer.json", replace(`"a":5`, `"a":5000`), "more tokens", false},
		{WeightsFile, func(s string) string { return s[:len(s)/2] }, "cut short", false},
		{WeightsFile, func(string) string { return "" }, "cut short", false},
		{WeightsFile, func(string) string { return "version https://git-lfs.github.com/spec/v1" }, "not a safetensors file", false},
	} {
		_, err := Load(tinyWith(t, c.file, c.change))
		if err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, errors.ErrUnsupported) != c.unsupported {
			t.Errorf("%s: error %v, want %q", c.file, err, c.want)
		}
	}
}

func TestDigestCoversWhatChangesTheOutput(t *testing.T) {
	original := load(t, "testdata/tiny").Digest()
	if load(t, tinyWith(t, "README.md", replace("", "notes"))).Digest() != original {
		t.Error("a copy has another digest")
	}
	for file, change := range map[string]func(string) string{
		"sentence_bert_config.json": replace("48", "32"),
		"tokenizer.json":            replace(`"lowercase":true`, `"lowercase":false`),
		WeightsFile:                 func(s string) string { return s[:len(s)-4] + "\x00\x00\x00\x00" },
	} {
		if load(t, tinyWith(t, file, change)).Digest() == original {
			t.Errorf("the digest ignores %s", file)
		}
	}
}

func TestDamagedWeightsAreAnError(t *testing.T) {
	nans := tinyWith(t, WeightsFile, func(s string) string { return s[:len(s)-12000] + strings.Repeat("\xff", 12000) })
	if _, err := load(t, nans).Embed(t.Context(), []string{"file"}); err == nil {
		t.Error("weights that are not numbers gave a vector")
	}
}

func TestWeightsTruncatedInUseAreAnError(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mapped file cannot be truncated")
	} else if testing.Short() {
		t.Skip("-short is for qemu-user, which does not report the address of a fault")
	}
	dir := tinyWith(t, "README.md", replace("", "notes"))
	m := load(t, dir)
	if err := os.Truncate(filepath.Join(dir, WeightsFile), 0); err != nil {
		t.Fatal(err)
	}
	if _, err := m.Embed(t.Context(), []string{"file"}); err == nil {
		t.Error("truncated weights gave a vector")
	}
}

func TestEmbedStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := load(t, "testdata/tiny").Embed(ctx, []string{"file"}); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v", err)
	}
}
