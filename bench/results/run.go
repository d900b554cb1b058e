package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

const programTimeout = 10 * time.Minute

// result returns the program's CallToolResult, from the cache folder if it is there.
func (p program) result(cache string) (json.RawMessage, error) {
	if cache == "" {
		return p.run()
	}
	file := filepath.Join(cache, p.name+".json")
	if saved, err := os.ReadFile(file); err == nil {
		return saved, nil
	}
	result, err := p.run()
	if err != nil {
		return nil, err
	}
	return result, errors.Join(os.MkdirAll(cache, 0o755), os.WriteFile(file, result, 0o644))
}

func (p program) run() (json.RawMessage, error) {
	dir, err := os.MkdirTemp("", "results")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeout(context.Background(), programTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", "-c", prelude+p.script+"\n"+p.server)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	if p.server != "" {
		return p.call(cmd)
	}
	// Many of the programs are meant to fail.
	output, err := cmd.CombinedOutput()
	if err != nil && !errors.As(err, new(*exec.ExitError)) {
		return nil, err
	}
	return fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}]}`, rawjson.Quote(string(output))), nil
}

// call starts an MCP server and calls one tool.
func (p program) call(cmd *exec.Cmd) (json.RawMessage, error) {
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, err
	}
	defer cmd.Wait() //nolint:errcheck // Only the reply matters.
	defer in.Close()
	fmt.Fprintf(in, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":%q,"arguments":%s}}
`, p.tool, p.args)
	for replies := bufio.NewReader(out); ; {
		line, err := replies.ReadBytes('\n')
		if err != nil {
			return nil, fmt.Errorf("no reply from the server: %w", err)
		}
		if reply := rawjson.ObjectOf(line); string(reply.Get("id")) == "2" {
			return reply.Get("result"), nil
		}
	}
}
