// Results measures how often a preview and one read_result hold the answer to a
// question about a large result, and what they cost.
//
// It runs real programs for the results. The read is a query whose text is the
// question, word for word, so it owes nothing to the answer, and it is always
// paid for. The baseline is the start of the result, cut to the same cost.
//
// The questions and answers in questions.jsonl are model-labelled, on Debian 12
// with Go 1.26, Node 20, Python 3.11 and Rust 1.95. One whose answer is not in a
// program's output on your machine is reported and left out.
//
//	go run ./bench/results [-cache DIR] [-half dev|held-out] [-show NAME] [-model]
package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/tokens"
	"github.com/mcpack-dev/mcpack/internal/results"
	"github.com/mcpack-dev/mcpack/semantic"
)

//go:embed questions.jsonl
var questionLines string

const budget = 8000

type question struct{ Result, Question, Answer string }

func main() {
	cache := flag.String("cache", "", "keep the programs' results in this `folder`, and reuse them")
	only := flag.String("half", "", "run only `dev` or held-out")
	show := flag.String("show", "", "print what the model gets for the result of this `name`")
	withModel := flag.Bool("model", false, "reorder with the installed embedding model")
	flag.Parse()
	shrinker := results.New(store{}, nil)
	if *withModel {
		shrinker = shrinker.WithModel(semantic.NewLocal(nil))
	}
	log.SetFlags(0)

	questions := map[string][]question{}
	for line := range strings.Lines(questionLines) {
		var q question
		if err := json.Unmarshal([]byte(line), &q); err != nil {
			log.Fatal(err)
		}
		questions[q.Result] = append(questions[q.Result], q)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "result\thalf\ttokens\tpreview\tread\tin preview\tfound\thead")
	halves := map[string][]trial{}
	for i, p := range programs {
		half := []string{"dev", "held-out"}[i%2]
		if *only != "" && half != *only || *show != "" && p.name != *show {
			continue
		}
		result, err := p.result(*cache)
		if err != nil {
			log.Printf("left out: %s: %v", p.name, err)
			continue
		}
		for _, q := range questions[p.name] {
			t, err := try(shrinker, p, result, q)
			if err != nil {
				log.Printf("left out: %s: %v", p.name, err)
				continue
			}
			if *show != "" {
				fmt.Printf("%s\n\n=== %s (%s)\n%s\n\n", t.previewText, q.Question, q.Answer, t.readText)
			}
			fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%v\t%v\t%v\n", p.name, half, t.whole, t.preview, t.read, t.inPreview, t.found, t.inHead)
			halves[half], halves["all"] = append(halves[half], t), append(halves["all"], t)
		}
	}
	fmt.Fprintln(table, "\nhalf\tresults\tquestions\tin preview\tfound\thead\tsaved\tmedian saved\tsaved ≥ 90%\tmedian preview")
	for _, half := range slices.Sorted(maps.Keys(halves)) {
		fmt.Fprintf(table, "%s\t%s\n", half, summary(halves[half]))
	}
	if err := table.Flush(); err != nil {
		log.Fatal(err)
	}
}

// A trial is the outcome of one question.
type trial struct {
	name                     string
	previewText, readText    string
	whole, preview, read     int
	inPreview, found, inHead bool
}

func try(shrinker *results.Shrinker, p program, result json.RawMessage, q question) (trial, error) {
	whole := textOf(result)
	if !strings.Contains(whole, q.Answer) {
		return trial{}, fmt.Errorf("%q is not in the output", q.Answer)
	}
	ctx := context.Background()
	preview := shrinker.Shrink(ctx, results.Call{Tool: p.tool, Arguments: json.RawMessage(p.args), Budget: budget}, result)
	if preview.ID == "" {
		return trial{}, fmt.Errorf("it is within %d tokens", budget)
	}
	read := shrinker.Read(ctx, "", rawjson.Must(map[string]string{"id": preview.ID, "query": q.Question}), nil, budget)

	t := trial{name: p.name, previewText: textOf(preview.Result), readText: textOf(read.Result)}
	t.whole, t.preview, t.read = tokens.Count(whole), tokens.Count(t.previewText), tokens.Count(t.readText)
	t.inPreview = holds(t.previewText, q.Answer)
	t.found = t.inPreview || holds(t.readText, q.Answer)
	t.inHead = holds(whole[:tokens.Fit(whole, t.preview+t.read)], q.Answer)
	return t, nil
}

// holds ignores white space, which compact JSON and Markdown change.
func holds(text, answer string) bool {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	return strings.Contains(squeeze(text), squeeze(answer))
}

func textOf(result json.RawMessage) string {
	var texts []string
	for _, block := range rawjson.ObjectOf(result).Array("content") {
		texts = append(texts, rawjson.ObjectOf(block).Text("text"))
	}
	return strings.Join(texts, "\n")
}

func summary(trials []trial) string {
	share := func(counts func(trial) bool) string {
		n := len(slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return !counts(t) }))
		return fmt.Sprintf("%d (%.1f%%)", n, 100*float64(n)/float64(len(trials)))
	}
	saved := func(t trial) float64 { return 100 - 100*float64(t.preview+t.read)/float64(t.whole) }
	var total trial
	var savings []float64
	var previews []int
	names := map[string]bool{}
	for _, t := range trials {
		total.whole, total.preview, total.read = total.whole+t.whole, total.preview+t.preview, total.read+t.read
		savings, previews, names[t.name] = append(savings, saved(t)), append(previews, t.preview), true
	}
	slices.Sort(savings)
	slices.Sort(previews)
	return fmt.Sprintf("%d\t%d\t%s\t%s\t%s\t%.1f%%\t%.1f%%\t%s\t%d", len(names), len(trials),
		share(func(t trial) bool { return t.inPreview }), share(func(t trial) bool { return t.found }),
		share(func(t trial) bool { return t.inHead }), saved(total), savings[len(trials)/2],
		share(func(t trial) bool { return saved(t) >= 90 }), previews[len(trials)/2])
}

// A store holds one caller's results in memory.
type store map[string][]byte

func (s store) PutResult(_ context.Context, _, id string, body []byte) error {
	s[id] = body
	return nil
}

func (s store) GetResult(_ context.Context, _, id string) ([]byte, bool, error) {
	body, found := s[id]
	return body, found, nil
}
