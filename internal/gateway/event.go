package gateway

import (
	"time"

	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
)

// An Event is one line of the audit trail. It holds no arguments and no results.
type Event struct {
	Caller  downstream.Identity
	Tool    string
	Outcome Outcome
	Took    time.Duration
}

// An Outcome is how a call ended.
type Outcome string

// The outcomes of a call.
const (
	OK        Outcome = "ok"
	Failed    Outcome = "error"
	Denied    Outcome = "denied"
	Unknown   Outcome = "unknown"
	Cancelled Outcome = "cancelled"
	// Asking is a round that ended in a question. The next round gets a line of its own.
	Asking Outcome = "asking"
)

func (v *visit) observe(tool string, outcome Outcome, start time.Time) {
	if v.opts.Observe != nil {
		v.opts.Observe(Event{downstream.Identity{Owner: v.caller.Owner, Role: v.role()}, tool, outcome, time.Since(start)})
	}
}
