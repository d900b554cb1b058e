package layout

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// The test font is 10 points high, and each character is 5 wide.
const testAdvance, testLeading = 5, 12

func at(x, y float64, text string) (words []Word) {
	for word := range strings.SplitSeq(text, " ") {
		width := testAdvance * float64(utf8.RuneCountInString(word))
		words = append(words, Word{Text: word, Left: x, Right: x + width, Y: y, Font: Font{Size: 10}})
		x += width + testAdvance*0.7
	}
	return words
}

// draw sets a picture of a page, line by line from height y. Runs of "-" are rules across, and "|" is a rule down.
func draw(y float64, picture string) Page {
	p := Page{Box: Box{0, 0, 612, 792}}
	stretch := regexp.MustCompile(`[-+]{3,}|\||[^ |]+( [^ |]+)*`)
	for l := range strings.Lines(strings.TrimPrefix(picture, "\n")) {
		l = strings.TrimRight(l, "\n")
		step := float64(testLeading)
		for _, m := range stretch.FindAllStringIndex(l, -1) {
			text, x := l[m[0]:m[1]], 72+testAdvance*float64(utf8.RuneCountInString(l[:m[0]]))
			switch {
			case text == "|":
				p.Rules = append(p.Rules, Box{x, y - 11, x, y + 5})
			case strings.HasPrefix(text, "---"):
				p.Rules, step = append(p.Rules, Box{x, y - 7, x + testAdvance*float64(len(text)-1), y - 7}), 4
			default:
				p.Words = append(p.Words, at(x, y, text)...)
			}
		}
		y += step
	}
	return p
}

// byColumn returns p as drawn with all that is left of character column n first.
func byColumn(p Page, n float64) Page {
	left, right := partition(p.Words, func(w Word) bool { return w.Left < 72+testAdvance*n })
	p.Words = append(left, right...)
	return p
}

// render returns the Markdown of each page.
func render(full bool, pages ...Page) []string {
	sheets := make([]*Sheet, len(pages)+2*Reach)
	for i, p := range pages {
		sheets[Reach+i] = NewSheet(p)
	}
	var arranged []*Arrangement
	for i := range pages {
		arranged = append(arranged, sheets[Reach+i].Arrange(i+1, sheets[i:i+2*Reach+1], full))
	}
	style := Measure(arranged)
	var texts []string
	var open *OpenTable
	for _, a := range arranged {
		a = a.Continue(open)
		texts, open = append(texts, strings.TrimSpace(a.Markdown(style, false))), a.OpenTable()
	}
	return texts
}

