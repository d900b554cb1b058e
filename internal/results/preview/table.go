package preview

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/results/table"
)

// A tableView shows the header and a sample of rows, as they were written, and
// then sums up the columns.
type tableView struct {
	source
	*table.Table
	profile *field
	rare    []rarity
}

// maxTables is how many tables of one text are shown. With more, each would have no room for a row.
const maxTables = 12

// newTables shows each table by itself, with the text that stands between them.
func newTables(src source, tables []*table.Table) Preview {
	var views []*tableView
	rows := 0
	for _, t := range tables[:min(len(tables), maxTables)] {
		views, rows = append(views, newTable(src, t)), rows+t.Len()
	}
	about := fmt.Sprintf("the header and a sample of %s, unusual ones included", count(rows, "row"))
	if len(tables) > 1 {
		about = fmt.Sprintf("%d of its %d tables, each with its header and a sample of its rows, unusual ones included", len(views), len(tables))
	}
	return Preview{About: about, Render: func(room int) string {
		sizes := make([]int, len(views))
		for i, v := range views {
			sizes[i] = v.End - v.Start
		}
		var parts []string
		at, share, between := 0, fairSize(sizes, room*9/10), max(room/10/(len(views)+1), leastBytes)
		for _, v := range views {
			parts, at = append(parts, src.excerpt(at, v.Start, between), v.render(share)), v.End
		}
		parts = append(parts, src.excerpt(at, len(src.text), between))
		return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
	}}
}

func newTable(src source, t *table.Table) *tableView {
	v := &tableView{source: src, Table: t, profile: newProfile()}
	columns := make([]*field, len(t.Columns))
	for i, name := range t.Columns {
		columns[i] = v.profile.child(name)
	}
	for row := range t.Len() {
		v.profile.add(row)
		cells := t.Cells(row)
		v.profile.kinds.add(strconv.FormatBool(cells == nil), row) // a row that does not line up is unusual
		for i, cell := range cells[:min(len(cells), len(columns))] {
			if column := columns[i]; column != nil {
				column.add(row)
				column.observe(cell, row)
			}
		}
	}
	v.profile.isMap = false // A wide table's first columns are still columns.
	v.rare = v.profile.rareRows()
	return v
}

func (v *tableView) render(room int) string {
	const firstRows, samples = 5, 12
	if v.End-v.Start <= room {
		return v.excerpt(v.Start, v.End, room)
	}
	cut := func(text string) string { return str.Clip(text, max(room/5, min(room/3, rowBytes))) }
	header, summary := cut(v.Header()), v.summary(room/4)
	left := room - len(header) - len(summary)

	rows, chosen := v.profile.count, map[int]string{}
	add := func(i, floor int) {
		if _, ok := chosen[i]; ok || i < 0 || i >= rows {
			return
		}
		if line := cut(v.Row(i)); left-len(line)-gapBytes >= floor {
			chosen[i], left = line, left-len(line)-gapBytes
		}
	}
	add(0, 0)
	for i, floor := 1, left*2/3; i < firstRows; i++ {
		add(i, floor)
	}
	floor := left / 4
	for _, r := range v.rare {
		add(r.row, floor)
	}
	for i := samples; i > 0; i-- {
		add(rows*i/samples-1, 0)
	}

	lines, next := []string{header}, 0
	for _, i := range append(slices.Sorted(maps.Keys(chosen)), rows) {
		if i > next {
			lines = append(lines, fmt.Sprintf("[… %s%s]", count(i-next, "row"), v.at(v.Starts[next])))
		}
		if next = i + 1; i < rows {
			lines = append(lines, chosen[i])
		}
	}
	return strings.Join(lines, "\n") + summary
}

func (v *tableView) summary(room int) string {
	var out strings.Builder
	for _, column := range v.profile.children {
		about := column.describe(0)
		if line := fmt.Sprintf("\n[%s: %s]", column.name, about); about != "" && out.Len()+len(line) <= room {
			out.WriteString(line)
		}
	}
	return out.String()
}
