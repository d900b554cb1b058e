package gateway

import (
	"context"
	"encoding/json"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

const (
	// liveListWait is how long a running server gets to list afresh before its last list is used.
	liveListWait = 2 * time.Second
	// aliasScheme names a resource by its server, where two have the same URI.
	aliasScheme = "mcpack://"
)

// list answers the four list methods, each in one page.
func (x *exchange) list(ctx context.Context) (json.RawMessage, error) {
	method := x.req.Method
	if x.req.Params.Text("cursor") != "" {
		return nil, rpc.Errorf(rpc.CodeInvalidParams, "the cursor is not one of this server's; list again without it")
	}
	if method != rpc.ListTools || x.setup.listNeedsTools || discovery.ShowsApps(x.req.Capabilities) {
		x.setup.await(ctx)
	}
	// The client takes us for the server, so it waits as long for its tools, and hears why there are none.
	for _, b := range x.setup.backends {
		if x.setup.transparent && b.Status().Listing == nil {
			if err := b.Start(ctx, x.caller.Caller); err != nil {
				return nil, err
			}
		}
	}
	x.recheck(ctx)
	view := x.view()
	var entries []json.RawMessage
	if method == rpc.ListTools {
		entries = view.List()
		x.countList(view, x.ways())
	} else {
		x.refresh(ctx, view, method)
		entries = x.setup.entries(view, method)
	}
	x.peer.listener.told(method, entries, x.req.Capabilities)
	x.review(false) // in case the list is out of date already
	return rawjson.Object{{Key: upstream.ListField(method), Value: rawjson.Array(entries)}}.JSON(), nil
}

// refresh has the running servers list afresh, side by side. It starts none.
func (x *exchange) refresh(ctx context.Context, view *discovery.View, methods ...string) {
	ctx, cancel := context.WithTimeout(ctx, liveListWait)
	defer cancel()
	var all sync.WaitGroup
	for _, b := range x.setup.usable(view) {
		for _, method := range methods {
			all.Go(func() { b.Refresh(ctx, method) })
		}
	}
	all.Wait()
}

// entries returns a caller's list. Prompts are named like tools. Resources keep
// their URIs, which tools' results link to, unless an earlier server has the same.
func (s *setup) entries(view *discovery.View, method string) (entries []json.RawMessage) {
	if method == rpc.ListTools {
		return view.Definitions()
	}
	key, seen := upstream.EntryKey(method), map[string]bool{}
	for _, b := range s.usable(view) {
		var own []string
		for _, raw := range b.listed(method) {
			entry := mendEntry(rawjson.ObjectOf(raw), key)
			switch name := entry.Text(key); {
			case name == "":
			case method == rpc.ListPrompts:
				entries = append(entries, entry.With(key, rawjson.Quote(b.prefix+name)).JSON())
			case seen[name]:
				entries = append(entries, entry.With(key, rawjson.Quote(b.alias()+name)).JSON())
			default:
				entries, own = append(entries, entry.JSON()), append(own, name)
			}
		}
		for _, name := range own {
			seen[name] = true
		}
	}
	return entries
}

// mendEntry gives a prompt or a resource the types that clients insist on.
func mendEntry(entry rawjson.Object, key string) rawjson.Object {
	arguments := entry.Array("arguments")
	for i, argument := range arguments {
		mended, _ := catalog.Mend(rawjson.ObjectOf(argument))
		arguments[i] = mended.JSON()
	}
	if arguments != nil {
		entry = entry.With("arguments", rawjson.Array(arguments))
	}
	if !rawjson.IsString(entry.Get("name")) {
		entry = entry.With("name", entry.Get(key))
	}
	entry, _ = catalog.Mend(entry)
	return entry
}

func (b *backend) listed(method string) []json.RawMessage {
	if listing := b.Status().Listing; listing != nil {
		return listing.Lists[method]
	}
	return nil
}

func (b *backend) lists(method, name string) bool {
	for _, raw := range b.listed(method) {
		if rawjson.ObjectOf(raw).Text(upstream.EntryKey(method)) == name {
			return true
		}
	}
	return false
}

func (b *backend) supports(capability string) bool {
	listing := b.Status().Listing
	return listing != nil && listing.Capabilities.Has(capability)
}

func (b *backend) alias() string {
	return aliasScheme + strings.ReplaceAll(url.QueryEscape(b.Name), "+", "%20") + "/"
}
