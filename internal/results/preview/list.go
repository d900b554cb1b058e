package preview

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/results/jsontree"
)

const (
	// profileDepth is how far into each row rare things are looked for.
	profileDepth = 8
	// fewRows is the length up to which a list shows every row, and no summary.
	fewRows = 8
	// summaryBytes is the room from which a list gets a summary of its fields.
	summaryBytes = 1200
	// markerBytes is the cost of marking a run of rows that are left out.
	markerBytes = 24
	// rowBytes is the room in which a row of a large list still says something.
	rowBytes = 320
)

// A list is an array, or an object whose members are rows.
type list struct {
	brackets string
	rows     []jsontree.Value
	profile  *field
	rare     []rarity
}

func (v *jsonView) list(value jsontree.Value) *list {
	if l := v.lists[value]; l != nil {
		return l
	}
	l := &list{brackets: value.Brackets(), rows: make([]jsontree.Value, 0, value.Len()), profile: newProfile()}
	for i, row := range value.Children() {
		l.rows = append(l.rows, row)
		observe(l.profile, row, i, profileDepth)
	}
	l.rare = l.profile.rareRows()
	v.lists[value] = l
	return l
}

func observe(f *field, value jsontree.Value, row, depth int) {
	if f == nil || depth == 0 {
		return
	}
	f.add(row)
	f.kinds.add(string(value.Kind()), row)
	if !value.IsContainer() {
		f.observe(value.Raw(), row)
		if raw := value.Raw(); strings.HasPrefix(raw, `"{`) || strings.HasPrefix(raw, `"[`) {
			if text := value.Text(); json.Valid([]byte(text)) {
				observeInner(f, text, row, depth)
			}
		}
		return
	}
	// An array's items have no key, so they share one field.
	for _, child := range value.Children() {
		observe(f.child(child.RawKey()), child, row, depth-1)
	}
}

// observeInner looks into a string that holds JSON, such as the message of a log's event.
func observeInner(f *field, text string, row, depth int) {
	if tree := jsontree.Find(text); tree != nil {
		observe(f.child(fromJSON), tree.Root(), row, depth-1)
	}
}

func (l *list) render(v *jsonView, room int, keep []string) string {
	var summary string
	if len(l.rows) > fewRows && room >= summaryBytes {
		summary = l.summary(room / 4)
	}
	shown := l.choose(v, room-len(summary)-markerBytes, keep[min(len(keep), 1):])
	var parts []string
	next := 0
	for _, i := range append(slices.Sorted(maps.Keys(shown)), len(l.rows)) {
		if i > next {
			parts = append(parts, l.marker(next, i))
		}
		if next = i + 1; i < len(l.rows) {
			parts = append(parts, shown[i])
		}
	}
	if summary != "" && l.brackets == "[]" {
		parts = append(parts, summary)
	} else if summary != "" {
		parts = append(parts, `"…":`+summary)
	}
	return l.brackets[:1] + strings.Join(parts, ",") + l.brackets[1:]
}

// marker stands for the rows from start up to end. For an array it is their jq slice.
func (l *list) marker(start, end int) string {
	if l.brackets == "[]" {
		return fmt.Sprintf(`"… .[%d:%d]"`, start, end)
	}
	return fmt.Sprintf(`"…%d":"%s"`, start, count(end-start, "key"))
}

// choose renders the rows that fit in room: the first, the rare, then the next.
func (l *list) choose(v *jsonView, room int, keep []string) map[int]string {
	shown := map[int]string{}
	add := func(i, share int, keep []string) bool {
		if _, ok := shown[i]; ok {
			return true
		}
		text := v.value(l.rows[i], share, keep)
		if key := l.rows[i].RawKey(); key != "" {
			text = key + ":" + text
		}
		cost := len(text) + 1
		if _, follows := shown[i-1]; !follows && i > 0 {
			cost += markerBytes
		}
		// The first row may run a little over, since a list with none says little.
		if cost > room && (len(shown) > 0 || cost > 2*room) {
			return false
		}
		shown[i], room = text, room-cost
		return true
	}
	if len(l.rows) == 0 {
		return shown
	}
	share := min(max(room/7, rowBytes), room*9/10)
	if len(l.rows) <= fewRows {
		share = max(share, fairShare(l.rows, room*9/10))
	}
	// The first row shows the shape, but gives way to a rare one if only one fits.
	if len(l.rare) > 0 && (room < 2*share || l.rare[0].row == 0) {
		add(l.rare[0].row, share, l.rare[0].path)
	}
	floor := room / 6
	add(0, share, keep)
	for _, r := range l.rare {
		if room < floor || !add(r.row, share, r.path) {
			break
		}
	}
	for i := 1; i < len(l.rows) && add(i, share, keep); i++ {
	}
	return shown
}

// summary returns an object that counts the rows and describes their fields.
func (l *list) summary(room int) string {
	var fields []string
	add := func(name, about string) {
		if part := jsontree.Quote(name) + ":" + jsontree.Quote(about); len(part) < room {
			fields, room = append(fields, part), room-len(part)-1
		}
	}
	if len(l.profile.children) == 0 {
		add(".", l.profile.describe(0))
	}
	// Breadth first, so that the deepest fields are the ones left out.
	type entry struct {
		path string
		*field
	}
	for queue := []entry{{"", l.profile}}; len(queue) > 0; queue = queue[1:] {
		parent := queue[0]
		if parent.isMap && parent.path != "" {
			continue
		}
		for _, child := range parent.children {
			path, of := parent.path+"[]", 0
			if child.name != "" {
				path, of = strings.TrimPrefix(parent.path+"."+str.Clip(jsontree.Unquote(child.name), leastBytes), "."), parent.count
			}
			if parent.path == "" || child.values.isCategory(child.count) && len(child.values.list) > 1 {
				add(path, child.describe(of))
			}
			queue = append(queue, entry{path, child})
		}
	}
	return fmt.Sprintf(`{"…total":%d,"…fields":{%s}}`, len(l.rows), strings.Join(fields, ","))
}
