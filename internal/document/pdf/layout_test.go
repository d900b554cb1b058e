package pdf

import (
	"fmt"
	"strings"
	"testing"
)

func at(x, y float64, text string) line {
	return line{text: text, left: x, right: x + 5*float64(len(text)), y: y, font: font{size: 10}}
}

func TestParagraphs(t *testing.T) {
	split := at(72, 600, "a state-of-the")
	split.hyphenated = true
	row := func(y float64, text string) line { l := at(72, y, text); l.right = 500; return l }
	for want, lines := range map[string][]line{
		"a state-of-the-art lens":           {split, at(72, 588, "art lens")},
		"川のそばに鷺がいます。":                       {at(72, 600, "川のそばに"), at(72, 588, "鷺がいます。")},
		"the first column runs on up here.": {at(72, 100, "the first column runs"), at(320, 700, "on up here.")},
		"heron 4\negret 2":                  {row(600, "heron 4"), row(588, "egret 2")},
		"1. Look\n2. Count":                 {at(72, 600, "1. Look"), at(72, 588, "2. Count")},
		"Herons … 4":                        {at(72, 600, "Herons . . . . . . . . 4")},
		"one runs on and ends.\n\nTwo.":     {at(72, 600, "one runs on"), at(72, 588, "and ends."), at(90, 576, "Two.")},
	} {
		if got := layOut([]page{{lines: lines, height: 792}}, false); got != "<!-- page 1 -->\n\n"+want+"\n" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRunningLines(t *testing.T) {
	pages := func() (pages []page) {
		for n := 1; n <= 4; n++ {
			pages = append(pages, page{height: 792, lines: []line{
				at(72, 760, "Bird survey"), at(72, 500, "The same body text."), at(72, 30, fmt.Sprintf("Page %d of 4", n)),
			}})
		}
		return pages
	}
	for full, want := range map[bool][3]int{false: {1, 4, 0}, true: {4, 4, 4}} {
		out := layOut(pages(), full)
		if got := [3]int{strings.Count(out, "Bird survey"), strings.Count(out, "body text"), strings.Count(out, "of 4")}; got != want {
			t.Errorf("full %v: headers, bodies and footers are %v, want %v", full, got, want)
		}
	}
}
