package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/results/fit"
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

// A request is the tool's arguments. Empty and null ones count as absent, since
// some clients fill in every property.
type request struct {
	id        string
	part      partName
	query, jq string
	offset    int
}

func parseRequest(raw json.RawMessage) (request, error) {
	args := objectArguments(raw)
	var req request
	req.id = strings.TrimSpace(args.Text("id"))
	if req.id == "" {
		return req, errors.New(`read_result needs "id": the res_… string from the preview`)
	}
	if i := strings.IndexByte(req.id, '.'); i >= 0 {
		req.id, req.part = req.id[:i], partName(req.id[i:])
	}
	var errs [4]error
	req.query, errs[0] = textArgument(args, "query")
	req.jq, errs[1] = textArgument(args, "jq")
	req.offset, errs[2] = offsetArgument(args)
	if req.query == "" && req.jq == "" && !isGiven(args.Get("offset")) {
		errs[3] = checkUnknown(args)
	}
	return req, errors.Join(errs[:]...)
}

// checkUnknown keeps a misnamed argument from costing a whole page that nobody asked for.
func checkUnknown(args rawjson.Object) error {
	const shownBytes = 40
	for _, m := range args.Without("id", "query", "jq", "offset") {
		if isGiven(m.Value) {
			return fmt.Errorf(`read_result has no argument %q: use "query" to search, "jq" to filter JSON, or "offset" to page`, fit.Clip(m.Key, shownBytes))
		}
	}
	return nil
}

func isGiven(value json.RawMessage) bool { return !rawjson.IsNull(value) && string(value) != `""` }

// textArgument also takes a number, which is how an id to search for may come.
func textArgument(args rawjson.Object, key string) (string, error) {
	value := args.Get(key)
	if rawjson.IsNull(value) || rawjson.IsString(value) {
		return strings.TrimSpace(args.Text(key)), nil
	}
	if _, err := strconv.ParseFloat(string(value), 64); err != nil {
		return "", fmt.Errorf("%q must be a string", key)
	}
	return string(value), nil
}

func offsetArgument(args rawjson.Object) (int, error) {
	text, err := textArgument(args, "offset")
	if err == nil && text == "" {
		return 0, nil
	}
	offset, err := strconv.ParseFloat(text, 64)
	if err != nil || offset < 0 || offset != math.Trunc(offset) {
		return 0, errors.New(`"offset" must be a whole number, 0 or more`)
	}
	return int(min(offset, math.MaxInt32)), nil
}
