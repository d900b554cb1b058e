package preview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/results/content"
)

const (
	// entryBytes is the longest entry of an outline.
	entryBytes = 80
	// minHeadings is how many it takes to outline by headings, not by samples.
	minHeadings = 3
	maxAlarms   = 5
)

// A mark is a line that an outline may point to.
type mark struct {
	offset, level int
	line          string
}

// An outline shows code or prose: the beginning verbatim, then where the rest is.
type outline struct {
	text     string
	headings []mark
	// alarms are kept in case this is a log that was not recognised as one.
	alarms []mark
}

func newOutline(text string) Preview {
	o := outline{text: text}
	fenced, entry := false, false
	for offset, line := range content.Lines(text) {
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		level := content.HeadingLevel(line)
		switch {
		case level > 0 && !fenced:
			o.headings = append(o.headings, mark{offset, level, line})
			entry = strings.HasPrefix(line, "commit ")
		case entry && strings.HasPrefix(line, "    "):
			// A commit is known by its subject, not by its hash.
			last := &o.headings[len(o.headings)-1]
			last.line, entry = last.line[:len("commit 1234567")]+" "+strings.TrimSpace(str.Clip(line, entryBytes)), false
		case len(o.alarms) <= maxAlarms && content.Alarm(line) >= content.Failure:
			o.alarms = append(o.alarms, mark{offset, 0, str.Clip(line, 2*entryBytes)})
		}
	}
	if len(o.alarms) > maxAlarms {
		o.alarms = nil // The text is about errors; it does not report one.
	}
	return Preview{About: "the beginning verbatim, then an outline with offsets", Render: o.render}
}

func (o outline) render(room int) string {
	if len(o.text) <= room {
		return o.text
	}
	head := str.Head(o.text, room*3/5)
	marks, alarms, what := o.choose(len(head), room-len(head))
	var out strings.Builder
	out.WriteString(head)
	fmt.Fprintf(&out, "\n[… cut at offset %d. %s:]", len(head), what)
	for _, m := range marks {
		fmt.Fprintf(&out, "\n%d %s", m.offset, m.entry())
	}
	// Among the headings, an alarm would seem to belong to whichever was kept before it.
	if len(alarms) > 0 {
		out.WriteString("\n[From anywhere in the rest, lines that read as errors:]")
	}
	for _, m := range alarms {
		fmt.Fprintf(&out, "\n%d %s", m.offset, m.entry())
	}
	return out.String()
}

func (m mark) entry() string {
	line := content.Plain(m.line)
	// The targets of Markdown links would crowd out a heading's words.
	for strings.HasPrefix(line, "#") {
		before, after, isLink := strings.Cut(line, "](")
		open := strings.LastIndexByte(before, '[')
		_, after, closed := strings.Cut(after, ")")
		if !isLink || open < 0 || !closed {
			break
		}
		line = before[:open] + before[open+1:] + after
	}
	return str.Clip(strings.TrimRight(strings.TrimLeft(line, " \t"), " {"), entryBytes)
}

func (m mark) cost() int { return min(len(m.line), entryBytes) + len("\n1234567 ") }

func totalCost(marks []mark) int {
	total := 0
	for _, m := range marks {
		total += m.cost()
	}
	return total
}

// choose picks the marks after offset from that fit in room, and names the choice.
func (o outline) choose(from, room int) (marks, alarms []mark, what string) {
	early := func(m mark) bool { return m.offset < from }
	alarms = slices.DeleteFunc(slices.Clone(o.alarms), early)
	if totalCost(alarms) > room/2 {
		alarms = nil
	}
	room -= totalCost(alarms)

	marks = slices.DeleteFunc(slices.Clone(o.headings), early)
	what = "Outline of the rest, by offset"
	if all := len(marks); all < minHeadings {
		marks, what = o.samples(from, room), "Samples of the rest, by offset"
	} else if marks = thin(marks, room); len(marks) < all {
		what = fmt.Sprintf("%d of the %d headings in the rest, by offset", len(marks), all)
	}
	slices.SortStableFunc(marks, func(a, b mark) int { return a.offset - b.offset })
	return slices.CompactFunc(marks, func(a, b mark) bool { return a.offset == b.offset }), alarms, what
}

// thin keeps the largest headings that fit, and spreads what room is left evenly
// over the next level.
func thin(marks []mark, room int) []mark {
	const deepest = 6
	var kept []mark
	for level := 1; level <= deepest; level++ {
		peers := slices.DeleteFunc(slices.Clone(marks), func(m mark) bool { return m.level != level })
		cost := totalCost(peers)
		if cost > room {
			n := len(peers) * max(room, 0) / max(cost, 1)
			for i := range n {
				kept = append(kept, peers[i*len(peers)/n])
			}
			break
		}
		kept, room = append(kept, peers...), room-cost
	}
	return kept
}

// samples returns evenly spaced lines, and the last one.
func (o outline) samples(from, room int) []mark {
	const most, reach = 12, 400
	n := min(most, room/(entryBytes+10))
	var marks []mark
	for i := 1; i <= n; i++ {
		at := str.Start(o.text, from+(len(o.text)-from)*i/n-1)
		at = len(strings.TrimRight(o.text[:at], " \t\r\n"))
		near := max(at-reach, 0)
		if start := strings.LastIndexByte(o.text[near:at], '\n'); start >= 0 {
			at = near + start + 1
		} else {
			at = str.Start(o.text, max(at-entryBytes, 0))
		}
		line, _, _ := strings.Cut(str.Head(o.text[at:], reach), "\n")
		if at >= from {
			marks = append(marks, mark{offset: at, line: line})
		}
	}
	return marks
}
