package results

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/base/tokens"
	"github.com/mcpack-dev/mcpack/internal/results/content"
	"github.com/mcpack-dev/mcpack/internal/results/excerpt"
	"github.com/mcpack-dev/mcpack/internal/results/fit"
	"github.com/mcpack-dev/mcpack/internal/results/notation"
)

const (
	// defaultBudget serves a read when no budget is known.
	defaultBudget = 8000
	// queryTokens trades the chance that a search's reply holds the answer against its cost.
	queryTokens = 1200
)

// errUnknown is the one answer for an id that is mistyped, expired, another
// caller's, or from a tool that the caller may no longer use.
var errUnknown = errors.New("unknown or expired result id: run the tool again to get a new one (if a server behind this one issued it, use that server's own read_result)")

// Read answers a call of read_result, with any error as a tool error. permitted
// says whether the caller may still use the tool of that exposed name; nil
// permits all. Replies fit the budget of the call that made the result, and
// budget serves where that is not known.
func (s *Shrinker) Read(ctx context.Context, owner string, args json.RawMessage, permitted func(tool string) bool, budget int) Outcome {
	budget = max(cmp.Or(budget, defaultBudget), MinBudget)
	req, err := parseRequest(args)
	if err != nil {
		return failure(err.Error(), budget)
	}
	queue := s.reads
	if req.jq != "" {
		queue = s.filters
	}
	var r reply
	err = queue.Do(ctx, owner, func() error {
		rec, source, err := s.open(ctx, owner, req, permitted)
		if err != nil {
			return err
		}
		if rec.Budget >= MinBudget {
			budget = rec.Budget
		}
		r, err = s.answer(ctx, req, rec, source, budget)
		return err
	})
	if err != nil {
		return failure(err.Error(), budget)
	}
	return r.outcome()
}

func (s *Shrinker) open(ctx context.Context, owner string, req request, permitted func(tool string) bool) (*record, part, error) {
	rec, err := s.load(ctx, owner, req.id)
	if err != nil {
		return nil, part{}, err
	}
	source, ok := rec.part(req.part)
	// A program's output came from no tool, so no role speaks of it.
	if !ok || permitted != nil && rec.Tool != "" && !permitted(rec.Tool) {
		return nil, part{}, errUnknown
	}
	return rec, source, nil
}

// reserve waits until there is memory to index text.
func (s *Shrinker) reserve(ctx context.Context, text string) (release func(), err error) {
	const yamlFactor = 7 // its parser takes that much more than an index does
	size := len(text)
	if notation.MayBeYAML(text) {
		size *= yamlFactor
	}
	weight := int64(min(size, maxIndexedBytes))
	return func() { s.indexing.Release(weight) }, s.indexing.Acquire(ctx, weight)
}

func (s *Shrinker) load(ctx context.Context, owner, id string) (*record, error) {
	if !isID(id) {
		return nil, errUnknown
	}
	body, found, err := s.store.GetResult(ctx, owner, id)
	if err != nil {
		s.log.WarnContext(ctx, "cannot load a stored result", "error", err)
		return nil, errors.New("the result store is not available: try again, or run the tool again")
	}
	if !found {
		return nil, errUnknown
	}
	rec, err := decodeRecord(body)
	if err != nil {
		s.log.WarnContext(ctx, "cannot decode a stored result", "error", err)
		return nil, errUnknown
	}
	return rec, nil
}

// answer applies the arguments in order: jq filters the result, query searches
// what that gives, and offset is a place in the last of these.
func (s *Shrinker) answer(ctx context.Context, req request, rec *record, source part, budget int) (reply, error) {
	pages := pager{reader: s.reader, id: req.id + string(req.part), tokens: source.Tokens, text: source.text, what: "the text"}
	if req.jq != "" {
		text, remark, err := s.filter(ctx, req.jq, rec, source)
		if err != nil {
			return reply{}, err
		}
		pages.text, pages.what, pages.with, pages.remark = text, "the jq output", ", the same "+s.reader.arg("jq"), remark
		pages.tokens, _ = tokens.Sample(text)
	}
	if req.query != "" {
		release, err := s.reserve(ctx, pages.text)
		if err != nil {
			return reply{}, err
		}
		defer release()
		return s.search(ctx, pages, req, rec.File, budget)
	}
	if req.offset > len(pages.text) {
		return reply{}, fmt.Errorf("offset %d is past the end: %s has %d bytes", req.offset, pages.what, len(pages.text))
	}
	return pages.page(req.offset, budget), nil
}

// search shows the best passages. Here an offset counts the matches to skip.
func (s *Shrinker) search(ctx context.Context, source pager, req request, file bool, budget int) (reply, error) {
	doc := content.Detect(source.text)
	if file && doc.Kind != content.Table {
		// Passages of a file may be quoted in an edit, so they stay as they are written.
		doc = content.Doc{Text: doc.Text, Kind: content.Text}
	}
	query := str.Head(req.query, maxQueryBytes)
	matches := excerpt.Search(doc, query)
	if s.model != nil {
		if err := matches.Reorder(ctx, s.model, query); err != nil {
			s.log.WarnContext(ctx, "the embedding model failed, so passages are ranked by their words alone", "error", err)
		}
	}
	r := reply{id: source.id, tokens: source.tokens}
	if matches.Len() == 0 {
		r.note = "No passage matches. Try other words, or page with offset."
		return r, nil
	}
	if req.offset >= matches.Len() {
		return r, fmt.Errorf("with query, offset counts matches, and there are %d: to read from a passage's offset, leave query out", matches.Len())
	}
	note := func(next int) string {
		text := fmt.Sprintf("Partial: matches %d-%d of %d, best first. To read on from one, %s with its %s%s and no query.",
			req.offset+1, next, matches.Len(), source.again(), source.arg("offset"), source.with)
		if next < matches.Len() {
			text += fmt.Sprintf(" For more matches, repeat the query with %s.", source.offset(next))
		}
		return text
	}
	const brief = "Partial: the best matches."
	chosen, room := chooseNote(min(budget, queryTokens), note(max(matches.Len()-1, 1)), brief)
	nextOf := map[string]int{}
	r.data, _ = fit.Render(room, func(room int) string {
		text, next := matches.Render(req.offset, room)
		nextOf[text] = next
		return text
	})
	r.next = max(nextOf[r.data], req.offset+1)
	r.more = r.next < matches.Len()
	if r.note = brief; chosen != brief {
		r.note = note(r.next)
	}
	return r, nil
}
