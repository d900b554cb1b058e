package passage

import (
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/results/content"
)

// passageBytes trades how many matches fit in a reply against how many of a
// query's words can meet in one.
const passageBytes = 480

// splitText cuts text at headings, at blank lines once a passage is half full,
// and otherwise between lines. Only a line that is too long is cut inside.
func splitText(text string) []passage {
	var passages []passage
	start, title, continues := 0, "", false
	flush := func(end int) {
		for start < end {
			body := str.Head(text[start:end], 2*passageBytes)
			if body == "" {
				body = text[start:end]
			}
			passages = append(passages, passage{offset: start, title: title, body: body, continues: continues})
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
func splitLog(text string) []passage {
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

// splitTable makes a passage of each row.
func splitTable(doc content.Doc) (header string, passages []passage) {
	table := content.NewTableReader(doc.Text, doc.Comma)
	for start := 0; ; {
		_, err := table.Read()
		end := int(table.InputOffset())
		if err != nil && end == start {
			return header, passages
		}
		switch row := doc.Text[start:end]; {
		case start == 0:
			header = strings.TrimRight(row, "\r\n")
		case len(row) < len(doc.Text)/maxPassages && err == nil:
			continue
		case len(row) <= 2*passageBytes:
			passages = append(passages, passage{offset: start, body: row})
		default:
			passages = appendText(passages, row, start, str.Clip(row, labelBytes))
		}
		start = end
	}
}

// appendText adds the passages of text, which stands at offset in the document.
func appendText(passages []passage, text string, offset int, title string) []passage {
	for _, p := range splitText(text) {
		p.offset, p.title = p.offset+offset, title
		passages = append(passages, p)
	}
	return passages
}
