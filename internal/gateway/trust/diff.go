package trust

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

// maxDepth is far below any schema. What lies deeper is taken as one text.
const maxDepth = 64

// A leaf is one value of a definition.
type leaf struct {
	path string
	// shown is the value as a diff has it, and text what a model reads in it.
	shown, text string
}

func flatten(def json.RawMessage) []leaf {
	if def == nil {
		return nil
	}
	return appendLeaves(nil, "", "", def, 0)
}

func appendLeaves(leaves []leaf, path, keys string, value json.RawMessage, depth int) []leaf {
	members, elements := rawjson.ObjectOf(value), rawjson.ArrayOf(value)
	switch {
	case rawjson.IsString(value):
		text := rawjson.String(value)
		return append(leaves, leaf{path, quote(text), keys + "\n" + text})
	case len(members)+len(elements) == 0:
		return append(leaves, leaf{path, string(value), keys})
	case depth == maxDepth:
		var text strings.Builder
		rawjson.MapStrings(value, func(s string) string { text.WriteString(s + "\n"); return s })
		return append(leaves, leaf{path, quote(string(value)), keys + "\n" + string(value) + "\n" + text.String()})
	}
	for i, element := range elements {
		leaves = appendLeaves(leaves, path+"["+strconv.Itoa(i)+"]", keys, element, depth+1)
	}
	for _, m := range members {
		key := m.Key
		if key == "" || strings.ContainsAny(key, `.[: `) || quote(key) != `"`+key+`"` {
			key = quote(key)
		}
		leaves = appendLeaves(leaves, strings.TrimPrefix(path+"."+key, "."), keys+"\n"+m.Key, m.Value, depth+1)
	}
	return leaves
}

// quote spells out every character that would not show.
func quote(text string) string {
	var out strings.Builder
	for _, r := range strconv.Quote(text) {
		if invisible(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// diff has a line for each value that left or came. It is empty for definitions
// that differ only in the order of their keys, or in how they are escaped.
func diff(from, to json.RawMessage) string {
	if bytes.Equal(from, to) {
		return ""
	}
	old, next := flatten(from), flatten(to)
	lines := slices.Concat(missing("- ", old, next), missing("+ ", next, old))
	slices.SortStableFunc(lines, func(a, b leaf) int { return strings.Compare(a.path, b.path) })
	var out []string
	for _, line := range lines {
		out = append(out, line.shown)
	}
	return strings.Join(out, "\n")
}

// missing returns the leaves that others lacks, shown as lines of a diff.
func missing(sign string, leaves, others []leaf) (lines []leaf) {
	has := map[[2]string]bool{}
	for _, l := range others {
		has[[2]string{l.path, l.shown}] = true
	}
	for _, l := range leaves {
		if !has[[2]string{l.path, l.shown}] {
			lines = append(lines, leaf{path: l.path, shown: sign + l.path + ": " + l.shown})
		}
	}
	return lines
}
