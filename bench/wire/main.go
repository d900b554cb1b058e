//go:build unix

// Wire measures the binary encoding's bytes and CPU beside JSON, with and
// without compression.
//
// It records the HTTP bodies between a local mcpack and a remote one that serves
// a catalogue. For each query, the run has a search and a call of the best hit,
// which answers with its arguments. Then it times each codec on those bodies.
//
//	go build ./cmd/mcpack && go run ./bench/wire -mcpack ./mcpack CATALOGUE
//
// CATALOGUE holds queries.jsonl ({"query": …} a line) and servers/*.json
// ({"tools": […]} each). -bodies adds a table for a folder of larger messages,
// such as the -cache folder of bench/results.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"text/tabwriter"
	"time"
)

// A message is one HTTP body.
type message struct {
	header http.Header
	body   []byte
}

func main() {
	binary := flag.String("mcpack", "mcpack", "the `program` to record")
	bodies := flag.String("bodies", "", "a `folder` of JSON files to measure as well")
	rounds := flag.Int("rounds", 15, "times to run each codec")
	replay := flag.String("replay", "", "serve this catalogue `file` on stdio; the benchmark does so itself")
	flag.Parse()
	log.SetFlags(0)
	if *replay != "" {
		check(serveCatalogue(*replay))
		return
	}
	if flag.NArg() != 1 {
		log.Fatal("usage: wire [flags] CATALOGUE")
	}
	codecs := newCodecs()
	run, err := record(*binary, flag.Arg(0))
	check(err)

	runtime.GOMAXPROCS(1)
	compare("recorded run", run, codecs, *rounds)
	if *bodies != "" {
		files, err := filepath.Glob(filepath.Join(*bodies, "*.json"))
		check(err)
		var large []message
		for _, file := range files {
			body, err := os.ReadFile(file)
			check(err)
			large = append(large, message{http.Header{"Content-Type": {"application/json"}}, body})
		}
		compare("larger messages", large, codecs, 3)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// compare runs the codecs in turns, so that a busy machine slows them alike.
func compare(title string, messages []message, codecs []codec, rounds int) {
	sizes, times := make([]int, len(codecs)), make([][]time.Duration, len(codecs))
	var decoded bytes.Buffer
	for round := range rounds + 1 {
		for i, c := range codecs {
			runtime.GC()
			start, size := cpuTime(), 0
			for _, m := range messages {
				encoded := c.encode(m)
				decoded.Reset()
				check(c.decode(&decoded, message{m.header, encoded}))
				if size += len(encoded); round == 0 && !sameValues(m.body, decoded.Bytes()) {
					log.Fatalf("%s changed %.200s", c.name, m.body)
				}
			}
			// The first round checks the results and warms the codecs.
			if sizes[i] = size; round > 0 {
				times[i] = append(times[i], cpuTime()-start)
			}
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s, %d messages\tbytes\tof JSON\tCPU µs a message, both ends (median)\n", title, len(messages))
	for i, c := range codecs {
		slices.Sort(times[i])
		fmt.Fprintf(table, "%s\t%d\t%.1f%%\t%.1f\n", c.name, sizes[i], 100*float64(sizes[i])/float64(sizes[0]),
			times[i][rounds/2].Seconds()*1e6/float64(len(messages)))
	}
	fmt.Fprintln(table)
	check(table.Flush())
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
