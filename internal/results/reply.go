package results

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/results/fit"
	"github.com/mcpack-dev/mcpack/internal/results/jsontree"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

const (
	metaKey = "mcpack/result"
	// seamTokens is kept free for what a client puts between blocks, and for the
	// digits by which a note's final numbers differ from those it was measured with.
	seamTokens = 6
)

// A reply is what the model gets: a note, the data, and perhaps a little of the
// result that is not part of the data.
type reply struct {
	note, data, extra string
	// ending follows a first page, for a script that takes the last block for the data.
	ending string
	// linksStored says that the result's resource links are among what was stored.
	linksStored bool

	id     string
	tokens int
	// next is the offset to go on from, if more is set.
	next int
	more bool
}

func (r reply) texts() []string {
	texts := []string{r.note, r.data}
	for _, text := range []string{r.extra, r.ending} {
		if text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (r reply) count() (tokens int) {
	for _, text := range r.texts() {
		tokens += fit.Count(text)
	}
	return tokens
}

func (r reply) blocks() (blocks []json.RawMessage) {
	for _, text := range r.texts() {
		blocks = append(blocks, textJSON(text))
	}
	return blocks
}

func textJSON(text string) json.RawMessage {
	return json.RawMessage(`{"type":"text","text":` + jsontree.Quote(text) + `}`)
}

func (r reply) meta() json.RawMessage {
	meta := fmt.Appendf(nil, `{"id":%s,"tokens":%d`, rawjson.Quote(r.id), r.tokens)
	if r.more {
		meta = fmt.Appendf(meta, `,"next_offset":%d`, r.next)
	}
	return append(meta, '}')
}

func (r reply) outcome() Outcome {
	result := rpc.Result{Blocks: r.blocks(), Meta: rawjson.Object{{Key: metaKey, Value: r.meta()}}.JSON()}.JSON()
	return Outcome{Result: result, ID: r.id, SentTokens: r.count()}
}

func failure(message string, budget int) Outcome {
	message = fit.Prefix(message, budget)
	return Outcome{Result: rpc.ToolResult(message, true), SentTokens: fit.Count(message)}
}

// chooseNote returns the full note if it leaves at least half of the budget for
// data, and otherwise the brief one, with the tokens that are left.
func chooseNote(budget int, full, brief string) (note string, room int) {
	if room := budget - fit.Count(full) - seamTokens; room >= budget/2 {
		return full, room
	}
	return brief, budget - fit.Count(brief) - seamTokens
}

// A pager cuts a text into pages.
type pager struct {
	reader
	id     string
	tokens int
	text   string
	// what names the text, and with says what else a call for the next page needs.
	what, with string
	// remark ends the note when there is room, and so does advice if more follows.
	remark, advice string
	// first says that the page stands in for a result, so nobody asked for only a part.
	first bool
}

// page returns the page at offset, or at the start of the character that holds it.
func (p pager) page(offset, budget int) reply {
	offset = str.Start(p.text, offset)
	rest := p.text[offset:]
	r := reply{id: p.id, tokens: p.tokens, data: rest}

	last := fmt.Sprintf("Partial: bytes %d-%d, the end of %s.", offset, len(p.text), p.what)
	if offset == 0 {
		last = "All of " + p.what + "."
	}
	note, room := chooseNote(budget, strings.TrimSpace(last+" "+p.remark), last)
	if fit.Within(rest, room) {
		r.note = note
		return r
	}

	full := func(end int) string {
		return strings.TrimSpace(fmt.Sprintf("Partial: bytes %d-%d of %d (about %d tokens) of %s, verbatim. For the next page %s%s %s %s. %s",
			offset, end, len(p.text), p.tokens, p.what, p.ask(p.id), p.with, p.and(), p.offset(end), strings.TrimSpace(p.advice+" "+p.remark)))
	}
	brief := func(end int) string {
		return fmt.Sprintf("Partial. Next: %s%s %s", p.brief(p.id), p.with, p.offset(end))
	}
	if p.first {
		budget -= fit.Count(pageMark)
	}
	write, longest := brief, full(len(p.text))
	if note, room = chooseNote(budget, longest, brief(len(p.text))); note == longest {
		write = full
	}
	r.data = fit.Prefix(rest, room)
	if p.first && len(r.data) < len(rest) {
		r.data, r.ending = endInsideRow(r.data, rest), pageMark
	}
	r.next, r.more = offset+len(r.data), len(r.data) < len(rest)
	r.note = write(r.next)
	if !r.more {
		r.note = last
	}
	return r
}
