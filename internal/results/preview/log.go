package preview

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/results/content"
)

const (
	// lineBytes is the longest line shown of a log.
	lineBytes = 240
	// gapBytes is the cost of marking a gap.
	gapBytes = 30
	// keptRepeats is how many lines of one shape can be shown as alarms.
	keptRepeats = 4
)

// A shape is the lines of a log that differ only in their numbers.
type shape struct {
	severity content.Severity
	odd      bool // set apart for a rare number
	count    int
	lines    []int // the first few
}

// A logView shows a log: its ends, its alarms with their context, and one line
// for each kind of repeat.
type logView struct {
	source
	starts  []int // of each line, and of the end
	shapeOf []*shape
	shapes  []*shape
	// opening is the field that starts a record, if the text is records and not events.
	opening string
}

func newLog(src source) Preview {
	type key struct {
		hash     uint64
		severity content.Severity
	}
	v := &logView{source: src}
	known := map[key]*shape{}
	var alarms [content.Fatal + 1]int
	for offset, line := range content.Lines(v.text) {
		line = content.Plain(line)
		k := key{content.Shape(line), content.Alarm(line)}
		if k.severity > content.Calm && titlesPasses(v.text[offset:]) {
			k.severity = content.Calm
		}
		s := known[k]
		if s == nil {
			s = &shape{severity: k.severity}
			known[k] = s
		}
		alarms[k.severity]++
		v.starts, v.shapeOf = append(v.starts, offset), append(v.shapeOf, s)
	}
	v.starts = append(v.starts, len(v.text))
	v.opening = v.firstField()
	v.group()
	oddNote := ""
	if odd := v.splitOdd(); odd > 0 {
		oddNote = fmt.Sprintf(", %d with a rare number", odd)
	}
	about := fmt.Sprintf("the head, tail and errors of %s (%d read as errors, %d as warnings%s); [×N] counts similar lines",
		count(len(v.shapeOf), "line"), alarms[content.Failure]+alarms[content.Fatal], alarms[content.Warning], oddNote)
	return Preview{About: about, Render: v.render}
}

// titlesPasses reports that the first line of text is the title of a group of
// tests, such as "error handling", with one that passed indented under it.
func titlesPasses(text string) bool {
	const deepest = 6
	depth, n := -1, 0
	for _, line := range content.Lines(text) {
		line = content.Plain(line)
		if indent(line) <= depth || n == deepest || n == 0 && isVerdict(line) {
			return false
		}
		if content.Passed(line) {
			return true
		}
		depth, n = indent(line), n+1
	}
	return false
}

// isVerdict reports a line that fails a whole group, though some in it passed.
func isVerdict(line string) bool {
	line = strings.TrimSpace(line)
	first, _ := utf8.DecodeRuneInString(line)
	return !unicode.IsLetter(first) || str.ContainsAny(line, "FAIL", "ERROR", "not ok", ": ")
}

// group lists the shapes in the order of their first lines, and counts each afresh.
func (v *logView) group() {
	for _, sh := range v.shapes {
		sh.count, sh.lines = 0, nil
	}
	v.shapes = v.shapes[:0]
	for i, sh := range v.shapeOf {
		if sh.count == 0 {
			v.shapes = append(v.shapes, sh)
		}
		if sh.count++; sh.count <= keptRepeats {
			sh.lines = append(sh.lines, i)
		}
	}
}

func (v *logView) whole(i int) string {
	return content.Plain(strings.TrimRight(v.text[v.starts[i]:v.starts[i+1]], "\r\n"))
}

func (v *logView) line(i int) string { return str.Clip(v.whole(i), lineBytes) }

// A selection is the lines chosen so far, and the room that is left.
type selection struct {
	*logView
	chosen map[int]bool
	seen   map[*shape]bool
	room   int
}

// add chooses a line, unless that would leave less than floor of the room.
func (s *selection) add(i, floor int) bool {
	if i < 0 || i >= len(s.shapeOf) || s.chosen[i] {
		return true
	}
	lines, cost := append(s.owners(i), i), 0
	slices.Sort(lines)
	lines = slices.DeleteFunc(slices.Compact(lines), func(i int) bool { return s.chosen[i] })
	for _, i := range lines {
		cost += len(s.line(i)) + 1
		if !s.chosen[i-1] && !s.chosen[i+1] {
			cost += gapBytes
		}
	}
	if s.room-cost < floor {
		return false
	}
	s.room -= cost
	for _, i := range lines {
		s.chosen[i], s.seen[s.shapeOf[i]] = true, true
	}
	return true
}

func (v *logView) render(room int) string {
	s := &selection{logView: v, chosen: map[int]bool{}, seen: map[*shape]bool{}, room: room}
	last := len(v.shapeOf) - 1
	s.add(last, 0)
	s.add(0, 0)
	s.addEnd(last, -1, s.room-room/7)
	s.addEnd(0, +1, s.room-room/10)
	s.addAlarms(room / 10)
	s.addOdd(max(s.room-room/5, 0))
	s.addRepeats(max(s.room-room/5, 0))
	s.addRare()
	return s.String()
}

