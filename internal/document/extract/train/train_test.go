package train

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
)

// madeUp returns pages whose two parts only a trained model can tell apart: they differ in one class name.
func madeUp(n int) []*Sample {
	rng := rand.New(rand.NewPCG(1, 0))
	var samples []*Sample
	for i := range n {
		s := &Sample{ID: fmt.Sprint(i), URL: fmt.Sprintf("https://site%d.example/", i), HTML: "<nav>Menu</nav>"}
		for _, part := range rng.Perm(2) {
			var text string
			for range 60 {
				text += string([]rune{'a' + rng.Int32N(26), 'a' + rng.Int32N(26), 'a' + rng.Int32N(26), ' '})
			}
			s.HTML += fmt.Sprintf(`<div class="%s">%s</div>`, []string{"wheat", "chaff"}[part], text)
			if part == 0 {
				s.Text = text
			}
		}
		samples = append(samples, s)
	}
	return samples
}

func TestFitLearnsAndReproduces(t *testing.T) {
	samples := madeUp(130)
	var stored [2][]byte
	for i := range stored {
		var err error
		if stored[i], err = Fit(Label(samples[:120])).MarshalBinary(); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(stored[0], stored[1]) {
		t.Error("two fits to the same pages differ")
	}
	model := new(classify.Model)
	if err := model.UnmarshalBinary(stored[0]); err != nil {
		t.Fatal(err)
	}
	for _, s := range samples[120:] {
		if r := Evaluate(model, s); r.F1() != 1 {
			t.Errorf("unseen page %s: precision %.2f, recall %.2f", s.ID, r.Precision, r.Recall)
		}
	}
	for _, cut := range []int{0, 30, len(stored[0]) - 1} {
		if new(classify.Model).UnmarshalBinary(stored[0][:cut]) == nil {
			t.Errorf("a model cut to %d bytes was accepted", cut)
		}
	}
}

func TestLabels(t *testing.T) {
	const page = `<p>Tides</p><p>Sign in here now</p><p>Our many other sites</p><p>Terms of use</p><p>Help</p><h1>Tides</h1><p>The sea comes in twice a day.</p>`
	for _, c := range []struct {
		sample Sample
		want   []float32
	}{
		{Sample{Text: "Tides\nThe sea comes in twice a day."}, []float32{0, 0, 0, 0, 0, 1, 1}},
		{Sample{With: []string{"comes in twice"}, Without: []string{"Sign in"}}, []float32{0, 0, 0, 0, 0, 0, 1}},
	} {
		c.sample.HTML = page
		if got := Label([]*Sample{&c.sample})[0].labels; !slices.Equal(got, c.want) {
			t.Errorf("got %v, want %v", got, c.want)
		}
	}
	if got := Label([]*Sample{{HTML: page, Text: "Nothing of this is on the page."}}); len(got) != 0 {
		t.Error("a page that lacks its reference was kept for training")
	}
}

func TestMeasures(t *testing.T) {
	s := &Sample{
		Type: "documentation", HTML: "<pre>e\n f</pre><pre>g\n h</pre><pre>not wanted</pre>",
		Text: "a b c d e f g h", With: []string{"A b", "zz"}, Without: []string{"x", "yy"},
	}
	got := Summarize([]Result{score(s, "1. a [b](https://no.example/(x)) ![no](no.png) `c`<br>d\n\n```go\ne\n f\n```\n\nx g h x")})
	want := Summary{Pages: 1, WordF1: 8.0 / 9, GramF1: 0.5, SnippetF1: 0.5, CodeIntact: 1, CodeBlocks: 2}
	if math.Abs(got.WordF1-want.WordF1) < 1e-9 && math.Abs(got.GramF1-want.GramF1) < 1e-9 {
		got.WordF1, got.GramF1 = want.WordF1, want.GramF1
	}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestFoldsKeepHostsTogether(t *testing.T) {
	a, b := Sample{ID: "1", URL: "https://www.a.example/x"}, Sample{ID: "2", URL: "http://a.example/y"}
	if a.Fold(1000) != b.Fold(1000) {
		t.Error("one host is in two folds")
	}
}

func TestLoad(t *testing.T) {
	dir := t.TempDir()
	if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), "truth.jsonl.gz") {
		t.Errorf("an empty folder: %v", err)
	}
	if err := os.Mkdir(filepath.Join(dir, "pages"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{"truth.jsonl.gz": `{"id":"a","text":"é"}`, "pages/a.html.gz": "<p>\xe9</p>"} {
		var buf bytes.Buffer
		w := gzip.NewWriter(&buf)
		fmt.Fprint(w, content)
		w.Close()
		if err := os.WriteFile(filepath.Join(dir, name), buf.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	samples, err := Load(dir)
	if err != nil || len(samples) != 1 || samples[0].HTML != "<p>é</p>" {
		t.Errorf("got %+v, %v", samples, err)
	}
}
