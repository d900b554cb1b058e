//go:build integration && linux

package e2e

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

// storeRows stores about size bytes of JSON rows, and returns their id.
func storeRows(h *home, size int) string {
	var rows strings.Builder
	for i := 0; rows.Len() < size; i++ {
		fmt.Fprintf(&rows, `{"id": %d, "state": "ok", "note": "row %d"}, `, i, i*7919)
	}
	preview, _ := h.filter("["+rows.String()+"{}]", "shrink")
	return storedID(preview)
}

// peakMB adds the most that a process has held to the most that any of its running children has.
func peakMB(pid string) (mb float64) {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(peak, &mb)
	mb /= 1024
	threads, _ := os.ReadDir("/proc/" + pid + "/task")
	for _, thread := range threads {
		children, _ := os.ReadFile("/proc/" + pid + "/task/" + thread.Name() + "/children")
		for child := range strings.FieldsSeq(string(children)) {
			mb += peakMB(child)
		}
	}
	return mb
}

// BenchmarkConcurrentReads gives the peak memory, workers included, of one read of a 10 MB result and of 32 at once.
func BenchmarkConcurrentReads(b *testing.B) {
	for _, c := range []struct {
		name, argument, value string
		results               int
	}{{"query", "query", "row 7919", 1}, {"query-of-8-results", "query", "row 7919", 8}, {"jq", "jq", "length", 1}} {
		b.Run(c.name, func(b *testing.B) {
			h := benchHome(b, obj{})
			var ids []string
			for range c.results {
				ids = append(ids, storeRows(h, 10_000_000))
			}
			peak := func(reads int) func() float64 {
				return func() (mb float64) {
					p := h.command(h.binary, "serve")
					client := h.attach(mode{}, p)
					var all sync.WaitGroup
					for i := range reads {
						all.Go(func() { client.call("read_result", obj{"id": ids[i%len(ids)], c.argument: c.value}) })
					}
					done := make(chan struct{})
					go func() { all.Wait(); close(done) }()
					for {
						select {
						case <-done:
							return max(mb, peakMB(fmt.Sprint(p.Process.Pid)))
						case <-time.After(20 * time.Millisecond):
							mb = max(mb, peakMB(fmt.Sprint(p.Process.Pid)))
						}
					}
				}
			}
			compare(b, "MB", peak(1), peak(32))
		})
	}
}
