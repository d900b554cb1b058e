package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// guessWait keeps a hung server from holding up a resource that is another's.
const guessWait = 5 * time.Second

// A place is where a resource may be: a server, and its URI there.
type place struct {
	*backend
	uri string
	// guessed is one of several servers that list no such resource.
	guessed bool
}

// locate returns the places to try for a resource, among the caller's servers.
// A URI that no server lists may be a link from a tool's result, so the running
// servers are tried.
func (x *exchange) locate(ctx context.Context, uri string) []place {
	places := x.listedPlaces(uri)
	if places == nil {
		x.setup.await(ctx)
		x.refresh(ctx, x.view(), rpc.ListResources, rpc.ListTemplates)
		places = x.listedPlaces(uri)
	}
	if places != nil {
		return places
	}
	servers := slices.DeleteFunc(x.setup.usable(x.view()), func(b *backend) bool { return !b.supports("resources") })
	for _, b := range servers {
		if len(servers) == 1 || b.Serves(x.caller.Caller) {
			places = append(places, place{b, uri, len(servers) > 1})
		}
	}
	return places
}

func (x *exchange) listedPlaces(uri string) (places []place) {
	servers := x.setup.usable(x.view())
	for _, b := range servers {
		if own, ok := strings.CutPrefix(uri, b.alias()); ok {
			return []place{{b, own, false}}
		}
		if b.lists(rpc.ListResources, uri) || b.lists(rpc.ListTemplates, uri) {
			return []place{{b, uri, false}}
		}
	}
	for _, t := range x.setup.catalog().Tools.Tools { // a server need not list its tools' views
		if b := x.setup.backend(t.Server); t.ViewURI == uri && slices.Contains(servers, b) {
			return []place{{b, uri, false}}
		}
	}
	for _, b := range servers {
		if slices.ContainsFunc(b.listed(rpc.ListTemplates), func(raw json.RawMessage) bool {
			return policy.Glob(templateVariable().ReplaceAllString(rawjson.ObjectOf(raw).Text("uriTemplate"), "*"), uri)
		}) {
			places = append(places, place{b, uri, false})
		}
	}
	return places
}

