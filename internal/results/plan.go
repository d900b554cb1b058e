package results

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/base/tokens"
	"github.com/mcpack-dev/mcpack/internal/document/extract"
	"github.com/mcpack-dev/mcpack/internal/results/content"
	"github.com/mcpack-dev/mcpack/internal/results/fit"
	"github.com/mcpack-dev/mcpack/internal/results/preview"
)

const (
	// previewTokens trades what a preview answers by itself against what every
	// large result costs.
	previewTokens = 1500
	// maxExtraBytes bounds the side of a result that is shown whole beside the preview.
	maxExtraBytes = 2000
	// maxHTMLBytes bounds the markup that is converted, which takes many times
	// its size in memory.
	maxHTMLBytes = 8 << 20
)

// A plan is what to store of a result and what to show of it.
type plan struct {
	record record
	// doc is the main part. It is not examined if verbatim is set.
	doc content.Doc
	// verbatim says that the first page is shown, and not a preview.
	verbatim bool
	// extra is shown whole after the data.
	extra string
	// hidden says that the structured content has more than the model is shown.
	hidden bool
}

func newPlan(r *result, call Call, budget int) *plan {
	p := &plan{record: record{Tool: call.Name, Budget: budget}}
	// Even at a token a byte, the extra block leaves most of the budget.
	extraBytes := min(budget/4, maxExtraBytes)
	main, structured := r.text, r.structured
	file, remark, attached := r.attachment(extraBytes)
	differs := structured != "" && !r.repeatsText()
	switch {
	case differs && len(r.text) <= extraBytes:
		main, structured, p.extra, attached = structured, "", r.text, false
	case attached && len(remark) <= extraBytes:
		main, p.extra, p.hidden = file.text, remark, differs
	case differs && len(structured) <= extraBytes:
		p.extra = structured
	default:
		p.hidden = differs
	}
	p.add(mainPart, main)
	if structured != "" {
		p.add(structuredPart, structured)
	}

	p.record.File = attached && !isWebAddress(file.uri) || isFileRead(call)
	// Text within the budget is sent as it is: only its structured twin was too large.
	if p.verbatim = p.record.File || !fit.Over(main, budget); p.verbatim {
		return p
	}
	if p.doc = content.Detect(main); p.doc.Kind == content.HTML {
		p.convert()
	}
	return p
}

func isWebAddress(uri string) bool {
	return strings.HasPrefix(uri, "http://") || strings.HasPrefix(uri, "https://")
}

func (p *plan) add(name partName, text string) {
	tokens, _ := tokens.Sample(text)
	p.record.Parts = append(p.record.Parts, part{Name: name, Bytes: len(text), Tokens: tokens, text: text})
}

// convert stores a page's Markdown beside it, unless it has none.
func (p *plan) convert() {
	src := strings.ToValidUTF8(str.Head(p.doc.Text, maxHTMLBytes), "\uFFFD")
	page, err := extract.HTML(src, extract.Options{Rendered: true})
	if err != nil || strings.TrimSpace(page.Markdown) == "" {
		return
	}
	if page.Title != "" && !strings.Contains(str.Head(page.Markdown, 2*len(page.Title)+200), page.Title) {
		page.Markdown = "# " + page.Title + "\n\n" + page.Markdown
	}
	if len(p.doc.Text) > maxHTMLBytes {
		page.Markdown += fmt.Sprintf("\n\n[… only the first %d bytes of the HTML were converted]", maxHTMLBytes)
	}
	p.add(markdownPart, page.Markdown)
}

// preview returns what the model gets in place of the result.
func (p *plan) preview(id string) reply {
	budget, main := p.record.Budget, p.record.Parts[0]
	var remark string
	if p.hidden {
		remark = fmt.Sprintf("Its structuredContent is under id %q.", id+string(structuredPart))
	}
	if !p.verbatim {
		if r, ok := p.summarise(id, remark, min(budget-fit.Count(p.extra), previewTokens)); ok {
			return r
		}
	}
	pages := pager{id: id, tokens: main.Tokens, text: main.text, what: "the text", remark: remark}
	if len(p.record.Parts) > 1 && !fit.Over(main.text, budget) {
		pages.remark = cmp.Or(remark, "Its structuredContent, which repeats it, is left out.")
	}
	if p.record.File {
		pages.advice = "Read every page before you write the file back; query searches it."
	}
	r := pages.page(0, budget-fit.Count(p.extra))
	r.extra = p.extra
	return r
}

// summarise reports false if the budget is too small for a preview.
func (p *plan) summarise(id, remark string, budget int) (reply, bool) {
	main, doc := p.record.Parts[0], p.doc
	markdown, converted := p.record.part(markdownPart)
	if converted {
		doc = content.Doc{Text: markdown.text, Kind: content.Text}
	}
	view := preview.New(doc)
	how := "query (finds passages) or offset (pages the original from 0)"
	switch {
	case converted:
		view.About = fmt.Sprintf("its main content as Markdown (%d tokens in all; to read on, use id %q with these offsets)",
			markdown.Tokens, id+string(markdownPart))
	case doc.Kind == content.JSON:
		how = "jq (filters it), " + how
	case doc.Kind == content.Table:
		how = "jq (filters the rows, as an array of objects of strings), " + how
	}
	full := fmt.Sprintf("Partial: a preview of a large %s result (about %d tokens), showing %s. For the rest call read_result with id %q and %s. %s",
		p.doc.Kind, main.Tokens, view.About, id, how, remark)
	brief := fmt.Sprintf("Partial preview. For the rest: read_result id %s with query, jq or offset.", id)
	note, room := chooseNote(budget, strings.TrimSpace(full), brief)
	data, ok := fit.Render(room, view.Render)
	return reply{note: note, data: data, extra: p.extra, id: id, tokens: main.Tokens, more: true}, ok
}