// addEnd takes lines from one end of the log, passing over repeats.
func (s *selection) addEnd(from, step, floor int) {
	const always, reach = 3, 40
	for n := range min(reach, len(s.shapeOf)) {
		i := from + n*step
		// A blank line is part of a message, but between records it is one more repeat.
		folded := n >= always && s.seen[s.shapeOf[i]] && s.shapeOf[i].count > keptRepeats && (s.line(i) != "" || s.opening != "")
		if !folded && !s.add(i, max(floor, 0)) {
			return
		}
	}
}

// addAlarms shows every kind of failure before the context of any, and context
// before warnings.
func (s *selection) addAlarms(floor int) {
	const contextLines = 8
	alarms := slices.DeleteFunc(slices.Clone(s.shapes), func(sh *shape) bool { return sh.severity == content.Calm })
	slices.SortStableFunc(alarms, func(a, b *shape) int { return cmp.Compare(b.severity, a.severity) })
	var shown []int
	reserve := floor + (s.room-floor)/3
	for repeat := range keptRepeats {
		for _, sh := range alarms {
			if sh.severity > content.Warning && repeat < len(sh.lines) && s.add(sh.lines[repeat], reserve) {
				shown = append(shown, sh.lines[repeat])
			}
		}
	}
	// What explains a failure is unusual too, so context stops at routine lines.
	for distance := 1; distance <= contextLines; distance++ {
		for _, i := range shown {
			if next := i + distance; s.chosen[next-1] && s.explains(next, i) {
				s.add(next, floor)
			}
			if previous := i - distance; distance <= contextLines/2 && s.chosen[previous+1] && s.explains(previous, i) {
				s.add(previous, floor)
			}
		}
	}
	s.addSpread(slices.DeleteFunc(alarms, func(sh *shape) bool { return s.seen[sh] }), floor)
}

func (s *selection) explains(i, alarm int) bool {
	const routine = 20
	if i < 0 || i >= len(s.shapeOf) {
		return false
	}
	line := s.line(i)
	if content.Passed(line) {
		// The line before a failure may name the test.
		return i == alarm-1 && strings.HasPrefix(line, "=== ")
	}
	return s.shapeOf[i].count < routine || line == "" || indent(line) > indent(s.line(alarm))
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// hasWords tells a message from a rule, a caret or a closing brace.
func hasWords(line string) bool { return strings.ContainsFunc(line, unicode.IsLetter) }

// addRepeats shows one line of each of the commonest shapes.
func (s *selection) addRepeats(floor int) {
	common := slices.DeleteFunc(slices.Clone(s.shapes), func(sh *shape) bool { return sh.count <= keptRepeats || s.seen[sh] })
	slices.SortStableFunc(common, func(a, b *shape) int { return b.count - a.count })
	for _, sh := range common {
		if hasWords(s.line(sh.lines[0])) && !s.add(sh.lines[0], floor) {
			return
		}
	}
}

// addRare shows lines that are like no other, unless they are so many that being
// unlike is usual.
func (s *selection) addRare() {
	const samples = 8
	rare := slices.DeleteFunc(slices.Clone(s.shapes), func(sh *shape) bool { return s.seen[sh] })
	s.addSpread(rare, max(s.room-samples*lineBytes, 0))
}

// addSpread shows one line of each shape. It halves its stride on each pass, so
// if the room runs out, those shown are spread over the whole log.
func (s *selection) addSpread(shapes []*shape, floor int) {
	for stride := 1 << bits.Len(uint(len(shapes))); stride > 0; stride /= 2 {
		for i := 0; i < len(shapes); i += stride {
			if !s.add(shapes[i].lines[0], floor) {
				return
			}
		}
	}
}

func (s *selection) String() string {
	var out strings.Builder
	counted := map[*shape]bool{}
	next := 0
	for _, i := range append(slices.Sorted(maps.Keys(s.chosen)), len(s.shapeOf)) {
		if gap := s.text[s.starts[next]:s.starts[i]]; strings.TrimSpace(gap) == "" && len(gap) < gapBytes {
			out.WriteString(gap)
		} else {
			fmt.Fprintf(&out, "[… %s%s]\n", count(i-next, "line"), s.at(s.starts[next]))
		}
		if next = i + 1; i == len(s.shapeOf) {
			break
		}
		line, sh := s.line(i), s.shapeOf[i]
		out.WriteString(line)
		if sh.count > 1 && !counted[sh] && hasWords(line) {
			counted[sh] = true
			fmt.Fprintf(&out, " [×%d]", sh.count)
		}
		out.WriteByte('\n')
	}
	return strings.TrimSuffix(out.String(), "\n")
}
