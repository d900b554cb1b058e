// Command train-extractor trains the main-content classifier and cross-validates the extractor.
//
//	train-extractor -o internal/document/extract/weights.bin CORPUS...
//	train-extractor -folds 5 CORPUS...
//	train-extractor -numbers CORPUS...
//
// See docs/extraction.md for the corpora and their format.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"text/tabwriter"

	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
	"github.com/mcpack-dev/mcpack/internal/document/extract/train"
)

type config struct {
	output, models, dump string
	folds, worst         int
	numbers              bool
	corpora              []string
}

func main() {
	var c config
	flag.StringVar(&c.output, "o", "", "train on every page and write the weights to this `file`")
	flag.IntVar(&c.folds, "folds", 0, "cross-validate by host, in this `many` folds")
	flag.StringVar(&c.models, "models", "", "keep each fold's model in this `folder` and reuse it, for work on the rules")
	flag.StringVar(&c.dump, "dump", "", "write each page's cross-validated Markdown to this `folder`")
	flag.IntVar(&c.worst, "worst", 0, "list this `many` pages with the lowest word F1")
	flag.BoolVar(&c.numbers, "numbers", false, "only list the numbers in the Markdown that their pages do not show")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: train-extractor [-o FILE] [-folds N] [-numbers] CORPUS...")
		flag.PrintDefaults()
	}
	flag.Parse()
	if c.corpora = flag.Args(); len(c.corpora) == 0 || c.output == "" && c.folds < 2 && !c.numbers {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(c, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "train-extractor:", err)
		os.Exit(1)
	}
}

func run(c config, out io.Writer) error {
	var samples []*train.Sample
	for _, dir := range c.corpora {
		loaded, err := train.Load(dir)
		if err != nil {
			return err
		}
		samples = append(samples, loaded...)
	}
	if c.numbers {
		return checkNumbers(samples, out)
	}
	// The order of the arguments must not change the weights.
	slices.SortStableFunc(samples, func(a, b *train.Sample) int { return cmp.Compare(a.Corpus, b.Corpus) })
	examples := sync.OnceValue(func() []*train.Example { return train.Label(samples) })
	if c.folds >= 2 {
		results, err := crossValidate(c, samples, examples)
		if err != nil {
			return err
		}
		if err := report(out, results, c.worst); err != nil {
			return err
		}
	}
	if c.output == "" {
		return nil
	}
	return save(train.Fit(examples()), c.output)
}

// crossValidate scores each page with a model of which no part has seen the page's host.
func crossValidate(c config, samples []*train.Sample, examples func() []*train.Example) ([]train.Result, error) {
	var results []train.Result
	for fold := range c.folds {
		model, err := foldModel(c, fold, examples)
		if err != nil {
			return nil, err
		}
		for _, s := range samples {
			if s.Fold(c.folds) != fold {
				continue
			}
			r := train.Evaluate(model, s)
			results = append(results, r)
			if c.dump != "" {
				if err := write(filepath.Join(c.dump, s.Corpus, s.ID+".md"), []byte(r.Markdown)); err != nil {
					return nil, err
				}
			}
		}
	}
	return results, nil
}

func foldModel(c config, fold int, examples func() []*train.Example) (*classify.Model, error) {
	fit := func() *classify.Model {
		return train.Fit(slices.DeleteFunc(slices.Clone(examples()), func(e *train.Example) bool { return e.Fold(c.folds) == fold }))
	}
	if c.models == "" {
		return fit(), nil
	}
	path := filepath.Join(c.models, fmt.Sprintf("fold-%d-of-%d.bin", fold+1, c.folds))
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		model := fit()
		return model, save(model, path)
	}
	if err != nil {
		return nil, err
	}
	model := new(classify.Model)
	return model, model.UnmarshalBinary(data)
}

func save(model *classify.Model, path string) error {
	data, err := model.MarshalBinary()
	if err != nil {
		return err
	}
	return write(path, data)
}

func write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

func report(out io.Writer, results []train.Result, worst int) error {
	groups := map[string][]train.Result{}
	var withText []train.Result
	for _, r := range results {
		groups[r.Corpus] = append(groups[r.Corpus], r)
		groups[r.Corpus+"/"+r.Type] = append(groups[r.Corpus+"/"+r.Type], r)
		if r.Text != "" {
			withText = append(withText, r)
		}
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "pages\tn\tword F1\t4-gram F1\tsnippet F1\tlost half\tcode intact")
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		group := groups[name]
		if corpus := group[0].Corpus; name != corpus && len(group) == len(groups[corpus]) {
			continue
		}
		s := train.Summarize(group)
		hasText := slices.ContainsFunc(group, func(r train.Result) bool { return r.Text != "" })
		fmt.Fprintf(w, "%s\t%d\t%s\t%s\t%s\t%s\t%s\n", name, s.Pages,
			figure(hasText, "%.4f", s.WordF1), figure(hasText, "%.4f", s.GramF1), figure(s.SnippetF1 > 0, "%.4f", s.SnippetF1),
			figure(hasText, "%.1f%%", 100*s.LostHalf), figure(s.CodeBlocks > 0, "%d of %d", s.CodeIntact, s.CodeBlocks))
	}
	slices.SortFunc(withText, func(a, b train.Result) int { return cmp.Compare(a.F1(), b.F1()) })
	for _, r := range withText[:min(worst, len(withText))] {
		fmt.Fprintf(w, "%s/%s\t%s\tprecision %.2f\trecall %.2f\n", r.Corpus, r.ID, r.Type, r.Precision, r.Recall)
	}
	return w.Flush()
}

func figure(applies bool, format string, args ...any) string {
	if !applies {
		return "-"
	}
	return fmt.Sprintf(format, args...)
}
