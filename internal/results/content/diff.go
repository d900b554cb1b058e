package content

import (
	"cmp"
	"strings"
)

// A Change is one file in a diff.
type Change struct {
	Offset int
	Path   string
	// How is "new", "deleted", "binary" or "renamed from …", and empty for an edit.
	How            string
	Added, Removed int
	// Commit is the hash of the commit that it stands under, if any.
	Commit string
}

// changes returns the files of a unified diff, or nil if most of text is something else.
func changes(text string) []Change {
	const preamble = 32 << 10
	if head := text[:min(len(text), preamble)]; !strings.Contains(head, "\n@@") && !strings.Contains(head, "diff --git ") {
		return nil
	}
	var d diffReader
	for offset, line := range Lines(text) {
		d.read(Plain(line), text[offset:], offset)
	}
	if d.bytes*2 < len(text) {
		return nil
	}
	return d.files
}

type diffReader struct {
	files  []Change
	commit string
	bytes  int // in the files' headers and hunks
	// inHeader says that the last file has had no hunk yet.
	inHeader bool
	// marks is the width of a hunk's + and -, which is 2 in a merge. It is 0 outside a hunk.
	marks int
}

func (d *diffReader) read(line, rest string, offset int) {
	switch {
	case hasAnyPrefix(line, "diff --git ", "diff --cc "):
		d.open(offset, gitPath(line))
	case strings.HasPrefix(line, "--- ") && (d.marks == 0 || startsHunks(rest)):
		if !startsHunks(rest) {
			return
		}
		if !d.inHeader {
			d.open(offset, "")
		}
		d.name(line, rest)
	case strings.HasPrefix(line, "@@") && len(d.files) > 0:
		d.marks, d.inHeader = max(len(line)-len(strings.TrimLeft(line, "@"))-1, 1), false
	case d.marks > 0 && (line == "" || strings.IndexByte(" +-\\", line[0]) >= 0) && !isSignature(rest):
		d.count(line[:min(d.marks, len(line))])
	case HeadingLevel(line) == 1 && strings.HasPrefix(line, "commit "):
		d.commit, d.marks, d.inHeader = line[len("commit "):len("commit 1234567")], 0, false
	case d.inHeader:
		d.describe(line)
	case strings.HasPrefix(line, "Binary files ") && strings.HasSuffix(line, " differ"):
		_, path, _ := strings.Cut(strings.TrimSuffix(line, " differ"), " and ")
		d.open(offset, path)
		d.describe(line)
		d.inHeader = false
	default:
		d.marks = 0
		return
	}
	d.bytes += len(line) + 1
}

func (d *diffReader) open(offset int, path string) {
	d.files = append(d.files, Change{Offset: offset, Path: path, Commit: d.commit})
	d.inHeader, d.marks = true, 0
}

func (d *diffReader) last() *Change { return &d.files[len(d.files)-1] }

func (d *diffReader) count(marks string) {
	if strings.Contains(marks, "+") {
		d.last().Added++
	} else if strings.Contains(marks, "-") {
		d.last().Removed++
	}
}

func (d *diffReader) describe(line string) {
	switch file := d.last(); {
	case strings.HasPrefix(line, "new file"):
		file.How = "new"
	case strings.HasPrefix(line, "deleted file"):
		file.How = "deleted"
	case strings.HasPrefix(line, "rename from "):
		file.How = "renamed from " + line[len("rename from "):]
	case hasAnyPrefix(line, "Binary files ", "GIT binary patch"):
		file.How = strings.TrimPrefix(file.How+", binary", ", ")
	}
}

// name takes the file's path from the --- and +++ lines.
func (d *diffReader) name(minus, rest string) {
	plus, _ := nextLine(rest)
	before, after := headerPath(minus), headerPath(plus)
	if (before == "" || strings.HasPrefix(before, "a/")) && (after == "" || strings.HasPrefix(after, "b/")) {
		before, after = strings.TrimPrefix(before, "a/"), strings.TrimPrefix(after, "b/")
	}
	file := d.last()
	file.Path = cmp.Or(after, before)
	if before == "" {
		file.How = "new"
	} else if after == "" {
		file.How = "deleted"
	}
}

// headerPath is empty for the side on which a file does not exist. Servers in Python print that as None.
func headerPath(line string) string {
	path, _, _ := strings.Cut(line[len("+++ "):], "\t")
	if path == "/dev/null" || path == "None" {
		return ""
	}
	return strings.Trim(path, `"`)
}

func gitPath(line string) string {
	if i := strings.LastIndex(line, " b/"); i >= 0 {
		return line[i+len(" b/"):]
	}
	return line[strings.LastIndexByte(line, ' ')+1:]
}

// nextLine returns the second line of text, and text from that line on.
func nextLine(text string) (line, rest string) {
	_, rest, _ = strings.Cut(text, "\n")
	line, _, _ = strings.Cut(rest, "\n")
	return Plain(line), rest
}

// startsHunks tells a file's --- line from a removed line that started with two dashes.
func startsHunks(text string) bool {
	plus, rest := nextLine(text)
	hunk, _ := nextLine(rest)
	return strings.HasPrefix(plus, "+++ ") && (hunk == "" || hasAnyPrefix(hunk, "@@", "Binary files ", "--- "))
}

// isSignature reports the end of a mailed patch: two dashes, and git's version.
func isSignature(text string) bool {
	return strings.HasPrefix(text, "-- \n") && len(text) > 4 && isDigit(text[4])
}
