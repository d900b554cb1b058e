package edit

import (
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A Layout is how a file breaks and indents its lines.
type Layout struct{ Newline, Step string }

// LayoutOf goes by the first line break, and the first key that is indented.
func LayoutOf(text string) Layout {
	l := Layout{"\n", "  "}
	if first, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(first, "\r") {
		l.Newline = "\r\n"
	}
	for line := range strings.Lines(text) {
		if rest := strings.TrimLeft(line, " \t"); rest != line && strings.HasPrefix(rest, `"`) {
			l.Step = line[:len(line)-len(rest)]
			break
		}
	}
	return l
}

// Line starts a line that is nested depth deep.
func (l Layout) Line(depth int) string { return l.Newline + strings.Repeat(l.Step, depth) }

// Parse parses JSON with comments, which may end in one that has no line break.
func Parse(text string) (hujson.Value, error) { return hujson.Parse([]byte(text + "\n")) }

// Members returns the members of an object, and none for any other value.
func Members(v hujson.Value) []hujson.ObjectMember {
	if object, ok := v.Value.(*hujson.Object); ok {
		return object.Members
	}
	return nil
}

// Name returns a member's key.
func Name(m hujson.ObjectMember) string { return m.Name.Value.(hujson.Literal).String() }

// Index returns the place among v's members of the one that counts for name, which is the last, or -1.
func Index(v hujson.Value, name string) int {
	for i, m := range slices.Backward(Members(v)) {
		if Name(m) == name {
			return i
		}
	}
	return -1
}

// CommaAfter returns the offset of the comma that follows v in text, or -1.
func CommaAfter(text string, v hujson.Value) int {
	if at := v.EndOffset + len(v.AfterExtra); text[at] == ',' {
		return at
	}
	return -1
}

// Append puts item on a line of its own at the end of an object or list that is
// nested depth deep. Comments there stay before it, with what they describe.
func (l Layout) Append(text string, container hujson.Value, depth int, item string) string {
	closing := container.EndOffset - 1
	head := strings.TrimRight(text[:closing], " \t\r\n")
	gap := text[len(head):closing]
	if !strings.Contains(gap, "\n") {
		gap = l.Line(depth)
	}
	switch last, ok := lastOf(container); {
	case !ok:
	case CommaAfter(text, last) >= 0:
		item += ","
	default:
		head = head[:last.EndOffset] + "," + head[last.EndOffset:]
	}
	return head + l.Line(depth+1) + item + gap + text[closing:]
}

func lastOf(container hujson.Value) (hujson.Value, bool) {
	if all := Members(container); len(all) > 0 {
		return all[len(all)-1].Value, true
	}
	if list, ok := container.Value.(*hujson.Array); ok && len(list.Elements) > 0 {
		return list.Elements[len(list.Elements)-1], true
	}
	return hujson.Value{}, false
}
