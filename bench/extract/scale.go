//go:build unix

package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/mcpack-dev/mcpack/pack"
)

// shapes are large pages: an opening, and a unit that repeats with its number for every "#".
var shapes = []struct{ name, opening, unit string }{
	{"article", "<h1>Log</h1>", `<h2>Day #</h2><p>On day # the harbour stayed open, and the <a href="/boats/#">boats</a> went out at <b>dawn</b>.` +
		strings.Repeat(" The wind held from the west, and the catch was fair for the season.", 5) + "</p><pre>tide --day #</pre>\n"},
	{"short paragraphs", "", "<p>Line #.</p>"},
	{"tiny paragraphs", "", "<p>a</p>"},
	{"table", "<table><tr><th>Id<th>Name<th>Size", "<tr><td>#</td><td>Item #</td><td>12</td></tr>\n"},
	{"links", "<ul>", `<li><a href="/page/#">Page #</a></li>`},
	{"unclosed tags", "", "<div><b>#"},
}

func measureScale() error {
	dir, err := os.MkdirTemp("", "bench-extract")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "page.html")
	for _, shape := range shapes {
		var cpu [2]time.Duration
		var peak int64
		for i, size := range []int{2e6, 20e6} {
			if err := writePage(path, shape.opening, shape.unit, size); err != nil {
				return err
			}
			if cpu[i], peak, err = packInChild(path); err != nil {
				return fmt.Errorf("%s: %w", shape.name, err)
			}
		}
		fmt.Printf("%-17s 2 MB: %4d ms  20 MB: %5d ms  ratio %4.1f  peak %3d MB\n",
			shape.name, cpu[0].Milliseconds(), cpu[1].Milliseconds(), float64(cpu[1])/float64(cpu[0]), peak/1e6)
	}
	return nil
}

// writePage streams the page, because a child's peak memory starts from its parent's.
func writePage(path, opening, unit string, size int) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	defer f.Close()
	w := bufio.NewWriter(f)
	for i, text := 0, opening; size > 0; i++ {
		size -= len(text)
		_, _ = w.WriteString(text) // Flush reports the error
		text = strings.ReplaceAll(unit, "#", strconv.Itoa(i))
	}
	return w.Flush()
}

// packInChild returns the least CPU time and the greatest peak memory, in bytes, of three fresh processes.
func packInChild(path string) (cpu time.Duration, peak int64, err error) {
	self, err := os.Executable()
	if err != nil {
		return 0, 0, err
	}
	for i := range 3 {
		cmd := exec.Command(self, "-pack", path)
		cmd.Stderr = os.Stderr
		out, err := cmd.Output()
		if err != nil {
			return 0, 0, err
		}
		took, err := time.ParseDuration(string(out))
		if err != nil {
			return 0, 0, err
		}
		if i == 0 || took < cpu {
			cpu = took
		}
		peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return cpu, peak, nil
}

func packFile(path string) error {
	// Loading the tables is the same for any size, and would flatter the ratio.
	if _, err := pack.Content(context.Background(), "<p>Warm up.</p>", nil); err != nil {
		return err
	}
	start := cpuTime()
	if _, err := pack.Source(context.Background(), path, nil); err != nil {
		return err
	}
	fmt.Print(cpuTime() - start)
	return nil
}
