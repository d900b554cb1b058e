package mcpack

import (
	"context"
	"encoding/json"
	"log/slog"
	"runtime"
	"strings"
	"sync"
	"weak"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// A binding serves one SDK server's tools through an engine, as middleware. The
// server's own tools stay where they are; what changes is what is listed, and
// that every call is checked against the caller's role.
type binding struct {
	engine *discovery.Engine
	role   func(context.Context, mcp.Request) string
	log    *slog.Logger

	tools toolCache
	// connections is keyed weakly, since the SDK does not say when a session ends.
	connections sync.Map // weak.Pointer[mcp.ServerSession] to *discovery.Connection
}

// bind puts engine in front of server. role names a request's role.
func bind(server *mcp.Server, engine *discovery.Engine, role func(context.Context, mcp.Request) string, log *slog.Logger) *binding {
	b := &binding{engine: engine, role: role, log: log, tools: toolCache{log: log}}
	server.AddReceivingMiddleware(b.middleware)
	return b
}

func (b *binding) middleware(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		switch req := req.(type) {
		case *mcp.ListToolsRequest:
			return b.list(ctx, next, req)
		case *mcp.CallToolRequest:
			return b.call(ctx, next, req)
		}
		result, err := next(ctx, method, req)
		if err == nil {
			b.introduce(result)
		}
		return result, err
	}
}

// introduce adds our guidance to a handshake, and the tools capability that a
// server without tools of its own yet would lack.
func (b *binding) introduce(result mcp.Result) {
	var instructions *string
	var capabilities *mcp.ServerCapabilities
	switch r := result.(type) {
	case *mcp.InitializeResult:
		instructions, capabilities = &r.Instructions, r.Capabilities
	case *mcp.DiscoverResult:
		instructions, capabilities = &r.Instructions, r.Capabilities
	default:
		return
	}
	*instructions = strings.TrimSpace(b.engine.Instructions() + "\n\n" + *instructions)
	if capabilities != nil && capabilities.Tools == nil {
		capabilities.Tools = &mcp.ToolCapabilities{ListChanged: true}
	}
}

func (b *binding) list(ctx context.Context, next mcp.MethodHandler, req *mcp.ListToolsRequest) (mcp.Result, error) {
	view, _, err := b.view(ctx, next, req, req.ProtocolVersion())
	if err != nil {
		return nil, err
	}
	result := &mcp.ListToolsResult{Tools: []*mcp.Tool{}, Cacheable: mcp.Cacheable{CacheScope: "private"}}
	for _, def := range view.List() {
		tool := &mcp.Tool{}
		if err := json.Unmarshal(def, tool); err != nil {
			return nil, err
		}
		// Decoding rounded the schemas' numbers and lost their order.
		raw := rawjson.ObjectOf(def)
		if tool.InputSchema = raw.Get("inputSchema"); raw.Has("outputSchema") {
			tool.OutputSchema = raw.Get("outputSchema")
		}
		result.Tools = append(result.Tools, tool)
	}
	return result, nil
}

func (b *binding) view(ctx context.Context, next mcp.MethodHandler, req mcp.Request, version string) (*discovery.View, discovery.Caller, error) {
	session := req.GetSession().(*mcp.ServerSession)
	caller := discovery.Caller{Role: b.role(ctx, req), Connection: b.connection(session), Legacy: version < rpc.Modern}
	if extra := req.GetExtra(); extra != nil && extra.TokenInfo != nil {
		caller.Owner = extra.TokenInfo.UserID
	}
	if extra := req.GetExtra(); extra != nil && extra.Header != nil {
		caller.Anonymous = caller.Owner == ""
		if session.ID() == "" {
			caller.Connection = nil // stateless HTTP makes a session for each request
		}
	}
	if mcp.HasParams(req) {
		meta, _ := rawjson.Encode(req.GetParams().GetMeta()) // it came from JSON
		caller.Meta = rawjson.ObjectOf(meta)
	}
	if client, ok := req.(interface {
		ClientCapabilities() *mcp.ClientCapabilities
	}); ok && client.ClientCapabilities() != nil {
		extensions, _ := rawjson.Encode(client.ClientCapabilities().Extensions) // it came from JSON
		caller.Capabilities = rawjson.Object{{Key: "extensions", Value: extensions}}
	}
	c, err := b.tools.current(ctx, next, session, req.GetExtra())
	if err != nil {
		return nil, caller, err
	}
	return b.engine.View(c, caller), caller, nil
}

func (b *binding) connection(session *mcp.ServerSession) *discovery.Connection {
	key := weak.Make(session)
	c, known := b.connections.Load(key)
	if !known {
		if c, known = b.connections.LoadOrStore(key, discovery.NewConnection()); !known {
			runtime.AddCleanup(session, func(key weak.Pointer[mcp.ServerSession]) { b.connections.Delete(key) }, key)
		}
	}
	return c.(*discovery.Connection)
}

// catalog returns the server's tools as of the latest request.
func (b *binding) catalog() *discovery.Catalog { return b.tools.last() }
