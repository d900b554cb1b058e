package upstream

import (
	"bytes"
	"errors"
	"slices"
	"sync"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// receive takes one line or event. origin is the call on whose stream it came, if known.
func (c *conn) receive(data []byte, origin *call) {
	data = bytes.TrimSpace(data)
	if len(data) == 0 || c.replies.echoed(data) {
		return
	}
	m, err := rpc.Parse(data)
	if err == nil {
		c.dispatch(m, origin)
		return
	}
	if batch := rawjson.ArrayOf(data); len(batch) > 0 && rawjson.IsObject(batch[0]) {
		for _, element := range batch {
			if m, err := rpc.Parse(element); err == nil {
				c.dispatch(m, origin)
			}
		}
		return
	}
	// A print without a line break puts junk in front of a good response.
	for _, start := range []string{`{"jsonrpc"`, `{"result"`, `{"id"`} {
		if i := bytes.Index(data, []byte(start)); i > 0 {
			if m, err := rpc.Parse(data[i:]); err == nil && m.Method == "" {
				c.logJunk(data[:i])
				c.dispatch(m, origin)
				return
			}
		}
	}
	c.logJunk(data)
	if call := c.pending(rpc.SalvageID(data)); call != nil {
		call.fail(errors.New("its reply could not be read: " + err.Message))
	}
}

// logJunk logs the first few lines that are not messages, and then ever fewer.
func (c *conn) logJunk(line []byte) {
	const always, maxRead, maxShown = 5, 16 << 10, 200
	if n := c.junk.Add(1); n <= always || n&(n-1) == 0 {
		text := str.ClipChars(c.mask(string(line[:min(len(line), maxRead)])), maxShown)
		c.log.Warn("skipped output that is not a protocol message", "text", text, "count", n)
	}
}

// recentLines knows our last few answers. A server that prints what it reads
// sends them back, where they would pass for its own responses.
type recentLines struct {
	mu    sync.Mutex
	lines [][]byte
}

func (r *recentLines) add(line []byte) {
	const kept, maxKept = 8, 64 << 10
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(line) <= maxKept {
		r.lines = append(r.lines[max(len(r.lines)-kept+1, 0):], bytes.TrimSpace(line))
	}
}

// echoed reports whether data is one of them after some other text. Alone, the
// same bytes may be a true response.
func (r *recentLines) echoed(data []byte) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.lines, func(line []byte) bool { return len(data) > len(line) && bytes.HasSuffix(data, line) })
}
