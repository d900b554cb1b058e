package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// statePrefix marks a requestState as a handle of ours.
const statePrefix = "mcpack_"

// A round is where a modern client's request stands in an exchange of questions
// and answers. Between rounds it is a record of its owner, so that any replica
// can go on and no other caller can.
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
	// Visits are the keys of the URLs that a legacy server wants visited before it takes the request.
	Visits []string `json:"visits,omitempty"`
}

// once reports whether the round carries a yes, which runs one call.
func (r round) once() bool { return r.Asked != "" || r.Confirmed != "" }

// rounds is the dialogue with a modern client, which answers by making its request again.
type rounds struct {
	*Gateway
	req *downstream.Request
	round
	answers json.RawMessage
}

func (d *rounds) first() bool { return d.Upstream == "" && d.Parked == "" && d.answers == nil }

// begin finds the round that the request goes on from, or starts one.
func (d *rounds) begin(ctx context.Context, subject string) error {
	d.Subject, d.answers = d.req.Method+" "+subject, d.req.Params.Get("inputResponses")
	state := d.req.Params.Text("requestState")
	if state == "" || d.req.Owner == "" && !strings.HasPrefix(state, statePrefix) {
		d.Upstream = state
		return nil
	}
	saved, err := d.loadRound(ctx, d.req.Owner, state, d.Subject)
	d.round = saved
	return err
}

func (d *rounds) confirm(ctx context.Context, digest string, form json.RawMessage) (bool, json.RawMessage, error) {
	if d.Confirmed == digest {
		return true, nil, nil
	}
	answer := rawjson.ObjectOf(d.answers).Get(confirmKey)
	if d.Asked != digest || rawjson.IsNull(answer) {
		return false, d.suspend(ctx, round{Asked: digest}, inputRequired(nil, confirmKey, rpc.Elicit, form)), nil
	}
	d.answers, d.Confirmed = nil, digest
	return accepts(answer), nil, nil
}

// suspend stores next, and returns result with the handle to it.
func (d *rounds) suspend(ctx context.Context, next round, result rawjson.Object) json.RawMessage {
	next.Subject = d.Subject
	return result.With("requestState", rawjson.Quote(d.saveRound(ctx, d.req.Owner, next))).JSON()
}

func (d *rounds) relay(ctx context.Context, to route, req *upstream.Request) (json.RawMessage, error) {
	for _, key := range d.Visits {
		if !accepts(rawjson.ObjectOf(d.answers).Get(key)) {
			return nil, to.failure("it needs the user to open a page first, and the user did not agree to")
		}
	}
	req.Params = withRound(req.Params, d.answers, d.Upstream)
	if d.Visits != nil {
		req.Params = withRound(req.Params, nil, "")
	}
	raw, parked, err := d.parkOrSend(ctx, to, req)
	if coded, ok := errors.AsType[*rpc.Error](err); ok && coded.Code == rpc.CodeURLElicitation {
		return d.askForVisits(ctx, coded)
	}
	if err != nil || !rpc.NeedsInput(raw) {
		return raw, err
	}
	result := rawjson.ObjectOf(raw)
	next := round{Confirmed: d.Confirmed, Upstream: result.Text("requestState"), Parked: parked}
	if d.req.Owner == "" && next.Confirmed == "" && parked == "" && !strings.HasPrefix(next.Upstream, statePrefix) {
		return raw, nil // there is nothing to add and no one to keep it from
	}
	return d.suspend(ctx, next, result), nil
}

// askForVisits turns a legacy server's refusal, until the user has been to some URLs, into a round.
func (d *rounds) askForVisits(ctx context.Context, refusal *rpc.Error) (json.RawMessage, error) {
	next := round{Confirmed: d.Confirmed}
	var result rawjson.Object
	for i, visit := range rawjson.ObjectOf(refusal.Data).Array("elicitations") {
		if downstream.CanAsk(d.req.Capabilities, rpc.Elicit, visit) != nil {
			return nil, refusal
		}
		next.Visits = append(next.Visits, "url"+strconv.Itoa(i))
		result = inputRequired(result, next.Visits[i], rpc.Elicit, visit)
	}
	if result == nil {
		return nil, refusal
	}
	return d.suspend(ctx, next, result), nil
}

// inputRequired returns result with one more question, less what only the legacy generation has.
func inputRequired(result rawjson.Object, key, method string, params json.RawMessage) rawjson.Object {
	request := rawjson.Object{{Key: "method", Value: rawjson.Quote(method)}, {Key: "params", Value: rawjson.ObjectOf(params).Without("elicitationId").JSON()}}
	return result.With("resultType", rawjson.Quote("input_required")).With("inputRequests", result.Object("inputRequests").With(key, request.JSON()).JSON())
}
