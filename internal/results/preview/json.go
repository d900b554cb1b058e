package preview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/results/content"
	"github.com/mcpack-dev/mcpack/internal/results/jsontree"
)

const (
	// leastBytes is the room that any value gets: enough for a marker, a name or an id.
	leastBytes = 48
	// manyMembers is the size from which an object of containers is a list of rows.
	manyMembers = 32
	// digestBytes is the room from which a log, a diff or a table inside a string is digested, not cut.
	digestBytes = 600
)

// A jsonView shows JSON as JSON of the same structure, so that a path in the
// preview is a path for jq. Strings that start with "…" stand for what is left out.
type jsonView struct {
	lists map[jsontree.Value]*list
	inner map[jsontree.Value]inner
}

// An inner is what a long string holds: data, or a text that has a view of its own.
type inner struct {
	data content.Doc
	text Preview
}

func newJSON(doc content.Doc) Preview {
	v, root := &jsonView{lists: map[jsontree.Value]*list{}, inner: map[jsontree.Value]inner{}}, doc.Tree.Root()
	about := `its shape, first rows and unusual rows; "…" marks each cut`
	if doc.Kind != content.JSON {
		about = "as JSON " + about
	}
	if doc.Tree.Stream {
		about = fmt.Sprintf("%d values as one array: %s", root.Len(), about)
	}
	if before, after := margins(doc); before+after != "" {
		const marginBytes = 160
		about += fmt.Sprintf("; the text around the data is %s", jsontree.Quote(str.Clip(before, marginBytes)+" … "+str.Clip(after, marginBytes)))
	}
	return Preview{About: about, Render: func(room int) string {
		if doc.Quoted {
			return v.decoded(doc, room, nil)
		}
		return v.value(root, room, nil)
	}}
}

func margins(doc content.Doc) (before, after string) {
	start, end := doc.Bounds()
	return strings.TrimSpace(doc.Text[:start]), strings.TrimSpace(doc.Text[end:])
}

// The keys that stand for a step into a string. Each names the jq filter that takes it.
const fromJSON, fromText = `"…fromjson"`, `"…fromtext"`

// decoded shows the data that a string holds.
func (v *jsonView) decoded(doc content.Doc, room int, keep []string) string {
	step := fromText
	if before, after := doc.Tree.Margins(); doc.Kind == content.JSON && !doc.Tree.Stream && before+after == "" {
		step = fromJSON
	}
	text := step + ":" + v.value(doc.Tree.Root(), room-len(step), keep[min(len(keep), 1):])
	if before, after := margins(doc); before+after != "" {
		text += `,"…around":` + jsontree.Quote(str.Clip(before, 2*leastBytes)+" … "+str.Clip(after, 2*leastBytes))
	}
	return "{" + text + "}"
}

// value shows a value in about room bytes. It favours what lies along keep, a
// path of raw keys in which "" stands for the items of an array.
func (v *jsonView) value(value jsontree.Value, room int, keep []string) string {
	switch kind := value.Kind(); {
	case value.Size() <= max(room, leastBytes):
		return value.Compact()
	case !value.IsContainer():
		return v.scalar(value, max(room, leastBytes), keep)
	case room < 2*leastBytes && kind == jsontree.Array:
		return fmt.Sprintf(`["… %s"]`, count(value.Len(), "item"))
	case room < 2*leastBytes:
		return fmt.Sprintf(`{"…":"%s"}`, count(value.Len(), "key"))
	case kind == jsontree.Array || isMap(value):
		return v.list(value).render(v, room, keep)
	}
	return v.object(value, room, keep)
}

// isMap reports an object whose keys are data: many members that are mostly
// containers, or a great many of any kind.
func isMap(object jsontree.Value) bool {
	members, objects := 0, 0
	for _, member := range object.Children() {
		if members++; members > 4*manyMembers {
			return true
		}
		if member.Kind() == jsontree.Object {
			objects++
		}
	}
	return members >= manyMembers && objects*5 >= members*4
}

func (v *jsonView) look(value jsontree.Value) inner {
	in, known := v.inner[value]
	if !known {
		in.data = content.Detect(value.Text())
		in.text, _ = newText(in.data, false)
		v.inner[value] = in
	}
	return in
}

func (v *jsonView) scalar(value jsontree.Value, room int, keep []string) string {
	if room >= 3*leastBytes {
		in := v.look(value)
		switch {
		case in.data.Tree != nil && !in.data.Quoted:
			return v.decoded(in.data, room, keep)
		case in.data.Tables != nil && room >= digestBytes:
			return "{" + fromText + ":" + jsontree.Quote(in.text.Render(room*9/10)) + "}"
		case in.text.Render != nil && room >= digestBytes:
			return jsontree.Quote(in.text.Render(room * 9 / 10))
		}
	}
	const marker = len("… 12345 more bytes")
	text := value.Text()
	head := str.Head(text, room-marker)
	if head == text {
		return jsontree.Quote(text) // Only its escapes made it long.
	}
	return jsontree.Quote(fmt.Sprintf("%s… %d more bytes", head, len(text)-len(head)))
}

// object shows small members whole, and shares what is left among the large ones.
func (v *jsonView) object(object jsontree.Value, room int, keep []string) string {
	var kept jsontree.Value
	var keptText string
	for _, member := range object.Children() {
		if len(keep) > 0 && member.RawKey() == keep[0] && len(keep[0]) < room {
			kept, keptText = member, v.value(member, max(room*2/3, len(keep)*2*leastBytes), keep[1:])
			room -= len(keep[0]) + len(keptText)
			break
		}
	}
	var members, sharing []jsontree.Value
	left, spare := 0, room
	for _, member := range object.Children() {
		keyCost := len(member.RawKey()) + 2
		if cost := keyCost + min(member.Size(), leastBytes); member == kept {
			members = append(members, member)
		} else if cost <= spare {
			members, sharing, spare, room = append(members, member), append(sharing, member), spare-cost, room-keyCost
		} else {
			left++
		}
	}
	share := fairShare(sharing, room)
	parts := make([]string, 0, len(members)+1)
	for _, member := range members {
		text := keptText
		if member != kept {
			text = v.value(member, share, nil)
		}
		parts = append(parts, member.RawKey()+":"+text)
	}
	if left > 0 {
		parts = append(parts, fmt.Sprintf(`"…":"%s"`, count(left, "more key")))
	}
	return "{" + strings.Join(parts, ",") + "}"
}

// fairShare returns the largest size such that values, each cut to it, fit in room.
func fairShare(values []jsontree.Value, room int) int {
	sizes := make([]int, len(values))
	for i, value := range values {
		sizes[i] = value.Size()
	}
	return fairSize(sizes, room)
}

func fairSize(sizes []int, room int) int {
	slices.Sort(sizes)
	for i, size := range sizes {
		if share := room / (len(sizes) - i); size > share || i == len(sizes)-1 {
			return share
		}
		room -= size
	}
	return room
}
