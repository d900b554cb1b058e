package httpserve

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/gateway"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// A family is a Prometheus metric. The text format is written here because the
// client library would add 4 MB to every mcpack process, serving HTTP or not.
type family struct{ name, kind, help string }

var (
	calls     = family{"mcpack_calls_total", "counter", "Searches, calls and reads, by how they ended."}
	seconds   = family{"mcpack_call_seconds", "histogram", "How long searches, calls and reads took."}
	responses = family{"mcpack_http_responses_total", "counter", "HTTP responses, by status."}
	refusals  = family{"mcpack_refusals_total", "counter", "Requests turned away before they ran."}
	inFlight  = family{"mcpack_requests_in_flight", "gauge", "MCP requests that are running."}
	servers   = family{"mcpack_servers", "gauge", "Upstream servers, by state."}
)

// bounds are the upper bounds of the histogram's buckets, in seconds.
var bounds = [...]float64{0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 300}

// labels are up to two pairs of name and value.
type labels [4]string

func (l labels) String() string {
	var pairs []string
	for i := 0; i < len(l) && l[i] != ""; i += 2 {
		pairs = append(pairs, l[i]+"="+strconv.Quote(l[i+1]))
	}
	if pairs == nil {
		return ""
	}
	return "{" + strings.Join(pairs, ",") + "}"
}

type histogram struct {
	within     [len(bounds)]float64
	count, sum float64
}

// Metrics are served without a token, so every label comes from a fixed set:
// none names a caller, a server or a tool.
type Metrics struct {
	mu        sync.Mutex
	values    map[family]map[labels]float64
	durations map[string]histogram // by kind
}

// NewMetrics returns metrics at zero.
func NewMetrics() *Metrics {
	return &Metrics{values: map[family]map[labels]float64{calls: {}, responses: {}, refusals: {}, inFlight: {{}: 0}}, durations: map[string]histogram{}}
}

func (m *Metrics) add(f family, n float64, pairs ...string) {
	var l labels
	copy(l[:], pairs)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.values[f][l] += n
}

// Observe counts a gateway's event.
func (m *Metrics) Observe(e gateway.Event) {
	kind := "call"
	switch e.Tool {
	case discovery.SearchTool, discovery.ReadResultTool, rpc.ReadResource, rpc.GetPrompt:
		kind = e.Tool
	}
	m.add(calls, 1, "kind", kind, "outcome", string(e.Outcome))
	m.mu.Lock()
	defer m.mu.Unlock()
	h := m.durations[kind]
	for i, bound := range bounds {
		if e.Took.Seconds() <= bound {
			h.within[i]++
		}
	}
	h.count, h.sum = h.count+1, h.sum+e.Took.Seconds()
	m.durations[kind] = h
}

func (f family) write(w io.Writer, values map[labels]float64) {
	fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", f.name, f.help, f.kind)
	for _, l := range slices.SortedFunc(maps.Keys(values), func(a, b labels) int { return slices.Compare(a[:], b[:]) }) {
		fmt.Fprintf(w, "%s%s %g\n", f.name, l, values[l])
	}
}

// String returns the counts in Prometheus's text format.
func (m *Metrics) String() string {
	var w strings.Builder
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, f := range []family{calls, responses, refusals, inFlight} {
		f.write(&w, m.values[f])
	}
	seconds.write(&w, nil)
	for _, kind := range slices.Sorted(maps.Keys(m.durations)) {
		h := m.durations[kind]
		for i, bound := range bounds {
			fmt.Fprintf(&w, "%s_bucket%s %g\n", seconds.name, labels{"kind", kind, "le", fmt.Sprint(bound)}, h.within[i])
		}
		fmt.Fprintf(&w, "%s_bucket%s %g\n", seconds.name, labels{"kind", kind, "le", "+Inf"}, h.count)
		fmt.Fprintf(&w, "%s_sum%s %g\n%[1]s_count%[2]s %[4]g\n", seconds.name, labels{"kind", kind}, h.sum, h.count)
	}
	return w.String()
}

func (s *Server) serveMetrics(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	fmt.Fprint(w, s.metrics)
	states := map[labels]float64{}
	for _, state := range []upstream.State{upstream.Stopped, upstream.Starting, upstream.Running, upstream.Down, upstream.NeedsLogin} {
		states[labels{"state", string(state)}] = 0
	}
	for _, server := range s.gateway.Servers() {
		states[labels{"state", string(server.State)}]++
	}
	servers.write(w, states)
	writeProcess(w)
}

// writeProcess uses the names that dashboards for Go programs expect.
func writeProcess(w io.Writer) {
	gauge := func(name, help string, value int) {
		family{name, "gauge", help}.write(w, map[labels]float64{{}: float64(value)})
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	gauge("go_goroutines", "Goroutines that exist.", runtime.NumGoroutine())
	gauge("go_memstats_heap_alloc_bytes", "Heap in use, garbage included.", int(memory.HeapAlloc))
	gauge("go_memstats_next_gc_bytes", "Heap size at which the next collection ends.", int(memory.NextGC))
	if files, err := os.ReadDir("/proc/self/fd"); err == nil {
		gauge("process_open_fds", "Open file descriptors.", len(files))
	}
	var size, resident int
	statm, _ := os.ReadFile("/proc/self/statm")
	if _, err := fmt.Sscan(string(statm), &size, &resident); err == nil {
		gauge("process_resident_memory_bytes", "Resident memory.", resident*os.Getpagesize())
	}
}
