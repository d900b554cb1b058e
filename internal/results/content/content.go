// Package content tells what kind of text a result holds, and reads its lines:
// which are headings, which report a failure, and which repeat one another.
package content

import (
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/results/jsontree"
	"github.com/mcpack-dev/mcpack/internal/results/notation"
	"github.com/mcpack-dev/mcpack/internal/results/table"
)

// Kind is a kind of content, named as notes to the model name it.
type Kind string

// The kinds. Text is code, prose and whatever else is none of the others.
const (
	JSON     Kind = "JSON"
	Python   Kind = "Python literal"
	YAML     Kind = "YAML"
	Diff     Kind = "diff"
	Snapshot Kind = "page snapshot"
	HTML     Kind = "HTML"
	Table    Kind = "table"
	Log      Kind = "log"
	Text     Kind = "text"
)

// A Doc is a text and what is known of its kind.
type Doc struct {
	Text string
	Kind Kind
	// Tree indexes JSON, or the JSON that stands for Python literals or YAML.
	Tree *jsontree.Tree
	// Quoted says that Text is one JSON string, and Tree is of the data inside it.
	Quoted    bool
	converted *notation.Data
	// Tables are those of a Table. Delimited says that they are CSV or TSV.
	Tables    []*table.Table
	Delimited bool
	// Changes are the files of a Diff.
	Changes []Change
}

// Detect works out the kind of text.
func Detect(text string) Doc {
	doc := detect(text)
	value := strings.TrimSpace(text)
	if doc.Tree != nil || !strings.HasPrefix(value, `"`) || !rawjson.Valid([]byte(value)) {
		return doc
	}
	inner := detect(jsontree.Unquote(value))
	if inner.Tree == nil {
		return doc
	}
	inner.Text, inner.Quoted = text, true
	return inner
}

func detect(text string) Doc {
	if tree := jsontree.Find(text); tree != nil {
		return Doc{Text: text, Kind: JSON, Tree: tree}
	}
	if isHTML(text) {
		return Doc{Text: text, Kind: HTML}
	}
	if data := notation.Python(text); data != nil {
		return convertedDoc(text, Python, data)
	}
	if files := changes(text); files != nil {
		return Doc{Text: text, Kind: Diff, Changes: files}
	}
	if tables := table.Find(text); tables != nil {
		return Doc{Text: text, Kind: Table, Tables: tables, Delimited: strings.ContainsRune("\t,;", table.Separator(text))}
	}
	if isSnapshot(text) {
		return Doc{Text: text, Kind: Snapshot}
	}
	if data := notation.YAML(text); data != nil {
		return convertedDoc(text, YAML, data)
	}
	if isLog(text) {
		return Doc{Text: text, Kind: Log}
	}
	return Doc{Text: text, Kind: Text}
}

func convertedDoc(text string, kind Kind, data *notation.Data) Doc {
	return Doc{Text: text, Kind: kind, Tree: jsontree.Find(data.JSON), converted: data}
}

// Bounds returns where the data that Tree indexes starts and ends in Text.
func (d Doc) Bounds() (start, end int) {
	switch {
	case d.Quoted:
		return 0, len(d.Text)
	case d.converted != nil:
		return d.converted.Start, d.converted.End
	}
	return d.Tree.Root().Start(), d.Tree.Root().End()
}

// Offset returns the place in Text of an offset in Tree. It is not known inside a Quoted text.
func (d Doc) Offset(inTree int) int {
	if d.converted != nil {
		return d.converted.Offset(inTree)
	}
	return inTree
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
