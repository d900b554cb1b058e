// Package ctxpack runs an installed ctxpack program in place of the built-in engine.
package ctxpack

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/netguard"
	"github.com/mcpack-dev/mcpack/pack"
)

// The codes that only this engine gives.
const (
	CodeNotInstalled       pack.Code = "ctxpack_not_installed"
	CodeVersionUnsupported pack.Code = "ctxpack_version_unsupported"
	CodeUnexpectedOutput   pack.Code = "unexpected_output"
)

const (
	timeout = 60 * time.Second
	remedy  = `run "brew install atani/tap/ctxpack", point CTXPACK_BIN at it, or use the built-in engine (--engine builtin)`
)

// Engine finds the program on each call, so that it may be installed while a
// server runs. The zero value is ready to use.
type Engine struct {
	checked atomic.Value // the path whose version is known to be supported
}

// Pack runs the program on source, which is a URL, an absolute path, or "-" to
// read stdin. It returns the document, and the program's JSON as it was written.
// The caller keeps the history, so the program records nothing.
func (e *Engine) Pack(ctx context.Context, source string, stdin io.Reader, query string) (*pack.Document, json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	program, err := e.program(ctx)
	if err != nil {
		return nil, nil, err
	}
	args := []string{source, "--json", "--no-record"}
	if query != "" {
		args = append(args, "--query", query)
	}
	out, err := run(ctx, program, stdin, args...)
	if err != nil {
		return nil, nil, err
	}
	var shape struct{ Content struct{ Text *string } }
	doc := new(pack.Document)
	if json.Unmarshal(out, &shape) != nil || shape.Content.Text == nil || doc.UnmarshalJSON(out) != nil {
		return nil, nil, &pack.Error{Code: CodeUnexpectedOutput, Message: program + " did not print the JSON of a packed document; " + remedy}
	}
	return doc, out, nil
}

func (e *Engine) program(ctx context.Context) (string, error) {
	program, err := find()
	if err != nil || e.checked.Load() == program {
		return program, err
	}
	out, err := run(ctx, program, nil, "--version")
	if err != nil && ctx.Err() != nil {
		return "", err
	}
	var major, minor int
	version := strings.TrimPrefix(strings.TrimPrefix(string(bytes.TrimSpace(out)), "ctxpack "), "v")
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil {
		return "", &pack.Error{Code: CodeUnexpectedOutput, Message: program + " --version did not print ctxpack's version; " + remedy}
	}
	if major == 0 && minor < 4 {
		return "", &pack.Error{Code: CodeVersionUnsupported, Message: fmt.Sprintf("%s is version %.20s, and 0.4.0 or newer is needed; %s", program, version, remedy)}
	}
	e.checked.Store(program)
	return program, nil
}

func find() (string, error) {
	if named := os.Getenv("CTXPACK_BIN"); named != "" {
		program, err := exec.LookPath(named)
		if err != nil {
			return "", &pack.Error{Code: CodeNotInstalled, Message: "CTXPACK_BIN is " + named + ", which is not executable; " + remedy}
		}
		return program, nil
	}
	// Desktop clients start servers with a PATH that lacks Homebrew.
	for _, name := range []string{"ctxpack", "/opt/homebrew/bin/ctxpack", "/usr/local/bin/ctxpack"} {
		if program, err := exec.LookPath(name); err == nil {
			return program, nil
		}
	}
	return "", &pack.Error{Code: CodeNotInstalled, Message: "ctxpack was not found; " + remedy}
}

func run(ctx context.Context, program string, stdin io.Reader, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin = stdin
	cmd.WaitDelay = time.Second // a child of the program may hold its output open
	out, err := cmd.Output()
	if err == nil {
		return out, nil
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil, &pack.Error{Code: pack.CodeTimeout, Message: "ctxpack did not finish in time; try again", Retriable: true}
	}
	said := err.Error()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(bytes.TrimSpace(exit.Stderr)) > 0 {
		said = string(exit.Stderr)
	}
	words := strings.Fields(said)
	for i, word := range words {
		words[i] = netguard.Redact(word)
	}
	said = fmt.Sprintf("%.500s", strings.Join(words, " "))
	switch cmd.ProcessState.ExitCode() {
	case 2:
		return nil, &pack.Error{Code: pack.CodeUsage, Message: said + "; check the source"}
	case 3:
		return nil, &pack.Error{Code: pack.CodeJSRequired, Message: said +
			`; open the page with a browser tool, then call pack_content with {"content": "<the rendered HTML>"}`}
	}
	return nil, &pack.Error{Code: pack.CodeRuntime, Message: said + "; try again", Retriable: true}
}
