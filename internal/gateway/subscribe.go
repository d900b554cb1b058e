package gateway

import (
	"context"
	"encoding/json"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

const (
	// maxSubscriptions bounds one client's resource subscriptions.
	maxSubscriptions = 1000
	// listenQueue bounds what waits for a slow listener. More is dropped.
	listenQueue = 256
)

func errTooManySubscriptions() error {
	return rpc.Errorf(rpc.CodeInvalidParams, "a client can subscribe to %d resources; end some first", maxSubscriptions)
}

// watch subscribes to a resource. Updates stop if a reload takes its server from the caller.
func (x *exchange) watch(ctx context.Context, uri string, notify func(method string, params json.RawMessage)) (end func(), err error) {
	g, client := x.Gateway, x.req.Client
	err = x.tryPlaces(ctx, uri, func(ctx context.Context, p place) (err error) {
		end, err = p.Subscribe(ctx, x.caller.Caller, p.uri, func(params json.RawMessage) {
			if g.setup.Load().viewFor(client.Identity(), nil).MayUse(p.identity()) {
				notify(rpc.ResourceUpdated, renameURI(params, p.uri, uri))
			}
		})
		return err
	})
	return end, err
}

// subscribe serves a legacy client, whose subscriptions last as long as its session.
func (x *exchange) subscribe(ctx context.Context) error {
	if len(x.peer.subscribed()) >= maxSubscriptions {
		return errTooManySubscriptions()
	}
	uri := x.req.Params.Text("uri")
	end, err := x.watch(ctx, uri, x.req.Client.Notify)
	if err != nil {
		return err
	}
	if x.peer.setSubscription(uri, end); x.req.Client.Context().Err() != nil {
		x.peer.setSubscription(uri, nil) // the client left meanwhile
	}
	return nil
}

// listen serves a modern client, whose subscriptions last as long as this request.
func (x *exchange) listen(ctx context.Context) (json.RawMessage, error) {
	if !rawjson.IsObject(x.req.Params.Get("notifications")) {
		return nil, rpc.Errorf(rpc.CodeInvalidParams, `%s needs a "notifications" object`, rpc.Listen)
	}
	wanted, queue := x.req.Params.Object("notifications"), make(chan *rpc.Message, listenQueue)
	notify := func(method string, params json.RawMessage) {
		select {
		case queue <- &rpc.Message{Method: method, Params: params}:
		default:
		}
	}
	l, stop := x.audience.listen(x.req.Client, notify)
	defer stop()
	agreed := x.followLists(l, wanted)

	uris := wanted.Array("resourceSubscriptions")
	if len(uris) > maxSubscriptions {
		return nil, errTooManySubscriptions()
	}
	var watched []json.RawMessage
	for _, uri := range uris {
		// One that cannot be had is left out of the acknowledgement, whatever the reason.
		if end, err := x.watch(ctx, rawjson.String(uri), notify); err == nil {
			defer end()
			watched = append(watched, uri)
		}
	}
	if watched != nil {
		agreed = agreed.With("resourceSubscriptions", rawjson.Array(watched))
	}

	label := func(params json.RawMessage) json.RawMessage {
		o := rawjson.ObjectOf(params)
		return rpc.WithMeta(o, o.Object("_meta").With(rpc.MetaSubscription, x.req.ID)).JSON()
	}
	x.req.Notify(rpc.Acknowledged, label(rawjson.Object{{Key: "notifications", Value: agreed.JSON()}}.JSON()))
	for len(agreed) > 0 && ctx.Err() == nil {
		select {
		case m := <-queue:
			x.req.Notify(m.Method, label(m.Params))
		case <-ctx.Done():
		}
	}
	return label(nil), nil
}

// followLists starts l on the lists that the client wants, and returns that part of the filter.
func (x *exchange) followLists(l *listener, wanted rawjson.Object) (agreed rawjson.Object) {
	view := x.view()
	for _, list := range []struct{ flag, method string }{
		{"toolsListChanged", rpc.ListTools}, {"promptsListChanged", rpc.ListPrompts},
		{"resourcesListChanged", rpc.ListResources}, {"resourcesListChanged", rpc.ListTemplates},
	} {
		if wanted.Bool(list.flag) {
			agreed = agreed.With(list.flag, json.RawMessage("true"))
			l.told(list.method, x.setup.entries(view, list.method), x.req.Capabilities)
		}
	}
	x.review(false) // in case a list is out of date already
	return agreed
}
