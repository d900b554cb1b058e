//go:build unix

package main

import (
	"bufio"
	"fmt"
	"os"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

// serveCatalogue is an MCP server that lists a file's tools, and answers a call
// with its arguments.
func serveCatalogue(file string) error {
	catalogue, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	requests := bufio.NewScanner(os.Stdin)
	for requests.Scan() {
		request := rawjson.ObjectOf(requests.Bytes())
		if !request.Has("id") {
			continue
		}
		reply := `"error":{"code":-32601,"message":"method not found"}`
		switch request.Text("method") {
		case "initialize":
			reply = `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"replay","version":"1"}}`
		case "tools/list":
			reply = fmt.Sprintf(`"result":{"tools":%s}`, rawjson.Compact(rawjson.ObjectOf(catalogue).Get("tools")))
		case "tools/call":
			reply = fmt.Sprintf(`"result":{"content":[{"type":"text","text":%s}]}`, rawjson.Quote(string(request.Object("params").Get("arguments"))))
		}
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.Get("id"), reply)
	}
	return requests.Err()
}
