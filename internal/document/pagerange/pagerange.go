// Package pagerange names a run of a document's pages, slides or sheets.
package pagerange

import (
	"fmt"
	"strconv"
	"strings"
)

// Range counts from 1 and includes both ends. A To of zero means the last, and
// the zero Range is the whole document.
type Range struct{ From, To int }

// Error is a range that cannot be read, or that a document does not reach.
type Error string

func (e Error) Error() string { return string(e) }

// Parse reads "7", "10-20" or "10-". An empty text is the whole document.
func Parse(text string) (Range, error) {
	plain := strings.TrimSpace(strings.ReplaceAll(text, "–", "-"))
	if plain == "" {
		return Range{}, nil
	}
	first, last, isRun := strings.Cut(plain, "-")
	r := Range{From: number(first), To: number(last)}
	if !isRun {
		r.To = r.From
	}
	if r.From == 0 || last != "" && r.To < r.From {
		return Range{}, Error(fmt.Sprintf(`pages %.40q is not a range; count from 1, and write it like "7", "10-20" or "10-"`, text))
	}
	return r, nil
}

// number returns zero for anything but a positive number.
func number(text string) int {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil {
		return 0
	}
	return max(n, 0)
}

// Within fits r to a document of count parts, each called unit, and sets both
// ends. A range may run over the end, but not start after it.
func (r Range) Within(count int, unit string) (Range, error) {
	if r.From > count {
		return Range{}, Error(fmt.Sprintf("there is no %s %d, as the last is %d; ask for pages within 1-%[3]d", unit, r.From, count))
	}
	if r.To == 0 || r.To > count {
		r.To = count
	}
	r.From = max(r.From, 1)
	return r, nil
}