func expect(t *testing.T, p Page, want string) {
	t.Helper()
	if got := render(false, p)[0]; got != strings.TrimSpace(want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestParagraphs(t *testing.T) {
	for want, picture := range map[string]string{
		"a state-of-the-art lens":             "a state-of-the-\nart lens",
		"pages 10-20 of it":                   "pages 10-\n20 of it",
		"far-off hills, far-off and outlying": "far-off hills, far-\noff and out-\nlying",
		"Tern Tern":                           "Tern\nTern",
		"* Estimated.":                        "* Estimated.",
		"pre- and post-war":                   "pre-\nand post-war",
		"川のそばに鷺がいます。":                         "川のそばに\n鷺がいます。",
		"1. Look\n2. Count":                   "1.   Look\n2.   Count",
		"Herons … 4":                          "Herons . . . . . . . . 4",
		"one runs on and ends.\n\nTwo.":       "one runs on\nand ends.\n    Two.",
		"שלום big world עולם":                 "עולם big world שלום",
	} {
		expect(t, draw(200, picture), want)
	}
}

func TestColumns(t *testing.T) {
	p := draw(200, `
A title that runs across both of the columns of this page, and further.

The river rises in the hills and       winter it floods the fields on
runs south through three towns         both banks, and the road is shut
before it meets the sea. In            for days at a time.
`)
	const want = "A title that runs across both of the columns of this page, and further.\n\n" +
		"The river rises in the hills and runs south through three towns before it meets the sea. In " +
		"winter it floods the fields on both banks, and the road is shut for days at a time."
	expect(t, p, want)
	expect(t, byColumn(p, 37), want)
}

func TestValuesStayBesideTheirLabels(t *testing.T) {
	p := draw(200, "Boat:        Tern\nBerth:       14\nPaid until:  May\n")
	expect(t, byColumn(p, 12), "Boat: Tern\nBerth: 14\nPaid until: May")
}

func TestRunningLines(t *testing.T) {
	pages := func(head func(n int) string) (pages []Page) {
		for n := 1; n <= 4; n++ {
			words := slices.Concat(at(72, 30, head(n)), at(72, 300, "The same body text."), at(72, 760, fmt.Sprintf("Page %d of 4", n)))
			pages = append(pages, Page{Box: Box{0, 0, 612, 792}, Words: words})
		}
		return pages
	}
	for name, c := range map[string]struct {
		head func(n int) string
		full bool
		want [3]int
	}{
		"repeated":       {func(int) string { return "Bird survey" }, false, [3]int{1, 4, 0}},
		"full":           {func(int) string { return "Bird survey" }, true, [3]int{4, 4, 4}},
		"numbered":       {func(n int) string { return fmt.Sprint("Bird survey | ", n) }, false, [3]int{1, 4, 0}},
		"rising by one":  {func(n int) string { return fmt.Sprint("Bird ring ", 700+n) }, false, [3]int{4, 4, 0}},
		"back and forth": {func(n int) string { return fmt.Sprint("Bird ring ", 700+n%2) }, false, [3]int{4, 4, 0}},
	} {
		out := strings.Join(render(c.full, pages(c.head)...), "\n")
		if got := [3]int{strings.Count(out, "Bird"), strings.Count(out, "body text"), strings.Count(out, "of 4")}; got != c.want {
			t.Errorf("%s: headers, bodies and footers are %v, want %v", name, got, c.want)
		}
	}
}

// Whatever a page looks like, each word on it must come out.
func TestNoWordIsLost(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 120 {
		var pages []Page
		next := 100_000
		for range 2 {
			p := Page{Box: Box{0, 0, 612, 792}}
			columns, density, top := 1+random.IntN(7), random.Float64(), 100+random.Float64()*400
			for y := top; y < 700; y += float64(6 + random.IntN(20)) {
				for col := range columns {
					x := 72 + 70*float64(col)
					if random.Float64() < density {
						next++
						w := at(x+float64(random.IntN(1+round%40)), y, fmt.Sprint(next)+[]string{"", " and so on", " Birds"}[random.IntN(3)])
						p.Words = append(p.Words, w...)
					}
					if random.IntN(4) < round%4 {
						p.Rules = append(p.Rules, Box{x - 2, y + 3, x + 68, y + 3}, Box{x - 2, y - 22, x - 2, y + 3})
					}
				}
			}
			pages = append(pages, p)
		}
		texts := render(true, pages...)
		for n, p := range pages {
			for _, w := range p.Words {
				if !strings.Contains(texts[n], w.Text) {
					t.Fatalf("round %d: %q is lost in\n%s", round, w.Text, texts[n])
				}
			}
		}
	}
}

func TestColumnsWhoseLinesStartWithCapitals(t *testing.T) {
	got := render(false, draw(200, `
The mill has stood by the river since      Visitors may park by the old barn on
Tudor times, and now belongs to the        Mill Lane, and walk from there to
Trust. It is open from the first of        St Mary's. The path is shut from
April until the end of the summer.         November until the floods are over.
`))[0]
	if !strings.Contains(got, "since Tudor times") || !strings.Contains(got, "on Mill Lane") {
		t.Errorf("got\n%s", got)
	}
}

func TestOverlaidFiguresStayApart(t *testing.T) {
	expect(t, Page{Box: Box{0, 0, 612, 792}, Words: slices.Concat(at(72, 200, "1200"), at(80, 200, "3400"), at(72.3, 200, "1200"))}, "1200 3400")
}
