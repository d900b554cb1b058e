//go:build unix

package results_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/results"
)

func BenchmarkUntouched(b *testing.B) {
	for _, lines := range []int{25, 400} {
		result := json.RawMessage(textResult(sampleLog(lines)))
		b.Run(fmt.Sprintf("%dKB", len(result)>>10), func(b *testing.B) {
			f := newFixture(b, 8000)
			b.ReportAllocs()
			for b.Loop() {
				f.Shrink(b.Context(), f.call, result)
			}
		})
	}
}

// BenchmarkLinear shows that time and memory grow in step with a result: the CPU
// and the allocation for each MB should not rise from 1 MB to 50 MB. A jq
// worker's CPU is counted, but its memory is not.
func BenchmarkLinear(b *testing.B) {
	kinds := map[string]func(n int) string{"line": func(n int) string { return strings.Repeat("QUJDREVGR0hJSktMTU5P+/", n) }}
	names := []string{"line"}
	for _, s := range samples {
		kinds[s.name], names = s.make, append(names, s.name)
	}
	for _, name := range names {
		for _, mb := range []int{1, 10, 50} {
			b.Run(fmt.Sprintf("%s/%dMB", name, mb), func(b *testing.B) {
				const probe = 100_000
				text := kinds[name](int(float64(mb<<20) * probe / float64(len(kinds[name](probe)))))
				benchmarkResult(b, text, name == "json")
			})
		}
	}
}

func benchmarkResult(b *testing.B, text string, isJSON bool) {
	f, result := newFixture(b, 8000), json.RawMessage(textResult(text))
	step := func(name string, do func() results.Outcome) {
		b.Run(name, func(b *testing.B) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			start := cpuTime(b)
			for b.Loop() {
				if out := do(); out.ID == "" {
					b.Fatalf("%.200s", out.Result)
				}
			}
			size := float64(b.N * len(text))
			b.ReportMetric((cpuTime(b)-start).Seconds()*1000/(size/(1<<20)), "cpu-ms/MB")
			runtime.ReadMemStats(&after)
			b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/size, "allocated-MB/MB")
		})
	}
	read := func(members string) func() results.Outcome {
		return func() results.Outcome {
			return f.Read(b.Context(), f.call.Owner, fmt.Appendf(nil, `{"id":%q,%s}`, f.id, members), nil, 0)
		}
	}
	f.shrink(string(result))
	step("page", read(fmt.Sprintf(`"offset":%d`, len(text)/2)))
	step("query", read(`"query":"which flywheel job was evicted from the disk"`))
	if isJSON {
		step("jq", read(`"jq":".jobs | map(select(.status != \"passed\"))"`))
	}
	step("shrink", func() results.Outcome {
		f.store.bodies.Clear()
		return f.Shrink(b.Context(), f.call, result)
	})
}

func cpuTime(b *testing.B) (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if err := syscall.Getrusage(who, &usage); err != nil {
			b.Fatal(err)
		}
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

// BenchmarkFilterBesideLoops times a trivial filter alone, and while another
// caller has eight looping ones. Each of those runs for 5 seconds.
func BenchmarkFilterBesideLoops(b *testing.B) {
	for _, loops := range []int{0, 8} {
		b.Run(fmt.Sprintf("%dloops", loops), func(b *testing.B) {
			f := newFixture(b, 500)
			f.shrink(textResult(sampleJSON(100)))
			var running sync.WaitGroup
			b.Cleanup(running.Wait)
			for range loops {
				args := fmt.Appendf(nil, `{"id":%q,"jq":"def f: f; f"}`, f.id)
				running.Go(func() { f.Read(b.Context(), "ann", args, nil, 0) })
			}
			f.call.Owner = "bob"
			f.shrink(textResult(sampleJSON(100)))
			for b.Loop() {
				contains(b, f.read(`"jq":".jobs|length"`).data(), "100")
			}
		})
	}
}
