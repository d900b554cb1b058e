// Command embed measures the built-in encoder beside ONNX Runtime: the same model, the same
// texts, one thread each, in alternating rounds, by CPU time. Tokenizing is included.
//
//	mcpack model pull
//	pip install -r bench/embed/requirements.txt
//	go run ./bench/embed [-python python3] [-tools 300] CATALOGUE.json...
//
// A catalogue is a saved tools/list result: {"tools": [...]}.
package main

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/semantic"
)

//go:embed peer.py
var peerSource string

const (
	rounds = 5
	// minCosine makes sure that both sides did the same work.
	minCosine = 0.999
)

// A job is texts to embed, and how many at once.
type job struct {
	Texts []string `json:"texts"`
	Batch int      `json:"batch"`
}

type result struct {
	Seconds float64     `json:"seconds"`
	Vectors [][]float32 `json:"vectors"`
}

func main() {
	python := flag.String("python", "python3", "a Python that has the packages of requirements.txt")
	limit := flag.Int("tools", 300, "how many tools to index, taken evenly from the catalogues")
	flag.Parse()
	if err := run(*python, *limit, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(python string, limit int, catalogues []string) error {
	documents, err := readTools(catalogues, limit)
	if err != nil {
		return err
	}
	runtime.GOMAXPROCS(1)
	local := semantic.NewLocal(&semantic.LocalOptions{Threads: 1})
	defer local.Close()
	ours := func(j job) (r result, err error) {
		start := cpuTime()
		for batch := range slices.Chunk(j.Texts, j.Batch) {
			vectors, err := local.EmbedDocuments(context.Background(), batch)
			if err != nil {
				return r, err
			}
			r.Vectors = append(r.Vectors, vectors...)
		}
		r.Seconds = (cpuTime() - start).Seconds()
		return r, nil
	}
	theirs, stop, err := startPeer(python)
	if err != nil {
		return err
	}
	defer stop()

	queries := slices.Repeat([]string{
		"take screenshot", "list the open pull requests", "which test broke the nightly build",
		"find every invoice from last March that the customer has not paid yet and send a reminder",
	}, 10)
	fmt.Println("| CPU time a text | mcpack | ONNX Runtime | Ratio | Least cosine |\n|---|---|---|---|---|")
	return errors.Join(
		compare("A query", queries, ours, 1, theirs, 1),
		compare(fmt.Sprintf("Indexing %d tools", len(documents)), documents, ours, 64, theirs, 1, 8, 32),
	)
}

type runner func(job) (result, error)

// compare prints the median time of each side. The peer is given its best batch size.
func compare(name string, texts []string, ours runner, batch int, theirs runner, peerBatches ...int) error {
	var mine []float64
	peer := make([][]float64, len(peerBatches))
	least := 1.0
	for range rounds {
		got, err := ours(job{texts, batch})
		if err != nil {
			return err
		}
		mine = append(mine, got.Seconds)
		for i, size := range peerBatches {
			want, err := theirs(job{texts, size})
			if err != nil {
				return fmt.Errorf("ONNX Runtime: %w", err)
			}
			peer[i], least = append(peer[i], want.Seconds), min(least, leastCosine(got.Vectors, want.Vectors))
		}
	}
	a, b := median(mine), median(slices.MinFunc(peer, func(x, y []float64) int { return cmp.Compare(median(x), median(y)) }))
	each := func(seconds float64) time.Duration {
		return time.Duration(seconds * float64(time.Second) / float64(len(texts))).Round(10 * time.Microsecond)
	}
	fmt.Printf("| %s | %v | %v | %.2f | %.6f |\n", name, each(a), each(b), a/b, least)
	if least < minCosine {
		return fmt.Errorf("%s: the two sides disagree", name)
	}
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func leastCosine(a, b [][]float32) float64 {
	least := 1.0
	for i := range a {
		var cosine float64
		for f := range a[i] {
			cosine += float64(a[i][f]) * float64(b[i][f])
		}
		least = min(least, cosine)
	}
	return least
}

func startPeer(python string) (run runner, stop func(), err error) {
	cmd := exec.Command(python, "-c", peerSource)
	cmd.Stderr = os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, nil, err
	}
	jobs, results := json.NewEncoder(in), json.NewDecoder(out)
	run = func(j job) (r result, err error) {
		if err = jobs.Encode(j); err == nil {
			err = results.Decode(&r)
		}
		return r, err
	}
	return run, func() { in.Close(); _ = cmd.Wait() }, nil
}

// readTools returns about the text that the index embeds for each tool.
func readTools(paths []string, limit int) ([]string, error) {
	var all []string
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var list struct {
			Tools []struct{ Name, Description string }
		}
		if err := json.Unmarshal(data, &list); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for _, t := range list.Tools {
			all = append(all, fmt.Sprintf("%s: %.300s", strings.ReplaceAll(t.Name, "_", " "), t.Description))
		}
	}
	if len(all) == 0 || limit < 1 {
		return nil, errors.New("usage: embed [-python PATH] [-tools N] CATALOGUE.json")
	}
	texts := make([]string, min(limit, len(all)))
	for i := range texts {
		texts[i] = all[i*len(all)/len(texts)]
	}
	return texts, nil
}
