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
	// links is the resource links that are sent as they are, unless linksStored is set.
	links       string
	linksStored bool
	// script is the caller's tool for scripts, or empty.
	script string
}

func newPlan(r *result, call Call, budget int) *plan {
	p := &plan{record: record{Tool: call.Name, Budget: budget}, script: call.Script}
	// Even at a token a byte, the extra block leaves most of the budget.
	extraBytes := min(budget/4, maxExtraBytes)
	main, structured := r.text, r.structured
	file, remark, attached := r.attachment(extraBytes)
	differs := structured != "" && !r.repeatsText()
	p.linksStored = len(r.links) > extraBytes
	onlyLinks := p.linksStored && structured == "" && len(r.text) <= extraBytes
	if !p.linksStored {
		p.links, extraBytes = r.links, extraBytes-len(r.links)
	}
	switch {
	case onlyLinks:
		main, p.extra, attached = r.links, r.text, false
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
	if p.linksStored && !onlyLinks {
		p.add(linksPart, r.links)
	}

	p.record.File = attached && !isWebAddress(file.uri) || !onlyLinks && isFileRead(call) && !showsCommit(call, main)
	// Text within the budget is sent as it is: only its structured twin was too large.
	if p.verbatim = p.record.File || !fit.Over(main, budget); p.verbatim {
		return p
	}
	p.doc = content.Detect(main)
	if p.doc.Kind == content.HTML {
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
func (p *plan) preview(id string, via reader) reply {
	budget := p.record.Budget - fit.Count(p.extra) - fit.Count(p.links)
	r, ok := p.summarise(id, via, budget)
	if !ok {
		r = p.firstPage(id, via, budget)
	}
	r.extra, r.linksStored = p.extra, p.linksStored
	return r
}

// remark names the parts, and the way to them, that the model would not know of.
func (p *plan) remark(id string) string {
	var remark string
	if p.hidden {
		remark = fmt.Sprintf("Its structuredContent is under id %q.", id+string(structuredPart))
	}
	if _, ok := p.record.part(linksPart); ok {
		remark += fmt.Sprintf(" Its resource links are left out, and are under id %q.", id+string(linksPart))
	}
	if p.script != "" {
		remark += fmt.Sprintf(" To compute on all of it or pass it to a tool, use await result(id) in %s.", p.script)
	}
	return strings.TrimSpace(remark)
}

func (p *plan) firstPage(id string, via reader, budget int) reply {
	main := p.record.Parts[0]
	pages := pager{reader: via, id: id, tokens: main.Tokens, text: main.text, what: "the text", remark: p.remark(id), first: true}
	if _, ok := p.record.part(structuredPart); ok && !fit.Over(main.text, p.record.Budget) {
		pages.remark = cmp.Or(pages.remark, "Its structuredContent, which repeats it, is left out.")
	}
	if p.record.File {
		pages.advice = "Read every page before you write the file back; query searches it."
	}
	return pages.page(0, budget)
}

// summarise reports false if the result is not to be previewed, or the budget is too small.
func (p *plan) summarise(id string, via reader, budget int) (reply, bool) {
	if p.verbatim {
		return reply{}, false
	}
	main, doc := p.record.Parts[0], p.doc
	markdown, converted := p.record.part(markdownPart)
	if converted {
		doc = content.Doc{Text: markdown.text, Kind: content.Text}
	}
	view := preview.New(doc)
	if converted {
		view.About = fmt.Sprintf("its main content as Markdown (%d tokens in all; to read on, use id %q with these offsets)",
			markdown.Tokens, id+string(markdownPart))
	}
	how := fmt.Sprintf("%s (finds passages) or %s (pages the original from 0)", via.arg("query"), via.arg("offset"))
	if inputs := filterInputs(p.doc, &p.record); doc.Tree != nil || doc.Tables != nil {
		how = fmt.Sprintf("%s (filters %s), %s", via.arg("jq"), inputs[0].what, how)
	}
	full := fmt.Sprintf("Partial: a preview of a large %s result (about %d tokens), showing %s. For the rest %s %s %s. %s",
		p.doc.Kind, main.Tokens, view.About, via.ask(id), via.and(), how, p.remark(id))
	brief := fmt.Sprintf("Partial preview. For the rest: %s with %s, %s or %s.", via.brief(id), via.arg("query"), via.arg("jq"), via.arg("offset"))
	note, room := chooseNote(previewBudget(view, budget), strings.TrimSpace(full), brief)
	mark := previewMark + "\n"
	if doc.Tree != nil {
		mark = previewMark + " " // so that no line is JSON either
	}
	data, ok := fit.Render(room, func(room int) string { return mark + view.Render(room) })
	return reply{note: note, data: data, id: id, tokens: main.Tokens, more: true}, ok
}

// previewBudget is the usual one, or more where a view would otherwise lose its point.
func previewBudget(view preview.Preview, budget int) int {
	const (
		rest          = 600 // tokens for the note and the other parts of the view
		bytesPerToken = 3   // a reply is limited in bytes too
	)
	essential := str.Head(view.Essential, bytesPerToken*budget)
	needed := max(fit.Count(essential), len(essential)/bytesPerToken)
	return min(budget, max(previewTokens, needed+needed/8+rest))
}
