package catalog

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// synthetic makes tools of about a real one's size, with words of Zipfian frequency.
func synthetic(b *testing.B, n int) []*Tool {
	random := rand.New(rand.NewPCG(1, 1))
	verbs := strings.Fields("create get list update delete search run cancel send export")
	nouns := strings.Fields("issue invoice customer file branch message event pipeline record page user order ticket report cluster comment label")
	for len(nouns) < 5000 {
		word := make([]byte, 4+random.IntN(6))
		for i := range word {
			word[i] = byte('a' + random.IntN(26))
		}
		nouns = append(nouns, string(word))
	}
	zipf := rand.NewZipf(random, 1.1, 20, uint64(len(nouns)-1))
	tools := make([]*Tool, n)
	for i := range tools {
		verb, noun := verbs[random.IntN(len(verbs))], nouns[zipf.Uint64()]
		description := verb + " a " + noun + "."
		for range 20 {
			description += " the " + nouns[zipf.Uint64()]
		}
		tools[i] = parse(b, fmt.Sprintf(`{"name":"%s_%s_%d","description":%q,"inputSchema":{"type":"object","properties":{"%s_id":{"type":"string"}}}}`, verb, noun, i, description, noun))
	}
	return tools
}

// scan is the baseline: it scores every tool by substring, on text that is already in lower case.
func scan(tools []*Tool, query string, limit int) []*Tool {
	type scored struct {
		tool  *Tool
		score int
	}
	var found []scored
	words := strings.Fields(query)
	for _, t := range tools {
		score := 0
		for _, word := range words {
			if strings.Contains(t.Name, word) {
				score += 5
			}
			if strings.Contains(t.Description, word) {
				score += 3
			}
			if slices.ContainsFunc(t.Params, func(p string) bool { return strings.Contains(p, word) }) {
				score++
			}
		}
		if score > 0 {
			found = append(found, scored{t, score})
		}
	}
	slices.SortFunc(found, func(a, b scored) int { return b.score - a.score })
	var best []*Tool
	for _, f := range found[:min(limit, len(found))] {
		best = append(best, f.tool)
	}
	return best
}

func BenchmarkSearch(b *testing.B) {
	tools := synthetic(b, 10_000)
	s := New(tools)
	queries := []string{"create an issue", "list invoices for a customer", "send message", "delete the branch", "serch pipelin report"}
	for _, search := range []struct {
		name string
		hits func(string) int
	}{
		{"index", func(query string) int { return len(s.Search(query, 5)) }},
		{"scan", func(query string) int { return len(scan(tools, query, 5)) }},
	} {
		b.Run(search.name, func(b *testing.B) {
			search.hits(queries[0])
			for i := 0; b.Loop(); i++ {
				if search.hits(queries[i%len(queries)]) == 0 {
					b.Fatal("no hits")
				}
			}
		})
	}
}

func BenchmarkIndex(b *testing.B) {
	heap := func() float64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc)
	}
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			tools := synthetic(b, n)
			before := heap()
			var s *Snapshot
			for b.Loop() {
				s = New(tools)
				s.Search("create an issue", 5)
			}
			b.ReportMetric((heap()-before)/float64(n), "held-B/tool")
			runtime.KeepAlive(s)
		})
	}
}
