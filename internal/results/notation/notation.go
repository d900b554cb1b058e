// Package notation turns data that is printed as Python literals or as YAML into
// JSON, and remembers where in the original each value stands.
package notation

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/results/jsontree"
)

const (
	// maxDepth bounds recursion. Deeper text is not taken for data.
	maxDepth = 200
	// maxMargin is how much other text may stand before or after the data.
	maxMargin = 1024
)

// Data is the JSON of what a text holds: one value, or several on a line each.
type Data struct {
	JSON string
	// Start and End bound the data in the original.
	Start, End int
	anchors    []anchor
}

// An anchor ties the start of an item or a member in the JSON to its place in the original.
type anchor struct{ converted, original int }

// Offset returns the place in the original of the item or member that holds an offset in the JSON.
func (d *Data) Offset(converted int) int {
	i, exact := slices.BinarySearchFunc(d.anchors, converted, func(a anchor, at int) int { return cmp.Compare(a.converted, at) })
	if !exact {
		i = max(i-1, 0)
	}
	return d.anchors[i].original
}

// A writer builds Data.
type writer struct {
	out     []byte
	anchors []anchor
}

func (w *writer) write(text string) { w.out = append(w.out, text...) }

func (w *writer) quote(text string) { w.write(jsontree.Quote(text)) }

// begin starts the nth of a run of values, which is at that offset in the original.
func (w *writer) begin(n int, separator string, original int) {
	if n > 0 {
		w.write(separator)
	}
	w.anchors = append(w.anchors, anchor{len(w.out), original})
}

// cut takes back, and returns, what was written from an offset on.
func (w *writer) cut(from int) string {
	text := string(w.out[from:])
	w.out = w.out[:from]
	for len(w.anchors) > 0 && w.anchors[len(w.anchors)-1].converted > from {
		w.anchors = w.anchors[:len(w.anchors)-1]
	}
	return text
}

// number keeps a number's digits. One that JSON cannot spell, such as 0x1F or nan, stays text.
func (w *writer) number(text string) {
	if text != "" && strings.Trim(text, "0123456789+-.eE") == "" && json.Valid([]byte(text)) {
		w.write(text)
	} else {
		w.quote(text)
	}
}

func (w *writer) data(start, end int) *Data {
	return &Data{JSON: string(w.out), Start: start, End: end, anchors: w.anchors}
}
