package train

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/document/extract"
)

func TestUnshownNumbers(t *testing.T) {
	const page = `<p>10<sup>6</sup>, <b>2</b>5 and $<span class=a>19</span><span class=b>99</span><ol start=7><li>a<li>b</ol>`
	for markdown, want := range map[string]int{
		"10<sup>6</sup>, **2**5 and [$19.99](/p/4711)\n\n7. a\n8. b": 0,
		"106, 25 and $1999\n\n1. a\n8. b":                            3,
	} {
		if got, err := UnshownNumbers(page, markdown); err != nil || len(got) != want {
			t.Errorf("%q: got %q, %v; want %d numbers", markdown, got, err, want)
		}
	}
}

// Numbers that touch in the markup, however it sets them apart, must all come out, and none that was not there.
func TestEveryNumberIsOneThatThePageShows(t *testing.T) {
	// Each holds one number, or two.
	forms := []string{
		"<sup>%d</sup>", "<sub>%d</sub>", "<sup>%d<sup>%d</sup></sup>", `<sup><a href="#n">%d</a></sup>`, `<sup><a href="/n">%d</a></sup>`,
		`<a href="#fn" role="doc-noteref">%d</a>`, `<a href="/a">%d</a>`, "<small>%d</small>", "<del>%d</del>", "<s>%d</s><ins>%d</ins>",
		`<span style="vertical-align:super">%d</span>`, `<span class="up">%d</span>`, `<span class="line-through">%d</span>`,
		`<span class="count">%d</span>`, `<b class="badge">%d</b>`, `<span class="a"><b>%d</b></span><span class="b"><b>%d</b></span>`,
		`<time>%d</time>`, `<x-value>%d</x-value>`, `<label>%d</label>`, "<code>%d<sup>%d</sup></code>", `<span class="sidenote">%d in a wet year</span>`,
		`<span class="k">%d<br>%d</span>`, `<span class="k">%d<img src="a.png">%d</span>`, `<span class="k">%d<svg></svg>%d</span>`,
		"<math><mn>%d</mn><mn>%d</mn></math>", "<math><msup><mn>%d</mn><mn>%d</mn></msup></math>",
		`<span role="row"><span role="cell">%d</span><span role="cell">%d</span></span>`, "<div>%d</div>",
	}
	places := []string{
		"<p>%s</p>", "<h2>%s</h2>", "<ul><li>%s</ul>", "<ol reversed><li>%s<li>a</ol>", "<dl><dt>a<dd>%s</dl>", "<blockquote>%s</blockquote>",
		"<table><tr><th>a<th>b<tr><td>%s<td>c</table>", "<div><b>%s</b></div>", `<div style="white-space:pre-line">%s</div>`,
	}
	for seed := range uint64(1000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var written []any
		number := func() any {
			written = append(written, 100+rng.IntN(900))
			return written[len(written)-1]
		}
		page := "<style>.up{vertical-align:super}</style>"
		for range 1 + rng.IntN(3) {
			var run string
			for range 1 + rng.IntN(4) {
				form := forms[rng.IntN(len(forms))]
				if rng.IntN(2) == 0 {
					form = "%d" + form
				}
				args := make([]any, strings.Count(form, "%d"))
				for i := range args {
					args[i] = number()
				}
				run += fmt.Sprintf(form, args...)
			}
			page += fmt.Sprintf(places[rng.IntN(len(places))], run)
		}
		got, err := extract.HTML(page, extract.Options{Full: true})
		if err != nil {
			t.Fatal(err)
		}
		if unshown, err := UnshownNumbers(page, got.Markdown); err != nil || len(unshown) > 0 {
			t.Fatalf("seed %d: %s shows no %q (%v)", seed, page, unshown, err)
		}
		for _, n := range written {
			if !strings.Contains(got.Markdown, fmt.Sprint(n)) {
				t.Fatalf("seed %d: %d of %s is missing from:\n%s", seed, n, page, got.Markdown)
			}
		}
	}
}
