package packtools

import (
	"cmp"
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

// parseRequest reads the arguments of pack or pack_content.
func parseRequest(tool string, raw json.RawMessage, defaultMaxTokens int) (Request, error) {
	var args arguments
	if !rawjson.IsNull(raw) && json.Unmarshal(raw, &args.values) != nil {
		return Request{}, usageErrorf("the arguments must be a JSON object")
	}
	req := Request{
		Query:     args.text("query"),
		MaxTokens: args.count("max_tokens", defaultMaxTokens),
		Offset:    args.count("offset", 0),
		Full:      args.flag("full", false),
		NoLinks:   !args.flag("links", true),
		NoRecord:  args.flag("no_record", false),
	}
	if tool == "pack" {
		// Other fetch tools have taught models to say "url".
		req.Source = strings.TrimSpace(cmp.Or(args.text("source"), args.text("url")))
		if req.Source == "" && args.err == nil {
			return req, usageErrorf("source is required: an http(s) URL or a file's path")
		}
		return req, args.err
	}
	if rawjson.IsNull(args.values["content"]) {
		return req, usageErrorf("content is required: HTML or Markdown; to read a URL or a file, call pack")
	}
	req.Content, req.BaseURL = strings.NewReader(args.text("content")), args.text("base_url")
	return req, args.err
}

// arguments reads values as models send them, which is often as strings. It keeps the last error.
type arguments struct {
	values map[string]json.RawMessage
	err    error
}

func (a *arguments) text(name string) string {
	switch raw := a.values[name]; {
	case rawjson.IsNull(raw):
	case rawjson.IsString(raw):
		return rawjson.String(raw)
	case raw[0] != '{' && raw[0] != '[' && name == "query":
		return string(raw) // such as the number of an error
	default:
		a.err = usageErrorf("%s must be a string", name)
	}
	return ""
}

// scalar returns a value without its quotes, and is empty for one that is missing.
func (a *arguments) scalar(name string) string {
	switch raw := a.values[name]; {
	case rawjson.IsNull(raw):
		return ""
	case rawjson.IsString(raw):
		return strings.TrimSpace(rawjson.String(raw))
	default:
		return string(raw)
	}
}

func (a *arguments) count(name string, fallback int) int {
	s := a.scalar(name)
	if s == "" {
		return fallback
	}
	n, err := strconv.ParseFloat(s, 64)
	if err != nil || n < 0 || n != math.Trunc(n) {
		a.err = usageErrorf("%s must be a whole number, 0 or more, not %.40s", name, s)
		return fallback
	}
	return int(min(n, math.MaxInt32))
}

func (a *arguments) flag(name string, fallback bool) bool {
	s := a.scalar(name)
	if s == "" {
		return fallback
	}
	value, err := strconv.ParseBool(s)
	if err != nil {
		a.err = usageErrorf("%s must be true or false, not %.40s", name, s)
	}
	return value
}
