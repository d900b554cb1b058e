package preview

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/results/content"
)

const (
	// maxValues is how many distinct values a field may have and still be counted.
	maxValues = 48
	maxCodes  = 10
	// maxFields and maxAllFields bound the keys that are followed, under one
	// field and in all. An object with more is a map, whose keys are data.
	maxFields    = 96
	maxAllFields = 2000
	// keptRows is how many rows are remembered for each rare thing.
	keptRows = 5
	// rareOneIn says how uncommon a thing must be to be rare.
	rareOneIn = 16
	// outlier is the distance from the mean, in standard deviations, of a rare number.
	outlier = 6
)

// A tally counts the times that something occurs, and remembers the first rows.
type tally struct {
	name  string
	count int
	rows  []int
}

func (t *tally) add(row int) {
	t.count++
	if n := len(t.rows); n == 0 || n < keptRows && t.rows[n-1] != row {
		t.rows = append(t.rows, row)
	}
}

// tallies counts things by name, in the order of their first appearance.
type tallies struct {
	list   []*tally
	byName map[string]*tally
	// full says that there were more than maxValues names.
	full bool
}

func (ts *tallies) add(name string, row int) {
	if ts.full {
		return
	}
	t := ts.byName[name]
	if t == nil {
		if ts.full = len(ts.list) == maxValues; ts.full {
			return
		}
		if ts.byName == nil {
			ts.byName = map[string]*tally{}
		}
		t = &tally{name: name}
		ts.byName[name], ts.list = t, append(ts.list, t)
	}
	t.add(row)
}

// A field is the profile of one column, or of one path into the rows.
type field struct {
	tally
	kinds, values tallies
	alarms        tally
	numbers       numbers
	children      []*field
	byName        map[string]*field
	isMap         bool
	all           *int // fields in the whole profile
}

func newProfile() *field { return &field{all: new(int)} }

// child returns the field of that name, or nil if there are too many.
func (f *field) child(name string) *field {
	child := f.byName[name]
	if child != nil {
		return child
	}
	if len(f.children) == maxFields || *f.all == maxAllFields {
		f.isMap = true
		return nil
	}
	if f.byName == nil {
		f.byName = map[string]*field{}
	}
	child = &field{tally: tally{name: name}, all: f.all}
	f.byName[name], f.children = child, append(f.children, child)
	*f.all++
	return child
}

// observe records a scalar, as it is written.
func (f *field) observe(value string, row int) {
	f.values.add(value, row)
	if number, ok := parseNumber(value); ok {
		f.numbers.add(number, value, row)
	} else if content.Alarm(value) >= content.Failure {
		f.alarms.add(row)
	}
}

func parseNumber(s string) (float64, bool) {
	const longest = 40
	if s == "" || len(s) > longest || s[0] > '9' || strings.Trim(s, "0123456789.-+eE") != "" {
		return 0, false
	}
	number, err := strconv.ParseFloat(s, 64)
	return number, err == nil
}

// numbers keeps the range, mean and spread of a field (Welford's method).
type numbers struct {
	count         int
	mean, squares float64
	min, max      extreme
}

type extreme struct {
	value float64
	text  string
	row   int
}

func (n *numbers) add(value float64, text string, row int) {
	if n.count == 0 || value < n.min.value {
		n.min = extreme{value, text, row}
	}
	if n.count == 0 || value > n.max.value {
		n.max = extreme{value, text, row}
	}
	n.count++
	delta := value - n.mean
	n.mean += delta / float64(n.count)
	n.squares += delta * (value - n.mean)
}

// A rarity is a row that is worth showing, and the way to the field that makes it so.
type rarity struct {
	row   int
	path  []string
	score float64
}

// rareRows returns the rows that differ most from the rest, rarest first.
func (f *field) rareRows() []rarity {
	found := f.rarities(nil, nil)
	slices.SortStableFunc(found, func(a, b rarity) int { return cmp.Compare(b.score, a.score) })
	seen := map[int]bool{}
	return slices.DeleteFunc(found, func(r rarity) bool {
		again := seen[r.row]
		seen[r.row] = true
		return again
	})
}

func (f *field) rarities(found []rarity, path []string) []rarity {
	// Scores are in nats of surprise. A failure outranks any mere oddity, and
	// each further row with the same oddity is worth less.
	const failure, repeat = 20.0, 3.0
	note := func(t *tally, of int, bonus float64, path []string) {
		if t.count*rareOneIn > of && (bonus < failure || t.count*3 > of) {
			return
		}
		for i, row := range t.rows {
			found = append(found, rarity{row, path, math.Log(float64(of)/float64(t.count)) + bonus - repeat*float64(i)})
		}
	}
	note(&f.alarms, f.count, failure, path)
	for _, ts := range []*tallies{&f.kinds, &f.values} {
		// A few numbers are codes. Many are measurements, of which only outliers are rare.
		if ts.isCategory(f.count) && (f.numbers.count == 0 || len(ts.list) <= maxCodes) {
			for _, t := range ts.list {
				note(t, f.count, -math.Log(float64(len(ts.list))), path)
			}
		}
	}
	if n := f.numbers; n.squares > 0 {
		for _, e := range []extreme{n.min, n.max} {
			if z := math.Abs(e.value-n.mean) / math.Sqrt(n.squares/float64(n.count)); z > outlier {
				found = append(found, rarity{e.row, path, math.Log(z)})
			}
		}
	}
	if f.isMap {
		return found
	}
	for _, child := range f.children {
		path, bonus := append(slices.Clip(path), child.name), -1.0
		if content.Alarm(child.name) >= content.Failure {
			bonus = failure
		}
		note(&child.tally, f.count, bonus, path)
		found = child.rarities(found, path)
	}
	return found
}

// isCategory reports whether the names repeat enough for their counts to mean something.
func (ts *tallies) isCategory(of int) bool {
	return !ts.full && len(ts.list) > 0 && len(ts.list)*4 <= of
}

// describe sums a field up in a line: its counts, its range or its type.
func (f *field) describe(of int) string {
	const mostValues, valueBytes = 6, 32
	var parts []string
	switch n := f.numbers; {
	case f.values.isCategory(f.count) && (n.count == 0 || len(f.values.list) <= mostValues):
		values := slices.Clone(f.values.list)
		slices.SortStableFunc(values, func(a, b *tally) int { return b.count - a.count })
		for _, t := range values[:min(len(values), mostValues)] {
			parts = append(parts, fmt.Sprintf("%s ×%d", cmp.Or(str.Clip(strings.Trim(t.name, `"`), valueBytes), "''"), t.count))
		}
		if more := len(values) - mostValues; more > 0 {
			parts = append(parts, fmt.Sprintf("%d more", more))
		}
	case n.count*2 > f.count:
		parts = append(parts, n.min.text+" to "+n.max.text)
	default:
		for _, t := range f.kinds.list {
			parts = append(parts, t.name)
		}
	}
	text := strings.Join(parts, ", ")
	if f.count < of {
		text += fmt.Sprintf(" (in %d)", f.count)
	}
	return text
}
