package office

import (
	"cmp"
	"html"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/document/bundle"
)

// series is a column of a chart's data. Its texts are HTML, by the index of their point.
type series struct {
	name           string
	labels, values map[int]string
}

// chart writes the values that a chart keeps for drawing itself, as a table for each set of categories.
func (p *part) chart(out *flow, space *bundle.Node) {
	chart := space.Child("chart")
	if chart == nil {
		return
	}
	out.block("p", "<b>"+strings.TrimSuffix("Chart: "+p.chartText(chart.Child("title")), ": ")+"</b>")
	var axes []string
	for title := range chart.Child("plotArea").All("title") {
		if text := p.chartText(title); text != "" {
			axes = append(axes, text)
		}
	}
	if len(axes) > 0 {
		out.block("p", "Axes: "+strings.Join(axes, "; "))
	}
	all := p.allSeries(space)
	for len(all) > 0 {
		n := 1
		for n < len(all) && (len(all[n].labels) == 0 || maps.Equal(all[n].labels, all[0].labels)) {
			n++
		}
		p.seriesTable(out, all[:n])
		all = all[n:]
	}
}

// chartText reads a title or a name, which is typed in or taken from cells.
func (p *part) chartText(n *bundle.Node) string {
	if rich := n.Find("rich"); rich != nil {
		return p.drawnLines(rich)
	}
	var words []string
	for v := range n.All("v") {
		words = append(words, html.EscapeString(v.Text))
	}
	return strings.Join(words, " ")
}

func (p *part) allSeries(space *bundle.Node) (all []series) {
	defer func(before bool) { p.numbers.date1904 = before }(p.numbers.date1904)
	if system := space.Child("date1904"); system != nil {
		p.numbers.date1904 = isOn(system)
	}
	add := func(of, labels, values *bundle.Node, suffix string) {
		name := cmp.Or(p.chartText(of.Child("tx")), "Series "+strconv.Itoa(len(all)+1))
		all = append(all, series{name + suffix, p.points(labels), p.points(values)})
	}
	for s := range space.All("ser") {
		labels := cmp.Or(s.Child("cat"), s.Child("xVal"))
		add(s, labels, cmp.Or(s.Child("val"), s.Child("yVal")), "")
		if sizes := s.Child("bubbleSize"); sizes != nil {
			add(s, labels, sizes, " (size)")
		}
	}
	// Waterfalls, treemaps and the other newer kinds keep their data apart.
	data := map[string]*bundle.Node{}
	for d := range space.Child("chartData").Each("data") {
		data[d.Attr("id")] = d
	}
	for s := range space.All("series") {
		if d := data[s.Child("dataId").Attr("val")]; d != nil {
			add(s, d.Child("strDim"), d.Child("numDim"), "")
		}
	}
	return all
}

// points reads a list of numbers or texts. Categories may have several levels, the innermost first.
func (p *part) points(source *bundle.Node) map[int]string {
	levels := slices.Collect(source.All("lvl"))
	if len(levels) == 0 {
		levels = append(levels, source)
	}
	texts := map[int]string{}
	for _, level := range levels {
		code := cmp.Or(level.Attr("formatCode"), level.Find("formatCode").Value())
		for point := range level.All("pt") {
			text, i := cmp.Or(point.Child("v"), point).Text, point.Int("idx", 0)
			if code != "" {
				text = p.numbers.show(text, numberFormat{code: cmp.Or(point.Attr("formatCode"), code)})
			}
			if p.spend(len(text) + len(texts[i])) {
				texts[i] = strings.TrimSuffix(html.EscapeString(text)+" / "+texts[i], " / ")
			}
		}
	}
	return texts
}

func (p *part) seriesTable(out *flow, group []series) {
	header := []cell{{}}
	var indexes []int
	for _, s := range group {
		header, indexes = append(header, cell{markup: s.name}), slices.AppendSeq(indexes, maps.Keys(s.values))
	}
	if len(indexes) == 0 {
		p.note("a chart holds no copy of its data")
		return
	}
	indexes = slices.AppendSeq(indexes, maps.Keys(group[0].labels))
	slices.Sort(indexes)
	rows := [][]cell{header}
	for _, i := range slices.Compact(indexes) {
		if !p.spend(len(group) * cellCost) {
			return
		}
		row := []cell{{markup: group[0].labels[i]}}
		if len(group[0].labels) == 0 {
			row[0].markup = strconv.Itoa(i + 1)
		}
		for _, s := range group {
			row = append(row, cell{markup: s.values[i]})
		}
		rows = append(rows, row)
	}
	out.table(rows)
}

// cellCost is about the memory of an empty cell, of which sparse series can ask for very many.
const cellCost = 32
