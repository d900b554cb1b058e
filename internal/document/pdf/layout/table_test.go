package layout

import (
	"strings"
	"testing"
)

func TestTables(t *testing.T) {
	for name, c := range map[string]struct{ picture, want string }{
		"empty cells": {`
Day     Item      Out      In
Mon     Rope     12.00
Tue     Sale             40.00
Wed     Tar       3.50
`, `
| Day | Item | Out | In |
| --- | --- | --- | --- |
| Mon | Rope | 12.00 | |
| Tue | Sale | | 40.00 |
| Wed | Tar | 3.50 | |`},
		"figures that take turns": {"Mon     12.00\nTue              40.00\nWed      3.50", `
| | | |
| --- | --- | --- |
| Mon | 12.00 | |
| Tue | | 40.00 |
| Wed | 3.50 | |`},
		"wrapped cells": {`
Bird      Where it is found         Pairs
Heron     Along slow rivers and        40
          the edges of lakes
Little    On the coast                 12
egret
Stork     Rooftops                      3
`, `
| Bird | Where it is found | Pairs |
| --- | --- | --- |
| Heron | Along slow rivers and the edges of lakes | 40 |
| Little egret | On the coast | 12 |
| Stork | Rooftops | 3 |`},
		"groups of columns": {`
----------------------------------------
            Spring           Autumn
         ------------     ------------
Site     Seen   Ringed    Seen   Ringed
----------------------------------------
Marsh      10        2      14        1
Dunes       7        0       9        3
----------------------------------------
`, `
| | Spring | Spring | Autumn | Autumn |
| --- | --- | --- | --- | --- |
| Site | Seen | Ringed | Seen | Ringed |
| Marsh | 10 | 2 | 14 | 1 |
| Dunes | 7 | 0 | 9 | 3 |`},
		"a figure that spans is written once": {`
-------------------------
| Site  | May   | June  |
-------------------------
| Marsh |      25       |
-------------------------
| Dunes | 7     | 9     |
| north |       |       |
-------------------------
`, `
| Site | May | June |
| --- | --- | --- |
| Marsh | 25 | |
| Dunes north | 7 | 9 |`},
		"rows without rules in a frame": {`
-------------------------
| Site  | May   | June  |
-------------------------
| Marsh | 25    | 4     |
| Dunes | 7     |       |
| Weir  | 1     | 9     |
-------------------------
`, `
| Site | May | June |
| --- | --- | --- |
| Marsh | 25 | 4 |
| Dunes | 7 | |
| Weir | 1 | 9 |`},
		"rising figures under a header": {`
Site       Pairs
Marsh          3
Dunes          7
Weir          12
`, `
| Site | Pairs |
| --- | --- |
| Marsh | 3 |
| Dunes | 7 |
| Weir | 12 |`},
	} {
		t.Run(name, func(t *testing.T) { expect(t, draw(200, c.picture), c.want) })
	}
}

func TestWhatIsNoTable(t *testing.T) {
	for name, picture := range map[string]string{
		"bullets":     "•    Herons\n•    Egrets\n•    Storks",
		"numbered":    "(a)    Herons wade\n(b)    Egrets too\n(c)    Storks walk",
		"sources":     "[Fi90]    Birds of the marsh\n[Ho02]    Waders\n[Kn11]    Counting",
		"contents":    "1    Herons         3\n2    Egrets         9\n2.1  Little ones   11\n3    Storks        20",
		"leaders":     "Herons . . . . . . . .  3\nEgrets . . . . . . . .  9\nStorks . . . . . . . . 20",
		"equations":   "a = b + c        (1)\nd = e + f        (2)\ng = h + i        (3)",
		"justified":   "one   two   three   four   five   six\nseventeen   eighteen   nineteen   end\nand   so   it   goes   on   for   ever",
		"two lists":   "•  Herons      •  Pike\n•  Egrets      •  Perch\n•  Storks      •  Eels",
		"definitions": "open(path)     [Function]\nclose(file)    [Function]\nSIZE           [Constant]",
		"frame":       "---------------\n| A note in a |\n| plain box   |\n---------------",
	} {
		if got := render(false, draw(200, picture))[0]; strings.Contains(got, "| ---") {
			t.Errorf("%s became\n%s", name, got)
		}
	}
}

func TestTableGoesOnOverleaf(t *testing.T) {
	const header = "| Day | Out | In |\n| --- | --- | --- |\n"
	first := draw(640, "Day     Out      In\nMon     12.0\nTue              40.0\nWed     3.5")
	for want, picture := range map[string]string{
		header + "| Thu | | 8.0 |\n| Fri | | 9.5 |\n| Sat | | 1.5 |":                           "Thu              8.0\nFri              9.5\nSat              1.5",
		"Week 2, continued\n\n" + header + "| Thu | | 8.0 |\n| Fri | | 9.5 |\n| Sat | | 1.5 |": "Week 2, continued\n\n\n\nThu              8.0\nFri              9.5\nSat              1.5",
		header + "| Thu | | 8.0 |\n| Fri | 9.5 | |\n| Sat | x | |":                             "Thu              8.0\nFri     9.5\nSat     x",
		header + "| Thu | | yes |\n| Fri | no | |\n| Sat | no | |":                             "Thu              yes\nFri     no\nSat     no",
		header + "| Thu | | 8.0 |\n\nThat was the whole of the week.":                          "Thu              8.0\n\nThat was the whole of the week.",
		header + "| Thu | 1.0 | 8.0 |\n| Fri | 2.0 | 9.5 |":                                    "Day     Out      In\nThu     1.0      8.0\nFri     2.0      9.5",
		"| Bird | Nests | Eggs |\n| --- | --- | --- |\n| Tern | 1 | 8 |\n| Gull | 2 | 9 |":     "Bird    Nests    Eggs\nTern    1        8\nGull    2        9",
	} {
		if got := render(false, first, draw(120, picture))[1]; got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}
