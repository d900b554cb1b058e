package preview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/results/content"
)

const (
	// elementBytes is the longest text shown of an element, before its reference.
	elementBytes = 120
	// pointerMark is on whatever can be clicked, of any role.
	pointerMark = " [cursor=pointer]"
	// fewAlike is how many elements of one role and name are told apart, as a form's unnamed fields must be.
	fewAlike = 5
	// essentialBytes trades the headings and controls of a long page against the cost of its preview.
	essentialBytes = 12_000
)

// A rank says how soon an element of a page is shown.
type rank int

const (
	control rank = iota
	heading
	link
	repeated // a control or a link with the name of many earlier ones
	unranked
)

func rankOf(role string) rank {
	switch role {
	case "button", "textbox", "searchbox", "combobox", "listbox", "checkbox", "radio", "switch", "slider", "spinbutton",
		"tab", "menuitem", "menuitemcheckbox", "menuitemradio", "dialog", "alertdialog", "alert":
		return control
	case "heading":
		return heading
	case "link", "treeitem":
		return link
	}
	return unranked
}

type element struct {
	line string
	rank rank
	// under is the index of the heading that it stands under, or -1.
	under int
	// like counts the elements of its role and name, if it is the first of them.
	like int
}

// A snapshotView shows a page's headings and controls, each with its reference.
type snapshotView struct {
	source
	// start is where the tree starts, after the page's address and title.
	start    int
	elements []element
}

func newSnapshot(src source) Preview {
	v := &snapshotView{source: src, start: -1}
	first, under := map[content.Element]int{}, -1
	for offset, line := range content.Lines(src.text) {
		parsed, ok := content.ParseElement(line)
		if ok && v.start < 0 {
			v.start = offset
		}
		e := element{rank: rankOf(parsed.Role), under: under, like: 1}
		if e.rank == unranked && strings.Contains(line, pointerMark) {
			e.rank = link
		}
		if !ok || e.rank == unranked {
			continue
		}
		e.line = clipElement(line)
		if parsed.Name == "" {
			parsed.Name = innerText(src.text[offset:])
			if strings.HasSuffix(line, ":") && parsed.Name != "" {
				e.line += ": " + parsed.Name
			}
		}
		switch i, again := first[parsed]; {
		case e.rank == heading:
			e.under, under = -1, len(v.elements)
		case again:
			v.elements[i].like++
			if v.elements[i].like > fewAlike {
				e.rank = repeated
			}
		default:
			first[parsed] = len(v.elements)
		}
		v.elements = append(v.elements, e)
	}
	var essential strings.Builder
	for _, e := range v.elements {
		if e.rank <= heading && essential.Len() < essentialBytes {
			essential.WriteString(e.line + "\n")
		}
	}
	about := "its controls and headings, then links, with their references, and none of its other text; [×N] counts elements of one name"
	return Preview{About: about, Render: v.render, Essential: essential.String()}
}

// innerText returns the words in and under the element that starts text. Playwright
// leaves out a name that they would repeat.
func innerText(text string) string {
	const reach = 16
	var words []string
	depth, n := 0, 0
	for _, line := range content.Lines(text) {
		if n == 0 {
			depth = indent(line)
		} else if indent(line) <= depth || n == reach {
			break
		}
		n++
		child, _ := content.ParseElement(line)
		_, value, _ := strings.Cut(line, ": ")
		if !strings.HasPrefix(child.Role, "/") { // a property, such as /url
			words = append(words, strings.Fields(cmp.Or(child.Name, strings.Trim(value, `"`)))...)
		}
	}
	return str.Clip(strings.Join(words, " "), elementBytes)
}

// clipElement shortens a long name or value, and never the reference between them.
func clipElement(line string) string {
	line = strings.TrimSuffix(strings.TrimSpace(line), ":")
	line = strings.Replace(strings.TrimPrefix(line, "- "), pointerMark, "", 1)
	ref := max(strings.LastIndex(line, " [ref"), 0)
	return str.Clip(line[:ref], elementBytes) + str.Clip(line[ref:], elementBytes)
}

func (v *snapshotView) render(room int) string {
	head := strings.TrimSuffix(v.excerpt(0, max(v.start, 0), min(room/6, 3*lineBytes)), "\n```yaml")
	chosen := v.choose(room - len(head) - 3*gapBytes)
	var out strings.Builder
	out.WriteString(head)
	for _, i := range slices.Sorted(maps.Keys(chosen)) {
		if i > 0 && !chosen[i-1] {
			out.WriteString("\n…")
		}
		out.WriteString("\n" + v.elements[i].line)
		if like := v.elements[i].like; like > 1 {
			fmt.Fprintf(&out, " [×%d]", like)
		}
	}
	var left [unranked]int
	for i, e := range v.elements {
		if !chosen[i] {
			left[e.rank]++
		}
	}
	fmt.Fprintf(&out, "\n[… left out: %s, %s, %s and %s]", count(left[control], "control"), count(left[heading], "heading"), count(left[link], "link"), count(left[repeated], "repeat"))
	return strings.TrimPrefix(out.String(), "\n")
}

// choose shows no element without its heading, or it would seem to belong to the one before.
func (v *snapshotView) choose(room int) map[int]bool {
	chosen := map[int]bool{}
	cost := func(i int) int {
		if i < 0 || chosen[i] {
			return 0
		}
		return len(v.elements[i].line) + len("\n…")
	}
	take := func(r rank, floor int) {
		var peers []int
		for i, e := range v.elements {
			if e.rank == r {
				peers = append(peers, i)
			}
		}
		// From both ends, since a page's search box is at its top and its form's last button at the bottom.
		for n := range peers {
			i := peers[n/2]
			if n%2 == 1 {
				i = peers[len(peers)-1-n/2]
			}
			under := v.elements[i].under
			if room-cost(i)-cost(under) < floor {
				return
			}
			room -= cost(i) + cost(under)
			chosen[i], chosen[under] = true, true
		}
	}
	take(control, room/3)
	for _, r := range []rank{heading, control, link, repeated} {
		take(r, 0)
	}
	delete(chosen, -1)
	return chosen
}
