// Argv is an MCP server whose one tool returns the program's arguments. It needs
// little of the standard library, so that it compiles quickly for another system.
package main

import (
	"encoding/json"
	"os"
)

type obj = map[string]any

func main() {
	args, _ := json.Marshal(os.Args[1:])
	results := map[string]obj{
		"initialize": {"protocolVersion": "2025-06-18", "capabilities": obj{"tools": obj{}}, "serverInfo": obj{"name": "argv", "version": "1"}},
		"tools/list": {"tools": []obj{{"name": "args", "inputSchema": obj{"type": "object"}}}},
		"tools/call": {"content": []obj{{"type": "text", "text": string(args)}}},
	}
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		if in.Decode(&request) != nil {
			return
		}
		if result, known := results[request.Method]; known {
			_ = out.Encode(obj{"jsonrpc": "2.0", "id": request.ID, "result": result})
		} else if request.ID != nil {
			_ = out.Encode(obj{"jsonrpc": "2.0", "id": request.ID, "error": obj{"code": -32601, "message": "no such method"}})
		}
	}
}
