package preview

import (
	"fmt"
	"path"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/results/content"
)

// A diffView shows the beginning of a diff verbatim, and then every file with its counts.
type diffView struct {
	source
	files []content.Change
	// full and brief hold an entry for each file.
	full, brief []string
}

func newDiff(src source, files []content.Change) Preview {
	v := diffView{source: src, files: files}
	severalCommits := files[0].Commit != files[len(files)-1].Commit
	lastFolder := ""
	for i, file := range files {
		commit := ""
		if severalCommits && (i == 0 || file.Commit != files[i-1].Commit) {
			commit, lastFolder = "\ncommit "+file.Commit, ""
		}
		counts, how := fmt.Sprintf(" +%d -%d", file.Added, file.Removed), ""
		if file.How != "" {
			how = " (" + str.Clip(file.How, lineBytes) + ")"
		}
		name := str.Clip(file.Path, lineBytes)
		v.full = append(v.full, commit+"\n"+name+counts+how+v.at(file.Offset))

		// The brief list has a line for each folder.
		lead := ", "
		if folder := path.Dir(name); folder != lastFolder {
			lead, lastFolder = "\n"+folder+"/"+v.at(file.Offset)+": ", folder
		}
		v.brief = append(v.brief, commit+lead+path.Base(name)+counts)
	}
	return Preview{About: "its beginning verbatim, then the files with their added and removed lines", Render: v.render, Essential: strings.Join(v.full, "")}
}

func totals(files []content.Change) string {
	added, removed := 0, 0
	for _, file := range files {
		added, removed = added+file.Added, removed+file.Removed
	}
	return fmt.Sprintf("%s, +%d -%d", count(len(files), "file"), added, removed)
}

func (v diffView) render(room int) string {
	// leastHead is kept for the start of a commit's message. Room past mostHead was meant for the list.
	const leastHead, mostHead, marks = 200, 5000, 3 * gapBytes
	var list strings.Builder
	entries := v.full
	if len(strings.Join(entries, "")) > room-leastHead-marks {
		entries = v.brief
	}
	for i, entry := range entries {
		if list.Len()+len(entry) > room-leastHead-marks {
			fmt.Fprintf(&list, "\n[… not listed: %s%s]", totals(v.files[i:]), v.at(v.files[i].Offset))
			break
		}
		list.WriteString(entry)
	}
	head := str.Head(v.text, min(room-list.Len()-marks, mostHead))
	return fmt.Sprintf("%s\n[… cut%s. The whole diff has %s:]%s", strings.TrimSuffix(head, "\n"), v.at(len(head)), totals(v.files), list.String())
}