// templateVariable matches what varies in a URI template. A loose match does no
// harm, since the server has the last word.
var templateVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[^}]*\}`) })

// notFound is the same for a resource that is missing and one that is forbidden.
func (x *exchange) notFound(uri string) error {
	err := rpc.Errorf(rpc.CodeResourceNotFound, "Resource not found")
	if err.Data = (rawjson.Object{{Key: "uri", Value: rawjson.Quote(uri)}}).JSON(); x.req.Modern {
		err.Code = rpc.CodeInvalidParams
	}
	return err
}

// tryPlaces calls try until a server does not answer with an error of its own.
func (x *exchange) tryPlaces(ctx context.Context, uri string, try func(context.Context, place) error) error {
	if uri == "" {
		return rpc.Errorf(rpc.CodeInvalidParams, "%s needs a uri", x.req.Method)
	}
	err := x.notFound(uri)
	for _, p := range x.locate(ctx, uri) {
		if p.guessed {
			brief, cancel := context.WithTimeout(ctx, guessWait)
			found := try(brief, p) == nil
			if cancel(); found {
				return nil
			}
		} else if err = try(ctx, p); !errors.As(err, new(*rpc.Error)) {
			break
		}
	}
	if coded := (*rpc.Error)(nil); x.req.Modern && errors.As(err, &coded) && coded.Code == rpc.CodeResourceNotFound {
		return &rpc.Error{Code: rpc.CodeInvalidParams, Message: coded.Message, Data: coded.Data}
	}
	return err
}

func (x *exchange) readResource(ctx context.Context) (result json.RawMessage, err error) {
	defer x.observeRelay(time.Now(), &err)
	uri := x.req.Params.Text("uri")
	d := x.dialogue()
	if err := d.begin(ctx, uri); err != nil {
		return nil, err
	}
	err = x.tryPlaces(ctx, uri, func(ctx context.Context, p place) (err error) {
		if result, err = d.relay(ctx, route{p.Name, p.Do}, x.request(x.req.Method, x.req.Params.With("uri", rawjson.Quote(p.uri)))); err == nil && p.uri != uri {
			result = renameContents(result, p.uri, uri)
		}
		return err
	})
	return result, err
}

// observeRelay audits a read of a resource or a prompt by its method, since a URI is an argument.
func (x *exchange) observeRelay(start time.Time, err *error) {
	if *err != nil {
		x.observe(x.req.Method, Failed, start)
	} else {
		x.observe(x.req.Method, OK, start)
	}
}

func renameContents(raw json.RawMessage, from, to string) json.RawMessage {
	result := rawjson.ObjectOf(raw)
	contents := result.Array("contents")
	for i, item := range contents {
		contents[i] = renameURI(item, from, to)
	}
	if contents == nil {
		return raw
	}
	return result.With("contents", rawjson.Array(contents)).JSON()
}

func renameURI(raw json.RawMessage, from, to string) json.RawMessage {
	o := rawjson.ObjectOf(raw)
	if rest, ok := strings.CutPrefix(o.Text("uri"), from); ok && from != to {
		return o.With("uri", rawjson.Quote(to+rest)).JSON()
	}
	return raw
}

// findPrompt returns the server of a prompt and its name there.
func (x *exchange) findPrompt(ctx context.Context, name string) (*backend, string, error) {
	for _, wait := range []bool{false, true} {
		if wait {
			x.setup.await(ctx)
		}
		// Of servers named a and a__b, the longer prefix is the better match.
		for _, b := range slices.Backward(x.setup.usable(x.view())) {
			if own, ok := strings.CutPrefix(name, b.prefix); ok && b.supports("prompts") {
				return b, own, nil
			}
		}
	}
	return nil, "", rpc.Errorf(rpc.CodeInvalidParams, "Unknown prompt: %s", name)
}

func (x *exchange) getPrompt(ctx context.Context) (_ json.RawMessage, err error) {
	defer x.observeRelay(time.Now(), &err)
	name := x.req.Params.Text("name")
	b, own, err := x.findPrompt(ctx, name)
	if err != nil {
		return nil, err
	}
	d := x.dialogue()
	if err := d.begin(ctx, name); err != nil {
		return nil, err
	}
	return d.relay(ctx, route{b.Name, b.Do}, x.request(x.req.Method, x.req.Params.With("name", rawjson.Quote(own))))
}

func (x *exchange) complete(ctx context.Context) (result json.RawMessage, err error) {
	ref := x.req.Params.Object("ref")
	ask := func(ctx context.Context, b *backend, key, own string) (err error) {
		params := x.req.Params.With("ref", ref.With(key, rawjson.Quote(own)).JSON())
		result, err = b.Do(ctx, x.request(x.req.Method, params))
		// The gateway offered completions, so a server without them just has none to give.
		if coded := (*rpc.Error)(nil); errors.As(err, &coded) && coded.Code == rpc.CodeMethodNotFound {
			result, err = json.RawMessage(`{"completion":{"values":[]}}`), nil
		}
		return err
	}
	if ref.Text("type") == "ref/resource" {
		err = x.tryPlaces(ctx, ref.Text("uri"), func(ctx context.Context, p place) error { return ask(ctx, p.backend, "uri", p.uri) })
		return result, err
	}
	b, own, err := x.findPrompt(ctx, ref.Text("name"))
	if err == nil {
		err = ask(ctx, b, "name", own)
	}
	return result, err
}

func (x *exchange) setLevel(ctx context.Context) error {
	var all sync.WaitGroup
	for _, b := range x.setup.usable(x.view()) {
		all.Go(func() { b.SetLogLevel(ctx, x.caller.Caller) })
	}
	all.Wait()
	return nil
}
