package downstream

import (
	"bytes"
	"encoding/json"
	"sync"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// maxBatch bounds a JSON-RPC batch, which only protocol 2025-03-26 has.
const maxBatch = 100

// acceptData is [Client.accept] for a message that may not parse.
func (c *Client) acceptData(data []byte, r Request) job {
	m, err := rpc.Parse(data)
	switch {
	case err == nil:
		return c.accept(m, r)
	case m.Method != "" && m.ID == nil && err.Code == rpc.CodeInvalidParams:
		return nil // a notification gets no response, even a bad one
	}
	return refusal(m.ID, err)
}

// splitBatch returns the elements of a batch, or nil if data is anything else.
func splitBatch(data []byte) []json.RawMessage {
	if elements := rawjson.ArrayOf(data); len(elements) <= maxBatch {
		return elements
	}
	return nil
}

// acceptBatch accepts each element. The function that it returns runs them side
// by side and gives the responses as one line, or nil if there are none.
func (c *Client) acceptBatch(elements []json.RawMessage, r Request) func() []byte {
	var jobs []job
	for _, element := range elements {
		if j := c.acceptData(element, r); j != nil {
			jobs = append(jobs, j)
		}
	}
	return func() []byte {
		responses := make([]*rpc.Message, len(jobs))
		var all sync.WaitGroup
		for i, j := range jobs {
			all.Go(func() { responses[i] = j() })
		}
		all.Wait()
		var lines []json.RawMessage
		for _, m := range responses {
			if m != nil {
				lines = append(lines, bytes.TrimSpace(m.Line()))
			}
		}
		if lines == nil {
			return nil
		}
		return append(rawjson.Array(lines), '\n')
	}
}
