package results

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mcpack-dev/mcpack/internal/results/content"
	"github.com/mcpack-dev/mcpack/internal/results/jq"
)

// A filterInput is one reading of a result that jq can be given.
type filterInput struct {
	jq.Input
	// what tells the model what it is, and remark goes with the output if that may surprise.
	what, remark string
}

// filterInputs returns the readings of doc, in the order in which a filter is tried on them.
func filterInputs(doc content.Doc, rec *record) []filterInput {
	own, hasOwn := ownInput(doc)
	twin, hasTwin := rec.part(structuredPart)
	structured := filterInput{Input: jq.Input{Text: twin.text}, what: "its structuredContent"}
	switch {
	case hasOwn && (!hasTwin || twin.text == own.Text):
		return []filterInput{own}
	case hasOwn && (doc.Kind == content.JSON || doc.Delimited || own.Text == doc.Text && !own.Table):
		// The filter may be written for the tool's structured form, such as .entities[].
		return []filterInput{own, structured}
	case hasOwn:
		// A server's own structure comes before our reading of how it was printed.
		structured.what += ", or if the filter fails on that, " + own.what
		structured.remark = "Its input was the structuredContent, not the text."
		return []filterInput{structured, own}
	case hasTwin:
		return []filterInput{structured}
	}
	return nil
}

func ownInput(doc content.Doc) (filterInput, bool) {
	switch {
	case doc.Quoted:
		return filterInput{Input: jq.Input{Text: doc.Text}, what: "it, as one string"}, true
	case doc.Tree != nil:
		input := filterInput{Input: jq.Input{Text: doc.Tree.Root().Raw(), Stream: doc.Tree.Stream}, what: "it"}
		if doc.Kind != content.JSON {
			input.what = "it, as JSON"
		}
		return input, true
	case len(doc.Tables) == 1:
		return filterInput{Input: jq.Input{Text: doc.Text, Table: true}, what: "the rows, as an array of objects of strings"}, true
	case len(doc.Tables) > 1:
		what := fmt.Sprintf("an array of %d tables, each an array of objects of strings", len(doc.Tables))
		return filterInput{Input: jq.Input{Text: doc.Text, Table: true}, what: what, remark: "Its input was " + what + "."}, true
	}
	return filterInput{Input: jq.Input{Text: doc.Text}, what: "it"}, json.Valid([]byte(doc.Text))
}

// filter runs jq on a part, and returns its output and a remark on it.
func (s *Shrinker) filter(ctx context.Context, filter string, rec *record, source part) (text, remark string, err error) {
	release, err := s.reserve(ctx, source.text)
	if err != nil {
		return "", "", err
	}
	inputs := filterInputs(content.Detect(source.text), rec)
	release()
	if inputs == nil {
		return "", "", errors.New("jq needs JSON, YAML, Python literals or a table, and this result is not JSON: use query or offset")
	}
	out, err := s.jq.Run(ctx, filter, inputs[0].Input)
	remark = inputs[0].remark
	if len(inputs) > 1 && errors.As(err, new(jq.FilterError)) {
		if second, again := s.jq.Run(ctx, filter, inputs[1].Input); again == nil {
			out, remark, err = second, inputs[1].remark, nil
		}
	}
	switch {
	case errors.Is(err, jq.ErrTime), errors.Is(err, jq.ErrMemory):
		return "", "", fmt.Errorf("jq: %w: make it do less, or use query", err)
	case err != nil:
		return "", "", fmt.Errorf("jq: %w", err)
	case out.Text == "":
		remark = "The filter gave no values. " + remark
	case out.Cut:
		remark = fmt.Sprintf("The filter was stopped after %d MB of output: narrow it. %s", jq.MaxOutput>>20, remark)
	}
	return out.Text, remark, nil
}
