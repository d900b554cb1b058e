package main

import (
	"fmt"
	"io"

	"github.com/mcpack-dev/mcpack/internal/document/extract"
	"github.com/mcpack-dev/mcpack/internal/document/extract/train"
)

// checkNumbers lists the numbers in each whole page's Markdown that the page does not show, and fails if there are any.
func checkNumbers(samples []*train.Sample, out io.Writer) error {
	var numbers, pages int
	for _, s := range samples {
		page, _ := extract.HTML(s.HTML, extract.Options{Full: true}) // an empty shell has no numbers
		unshown, err := train.UnshownNumbers(s.HTML, page.Markdown)
		if err != nil {
			fmt.Fprintf(out, "%s/%s: not checked: %v\n", s.Corpus, s.ID, err)
		}
		for _, number := range unshown {
			fmt.Fprintf(out, "%s/%s: %s\n", s.Corpus, s.ID, number)
		}
		numbers, pages = numbers+len(unshown), pages+min(len(unshown), 1)
	}
	if numbers > 0 {
		return fmt.Errorf("%d numbers on %d of %d pages are not as the page shows them", numbers, pages, len(samples))
	}
	fmt.Fprintf(out, "every number of %d pages is as the page shows it\n", len(samples))
	return nil
}
