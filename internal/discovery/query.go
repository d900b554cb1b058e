package discovery

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
)

const (
	defaultLimit = 5
	// maxQueryChars is far more than a request needs; the rest of a query is ignored.
	maxQueryChars = 2000
)

// A Query is the arguments of search_tools.
type Query struct {
	Text      string
	Limit     int // 0 is the default
	SessionID string
	Refresh   bool
}

// ParseQuery reads the arguments of search_tools. Models get types wrong, so it
// takes any sensible reading, and a limit that has none is the default.
func ParseQuery(arguments json.RawMessage) (Query, error) {
	args := rawjson.ObjectOf(arguments)
	q := Query{Text: looseText(args.Get("query")), SessionID: looseText(args.Get("session_id"))}
	q.Refresh, _ = strconv.ParseBool(looseText(args.Get("refresh")))
	if limit, _ := strconv.ParseFloat(looseText(args.Get("limit")), 64); limit > 0 {
		q.Limit = int(min(max(limit, 1), 1<<20))
	}
	if q.Text = catalog.Clip(q.Text, maxQueryChars); q.Text == "" {
		return q, errors.New(`search_tools needs a "query": a few words on what you want to do, such as "create an issue"`)
	}
	return q, nil
}

func looseText(value json.RawMessage) string {
	switch {
	case rawjson.IsNull(value) || rawjson.IsObject(value):
		return ""
	case rawjson.IsString(value):
		return strings.TrimSpace(rawjson.String(value))
	case value[0] == '[':
		var words []string
		for _, element := range rawjson.ArrayOf(value) {
			words = append(words, rawjson.String(element))
		}
		return strings.TrimSpace(strings.Join(words, " "))
	}
	return string(value)
}
