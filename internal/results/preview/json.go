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
	// digestBytes is the room from which a log inside a string is digested, not cut.
	digestBytes = 600
)

// A jsonView shows JSON as JSON of the same structure, so that a path in the
// preview is a path for jq. Strings that start with "…" stand for what is left out.
type jsonView struct {
	lists map[jsontree.Value]*list
	logs  map[jsontree.Value]Preview
}

func newJSON(tree *jsontree.Tree) Preview {
	v := &jsonView{lists: map[jsontree.Value]*list{}, logs: map[jsontree.Value]Preview{}}
	about := `its shape, first rows and unusual rows; "…" marks each cut`
	if tree.Stream {
		about = fmt.Sprintf("%d JSON values as one array: %s", tree.Root().Len(), about)
	}
	if before, after := tree.Margins(); before+after != "" {
		const marginBytes = 160
		about += fmt.Sprintf("; the text around the JSON is %s", jsontree.Quote(str.Clip(before, marginBytes)+" … "+str.Clip(after, marginBytes)))
	}
	return Preview{About: about, Render: func(room int) string { return v.value(tree.Root(), room, nil) }}
}

// value shows a value in about room bytes. It favours what lies along keep, a
// path of raw keys in which "" stands for the items of an array.
func (v *jsonView) value(value jsontree.Value, room int, keep []string) string {
	switch kind := value.Kind(); {
	case value.Size() <= max(room, leastBytes):
		return value.Compact()
	case !value.IsContainer():
		return v.scalar(value, max(room, leastBytes))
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

func (v *jsonView) scalar(value jsontree.Value, room int) string {
	if room >= digestBytes {
		log, known := v.logs[value]
		if !known {
			if doc := content.Detect(value.Text()); doc.Kind == content.Log {
				log = newLog(doc.Text, false)
			}
			v.logs[value] = log
		}
		if log.Render != nil {
			return jsontree.Quote(log.Render(room * 9 / 10))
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
	slices.Sort(sizes)
	for i, size := range sizes {
		if share := room / (len(sizes) - i); size > share || i == len(sizes)-1 {
			return share
		}
		room -= size
	}
	return room
}
