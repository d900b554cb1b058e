package layout

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

const (
	// ruleSlack is how far apart two strokes may be and still count as one line, or as touching.
	ruleSlack = 2.5
	// minRule is shorter than the side of any cell.
	minRule = 6
	// maxRules in one direction are more than tables have. Such a page is a plot or a plan.
	maxRules = 1500
)

// rule is a straight line: at is its y if it runs across, and its x if it runs down.
type rule struct {
	at float64
	span
}

// ruling is the lines of a page or a table, each list sorted by at.
type ruling struct{ across, down []rule }

func newRuling(lines []Box) ruling {
	var r ruling
	for _, b := range lines {
		x, y := b.centre()
		if b.Width() > b.Height() {
			r.across = append(r.across, rule{y, b.across()})
		} else {
			r.down = append(r.down, rule{x, span{b.Top, b.Bottom}})
		}
	}
	return ruling{joinRules(r.across), joinRules(r.down)}
}

// joinRules makes one line of the pieces, dashes and double strokes that it is drawn as.
func joinRules(pieces []rule) []rule {
	slices.SortFunc(pieces, func(a, b rule) int { return cmp.Compare(a.at, b.at) })
	var rules []rule
	for len(pieces) > 0 {
		n := sort.Search(len(pieces), func(i int) bool { return pieces[i].at > pieces[0].at+ruleSlack })
		at, level := pieces[n/2].at, pieces[:n]
		slices.SortFunc(level, func(a, b rule) int { return cmp.Compare(a.from, b.from) })
		for i, p := range level {
			if last := len(rules) - 1; i > 0 && p.from <= rules[last].to+ruleSlack {
				rules[last].to = max(rules[last].to, p.to)
			} else {
				rules = append(rules, rule{at, p.span})
			}
		}
		pieces = pieces[n:]
	}
	rules = slices.DeleteFunc(rules, func(r rule) bool { return r.length() < minRule })
	if len(rules) > maxRules {
		return nil
	}
	return rules
}

// between returns the rules that lie from one position to another.
func between(rules []rule, from, to float64) []rule {
	i := sort.Search(len(rules), func(i int) bool { return rules[i].at >= from })
	j := sort.Search(len(rules), func(i int) bool { return rules[i].at > to })
	return rules[i:max(i, j)]
}

// cover returns the share of s that rules run along.
func cover(rules []rule, s span) float64 {
	sum := 0.0
	for _, r := range rules {
		sum += max(0, r.overlap(s))
	}
	return sum / s.length()
}

// parting returns the rules that run between two rows.
func (r ruling) parting(above, below row) []rule {
	return between(r.across, above.y, below.y-below.size/2)
}

// parts reports a rule between two words of a row.
func (r ruling) parts(a, b Word) bool {
	return slices.ContainsFunc(between(r.down, a.Right-1, b.Left+1), func(d rule) bool { return d.holds(a.Y - a.Size/3) })
}

// networks returns the groups of rules that cross or touch.
func (r ruling) networks() []ruling {
	leader := make([]int, len(r.across)+len(r.down))
	for i := range leader {
		leader[i] = i
	}
	find := func(i int) int {
		for leader[i] != i {
			leader[i] = leader[leader[i]]
			i = leader[i]
		}
		return i
	}
	for i, a := range r.across {
		for j, d := range r.down {
			if a.from-ruleSlack <= d.at && d.at <= a.to+ruleSlack && d.from-ruleSlack <= a.at && a.at <= d.to+ruleSlack {
				leader[find(len(r.across)+j)] = find(i)
			}
		}
	}
	groups := make([]ruling, len(leader))
	for i, a := range r.across {
		groups[find(i)].across = append(groups[find(i)].across, a)
	}
	for j, d := range r.down {
		g := &groups[find(len(r.across)+j)]
		g.down = append(g.down, d)
	}
	return joinStacked(slices.DeleteFunc(groups, func(g ruling) bool { return len(g.across) == 0 || len(g.down) == 0 }))
}

// joinStacked joins networks that only a strip of white parts, as it may a header from its rows.
func joinStacked(networks []ruling) []ruling {
	const strip = 7
	slices.SortStableFunc(networks, func(a, b ruling) int { return cmp.Compare(a.across[0].at, b.across[0].at) })
	var joined []ruling
	var boxes []Box
	for _, n := range networks {
		box := n.box()
		i := slices.IndexFunc(boxes, func(b Box) bool {
			return math.Abs(box.Top-b.Bottom) < strip && math.Abs(box.Left-b.Left) < strip && math.Abs(box.Right-b.Right) < strip
		})
		if i < 0 {
			joined, boxes = append(joined, n), append(boxes, box)
			continue
		}
		joined[i] = ruling{joinRules(append(joined[i].across, n.across...)), joinRules(append(joined[i].down, n.down...))}
		boxes[i] = boxes[i].Union(box)
	}
	return joined
}

// box returns the bounds of a network.
func (r ruling) box() Box {
	b := Box{r.down[0].at, r.across[0].at, r.down[len(r.down)-1].at, r.across[len(r.across)-1].at}
	for _, a := range r.across {
		b.Left, b.Right = min(b.Left, a.from), max(b.Right, a.to)
	}
	for _, d := range r.down {
		b.Top, b.Bottom = min(b.Top, d.from), max(b.Bottom, d.to)
	}
	return b
}

// shadeEdges returns the sides of filled rectangles where the colour changes, which the eye takes for lines.
func shadeEdges(shades []Shade) []Box {
	const white, maxShades, probe = 0xFFFFFF, 2000, 0.7
	if len(shades) > maxShades {
		return nil
	}
	colourAt := func(x, y float64) uint32 {
		for _, s := range slices.Backward(shades) {
			if s.Holds(Box{x, y, x, y}) {
				return s.Colour
			}
		}
		return white
	}
	var edges []Box
	for _, s := range shades {
		x, y := s.centre()
		for _, at := range [...]float64{s.Top, s.Bottom} {
			if colourAt(x, at-probe) != colourAt(x, at+probe) {
				edges = append(edges, Box{s.Left, at, s.Right, at})
			}
		}
		for _, at := range [...]float64{s.Left, s.Right} {
			if colourAt(at-probe, y) != colourAt(at+probe, y) {
				edges = append(edges, Box{at, s.Top, at, s.Bottom})
			}
		}
	}
	return edges
}
