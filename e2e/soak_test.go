//go:build integration && linux

package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

func (e *endpoint) metric(name string) float64 {
	_, _, text := e.send(http.MethodGet, "/metrics", "")
	match := regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindStringSubmatch(text)
	if match == nil {
		e.t.Fatalf("there is no metric %s", name)
	}
	value, _ := strconv.ParseFloat(match[1], 64)
	return value
}

// TestSoak makes 100,000 calls while it kills the servers, and compares the
// gateway after the first fifth with the gateway at the end.
func TestSoak(t *testing.T) {
	const calls, workers, killEvery, limit = 100_000, 8, 1000, 5 * time.Minute
	e := newHome(t, obj{"mcpServers": obj{"old": faulty(), "new": faulty("-modern")}}).listen("serve")
	var clients []*client
	for i := range workers {
		clients = append(clients, e.connect(mode{modern: i%2 == 0, capabilities: everyCapability}))
	}
	var made, failed atomic.Int64
	deadline := time.Now().Add(limit)
	work := func(c *client, until int64) {
		for n := made.Add(1); n <= until && time.Now().Before(deadline); n = made.Add(1) {
			server := []string{"old", "new"}[n/3%2]
			response := c.request(rpc.CallTool, callOf("call_tool", callOf(server+"__echo", obj{"n": n})))
			switch text := rpc.ResultText(rawjson.ObjectOf(response.Result)); {
			case strings.Contains(text, "signal: killed"):
				failed.Add(1)
			case !strings.Contains(text, fmt.Sprintf(`{"n":%d}`, n)):
				t.Errorf("call %d got %s", n, response.Line())
				return
			case n%killEvery == 0:
				if pid, _ := strconv.Atoi(rpc.ResultText(c.result(rpc.CallTool, callOf(server+"__pid", nil)))); pid > 1 {
					_ = syscall.Kill(pid, syscall.SIGKILL)
				}
			}
		}
	}
	measure := func(until int64) (goroutines, files float64, heaps []float64) {
		for end := until - 8*killEvery; end <= until; end += killEvery {
			var all sync.WaitGroup
			for _, c := range clients {
				all.Go(func() { work(c, end) })
			}
			all.Wait()
			made.Store(end)
			// The next collection's goal follows the live heap, without the garbage since the last.
			heaps = append(heaps, e.metric("go_memstats_next_gc_bytes")/(1<<20))
		}
		for _, tool := range []string{"old__echo", "new__echo"} { // the last kill may still be taking effect
			eventually(t, "both servers run", func() bool { return !clients[0].result(rpc.CallTool, callOf(tool, nil)).Bool("isError") })
		}
		e.client.CloseIdleConnections()
		time.Sleep(time.Second) // for the last connections and servers to close
		return e.metric("go_goroutines"), e.metric("process_open_fds"), heaps
	}
	g0, f0, early := measure(calls / 5)
	g1, f1, late := measure(calls)
	// Records that wait for the store come and go, where a leak lifts the floor above the early peak.
	h0, h1 := slices.Max(early), slices.Min(late)
	t.Logf("goroutines %.0f -> %.0f, files %.0f -> %.0f, heap goal %.1f -> %.1f MB; %d calls were cut off by a kill", g0, g1, f0, f1, h0, h1, failed.Load())
	switch kills := float64(strings.Count(e.process.stderr.String(), "the server is gone")); {
	case time.Now().After(deadline) || kills < calls/killEvery/2:
		t.Errorf("the soak did not run its course: %.0f kills", kills)
	case g1 > g0+10 || f1 > f0+10 || h1 > 1.25*h0+2:
		t.Error("the gateway grew")
	}
}
