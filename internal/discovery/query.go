package discovery

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

const (
	defaultLimit = 5
	// maxQueryChars is far more than a request needs; the rest of a query is ignored.
	maxQueryChars = 2000
)

// A Query is the arguments of search_tools.
type Query struct {
	Text string
	// Server narrows the search or, without Text, asks for the server's tools.
	Server string
	// Offset is how many tools or hits to pass over.
	Offset    int
	Limit     int // 0 is the default
	SessionID string
	Refresh   bool
}

// ParseQuery reads the arguments of search_tools. Models get types wrong, so it
// takes any sensible reading, and a limit that has none is the default.
func ParseQuery(arguments json.RawMessage) (Query, error) {
	args, _ := rpc.ReadArguments(arguments)
	q := Query{Text: args.Text("query"), Server: args.Text("server"), SessionID: args.Text("session_id"), Refresh: args.Flag("refresh", false)}
	if words := []string{}; q.Text == "" && json.Unmarshal(args.Get("query"), &words) == nil {
		q.Text = strings.TrimSpace(strings.Join(words, " "))
	}
	if limit, _ := strconv.ParseFloat(args.Text("limit"), 64); limit > 0 {
		q.Limit = int(min(max(limit, 1), 1<<20))
	}
	if q.Server == "" && args.Given("server") && !rawjson.IsString(args.Get("server")) {
		return q, errors.New(`"server" must be one server's name, as a string`)
	}
	args.Bad = nil
	if q.Offset = args.Count("offset", 0); args.Bad != nil {
		return q, errors.New(`"offset" ` + args.Bad.Problem + `; take it from next_offset`)
	}
	q.Text = str.ClipChars(q.Text, maxQueryChars)
	if q.Text == "" && q.Server == "" {
		return q, errors.New(`search_tools needs a "query": a few words on what you want to do, such as "create an issue". Or give a "server" to list its tools`)
	}
	return q, nil
}
