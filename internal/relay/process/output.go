package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/mcpack-dev/mcpack/internal/base/str"
)

const (
	// maxOutput is more than any system lets a variable or an argument hold.
	maxOutput = 1 << 20
	// maxComplaint is how much of a failed command's stderr is reported.
	maxComplaint = 300
)

// Output has the system's shell run line, with no input and no terminal, and
// returns what it prints.
func Output(ctx context.Context, line string) ([]byte, error) {
	var stderr head
	p, err := Start(Command{Name: interpreter(), line: line, Stderr: &stderr})
	if err != nil {
		return nil, err
	}
	defer closeAll(p.Stdout)
	defer p.Stop()
	closeAll(p.Stdin)
	defer context.AfterFunc(ctx, func() {
		p.family.kill()
		closeAll(p.Stdout) // which a daemon that got away may hold open
	})()
	output, _ := io.ReadAll(io.LimitReader(p.Stdout, maxOutput+1)) // how it exits tells of a failure
	if len(output) > maxOutput {
		return nil, errors.New("it printed over 1 MB")
	}
	status := p.Status()
	switch {
	case ctx.Err() != nil:
		return nil, errors.New("it did not finish in time, and may be waiting for input")
	case p.succeeded:
		return output, nil
	}
	return nil, errors.New(strings.TrimSuffix(fmt.Sprintf("%s: %s", status, &stderr), ": "))
}

// A head keeps the start of what is written to it.
type head struct {
	mu   sync.Mutex
	text []byte
}

func (h *head) Write(p []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.text = append(h.text, p[:min(len(p), 2*maxComplaint-len(h.text))]...)
	return len(p), nil
}

func (h *head) String() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return str.Clip(str.Printable(strings.Join(strings.Fields(string(h.text)), " ")), maxComplaint)
}
