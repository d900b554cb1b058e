package gateway

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/store/activity"
)

const (
	confirmKey = "confirm"
	// Every argument is shown, each cut to maxShownValue, so that a long one cannot hide the rest.
	maxShownValue = 500
)

// confirm holds back a tool that needs the user's yes. It returns a question
// for a modern client, or why the call is refused, or neither if it may run.
func (v *visit) confirm(ctx context.Context, tool *catalog.Tool, call Call) (question json.RawMessage, refusal string) {
	configured := v.setup.confirm.Has(tool)
	if !configured && (!tool.Interactive || v.clientHasAsked(tool, call)) {
		return nil, ""
	}
	form := confirmation(tool, call.Call)
	if v.caller.Client == nil || downstream.CanAsk(v.caller.Capabilities, rpc.Elicit, form) != nil {
		remedy := `, or change "confirm" in the config.`
		if !configured {
			remedy = "; its server asks for this."
		}
		v.trail.end(activity.Denied, "the client cannot ask the user")
		return nil, tool.Name + " runs only after the user confirms, and this client cannot ask (it lacks elicitation). It was not run. " +
			`The user can run it with "mcpack call" in a terminal` + remedy
	}
	accepted, question, err := call.dialogue.confirm(ctx, fmt.Sprintf("%x", sha256.Sum256(rawjson.Compact(call.Arguments))), form)
	switch {
	case err != nil:
		v.trail.end(activity.Denied, "the user could not be asked")
		return nil, fmt.Sprintf("%s was not run: the user could not be asked to confirm it (%v).", tool.Name, err)
	case question == nil && !accepted:
		v.trail.end(activity.Declined, "")
		return nil, tool.Name + " was not run: the user declined."
	}
	return question, ""
}

// clientHasAsked reports whether the client has read the tool's mark in our
// list and obeys it, so that the user is not asked twice.
func (v *visit) clientHasAsked(tool *catalog.Tool, call Call) bool {
	info := rawjson.ObjectOf(v.caller.Info)
	version := make([]int, 3)
	_, _ = fmt.Sscanf(info.Text("version"), "%d.%d.%d", &version[0], &version[1], &version[2]) // anything else is too old
	obeys := info.Text("name") == "claude-code" && slices.Compare(version, []int{2, 1, 199}) >= 0
	return obeys && call.Via == "" && v.setup.engine.Lists(tool)
}

func accepts(answer json.RawMessage) bool { return rawjson.ObjectOf(answer).Text("action") == "accept" }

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
