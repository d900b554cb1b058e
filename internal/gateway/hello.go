package gateway

import (
	"encoding/json"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/relay/compress"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// Hello implements [downstream.Handler]. The capabilities are what the gateway
// can relay, whichever servers it has.
func (g *Gateway) Hello(r *downstream.Request) downstream.Hello {
	g.meet(r)
	capabilities := rawjson.ObjectOf([]byte(`{"tools":{"listChanged":true},"prompts":{"listChanged":true},` +
		`"resources":{"subscribe":true,"listChanged":true},"completions":{},"logging":{}}`))
	var extensions rawjson.Object
	if g.opts.ManyClients {
		extensions = encodingExtension()
	}
	if r.Modern {
		extensions = extensions.With(rpc.TasksExtension, json.RawMessage("{}"))
	} else {
		capabilities = capabilities.With("tasks", json.RawMessage(`{"cancel":{},"requests":{"tools":{"call":{}}}}`))
	}
	if extensions != nil {
		capabilities = capabilities.With("extensions", extensions.JSON())
	}
	s := g.setup.Load()
	if s.transparent && len(s.backends) > 0 && s.backends[0].Status().Listing == nil {
		s.await(r.Client.Context()) // a client asks for the server's instructions only now
	}
	return downstream.Hello{Capabilities: capabilities.JSON(), Instructions: s.instructions(r.Identity)}
}

func encodingExtension() rawjson.Object {
	return rawjson.Object{{Key: compress.Extension, Value: compress.Settings()}}
}

// meet notes the only client, and then starts the servers whose tools are not
// cached. They wait for it so that they can be told what it supports.
func (g *Gateway) meet(r *downstream.Request) {
	if g.opts.ManyClients || g.opener.Load() != nil && r.Method != rpc.Initialize {
		return
	}
	g.opener.Store(&downstream.Request{Client: r.Client, Modern: r.Modern, Capabilities: r.Capabilities, Info: r.Info})
	g.Prepare()
}

// serving reports whether there is a client, or may be one at any moment.
func (g *Gateway) serving() bool { return g.opts.ManyClients || g.opener.Load() != nil }

// relayedCapabilities is what a legacy server is told that its client supports.
// A shared one is not told of roots, which would let one caller redraw, for
// all, the folders that it serves.
func (g *Gateway) relayedCapabilities() rawjson.Object {
	if g.opts.ManyClients {
		return rawjson.ObjectOf([]byte(`{"elicitation":{"form":{},"url":{}},"sampling":{}}`))
	}
	if opener := g.opener.Load(); opener != nil {
		return opener.Capabilities.Without("tasks")
	}
	return nil
}

// soleIsLegacy takes a command on the terminal for a legacy client, as most servers are.
func (g *Gateway) soleIsLegacy() bool {
	opener := g.opener.Load()
	return opener == nil || !opener.Modern
}

func (g *Gateway) soleClient() upstream.Client {
	if opener := g.opener.Load(); opener != nil && !opener.Modern {
		return opener.Client
	}
	return nil
}

// Notified implements [downstream.Handler].
func (g *Gateway) Notified(_ *downstream.Client, method string, params json.RawMessage) {
	if g.opts.ManyClients || method != rpc.RootsChanged && method != rpc.Initialized {
		return
	}
	g.askForRoots()
	if method == rpc.RootsChanged {
		for _, b := range g.setup.Load().backends {
			b.Notify(method, params)
		}
	}
}
