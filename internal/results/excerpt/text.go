package excerpt

import (
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/results/content"
)

// passageBytes trades how many matches fit in a reply against how many of a
// query's words can meet in one.
const passageBytes = 480

// splitText cuts text at headings, at blank lines once a passage is half full,
// and otherwise between lines. Only a line that is too long is cut inside.
func splitText(text string) []piece {
	var passages []piece
	start, title, continues := 0, "", false
	flush := func(end int) {
		for start < end {
			body := str.Head(text[start:end], 2*passageBytes)
			if body == "" {
				body = text[start:end]
			}
			passages = append(passages, piece{offset: start, title: title, body: body, continues: continues})
			start, continues = start+len(body), true
		}
	}
	blank := false
	for offset, line := range content.Lines(text) {
		size := offset - start
		if content.HeadingLevel(line) > 0 {
			flush(offset)
			title = line
		} else if size+len(line) > passageBytes || blank && size > passageBytes/2 {
			flush(offset)
		}
		blank = strings.TrimSpace(line) == ""
	}
	flush(len(text))
	return passages
}

// splitLog drops colour codes, which would run into the words beside them.
func splitLog(text string) []piece {
	passages := splitText(text)
	for i, p := range passages {
		if !strings.Contains(p.body, "\x1b[") {
			continue
		}
		lines := strings.Split(p.body, "\n")
		for j, line := range lines {
			lines[j] = content.Plain(line)
		}
		passages[i].body = strings.Join(lines, "\n")
	}
	return passages
}

// splitTables makes a passage of each row, and passages of the text around the tables.
func splitTables(doc content.Doc) (passages []piece) {
	around := func(start, end int) {
		passages = appendText(passages, strings.TrimRight(doc.Text[start:end], " \r\n"), start, "")
	}
	at := 0
	for _, t := range doc.Tables {
		around(at, t.Start)
		first, start, header := len(passages), t.Starts[0], t.Header()
		for i, end := range t.Starts[1:] {
			switch row := doc.Text[start:end]; {
			case len(row) < len(doc.Text)/maxPassages && i < t.Len()-1:
				continue
			case len(row) <= 2*passageBytes:
				passages = append(passages, piece{offset: start, body: row})
			default:
				passages = appendText(passages, row, start, str.Clip(row, labelBytes))
			}
			start = end
		}
		for i := first; i < len(passages); i++ {
			passages[i].header = header
		}
		at = t.End
	}
	around(at, len(doc.Text))
	return passages
}

// splitDiff keeps each passage within one file, and under that file's name.
func splitDiff(doc content.Doc) (passages []piece) {
	start, path := 0, ""
	for _, file := range append(slices.Clip(doc.Changes), content.Change{Offset: len(doc.Text)}) {
		passages = appendText(passages, doc.Text[start:file.Offset], start, path)
		start, path = file.Offset, file.Path
	}
	return passages
}

// appendText adds the passages of text, which stands at offset in the document.
func appendText(passages []piece, text string, offset int, title string) []piece {
	for _, p := range splitText(text) {
		p.offset, p.title = p.offset+offset, title
		passages = append(passages, p)
	}
	return passages
}
