package office

import (
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/document/bundle"
)

// remarks are footnotes, endnotes and comments. All become Markdown's footnotes.
type remarks struct {
	byID   map[string]*remark // by kind and id
	cited  []*remark
	counts map[string]int
}

type remark struct {
	*bundle.Node
	part *part
	mark string
}

func readRemarks(main *part) remarks {
	all := remarks{byID: map[string]*remark{}, counts: map[string]int{}}
	for _, kind := range [...]string{"footnote", "endnote", "comment"} {
		p := main.part(main.first(kind + "s"))
		for n := range p.XML(p.name).Each(kind) {
			all.byID[kind+n.Attr("id")] = &remark{Node: n, part: p}
		}
	}
	return all
}

// cite returns the mark for a reference: [^1], [^endnote1] or [^comment1].
func (r *remarks) cite(ref *bundle.Node) string {
	kind := strings.TrimSuffix(ref.Name, "Reference")
	found := r.byID[kind+ref.Attr("id")]
	if found == nil {
		return ""
	}
	if found.mark == "" {
		r.counts[kind]++
		found.mark = "[^" + strings.TrimPrefix(kind, "footnote") + strconv.Itoa(r.counts[kind]) + "]"
		r.cited = append(r.cited, found)
	}
	return found.mark
}

// remarkTexts returns the Markdown of those that were cited.
func (w *wordFile) remarkTexts() string {
	var texts strings.Builder
	for i := 0; i < len(w.remarks.cited); i++ { // one may cite another
		r := w.remarks.cited[i]
		out := r.part.flow()
		s := w.story(r.part)
		if author := r.Attr("author"); author != "" {
			s.line.text(author+": ", look{})
		}
		s.blocks(out, r.Node)
		texts.WriteString("\n\n" + r.mark + ": " + strings.ReplaceAll(out.render(out), "\n", "\n    "))
	}
	return strings.ReplaceAll(texts.String(), "\n    \n", "\n\n")
}
