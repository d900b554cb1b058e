// Package content tells what kind of text a result holds, and reads its lines:
// which are headings, which report a failure, and which repeat one another.
package content

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/results/jsontree"
)

// Kind is a kind of content, named as notes to the model name it.
type Kind string

// The kinds. Text is code, prose and whatever else is none of the others.
const (
	JSON  Kind = "JSON"
	HTML  Kind = "HTML"
	Table Kind = "table"
	Log   Kind = "log"
	Text  Kind = "text"
)

// A Doc is a text and what is known of its kind.
type Doc struct {
	Text string
	Kind Kind
	// Tree indexes JSON.
	Tree *jsontree.Tree
	// Comma separates a Table's cells.
	Comma rune
}

// Detect works out the kind of text.
func Detect(text string) Doc {
	if tree := jsontree.Find(text); tree != nil {
		return Doc{Text: text, Kind: JSON, Tree: tree}
	}
	if isHTML(text) {
		return Doc{Text: text, Kind: HTML}
	}
	if comma := Separator(text); comma != 0 {
		return Doc{Text: text, Kind: Table, Comma: comma}
	}
	if isLog(text) {
		return Doc{Text: text, Kind: Log}
	}
	return Doc{Text: text, Kind: Text}
}

// isHTML accepts a page, also after a line or two such as "Contents of URL:",
// and a fragment that is dense with HTML's own tags. XML is not HTML.
func isHTML(text string) bool {
	const preamble, sample, bytesPerTag = 512, 64 << 10, 400
	head := strings.ToLower(text[:min(len(text), sample)])
	opening := strings.IndexByte(head, '<')
	if opening < 0 || opening > preamble {
		return false
	}
	before := strings.Trim(head[:opening], " \t\r\n\ufeff")
	if strings.Count(before, "\n") > 2 || strings.Contains(before, "```") && !strings.HasSuffix(before, "```html") {
		return false
	}
	if strings.HasPrefix(head[opening:], "<!doctype html") || strings.HasPrefix(head[opening:], "<html") {
		return true
	}
	if before != "" {
		return false
	}
	tags := 0
	for _, tag := range []string{"</div>", "</p>", "</a>", "</li>", "</td>", "</span>"} {
		tags += strings.Count(head, tag)
	}
	return strings.Contains(head, "<html") || tags*bytesPerTag > len(head)
}

// Separator returns the character that splits the first records of text into
// equally many cells under a plausible header, or 0.
func Separator(text string) rune {
	const sample, minRows, maxName = 64 << 10, 5, 64
	head := text[:min(len(text), sample)]
	for _, comma := range "\t,;" {
		table := NewTableReader(head, comma)
		header, err := table.Read()
		if err != nil || len(header) < 2 || !isHeader(header, maxName) {
			continue
		}
		columns, even, uneven := len(header), 0, 0
		for {
			cells, err := table.Read()
			if errors.Is(err, io.EOF) {
				break
			}
			if len(cells) == columns {
				even++
			} else {
				uneven++
			}
		}
		// The sample may end inside a record.
		if even >= minRows && uneven <= 1+even/50 {
			return comma
		}
	}
	return 0
}

// isHeader tells column names from a first line that is itself data, as in a
// log whose every line has a comma.
func isHeader(cells []string, maxName int) bool {
	numeric := 0
	for i, cell := range cells {
		if len(cell) > maxName || strings.Count(cell, ":") > 1 || strings.Count(cell, " ") > 5 || cell == "" && i > 0 && len(cells) < 4 {
			return false
		}
		if cell != "" && isDigit(cell[0]) {
			numeric++
		}
	}
	return numeric == 0 || len(cells) > 4 && (cells[0] == "" || !isDigit(cells[0][0]))
}

// NewTableReader returns a forgiving reader of a Table's records. It reuses the
// slice that it returns.
func NewTableReader(text string, comma rune) *csv.Reader {
	table := csv.NewReader(strings.NewReader(text))
	table.Comma, table.LazyQuotes, table.FieldsPerRecord, table.ReuseRecord = comma, true, -1, true
	return table
}

// isLog looks at the start, middle and end of text for lines that carry a time,
// a level or a verdict, or that keep repeating.
func isLog(text string) bool {
	const sample, minLines = 16 << 10, 12
	var lines, marked, headings int
	shapes := map[uint64]bool{}
	for start := 0; start < len(text); start += max(sample, (len(text)-sample)/2) {
		for _, line := range Lines(text[start:min(len(text), start+sample)]) {
			if len(strings.TrimSpace(line)) < 4 {
				continue
			}
			lines++
			shapes[Shape(line)] = true
			if isLogLine(line) {
				marked++
			} else if level := HeadingLevel(line); level > 0 {
				headings++
			}
		}
	}
	if lines < minLines {
		return false
	}
	return marked*8 >= lines && marked > 2*headings || len(shapes)*4 <= lines && headings*50 < lines
}
