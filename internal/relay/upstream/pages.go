package upstream

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

const (
	// maxPages and maxListBytes stop a list that never ends.
	maxPages     = 10_000
	maxListBytes = 2 * rpc.MaxMessage
	// noTTL is the life of a list whose server does not say.
	noTTL = time.Duration(-1)
)

// A listKind is one of the things that a server lists.
type listKind struct{ method, field, capability, key string }

func listKinds() []listKind {
	return []listKind{
		{rpc.ListTools, "tools", "tools", "name"}, {rpc.ListPrompts, "prompts", "prompts", "name"},
		{rpc.ListResources, "resources", "resources", "uri"}, {rpc.ListTemplates, "resourceTemplates", "resources", "uriTemplate"},
	}
}

func kindOf(method string) listKind {
	kinds := listKinds()
	return kinds[slices.IndexFunc(kinds, func(k listKind) bool { return k.method == method })]
}

// ListField returns the key under which a list method's result has its entries.
func ListField(method string) string { return kindOf(method).field }

// EntryKey returns the field that identifies an entry of a list.
func EntryKey(method string) string { return kindOf(method).key }

// list fetches every page of a list, and returns how long the server says that
// it stays fresh. Servers do not always declare their tools, so those are asked for regardless.
func (c *conn) list(ctx context.Context, kind listKind, capabilities rawjson.Object) (entries []json.RawMessage, ttl time.Duration, err error) {
	declared := c.hello.capabilities.Has(kind.capability)
	if !declared && kind.method != rpc.ListTools {
		return nil, noTTL, nil
	}
	var params rawjson.Object
	seen, size, ttl := map[string]bool{}, 0, noTTL
	for range maxPages {
		raw, err := c.do(ctx, &Request{Method: kind.method, Params: params, Caller: Caller{Capabilities: capabilities}}, 0)
		page := rawjson.ObjectOf(raw)
		more := page.Array(kind.field)
		// An empty cursor leads on, but older servers end with one. They refuse it, or start again.
		doubtful := params != nil && params.Text("cursor") == ""
		coded, refused := errors.AsType[*rpc.Error](err)
		switch {
		case refused && (!declared || coded.Code == rpc.CodeMethodNotFound), doubtful && (refused || statusOf(err) == http.StatusBadRequest):
			return entries, ttl, nil
		case err != nil:
			return nil, 0, err
		case doubtful && len(more) > 0 && kind.holds(entries, more[0]):
			return entries, ttl, nil
		}
		entries = append(entries, more...)
		if ms, err := strconv.ParseFloat(string(page.Get("ttlMs")), 64); err == nil {
			own := time.Duration(min(max(ms, 0), float64(maxCacheAge.Milliseconds()))) * time.Millisecond
			if ttl == noTTL || own < ttl {
				ttl = own
			}
		}
		cursor := page.Get("nextCursor")
		if !rawjson.IsString(cursor) || seen[rawjson.String(cursor)] {
			return entries, ttl, nil
		}
		if size += len(raw); size > maxListBytes {
			break
		}
		seen[rawjson.String(cursor)], params = true, rawjson.Object{{Key: "cursor", Value: cursor}}
	}
	return nil, 0, errors.New("its list does not end")
}

// holds reports whether entries has one of the same name as entry.
func (k listKind) holds(entries []json.RawMessage, entry json.RawMessage) bool {
	return slices.ContainsFunc(entries, func(e json.RawMessage) bool { return bytes.Equal(rawjson.Field(e, k.key), rawjson.Field(entry, k.key)) })
}
