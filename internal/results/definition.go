package results

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// ToolName is the name of the tool that Read answers.
const ToolName = "read_result"

// Definition returns the tool's definition. It is in every conversation, so it
// is brief, and the notes on each result say the rest.
func Definition() json.RawMessage {
	return json.RawMessage(`{"name":"` + ToolName + `",` +
		`"description":"Read more of a large result by its id (res_…). query finds the best passages, jq filters JSON, offset pages the original.",` +
		`"inputSchema":{"type":"object","properties":{"id":{"type":"string"},"query":{"type":"string"},` +
		`"jq":{"type":"string"},"offset":{"type":"integer"}},"required":["id"]},` +
		`"annotations":{"readOnlyHint":true,"openWorldHint":false}}`)
}

// maxQueryBytes is where a query is cut. Longer ones cost time and find no more.
const maxQueryBytes = 1000

// A request is the tool's arguments.
type request struct {
	id        string
	part      partName
	query, jq string
	offset    int
}

func parseRequest(raw json.RawMessage) (request, error) {
	args, _ := rpc.ReadArguments(raw)
	req := request{id: args.Text("id"), query: args.Text("query"), jq: args.Text("jq"), offset: args.Count("offset", 0)}
	req.id, req.part = splitID(req.id)
	switch {
	case req.id == "":
		return req, errors.New(`read_result needs "id": the res_… string from the preview`)
	case args.Bad != nil:
		return req, fmt.Errorf("%q %s", args.Bad.Name, args.Bad.Problem)
	case req.query == "" && req.jq == "" && !args.Given("offset"):
		return req, checkUnknown(args)
	}
	return req, nil
}

// checkUnknown keeps a misnamed argument from costing a whole page that nobody asked for.
func checkUnknown(args *rpc.Arguments) error {
	const shownBytes = 40
	for _, m := range args.Without("id", "query", "jq", "offset") {
		if args.Given(m.Key) {
			return fmt.Errorf(`read_result has no argument %q: use "query" to search, "jq" to filter JSON, or "offset" to page`, str.Clip(m.Key, shownBytes))
		}
	}
	return nil
}
