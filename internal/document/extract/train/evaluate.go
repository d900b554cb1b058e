package train

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/document/extract"
	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
)

// ratio is a count of hits out of a total.
type ratio struct{ hits, total float64 }

func (r *ratio) add(hits, total float64) { r.hits, r.total = r.hits+hits, r.total+total }

func (r *ratio) count(hit bool) {
	if r.total++; hit {
		r.hits++
	}
}

func (r ratio) value() float64 {
	if r.total == 0 {
		return 0
	}
	return r.hits / r.total
}

func f1(precision, recall float64) float64 {
	if precision+recall == 0 {
		return 0
	}
	return 2 * precision * recall / (precision + recall)
}

// Result is how well one page was extracted.
type Result struct {
	*Sample
	Markdown string
	// Precision and Recall are over the bag of lower-cased words.
	Precision, Recall float64

	gramPrecision, gramRecall, with, without, code ratio
}

// F1 returns the page's word F1.
func (r Result) F1() float64 { return f1(r.Precision, r.Recall) }

// Evaluate extracts s with m, all the way to Markdown, and scores that. An empty shell scores as no output.
func Evaluate(m *classify.Model, s *Sample) Result {
	page, _ := extract.WithModel(m, s.HTML, extract.Options{})
	return score(s, page.Markdown)
}

func score(s *Sample, markdown string) Result {
	r := Result{Sample: s, Markdown: markdown}
	text, code := plainText(markdown)
	got, want := words(strings.ToLower(text)), words(strings.ToLower(s.Text))
	if hits := overlap(got, want); hits > 0 {
		r.Precision, r.Recall = hits/float64(len(got)), hits/float64(len(want))
	} else if len(got)+len(want) == 0 {
		r.Precision, r.Recall = 1, 1
	}
	gotGrams, wantGrams := fourGrams(words(text)), fourGrams(words(s.Text))
	hits := overlap(gotGrams, wantGrams)
	r.gramPrecision, r.gramRecall = ratio{hits, float64(len(gotGrams))}, ratio{hits, float64(len(wantGrams))}
	flat := strings.Join(got, " ")
	r.with, r.without = findSnippets(flat, s.With), findSnippets(flat, s.Without)
	if s.Type == "documentation" {
		r.code = intactCode(s, code)
	}
	return r
}

func overlap[T comparable](a, b []T) float64 {
	bag := make(map[T]int, len(a))
	for _, x := range a {
		bag[x]++
	}
	var hits float64
	for _, x := range b {
		if bag[x] > 0 {
			bag[x]--
			hits++
		}
	}
	return hits
}

func fourGrams(w []string) [][4]string {
	var grams [][4]string
	for i := 0; i < len(w) && (i == 0 || i+4 <= len(w)); i++ {
		var g [4]string
		copy(g[:], w[i:])
		grams = append(grams, g)
	}
	return grams
}

func findSnippets(flat string, snippets []string) (found ratio) {
	for _, s := range snippets {
		if w := words(strings.ToLower(s)); len(w) > 0 {
			found.count(strings.Contains(flat, strings.Join(w, " ")))
		}
	}
	return found
}

// intactCode counts the pre elements whose text is in the reference, and those of them whose lines,
// with their indentation, are in a fenced block. It reads them with a parser other than the extractor's.
func intactCode(s *Sample, fenced []string) (intact ratio) {
	root, err := html.Parse(strings.NewReader(s.HTML))
	if err != nil {
		return intact
	}
	for i := range fenced {
		fenced[i] = significantLines(fenced[i])
	}
	reference := strings.Join(strings.Fields(s.Text), "")
	for n := range root.Descendants() {
		if n.DataAtom != atom.Pre {
			continue
		}
		code := significantLines(preText(n))
		bare := strings.Join(strings.Fields(code), "")
		if strings.Trim(bare, "0123456789") != "" && strings.Contains(reference, bare) {
			code = significantLines(withoutLineNumbers(code))
			intact.count(slices.ContainsFunc(fenced, func(f string) bool { return strings.Contains(f, code) }))
		}
	}
	return intact
}

func preText(n *html.Node) string {
	switch {
	case n.Type == html.TextNode:
		return n.Data
	case n.DataAtom == atom.Br:
		return "\n"
	case n.DataAtom == atom.Button:
		return ""
	}
	var b strings.Builder
	for c := range n.ChildNodes() {
		b.WriteString(preText(c))
	}
	if n.DataAtom == atom.Div || slices.Contains(n.Attr, html.Attribute{Key: "class", Val: "line"}) {
		b.WriteByte('\n')
	}
	return b.String()
}

// withoutLineNumbers strips the numbers from code whose lines all start with theirs.
func withoutLineNumbers(code string) string {
	lines := strings.Split(code, "\n")
	for i := range lines {
		var numbered bool
		if lines[i], numbered = strings.CutPrefix(lines[i], strconv.Itoa(i+1)); !numbered {
			return code
		}
	}
	return strings.Join(lines, "\n")
}

// significantLines drops blank lines and the spaces at the ends of the others.
func significantLines(code string) string {
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(code, "\u00a0", " ")) {
		if line = strings.TrimRight(line, " \t\r\n"); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// Summary holds the measure of each public benchmark over a set of pages.
type Summary struct {
	Pages int
	// WordF1 is WCXB's: the mean of each page's F1 over its bag of words.
	WordF1 float64
	// GramF1 is Zyte's: the F1 of mean precision and mean recall over 4-grams.
	GramF1 float64
	// SnippetF1 is trafilatura's: pooled over the snippets that must and must not be there.
	SnippetF1 float64
	// LostHalf is the share of pages with a recall under one half.
	LostHalf float64
	// CodeIntact of the documentation pages' CodeBlocks came out unchanged.
	CodeIntact, CodeBlocks int
}

// Summarize pools results.
func Summarize(results []Result) Summary {
	var word, precision, recall, lost, with, without, code ratio
	for _, r := range results {
		word.add(r.F1(), 1)
		lost.count(r.Recall < 0.5)
		precision.add(r.gramPrecision.value(), min(r.gramPrecision.total, 1))
		recall.add(r.gramRecall.value(), min(r.gramRecall.total, 1))
		with.add(r.with.hits, r.with.total)
		without.add(r.without.hits, r.without.total)
		code.add(r.code.hits, r.code.total)
	}
	return Summary{
		Pages: len(results), WordF1: word.value(), GramF1: f1(precision.value(), recall.value()), LostHalf: lost.value(),
		SnippetF1:  f1(ratio{with.hits, with.hits + without.hits}.value(), with.value()),
		CodeIntact: int(code.hits), CodeBlocks: int(code.total),
	}
}
