//go:build integration && linux

package e2e

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/auth/authtest"
	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

var catalogs = flag.String("catalogs", "", "a folder of tools/list results, one JSON file for each server")

// realBinary builds mcpack as users do, since the test binary is larger.
var realBinary = sync.OnceValues(func() (string, error) {
	path := filepath.Join(binDir, "real", "mcpack")
	return path, exec.Command("go", "build", "-o", path, "../cmd/mcpack").Run()
})

func benchHome(b *testing.B, config obj) *home {
	h := newHome(b, config)
	var err error
	if h.binary, err = realBinary(); err != nil {
		b.Fatal(err)
	}
	return h
}

// A pipe is the least that a client can do: write a line, and read one. Any
// more would add to both sides of a comparison, and flatter the ratio.
type pipe struct {
	*process
	in  io.WriteCloser
	out *bufio.Reader
}

func (h *home) pipe(name string, args ...string) pipe {
	p := pipe{process: h.command(name, args...)}
	p.in, _ = p.StdinPipe()
	stdout, _ := p.StdoutPipe()
	p.out = bufio.NewReaderSize(stdout, 4<<20)
	p.start(h.t)
	p.exchange(h.t, line(rpc.Initialize, obj{"protocolVersion": rpc.LatestLegacy, "capabilities": obj{}, "clientInfo": obj{"name": "bench", "version": "1"}}))
	_, _ = p.in.Write((&rpc.Message{Method: rpc.Initialized}).Line())
	return p
}

func line(method string, params obj) []byte {
	return (&rpc.Message{ID: []byte("1"), Method: method, Params: rawjson.Must(params)}).Line()
}

func (p pipe) exchange(t testing.TB, request []byte) []byte {
	_, _ = p.in.Write(request)
	for {
		reply, err := p.out.ReadSlice('\n')
		head, tail := reply[:min(len(reply), 100)], reply[max(len(reply)-100, 0):]
		if err != nil || bytes.Contains(head, []byte(`"error"`)) || bytes.Contains(tail, []byte(`"isError":true`)) {
			t.Fatalf("%v: %.300s", err, reply)
		}
		if bytes.Contains(head, []byte(`"result"`)) {
			return reply
		}
	}
}

func median(samples []float64) float64 {
	slices.Sort(samples)
	return samples[len(samples)/2]
}

// cpuMillis is the processor time of a process that has ended.
func cpuMillis(state *os.ProcessState) float64 {
	return (state.UserTime() + state.SystemTime()).Seconds() * 1000
}

// compare takes the two in turn, so that both see the same machine.
func compare(b *testing.B, unit string, baseline, subject func() float64) {
	var baselines, subjects []float64
	for b.Loop() {
		baselines, subjects = append(baselines, baseline()), append(subjects, subject())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(baselines), "baseline-"+unit)
	b.ReportMetric(median(subjects), "mcpack-"+unit)
	b.ReportMetric(median(subjects)/median(baselines), "ratio")
}

// BenchmarkEcho makes 50 small calls in each iteration. Node gets faster as it
// goes, so the ratio depends on how many there are: see -benchtime 20x.
func BenchmarkEcho(b *testing.B) {
	for name, size := range map[string]int{"small": 5, "wrap": 5, "1MB": 1 << 20} {
		b.Run(name, func(b *testing.B) {
			everything := installed(b, "mcp-server-everything")
			h := benchHome(b, obj{"mcpServers": obj{"e": obj{"command": everything}}, "results": obj{"maxTokens": 0}})
			arguments := obj{"message": strings.Repeat("word ", size/5)}
			// Each sample is the median of a burst, as a client's calls come one after another.
			burst := func(p pipe, request []byte) func() float64 {
				samples := make([]float64, max(3, 50-size/1000))
				return func() float64 {
					for i := range samples {
						start := time.Now()
						p.exchange(b, request)
						samples[i] = float64(time.Since(start).Nanoseconds()) / 1000
					}
					return median(samples)
				}
			}
			direct := line(rpc.CallTool, callOf("echo", arguments))
			args, relayed := []string{"serve"}, line(rpc.CallTool, callOf("call_tool", callOf("e__echo", arguments)))
			if name == "wrap" {
				args, relayed = h.wrapped(everything), direct
			}
			compare(b, "µs", burst(h.pipe(everything), direct), burst(h.pipe(h.binary, args...), relayed))
		})
	}
}

