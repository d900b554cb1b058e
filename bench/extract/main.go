//go:build unix

// Command extract measures mcpack's extraction beside go-readability with
// html-to-markdown. It is a module of its own so that users do not inherit them.
//
//	go run . [-every N] CORPUS    CPU for each page of a corpus
//	go run . -scale               time and memory on pages of 2 and 20 MB
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	readability "codeberg.org/readeck/go-readability/v2"
	htmltomarkdown "github.com/JohannesKaufmann/html-to-markdown/v2"
	"golang.org/x/net/html"

	"github.com/mcpack-dev/mcpack/internal/document/extract"
	"github.com/mcpack-dev/mcpack/internal/document/extract/train"
	"github.com/mcpack-dev/mcpack/pack"
)

// batch is how many pages each contender converts in its turn. Short turns expose all to the same load.
const batch = 32

func main() {
	every := flag.Int("every", 1, "use every `n`th page of the corpus")
	scale := flag.Bool("scale", false, "measure large pages instead of a corpus")
	file := flag.String("pack", "", "pack this `file` and print the CPU time; -scale runs this")
	flag.Parse()
	var err error
	switch {
	case *file != "":
		err = packFile(*file)
	case *scale:
		err = measureScale()
	case flag.NArg() == 1 && *every > 0:
		err = compare(flag.Arg(0), *every)
	default:
		err = errors.New("usage: extract [-every N] CORPUS | extract -scale")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type contender struct {
	name    string
	convert func(src string, base *url.URL) (string, error)
	cpu     time.Duration
	bytes   int
	failed  int
}

// peers takes their fastest path: no charset detection, no copy of the tree, no HTML in between.
func peers(src string, base *url.URL) (string, error) {
	root, err := html.Parse(strings.NewReader(src))
	if err != nil {
		return "", err
	}
	parser := readability.NewParser()
	article, err := parser.ParseAndMutate(root, base)
	if err != nil || article.Node == nil {
		return "", err
	}
	markdown, err := htmltomarkdown.ConvertNode(article.Node)
	return string(markdown), err
}

func extractOnly(src string, base *url.URL) (string, error) {
	page, err := extract.HTML(src, extract.Options{BaseURL: base})
	return page.Markdown, err
}

func wholeCall(src string, _ *url.URL) (string, error) {
	doc, err := pack.Content(context.Background(), src, nil)
	if err != nil {
		return "", err
	}
	return doc.Text, nil
}

// run charges c for the pages, and for collecting the garbage that they leave.
func (c *contender) run(pages []*train.Sample) {
	start := cpuTime()
	for _, p := range pages {
		base, _ := url.Parse(p.URL)
		markdown, err := c.convert(p.HTML, base)
		if c.bytes += len(markdown); err != nil {
			c.failed++
		}
	}
	runtime.GC()
	c.cpu += cpuTime() - start
}

func compare(corpus string, every int) error {
	all, err := train.Load(corpus)
	if err != nil {
		return err
	}
	var pages []*train.Sample
	for i := 0; i < len(all); i += every {
		pages = append(pages, all[i])
	}
	if len(pages) == 0 {
		return fmt.Errorf("%s holds no pages", corpus)
	}
	contenders := []*contender{
		{name: "go-readability + html-to-markdown", convert: peers},
		{name: "mcpack, extraction and Markdown", convert: extractOnly},
		{name: "mcpack, a whole pack call", convert: wholeCall},
	}
	for _, c := range contenders {
		warm := *c // tables that load on first use are not charged to a page
		warm.run(pages[:1])
	}
	for turn := range slices.Chunk(pages, batch) {
		for _, c := range contenders {
			c.run(turn)
		}
	}
	fmt.Printf("%d pages\n", len(pages))
	for _, c := range contenders {
		fmt.Printf("%-34s %6.2f ms of CPU a page  ratio %.2f  %5d bytes a page  %d errors\n", c.name,
			c.cpu.Seconds()*1000/float64(len(pages)), float64(c.cpu)/float64(contenders[0].cpu), c.bytes/len(pages), c.failed)
	}
	return nil
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only on a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
