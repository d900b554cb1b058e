// Package demo shows the product in a few seconds, offline: a real MCP client
// finds and calls the example payments server's tools, a script runs, and a page is packed.
// Every figure that it prints is measured on the way.
package demo

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpack-dev/mcpack"
	"github.com/mcpack-dev/mcpack/internal/cli/demo/payments"
	"github.com/mcpack-dev/mcpack/internal/cli/report"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
	"github.com/mcpack-dev/mcpack/pack"
)

//go:embed page.html
var page string

// An agent plays the model's part. It stops at its first error.
type agent struct {
	out       io.Writer
	session   *mcp.ClientSession
	sessionID string
	err       error
}

// Run writes the demo to out.
func Run(ctx context.Context, out io.Writer) error {
	server, handle, err := payments.NewServer(nil)
	if err != nil {
		return err
	}
	defer handle.Close()
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	if _, err := server.Connect(ctx, serverEnd, nil); err != nil {
		return err
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "demo", Version: "1.0.0"}, nil).Connect(ctx, clientEnd, nil)
	if err != nil {
		return err
	}
	defer session.Close()

	a := &agent{out: out, session: session}
	a.list(ctx, handle)
	fmt.Fprintln(out, "\n2. The agent searches, and gets the schemas that fit.")
	a.search(ctx, "add a new customer")
	a.search(ctx, "create a payment")
	fmt.Fprintln(out, "\n3. It searches again. A schema is sent once a session.")
	a.search(ctx, "create a payment")
	fmt.Fprintln(out, "\n4. It calls what it found.")
	a.run(ctx, "create_customer", `{"name":"Example Ltd"}`)
	a.run(ctx, "create_payment", `{"customer":"cus_1","amount":1999,"currency":"usd"}`)
	if a.err != nil {
		return a.err
	}
	direct, scripted, err := runScript(ctx, out, session)
	if err != nil {
		return err
	}

	doc, err := pack.Content(ctx, page, nil)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "\n6. A documentation page is packed into Markdown.")
	for line := range strings.Lines(strings.TrimSpace(doc.Text)) {
		fmt.Fprintln(out, strings.TrimRight("   | "+line, " \n"))
	}

	stats := handle.Stats()
	fmt.Fprintln(out, "\nWhat was saved")
	saved(out, "Tool schemas", stats.BaselineTokens, stats.SentTokens, "the full list, against mcpack's list and all three replies")
	saved(out, "The script", direct, scripted, "its calls and their results, against its code and reply")
	saved(out, "The page", int64(doc.Stats.RawTokens), int64(doc.Stats.FinalTokens), "raw HTML, against Markdown")
	_, err = fmt.Fprintln(out, "\nThe saving grows with the catalogue. Measure your own with: mcpack report")
	return err
}

func saved(out io.Writer, what string, before, after int64, how string) {
	fmt.Fprintf(out, "   %-13s %5s -> %3s tokens, %.0f%% saved (%s)\n", what, report.Count(before), report.Count(after), usage.Percent(before-after, before), how)
}

func (a *agent) list(ctx context.Context, handle *mcpack.Handle) {
	list, err := a.session.ListTools(ctx, nil)
	if a.err = err; err != nil {
		return
	}
	var names []string
	for _, t := range list.Tools {
		names = append(names, t.Name)
	}
	stats := handle.Stats()
	fmt.Fprintf(a.out, "1. A payments server has %d tools (%s tokens). Behind mcpack, a client lists %d (%s tokens):\n   %s\n",
		stats.Tools, report.Count(stats.BaselineTokens), len(names), report.Count(stats.SentTokens), strings.Join(names, ", "))
}

func (a *agent) call(ctx context.Context, tool string, arguments any) string {
	if a.err != nil {
		return ""
	}
	result, err := a.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if a.err = err; err != nil {
		return ""
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		a.err = fmt.Errorf("%s failed: %s", tool, text)
	}
	return text
}

func (a *agent) search(ctx context.Context, query string) {
	text := a.call(ctx, discovery.SearchTool, map[string]any{"query": query, "limit": 3, "session_id": a.sessionID})
	var reply discovery.Reply
	if a.err == nil {
		a.err = json.Unmarshal([]byte(text), &reply)
	}
	a.sessionID = reply.SessionID
	fmt.Fprintf(a.out, "   search_tools %q (%d tokens)\n", query, len(text)/usage.CharsPerToken)
	for _, t := range reply.Tools {
		if t.Loaded {
			fmt.Fprintf(a.out, "     loaded  %s\n", t.Signature)
		} else {
			fmt.Fprintf(a.out, "     schema  %s\n", t.Name)
		}
	}
	for _, m := range reply.More {
		fmt.Fprintf(a.out, "     more    %s: %s\n", m.Name, m.Summary)
	}
}

func (a *agent) run(ctx context.Context, name, arguments string) {
	text := a.call(ctx, discovery.CallTool, map[string]any{"name": name, "arguments": json.RawMessage(arguments)})
	fmt.Fprintf(a.out, "   call_tool %s %s\n     %s\n", name, arguments, text)
}
