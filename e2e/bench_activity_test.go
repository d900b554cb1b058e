//go:build integration && linux

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/activity"
	"github.com/mcpack-dev/mcpack/internal/store/redis"
	"github.com/mcpack-dev/mcpack/internal/store/redis/redistest"
	"github.com/mcpack-dev/mcpack/internal/store/sqlite"
)

// BenchmarkRecording is BenchmarkEcho's small call with usage.enabled off and on,
// which covers the counters too. The CPU is the gateway's, with its background writes.
func BenchmarkRecording(b *testing.B) {
	request := line(rpc.CallTool, callOf("call_tool", callOf("e__echo", obj{"message": "word "})))
	var pipes []pipe
	for _, enabled := range []bool{false, true} {
		h := benchHome(b, obj{"mcpServers": obj{"e": obj{"command": installed(b, "mcp-server-everything")}}, "usage": obj{"enabled": enabled}})
		p := h.pipe(h.binary, "serve")
		p.exchange(b, request)
		pipes = append(pipes, p)
	}
	time.Sleep(3 * time.Second) // the store is opened once, and not for each call
	const calls = 50
	burst := func(p pipe) func() float64 {
		samples := make([]float64, calls)
		return func() float64 {
			for i := range samples {
				start := time.Now()
				p.exchange(b, request)
				samples[i] = float64(time.Since(start).Nanoseconds()) / 1000
			}
			return median(samples)
		}
	}
	before := []time.Duration{cpuTime(pipes[0].Process.Pid), cpuTime(pipes[1].Process.Pid)}
	compare(b, "µs", burst(pipes[0]), burst(pipes[1]))
	for i, unit := range []string{"baseline-cpu-µs", "mcpack-cpu-µs"} {
		b.ReportMetric(float64((cpuTime(pipes[i].Process.Pid)-before[i]).Microseconds())/float64(b.N*calls), unit)
	}
}

// filled returns a home whose store has been given so many calls, shared among so many callers, and its dashboard.
func filled(b *testing.B, onRedis bool, calls, callers int) (h *home, dashboard string) {
	h = benchHome(b, obj{})
	var st store.Store = sqlite.New(h.dir, store.Options{})
	if onRedis {
		url := redistest.Start(b).URL + "?read_timeout=20s"
		h.configure(obj{"store": url})
		st, _ = redis.New(url, store.Options{})
	}
	defer st.Close()
	some := make([]activity.Call, 50)
	for n := 0; n < calls; n += len(some) {
		for i := range some {
			some[i] = activity.Call{
				Owner: fmt.Sprint("caller", n/len(some)%callers), Start: time.Now().UnixMicro(), Micros: int64(n + i), Client: "codex", Server: "files",
				Tool: fmt.Sprint("files__tool_", i), Outcome: activity.Done, Tokens: 100, SentTokens: 100,
			}
		}
		if err := st.AddCalls(b.Context(), []activity.Batch{activity.NewBatch(some...)}); err != nil {
			b.Fatal(err)
		}
	}
	p := h.command(h.binary, "dashboard", "--http", "0")
	out, _ := p.StdoutPipe()
	p.start(b)
	greeting, _ := bufio.NewReader(out).ReadString('\n')
	return h, regexp.MustCompile(`http://\S+`).FindString(greeting)
}

// BenchmarkMillion sets a million recorded calls against ten thousand. One
// caller's are cut to the newest, and those of a hundred are all kept.
func BenchmarkMillion(b *testing.B) {
	timed := func(do func()) func() float64 {
		return func() float64 {
			start := time.Now()
			do()
			return float64(time.Since(start).Microseconds()) / 1000
		}
	}
	for name, onRedis := range map[string]bool{"sqlite": false, "redis": true} {
		few, fewPage := filled(b, onRedis, 10_000, 1)
		for _, callers := range []int{1, 100} {
			many, manyPage := filled(b, onRedis, 1_000_000, callers)
			for what, args := range map[string][]string{"log": {"log"}, "screen": {"log", "-n", "40"}, "no-match": {"log", "--errors"}} {
				b.Run(fmt.Sprintf("%s/%d/%s", name, callers, what), func(b *testing.B) {
					compare(b, "ms", timed(func() { few.run(args...) }), timed(func() { many.run(args...) }))
				})
			}
			b.Run(fmt.Sprintf("%s/%d/page", name, callers), func(b *testing.B) {
				load := func(url string) func() {
					return func() {
						for _, route := range []string{"calls", "status", "overview"} {
							response, err := http.Get(url + "api/" + route)
							if err != nil {
								b.Fatal(err)
							}
							_, _ = io.Copy(io.Discard, response.Body)
							response.Body.Close()
						}
					}
				}
				compare(b, "ms", timed(load(fewPage)), timed(load(manyPage)))
			})
		}
	}
}
