// Command mcpack puts many MCP servers behind one search, and packs pages, files
// and big results into compact Markdown.
package main

import (
	"os"

	"github.com/mcpack-dev/mcpack/internal/cli"
)

func main() { os.Exit(cli.Main()) }
