package mcpack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

// A Call is one call of a built tool.
type Call struct {
	Tool string
	// SessionID is the caller's search session, and Role its role.
	SessionID string
	Role      string
	// Arguments is a JSON object, exactly as the client sent it.
	Arguments json.RawMessage
	// Request gives access to the SDK: progress, elicitation and token info.
	Request *mcp.CallToolRequest
}

// A Handler runs a tool. It returns a string, which becomes text; a
// [*mcp.CallToolResult], which is sent as it is; or any other value, which is
// sent as JSON. An error or a panic becomes a tool error.
type Handler func(ctx context.Context, call *Call) (any, error)

// A Tool is a definition and its handler, made by [NewTool] or [NewTypedTool].
type Tool struct {
	def     *mcp.Tool
	handler Handler
	err     error // reported by NewServer
}

// NewTool makes a tool with an explicit InputSchema: a [json.RawMessage] or
// anything else that marshals to one. Without one it takes any object. Required
// arguments are checked before handler runs; the rest is up to it.
func NewTool(def *mcp.Tool, handler Handler) Tool {
	if def == nil || def.Name == "" || handler == nil {
		return Tool{err: errors.New("it needs a definition with a name, and a handler")}
	}
	own := *def
	if own.InputSchema == nil {
		own.InputSchema = json.RawMessage(`{"type":"object"}`)
	}
	return Tool{def: &own, handler: handler}
}

// NewTypedTool makes a tool whose arguments are checked against its schema and
// decoded into In, with large integers exact. Unless def has an InputSchema, it
// is inferred from In, with descriptions from jsonschema struct tags. The
// handler's result is treated as a [Handler]'s.
func NewTypedTool[In, Out any](def *mcp.Tool, handler func(ctx context.Context, call *Call, in In) (Out, error)) Tool {
	if def == nil || handler == nil {
		return NewTool(def, nil)
	}
	own := *def
	resolved, err := resolveSchema[In](&own)
	if err != nil {
		return Tool{def: &own, err: err}
	}
	return NewTool(&own, func(ctx context.Context, call *Call) (any, error) {
		var in In
		if err := decodeArguments(resolved, call.Arguments, &in); err != nil {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "Invalid arguments: " + err.Error()}
		}
		return handler(ctx, call, in)
	})
}

// resolveSchema gives def the schema of In if it has none, and compiles it.
func resolveSchema[In any](def *mcp.Tool) (*jsonschema.Resolved, error) {
	if def.InputSchema == nil {
		inferred, err := jsonschema.For[In](nil)
		if err != nil {
			return nil, err
		}
		if len(inferred.Types) == 2 { // a pointer: null or what it points to
			inferred.Type, inferred.Types = inferred.Types[1], nil
		}
		def.InputSchema = inferred
	}
	raw, err := json.Marshal(def.InputSchema)
	if err != nil {
		return nil, err
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(raw, &schema); err != nil {
		return nil, err
	}
	return schema.Resolve(nil)
}

// decodeArguments validates a rounded copy, and decodes the original.
func decodeArguments[In any](schema *jsonschema.Resolved, arguments json.RawMessage, in *In) error {
	args := rawjson.ObjectOf(arguments)
	for name, property := range schema.Schema().Properties {
		if property.Default != nil && args.Get(name) == nil {
			args = args.With(name, property.Default)
		}
	}
	arguments = args.JSON()
	var rounded map[string]any
	if err := json.Unmarshal(arguments, &rounded); err != nil {
		return err
	}
	if err := schema.Validate(rounded); err != nil {
		return err
	}
	return json.Unmarshal(arguments, in)
}

// NewServer builds a server that offers tools through lazy discovery. It is an
// ordinary SDK server: run it on any transport, and add or remove tools later.
func NewServer(impl *mcp.Implementation, tools []Tool, opts *Options) (*mcp.Server, *Handle, error) {
	if impl == nil {
		return nil, nil, errors.New("mcpack: the implementation is nil; give the server a name and a version")
	}
	server := mcp.NewServer(impl, nil)
	seen := map[string]bool{}
	for i, t := range tools {
		switch {
		case t.def == nil && t.err == nil:
			return nil, nil, fmt.Errorf("mcpack: tool %d is empty; make it with NewTool or NewTypedTool", i)
		case t.def == nil:
			return nil, nil, fmt.Errorf("mcpack: tool %d: %w", i, t.err)
		case seen[t.def.Name]:
			return nil, nil, fmt.Errorf("mcpack: two tools are named %q; rename one", t.def.Name)
		}
		if err := t.addTo(server); err != nil {
			return nil, nil, fmt.Errorf("mcpack: tool %q: %w", t.def.Name, err)
		}
		seen[t.def.Name] = true
	}
	handle, err := Wrap(server, opts)
	if err != nil {
		return nil, nil, err
	}
	return server, handle, nil
}

func (t Tool) addTo(server *mcp.Server) (err error) {
	if t.err != nil {
		return t.err
	}
	defer func() { // the SDK reports a bad schema by panicking
		if value := recover(); value != nil {
			err = fmt.Errorf("%v", value)
		}
	}()
	server.AddTool(t.def, t.run)
	return nil
}

func (t Tool) run(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call := &Call{Tool: t.def.Name, Arguments: req.Params.Arguments, Request: req}
	if call.Arguments == nil {
		call.Arguments = json.RawMessage("{}")
	}
	if info, ok := infoFrom(ctx); ok {
		call.SessionID, call.Role = info.SessionID(), info.Role
	}
	value, err := t.handler(ctx, call)
	if err != nil {
		return nil, err
	}
	switch value := value.(type) {
	case nil:
		return &mcp.CallToolResult{}, nil
	case *mcp.CallToolResult:
		return value, nil
	case mcp.CallToolResult:
		return &value, nil
	case string:
		return textResult(value, false), nil
	}
	encoded, err := rawjson.Encode(value)
	if err != nil {
		return nil, fmt.Errorf("the tool's result cannot be sent as JSON: %w", err)
	}
	result := textResult(string(encoded), false)
	if t.def.OutputSchema != nil {
		result.StructuredContent = encoded
	}
	return result, nil
}
