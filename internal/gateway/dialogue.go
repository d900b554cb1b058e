package gateway

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// maxRounds stops a server that never runs out of questions.
const maxRounds = 32

// A dialogue puts one request's questions to its client: in mid-call, or in rounds.
type dialogue interface {
	// begin says what the request turned out to be about.
	begin(ctx context.Context, subject string) error
	// confirm gets the user's yes to a call whose arguments have that digest, or a result that asks for it.
	confirm(ctx context.Context, digest string, form json.RawMessage) (accepted bool, asking json.RawMessage, err error)
	// relay sends a request to a server of either generation.
	relay(ctx context.Context, to route, req *upstream.Request) (json.RawMessage, error)
	// first reports whether the server has yet to ask anything.
	first() bool
}

// A route is the way to one server.
type route struct {
	server string
	send   func(context.Context, *upstream.Request) (json.RawMessage, error)
}

func (r route) failure(format string, args ...any) error {
	return &upstream.Failure{Server: r.server, Cause: fmt.Sprintf(format, args...)}
}

// midCall asks while the call waits, as a legacy client expects. Its client may be nil.
type midCall struct{ client upstream.Client }

func (midCall) begin(context.Context, string) error { return nil }

func (midCall) first() bool { return true }

func (d midCall) confirm(ctx context.Context, _ string, form json.RawMessage) (bool, json.RawMessage, error) {
	answer, err := d.client.Ask(ctx, rpc.Elicit, form)
	return accepts(answer), nil, err
}

// relay puts a modern server's questions to the client, round after round.
func (d midCall) relay(ctx context.Context, to route, req *upstream.Request) (json.RawMessage, error) {
	var visited []json.RawMessage
	defer func() {
		for _, id := range visited {
			d.client.Notify(rpc.ElicitationDone, rawjson.Object{{Key: "elicitationId", Value: id}}.JSON())
		}
	}()
	req.Params = withRound(req.Params, nil, "")
	for range maxRounds {
		raw, err := to.send(ctx, req)
		if err != nil || !rpc.NeedsInput(raw) {
			return raw, err
		}
		result, answers := rawjson.ObjectOf(raw), rawjson.Object{}
		for _, m := range result.Object("inputRequests") {
			question := rawjson.ObjectOf(m.Value)
			method, params := question.Text("method"), question.Object("params")
			if d.client == nil {
				return nil, to.failure("it needs an answer to %s, and there is no one to ask", method)
			}
			// The modern generation has no id for a visit to a URL, and the legacy one requires it.
			isVisit := method == rpc.Elicit && params.Text("mode") == "url"
			if isVisit {
				params = params.With("elicitationId", rawjson.Quote(rand.Text()))
			}
			answer, err := d.client.Ask(ctx, method, params.JSON())
			if err != nil {
				return nil, to.failure("it needs an answer to %s, and %v", method, err)
			}
			if isVisit && accepts(answer) {
				visited = append(visited, params.Get("elicitationId"))
			}
			answers = answers.With(m.Key, answer)
		}
		next := *req
		next.Params = withRound(req.Params, answers.JSON(), result.Text("requestState"))
		req = &next
	}
	return nil, to.failure("it still asked for input after %d rounds", maxRounds)
}

// withRound returns params as a round of a modern server's exchange.
func withRound(params rawjson.Object, answers json.RawMessage, state string) rawjson.Object {
	if params = params.With("inputResponses", answers); state == "" {
		return params.Without("requestState")
	}
	return params.With("requestState", rawjson.Quote(state))
}
