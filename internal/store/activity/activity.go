// Package activity is the record of recent calls: who called what, and how it
// ended. Arguments and results never come here.
//
// Calls are stored in batches, since a row for each would cost more than a tenth
// of a small call. A store knows a batch's owner, age and size, and not its text.
package activity

import (
	"context"
	"encoding/json"
	"time"
)

// Kept is how many of an owner's newest calls a store keeps. It drops whole batches, so it may have a few more.
const Kept = 10_000

// An Outcome is how a call ended. The values are stored; never change one.
type Outcome string

// The outcomes of a call.
const (
	Done Outcome = "done"
	// ToolError is the tool's own answer that it could not do it.
	ToolError Outcome = "tool error"
	// Failed got no answer from the tool.
	Failed   Outcome = "failed"
	TimedOut Outcome = "timed out"
	Denied   Outcome = "denied"
	Declined Outcome = "declined"
	// Held would have run if a changed definition had been approved.
	Held      Outcome = "held"
	Cancelled Outcome = "cancelled"
)

// Outcomes returns them all, Done first.
func Outcomes() []Outcome {
	return []Outcome{Done, ToolError, Failed, TimedOut, Denied, Declined, Held, Cancelled}
}

// A Call is one finished call. Its tags are the stored format; [Line] is what users get.
type Call struct {
	Owner string `json:"-"`
	// Start is in Unix microseconds.
	Start  int64  `json:"t"`
	Micros int64  `json:"d"`
	Client string `json:"c,omitempty"`
	// Terminal says that a command made the call, and no model.
	Terminal bool   `json:"m,omitempty"`
	Server   string `json:"s,omitempty"`
	// Tool is the full name, as patterns see it.
	Tool    string  `json:"n"`
	Outcome Outcome `json:"o"`
	// Reason is a few words of mcpack's own, and never a server's.
	Reason string `json:"r,omitempty"`
	// Tokens is the size of the result, and SentTokens that of what its client got.
	ArgumentTokens int `json:"a,omitempty"`
	Tokens         int `json:"k,omitempty"`
	SentTokens     int `json:"e,omitempty"`
	// ID names a script, whose calls have it as their Parent.
	ID     string `json:"i,omitempty"`
	Parent string `json:"p,omitempty"`

	// These order the calls that a coarse clock gave one time.
	batch int64
	place int
}

// A Line is a call as mcpack log and the dashboard give it.
type Line struct {
	Time           time.Time `json:"time"`
	Client         string    `json:"client"`
	Caller         string    `json:"caller"`
	Server         string    `json:"server,omitempty"`
	Tool           string    `json:"tool"`
	Outcome        Outcome   `json:"outcome"`
	Reason         string    `json:"reason,omitempty"`
	Ms             float64   `json:"ms"`
	Tokens         int       `json:"tokens"`
	SentTokens     int       `json:"sent_tokens"`
	ArgumentTokens int       `json:"argument_tokens"`
	ID             string    `json:"id,omitempty"`
	Parent         string    `json:"parent,omitempty"`
}

// TerminalCaller is the caller of what mcpack call and mcpack script do.
const TerminalCaller = "terminal"

// Line returns the call as users get it.
func (c Call) Line() Line {
	l := Line{
		Time: time.UnixMicro(c.Start).UTC(), Client: c.Client, Caller: c.Owner, Server: c.Server, Tool: c.Tool, Outcome: c.Outcome, Reason: c.Reason,
		Ms: float64(c.Micros) / 1000, Tokens: c.Tokens, SentTokens: c.SentTokens, ArgumentTokens: c.ArgumentTokens, ID: c.ID, Parent: c.Parent,
	}
	if c.Terminal {
		l.Caller = TerminalCaller
	}
	return l
}

// A Batch is some calls of one owner.
type Batch struct {
	// ID is when the store took it, in Unix microseconds, and larger than any that it gave before.
	ID    int64
	Owner string
	// Newest is the latest start of its calls, in Unix microseconds.
	Newest int64
	Count  int
	Body   []byte
}

// A Window selects up to Limit batches whose ids lie between After and Before.
type Window struct {
	After, Before int64
	// Owner, unless empty, leaves out the others' batches.
	Owner string
	Limit int
}

// A Store keeps each owner's newest batches, within the retention.
type Store interface {
	// AddCalls stores all of the batches or, with an error, perhaps none. They may then be added again.
	AddCalls(ctx context.Context, batches []Batch) error
	// Calls returns the batches in a window, newest first.
	Calls(ctx context.Context, w Window) ([]Batch, error)
}

// bodyVersion is the format of a batch's body.
const bodyVersion = 1

type body struct {
	Version int    `json:"version"`
	Calls   []Call `json:"calls"`
}

// NewBatch encodes calls, which have one owner.
func NewBatch(calls ...Call) Batch {
	b := Batch{Owner: calls[0].Owner, Count: len(calls)}
	for _, c := range calls {
		b.Newest = max(b.Newest, c.Start)
	}
	b.Body, _ = json.Marshal(body{bodyVersion, calls}) // numbers and text cannot fail
	return b
}

func (b Batch) decode() (calls []Call, ok bool) {
	var decoded body
	if json.Unmarshal(b.Body, &decoded) != nil || decoded.Version != bodyVersion {
		return nil, false
	}
	for i := range decoded.Calls {
		decoded.Calls[i].Owner = b.Owner
	}
	return decoded.Calls, true
}
