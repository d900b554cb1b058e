package preview

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/results/content"
)

// A tableView shows the header and a sample of rows, as they were written, and
// then sums up the columns.
type tableView struct {
	text    string
	starts  []int // of each row after the header, and of the end
	profile *field
	rare    []rarity
}

func newTable(doc content.Doc) Preview {
	v := &tableView{text: doc.Text, profile: newProfile()}
	table := content.NewTableReader(doc.Text, doc.Comma)
	header, _ := table.Read() // Detect has read it.
	columns := make([]*field, len(header))
	for i, name := range header {
		columns[i] = v.profile.child(name)
	}
	for row := 0; ; row++ {
		v.starts = append(v.starts, int(table.InputOffset()))
		cells, err := table.Read()
		if err != nil {
			break
		}
		v.profile.add(row)
		for i, cell := range cells[:min(len(cells), len(columns))] {
			if column := columns[i]; column != nil {
				column.add(row)
				column.observe(cell, row)
			}
		}
	}
	v.profile.isMap = false // A wide table's first columns are still columns.
	v.rare = v.profile.rareRows()
	about := fmt.Sprintf("the header and a sample of %s, unusual ones included", count(v.profile.count, "row"))
	return Preview{About: about, Render: v.render}
}

func (v *tableView) render(room int) string {
	const firstRows, samples = 5, 12
	longest := room / 5
	cut := func(start, end int) string { return str.Clip(strings.TrimRight(v.text[start:end], "\r\n"), longest) }
	header, summary := cut(0, v.starts[0]), v.summary(room/4)
	room -= len(header) + len(summary)

	rows, chosen := v.profile.count, map[int]string{}
	add := func(i, floor int) {
		if _, ok := chosen[i]; ok || i < 0 || i >= rows {
			return
		}
		if line := cut(v.starts[i], v.starts[i+1]); room-len(line)-gapBytes >= floor {
			chosen[i], room = line, room-len(line)-gapBytes
		}
	}
	add(0, 0)
	for i, floor := 1, room*2/3; i < firstRows; i++ {
		add(i, floor)
	}
	floor := room / 4
	for _, r := range v.rare {
		add(r.row, floor)
	}
	for i := samples; i > 0; i-- {
		add(rows*i/samples-1, 0)
	}

	lines, next := []string{header}, 0
	for _, i := range append(slices.Sorted(maps.Keys(chosen)), rows) {
		if i > next {
			lines = append(lines, fmt.Sprintf("[… %s at %d]", count(i-next, "row"), v.starts[next]))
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
