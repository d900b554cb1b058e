package mcpack_test

import (
	"context"
	"fmt"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpack-dev/mcpack"
)

// callTool connects a client to server, and returns the text of one call.
func callTool(server *mcp.Server, name string, arguments map[string]any) string {
	ctx := context.Background()
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	if _, err := server.Connect(ctx, serverEnd, nil); err != nil {
		log.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "client"}, nil).Connect(ctx, clientEnd, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return err.Error()
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func ExampleWrap() {
	server := mcp.NewServer(&mcp.Implementation{Name: "orders"}, nil)
	for _, name := range []string{"get_order", "delete_order"} {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: name + " ran"}}}, nil, nil
		})
	}

	handle, err := mcpack.Wrap(server, &mcpack.Options{Roles: map[string][]string{"reader": {"get_*"}}, DefaultRole: "reader"})
	if err != nil {
		log.Fatal(err)
	}
	defer handle.Close()

	fmt.Println(callTool(server, "call_tool", map[string]any{"name": "get_order"}))
	fmt.Println(callTool(server, "call_tool", map[string]any{"name": "delete_order"}))
	fmt.Println("denials:", handle.Analytics().Denials)
	// Output:
	// get_order ran
	// Unknown tool: delete_order
	// denials: 1
}

func ExampleNewServer() {
	type terms struct {
		A int `json:"a" jsonschema:"The first number."`
		B int `json:"b" jsonschema:"The second number."`
	}
	add := mcpack.NewTypedTool(&mcp.Tool{Name: "add", Description: "Add two numbers."},
		func(_ context.Context, _ *mcpack.Call, in terms) (int, error) { return in.A + in.B, nil })

	server, handle, err := mcpack.NewServer(&mcp.Implementation{Name: "calculator"}, []mcpack.Tool{add}, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer handle.Close()

	fmt.Printf("%.38s…\n", callTool(server, "search_tools", map[string]any{"query": "sum numbers"}))
	fmt.Println(callTool(server, "call_tool", map[string]any{"name": "add", "arguments": terms{2, 3}}))
	// Output:
	// {"tools":[{"name":"add","loaded":false…
	// 5
}
