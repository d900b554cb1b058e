package preview

import (
	"slices"

	"github.com/mcpack-dev/mcpack/internal/results/content"
)

const (
	// A number is rare if at most one line of its shape in rareShare has it. Its
	// field is steady if at most one line in steadyShare has any rare number.
	rareShare, steadyShare = 50, 20
	// fieldValues and lineFields bound the work on each line. More would find
	// odd numbers in fields that vary more, and further along a line.
	fieldValues, lineFields = 16, 32
)

// A numberField tallies one place in the lines of a shape.
type numberField struct {
	values []numberValue
	others int // lines whose number came too late for values
}

type numberValue struct {
	text  string
	lines []int // complete for as long as the value is rare
}

// note counts a number in line i, one of total lines of its shape.
func (f *numberField) note(text string, i, total int) {
	if f.others > total/steadyShare {
		return
	}
	switch at := slices.IndexFunc(f.values, func(v numberValue) bool { return v.text == text }); {
	case at < 0 && len(f.values) == fieldValues:
		f.others++
	case at < 0:
		f.values = append(f.values, numberValue{text, []int{i}})
	case len(f.values[at].lines) <= total/rareShare:
		f.values[at].lines = append(f.values[at].lines, i)
	}
}

// rare returns the rare values of a steady field.
func (f *numberField) rare(total int) []numberValue {
	rare := slices.DeleteFunc(f.values, func(v numberValue) bool { return len(v.lines) > total/rareShare })
	lines := f.others
	for _, v := range rare {
		lines += len(v.lines)
	}
	if lines > total/steadyShare {
		return nil
	}
	return rare
}

// splitOdd gives shapes of their own to the lines that have a rare number where
// their like hardly vary, such as a 404 among 200s. It returns how many they are.
func (v *logView) splitOdd() (odd int) {
	fields := map[*shape][]numberField{}
	for i, sh := range v.shapeOf {
		if sh.count < rareShare {
			continue
		}
		tally, n := fields[sh], 0
		for number := range content.Numbers(v.whole(i)) {
			if n == len(tally) {
				tally = append(tally, numberField{})
				fields[sh] = tally
			}
			tally[n].note(number, i, sh.count)
			if n++; n == lineFields {
				break
			}
		}
	}
	for _, sh := range v.shapes {
		for _, field := range fields[sh] {
			for _, value := range field.rare(sh.count) {
				apart := &shape{severity: sh.severity, odd: true}
				for _, i := range value.lines {
					if v.shapeOf[i] == sh {
						v.shapeOf[i] = apart
						odd++
					}
				}
			}
		}
	}
	if odd > 0 {
		v.group()
	}
	return odd
}

// addOdd shows a line for each rare number, the rarest first.
func (s *selection) addOdd(floor int) {
	odd := slices.DeleteFunc(slices.Clone(s.shapes), func(sh *shape) bool { return !sh.odd || s.seen[sh] })
	slices.SortStableFunc(odd, func(a, b *shape) int { return a.count - b.count })
	for _, sh := range odd {
		if !s.add(sh.lines[0], floor) {
			return
		}
	}
}
