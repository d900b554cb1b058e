// Command learn simulates a returning user, to measure what the ranking gains by learning.
//
//	go run ./bench/learn [-model] SET
//
// SET has servers/*.json and queries.jsonl. The user has the needs of needs.txt, asks for each
// in turn in words not used before, and then calls the tool, by its name if it was no hit. Each
// wording gets each place in the order once. The last three rounds are scored, and then those of
// the set's queries that are for other tools.
package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/cli/report"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/dense"
	"github.com/mcpack-dev/mcpack/semantic"
)

//go:embed needs.txt
var needsText string

const wordings, unscored = 6, 3

func main() {
	model := flag.Bool("model", false, "rank with the default model too")
	cache := flag.String("cache", "", "a folder for the model's vectors")
	flag.Parse()
	if err := run(context.Background(), flag.Arg(0), *model, *cache); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, set string, model bool, cache string) error {
	c, err := load(set)
	if err != nil {
		return err
	}
	others, err := report.ReadCases(filepath.Join(set, "queries.jsonl"))
	if err != nil {
		return err
	}
	var needs [][]string
	for _, line := range strings.Split(strings.TrimSpace(needsText), "\n")[1:] {
		need := strings.Split(line, " | ")
		if c.Tools.Lookup(need[0]) == nil {
			return fmt.Errorf("the set has no tool %s", need[0])
		}
		needs = append(needs, need)
		others = slices.DeleteFunc(others, func(q report.Case) bool { return len(q.Expect) == 0 || slices.Contains(q.Expect, need[0]) })
	}
	var cfg discovery.Config
	if model {
		cfg.Semantic = dense.New(&memo{Local: semantic.NewLocal(&semantic.LocalOptions{CacheDir: cache}), queries: map[string][]float32{}}, slog.Default())
		if err := cfg.Semantic.Wait(ctx, c.Tools); err != nil {
			return err
		}
	}
	fmt.Printf("| Learning | hit@1 of %d needs | hit@1 of %d other queries |\n|---|---|---|\n", len(needs), len(others))
	for _, learns := range []bool{false, true} {
		var own, unrelated float64
		for shift := range wordings {
			if learns {
				cfg.Learner = &discovery.Learner{Records: records{}, Retention: time.Hour, Log: slog.Default()}
			}
			view := discovery.New(cfg).View(c, discovery.Caller{})
			own += habit(ctx, view, needs, shift) / wordings
			for _, q := range others {
				if found := hits(ctx, view, q.Query); len(found) > 0 && slices.Contains(q.Expect, found[0]) {
					unrelated += 1 / float64(wordings*len(others))
				}
			}
		}
		fmt.Printf("| %t | %.1f | %.1f |\n", learns, 100*own, 100*unrelated)
	}
	return nil
}

// habit plays the rounds, and returns the share of first hits that were right in those that are scored.
func habit(ctx context.Context, view *discovery.View, needs [][]string, shift int) (share float64) {
	for round := range wordings {
		for _, need := range needs {
			place := slices.Index(hits(ctx, view, need[1+(round+shift)%wordings]), need[0])
			view.NoteSuccess(view.Lookup(need[0]))
			if place == 0 && round >= unscored {
				share += 1 / float64((wordings-unscored)*len(needs))
			}
		}
	}
	return share
}

func hits(ctx context.Context, view *discovery.View, query string) (names []string) {
	reply := view.Search(ctx, discovery.Query{Text: query})
	for _, t := range reply.Tools {
		names = append(names, t.Name)
	}
	for _, m := range reply.More {
		names = append(names, m.Name)
	}
	return names
}

func load(set string) (*discovery.Catalog, error) {
	files, _ := filepath.Glob(filepath.Join(set, "servers", "*.json"))
	var c discovery.Catalog
	var tools []*catalog.Tool
	for _, file := range files {
		var server struct {
			Server, Instructions string
			Tools                []json.RawMessage
		}
		data, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(data, &server)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		c.Servers = append(c.Servers, discovery.Server{Name: server.Server, Instructions: server.Instructions, Known: true})
		for _, def := range server.Tools {
			t, err := catalog.Parse(rawjson.Compact(def))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file, err)
			}
			t.Server, t.Name = server.Server, server.Server+"__"+t.Name
			tools = append(tools, t)
		}
	}
	c.Tools = catalog.New(tools)
	return &c, nil
}

// records holds the one user's record.
type records map[string][]byte

func (r records) GetRecord(_ context.Context, _, key string) ([]byte, error) { return r[key], nil }

func (r records) PutRecord(_ context.Context, _, key string, value []byte, _ time.Duration) error {
	r[key] = value
	return nil
}

// A memo embeds each query once.
type memo struct {
	*semantic.Local
	queries map[string][]float32
}

func (m *memo) EmbedQuery(ctx context.Context, text string) (vector []float32, err error) {
	if m.queries[text] == nil {
		m.queries[text], err = m.Local.EmbedQuery(ctx, text)
	}
	return m.queries[text], err
}