// wrapped is the command line that init writes.
func (h *home) wrapped(server string) []string {
	return []string{"wrap", "--expose", "all", "--verbatim-names", "--client-name", "codex", "--server-name", "e", "--config", h.write("codex.json", `{"stopIdle":"10m"}`), "--", server}
}

// BenchmarkIdle watches ten wrap processes that have listed their tools, for ten
// seconds in each iteration. A wake is a context switch of any thread.
func BenchmarkIdle(b *testing.B) {
	h := benchHome(b, obj{})
	args := h.wrapped(installed(b, "mcp-server-everything"))
	var pids []int
	for i := range 11 {
		p := h.pipe(h.binary, args...)
		p.exchange(b, line(rpc.ListTools, obj{}))
		if i > 0 {
			pids = append(pids, p.Process.Pid)
			continue
		}
		p.in.Close() // it has filled the cache
		p.exitsWithin(patience)
	}
	mean := func(files, field string) (sum float64) {
		for _, pid := range pids {
			paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/%s", pid, files))
			for _, path := range paths {
				text, _ := os.ReadFile(path)
				n, _ := strconv.ParseFloat(string(regexp.MustCompile(`(?m)^` + field + `:\s*(\d+)`).FindSubmatch(text)[1]), 64)
				sum += n
			}
		}
		return sum / float64(len(pids))
	}
	time.Sleep(2 * time.Second)
	before := mean("task/*/status", "voluntary_ctxt_switches")
	for b.Loop() {
		time.Sleep(10 * time.Second)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric((mean("task/*/status", "voluntary_ctxt_switches")-before)/b.Elapsed().Seconds(), "wakes/s")
	b.ReportMetric(mean("smaps_rollup", "Pss")/1024, "PSS-MB")
}

// BenchmarkFirstSearch sets the time from start to a first search, with every
// catalogue cached, against the time that one real server takes to list its tools.
func BenchmarkFirstSearch(b *testing.B) {
	files, _ := filepath.Glob(filepath.Join(*catalogs, "*.json"))
	if len(files) == 0 {
		b.Fatal("name a folder of catalogues with -catalogs")
	}
	h, entries := benchHome(b, nil), obj{}
	for _, file := range files {
		entries[strings.TrimSuffix(filepath.Base(file), ".json")] = faulty("-catalog", file, "-journal", h.path("journal"))
	}
	h.configure(obj{"mcpServers": entries})
	h.run("search", "anything")
	h.write("journal", "")
	var peaks []float64
	timed := func(name string, requests ...[]byte) (float64, float64) {
		start := time.Now()
		p := h.pipe(name)
		for _, request := range requests {
			p.exchange(b, request)
		}
		took := time.Since(start)
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
		peak, _ := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
		p.in.Close()
		p.exitsWithin(patience)
		return float64(took.Microseconds()) / 1000, peak / 1024
	}
	list := line(rpc.ListTools, obj{})
	compare(b, "ms", func() float64 {
		took, _ := timed(installed(b, "mcp-server-everything"), list)
		return took
	}, func() float64 {
		took, peak := timed(h.binary, list, line(rpc.CallTool, callOf("search_tools", obj{"query": "create an issue"})))
		peaks = append(peaks, peak)
		return took
	})
	b.ReportMetric(median(peaks), "peak-MB")
	equal(b, h.starts(), 0)
}

// BenchmarkAuthentication compares the gateway's CPU for a call over HTTP, without and with a token.
func BenchmarkAuthentication(b *testing.B) {
	issuer := authtest.New(b, authtest.Options{})
	auth := obj{"tokens": []obj{tokenEntry("bench", "")}, "oidc": obj{"issuer": issuer.URL, "audience": authtest.Audience}}
	for name, token := range map[string]string{"static": "token-of-bench", "oidc": issuer.Token(nil)} {
		b.Run(name, func(b *testing.B) {
			cpu := func(config obj, token string) func() float64 {
				const calls = 500
				c := benchHome(b, config).listen("serve").connect(mode{modern: true, token: token})
				return func() float64 {
					before := cpuTime(c.process.Process.Pid)
					for range calls {
						c.call("a__pid", nil)
					}
					return float64((cpuTime(c.process.Process.Pid) - before).Microseconds()) / calls
				}
			}
			compare(b, "cpu-µs", cpu(servers(nil, "a"), ""), cpu(with(servers(nil, "a"), "auth", auth), token))
		})
	}
}

func cpuTime(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		var ran time.Duration
		stat, _ := os.ReadFile(thread)
		_, _ = fmt.Sscanf(string(stat), "%d", &ran) // a thread that has ended counts for nothing
		total += ran
	}
	return total
}
