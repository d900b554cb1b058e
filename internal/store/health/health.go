// Package health is what running gateways say of their servers. A report counts
// only while its gateway holds a lock on it, or a connection to Redis. The system
// ends both with the process, so no gateway has to wake up and say that it lives.
package health

import (
	"context"
	"encoding/json"
	"slices"
	"time"
)

// A State is how a server is doing. The values are stored; never change one.
type State string

// The states of a server. A gateway reports neither of the last two.
const (
	Failing    State = "failing"
	NeedsLogin State = "needs login"
	Starting   State = "starting"
	Running    State = "running"
	// Idle has no process now, and gets one at its next call.
	Idle State = "idle"
	// Unknown has not been seen to start.
	Unknown  State = "unknown"
	Disabled State = "disabled"
)

// Bad reports whether the user has something to do.
func (s State) Bad() bool { return s == Failing || s == NeedsLogin }

// A Condition is a server's state and, if that is bad, why. Its texts are free of secrets.
type Condition struct {
	State State `json:"state"`
	// Since is when it began, if that is known.
	Since  time.Time `json:"since,omitzero"`
	Cause  string    `json:"cause,omitempty"`
	Stderr string    `json:"stderr,omitempty"`
	Remedy string    `json:"remedy,omitempty"`
	// Host is set if the condition is that of a gateway on another machine.
	Host string `json:"host,omitempty"`
}

// A Server is one of a gateway's. Tokens is the size of its list of tools.
type Server struct {
	Name string `json:"name"`
	Condition
	Tools  int `json:"tools"`
	Tokens int `json:"tokens"`
}

// reportVersion is the format of a report. Any other is left out.
const reportVersion = 1

// A Report is one gateway's latest word.
type Report struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	// Host is empty in a report that was read on its gateway's machine.
	Host string `json:"host"`
	PID  int    `json:"pid"`
	// Client is the one that the gateway was set up for, and Greeted the one that has connected.
	Client  string `json:"client,omitempty"`
	Greeted string `json:"greeted,omitempty"`
	// Config is the absolute path of its config, if it has one.
	Config string `json:"config,omitempty"`
	Wrap   bool   `json:"wrap,omitempty"`
	// Trouble is why the gateway cannot record its calls.
	Trouble string   `json:"trouble,omitempty"`
	Servers []Server `json:"servers"`
}

// A Board is a store that shows reports to other machines.
type Board interface {
	// Announce shows the latest of reports until ctx ends, through any outage.
	Announce(ctx context.Context, id string, reports <-chan []byte)
	// Reports returns those that are being announced.
	Reports(ctx context.Context) ([][]byte, error)
}

// Gather returns the reports of this machine's gateways, and of any others on
// the boards. With an error it still returns those that it could read.
func Gather(ctx context.Context, local Folder, boards ...Board) (all []Report, failure error) {
	add := func(encoded [][]byte, err error, far bool) {
		if err != nil {
			failure = err
		}
		for _, data := range encoded {
			var r Report
			if json.Unmarshal(data, &r) != nil || r.Version != reportVersion || slices.ContainsFunc(all, func(seen Report) bool { return seen.ID == r.ID }) {
				continue
			}
			if !far {
				r.Host = ""
			}
			for i := range r.Servers {
				r.Servers[i].Host = r.Host
			}
			all = append(all, r)
		}
	}
	encoded, err := local.reports()
	add(encoded, err, false)
	for _, board := range boards {
		encoded, err := board.Reports(ctx)
		add(encoded, err, true)
	}
	return all, failure
}

// Judge returns a server's one condition. live are those that gateways report,
// and known is what its last start or its config says.
//
// A failure stands until a gateway on the same machine has started the server
// since: the one that failed will not try again before its next call.
func Judge(known Condition, live []Condition) Condition {
	rank := func(c Condition) int {
		mended := c.State.Bad() && slices.ContainsFunc(live, func(other Condition) bool {
			return other.State == Running && other.Host == c.Host && other.Since.After(c.Since)
		})
		if mended {
			return -1
		}
		return slices.Index([]State{Idle, Starting, Running, NeedsLogin, Failing}, c.State)
	}
	best := Condition{State: Unknown}
	for _, c := range live {
		if rank(c) > rank(best) || rank(c) == rank(best) && rank(c) >= 0 && c.Since.After(best.Since) {
			best = c
		}
	}
	// A fault with no time is one of the config as this process reads it. A gateway may have the variable that it lacks.
	if best.State == Unknown || best.State == Idle && known.State.Bad() && !known.Since.IsZero() {
		return known
	}
	return best
}

// Account is the cause with the end of stderr.
func (c Condition) Account() string {
	if c.Stderr == "" {
		return c.Cause
	}
	return c.Cause + ". The end of its stderr:\n" + c.Stderr
}
