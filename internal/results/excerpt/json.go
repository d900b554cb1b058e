package excerpt

import (
	"fmt"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/results/content"
	"github.com/mcpack-dev/mcpack/internal/results/jsontree"
)

const (
	// recordBytes is the largest value that stays in one passage.
	recordBytes = 900
	// labelBytes is the longest name of a record, and trailBytes of the way to it.
	labelBytes = 80
	trailBytes = 100
)

// A place is where a value stands: its jq path, and the names of the records
// around it, which are what a query mentions.
type place struct{ path, names string }

func (p place) title() string {
	path := p.path
	if !strings.HasPrefix(path, ".") && !strings.HasPrefix(path, "…") {
		path = "." + path
	}
	if p.names == "" {
		return path
	}
	return path + " (" + p.names + ")"
}

func (p place) enter(index int, child jsontree.Value) place {
	switch key := child.RawKey(); {
	case key == "":
		p.path += fmt.Sprintf("[%d]", index)
	case isIdentifier(key[1 : len(key)-1]):
		p.path += "." + key[1:len(key)-1]
	default:
		p.path += "[" + key + "]"
	}
	p.path = tail(p.path, 2*trailBytes)
	return p
}

func tail(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return "…" + s[str.Start(s, len(s)-limit):]
}

func isIdentifier(key string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	return key != "" && strings.Contains(letters, key[:1]) && strings.Trim(key, letters+"0123456789") == ""
}

// splitJSON makes a passage of each record, and of each run of small values in a
// record that is too large for one.
func splitJSON(doc content.Doc) []piece {
	start, end := doc.Bounds()
	passages := appendValue(nil, doc.Tree.Root(), place{}, len(doc.Text)/maxPassages)
	for i, p := range passages {
		passages[i].offset = doc.Offset(p.offset)
	}
	passages = appendText(passages, strings.TrimSpace(doc.Text[:start]), 0, "")
	return appendText(passages, strings.TrimRight(doc.Text[end:], " \r\n"), end, "")
}

// appendValue gives no passage of its own to a record of fewer than least bytes.
func appendValue(passages []piece, value jsontree.Value, at place, least int) []piece {
	if !value.IsContainer() {
		return appendString(passages, value, at)
	}
	if name := nameOf(value); name != "" {
		at.names = tail(strings.TrimPrefix(at.names+" > "+name, " > "), trailBytes)
	}
	var run strings.Builder
	start, continues, title := 0, false, at.title()
	flush := func() {
		if run.Len() > 0 {
			passages = append(passages, piece{offset: start, title: title, body: run.String(), continues: continues})
			run.Reset()
			continues = true
		}
	}
	for i, child := range value.Children() {
		key := child.RawKey()
		switch size := child.Size(); {
		case size > recordBytes:
			flush()
			passages, continues = appendValue(passages, child, at.enter(i, child), least), false
		case child.Kind() == jsontree.Object && size >= least && (key == "" || size > recordBytes/4):
			flush()
			passages = append(passages, piece{offset: child.KeyStart(), title: at.enter(i, child).title(), body: child.Compact()})
			continues = false
		default:
			if run.Len()+size > passageBytes {
				flush()
			}
			if run.Len() == 0 {
				start = child.KeyStart()
			}
			if key != "" {
				run.WriteString(key + ":")
			}
			run.WriteString(child.Compact())
			run.WriteByte(',')
		}
	}
	flush()
	return passages
}

// appendString cuts a long string at its escaped line breaks, and decodes each
// piece so that its words can be found.
func appendString(passages []piece, value jsontree.Value, at place) []piece {
	if value.Kind() != jsontree.String {
		return appendText(passages, value.Raw(), value.Start(), at.title())
	}
	raw, title := value.Raw(), at.title()
	for start, last := 1, len(raw)-1; start < last; {
		end := start
		for end < last {
			step := escapeLen(raw[end:])
			end += step
			size := end - start
			if size >= passageBytes/2 && step == 2 && raw[end-1] == 'n' || size >= passageBytes && raw[end-1] == ' ' ||
				size >= 2*passageBytes && str.Start(raw, end) == end {
				break
			}
		}
		body := jsontree.Unquote(`"` + raw[start:end] + `"`)
		passages = append(passages, piece{offset: value.Start() + start, title: title, body: body, continues: start > 1})
		start = end
	}
	return passages
}

// escapeLen returns the length of the escape or surrogate pair that starts s,
// or 1 for any other byte.
func escapeLen(s string) int {
	switch {
	case s[0] != '\\':
		return 1
	case s[1] != 'u':
		return 2
	case s[2]|0x20 == 'd' && strings.IndexByte("89abAB", s[3]) >= 0 && strings.HasPrefix(s[6:], `\u`):
		return 12
	}
	return 6
}

// nameOf returns the member by which a person would know an object.
func nameOf(object jsontree.Value) string {
	const firstMembers = 12
	best, bestRank := "", 0
	for i, member := range object.Children() {
		if i == firstMembers || member.RawKey() == "" {
			break
		}
		if member.IsContainer() || member.Size() > labelBytes {
			continue
		}
		rank := 0
		switch key := strings.ToLower(member.Key()); {
		case key == "name" || key == "title":
			rank = 2
		case key == "id" || key == "key" || strings.HasSuffix(key, "name") || strings.HasSuffix(key, "path"):
			rank = 1
		}
		if rank > bestRank {
			best, bestRank = member.Text(), rank
		}
	}
	return strings.Join(strings.Fields(best), " ")
}
