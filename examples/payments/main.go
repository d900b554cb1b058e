// Command payments serves the demo's 28 in-memory payment tools on stdio.
//
//	go run ./examples/payments        # behind search_tools
//	go run ./examples/payments -all   # as a plain server, to put mcpack in front of
package main

import (
	"context"
	"flag"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpack-dev/mcpack"
	"github.com/mcpack-dev/mcpack/internal/cli/demo/payments"
)

func main() {
	all := flag.Bool("all", false, "list every tool")
	flag.Parse()
	opts := &mcpack.Options{}
	if *all {
		opts.Expose = mcpack.ExposeAll
	}
	server, _, err := payments.NewServer(opts)
	if err == nil {
		err = server.Run(context.Background(), &mcp.StdioTransport{})
	}
	if err != nil {
		log.Fatal(err)
	}
}
