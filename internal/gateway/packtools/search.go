package packtools

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/pack"
)

const (
	// searchTime leaves room to answer before a client gives up, which many do after a minute.
	searchTime = 45 * time.Second
	// These bound the memory of all searches together, and the share that one caller can hold.
	maxSearches, maxOwnSearches = 6, 3
)

func (t *Tools) callSearch(ctx context.Context, owner string, raw json.RawMessage) json.RawMessage {
	text, err := t.search(ctx, owner, raw)
	if err != nil {
		return failure(err)
	}
	return rpc.ToolResult(text, false)
}

func (t *Tools) search(ctx context.Context, owner string, raw json.RawMessage) (text string, err error) {
	args, ok := rpc.ReadArguments(raw)
	if !ok {
		return "", usageErrorf("the arguments must be a JSON object")
	}
	source, query := cmp.Or(args.Text("source"), args.Text("url")), args.Text("query")
	opts := &pack.SearchOptions{
		MaxPages: args.Count("max_pages", 0), MaxTokens: args.Count("max_tokens", 0), TimeLimit: searchTime,
		AllowPrivate: t.cfg.AllowPrivate || !t.cfg.OverHTTP, CheckFile: t.fileRule(), CheckFolder: t.folderRule(ctx),
		CacheDir: t.cfg.CacheDir, Cache: pack.Cache{Dir: t.cfg.CacheDir, Owner: owner}, Browser: t.cfg.Browser,
	}
	if t.cfg.Embedder != nil {
		opts.Embedder = t.cfg.Embedder()
	}
	switch {
	case args.Bad != nil:
		return "", usageErrorf("%s %s", args.Bad.Name, args.Bad.Problem)
	case source == "":
		return "", usageErrorf("source is required: an http(s) URL, or the path of a folder or a file")
	}
	if err := t.checkShare(source); err != nil {
		return "", err
	}
	defer t.trimmer.after(time.Now())
	err = t.searches.Do(ctx, owner, func() error {
		answer, err := pack.SearchDocs(ctx, source, query, opts)
		if err == nil {
			text = answer.Text
		}
		return err
	})
	return text, err
}
