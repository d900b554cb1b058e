//go:build integration && linux

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// manual writes pages of 600 words each, whose vocabulary has the long tail of a real one.
func (h *home) manual(pages int) string {
	dir := fmt.Sprint("manual", pages)
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 2, 200_000)
	words := func(n int) string {
		var text strings.Builder
		for range n {
			text.WriteString(" w" + strconv.FormatUint(zipf.Uint64(), 36))
		}
		return text.String()
	}
	for i := range pages {
		page := "<html><body><main><h1>" + words(3) + "</h1>"
		for range 6 {
			page += "<h2>" + words(3) + "</h2><p>" + words(50) + ".</p><p>" + words(47) + ".</p>"
		}
		if i == pages/2 {
			page += "<h2>Expiry</h2><p>A token expires after 90 minutes.</p>"
		}
		h.writeIn(dir, fmt.Sprintf("page%d.html", i), page)
	}
	return h.path(dir)
}

// BenchmarkDocs asks a question of a folder, in a process of its own each time.
func BenchmarkDocs(b *testing.B) {
	h := benchHome(b, obj{})
	small, large := h.manual(1000), h.manual(10_000)
	ask := func(dir string, cold bool) *os.ProcessState {
		if cold {
			_ = os.RemoveAll(h.path("cache"))
		}
		p := h.command(h.binary, "docs", dir, "when does a token expire?")
		if reply, err := p.Output(); err != nil || !strings.Contains(string(reply), "90 minutes") {
			b.Fatalf("%v: %s", err, reply)
		}
		return p.ProcessState
	}
	cpu := func(dir string, cold bool) func() float64 {
		return func() float64 { return cpuMillis(ask(dir, cold)) }
	}
	peak := func(dir string) func() float64 {
		return func() float64 { return float64(ask(dir, true).SysUsage().(*syscall.Rusage).Maxrss) / 1024 }
	}
	b.Run("second question, against the first", func(b *testing.B) { compare(b, "cpu-ms", cpu(small, true), cpu(small, false)) })
	b.Run("10,000 pages, against 1,000", func(b *testing.B) { compare(b, "cpu-ms", cpu(small, true), cpu(large, true)) })
	b.Run("their peak memory", func(b *testing.B) { compare(b, "MB", peak(small), peak(large)) })
}
