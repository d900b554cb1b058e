package gateway

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

const (
	// statePrefix marks a requestState as a handle of ours.
	statePrefix = "mcpack_"
	roundTTL    = downstream.AnswerTime
	// maxRounds stops a server that never runs out of questions.
	maxRounds = 32
)

// A round is where a modern client's request stands in an exchange of questions
// and answers. Between rounds it is in the store, under its owner, so that any
// replica can go on and no other caller can.
type round struct {
	// Subject is the request that the round belongs to.
	Subject string `json:"subject"`
	// Asked and Confirmed are digests of the arguments that the user was asked about, and accepted.
	Asked     string `json:"asked,omitempty"`
	Confirmed string `json:"confirmed,omitempty"`
	// Upstream is a modern server's own requestState.
	Upstream string `json:"upstream,omitempty"`
	// Parked names a legacy server's call that is waiting for the answers.
	Parked string `json:"parked,omitempty"`

	answers json.RawMessage
}

func (r *round) first() bool { return r.Upstream == "" && r.Parked == "" && r.answers == nil }

// resume finds the round that the request goes on from, or starts one.
func (x *exchange) resume(ctx context.Context, name string) (*round, error) {
	r := &round{Subject: x.req.Method + " " + name}
	if !x.req.Modern {
		return r, nil
	}
	state := x.req.Params.Text("requestState")
	r.answers = x.req.Params.Get("inputResponses")
	if state == "" || x.req.Owner == "" && !strings.HasPrefix(state, statePrefix) {
		r.Upstream = state
		return r, nil
	}
	fields, _ := x.rounds.LoadSession(ctx, x.req.Owner, state, roundTTL)
	if shared, _ := x.opts.Store.LoadSession(ctx, x.req.Owner, state, roundTTL); shared != nil {
		fields = shared // with the store away, this replica's copy serves
	}
	saved := round{answers: r.answers}
	if json.Unmarshal([]byte(fields["round"]), &saved) != nil || saved.Subject != r.Subject {
		return nil, rpc.Errorf(rpc.CodeInvalidParams, "the requestState is unknown or has expired; make the request again without it")
	}
	if saved.Asked != "" || saved.Confirmed != "" { // one yes runs one call
		x.keep(ctx, state, "")
	}
	return &saved, nil
}

func (x *exchange) keep(ctx context.Context, state, value string) {
	fields := map[string]string{"round": value}
	_ = x.rounds.SaveSession(ctx, x.req.Owner, state, fields, roundTTL) // memory cannot fail
	_ = x.opts.Store.SaveSession(ctx, x.req.Owner, state, fields, roundTTL)
}

// suspend stores r, and returns result with the handle to it.
func (x *exchange) suspend(ctx context.Context, r round, result rawjson.Object) json.RawMessage {
	state := statePrefix + rand.Text()
	x.keep(ctx, state, string(rawjson.Must(r)))
	return result.With("requestState", rawjson.Quote(state)).JSON()
}

// inputRequired is a result that asks one question.
func inputRequired(key, method string, params json.RawMessage) rawjson.Object {
	if params == nil {
		params = json.RawMessage("{}")
	}
	request := rawjson.Object{{Key: "method", Value: rawjson.Quote(method)}, {Key: "params", Value: params}}
	return rawjson.Object{
		{Key: "resultType", Value: rawjson.Quote("input_required")},
		{Key: "inputRequests", Value: rawjson.Object{{Key: key, Value: request.JSON()}}.JSON()},
	}
}

// withRound returns params as a round of a modern server's exchange.
func withRound(params rawjson.Object, answers json.RawMessage, state string) rawjson.Object {
	if params = params.With("inputResponses", answers); state == "" {
		return params.Without("requestState")
	}
	return params.With("requestState", rawjson.Quote(state))
}

// withoutLookalikes drops the keys that differ from the given ones only in
// letter case. Go's decoder would let "Name" overrule the name that was checked.
func withoutLookalikes(o rawjson.Object, keys ...string) rawjson.Object {
	for _, m := range o {
		if slices.ContainsFunc(keys, func(key string) bool { return m.Key != key && strings.EqualFold(m.Key, key) }) {
			o = o.Without(m.Key)
		}
	}
	return o
}

func (x *exchange) upstreamRequest(params rawjson.Object, schema json.RawMessage) *upstream.Request {
	params = withoutLookalikes(params, "name", "arguments", "uri", "ref", "_meta", "requestState", "inputResponses")
	return &upstream.Request{
		Method: x.req.Method, Params: params, Schema: schema, Client: x.req, Modern: x.req.Modern,
		Capabilities: x.req.Capabilities, LogLevel: x.req.LogLevel, Owner: x.req.Owner, Peer: x.req.Client.ID,
	}
}

// forward relays a request that may bring questions, between any two generations.
func (x *exchange) forward(ctx context.Context, b *backend, params rawjson.Object, schema json.RawMessage, r *round) (json.RawMessage, error) {
	req := x.upstreamRequest(withRound(params, r.answers, r.Upstream), schema)
	if !x.req.Modern {
		return x.answerRounds(ctx, b, req)
	}
	raw, parked, err := x.parkOrDo(ctx, b, req, r)
	if err != nil {
		return nil, err
	}
	if !rpc.NeedsInput(raw) {
		return raw, nil
	}
	result := rawjson.ObjectOf(raw)
	next := round{Subject: r.Subject, Confirmed: r.Confirmed, Upstream: result.Text("requestState"), Parked: parked}
	if x.req.Owner == "" && next.Confirmed == "" && parked == "" && !strings.HasPrefix(next.Upstream, statePrefix) {
		return raw, nil // there is nothing to add and no one to keep it from
	}
	return x.suspend(ctx, next, result), nil
}

// answerRounds puts a modern server's questions to a legacy client, round after round.
func (x *exchange) answerRounds(ctx context.Context, b *backend, req *upstream.Request) (json.RawMessage, error) {
	for range maxRounds {
		raw, err := b.Do(ctx, req)
		if err != nil || !rpc.NeedsInput(raw) {
			return raw, err
		}
		result, answers := rawjson.ObjectOf(raw), rawjson.Object{}
		for _, m := range result.Object("inputRequests") {
			question := rawjson.ObjectOf(m.Value)
			answer, err := x.req.Ask(ctx, question.Text("method"), question.Get("params"))
			if err != nil {
				return nil, &upstream.Failure{Server: b.Name, Cause: fmt.Sprintf("it needs an answer to %s, and %v", question.Text("method"), err)}
			}
			answers = answers.With(m.Key, answer)
		}
		next := *req
		next.Params = withRound(req.Params, answers.JSON(), result.Text("requestState"))
		req = &next
	}
	return nil, &upstream.Failure{Server: b.Name, Cause: fmt.Sprintf("it still asked for input after %d rounds", maxRounds)}
}
