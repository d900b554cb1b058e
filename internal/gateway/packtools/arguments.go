package packtools

import (
	"cmp"
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// parseRequest reads the arguments of pack or pack_content.
func parseRequest(tool string, raw json.RawMessage, defaultMaxTokens int) (Request, error) {
	args, ok := rpc.ReadArguments(raw)
	if !ok {
		return Request{}, usageErrorf("the arguments must be a JSON object")
	}
	req := Request{
		Query:     args.Verbatim("query"),
		Pages:     args.Text("pages"),
		MaxTokens: args.Count("max_tokens", defaultMaxTokens),
		Offset:    offset(args),
		Full:      args.Flag("full", false),
		NoLinks:   !args.Flag("links", true),
		NoRecord:  args.Flag("no_record", false),
	}
	switch {
	case tool == "pack":
		req.Source = cmp.Or(args.Text("source"), args.Text("url")) // other fetch tools have taught models to say "url"
	case !args.Has("content"):
		return req, usageErrorf("content is required: HTML or Markdown; to read a URL or a file, call pack")
	default:
		req.Content, req.BaseURL = strings.NewReader(args.Verbatim("content")), args.Verbatim("base_url")
	}
	if args.Bad != nil {
		return req, usageErrorf("%s %s", args.Bad.Name, args.Bad.Problem)
	}
	if tool == "pack" && req.Source == "" {
		return req, usageErrorf("source is required: an http(s) URL or a file's path")
	}
	return req, nil
}

// offset takes more than Count does, as the offsets of a long PDF pass 32 bits.
func offset(args *rpc.Arguments) int {
	const exact = 1 << 53
	count := args.Count("offset", 0)
	if n, err := strconv.ParseFloat(args.Text("offset"), 64); err == nil && count > 0 {
		return int(min(n, exact, math.MaxInt))
	}
	return count
}
