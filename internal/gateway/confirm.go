package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

const (
	confirmKey = "confirm"
	// Every argument is shown, each cut to maxShownValue, so that a long one cannot hide the rest.
	maxShownValue = 500
)

// confirm holds back a tool that needs the user's yes. It returns a question
// for a modern client, or why the call is refused, or neither if it may run.
func (x *exchange) confirm(ctx context.Context, tool *catalog.Tool, call discovery.Call, r *round) (question json.RawMessage, refusal string) {
	if !x.setup.confirm.Has(tool) {
		return nil, ""
	}
	digest := catalog.Digest(rawjson.Compact(call.Arguments))
	var answer json.RawMessage
	switch modes := x.req.Capabilities.Object("elicitation"); {
	case r.Confirmed == digest:
		return nil, ""
	case !x.req.Capabilities.Has("elicitation") || modes.Has("url") && !modes.Has("form"):
		return nil, tool.Name + " runs only after the user confirms, and this client cannot ask (it lacks elicitation). It was not run. " +
			`The user can run it with "mcpack call" in a terminal, or change "confirm" in the config.`
	case !x.req.Modern:
		var err error
		if answer, err = x.req.Ask(ctx, rpc.Elicit, confirmation(tool, call)); err != nil {
			return nil, fmt.Sprintf("%s was not run: the user could not be asked to confirm it (%v).", tool.Name, err)
		}
	case r.Asked == digest && rawjson.ObjectOf(r.answers).Has(confirmKey):
		answer, r.answers = rawjson.ObjectOf(r.answers).Get(confirmKey), nil
	default:
		return x.suspend(ctx, round{Subject: r.Subject, Asked: digest}, inputRequired(confirmKey, rpc.Elicit, confirmation(tool, call))), ""
	}
	if rawjson.ObjectOf(answer).Text("action") != "accept" {
		return nil, tool.Name + " was not run: the user declined."
	}
	r.Confirmed = digest
	return nil, ""
}

// confirmation is a form with no fields: accepting it is the yes. Values are
// shown as JSON, so that none can pass itself off as our own words.
func confirmation(tool *catalog.Tool, call discovery.Call) json.RawMessage {
	var message strings.Builder
	message.WriteString("Run " + tool.Name + "?")
	for _, m := range rawjson.ObjectOf(call.Arguments) {
		fmt.Fprintf(&message, "\n%s: %s", str.ClipChars(string(rawjson.Quote(m.Key)), maxShownValue), str.ClipChars(string(rawjson.Compact(m.Value)), maxShownValue))
	}
	return rawjson.Object{
		{Key: "mode", Value: rawjson.Quote("form")},
		{Key: "message", Value: rawjson.Quote(message.String())},
		{Key: "requestedSchema", Value: json.RawMessage(`{"type":"object","properties":{}}`)},
	}.JSON()
}
