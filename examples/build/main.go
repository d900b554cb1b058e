// Command build shows build mode: a server made from a list of tools, with roles.
//
//	go run ./examples/build -role reader
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpack-dev/mcpack"
)

type note struct {
	Text string `json:"text" jsonschema:"What to remember."`
}

type notebook struct {
	mu    sync.Mutex
	notes []note
}

func (n *notebook) add(_ context.Context, call *mcpack.Call, in note) (string, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.notes = append(n.notes, in)
	return "Noted, as " + call.Role + ".", nil
}

func (n *notebook) list(context.Context, *mcpack.Call) (any, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return map[string][]note{"notes": slices.Clone(n.notes)}, nil
}

func main() {
	role := flag.String("role", "writer", "reader or writer")
	flag.Parse()

	book := &notebook{notes: []note{}}
	tools := []mcpack.Tool{
		// The schema of a typed tool is inferred.
		mcpack.NewTypedTool(&mcp.Tool{Name: "add_note", Description: "Add a note to the notebook."}, book.add),
		mcpack.NewTool(&mcp.Tool{
			Name:        "list_notes",
			Description: "List the notes in the notebook.",
			InputSchema: json.RawMessage(`{"type": "object", "properties": {}}`),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
		}, book.list),
	}
	server, handle, err := mcpack.NewServer(&mcp.Implementation{Name: "notes", Version: "1.0.0"}, tools, &mcpack.Options{
		Roles:       map[string][]string{"reader": {"@readonly"}, "writer": {"reader", "add_*"}},
		DefaultRole: *role,
	})
	if err != nil {
		log.Fatal(err)
	}
	defer handle.Close()
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Print(err)
	}
}
