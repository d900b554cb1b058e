// Command wrap shows wrap mode: an ordinary SDK server, with one call added.
//
//	go run ./examples/wrap
package main

import (
	"context"
	"log"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpack-dev/mcpack"
)

type text struct {
	Text string `json:"text"`
}

func addTextTool(server *mcp.Server, name, description string, convert func(string) string) {
	mcp.AddTool(server, &mcp.Tool{Name: name, Description: description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}},
		func(_ context.Context, _ *mcp.CallToolRequest, in text) (*mcp.CallToolResult, text, error) {
			return nil, text{convert(in.Text)}, nil
		})
}

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "text", Version: "1.0.0"}, nil)
	addTextTool(server, "upper_case", "Convert text to capital letters.", strings.ToUpper)
	addTextTool(server, "lower_case", "Convert text to small letters.", strings.ToLower)

	handle, err := mcpack.Wrap(server, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer handle.Close()

	// A tool that is added later is found like the others.
	addTextTool(server, "trim", "Remove white space from both ends of a text.", strings.TrimSpace)

	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Print(err)
	}
	log.Printf("searches: %d", handle.Analytics().Searches)
}
