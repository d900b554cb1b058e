package downstream

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// Do makes one request from within the process, as a legacy client would.
// elicit answers the elicitations on the way; if nil, the client has none.
func (s *Server) Do(ctx context.Context, method string, params rawjson.Object, elicit func(params json.RawMessage) json.RawMessage) (json.RawMessage, error) {
	c := s.newClient(ctx, true)
	defer c.close()
	if c.initialized = true; elicit != nil {
		c.capabilities = rawjson.Object{{Key: "elicitation", Value: json.RawMessage("{}")}}
	}
	send := func(m *rpc.Message) error {
		if m.Method == rpc.Elicit {
			go func() { c.take(&rpc.Message{ID: m.ID, Result: elicit(m.Params)}) }()
		} else if m.IsRequest() {
			return errors.New("the terminal cannot answer " + m.Method)
		}
		return nil
	}
	response := c.accept(&rpc.Message{ID: json.RawMessage("1"), Method: method, Params: params.JSON()}, Request{send: send})()
	if response.Error != nil {
		return nil, response.Error
	}
	return response.Result, nil
}
