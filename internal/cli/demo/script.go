package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/gateway/script"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

const code = `const paid = await Promise.all(Array.from({length: 50}, (_, i) =>
  tools.create_payment({customer: "cus_1", amount: 100 * (i + 1), currency: "usd"})));
return {payments: paid.length, total: paid.reduce((sum, p) => sum + p.amount, 0)};`

// runScript returns the tokens that the script's calls would have cost the agent, and what it did cost.
func runScript(ctx context.Context, out io.Writer, session *mcp.ClientSession) (direct, scripted int64, err error) {
	fmt.Fprintln(out, "\n5. Behind the gateway, it makes 50 calls with one run_script, and reads only the sum.")
	for line := range strings.SplitSeq(code, "\n") {
		fmt.Fprintln(out, "   > "+line)
	}
	host, limits := &host{session: session}, config.Default().Scripts
	report := script.NewRunner().Run(ctx, script.Job{
		Code: code, Host: host, Clock: script.NewClock(),
		Limits: script.Limits{Timeout: limits.Timeout, MaxCalls: limits.MaxCalls, MemoryMB: limits.MemoryMB, AtOnce: 1},
	})
	reply := report.Text()
	if report.Err != nil {
		return 0, 0, errors.New(reply)
	}
	fmt.Fprintln(out, "     "+reply)
	return host.chars.Load() / usage.CharsPerToken, int64(len(code)+len(reply)) / usage.CharsPerToken, nil
}

// A host lets a script call the payments server, and measures what passes.
type host struct {
	session *mcp.ClientSession
	chars   atomic.Int64
}

func (h *host) Call(ctx context.Context, name string, arguments json.RawMessage) script.Answer {
	result, err := h.session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return script.Answer{Err: err}
	}
	fields := rawjson.ObjectOf(rawjson.Must(result))
	text := rpc.ResultText(fields)
	h.chars.Add(int64(len(name) + len(arguments) + len(text)))
	if result.IsError {
		return script.Answer{Err: errors.New(text), Ran: true}
	}
	return script.Answer{Value: script.ValueOf(fields), Ran: true}
}

func (*host) Stored(context.Context, string) (string, error) {
	return "", errors.New("the demo stores no results")
}
