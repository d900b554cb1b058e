// Command search measures search_tools in one process, and fits the weights of its ranking.
//
//	go run ./bench/search [-semantic] [-fit] SET...
//
// A SET is FOLDER[,QUERIES[,WEIGHT]]. The folder has servers/NAME.json, each a tools/list result, and
// queries.jsonl, with lines of {"query", "expect": ["NAME__TOOL"]}. Besides asking each query of the whole
// catalogue, it takes away the servers of the expected tools and asks again: then nothing should fit.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/dense"
	"github.com/mcpack-dev/mcpack/internal/discovery/relevance"
	"github.com/mcpack-dev/mcpack/semantic"
)

func main() {
	byMeaning := flag.Bool("semantic", false, "rank with the default model, which must be installed")
	plain := flag.Bool("endpoint", false, "use the model as an endpoint would be, without matching word to word")
	fitting := flag.Bool("fit", false, "print the weights that suit the sets, for internal/discovery/relevance/weights.go")
	whole := flag.Bool("whole", false, "leave no server out, which is much faster")
	misses := flag.Bool("misses", false, "print the queries that are answered wrongly")
	cache := flag.String("cache", filepath.Join(os.TempDir(), "mcpack-bench-vectors"), "where vectors are kept between runs")
	flag.Parse()

	model := remembering{semantic.NewLocal(&semantic.LocalOptions{CacheDir: *cache})}
	mode, embedder := relevance.ByKeyword, dense.Embedder(nil)
	if *plain {
		mode, embedder = relevance.ByMeaning, struct{ dense.Embedder }{model}
	} else if *byMeaning {
		mode, embedder = relevance.ByWords, model
	}
	var sets []*set
	for _, arg := range flag.Args() {
		s, err := load(arg)
		if err != nil {
			log.Fatal(err)
		}
		if embedder != nil {
			s.index = dense.New(embedder, nil)
			if err := s.index.Wait(context.Background(), s.all.Tools); err != nil {
				log.Fatal(err)
			}
		}
		sets = append(sets, s)
	}
	if *fitting {
		fit(sets, mode)
		return
	}
	fmt.Println("set                   n  hit@1  hit@5  schema  first has one  tokens  no fit: served  unserved (n)  left out (n)")
	for _, s := range sets {
		measure(s, discovery.New(discovery.Config{Semantic: s.index}), *whole, *misses)
	}
}

// remembering keeps the vectors of queries too, as each is asked of several catalogues.
type remembering struct{ *semantic.Local }

func (r remembering) EmbedWords(ctx context.Context, words []string) ([][]float32, error) {
	return r.EmbedDocuments(ctx, words)
}

func (r remembering) EmbedQuery(ctx context.Context, text string) ([]float32, error) {
	vectors, err := r.EmbedDocuments(ctx, []string{text}) // the default model has no prefixes
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

// A share counts how often something holds.
type share struct{ yes, n int }

func (s *share) add(yes bool) {
	if s.n++; yes {
		s.yes++
	}
}

func (s share) String() string { return fmt.Sprintf("%5.1f", 100*float64(s.yes)/float64(max(s.n, 1))) }

func measure(s *set, engine *discovery.Engine, whole, misses bool) {
	var first, five, schema, carried, served, unserved, leftOut share
	chars, caller := 0, discovery.Caller{Legacy: true, Connection: discovery.NewConnection()}
	for _, t := range s.trials(false) {
		if whole && t.catalog != s.all {
			continue
		}
		reply := engine.View(t.catalog, caller).Search(context.Background(), discovery.Query{Text: t.Query, Refresh: true})
		var names []string
		for _, found := range reply.Tools {
			names = append(names, found.Name)
		}
		for _, m := range reply.More {
			names = append(names, m.Name)
		}
		at, empty := slices.IndexFunc(names, t.wants), len(reply.Tools) == 0
		switch {
		case t.catalog != s.all:
			leftOut.add(empty)
		case len(t.Expect) == 0:
			unserved.add(empty)
		default:
			first.add(at == 0)
			five.add(at >= 0 && at < 5)
			schema.add(at >= 0 && at < len(reply.Tools) && reply.Tools[at].Schema != nil)
			carried.add(!empty && reply.Tools[0].Schema != nil)
			served.add(empty)
			chars += utf8.RuneCountInString(reply.Text())
		}
		if misses && (t.served == empty || t.served && at != 0) {
			fmt.Printf("  %q, served %t, no fit %t, at %d: %v\n", t.Query, t.served, empty, at, names)
		}
	}
	fmt.Printf("%-18s %4d  %v  %v   %v          %v  %6d           %v     %v (%d)    %v (%d)\n", s.name, first.n, first, five, schema, carried, chars/4/max(first.n, 1), served, unserved, unserved.n, leftOut, leftOut.n)
}
