// Command scripts measures what run_script keeps out of the context, with real
// servers: mcp-server-sqlite, mcp-server-filesystem and mcp-server-memory, on the PATH.
//
//	go run ./bench/scripts -mcpack ./mcpack
//
// The direct cost of a task is the name, arguments and result text of each call
// that it needs. Its cost as a script is run_script's definition, the code and the
// reply. Neither side counts the schemas of the tools, which both need.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/tokens"
	"github.com/mcpack-dev/mcpack/internal/gateway/script"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

func main() {
	script.Serve()
	binary := flag.String("mcpack", "mcpack", "the binary to measure")
	flag.Parse()
	if err := run(context.Background(), *binary); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, binary string) error {
	dir, err := os.MkdirTemp("", "scripts")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	sql, files, tasks := newWorld()
	files["config.json"] = fmt.Sprintf(`{"results":{"maxTokens":0},"mcpServers":{"db":{"command":"mcp-server-sqlite","args":["--db-path",%q]},
		"files":{"command":"mcp-server-filesystem","args":[%q]},"memory":{"command":"mcp-server-memory","env":{"MEMORY_FILE_PATH":%q}}}}`,
		filepath.Join(dir, "db"), dir, filepath.Join(dir, "memory"))
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	cmd := exec.Command(binary, "serve")
	cmd.Env = append(os.Environ(), "MCPACK_HOME="+dir)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench", Version: "1"}, nil).Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	c := &caller{session: session}
	for i, tool := range []string{"db__create_table", "db__write_query"} {
		if err := c.Call(ctx, tool, rawjson.Must(map[string]string{"query": sql[i]})).Err; err != nil {
			return err
		}
	}
	fmt.Println("| Task | Direct tokens | As a script | Saved |\n|---|---|---|---|")
	for _, t := range tasks {
		if err := c.measure(ctx, dir, t); err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
	}
	return nil
}

// A caller counts the tokens of the calls that it makes, as a model would spend them.
type caller struct {
	session *mcp.ClientSession
	tokens  atomic.Int64
}

func (c *caller) measure(ctx context.Context, dir string, t task) error {
	c.tokens.Store(0)
	// Run here, the script makes the task's calls one by one as a client.
	limits := script.Limits{Timeout: time.Minute, MaxCalls: 200, MemoryMB: 256, AtOnce: 1}
	if err := script.NewRunner().Run(ctx, script.Job{Code: t.code, Host: c, Clock: script.NewClock(), Limits: limits}).Err; err != nil {
		return err
	}
	direct := c.tokens.Swap(int64(tokens.Count(string(script.Definition()))))
	os.Remove(filepath.Join(dir, "out"))
	os.Remove(filepath.Join(dir, "memory"))

	answer := c.Call(ctx, script.ToolName, rawjson.Must(map[string]string{"code": t.code}))
	got := answer.Value.Text
	if t.file {
		written, _ := os.ReadFile(filepath.Join(dir, "out")) // then it differs
		got = string(written)
	}
	if answer.Err != nil || got != t.want {
		return errors.Join(answer.Err, fmt.Errorf("got %.200s, want %.200s", got, t.want))
	}
	scripted := c.tokens.Load()
	fmt.Printf("| %s | %d | %d | %.1f%% |\n", t.name, direct, scripted, 100*float64(direct-scripted)/float64(direct))
	return nil
}

func (c *caller) Call(ctx context.Context, name string, arguments json.RawMessage) script.Answer {
	result, err := c.session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return script.Answer{Err: err}
	}
	fields := rawjson.ObjectOf(rawjson.Must(result))
	text := rpc.ResultText(fields)
	c.tokens.Add(int64(tokens.Count(name + string(arguments) + text)))
	if result.IsError {
		return script.Answer{Err: errors.New(text), Ran: true}
	}
	return script.Answer{Value: script.ValueOf(fields), Ran: true}
}

func (*caller) Stored(context.Context, string) (string, error) {
	return "", errors.New("no task reads a stored result")
}
