package mcpack

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// callInfo is what a handler can learn of the call that it serves.
type callInfo struct {
	Role string
	// SessionID finds or starts the session, so it costs nothing unless asked for.
	SessionID func() string
}

type infoKey struct{}

// infoFrom returns the callInfo in a handler's context.
func infoFrom(ctx context.Context) (callInfo, bool) {
	info, ok := ctx.Value(infoKey{}).(callInfo)
	return info, ok
}

// textResult is a tool's result that holds one block of text.
func textResult(text string, isError bool) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: isError}
}

func (b *binding) call(ctx context.Context, next mcp.MethodHandler, req *mcp.CallToolRequest) (mcp.Result, error) {
	call, refusal := discovery.ParseCall(req.Params.Name, req.Params.Arguments)
	if refusal != nil {
		return textResult(refusal.Message, true), nil
	}
	view, caller, err := b.view(ctx, next, req, req.ProtocolVersion())
	if err != nil {
		return nil, err
	}
	if call.Name == discovery.SearchTool {
		query, err := discovery.ParseQuery(call.Arguments)
		if err != nil {
			return textResult(err.Error(), true), nil
		}
		return textResult(view.Search(ctx, query).Text(), false), nil
	}
	tool, refusal := view.Resolve(call)
	if refusal != nil {
		return textResult(refusal.Message, true), nil
	}

	// Passing the real call down the chain keeps the server's own middleware,
	// and calls of several rounds, working.
	inner, params := *req, *req.Params
	inner.Params, params.Name, params.Arguments = &params, tool.Original, call.Arguments
	info := callInfo{Role: caller.Role, SessionID: func() string { return view.SessionID(ctx, call) }}
	start := time.Now()
	result, err := b.run(context.WithValue(ctx, infoKey{}, info), next, &inner)
	typed, _ := result.(*mcp.CallToolResult)
	if typed == nil || typed.InputRequests == nil && typed.RequestState == "" {
		failed := err != nil || typed != nil && typed.IsError
		view.Tally.Call(tool.Name, time.Since(start), failed)
		if !failed {
			view.NoteSuccess(tool)
		}
	}
	return explain(tool, call, result, err)
}

// run turns a handler's panic into a tool error. Its value goes only to the
// log, since it may hold anything.
func (b *binding) run(ctx context.Context, next mcp.MethodHandler, req *mcp.CallToolRequest) (result mcp.Result, err error) {
	defer func() {
		if value := recover(); value != nil {
			b.log.Error("a tool panicked", "tool", req.Params.Name, "panic", value, "stack", string(debug.Stack()))
			result, err = textResult(fmt.Sprintf("The tool %s failed with a panic. The server's log has the details.", req.Params.Name), true), nil
		}
	}()
	return next(ctx, rpc.CallTool, req)
}

// explain makes a handler's error a tool error, with the schema if it is about
// the arguments. A deliberate protocol error, such as one that asks for a URL
// elicitation, stays one.
func explain(tool *catalog.Tool, call discovery.Call, result mcp.Result, err error) (mcp.Result, error) {
	var coded *jsonrpc.Error
	switch {
	case errors.As(err, &coded) && coded.Code == jsonrpc.CodeInvalidParams:
		return textResult(err.Error()+"\n"+discovery.SchemaNote(tool), true), nil
	case coded != nil:
		return nil, err
	case err != nil:
		result = textResult(err.Error(), true)
	}
	failed, ok := result.(*mcp.CallToolResult)
	if !ok || !failed.IsError {
		return result, nil
	}
	var text string
	for _, block := range failed.Content {
		if block, ok := block.(*mcp.TextContent); ok {
			text += block.Text
		}
	}
	if !discovery.RejectedArguments(tool, call.Arguments, text) {
		return result, nil
	}
	explained := *failed // the handler may share its result between calls
	explained.Content = append(slices.Clip(failed.Content), &mcp.TextContent{Text: discovery.SchemaNote(tool)})
	return &explained, nil
}
