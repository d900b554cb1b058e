package preview

import (
	"fmt"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/results/content"
)

// A diffView shows the beginning of a diff verbatim, and then every file with its counts.
type diffView struct {
	source
	files   []content.Change
	entries []string
}

func newDiff(src source, files []content.Change) Preview {
	v := diffView{source: src, files: files}
	severalCommits := files[0].Commit != files[len(files)-1].Commit
	for i, file := range files {
		entry := "\n"
		if severalCommits && (i == 0 || file.Commit != files[i-1].Commit) {
			entry += "commit " + file.Commit + "\n"
		}
		entry += fmt.Sprintf("%s +%d -%d", str.Clip(file.Path, lineBytes), file.Added, file.Removed)
		if file.How != "" {
			entry += " (" + str.Clip(file.How, lineBytes) + ")"
		}
		v.entries = append(v.entries, entry+v.at(file.Offset))
	}
	return Preview{About: "its beginning verbatim, then the files with their added and removed lines", Render: v.render, Essential: strings.Join(v.entries, "")}
}

func totals(files []content.Change) string {
	added, removed := 0, 0
	for _, file := range files {
		added, removed = added+file.Added, removed+file.Removed
	}
	return fmt.Sprintf("%s, +%d -%d", count(len(files), "file"), added, removed)
}

func (v diffView) render(room int) string {
	// leastHead is kept for the start of a commit's message.
	const leastHead, marks = 200, 3 * gapBytes
	var list strings.Builder
	for i, entry := range v.entries {
		if list.Len()+len(entry) > room-leastHead-marks {
			fmt.Fprintf(&list, "\n[… not listed: %s%s]", totals(v.files[i:]), v.at(v.files[i].Offset))
			break
		}
		list.WriteString(entry)
	}
	head := str.Head(v.text, room-list.Len()-marks)
	return fmt.Sprintf("%s\n[… cut%s. The whole diff has %s:]%s", strings.TrimSuffix(head, "\n"), v.at(len(head)), totals(v.files), list.String())
}
