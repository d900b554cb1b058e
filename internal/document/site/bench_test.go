package site

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/document/shelf"
)

// BenchmarkFolder has short Markdown pages. They need no converting, so a second question saves less on them than on any other format.
func BenchmarkFolder(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	zipf := rand.NewZipf(random, 1.05, 1, 20_000)
	words := func(n int) string {
		var text strings.Builder
		for range n {
			for id := zipf.Uint64()*7919 + 1000; id > 0; id /= 26 {
				text.WriteByte('a' + byte(id%26))
			}
			text.WriteByte(' ')
		}
		return text.String()
	}
	for _, pages := range []int{1000, 10_000} {
		files := map[string]string{}
		for i := range pages {
			name := fmt.Sprintf("%d/%d.md", i/100, i)
			for range 5 {
				files[name] += "## " + words(3) + "\n\n" + words(60) + "\n\n"
			}
			files[name] += fmt.Sprintf("The timeout of widget%d is %d seconds.\n", i, i)
		}
		dir := writeFiles(b, b.TempDir(), files)
		var opts Options
		for _, which := range []string{"first", "second"} {
			b.Run(fmt.Sprint(pages, "/", which), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if which == "first" || opts.Shelf == nil {
						opts.Shelf = shelf.New(b.TempDir(), "", shelf.DefaultLimit)
					}
					if _, err := Search(b.Context(), dir, "what is the timeout of widget77?", opts); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
